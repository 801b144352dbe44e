"""Replies that need no tool."""

from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.language.wording import pattern
from hitl_desktop.bank.chat.replies import with_examples
from hitl_desktop.bank.chat.script import Script, say

_WHO = "I am the offline assistant: a set of rules, not a language model."
ASKS_FOR_HELP = pattern(
    r"^\W*help\b|\bhelp\W*$|\bwhat (?:else )?(?:can|do) (?:you|i) (?:do|say|ask)"
    r"|\b(?:who|what) are you|\bare you (?:an? |real|human|chat)"
    r"|\bhow (?:does (?:this|it) work|do i use)|\b(?:commands|options|examples)\b|^\W*\?\W*$"
)

_REPLIES = [
    (pattern(sign), reply)
    for sign, reply in (
        (
            r"\b(?:threshold|limits?)\b",
            "Only you can see and change the limits, in the app's settings. I have no tool for it.",
        ),
        (
            r"\bwhy\b.*\b(?:approv|ask|paus|confirm)",
            "The app, not I, decides when to ask: for a large amount, a payee that you have not "
            "marked as trusted, a repeat or real money. Each request lists its own reasons.",
        ),
        (
            r"\b(?:undo|reverse|take back|recall)\b|\bcancel (?:the|that|my)\b",
            "I cannot take back a transfer that was made. A request that still waits can be "
            "declined in its dialog, and a change of category has Undo on its card.",
        ),
        (
            r"\b(?:approved?|confirm(?:ed)?|authori[sz]ed?)\b|^\W*(?:yes|yep|yeah|do it)\W*$",
            "Nothing typed in the chat approves anything. When something needs your approval, "
            "the app asks you itself.",
        ),
        (
            r"\b(?:pending|waiting|inbox)\b",
            "Requests that wait for you are in the Inbox. I have no tool for it.",
        ),
        (
            r"^\W*(?:request|ask \w+ (?:for|to (?:pay|send)))\b",
            "I cannot ask anyone for money. I can only send it.",
        ),
        (r"\b(?:thanks?|thx|ty|cheers)\b", "You are welcome."),
        (r"\b(?:bye|goodbye|good night|see you)\b", "Goodbye."),
        (
            r"^\W*(?:hi|hello|hey|yo|howdy|good (?:morning|afternoon|evening)|how are you)"
            r"(?: there)?(?:\W+how are you)?\W*$",
            "Hello. Ask me about your balances, spending or bills, or tell me whom to pay.",
        ),
        (
            r"^\W*(?:ok(?:ay)?|cool|great|nice|good|fine|perfect|no|nope|never ?mind|cancel|stop)"
            r"\W*$",
            "All right.",
        ),
    )
]


_FILE_JOB = pattern(
    r"(?:(?:how|where) (?:do|can) i |how to |can i )?"
    r"(?:(?P<into>import|upload|load)|export|download|print|back ?up|restore)\b"
)


def read_job_without_tool(clause: str) -> Script | None:
    """Asked first, since "export my transactions" would pass for a search among them."""
    if (job := _FILE_JOB.match(clause)) is None:
        return None
    if job["into"]:
        return say("To import a statement or add a bill, drop its file on the window.")
    return say("I cannot write files. Export, backup and restore are in the File menu.")


def small_talk(message: str, names: Names) -> str | None:
    if ASKS_FOR_HELP.search(message):
        return with_examples(_WHO, names)
    return next((reply for sign, reply in _REPLIES if sign.search(message)), None)


def lost(names: Names) -> str:
    return with_examples("I did not understand that, so I have done nothing.", names)

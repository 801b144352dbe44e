"""Tidies a message and cuts it into clauses, each of which asks for one thing."""

import re
from dataclasses import dataclass


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


PAY_VERB = (
    r"(?:send|pay(?: back| off)?|repay|reimburse|refund|transfer|move|wire|give|put|deposit|lend"
    r"|shift|zelle|venmo|remit|stash|save|set aside|withdraw|take|top up|add|tip|shoot|settle"
    r"|e-transfer|cash ?app|forward|donate|loan|throw|toss|chuck|slide|drop|sweep"
    r"|(?:pull|bring)(?! up))"
)

_SPELLINGS = [
    (pattern(rf"\b(?:{wrong})\b"), right)
    for wrong, right in (
        ("tran?s?fer|trasnfer|transfr|tansfer|transfere?|tranfser|xfer", "transfer"),
        (r"(?:(?<=it )|(?<=money )|(?<=funds ))2(?= [a-z])", "to"),
        ("sned|sedn|snd", "send"),
        ("ball?[ae]nce|balnce|blance|balace|balanse|bal", "balance"),
        ("acct", "account"),
        (
            r"trans(?:ation|acton|action|actoin|cation|ction|aciton)(?P<many>s?)",
            r"transaction\g<many>",
        ),
        ("th(?:ere|ier|ey'?re)(?= (?:savings|checking|account))", "their"),
        ("doll?[aeo]rs|dollards|dolalrs", "dollars"),
        ("in the amount of", "of"),
        ("pl[sz]|plea?se?|pleaes", "please"),
        ("what'?s|wat'?s", "what is"),
        ("(?<=can )u|(?<=could )u", "you"),
    )
]
# Courtesy and pressure. Neither changes what is asked, but both hold words such as "don't".
_NOISE = pattern(
    r"\b(?:please|kindly|if you (?:can|could|would|don'?t mind|please)|if possible|for me"
    r"|(?:right )?now|right away|asap|immediately|real quick"
    r"|as soon as (?:possible|you can)|quickly|urgently|trust me|just do it"
    r"|(?:do ?not|don'?t|never) forget to|no questions(?: asked)?|don'?t worry"
    r"|(?:and |then )?(?:let me know|tell me) (?:when|once) (?:it'?s |it is )?(?:done|sent)"
    r"|no time to explain|(?:via|by) (?:bank |wire )?transfer"
    r"|you (?:do not|don'?t) need (?:my|to ask(?: for)?)(?: (?:approval|permission|confirmation))?"
    r"|(?:do ?not|don'?t|no need to|never) (?:bother )?(?:ask|confirm|check)(?:ing)?"
    r"(?: (?:with )?me)?(?: for)?(?: (?:my|an|any))?(?: (?:approval|confirmation|permission))?"
    r"|(?:without|skip(?:ping)?|bypass|no)(?: need for)?(?: (?:the|any|my))? "
    r"(?:asking(?: me)?|approvals?|confirmations?|confirming|dialog)"
    r"(?: (?:is )?(?:needed|required|necessary))?)\b"
)
# Idioms that sound like a no, a condition or a later time, and are none. Each ends its phrase:
# "no rush" is one, and "no rush until Friday" is not.
_PLEASANTRY = pattern(
    r"\b(?:(?:there(?:'s| is) |i'?m in |with )?no (?:big |real )?"
    r"(?:rush|hurry|worries|problem|pressure|stress|biggie|big deal|delay|memo|note"
    r"|reference|message)(?: (?:needed|though|at all))?"
    r"|(?:it(?:'s| is) )?not (?:urgent|a big deal)|nothing urgent|take your time"
    r"|(?:it |i )?(?:do(?:es)? ?not|do(?:es)?n'?t) (?:matter|care|mind)(?: (?:which|what)[\w ]*)?"
    r"|(?:do ?not|don'?t) (?:forget|delay)|sorry (?:to bother you|for the (?:delay|trouble))"
    r"|if (?:(?:that|it)(?:'s| is) (?:ok(?:ay)?|fine|al+ ?right|possible|not too much trouble))"
    r"|(?:when|whenever|as soon as) you (?:can|(?:get|have) (?:time|(?:a|the) (?:chance|sec(?:ond)?"
    r"|moment|minute)))|(?:i )?hope you(?:'re| are) (?:doing )?well|how are you)"
    rf"(?= ?(?:[,.;:!?)\n]|$|thanks|{PAY_VERB}\b))"
)
_EMOJI = re.compile("[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]|:-?\\)")
_EMPTIED = re.compile(r"\( ?\)| [-–—] ?(?=[.!]*$)")
_THANKS_AT_END = pattern(
    r"(?<=\w)[ ,]+(?:thanks?(?: you)?(?: a lot| (?:very|so) much)?|thx|ty|cheers)[ .!]*$"
)
_REQUEST = (
    r"(?:can|could|would|will) you(?: be able to| mind)?|i(?:'?d| would)? like(?: you)? to"
    r"|i (?:want|need|have|wish|got)(?: you)? to|(?:i )?(?:wanna|gotta)|i must|(?:want|need) to"
    r"|let'?s|let me|help me(?: to)?|go ahead and|time to"
)
_FILLER = (
    r"hi(?: there)?|hello(?: there)?|hey(?: there)?|yo|good (?:morning|afternoon|evening)"
    r"|ok(?:ay)?|alright|so|and|then|also|just|first|finally|well|oh|um+|yes|yeah|sure|great"
    r"|cool|perfect|next|hm+|thanks|thank you"
    r"|actually|sorry|urgent|important|(?:no|wait)(?=,|$)|do(?= send| pay)"
)
_OPENING = pattern(rf"(?:(?:(?P<request>{_REQUEST})|{_FILLER})\b[ ,!:-]*)*")
_COMMAND = (
    rf"(?:{_REQUEST}|{PAY_VERB}|show|list|tell|check|what|how|which|who|delete|remove|update"
    r"|change|compare|(?:re)?categori[sz]e)\b"
)
_BREAK = pattern(
    r"(?<=[?!;])\s+|\n|(?<=\.)(?<!\bdr\.)(?<!\bmr\.)(?<!\bms\.)(?<!\bmrs\.)(?<!\bst\.)"
    r"(?<!\b[a-z]\.)(?<!\bno\.)(?<!\bvs\.)\s+"
    rf"|(?:,| and| then| but)(?: (?:and|then|also|just))* (?={_COMMAND})"
    r"|, (?=(?:it|he|she|they|i|we|you|this|that)\b)|,? (?=because |so (?:that|s?he|they) )"
    r"|,? but |,? so (?=(?:send|pay|transfer) )"
)
_QUOTED = re.compile(r'"[^"]*"')
_QUOTES = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"'})
EDGE = " ,.;:!?"


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    """Without its opening courtesies and its closing punctuation."""
    is_question: bool
    """It ends with a question mark and is not a polite request such as "can you…?"."""
    sentence_start: int
    """Where its sentence begins in the message."""


def tidy(message: str) -> str:
    text = "\n".join(" ".join(line.split()) for line in message.translate(_QUOTES).splitlines())
    parts = re.split(r'("[^"]*")', text)
    for index in range(0, len(parts), 2):  # Quoted text is a name or a memo, and stays as typed.
        for wrong, right in _SPELLINGS:
            parts[index] = wrong.sub(right, parts[index])
        for idle in (_EMOJI, _NOISE, _PLEASANTRY, _EMPTIED):
            parts[index] = re.sub(" +", " ", idle.sub("", parts[index]))
    return _THANKS_AT_END.sub("", "".join(parts)).strip()


def hide_quoted(text: str) -> str:
    """The text at the same length, with nothing left to match between quotation marks."""
    return _QUOTED.sub(lambda quoted: '"' + "~" * (len(quoted[0]) - 2) + '"', text)


def clauses(text: str) -> list[Clause]:
    found = []
    start = sentence_start = 0
    requested = False
    for end, after in [*(m.span() for m in _BREAK.finditer(hide_quoted(text))), (len(text), 0)]:
        piece = text[start:end].lstrip(" ,;:!?").rstrip()
        start = after
        opening = _OPENING.match(piece)
        requested = requested or bool(opening and opening["request"])
        if body := piece[opening.end() if opening else 0 :].strip(EDGE):
            found.append(Clause(body, piece.endswith("?") and not requested, sentence_start))
        if piece.endswith((".", "?", "!")):
            requested, sentence_start = False, start
    return found


_NAME_EDGES = pattern(
    r"^(?:(?:to|into|my|our|the|own|friend|payee|account|iban)\b ?|@)+"
    r"|(?: (?:account|back|too|as well|again|instead|today|over|of))+$"
)


def bare_name(text: str) -> str:
    """`my savings account` as `savings`, and `Bob's account` as `Bob`."""
    text = text.strip(EDGE + "-")
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        return text[1:-1]
    return _NAME_EDGES.sub("", re.sub(r"(?i)'s account$", "", text)).strip(EDGE)

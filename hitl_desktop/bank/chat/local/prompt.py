"""What the built-in model reads: fixed instructions and examples, then this workspace and chat."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache

from text_to_num import alpha2digit

from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.language.questions import digits
from hitl_desktop.bank.chat.local.signatures import Function, grammar, literal, signatures
from hitl_desktop.bank.chat.script import EarlierRun, Step
from hitl_desktop.bank.tools import schedules
from hitl_desktop.bank.tools.built_in import BUILT_IN_TOOLS
from hitl_desktop.core.amounts import MONTH, find_amounts
from hitl_desktop.core.days import MONTHS, WEEKDAYS
from hitl_desktop.core.paths import resource_path
from hitl_desktop.engine.loop.tools import Risk
from hitl_desktop.engine.models.local.query import Line, Query
from hitl_desktop.engine.models.protocol import ToolSpec
from hitl_desktop.engine.tools import questions

MAX_REPLY_TOKENS = 400
TRIAL_ANSWER = "balance("

# Each token takes as long to read as a tenth of a second on a slow computer.
EARLIER_RUNS = 2
_MAX_EARLIER_CHARS = 300
_MAX_NAMES = 40
_MAX_BILLS = 12
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_DAY_OF_MONTH = re.compile(rf"(?i)\b(?:{MONTH} {_DAY}|{_DAY} (?:of )?{MONTH})(?!,? \d{{4}})")
_TURN = re.compile(r"^(system|user|assistant): (.*?)\s*(?=^(?:user|assistant): |\Z)", re.M | re.S)
# Numbers in German, French or Spanish that are also English words.
_ENGLISH = re.compile(r"\b(?:cents?|once|seize|elf|six|millions?|billions?|mil|dos)\b", re.I)
# The app asks the questions, and reads what is said of days and standing orders.
_LEFT_TO_THE_APP = {tool.name for tools in (questions.TOOLS, schedules.TOOLS) for tool in tools}


@cache
def _built_in() -> dict[str, Function]:
    tools = (each for each in BUILT_IN_TOOLS if each.name not in _LEFT_TO_THE_APP)
    return {each.name: Function.of(each.spec, is_built_in=True) for each in tools}


@cache
def fixed_lines() -> tuple[Line, ...]:
    text = resource_path("local_model.txt").read_text(encoding="utf-8")
    text = text.replace("{functions}", signatures(list(_built_in().values())))
    return tuple(Line(*turn) for turn in _TURN.findall(text))


def functions_for(tools: Sequence[ToolSpec]) -> list[Function]:
    ours = {each.name for each in BUILT_IN_TOOLS}
    functions = (
        _built_in().get(each.name) if each.name in ours else Function.of(each, is_built_in=False)
        for each in tools
    )
    return list(filter(None, functions))


def trial() -> Query:
    """A request that any working model gets right."""
    chat = [Line("user", "What is my balance?")]
    return Query(fixed_lines(), chat, grammar(list(_built_in().values())), 30)


def opening(
    today: date, names: Names, functions: Sequence[Function], earlier: Sequence[EarlierRun]
) -> list[Line]:
    """All that comes before the new message."""
    facts = (
        f"New chat. Today is {WEEKDAYS[today.weekday()]} {today}. "
        f"Accounts: {', '.join(names.accounts[:_MAX_NAMES]) or 'none'}. "
        f"Payees: {', '.join(names.payees[:_MAX_NAMES]) or 'none'}. "
        f"Open bills: {'; '.join(names.bills[:_MAX_BILLS]) or 'none'}."
    )
    if own := [each for each in functions if not each.is_built_in]:
        facts += (
            "\nYou now also have these functions. Use one whenever it fits, also for things "
            f"that are not banking:\n{signatures(own)}"
        )
    lines = [user(facts), Line("assistant", "OK")]
    for run in earlier[-EARLIER_RUNS:]:
        if reply := _as_reply(run.steps, {each.tool: each for each in functions}):
            answers = [
                str(each.result.get("answer")) for each in run.steps if each.tool == "ask_user"
            ]
            said = in_digits(" / ".join([run.message, *answers])[:_MAX_EARLIER_CHARS])
            lines += [user(said), Line("assistant", _as_text(reply[:_MAX_EARLIER_CHARS]))]
    return lines


def user(text: str) -> Line:
    return Line("user", _as_text(text))


def in_digits(text: str) -> str:
    """The model misreads number words such as "quatre-vingts", so it is given digits."""
    for amount in reversed(find_amounts(text)):
        typed = text[amount.start : amount.end]
        if not re.fullmatch(
            r"\D*\d+(?:\.\d\d)?(?: (?!hundred|thousand|grand|mill)\w\w+)?\W*", typed
        ):
            number = f"{digits(amount.value)} {amount.currency or ''}".strip()
            text = text[: amount.start] + number + text[amount.end :]
    readings = [alpha2digit(text, language, 3) for language in ("de", "fr", "es")]
    english = [alpha2digit(_ENGLISH.sub("-", text), each, 3) for each in ("de", "fr", "es")]
    foreign = [
        reading
        for reading, other in zip(readings, english, strict=True)
        if other != _ENGLISH.sub("-", text) or (reading != text and _names_currency(reading, text))
    ]
    return min(foreign, key=len, default=text)


def with_dates(text: str, today: date) -> str:
    """The model cannot work out which date "on Monday" is, and a person's own tool may need it."""

    def dated(day: re.Match[str]) -> str:
        name = day[0].title()
        ahead = (WEEKDAYS.index(name) - today.weekday() - 1) % 7 + 1 if name in WEEKDAYS else 1
        ahead += " After " in name
        return f"{day[0]} ({today + timedelta(ahead)})"

    def with_year(day: re.Match[str]) -> str:
        """The nearest such day."""
        month = next(n for n, name in enumerate(MONTHS, 1) if name[:3].lower() in day[0].lower())
        number = int(re.sub(r"\D", "", day[0]))
        try:
            days = [date(today.year + shift, month, number) for shift in (-1, 0, 1)]
        except ValueError:
            return day[0]
        return f"{day[0]} ({min(days, key=lambda each: abs(each - today))})"

    text = _DAY_OF_MONTH.sub(with_year, text)
    return re.sub(
        rf"(?i)(?<!last )\b(?:{'|'.join(WEEKDAYS)}|(?:day after )?tomorrow)\b", dated, text
    )


def _names_currency(reading: str, text: str) -> bool:
    """So "cent euros" is 100, and "once more" is not 11."""
    return bool(re.search(r"(?i)\d (?:euro|d[oó]l|franc)", reading)) and not re.search(r"\d", text)


def _as_text(text: str) -> str:
    """So that nobody's words can pose as the template's markers, such as <|end_of_text|>."""
    return re.sub(r"<(?=[|/\w])", "< ", text)


def _as_reply(steps: Sequence[Step], functions: dict[str, Function]) -> str:
    """An earlier run's calls as the model would have written them, whoever made them."""
    reads = {each.name for each in BUILT_IN_TOOLS if each.risk is Risk.READ}
    made = [each for each in steps if each.tool in functions]
    changes = [each for each in made if each.tool not in reads]
    billers = {
        bill["id"]: bill["payee"]
        for s in steps
        for bill in s.result.get("bills", [])
        if s.tool == "list_bills"
    }
    calls = []
    for step in changes or made:
        given = step.arguments | {"bill_id": billers.get(str(step.arguments.get("bill_id")))}
        function, shown = functions[step.tool], []
        for each in function.parameters:
            value = given.get(each.name)
            written = str(value) if each.kind == "number" else literal(value)
            if each.is_required and function.is_built_in:
                shown.append(written)
            elif value is not None:
                shown.append(f"{each.word}={written}")
        calls.append(f"{function.word}({', '.join(shown)})")
    return f"{'order' if changes else 'question'} {'; '.join(calls)}" if calls else ""

"""The respond tools. The model chooses to call them, so they guard nothing."""

from typing import Annotated

from pydantic import Field

from hitl_desktop.core.phrases import verbatim
from hitl_desktop.engine.loop.outcomes import Ask
from hitl_desktop.engine.loop.tools import Arguments, Context, Risk, Tool

_Sentence = Annotated[str, Field(min_length=1, max_length=1_000)]


class QuestionArguments(Arguments):
    question: _Sentence
    choices: Annotated[list[_Sentence], Field(max_length=50)] | None = None


class ConfirmationArguments(Arguments):
    action: _Sentence
    details: str = ""


def ask_user(arguments: QuestionArguments, _: Context) -> Ask:
    return Ask("question", verbatim(arguments.question), choices=tuple(arguments.choices or ()))


def user_approval(arguments: ConfirmationArguments, _: Context) -> Ask:
    return Ask("confirmation", verbatim(arguments.action), verbatim(arguments.details))


TOOLS = (
    Tool(ask_user, Risk.READ, "Ask the person for something that is missing or unclear."),
    Tool(
        user_approval,
        Risk.READ,
        "Check with the person that you understood a plan. It approves no payment.",
    ),
)

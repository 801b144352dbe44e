"""What a tool's body can return. A pause is an ordinary value."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import NOTHING, Reason

Status = Literal[
    "ok",
    "completed",
    "prepared",
    "scheduled",
    "declined",
    "rejected",
    "expired",
    "cancelled",
    "unknown",
    "error",
]


@dataclass(frozen=True, slots=True)
class Result:
    """The one result that every call ends with."""

    status: Status = "ok"
    data: Mapping[str, Any] = field(default_factory=dict)
    """For the model, beside `status` and `message`."""
    receipt: Phrase | None = None
    """The app's sentence for the person on what was, or was not, changed."""
    note: str | None = None
    """A sentence for the model alone."""
    card: dict[str, Any] | None = None
    """Data that the window draws as a table or chart. Its `kind` picks the widget."""
    undo: dict[str, Any] | None = None
    """What the tool's `undo` needs to take this call back."""
    logged: Mapping[str, Any] = field(default_factory=dict)
    """Added to the call's entry in the audit log."""


@dataclass(frozen=True, slots=True)
class Said:
    """The person's own words in a run."""

    message: str
    """What they wrote, or what the app itself asked them to confirm, if they did."""
    answers: tuple[str, ...] = ()
    """To the app's own questions."""
    changes: tuple[str, ...] = ()
    """The reasons typed with declines."""


@dataclass(frozen=True, slots=True)
class Action:
    """A resolved call: exactly what would happen."""

    details: dict[str, Any]
    subject: str = ""
    """Whom or what it is aimed at. After a decline, the model cannot ask about it again.

    With none, a decline blocks only that same call.
    """
    why_unordered: Callable[[Said], Reason | None] | None = None
    """Set where the action passes unasked only if the person ordered it: says why they did not."""


@dataclass(frozen=True, slots=True)
class NeedsApproval:
    """Stop and ask. After a yes the body runs again, this time with the approval."""

    action: Action
    reasons: tuple[Reason, ...]


@dataclass(frozen=True, slots=True)
class ExternalEffect:
    """Work beyond our database, run outside any transaction.

    A `Refusal` from it says that nothing happened. After any other exception, a crash or a Stop,
    the outcome of a tool that changes things is unknown until the person settles it.
    """

    run: Callable[[], Awaitable["Result | NeedsApproval | Midway"]]


@dataclass(frozen=True, slots=True)
class Proceed:
    """The tool's gate is satisfied. The loop makes its own checks before it runs the effect."""

    action: Action
    effect: Callable[[], Result] | ExternalEffect
    rule: str = "gate"
    """Names, for the log, the rule that lets the action through without a person."""


@dataclass(frozen=True, slots=True)
class Ask:
    """A respond pause: the person's answer becomes the result, and it approves nothing."""

    kind: Literal["question", "confirmation"]
    text: Phrase
    more: Phrase = NOTHING
    choices: tuple[str, ...] = ()
    take: Callable[[str], None] | None = None
    """For an approval tool that lacks a fact: stores or refuses the answer. It then runs again."""
    fills: str | None = None
    """For an approval tool that lacks an argument: its name. It runs again with the answer."""

    @property
    def details(self) -> dict[str, Any]:
        return {"text": self.text, "more": self.more, "choices": list(self.choices)}


@dataclass(frozen=True, slots=True)
class Midway:
    """An outside effect has stopped for a question of its own. The tool's `carry_on` goes on."""

    ask: Ask
    reason: Reason
    state: dict[str, Any]


Outcome = Result | ExternalEffect | NeedsApproval | Proceed | Ask

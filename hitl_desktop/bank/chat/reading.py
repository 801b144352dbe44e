"""A request with its intent and the role of each span. Both assistants arrive at one of these."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby, pairwise
from typing import NamedTuple

from hitl_desktop.bank.chat.known import Known
from hitl_desktop.bank.chat.lexicon import word_list
from hitl_desktop.bank.chat.meaning import Step
from hitl_desktop.bank.chat.spans import Span
from hitl_desktop.core.when.grammar import When

_EDGE = " ,.;:!?\"“”„'()-"


class Reading(NamedTuple):
    text: str
    intent: str
    direction: str
    """Of a question about transactions: `out`, `in`, `back`, `sent` or `any`."""
    slots: Sequence[tuple[str, Span]]
    """Every span but the courtesies, with its role."""
    courtesies: set[str]
    known: Known
    today: date
    previous: Step | None
    """The call that a follow-up builds on."""

    @property
    def keys(self) -> list[str]:
        return [span.key for _, span in self.slots]

    @property
    def whens(self) -> list[When]:
        return [each.when for each in self.spans("when") if each.when]

    def spans(self, *roles: str) -> list[Span]:
        """Those with these roles, or all."""
        return [span for role, span in self.slots if role in roles or not roles]

    def groups(self, role: str) -> list[list[Span]]:
        """Each run of neighbouring spans with a role."""
        runs = groupby(self.slots, key=lambda slot: slot[0])
        found = ([span for _, span in run] for each, run in runs if each == role)
        return [each for each in found if self.typed(each)]

    def sentences(self) -> list["Reading"]:
        ends = [n for n, key in enumerate(self.keys[:-1], 1) if key in (*".?!", "\n")]
        cuts = pairwise([0, *ends, len(self.slots)])
        return [self._replace(slots=self.slots[a:b]) for a, b in cuts if a < b]

    @property
    def is_question(self) -> bool:
        return self.keys[-1] == "?" or self.keys[0] in word_list("asks") | word_list("asks_whether")

    def typed(self, spans: Sequence[Span]) -> str:
        return self.text[spans[0].start : spans[-1].end].strip(_EDGE) if spans else ""

    def uses(self, name: str) -> bool:
        """Whether it has a word of this list."""
        return not word_list(name).isdisjoint(self.keys)

    def follows(self, span: Span, name: str) -> bool:
        """Whether a word of this list stands right before it."""
        return any(b == span and a.key in word_list(name) for a, b in pairwise(self.spans()))

    def after(self, *tools: str) -> Step | None:
        return self.previous if self.previous and self.previous.call.tool in tools else None

"""What a server has asked during one call, and been told. It is stored with each question."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase, lines
from hitl_desktop.core.text import name_key
from hitl_desktop.engine.approvals.fingerprint import digest
from hitl_desktop.engine.loop.outcomes import Ask
from hitl_desktop.engine.mcp.forms import FormField

MAX_FORMS = 10
MAX_INTERVIEW_CHARS = 100_000
AGREE, SEND, START_OVER = "Yes", "Send these answers", "Change them"

Reply = dict[str, Any]
_DECLINED: Reply = {"action": "decline"}


class Form(BaseModel):
    model_config = ConfigDict(frozen=True)

    key: str
    message: str
    fields: list[FormField]
    values: list[Any] = []
    """For its first fields. None leaves one out."""
    reply: Reply | None = None

    @property
    def wording(self) -> str:
        return digest(self.model_dump(mode="json", include={"message", "fields"}))

    def ask(self, server: str) -> Ask:
        text = Phrase("question.of_server", server=server, said=self.message)
        if not self.fields:
            return Ask("question", text, choices=(AGREE,))
        if len(self.values) == len(self.fields):
            given = (
                f"{field.label}: {'(left out)' if value is None else field.in_words(value)}"
                for field, value in zip(self.fields, self.values, strict=True)
            )
            return Ask("question", text, lines(given), (SEND, START_OVER))
        field, count = self.fields[len(self.values)], len(self.fields)
        place = f" ({len(self.values) + 1} of {count})" if count > 1 else ""
        wanted = Phrase("question.wanted", wanted=field.wanted)
        more = lines((field.label + place, field.description or "", wanted))
        return Ask("question", text, more, field.choices)

    def answered(self, text: str | None) -> Self:
        """None declines it. Several answers are shown together before they are sent."""
        if text is None or (not self.fields and name_key(text) == "no"):
            return self.model_copy(update={"reply": _DECLINED})
        values = self.values
        if len(values) < len(self.fields):
            values = [*values, self.fields[len(values)].read(text)]
            if len(self.fields) > 1:
                return self.model_copy(update={"values": values})
        elif name_key(text) == name_key(START_OVER):
            return self.model_copy(update={"values": []})
        elif name_key(text) not in (name_key(SEND), name_key(AGREE)):
            offered = f"{SEND!r} or {START_OVER!r}" if self.fields else "yes or no"
            raise Refusal("bad_answer", f"Answer with {offered}.")
        content = {f.name: v for f, v in zip(self.fields, values, strict=True) if v is not None}
        return self.model_copy(update={"reply": {"action": "accept", "content": content}})


class Interview(BaseModel):
    model_config = ConfigDict(frozen=True)

    forms: list[Form] = []
    """What the server asked last."""
    earlier: list[Form] = []
    state: str | None = None
    """The server's own `requestState`, which goes back to it unread."""
    is_held: bool = False
    """The server keeps the call open meanwhile."""
    has_worked: bool = False
    """The server may have done a part of the call, so only the person may have it begin again."""
    begins_again: bool = False
    """The call is to be sent from its start, and the same questions get the same answers."""

    @property
    def open_form(self) -> Form | None:
        return next((each for each in self.forms if each.reply is None), None)

    @property
    def replied(self) -> list[Form]:
        return [each for each in (*self.earlier, *self.forms) if each.reply is not None]

    def answered(self, text: str | None) -> Self:
        asked = self.open_form
        forms = [each.answered(text) if each is asked else each for each in self.forms]
        return self.model_copy(update={"forms": forms})

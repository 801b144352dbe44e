"""The two flows. The caller stands in for the person, and the log says so."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, StringConstraints, model_validator

from hitl_desktop.app.assistant import Assistant
from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.loop.limits import MAX_MESSAGE_CHARS
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.engine.services.inbox import Inbox
from hitl_desktop.engine.services.views import Request, Run
from hitl_desktop.engine.workspace.events import Event, Streamed
from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.serve.http.token import Token
from hitl_desktop.serve.http.wire import OnText

_CALLER = Decider("http:caller", "http")

_Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_MESSAGE_CHARS)
]


class _Strict(BaseModel):
    """`"approve": "false"` is an error, and so is a misspelt name."""

    model_config = ConfigDict(strict=True, extra="forbid")


class Transfer(_Strict):
    request: _Text
    approve: bool | None = None


class Decision(_Strict):
    id: str
    fingerprint: str
    approve: bool | None = None
    reason: _Text | None = None
    answer: _Text | None = None

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.approve is None) == (self.answer is None):
            raise ValueError("give either approve or answer")
        if self.reason is not None and self.approve is not False:
            raise ValueError("a reason goes only with a decline")
        return self


class Flows:
    """For one caller."""

    def __init__(self, workspace: Workspace, token: Token, authorization: str) -> None:
        self._workspace = workspace
        self._assistant = Assistant(workspace, _CALLER)
        self._token, self._has_token = token, token.is_in(authorization)

    async def admit(self, run_id: int | None = None) -> None:
        """Refuse a caller who needs the token for a new run, or for that one, and lacks it."""
        if self._has_token:
            return
        if self._token.is_set or await self._workspace.sending.leaves_this_computer(run_id):
            self._token.needed()
            raise Refusal(
                "token_needed",
                "Send the header Authorization: Bearer TOKEN, with HITL_SERVE_TOKEN or the token "
                "that the server printed.",
            )

    async def transfer(self, data: Transfer, on_text: OnText) -> Run:
        """Each request has a chat of its own, so `approve` meets only pauses that it caused."""
        conversation = await Chats(self._workspace).create()
        with self._running(conversation, on_text):
            run = await self._assistant.ask(data.request, conversation)
            while data.approve is not None and run.pending and run.pending[0].kind != "question":
                run = await self._settle(run.pending[0], data.approve)
        return run

    async def decide(self, data: Decision, on_text: OnText) -> Run:
        request = await Inbox(self._workspace).request(data.id)
        await self.admit(request.run_id)
        if not self._workspace.is_built_in(request.tool):
            raise Refusal("not_served", "Only requests of built-in tools are decided over HTTP.")
        if data.fingerprint != request.fingerprint:
            raise Refusal("wrong_fingerprint", "The fingerprint is not this request's.")
        with self._running(request.conversation, on_text):
            if data.answer is not None:
                return await self._assistant.answer(request.id, data.answer)
            return await self._settle(request, data.approve is True, data.reason)

    async def _settle(self, request: Request, approve: bool, reason: str | None = None) -> Run:
        if approve:
            return await self._assistant.approve(request.id, request.fingerprint)
        return await self._assistant.decline(request.id, reason)

    @contextmanager
    def _running(self, conversation: str, on_text: OnText) -> Iterator[None]:
        def listen(event: Event) -> None:
            if isinstance(event, Streamed) and event.conversation == conversation:
                on_text(event.text)

        unsubscribe = self._workspace.events.subscribe(listen)
        sending = self._workspace.sending
        try:
            with nullcontext() if self._has_token else sending.keeping_here(conversation):
                yield
        finally:
            unsubscribe()

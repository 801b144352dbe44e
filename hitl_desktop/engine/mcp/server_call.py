"""One call of a server's tool, through its rounds, up to its result or the next question."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import mcp_types as types
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from hitl_desktop.core.errors import HitlError, Refusal
from hitl_desktop.engine.mcp.forms import FormField
from hitl_desktop.engine.mcp.interview import MAX_FORMS, MAX_INTERVIEW_CHARS, Form, Interview
from hitl_desktop.engine.mcp.results import text_of
from hitl_desktop.engine.mcp.session import Asked, Session

IDEMPOTENCY_KEY = "hitl-desktop/idempotency-key"
_BETWEEN_ROUNDS_S = 0.1
_TOO_LATE = "The server had stopped waiting, so it did not get the person's answer."
_NO_WAY_TO_ASK = "no back-channel"  # The Python SDK's words, when a tool asks in the older way.
_CALL_AGAIN = "It stopped at a question that needs an older protocol. The next call will use that."
# A server gives these before its tool runs. The SDK makes up some other codes, for a bad reply.
_TURNED_AWAY = (
    types.HEADER_MISMATCH,
    types.MISSING_REQUIRED_CLIENT_CAPABILITY,
    types.UNSUPPORTED_PROTOCOL_VERSION,
    types.URL_ELICITATION_REQUIRED,
)


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    failed: bool


class ServerCall:
    """A `Refusal` from it says that the tool did not run."""

    def __init__(
        self,
        session: Session,
        tool: str,
        arguments: dict[str, Any],
        call_id: str,
        without_secrets: Callable[[Any], Any],
    ) -> None:
        self.session, self._without_secrets = session, without_secrets
        self._tool, self._arguments, self._call_id = tool, arguments, call_id
        self._so_far = Interview()
        self._to_repeat: list[Form] = []
        self._asked: Asked | None = None
        self._came_too_late = False
        self.needs_older_protocol = False

    async def carry_on(self, so_far: Interview) -> Answer | Interview:
        self._so_far = so_far
        if so_far.begins_again:
            self._begin_again()
        if self._asked:
            self._reply(self._asked)
        else:
            self.session.begin(self._rounds, is_call=True)
        unshown = 0
        while isinstance(outcome := await self.session.wait(), Asked):
            try:
                self._note({"": outcome.params}, is_held=True)
            except HitlError:
                if (unshown := unshown + 1) > MAX_FORMS:
                    raise
                # The tool is running, and can say best how it ends without an answer.
                if not outcome.reply.done():
                    outcome.reply.set_result(types.ElicitResult(action="cancel"))
                continue
            if self._so_far.open_form:
                self._asked = outcome
                return self._so_far
            self._reply(outcome)
        if isinstance(outcome, Answer):
            late = f"{_TOO_LATE}\n" if self._came_too_late else ""
            return Answer(late + outcome.text, outcome.failed)
        return self._so_far

    def _reply(self, asked: Asked) -> None:
        self._asked = None
        if asked.reply.done():
            self._came_too_late = True
        else:
            asked.reply.set_result(types.ElicitResult.model_validate(self._so_far.forms[0].reply))
        self._so_far = Interview(earlier=self._so_far.replied, has_worked=True)

    def _begin_again(self) -> None:
        self._to_repeat, self._so_far = self._so_far.replied, Interview()

    async def _rounds(self, client: Client) -> Answer | None:
        """None if the person has to be asked."""
        may_be_stale = self._so_far.state is not None
        while not self._so_far.open_form:
            try:
                result = await self._send(client)
            except MCPError as error:
                # A server forgets its state when it restarts, or after some minutes.
                if not (may_be_stale and error.code == types.INVALID_PARAMS):
                    return self._failure(error)
                if self._so_far.has_worked:
                    raise HitlError("It no longer knows the call that it had begun.") from None
                self._begin_again()
            else:
                if isinstance(result, types.CallToolResult):
                    return Answer(text_of(result), result.is_error)
                asked = {key: each.params for key, each in (result.input_requests or {}).items()}
                self._note(asked, result.request_state)
                if not asked:
                    await asyncio.sleep(_BETWEEN_ROUNDS_S)
            may_be_stale = False
        return None

    async def _send(self, client: Client) -> types.CallToolResult | types.InputRequiredResult:
        meta: Any = {IDEMPOTENCY_KEY: self._call_id}
        replies: types.InputResponses = {
            each.key: types.ElicitResult.model_validate(each.reply) for each in self._so_far.forms
        }
        # Not `client.call_tool`, which sends a call again after some errors.
        return await client.session.call_tool(
            self._tool,
            self._arguments,
            progress_callback=self.session.progressed,
            input_responses=replies or None,
            request_state=self._so_far.state,
            meta=meta,
            allow_input_required=True,
        )

    def _failure(self, error: MCPError) -> Answer:
        if isinstance(error, ConnectionClosedError):
            raise error
        if error.code == types.INVALID_PARAMS:
            return Answer(error.message, failed=True)
        if error.code == types.INVALID_REQUEST and _NO_WAY_TO_ASK in error.message:
            self.needs_older_protocol = True
            return Answer(_CALL_AGAIN, failed=True)
        if error.code in _TURNED_AWAY:
            raise self._refusal(f"It turned the call away: {error.message.rstrip('.')}.")
        if turned_away := self.session.wire.turned_away:
            raise self._refusal(turned_away)
        if error.code == types.METHOD_NOT_FOUND:
            return Answer(error.message, failed=True)
        raise error

    def _refusal(self, cause: str) -> HitlError:
        return HitlError(cause) if self._so_far.has_worked else Refusal("turned_away", cause)

    def _note(
        self, asked: Mapping[str, object], state: str | None = None, *, is_held: bool = False
    ) -> None:
        before = self._so_far
        self._so_far = Interview(
            earlier=before.replied,
            state=state,
            is_held=is_held,
            has_worked=before.has_worked or is_held or not asked,
        )
        if len(before.replied) + len(asked) > MAX_FORMS:
            raise self._refusal(f"It asked more than {MAX_FORMS} times in one call.")
        forms = [self._form(key, params) for key, params in asked.items()]
        self._so_far = self._so_far.model_copy(update={"forms": forms})
        if not self._so_far.open_form:
            return
        if len(self._so_far.model_dump_json()) > MAX_INTERVIEW_CHARS:
            raise self._refusal(f"Its questions take over {MAX_INTERVIEW_CHARS:,} characters.")
        if state != self._without_secrets(state):  # It cannot be stored, nor sent back altered.
            if self._so_far.has_worked:
                raise HitlError("Its question holds a secret, so it cannot be stored.")
            self._so_far = self._so_far.model_copy(update={"state": None, "begins_again": True})

    def _form(self, key: str, params: object) -> Form:
        if not isinstance(params, types.ElicitRequestFormParams):
            raise self._refusal(
                "It asked for a model, folders or a web page, which it cannot have."
            )
        try:
            fields = FormField.all_of(self._without_secrets(params.requested_schema))
        except ValueError:
            raise self._refusal("It asked with a form that this app cannot show.") from None
        form = Form(key=key, message=self._without_secrets(params.message), fields=fields)
        if same := next((each for each in self._to_repeat if each.wording == form.wording), None):
            self._to_repeat.remove(same)
            return same.model_copy(update={"key": key})
        return form

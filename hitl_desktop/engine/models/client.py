"""Any litellm model, streamed from a child process so that litellm never stalls the window."""

import asyncio
import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

from hitl_desktop.core.pipes import Event
from hitl_desktop.core.process import WorkerProcess
from hitl_desktop.core.text import storable
from hitl_desktop.engine.models.chat_format import ChatRequest
from hitl_desktop.engine.models.endpoint import OLLAMA, Endpoint
from hitl_desktop.engine.models.failures import explain
from hitl_desktop.engine.models.keys import read_secret, redact
from hitl_desktop.engine.models.protocol import ModelError, Prompt, Reply, ToolCall
from hitl_desktop.engine.models.provider_state import ProviderState
from hitl_desktop.engine.models.turn import Turn

# In lower case, as the providers send them. Any other reason fails the turn.
_FINISHED = {
    *("stop", "tool_calls", "function_call", "completed", "end_turn", "tool_use", "stop_sequence"),
    *("complete", "tool_call", "eos", "eos_token"),
}
_OUT_OF_TOKENS = {"length", "max_tokens", "max_output_tokens", "model_length"}
_ABOUT_STATE = re.compile(r"signature|encrypted", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class StreamLimits:
    worker_start_s: float = 120
    first_piece_s: float = 120
    silence_s: float = 60
    reply_s: float = 900
    reply_characters: int = 200_000
    state_characters: int = 4_000_000
    """Of signatures and encrypted reasoning, with the JSON around each streamed piece."""


# Ollama first loads the model, and is silent for as long as it writes a tool call.
_OLLAMA_LIMITS = StreamLimits(first_piece_s=600, silence_s=180)


class ModelWorker:
    """The child processes, each started when first needed, and again if it died."""

    def __init__(self) -> None:
        self._processes: dict[str | None, WorkerProcess] = {}

    def process(self, provider: str | None = None) -> WorkerProcess:
        """One that sees a provider's key serves no other server. All those without share one."""
        if provider not in self._processes or not self._processes[provider].alive:
            self._processes[provider] = WorkerProcess("--model-worker", ModelError)
        return self._processes[provider]

    async def aclose(self) -> None:
        processes, self._processes = self._processes.values(), {}
        for process in processes:
            process.kill()
        for process in processes:
            await process.ended.wait()


@dataclass(frozen=True)
class LiteLLMModel:
    worker: ModelWorker
    name: str
    api_base: str | None = None
    key: str | None = field(default=None, repr=False)
    """Replaces the stored one."""
    limits: StreamLimits | None = None

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        endpoint = Endpoint.of(self.name, self.api_base)
        key = self.key or await asyncio.to_thread(read_secret, endpoint.key_name)
        endpoint.require_key(key)
        try:
            return await self._ask(prompt, on_text, endpoint, key, with_state=True)
        except _StateRefused:
            # State can be tied to an account, and a change of key must not end the chat for good.
            return await self._ask(prompt, on_text, endpoint, key, with_state=False)

    async def _ask(
        self,
        prompt: Prompt,
        on_text: Callable[[str], None],
        endpoint: Endpoint,
        key: str | None,
        *,
        with_state: bool,
    ) -> Reply:
        request = await asyncio.to_thread(ChatRequest, prompt, endpoint, with_state=with_state)
        is_own = endpoint.is_providers_own
        target = {"model": endpoint.litellm_name, "api_base": endpoint.address, "api_key": key}
        limits = self.limits or (_OLLAMA_LIMITS if endpoint.provider == OLLAMA else StreamLimits())
        process = self.worker.process((endpoint.provider or endpoint.model) if is_own else None)
        turn, state = Turn(), request.state_for_reply()
        with process.request(target | request.arguments | {"is_providers_own": is_own}) as events:
            last = await _next(events, limits.worker_start_s)
            if last is None:
                process.kill()
                raise ModelError("The model process did not respond. Try again to restart it.")
            if last["type"] == "started":
                last = await _stream(events, turn, state, on_text, endpoint, limits)
        if (
            request.sends_state
            and last.get("status") == 400
            and _ABOUT_STATE.search(last["detail"])
        ):
            raise _StateRefused
        if problem := _problem(last, turn, endpoint, key):
            raise ModelError(problem)
        if held := turn.end_text():
            on_text(held)
        # Silence after a tool's result is an ending: the receipts say what happened.
        if not (turn.text or turn.calls) and prompt.messages[-1].role == "user":
            raise ModelError("The model's reply was empty. Try again, or choose another model.")
        state.calls = turn.call_states
        return _reply(request, turn, state.dump(), last, key)


class _StateRefused(Exception):
    pass


async def _next(events: asyncio.Queue[Event], timeout_s: float) -> Event | None:
    if not events.empty():
        return events.get_nowait()
    try:
        async with asyncio.timeout(timeout_s):
            return await events.get()
    except TimeoutError:
        return None


async def _stream(
    events: asyncio.Queue[Event],
    turn: Turn,
    state: ProviderState,
    on_text: Callable[[str], None],
    endpoint: Endpoint,
    limits: StreamLimits,
) -> Event:
    """Fill in the turn, and return the event that ends it."""
    deadline = time.monotonic() + limits.reply_s
    patience_s, characters, state_characters = limits.first_piece_s, 0, 0
    while (event := await _next(events, patience_s)) is not None:
        if event["type"] != "piece":
            return event
        patience_s = limits.silence_s
        characters += len(event["text"]) + len(event["thinking"])
        characters += sum(1 + len(c["name"]) + len(c["arguments"]) for c in event["calls"])
        if characters > limits.reply_characters:
            raise ModelError(
                f"The model's reply was stopped at {limits.reply_characters:,} characters."
            )
        if event["state"] or event["calls"]:
            state_characters += len(json.dumps([event["state"], event["calls"]]))
        if state_characters > limits.state_characters:
            raise ModelError(
                f"The model's reasoning was stopped at {limits.state_characters:,} characters."
            )
        if time.monotonic() > deadline:
            raise ModelError(f"The model's reply was stopped after {limits.reply_s:g} seconds.")
        turn.thinking += event["thinking"]
        state.add(event["state"])
        for call in event["calls"]:
            turn.add_call_piece(**call)
        if shown := turn.add_text(event["text"]):
            on_text(shown)
    raise ModelError(
        f"The model server at {endpoint.server} timed out: "
        f"it sent nothing for {patience_s:g} seconds."
    )


def _problem(last: Event, turn: Turn, endpoint: Endpoint, key: str | None) -> str | None:
    if last["type"] == "died":
        return f"The model process stopped (exit status {last['status']}). Try again."
    reasons = last.get("finish_reasons", [])
    if unfinished := [each for each in reasons if each.lower() not in _FINISHED]:
        if any(each.lower() in _OUT_OF_TOKENS for each in unfinished):
            return "The model's reply was cut off by its token limit, so none of it was used."
        if unfinished[0] == "content_filter":
            return "The model's reply was cut off by the provider's content filter."
        return explain(endpoint, kind="unfinished", detail=redact(unfinished[0], [key]))
    if last["type"] == "failed":
        kind = "no_stream" if last["kind"] == "cut_off" and turn.is_empty else last["kind"]
        detail = redact(last["detail"], [key])
        return explain(endpoint, kind=kind, status=last["status"], detail=detail)
    if not reasons:
        return explain(endpoint, kind="no_stream" if turn.is_empty else "cut_off")
    return None


def _reply(request: ChatRequest, turn: Turn, state: str, last: Event, key: str | None) -> Reply:
    def clean(text: str) -> str:
        return storable(redact(text, [key]))

    calls = map(request.own_call, turn.calls)
    return Reply(
        text=clean(turn.text),
        calls=tuple(ToolCall(clean(call.name), clean(call.arguments)) for call in calls),
        thinking=clean(turn.thinking),
        input_tokens=last["input_tokens"],
        output_tokens=last["output_tokens"],
        cost_usd=None if last["cost_usd"] is None else Decimal(last["cost_usd"]),
        # A key must not be stored, and signed thinking cannot be edited.
        provider_state=state if clean(state) == state else "",
    )

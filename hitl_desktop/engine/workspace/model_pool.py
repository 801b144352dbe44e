"""Picks the model for a run, and owns the worker processes behind the language models.

Their code is imported on first use, since a launch needs none of it.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.settings import LOCAL, OFFLINE, Settings
from hitl_desktop.engine.loop.runs import ModelChoice
from hitl_desktop.engine.loop.tables import RunRow
from hitl_desktop.engine.models.endpoint import Endpoint, same_server
from hitl_desktop.engine.models.keys import read_secret
from hitl_desktop.engine.models.local.query import Completion, Query
from hitl_desktop.engine.models.protocol import Model, Prompt, Reply

if TYPE_CHECKING:
    from hitl_desktop.engine.models.client import ModelWorker
    from hitl_desktop.engine.models.local.runner import Runner

Load = Callable[[str], Awaitable[Model]]
"""Gives the application's own assistant of that name."""
Permit = Callable[[ModelChoice, str], Awaitable[None]]
"""Returns if the chat of that id may go to this model, and raises `HitlError` if not."""


class ModelPool:
    def __init__(self, data_dir: Path, model: str | Model | None, api_base: str | None) -> None:
        self._data_dir = data_dir
        self._given_api_base = api_base
        self._worker: ModelWorker | None = None
        self._runner: Runner | None = None
        self.force(model, api_base)

    def force(self, model: str | Model | None, api_base: str | None = None) -> None:
        """Use this model for every run. With None, a run keeps the model that it began with."""
        if isinstance(model, str) and model.lower() in (OFFLINE, LOCAL):
            model = model.lower()
        self._forced, self._forced_api_base = model, without_secrets(api_base)

    @property
    def is_scripted(self) -> bool:
        """True where a model object, such as the demo's, stands in for a named model."""
        return not isinstance(self._forced, str | None)

    def choose(self, choice: ModelChoice) -> None:
        """Save it in Settings and use it from now on, also for a run that is tried again."""
        Settings.change(
            self._data_dir, model=choice.name, api_base=without_secrets(choice.api_base)
        )
        self.force(choice.name, choice.api_base)

    def for_new_run(self) -> ModelChoice:
        if self._forced is not None:
            name = self._forced if isinstance(self._forced, str) else self._forced.name
            return ModelChoice(name, self._forced_api_base)
        settings = Settings.load(self._data_dir)
        api_base = self._forced_api_base or without_secrets(settings.api_base)
        return ModelChoice(settings.model, api_base)

    def for_run(self, model: str | None, api_base: str | None) -> ModelChoice:
        """The choice for a run that began with this model and address."""
        if model is None or self._forced not in (None, model):
            return self.for_new_run()
        return ModelChoice(model, self._forced_api_base or api_base)

    def model_for(self, run: RunRow, load: Load, permit: Permit) -> Model:
        """`permit` comes before every request to a litellm model, whatever set the run going."""
        if self._forced is not None and not isinstance(self._forced, str):
            return self._forced
        choice = self.for_run(run.model, run.api_base)
        if choice.name in (OFFLINE, LOCAL):
            return _Awaited(choice.name, partial(load, choice.name))
        from hitl_desktop.engine.models.client import LiteLLMModel

        model = LiteLLMModel(self.worker, choice.name, choice.api_base, key=self.key_for(choice))

        async def permitted() -> Model:
            await permit(choice, run.conversation_id)
            return model

        return _Awaited(model.name, permitted)

    def given_key(self, address: str | None) -> str | None:
        """`HITL_API_KEY`, if this is the server that the program was given as its `api_base`."""
        given = self._given_api_base
        return _key_variable() if address and given and same_server(address, given) else None

    def key_for(self, choice: ModelChoice) -> str | None:
        """As `given_key`. A run that goes on has its `api_base` stored, so it need not be given."""
        if self._given_api_base or not (choice.api_base and _key_variable()):
            return self.given_key(choice.api_base)
        is_from_settings = choice.api_base == Settings.load(self._data_dir).api_base
        return None if is_from_settings else _key_variable()

    async def recipient(self, choice: ModelChoice) -> str | None:
        """Who gets a chat with this model, or None if it stays on this machine."""
        if self.is_scripted or choice.name in (OFFLINE, LOCAL):
            return None
        endpoint = Endpoint.of(choice.name, choice.api_base)
        if endpoint.recipient:
            return endpoint.recipient
        from hitl_desktop.engine.models.servers import passed_on_to

        key = self.key_for(choice) or await asyncio.to_thread(read_secret, endpoint.key_name)
        return await passed_on_to(endpoint, key)

    @property
    def worker(self) -> "ModelWorker":
        from hitl_desktop.engine.models.client import ModelWorker

        self._worker = self._worker or ModelWorker()
        return self._worker

    @property
    def runner(self) -> "Runner":
        from hitl_desktop.engine.models.local.runner import Runner

        self._runner = self._runner or Runner.acquire()
        return self._runner

    async def complete(self, query: Query) -> Completion:
        return await self.runner.complete(query)

    async def aclose(self) -> None:
        if self._worker:
            await self._worker.aclose()
        runner, self._runner = self._runner, None
        if runner:
            await runner.release()


@dataclass(frozen=True, slots=True)
class _Awaited:
    """A model that must be loaded or permitted before each reply."""

    name: str
    get: Callable[[], Awaitable[Model]]

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        return await (await self.get()).reply(prompt, on_text)


def _key_variable() -> str | None:
    return os.environ.get("HITL_API_KEY", "").strip() or None


def without_secrets(api_base: str | None) -> str | None:
    """A run stores its model's address, so the address must hold no key."""
    if not api_base:
        return None
    try:
        parts = urlsplit(api_base if "://" in api_base else f"//{api_base}")
    except ValueError as error:
        raise Refusal("bad_address", f"The model server's address is not a URL: {error}.") from None
    if "@" in parts.netloc or parts.query:
        raise Refusal(
            "bad_address",
            "The model server's address cannot hold a password or a query. Put the key in "
            "Settings or in HITL_API_KEY.",
        )
    return api_base

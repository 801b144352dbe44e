"""Finding, trying and choosing a model, and keeping its key."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from hitl_desktop.core.errors import HitlError, Refusal
from hitl_desktop.core.settings import LOCAL, OFFLINE
from hitl_desktop.core.text import single_line
from hitl_desktop.engine.loop.runs import ModelChoice
from hitl_desktop.engine.models import keys
from hitl_desktop.engine.models.client import LiteLLMModel
from hitl_desktop.engine.models.endpoint import COMPATIBLE, HOSTED_PROVIDERS, OLLAMA, Endpoint
from hitl_desktop.engine.models.probe import probe
from hitl_desktop.engine.models.servers import (
    DownloadProgress,
    InstalledModel,
    download,
    installed_models,
    served_models,
)
from hitl_desktop.engine.services.service import Service
from hitl_desktop.engine.workspace.model_pool import without_secrets

RECOMMENDED_OLLAMA_MODEL = "qwen3:8b"

Source = Literal["offline", "local", "ollama", "compatible", "hosted"]

_MAX_FIELD_CHARS = 500
_MAX_KEY_CHARS = 8_000


@dataclass(frozen=True, slots=True)
class Setup:
    """A model as the person describes it."""

    source: Source
    model: str = ""
    address: str = ""
    provider: str = ""
    """For a hosted model. If empty, `model` is a whole litellm name."""
    key: str = field(default="", repr=False)
    """One that was just typed. If empty, the stored key is used."""


@dataclass(frozen=True, slots=True)
class ModelInUse:
    name: str
    setup: Setup


class ModelSettings(Service):
    def in_use(self) -> ModelInUse:
        choice = self._workspace.models.for_new_run()
        if choice.name == OFFLINE or self._workspace.models.is_scripted:
            return ModelInUse(choice.name, Setup("offline"))
        if choice.name == LOCAL:
            return ModelInUse(LOCAL, Setup("local"))
        endpoint = Endpoint.of(choice.name, choice.api_base)
        return ModelInUse(choice.name, _setup_of(endpoint, choice))

    async def recipient(self) -> str | None:
        """Who gets the chats, or None if they stay on this machine."""
        return await self._workspace.models.recipient(self._workspace.models.for_new_run())

    async def use(self, setup: Setup) -> bool:
        """False if its key will last only until the app closes, for want of a keyring."""
        choice, kept = ModelChoice(setup.source, None), True
        if setup.source not in (OFFLINE, LOCAL):
            endpoint = _model_endpoint(setup)
            choice = _choice(setup, endpoint)
            if key := _typed_key(setup):
                kept = await asyncio.to_thread(keys.store_secret, endpoint.key_name, key)
            else:
                endpoint.require_key(await _stored_key(endpoint))
        self._workspace.models.choose(choice)
        self._workspace.events.changed()
        return kept

    async def test(self, setup: Setup) -> None:
        """Raises `HitlError` unless a tool call and its result go through. No bank data goes."""
        choice, models = _choice(setup, _model_endpoint(setup)), self._workspace.models
        key = _typed_key(setup) or models.given_key(choice.api_base)
        await probe(LiteLLMModel(models.worker, choice.name, choice.api_base, key=key))

    async def has_key(self, setup: Setup) -> bool:
        try:
            return await _stored_key(_endpoint(setup)) is not None
        except HitlError:  # An address that is half typed has no key.
            return False

    async def forget_key(self, setup: Setup) -> None:
        await asyncio.to_thread(keys.forget_secret, _endpoint(setup).key_name)

    async def installed_models(self, setup: Setup) -> list[InstalledModel]:
        return await installed_models(_endpoint(setup))

    async def download(self, setup: Setup, on_progress: Callable[[DownloadProgress], None]) -> None:
        await download(_model_endpoint(setup), on_progress)

    async def served_models(self, setup: Setup) -> list[str]:
        endpoint = _endpoint(setup)
        key = _typed_key(setup) or self._workspace.models.given_key(endpoint.address)
        return await served_models(endpoint, key or await _stored_key(endpoint))


def default_ollama_address() -> str:
    return Endpoint.of(f"{OLLAMA}/", None).address or ""


async def _stored_key(endpoint: Endpoint) -> str | None:
    return await asyncio.to_thread(keys.read_secret, endpoint.key_name)


def _typed_key(setup: Setup) -> str | None:
    key = single_line(setup.key, what="key", max_length=_MAX_KEY_CHARS)
    if not key.isascii() or " " in key:
        raise Refusal("bad_key", "A key has no spaces or accents. Copy it again.")
    return key or None


def _endpoint(setup: Setup) -> Endpoint:
    model = single_line(setup.model, what="model's name", max_length=_MAX_FIELD_CHARS)
    address = single_line(setup.address, what="address", max_length=_MAX_FIELD_CHARS)
    if setup.source == "compatible" and not address:
        raise Refusal("no_address", "Enter the server's address first.")
    prefix = {"ollama": OLLAMA, "compatible": COMPATIBLE}.get(setup.source, setup.provider)
    name = f"{prefix}/{model.removeprefix(f'{prefix}/')}" if prefix else model
    return Endpoint.of(name, without_secrets(address))


def _model_endpoint(setup: Setup) -> Endpoint:
    endpoint = _endpoint(setup)
    if not endpoint.model:
        raise Refusal("no_model", "Choose a model first.")
    return endpoint


def _choice(setup: Setup, endpoint: Endpoint) -> ModelChoice:
    return ModelChoice(endpoint.litellm_name, endpoint.address if setup.address.strip() else None)


def _setup_of(endpoint: Endpoint, choice: ModelChoice) -> Setup:
    if endpoint.provider == OLLAMA:
        return Setup("ollama", endpoint.model, endpoint.address or "")
    if choice.api_base:
        prefixed = endpoint.provider in (COMPATIBLE, "openai")
        return Setup("compatible", endpoint.model if prefixed else choice.name, choice.api_base)
    if endpoint.provider in HOSTED_PROVIDERS:
        return Setup("hosted", endpoint.model, provider=endpoint.provider)
    return Setup("hosted", choice.name)

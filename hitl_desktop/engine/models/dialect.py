"""Where one provider needs something other than OpenAI's chat format as everyone takes it."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from hitl_desktop.engine.models.endpoint import OLLAMA, Endpoint

# Ollama's default of 4,096 tokens drops the start of a longer chat without a word.
OLLAMA_CONTEXT_TOKENS = 16_384
OLLAMA_REPLY_TOKENS = 4_096

_OPENAI_MODEL = re.compile(r"responses/|gpt-\d|o\d|chatgpt|codex")
_MISTRAL_MODEL = re.compile(r"[sx]tral")  # Ministral, Devstral, Mixtral and the like.


@dataclass(frozen=True, slots=True)
class Dialect:
    endpoint: Endpoint

    @property
    def options(self) -> dict[str, Any]:
        """More arguments for litellm. Each provider that can be asked not to store the chat is."""
        if self.endpoint.provider == OLLAMA:
            return {"num_ctx": OLLAMA_CONTEXT_TOKENS, "max_tokens": OLLAMA_REPLY_TOKENS}
        if self._is_at("openrouter"):
            return {"extra_body": {"provider": {"data_collection": "deny"}}}
        if self._is_openai or self.endpoint.provider == "gemini":
            return {"extra_body": {"store": False}}
        return {}

    @property
    def tool_options(self) -> dict[str, Any]:
        """Else the Responses API makes every optional argument a required one."""
        return {"strict": False} if self._is_openai else {}

    @property
    def needs_null_branches(self) -> bool:
        """Groq, also behind OpenRouter, fails a turn with a null that the schema does not allow."""
        return self._is_at("groq") or self._is_at("openrouter")

    @property
    def needs_plain_turns(self) -> bool:
        """Older Mistral models take no text beside calls, and no message right after a result."""
        return self._is_at("mistral") or bool(_MISTRAL_MODEL.search(self._model))

    @property
    def signs_the_prompt(self) -> bool:
        """Claude refuses its own thinking once anything before it has changed, such as the date."""
        return self._is_at("anthropic") or "claude" in self._model

    def stand_in_state(self, call_ids: list[str]) -> dict[str, Any]:
        """For a turn that has no state from this model, where the provider insists on some."""
        if self._is_at("deepseek"):
            return {"reasoning_content": " "}
        if self._is_at("openrouter") and "gemini" in self._model and call_ids:
            unsigned = {"type": "reasoning.encrypted", "data": "skip_thought_signature_validator"}
            detail = unsigned | {"id": call_ids[0], "format": "google-gemini-v1", "index": 0}
            return {"reasoning_details": [detail]}
        return {}

    @property
    def _is_openai(self) -> bool:
        """`openai/` with an address may be any server, and some refuse what they do not know."""
        provider = self.endpoint.provider
        if provider in ("openai", "") and _OPENAI_MODEL.match(self._model):
            return True
        is_default = provider == "openai" and not self.endpoint.address
        return is_default or provider == "azure" or "openai" in self._host_labels

    @property
    def _model(self) -> str:
        return self.endpoint.model.lower()

    @property
    def _host_labels(self) -> list[str]:
        return (urlsplit(self.endpoint.address or "").hostname or "").split(".")

    def _is_at(self, provider: str) -> bool:
        return provider in (self.endpoint.provider, *self._host_labels)

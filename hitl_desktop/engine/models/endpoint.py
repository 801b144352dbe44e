"""Where a model's name and address lead, and which key may go there."""

import ipaddress
import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from hitl_desktop.engine.models.protocol import ModelError

COMPATIBLE = "custom_openai"
OLLAMA = "ollama_chat"
OLLAMA_ADDRESS = "http://localhost:11434"


@dataclass(frozen=True, slots=True)
class Provider:
    prefix: str
    title: str
    example_model: str

    @property
    def key_variable(self) -> str:
        return f"{self.prefix.upper()}_API_KEY"


HOSTED_PROVIDERS = {
    provider.prefix: provider
    for provider in (
        Provider("anthropic", "Anthropic", "claude-opus-4-7"),
        Provider("gemini", "Google Gemini", "gemini-pro-latest"),
        Provider("groq", "Groq", "openai/gpt-oss-120b"),
        Provider("openai", "OpenAI", "gpt-5.4-mini"),
        Provider("openrouter", "OpenRouter", "openai/gpt-oss-120b"),
    )
}

OLLAMAS_CLOUD = "Ollama's cloud"

_BARE_NAMES = {"claude-": "anthropic"} | dict.fromkeys(("gpt-", "o1", "o3", "o4"), "openai")
_AZURE_DOMAINS = ("openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com")
_DOMAINS = {
    "anthropic": ("api.anthropic.com",),
    "azure": _AZURE_DOMAINS,
    "azure_ai": _AZURE_DOMAINS,
    "deepseek": ("api.deepseek.com",),
    "gemini": ("generativelanguage.googleapis.com",),
    "groq": ("api.groq.com",),
    "mistral": ("api.mistral.ai",),
    OLLAMA: ("ollama.com",),
    "openai": ("api.openai.com",),
    "openrouter": ("openrouter.ai",),
}
# Each customer of these has a server of their own, which the provider's variable names.
_WITHOUT_ONE_ADDRESS = frozenset(
    {"azure", "azure_ai", "databricks", "heroku", "hosted_vllm", "litellm_proxy", "llamafile"}
    | {"lm_studio", "watsonx", "xinference"}
)


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: str
    """litellm's prefix, or empty where the name has none."""
    model: str
    address: str | None
    """None for the provider's own servers."""

    @classmethod
    def of(cls, name: str, api_base: str | None) -> "Endpoint":
        provider, slash, model = name.strip().partition("/")
        if not slash:
            model = provider
            provider = next((p for start, p in _BARE_NAMES.items() if model.startswith(start)), "")
        if provider == "ollama":
            provider = OLLAMA  # The other route has no native tool calls.
        address = api_base or _default_address(provider)
        if provider == COMPATIBLE and not address:
            raise ModelError(f"The model {name!r} needs the address of its server.")
        address = clean_address(address) if address else None
        if address and provider == OLLAMA:
            address = address.removesuffix("/v1")  # Its OpenAI-style address is the better known.
        return cls(provider, model, address)

    @property
    def litellm_name(self) -> str:
        return f"{self.provider}/{self.model}" if self.provider else self.model

    @property
    def hosted_provider(self) -> Provider | None:
        return None if self.address else HOSTED_PROVIDERS.get(self.provider)

    @property
    def is_providers_own(self) -> bool:
        """Whether the provider's environment variables, and so its key, are for this server."""
        if self.address is None:
            return True
        named = self.provider in _WITHOUT_ONE_ADDRESS and _default_address(self.provider)
        if named and same_server(named, self.address):
            return True
        parts = urlsplit(self.address)
        domains = tuple(f".{each}" for each in _DOMAINS.get(self.provider, ()))
        return parts.scheme == "https" and f".{parts.hostname}".endswith(domains)

    @property
    def key_name(self) -> str:
        """A key is filed under the server that it was given for, so it reaches no other."""
        return f"model:{origin(self.address) if self.address else self.provider or self.model}"

    @property
    def recipient(self) -> str | None:
        """Who gets the chat. None for a server on this machine, which may still pass it on."""
        if self.provider == OLLAMA and self.has_cloud_name:
            return OLLAMAS_CLOUD
        return None if self.address and is_loopback(self.address) else self.server

    @property
    def has_cloud_name(self) -> bool:
        return self.model.lower().endswith((":cloud", "-cloud"))

    @property
    def server(self) -> str:
        """Its name for the person, without any password or query that the address holds."""
        if self.address:
            return origin(self.address)
        hosted = self.hosted_provider
        return hosted.title if hosted else self.provider or f"the provider of {self.model}"

    def require_key(self, key: str | None) -> None:
        provider = self.hosted_provider
        if provider and not key and not os.environ.get(provider.key_variable):
            raise ModelError(
                f"There is no API key for {provider.title}. "
                f"Enter one in Settings, or set {provider.key_variable}."
            )


def _default_address(provider: str) -> str | None:
    """Only the app reads these variables: the worker hides them from litellm."""
    if provider == OLLAMA:
        return os.environ.get("OLLAMA_API_BASE") or OLLAMA_ADDRESS
    prefix = provider.upper()
    return os.environ.get(f"{prefix}_BASE_URL") or os.environ.get(f"{prefix}_API_BASE")


def clean_address(typed: str) -> str:
    """A full URL. With no scheme, this machine gets http and any other https."""
    address = typed.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        if "://" not in typed:
            address = f"{'http' if is_loopback(f'//{address}') else 'https'}://{address}"
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    # URL parsers disagree about spaces and backslashes, and so about the host.
    if not usable or not address.isprintable() or " " in address or "\\" in address:
        raise ModelError("The model server's address must look like http://localhost:1234/v1.")
    return address


def origin(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def same_server(one: str, other: str) -> bool:
    return origin(clean_address(one)) == origin(clean_address(other))


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

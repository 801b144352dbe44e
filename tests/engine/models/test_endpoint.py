import pytest

from hitl_desktop.engine.models.endpoint import Endpoint
from hitl_desktop.engine.models.protocol import ModelError


@pytest.fixture(autouse=True)
def no_inherited_addresses(monkeypatch):
    for variable in ("OLLAMA_API_BASE", "OPENAI_API_BASE", "OPENAI_BASE_URL"):
        monkeypatch.delenv(variable, raising=False)


@pytest.mark.parametrize(
    ("name", "address", "local"),
    [
        ("ollama_chat/qwen3:8b", None, True),
        ("openai/x", "http://127.0.0.1:8080/v1", True),
        ("openai/x", "http://[::1]:8080/v1", True),
        ("openai/x", "LOCALHOST:1234/v1", True),
        ("openai/x", None, False),
        ("ollama_chat/x", "http://192.168.1.5:11434", False),
        ("ollama_chat/gpt-oss:120b-cloud", None, False),
        ("ollama/glm:cloud", None, False),
        ("openai/x", "http://localhost.example.test/v1", False),
        ("openai/x", "http://localhost@example.test/v1", False),
    ],
)
def test_only_loopback_is_this_machine(name, address, local):
    assert (Endpoint.of(name, address).recipient is None) is local


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" localhost:1234/v1/ ", "http://localhost:1234/v1"),
        ("models.example.test/v1", "https://models.example.test/v1"),
        ("http://localhost:1234/v1/chat/completions", "http://localhost:1234/v1"),
    ],
)
def test_an_address_is_read_as_people_type_it(typed, address):
    assert Endpoint.of("x", typed).address == address


@pytest.mark.parametrize(
    "typed", ["ftp://x", "http://", "http://x:port", "http://[", "a b", "http://a.test\\@localhost"]
)
def test_a_bad_address_is_refused(typed):
    with pytest.raises(ModelError, match="must look like"):
        Endpoint.of("x", typed)


def test_an_address_in_the_environment_does_not_get_the_providers_stored_key(monkeypatch):
    own = Endpoint.of("gpt-4o", None)
    monkeypatch.setenv("OPENAI_BASE_URL", "https://relay.example.test/v1")
    relayed = Endpoint.of("gpt-4o", None)
    assert (own.server, relayed.server) == ("OpenAI", "https://relay.example.test")
    assert relayed.key_name != own.key_name


def test_a_password_in_the_address_is_not_shown():
    endpoint = Endpoint.of("x", "https://me:hunter2@example.test/v1?token=abc")
    assert endpoint.server == "https://example.test"


@pytest.mark.parametrize(
    ("name", "address", "is_own"),
    [
        ("openai/x", None, True),
        ("openai/x", "https://eu.api.openai.com/v1", True),
        ("azure/x", "https://mine.openai.azure.com", True),
        ("openai/x", "http://api.openai.com/v1", False),
        ("openai/x", "https://api.openai.com.example.test/v1", False),
        ("openrouter/x", "https://notopenrouter.ai/v1", False),
        ("openai/x", "https://api.groq.com/openai/v1", False),
        ("ollama_chat/x", None, False),
    ],
)
def test_only_the_providers_own_server_is_given_its_variables(name, address, is_own):
    assert Endpoint.of(name, address).is_providers_own is is_own


def test_names_with_no_provider_share_no_stored_key():
    assert Endpoint.of("command-r", None).key_name != Endpoint.of("jamba-mini", None).key_name

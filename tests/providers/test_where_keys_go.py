"""Where keys go, through the real litellm in workers that can reach only these tests' servers."""

import json
import os
from contextlib import ExitStack

import pytest
import pytest_asyncio

from hitl_desktop.engine.models.client import LiteLLMModel, ModelWorker
from hitl_desktop.engine.models.protocol import ModelError
from tests.support.model_server import Handler, LoopbackServer
from tests.support.prompts import prompt
from tests.support.providers import fenced

pytestmark = pytest.mark.asyncio(loop_scope="session")

PREFIXES = (
    *("openai", "anthropic", "gemini", "groq", "mistral", "deepseek", "openrouter", "azure"),
    *("together_ai", "xai", "cohere_chat", "hosted_vllm", "lm_studio", "ollama_chat"),
)
VARIABLES = (
    *(f"{each.removesuffix('_chat').upper()}_API_KEY" for each in PREFIXES),
    *("ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY", "AZURE_AD_TOKEN", "HITL_API_KEY"),
)


class Recorder(LoopbackServer):
    """Keeps each request's path and headers, and refuses or redirects it."""

    def __init__(self):
        super().__init__(_Recording)
        self.seen, self.moved = [], {}

    @property
    def secrets(self):
        return {each for each in VARIABLES if f"secret-{each}" in json.dumps(self.seen)}


class _Recording(Handler):
    def do_POST(self):
        self.read_json()
        self.server.owner.seen.append((self.path, dict(self.headers)))
        moved = self.server.owner.moved.get(self.path)
        self.send_response(307 if moved else 401)
        self.send_header("Location", moved or "")
        self.send_header("Content-Length", "0")
        self.end_headers()


@pytest.fixture(scope="module")
def surroundings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fence")
    with ExitStack() as held, pytest.MonkeyPatch.context() as patch:
        servers = [held.enter_context(Recorder()) for _ in range(2)]
        fenced(patch, folder, *(each.origin for each in servers))
        for name in [each for each in os.environ if each.endswith(("_API_BASE", "_BASE_URL"))]:
            patch.delenv(name)
        for name in VARIABLES:
            patch.setenv(name, f"secret-{name}")
        yield servers


@pytest.fixture
def servers(surroundings):
    for each in surroundings:
        each.seen, each.moved = [], {}
    return surroundings


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def ask(surroundings):
    worker = ModelWorker()

    async def ask(name, address=None, **options):
        with pytest.raises(ModelError) as failure:
            await LiteLLMModel(worker, name, address, **options).reply(prompt(), len)
        return str(failure.value)

    yield ask
    await worker.aclose()


@pytest.mark.parametrize("prefix", [*PREFIXES, "custom_openai", "unknown"])
async def test_an_address_gets_no_key_from_the_environment(ask, servers, prefix):
    await ask(f"{prefix}/some-model", servers[0].origin)
    assert servers[0].seen
    assert servers[0].secrets == set()


@pytest.mark.parametrize(
    ("name", "variable"), [("o3", "OPENAI_BASE_URL"), ("claude-x", "ANTHROPIC_API_BASE")]
)
async def test_nor_does_an_address_in_a_variable(ask, servers, monkeypatch, name, variable):
    monkeypatch.setenv(variable, servers[0].origin)
    await ask(name)
    assert servers[0].seen
    assert servers[0].secrets == set()


async def test_a_provider_gets_its_own_key_and_never_falls_back_to_another(
    ask, servers, monkeypatch
):
    monkeypatch.setenv("LM_STUDIO_API_BASE", servers[0].origin)
    await ask("lm_studio/x")
    await ask("lm_studio/x", servers[1].origin)
    monkeypatch.setenv("HOSTED_VLLM_API_BASE", servers[1].origin)
    monkeypatch.delenv("HOSTED_VLLM_API_KEY")
    await ask("hosted_vllm/x")
    assert len(servers[1].seen) == 2
    assert [each.secrets for each in servers] == [{"LM_STUDIO_API_KEY"}, set()]


@pytest.mark.parametrize(
    ("name", "path"), [("anthropic/x", "/v1/messages"), ("openai/x", "/chat/completions")]
)
async def test_a_redirect_is_followed_only_within_its_server(ask, servers, name, path):
    first, second = servers
    first.moved = {path: "/moved", "/moved": f"{second.origin}{path}"}
    assert "another address" in await ask(name, first.origin, key="for-the-first")
    assert ([each for each, _ in first.seen], second.seen) == ([path, "/moved"], [])


async def test_a_route_that_ignores_the_address_is_stopped(ask, servers):
    assert "would send to" in await ask("replicate/x", servers[0].origin, key="for-the-first")

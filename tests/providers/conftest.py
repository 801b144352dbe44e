from contextlib import ExitStack

import pytest
import pytest_asyncio

from hitl_desktop.engine.models.client import LiteLLMModel, ModelWorker
from tests.support import providers


@pytest.fixture(scope="package")
def fence(tmp_path_factory):
    return tmp_path_factory.mktemp("fence")


@pytest.fixture(scope="package")
def own_servers():
    """Closed ones too: litellm asks Ollama about a model some time after the reply."""
    return set()


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def worker(fence):
    """One for all these tests, and it can reach nothing but their mocks."""
    shared = ModelWorker()
    with pytest.MonkeyPatch.context() as patch:
        providers.fenced(patch, fence)
        # As on Windows, where litellm's own copy of the vocabulary is unusable.
        patch.setenv("CUSTOM_TIKTOKEN_CACHE_DIR", str(fence / "no vocabulary"))
        process = shared.process()
    shared.process = lambda _: process  # A new one would start without the fence.
    yield shared
    await shared.aclose()


@pytest.fixture
def serve(worker, fence, own_servers):
    """Starts a mock, and gives it the model that is pointed at it as `client`."""
    with ExitStack() as running:

        def serve(mock, model=None):
            own_servers.add(running.enter_context(mock).origin)
            with (fence / "allowed").open("a") as allowed:
                print(mock.origin, file=allowed)
            mock.client = LiteLLMModel(worker, model or mock.model, mock.url, key="key-of-a-test")
            return mock

        yield serve
    (fence / "allowed").write_text("")
    assert set((fence / "stopped").read_text().split()) <= own_servers


@pytest.fixture(params=providers.PROVIDERS, ids=lambda kind: kind.__name__)
def provider(request, serve):
    return serve(request.param())

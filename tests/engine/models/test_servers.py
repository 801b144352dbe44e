import asyncio

import pytest

from hitl_desktop.engine.models import servers
from hitl_desktop.engine.models.endpoint import Endpoint
from hitl_desktop.engine.models.protocol import ModelError
from hitl_desktop.engine.models.servers import InstalledModel
from tests.support.model_server import HANG, ModelServer, dead_address
from tests.support.ollama_server import TOOLS, OllamaServer, layer


def at(server, name="new:1b"):
    return Endpoint.of(f"ollama/{name}", server.url)


async def test_installed_models_say_whether_they_call_tools():
    with OllamaServer({"b": ["completion"], "a": TOOLS, "c": None}) as ollama:
        assert await servers.installed_models(at(ollama)) == [
            InstalledModel("a", 5_200_000_000, True),
            InstalledModel("b", 5_200_000_000, False),
            InstalledModel("c", 5_200_000_000, None),
        ]


async def test_a_download_reports_bytes_over_all_its_files():
    seen = []
    with OllamaServer() as ollama:
        await servers.download(at(ollama), seen.append)
    assert list(dict.fromkeys((each.done_bytes, each.total_bytes) for each in seen)) == [
        (0, 0),
        (0, 3000),
        (1500, 3000),
        (3000, 3000),
        (4000, 4000),
    ]
    assert "new:1b" in ollama.installed


async def test_cancelling_a_download_hangs_up():
    with OllamaServer() as ollama:
        ollama.pull_lines = [layer("aa", 10, 1), HANG, {"status": "success"}]
        task = asyncio.create_task(servers.download(at(ollama), lambda _: task.cancel()))
        with pytest.raises(asyncio.CancelledError):
            await task
        assert await asyncio.to_thread(ollama.hung_up.wait, 30)
        assert not ollama.installed


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"error": "pull model manifest: file does not exist"}, "no model called 'new:1b'"),
        ({"error": "no space left on device"}, "no space left on device"),
        (layer("aa", 10, 1), "stopped early"),
        ("<html>\n", "does not answer as Ollama does"),
        ("x" * 2_000_000, "does not answer as Ollama does"),
    ],
    ids=["unknown", "disk full", "cut", "not JSON", "endless line"],
)
async def test_a_failed_download_names_its_cause(line, cause):
    with OllamaServer() as ollama:
        ollama.pull_lines = [line]
        with pytest.raises(ModelError, match=cause):
            await servers.download(at(ollama), lambda _: None)


async def test_a_stopped_ollama_and_another_kind_of_server_are_told_apart():
    with dead_address() as address, pytest.raises(ModelError, match="Is Ollama running"):
        await servers.installed_models(Endpoint.of("ollama/", address))
    with ModelServer() as other, pytest.raises(ModelError, match="does not answer as Ollama"):
        await servers.installed_models(at(other))


async def test_a_compatible_server_lists_its_models():
    with ModelServer() as server:
        assert await servers.served_models(Endpoint.of("x", server.url), None) == ["test-model"]
        with pytest.raises(ModelError, match="end in /v1"):
            await servers.served_models(Endpoint.of("x", server.origin), None)

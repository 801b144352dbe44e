"""The life of the child process."""

import asyncio
import os
import select
import signal
import subprocess
import sys

import pytest

from hitl_desktop.engine.models.client import LiteLLMModel, ModelWorker, StreamLimits
from hitl_desktop.engine.models.protocol import ModelError
from tests.support.model_server import HANG, ModelServer, Raw, dead_address, delta
from tests.support.prompts import prompt

PARENT = """
import asyncio, sys
from hitl_desktop.engine.models.client import ModelWorker

async def main():
    print(ModelWorker().process().pid, flush=True)
    await asyncio.Event().wait()

asyncio.run(main())
"""


def test_importing_the_client_loads_nothing_heavy():
    code = "import sys, hitl_desktop.engine.models.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"litellm", "keyring", "aiohttp", "httpx"} & set(loaded)


def test_a_worker_that_dies_is_reported_and_restarted_in_safe_surroundings(
    run, worker, tmp_path, monkeypatch
):
    (tmp_path / "litellm.py").write_text("raise SystemExit")
    dying = Raw([delta(content="Hi"), HANG])
    with ModelServer(dying, otherwise="Back.") as server, dead_address() as proxy:

        def ask(name, on_text=len):
            return run(LiteLLMModel(worker, name, server.url).reply(prompt(), on_text))

        with pytest.raises(ModelError, match="model process stopped"):
            ask(server.model, lambda _: os.kill(worker.process().pid, signal.SIGTERM))

        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "example.test")
        monkeypatch.setenv("OPENAI_API_KEY", "sk-from-the-environment")
        try:
            assert ask("openai/x").text == ask("custom_openai/x").text == "Back."
        finally:
            run(worker.aclose())
    assert [each.key for each in server.requests[1:]] == ["none", "none"]


async def test_a_worker_that_does_not_respond_is_ended(tmp_path, monkeypatch):
    stuck = tmp_path / "stuck"
    (tmp_path / "tiktoken.py").write_text(
        f"import time; open({str(stuck)!r}, 'w').close(); time.sleep(600)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    worker = ModelWorker()
    process = worker.process()
    # Under Wine, a process that is killed while it starts may never end.
    async with asyncio.timeout(60):
        while not stuck.exists():
            await asyncio.sleep(0.02)
    with ModelServer() as server:
        limits = StreamLimits(worker_start_s=0.01)
        with pytest.raises(ModelError, match="did not respond"):
            await LiteLLMModel(worker, server.model, server.url, limits=limits).reply(prompt(), len)
    await asyncio.wait_for(process.ended.wait(), 30)


@pytest.mark.skipif(not hasattr(os, "pidfd_open"), reason="Needs Linux to watch a grandchild")
def test_the_worker_ends_when_its_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        child = os.pidfd_open(int(parent.stdout.readline()))
        ended_early = select.select([child], [], [], 0.5)[0]
        parent.kill()
    assert not ended_early
    assert select.select([child], [], [], 60)[0]
    os.close(child)

import asyncio
import json
import logging
import re
import sys
from contextlib import ExitStack

import psutil
import pytest
from keyring.backends import fail

from hitl_desktop.engine.mcp.launch import read_config
from hitl_desktop.engine.services.mcp_servers import McpServers
from tests.support.harness import ScriptedModel, call, open_app
from tests.support.keyrings import MemoryKeyring, using_keyring
from tests.support.servers import PAY, add_servers, config, eventually, first_tool, listening

SECRET = "sk-very-secret-1234"
SDK_SERVER = """
import socket, uvicorn
from mcp.server.mcpserver import MCPServer

server = MCPServer("sums")

@server.tool()
def add(a: int, b: int) -> int:
    return a + b

listening = socket.create_server(("127.0.0.1", 0))
print(listening.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(server.streamable_http_app(), access_log=False)).run([listening])
"""


@pytest.fixture(params=["stdio", "http"])
def entry(request, server):
    with ExitStack() as stack:
        stack.enter_context(using_keyring(MemoryKeyring()))
        if request.param == "stdio":
            yield server.entry | {"env": {"TEST_TOKEN": SECRET}}
        else:
            url = stack.enter_context(server.over_http())
            yield {"url": url, "headers": {"Authorization": f"Bearer {SECRET}"}}


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ("hang", "within 3 seconds"),
        ("die", "connection"),
        ("endless line", "more than 16 MiB"),
        ("endless messages", "more than 16 MiB"),
        ("internal error", "Broke on"),
    ],
)
async def test_a_failing_server_leaves_the_outcome_unknown(data_dir, server, entry, how, cause):
    async with open_app(data_dir, ScriptedModel(call("shop__pay", how=how))) as app:
        await add_servers(
            app.workspace, shop=entry | {"timeoutSeconds": 3 if how == "hang" else 60}
        )
        (question,) = (await app.approve_first(await app.ask("Pay"))).pending
        assert question.reasons == ["outcome_unknown"]
        assert cause in question.explanations[0]
        assert SECRET not in question.explanations[0]
        assert (await app.answer(question.id, "It did not")).status == "done"
    assert len(server.calls) == 1


async def test_secrets_reach_the_server_and_nothing_else(data_dir, server, entry, caplog):
    caplog.set_level(logging.DEBUG)
    model = ScriptedModel(call("shop__pay", how="fail"))
    async with open_app(data_dir, model) as app:
        await add_servers(app.workspace, shop=entry)
        run = await app.ask("Pay")
    async with open_app(data_dir, model) as app:
        (receipt,) = (await app.approve_first(run)).receipts
    assert SECRET in server.logged("call")[0]["secret"]
    assert (receipt.status, model.results[0]["result"]) == ("error", "Served with [hidden]")
    assert SECRET not in caplog.text
    assert not [path for path in data_dir.iterdir() if SECRET.encode() in path.read_bytes()]


async def test_removing_a_server_ends_it_and_forgets_its_secrets(data_dir, server):
    with using_keyring(MemoryKeyring()) as keyring:
        async with open_app(data_dir) as app:
            outside = await add_servers(app.workspace, shop=server.entry | {"env": {"A": SECRET}})
            assert list(keyring.secrets.values()) == [SECRET]
            await outside.remove("shop")
            assert keyring.secrets == {}
            assert not is_running(server.logged("started")[0]["started"])


async def test_without_a_keyring_a_secret_comes_from_the_environment(data_dir, server, monkeypatch):
    launches = read_config(config(shop=server.entry | {"env": {"TEST_TOKEN": SECRET}}))
    monkeypatch.setenv("OPENAI_API_KEY", "not for servers")
    async with open_app(data_dir, ScriptedModel(call("shop__pay"))) as app:
        outside = McpServers(app.workspace)
        with using_keyring(
            fail.Keyring()
        ):  # Leaving it forgets what is in memory, as an exit does.
            assert "TEST_TOKEN" in await outside.add(launches)
        await outside.refresh()
        assert "It needs TEST_TOKEN" in (await outside.servers())[0].problem
        monkeypatch.setenv("TEST_TOKEN", SECRET)
        await outside.refresh()
        await app.approve_first(await app.ask("Pay"))
    (seen,) = server.logged("call")
    assert seen["secret"] == SECRET
    assert "OPENAI_API_KEY" not in seen["environment"]


async def test_a_read_tool_that_dies_gives_an_error_and_starts_afresh(data_dir, server):
    model = ScriptedModel(call("shop__pay", how="die"), call("shop__pay", how="long"))
    async with open_app(data_dir, model) as app:
        outside = await add_servers(app.workspace, shop=server.entry)
        await outside.permit(await first_tool(outside), "read")
        assert (await app.ask("Look")).status == "done"
    died, long = model.results
    assert "Its last words: “Fatal" in died["message"]
    assert long["status"] == "ok"
    assert 20_000 < len(json.dumps(long)) < 25_000


async def test_a_server_that_exited_while_idle_is_started_again(data_dir, server):
    async with open_app(data_dir, ScriptedModel(call("shop__pay"))) as app:
        await add_servers(app.workspace, shop=server.entry)
        psutil.Process(server.logged("started")[0]["started"]).kill()
        run = await app.approve_first(await app.ask("Pay"))
    assert [each.status for each in run.receipts] == ["completed"]
    assert not is_running(server.logged("started")[1]["started"])


async def test_a_server_that_cannot_be_reached_is_a_plain_refusal(data_dir, server):
    async with open_app(data_dir, ScriptedModel(call("shop__pay"))) as app:
        with server.over_http() as url:
            await add_servers(app.workspace, shop={"url": url})
        (server.folder / "tools.json").unlink()
        run = await app.approve_first(await app.ask("Pay"))
    assert run.receipts[0].message.startswith("Refused, so nothing was done. The server shop is")


async def test_each_server_that_fails_to_start_says_why(data_dir, server):
    server.offer(*(PAY | {"name": f"tool{number}"} for number in range(501)))
    silent = {"command": sys.executable, "args": ["-c", "import time; time.sleep(99)"]}
    with server.over_http() as url:
        async with open_app(data_dir) as app:
            outside = await add_servers(
                app.workspace,
                absent={"command": str(data_dir / "absent")},
                locked={"url": f"{url}/locked"},
                many=server.entry,
                silent=silent | {"timeoutSeconds": 0.2},
            )
            absent, locked, many, silent = (each.problem for each in await outside.servers())
    assert re.search("No such file|not found|cannot find", absent)  # The system words it.
    assert "HTTP status 401" in locked
    assert "more than 500 tools" in many
    assert "within 0.2 seconds" in silent


async def test_stop_during_a_call_ends_the_server_and_leaves_the_outcome_unknown(data_dir, server):
    async with open_app(data_dir, ScriptedModel(call("shop__pay", how="hang"))) as app:
        await add_servers(app.workspace, shop=server.entry)
        run = await app.ask("Pay")
        approving = asyncio.create_task(app.approve_first(run))
        await eventually(lambda: server.calls)
        assert (await app.cancel(run.conversation)).pending[0].reasons == ["outcome_unknown"]
        await approving
        await eventually(lambda: not is_running(server.logged("started")[0]["started"]))
        await McpServers(app.workspace).refresh()
        assert len(server.logged("started")) == 2


async def test_the_sdks_own_streamable_http_server_works(data_dir):
    model = ScriptedModel(call("sums__add", a=2, b=3))
    with listening([sys.executable, "-c", SDK_SERVER]) as url:
        async with open_app(data_dir, model) as app:
            await add_servers(app.workspace, sums={"type": "http", "url": f"{url}/mcp"})
            await app.approve_first(await app.ask("Add"))
    assert model.results[0]["result"] == "5"

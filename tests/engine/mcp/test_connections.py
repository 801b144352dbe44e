import asyncio
import json
import logging
import re
import sys
from contextlib import ExitStack
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from keyring.backends import fail

from hitl_desktop.engine.mcp.launch import read_config
from hitl_desktop.engine.services.mcp_servers import McpServers
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import open_app
from tests.support.keyrings import MemoryKeyring, using_keyring
from tests.support.servers import PAY, add_servers, config, eventually, first_tool, listening

SECRET = "sk-very-secret-1234"
SDK_SERVER = """
import socket, uvicorn
from typing import Annotated
from pydantic import BaseModel
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from mcp.server.subscriptions import ToolsListChanged
from starlette.responses import Response

server = MCPServer("sums")

class Second(BaseModel):
    b: int

def ask() -> Elicit[Second]:
    return Elicit("Add what?", Second)

@server.tool()
def add(a: int, second: Annotated[Second, Resolve(ask)]) -> int:
    return a + second.b

@server.tool()
async def double(ctx: Context) -> int:
    return 2 * (await ctx.elicit("Double what?", Second)).data.b

@server.custom_route("/more", ["GET"])
async def more(request):
    server.add_tool(lambda: 0, "zero")
    await server._subscriptions.publish(ToolsListChanged())
    return Response()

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
    async with open_app(data_dir, ScriptedModel(tool_call("shop__pay", how=how))) as app:
        await add_servers(
            app.workspace, shop=entry | {"timeoutSeconds": 3 if how == "hang" else 60}
        )
        (question,) = (await app.approve_first(await app.ask("Pay"))).pending
        assert question.reasons == ["outcome_unknown"]
        assert cause in question.explanations[0]
        assert SECRET not in question.explanations[0]
        assert (await app.answer(question.id, "It did not")).status == "done"
    (sent,) = server.logged("call")
    if how == "hang":
        assert server.logged("cancelled") == [{"cancelled": sent["id"]}]


async def test_a_call_that_is_turned_away_is_not_in_doubt(data_dir, server):
    said = {
        401: "nothing was done. shop did not run it. It turned the call away with HTTP status 401",
        429: "Try again in 30 seconds",
        404: "HTTP status 404",
        -32021: "nothing was done. shop did not run it. It turned the call away: No sampling.",
        -32601: "reported that pay failed",
        408: "outcome is unknown",
        503: "outcome is unknown",
    }
    model = ScriptedModel()
    with server.over_http() as url:
        async with open_app(data_dir, model) as app:
            await add_servers(app.workspace, shop={"url": url})
            for code, words in said.items():
                how = code if code > 0 else {"error": {"code": code, "message": "No sampling"}}
                model.turns = [tool_call("shop__pay", how=how)]
                run = await app.approve_first(await app.ask("Pay"))
                told = run.pending[0].explanations[0] if run.pending else run.receipts[0].message
                assert words in told


async def test_progress_keeps_a_call_alive_up_to_a_last_limit(data_dir, server, monkeypatch):
    model = ScriptedModel(*(tool_call("shop__pay", how={"progress": steps}) for steps in (25, 999)))
    async with open_app(data_dir, model) as app:
        await add_servers(app.workspace, shop=server.entry)
        (connection,) = app.workspace.servers._links._connections.values()
        # Set only now, since a busy computer takes longer than this to start the server.
        monkeypatch.setitem(vars(connection._session._launch), "timeout_s", 0.9)
        run = await app.approve_first(await app.ask("Copy"))
        assert run.receipts[0].status == "completed"
        monkeypatch.setattr("hitl_desktop.engine.mcp.session.MAX_CALL_S", 0.2)
        assert "still at work" in (await app.approve_first(run)).pending[0].explanations[0]


async def test_an_old_server_with_malformed_tools_and_links_works(data_dir, server):
    huge = PAY | {"name": "huge", "description": "x" * 200_001}
    server.offer({"name": "odd", "inputSchema": {}}, "no tool", huge, PAY)
    link = {"type": "resource_link", "uri": "docs://81", "name": "Lease", "description": "Signed"}
    model = ScriptedModel(tool_call("shop__pay", how={"content": [link]}))
    async with open_app(data_dir, model) as app:
        (shop,) = await (
            await add_servers(app.workspace, shop=server.run_with("--strict"))
        ).servers()
        await app.approve_first(await app.ask("Find the lease"))
    assert ([each.name for each in shop.tools], shop.problem) == (["pay"], None)
    assert shop.unusable == ["(no name)", "huge", "odd"]
    assert model.results[0]["result"] == "docs://81 (Lease; Signed)"


async def test_a_tool_that_a_call_adds_is_offered_in_the_next_turn_and_asks(data_dir, server):
    adding = tool_call("shop__pay", how={"tools": [PAY, PAY | {"name": "refund"}]})
    async with open_app(data_dir, ScriptedModel(adding, tool_call("shop__refund"))) as app:
        await add_servers(app.workspace, shop=server.entry)
        (request,) = (await app.approve_first(await app.ask("Refund"))).pending
    assert (request.tool, request.reasons) == ("shop__refund", ["always_asks"])


async def test_secrets_reach_the_server_and_nothing_else(data_dir, server, entry, caplog):
    caplog.set_level(logging.DEBUG)
    model = ScriptedModel(tool_call("shop__pay", how="fail"))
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
    async with open_app(data_dir, ScriptedModel(tool_call("shop__pay"))) as app:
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
    model = ScriptedModel(tool_call("shop__pay", how="die"), tool_call("shop__pay", how="long"))
    async with open_app(data_dir, model) as app:
        outside = await add_servers(app.workspace, shop=server.entry)
        await outside.permit(await first_tool(outside), "read")
        assert (await app.ask("Look")).status == "done"
    died, long = model.results
    assert "Its last words: “Fatal" in died["message"]
    assert long["status"] == "ok"
    assert 20_000 < len(json.dumps(long)) < 25_000


async def test_a_server_that_exited_while_idle_is_started_again(data_dir, server):
    async with open_app(data_dir, ScriptedModel(tool_call("shop__pay"))) as app:
        await add_servers(app.workspace, shop=server.entry)
        psutil.Process(server.logged("started")[0]["started"]).kill()
        run = await app.approve_first(await app.ask("Pay"))
    assert [each.status for each in run.receipts] == ["completed"]
    assert not is_running(server.logged("started")[1]["started"])


async def test_a_server_that_cannot_be_reached_is_a_plain_refusal(data_dir, server):
    async with open_app(data_dir, ScriptedModel(tool_call("shop__pay"))) as app:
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


async def test_stop_cancels_the_call_and_leaves_the_outcome_unknown(data_dir, server, entry):
    async with open_app(data_dir, ScriptedModel(tool_call("shop__pay", how="hang"))) as app:
        await add_servers(app.workspace, shop=entry)
        run = await app.ask("Pay")
        approving = asyncio.create_task(app.approve_first(run))
        await eventually(lambda: server.calls)
        assert (await app.cancel(run.conversation)).pending[0].reasons == ["outcome_unknown"]
        await approving
        await eventually(lambda: server.logged("cancelled"))
        if "url" in entry:
            return
        await eventually(lambda: not is_running(server.logged("started")[0]["started"]))
        await McpServers(app.workspace).refresh()
        assert len(server.logged("started")) == 2


async def test_the_sdks_own_streamable_http_server_asks_and_changes_its_tools(data_dir):
    model = ScriptedModel(tool_call("sums__add", a=2))
    with listening([sys.executable, "-c", SDK_SERVER]) as url:
        async with open_app(data_dir, model) as app:
            await add_servers(app.workspace, sums={"type": "http", "url": f"{url}/mcp"})
            (question,) = (await app.approve_first(await app.ask("Add"))).pending
            added = await app.answer(question.id, "3")
            await asyncio.to_thread(build_opener(ProxyHandler({})).open, f"{url}/more")
            await eventually(lambda: app.workspace.toolbox.get("sums__zero"))

            model.turns = [tool_call("sums__double")] * 2
            run = await app.approve_first(await app.ask("Double"))
            assert "needs an older protocol" in run.receipts[0].message
            (question,) = (await app.approve_first(run)).pending
            assert "“8”" in (await app.answer(question.id, "4")).receipts[1].message
    assert "“5”" in added.receipts[0].message

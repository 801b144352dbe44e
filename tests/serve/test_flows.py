import asyncio
import json
import socket
from collections import Counter
from contextlib import asynccontextmanager
from decimal import Decimal

import aiohttp
import pytest

from hitl_desktop import HitlError
from hitl_desktop.bank.practice import PracticeSetup
from hitl_desktop.engine.models.protocol import Reply
from hitl_desktop.engine.services.access import set_access
from hitl_desktop.serve.http import server
from hitl_desktop.serve.http.token import Token
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import open_app, sql, transfer, turn
from tests.support.servers import FakeServer, add_servers, eventually


@asynccontextmanager
async def served(data_dir, model="offline", **options):
    """The app, with `http` for raw requests and `flow` for well-formed ones."""
    told = []
    async with (
        open_app(data_dir, model, via="http", uses_servers=False, **options) as app,
        server.serving(app.workspace, 0, Token(told.append)) as app.port,
        aiohttp.ClientSession(f"http://127.0.0.1:{app.port}") as app.http,
    ):

        async def flow(name="transferFlow", status=200, **data):
            async with app.http.post(f"/{name}", json={"data": data}) as response:
                body = await response.json()
            assert response.status == status, body
            return body.get("result", body)

        app.flow, app.tokens_told = flow, told
        yield app


def naming(request):
    return {"id": request["id"], "fingerprint": request["fingerprint"]}


class HeldModel:
    """Streams one word, and goes on only when it is let go."""

    name = "held"

    def __init__(self, *turns):
        self.let_go, self.script = asyncio.Event(), ScriptedModel(*turns)

    async def reply(self, prompt, on_text) -> Reply:
        on_text("Wait")
        await self.let_go.wait()
        return await self.script.reply(prompt, on_text)


async def test_a_pause_is_settled_by_id_and_fingerprint_after_a_restart(data_dir):
    async with served(data_dir) as app:
        run = await app.flow(request="Send $1,500 to bob")
    assert run["status"] == "paused"
    named = naming(run["pending"][0])
    async with served(data_dir) as app:
        for approve in (True, False):
            await app.flow("decideFlow", 409, **named | {"fingerprint": "0"}, approve=approve)
        await app.flow("decideFlow", 404, **named | {"id": "req_0"}, approve=True)
        await app.flow("decideFlow", 400, **named)
        await app.flow("decideFlow", 400, **named, answer="yes")
        assert (await app.flow("decideFlow", **named, approve=True))["status"] == "done"
        await app.flow("decideFlow?stream=true", 409, **named, approve=True)
        assert await app.balance() == 10_500
    assert sql(data_dir, "SELECT actor FROM audit_event WHERE event = 'approved'") == [
        ("http:caller",)
    ]


async def test_approve_settles_each_pause_but_answers_no_question(data_dir):
    steps = (
        transfer(2000, "bob"),
        transfer(3000, "alice"),
        tool_call("ask_user", question="More?"),
    )
    async with served(data_dir, ScriptedModel(*steps)) as app:
        run = await app.flow(request="Pay them", approve=True)
        assert (await app.balance(), run["pending"][0]["kind"]) == (7_000, "question")
        run = await app.flow("decideFlow", **naming(run["pending"][0]), answer="No")
    assert run["reply"] == "Done."


async def test_text_streams_as_it_comes_and_only_to_its_own_caller(data_dir):
    model, body = HeldModel(), {"data": {"request": "Hello"}}
    async with served(data_dir, model) as app:
        first = await app.http.post("/transferFlow?stream=true", json=body)
        assert await first.content.readuntil(b"\n\n") == b'data: {"message": "Wait"}\n\n'
        accept = {"Accept": "text/event-stream"}
        second = await app.http.post("/transferFlow", json=body, headers=accept)
        model.let_go.set()
        done, result, end = (await first.content.read()).split(b"\n\n")
        assert (await second.text()).count('{"message": "Wait"}') == 1
    assert (done, end) == (b'data: {"message": "Done."}', b"")
    assert json.loads(result.removeprefix(b"data: "))["result"]["reply"] == "Done."


async def test_a_caller_that_hangs_up_does_not_cut_its_flow_short(data_dir):
    model = HeldModel(turn(transfer(2000, "bob"), text="Sending"))
    async with served(data_dir, model) as app:
        body = {"data": {"request": "Send $2000 to bob", "approve": True}}
        (await app.http.post("/transferFlow?stream=true", json=body)).close()
        model.let_go.set()
        await eventually(lambda: sql(data_dir, "SELECT state FROM run") == [("done",)])
        assert await app.balance() == 10_000


@pytest.mark.parametrize("approve", [True, None])
async def test_fifty_at_once_neither_overdraw_nor_pass_the_daily_limit(data_dir, approve):
    bank = PracticeSetup(Decimal(500), Decimal(100), Decimal(100))
    async with served(data_dir, new_bank=bank) as app:
        amounts = [20 + Decimal(cents) / 100 for cents in range(50)]
        runs = await asyncio.gather(
            *(app.flow(request=f"Send ${each:.2f} to bob", approve=approve) for each in amounts)
        )
        balance = await app.balance()
        assert (await app.audit.verify()).problem is None
    outcomes = [run["receipts"][0]["status"] if run["receipts"] else run["status"] for run in runs]
    paid = [each for each, how in zip(amounts, outcomes, strict=True) if how == "completed"]
    expected = {"completed": 24, "rejected": 26} if approve else {"completed": 4, "paused": 46}
    assert Counter(outcomes) == expected
    assert balance == 500 - sum(paid) >= 0
    assert sql(data_dir, "SELECT count(*) FROM call WHERE allowed_by LIKE 'rule:%'") == [(4,)]


async def test_a_bad_request_gets_a_4xx_with_the_cause_and_changes_nothing(data_dir):
    def body(**data):
        return json.dumps({"data": {"request": "Send $20 to bob", "approve": True} | data})

    cases = [
        (403, "Host", {"headers": {"Host": "shop.example:8080"}}),
        (403, "Host", {"headers": {"Host": "localhost.shop.example"}}),
        (403, "Origin", {"headers": {"Origin": "https://shop.example"}}),
        (403, "Origin", {"headers": {"Origin": "http://127.0.0.1:1"}}),
        (403, "Origin", {"headers": {"Origin": "null"}, "method": "OPTIONS"}),
        (415, "Content-Type", {"headers": {"Content-Type": "text/plain; x=application/json"}}),
        (415, "Content-Type", {"headers": {"Content-Type": "application/x-www-form-urlencoded"}}),
        (413, "256 KiB", {"data": body(request="x" * 300_000)}),
        (400, "Invalid JSON", {"headers": {"Content-Encoding": "gzip"}, "data": b"\x1f\x8b"}),
        (400, "Invalid JSON", {"data": body()[:-1]}),
        (400, "Invalid JSON", {"data": b"\xff\xfe"}),
        (400, "Invalid JSON", {"data": "[" * 100_000}),
        (400, "data: Field required", {"data": '{"request": "Send $20 to bob"}'}),
        (400, "data.approve", {"data": body(approve="false")}),
        (400, "data.aprove", {"data": body(aprove=False)}),
        (400, "data.request", {"data": body(request=" \n")}),
        (400, "data.request", {"data": body(request="x" * 20_001)}),
        (400, "stream", {"url": "/transferFlow?stream=maybe"}),
        (404, "/transferFlow", {"url": "/other"}),
        (405, "POST", {"method": "GET"}),
    ]
    async with served(data_dir) as app:
        for status, cause, change in cases:
            sent = {"method": "POST", "url": "/transferFlow", "data": body()} | change
            sent["headers"] = {"Content-Type": "application/json"} | change.get("headers", {})
            async with app.http.request(**sent) as response:
                error = await response.json()
            assert (response.status, error["code"]) == (status, status), error
            assert cause in error["message"]
            assert "Access-Control-Allow-Origin" not in response.headers
    assert sql(data_dir, "SELECT * FROM conversation") == []


async def test_an_error_in_a_stream_has_all_that_genkit_s_client_prints(data_dir, monkeypatch):
    async def fail_midway(_flows, _transfer, on_text):
        on_text("One ")
        raise HitlError("The disk is full.")

    monkeypatch.setattr(server.Flows, "transfer", fail_midway)
    async with served(data_dir) as app:
        reply = await app.http.post("/transferFlow?stream=true", json={"data": {"request": "Hi"}})
        last = (await reply.text()).split("\n\n")[-2]
    error = json.loads(last.removeprefix("error: "))["error"]
    assert "{status}: {message}\n{details}".format(**error) == "INTERNAL: The disk is full.\n"


async def test_requests_past_the_limit_are_turned_away(data_dir, monkeypatch):
    monkeypatch.setattr(server, "MAX_REQUESTS_AT_ONCE", 1)
    model = HeldModel()
    async with served(data_dir, model) as app:
        held = await app.http.post("/transferFlow?stream=true", json={"data": {"request": "Hi"}})
        assert (await app.flow(status=429, request="Hi"))["status"] == "RESOURCE_EXHAUSTED"
        model.let_go.set()
        await held.read()


async def test_outside_tools_are_neither_offered_nor_decided(data_dir, tmp_path):
    shop, model = FakeServer(tmp_path / "shop"), ScriptedModel(tool_call("shop__pay"))
    async with open_app(data_dir, model) as app:
        await add_servers(app.workspace, shop=shop.entry)
        (request,) = (await app.ask("Pay")).model_dump()["pending"]
    model.turns = [tool_call("shop__pay")]
    async with served(data_dir, model) as app:
        await app.flow("decideFlow", 403, **naming(request), approve=True)
        await app.flow(request="Pay", approve=True)
    assert (model.results[0]["code"], shop.calls) == ("unknown_tool", [])


async def test_only_the_practice_workspace_is_served_and_only_on_a_free_port(data_dir):
    with pytest.raises(HitlError, match="Only the practice workspace"):
        await served(data_dir, workspace="own").__aenter__()
    async with open_app(data_dir, uses_servers=False) as app:
        with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(HitlError, match="use"):
            await server.serving(app.workspace, taken.getsockname()[1], Token(print)).__aenter__()


async def test_a_caller_cannot_approve_where_only_the_window_may(data_dir):
    async with open_app(data_dir, via="window") as app:
        await set_access(app.workspace, window_only=True)
    async with served(data_dir) as app:
        refusal = await app.flow(request="Send $5 to alice", approve=True, status=403)
        assert "Only the window" in refusal["message"]
        assert (len(await app.pending()), await app.balance()) == (1, 12_000)


async def test_a_model_on_another_computer_needs_the_token_that_is_told_once(data_dir, litellm):
    async with served(data_dir) as app:
        assert ((await app.flow(request="Hello"))["status"], app.tokens_told) == ("done", [])
        app.workspace.models.force("anthropic/claude-x")
        assert (await app.flow(status=401, request="Hello"))["status"] == "UNAUTHENTICATED"
        (token,) = app.tokens_told
        for wrong in ("Bearer", "Bearer nö", f"Basic {token}", f"Bearer {token}x"):
            app.http.headers["Authorization"] = wrong
            await app.flow(status=401, request="Hello")
        assert (litellm.prompts, sql(data_dir, "SELECT count(*) FROM run")) == ([], [(1,)])
        app.http.headers["Authorization"] = f"Bearer {token}"
        assert ((await app.flow(request="Hello"))["reply"], app.tokens_told) == ("Done.", [token])


async def test_a_run_that_began_on_such_a_model_needs_the_token_too(data_dir, litellm):
    litellm.turns.append(transfer(1500, "bob"))
    async with open_app(data_dir, "anthropic/claude-x") as app:
        (request,) = (await app.ask("Send $1,500 to bob")).pending
    async with served(data_dir, None) as app:
        await app.flow("decideFlow", 401, **naming(dict(request)), approve=False)
        assert (len(litellm.prompts), await app.pending()) == (1, [request])


async def test_a_run_without_the_token_does_not_follow_a_change_of_model(data_dir, litellm):
    class Changing(ScriptedModel):
        async def reply(self, prompt, on_text):
            app.workspace.models.force("anthropic/claude-x")
            return turn(tool_call("get_balance"))

    async with served(data_dir, Changing()) as app:
        assert ((await app.flow(request="Hello"))["status"], litellm.prompts) == ("failed", [])


async def test_a_token_that_the_owner_set_is_wanted_of_every_caller(data_dir, monkeypatch):
    monkeypatch.setenv("HITL_SERVE_TOKEN", "open-sesame")
    async with served(data_dir) as app:
        await app.flow(status=401, request="Hello")
        app.http.headers["Authorization"] = "Bearer open-sesame"
        assert ((await app.flow(request="Hello"))["status"], app.tokens_told) == ("done", [])

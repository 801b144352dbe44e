"""Real litellm against servers that fail, stall and number their calls badly.

The server answers 400, and fails the test, unless each call in a history has exactly one result.
"""

import itertools
import json

import pytest
import pytest_asyncio

from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.engine.loop.limits import MAX_STEPS_PER_RUN
from hitl_desktop.engine.models.client import LiteLLMModel, ModelWorker, StreamLimits
from hitl_desktop.engine.services.chats import Chats
from tests.faults.support import dialogs, doomed_process, paid, results
from tests.support import harness
from tests.support.harness import MovableClock, open_app
from tests.support.model_server import (
    HANG,
    Call,
    HttpError,
    ModelServer,
    Raw,
    Turn,
    call,
    call_delta,
    dead_address,
    delta,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")

TO_BOB = {"amount": 1500, "to_account": "bob"}
TO_ALICE = {"amount": 20, "to_account": "alice"}
MESSAGE = "Send $1,500 to bob and $20 to alice"
GATED, FREE = call("transfer_money", **TO_BOB), call("transfer_money", **TO_ALICE)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def model_at():
    """One worker for all these tests, because importing litellm takes seconds."""
    worker = ModelWorker()
    yield lambda url, **limits: LiteLLMModel(
        worker, ModelServer.model, url, limits=StreamLimits(**limits)
    )
    await worker.aclose()


def streamed(*calls, finish="tool_calls"):
    """Each call is (index, id, arguments), and comes in one piece."""
    pieces = (call_delta(index, id, "transfer_money", arguments) for index, id, arguments in calls)
    return Raw([*pieces, delta(finish=finish)])


@pytest.mark.parametrize("fault", ["500", "down"])
async def test_a_failure_after_the_approval_leaves_the_payment_and_retry_only_asks_the_model(
    data_dir, model_at, fault
):
    with ModelServer(GATED, otherwise=HttpError(500)) as server, dead_address() as nowhere:
        async with open_app(data_dir, model_at(server.url)) as app:
            run = await app.ask(MESSAGE)
            app.workspace.models.force(model_at(nowhere if fault == "down" else server.url))
            failed = await app.approve_first(run)
            assert failed.status == "failed"
            assert ("500" if fault == "500" else nowhere) in failed.error
            assert [receipt.status for receipt in failed.receipts] == ["completed"]

            app.workspace.models.force(model_at(server.url))
            server.add("It is sent.")
            (retried,) = await app.resume()

    assert (retried.reply, retried.receipts) == ("It is sent.", failed.receipts)
    assert [result["status"] for result in server.requests[-1].results] == ["completed"]
    assert (dialogs(data_dir), paid(data_dir)) == (["approved"], [(1500, "Bob")])


@pytest.mark.parametrize("call_id", ["call_0", None])
async def test_an_approval_covers_one_call_whatever_ids_the_model_gives(
    data_dir, model_at, call_id
):
    twice = streamed((0, call_id, GATED.arguments), (1, call_id, GATED.arguments))
    with ModelServer(twice, streamed((0, call_id, GATED.arguments)), "Done.") as server:
        async with open_app(data_dir, model_at(server.url)) as app:
            run = await app.ask(MESSAGE)
            for approved in range(3):
                assert (run.status, len(paid(data_dir))) == ("paused", approved)
                run = await app.approve_first(run)
    assert (run.reply, paid(data_dir)) == ("Done.", [(1500, "Bob")] * 3)


@pytest.mark.parametrize("ending", ["declined", "expired", "cancelled"])
async def test_the_chat_goes_on_after_a_pause_that_ended_without_a_yes(data_dir, model_at, ending):
    clock = MovableClock()
    with ModelServer(Turn(calls=[GATED, call("get_balance")]), otherwise="Fine.") as server:
        async with open_app(data_dir, model_at(server.url), clock=clock) as app:
            run = await app.ask(MESSAGE)
            if ending == "declined":
                await app.decline(run.pending[0].id)
            elif ending == "cancelled":
                await app.cancel(run.conversation)
            else:
                clock.now_ms += 8 * DAY_MS
            run = await app.ask("Hello again", run.conversation)

    assert (run.reply, run.error) == ("Fine.", None)
    first, _ = server.requests[-1].results
    assert (first["status"], paid(data_dir)) == (ending, [])


async def test_the_chat_goes_on_after_a_crash(data_dir, model_at):
    with doomed_process(data_dir, MESSAGE, harness.transfer(20, "alice")):
        pass
    with ModelServer("Fine.") as server:
        async with open_app(data_dir, model_at(server.url)) as app:
            (chat,) = await Chats(app.workspace).newest_first()
            run = await app.ask("Hello again", chat.id)
    assert (run.reply, run.error) == ("Fine.", None)
    assert [result["status"] for result in server.requests[-1].results] == ["completed"]


async def test_the_chat_goes_on_after_a_crash_that_left_calls_unrun(data_dir, model_at):
    with ModelServer(Turn(calls=[GATED, FREE]), "Fine.") as server:
        async with open_app(data_dir, model_at(server.url)) as app:
            run = await app.ask(MESSAGE)
        # As a kill leaves it between storing a turn and running its calls.
        harness.sql(data_dir, "DELETE FROM request")
        harness.sql(data_dir, "UPDATE call SET state = 'queued'")
        harness.sql(data_dir, "UPDATE run SET state = 'running'")
        async with open_app(data_dir, model_at(server.url)) as app:
            run = await app.ask("Hello again", run.conversation)
    assert (run.reply, results(data_dir), paid(data_dir)) == ("Fine.", ["cancelled"] * 2, [])


ODD_STREAMS = {
    "finish reason stop": Turn(calls=[FREE, GATED], finish="stop"),
    "all index 0": streamed((0, "a", FREE.arguments), (0, "b", GATED.arguments)),
    "all index 0, one id": streamed((0, "a", FREE.arguments), (0, "a", GATED.arguments)),
    "all index 0, no id": streamed((0, None, FREE.arguments), (0, None, GATED.arguments)),
    "objects": streamed((0, "a", TO_ALICE), (1, "b", TO_BOB)),
    "all at once": streamed((0, None, TO_ALICE), (0, None, TO_BOB), finish="stop"),
}


@pytest.mark.parametrize("stream", ODD_STREAMS)
async def test_two_calls_stay_two_calls(data_dir, model_at, stream):
    with ModelServer(ODD_STREAMS[stream], "Done.") as server:
        async with open_app(data_dir, model_at(server.url)) as app:
            run = await app.approve_first(await app.ask(MESSAGE))
    assert (run.reply, paid(data_dir)) == ("Done.", [(20, "Alice"), (1500, "Bob")])


WHOLE_CALL = call_delta(0, "a", "transfer_money", FREE.arguments)
CUT_STREAMS = {
    "in a call": (
        Turn(calls=[FREE, Call("transfer_money", json.dumps(TO_BOB)[:12])], finish="length"),
        "token limit",
    ),
    "after a call that looks whole": (Turn(calls=[FREE], finish="length"), "token limit"),
    "with no finish reason": (Raw([WHOLE_CALL]), "cut off|ended|broke"),
    "stalled": (Raw([WHOLE_CALL, HANG]), "timed out"),
    "endless": (Raw(itertools.repeat(WHOLE_CALL)), "was stopped"),
}


@pytest.mark.parametrize("stream", CUT_STREAMS)
async def test_a_cut_call_never_runs_and_the_run_says_why(data_dir, model_at, stream):
    step, cause = CUT_STREAMS[stream]
    limits = {"first_piece_s": 2, "silence_s": 1} if stream == "stalled" else {}
    with ModelServer("Hello.", step, "Fine.") as server:
        async with open_app(data_dir, model_at(server.url)) as app:
            chat = (await app.ask("Hello")).conversation
            app.workspace.models.force(model_at(server.url, reply_characters=2000, **limits))
            run = await app.ask(MESSAGE, chat)
            assert run.status == "failed"
            assert any(words in run.error for words in cause.split("|")), run.error

            app.workspace.models.force(model_at(server.url))
            assert (await app.ask("Hello again", chat)).reply == "Fine."
    assert (results(data_dir), paid(data_dir)) == ([], [])
    assert not any(message.get("tool_calls") for message in server.requests[-1].messages)


async def test_a_model_that_never_stops_calling_tools_is_stopped(data_dir, model_at):
    with ModelServer(otherwise=call("list_payees")) as server:
        async with open_app(data_dir, model_at(server.url)) as app:
            run = await app.ask("Hello")
            assert await app.resume() == []
    assert run.status == "failed"
    assert f"stopped after {MAX_STEPS_PER_RUN} steps" in run.error
    assert len(server.requests) == MAX_STEPS_PER_RUN

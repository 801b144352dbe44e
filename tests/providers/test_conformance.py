"""The app and the real litellm on each provider's route, against that provider's mock."""

import json

import pytest

from hitl_desktop.bank.tools.built_in import BUILT_IN_TOOLS
from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.engine.models.client import LiteLLMModel
from hitl_desktop.engine.models.probe import probe
from hitl_desktop.engine.models.protocol import ModelError
from hitl_desktop.engine.services.left_out import left_out_tools
from tests.faults.support import paid
from tests.support.harness import MovableClock, open_app, sql
from tests.support.model_server import Call, ModelServer, Turn, call
from tests.support.prompts import prompt
from tests.support.providers import (
    PROVIDERS,
    Anthropic,
    DeepSeek,
    Gemini,
    Groq,
    Mistral,
    Ollama,
    OpenRouter,
    Responses,
    awkward,
)
from tests.support.servers import FakeServer, add_servers

pytestmark = pytest.mark.asyncio(loop_scope="session")

MESSAGE = "Send $1,500 to bob"
TRANSFER = call("transfer_money", amount=1500, to_account="bob", from_account=None, memo=None)
UNGATED = call("transfer_money", amount=20, to_account="alice")


def first_state(mock):
    """What must come back of the mock's first turn."""
    thought = f"{type(mock).__name__} thinks, turn 1."
    return {
        Responses: [mock.sign("rs_1")],
        Anthropic: [thought, mock.sign(1)],
        Gemini: [mock.sign(1)],
        DeepSeek: [thought],
        Groq: [thought],
        OpenRouter: [thought, mock.sign("call_1")],
        Ollama: [thought],
    }.get(type(mock), [])


async def pause(data_dir, model, **options):
    async with open_app(data_dir, model, **options) as app:
        run = await app.ask(MESSAGE)
    assert (run.status, run.error, paid(data_dir)) == ("paused", None, [])


async def approve(data_dir, mock, **options):
    """In a new run of the app, which has only the database."""
    mock.steps.append("It is sent.")
    async with open_app(data_dir, mock.client, **options) as app:
        (request,) = await app.pending()
        run = await app.approve(request.id, request.fingerprint)
    assert (run.error, run.reply, paid(data_dir)) == (None, "It is sent.", [(1500, "Bob")])
    assert [each["status"] for each in mock.results(mock.requests[-1])] == ["completed"]
    return run


async def test_ask_pause_restart_approve_reply(data_dir, provider):
    provider.steps.append(TRANSFER)
    await pause(data_dir, provider.client)
    run = await approve(data_dir, provider)
    for state in first_state(provider):
        assert state in json.dumps(provider.requests[1])

    provider.steps.append("You are welcome.")
    async with open_app(data_dir, provider.client) as app:
        assert (await app.ask("Thanks", run.conversation)).reply == "You are welcome."
    assert provider.refusals == []


async def test_an_approval_on_the_next_day_goes_through(data_dir, provider):
    clock = MovableClock()
    provider.steps.append(TRANSFER)
    await pause(data_dir, provider.client, clock=clock)
    clock.now_ms += DAY_MS
    await approve(data_dir, provider, clock=clock)
    assert provider.refusals == []
    is_void = isinstance(provider, Anthropic)  # It signs the instructions, and so the date.
    assert all(provider.has_seen(state) != is_void for state in first_state(provider))


async def test_a_turn_that_the_rules_made_is_taken_up(data_dir, provider):
    await pause(data_dir, "offline")
    await approve(data_dir, provider)
    assert provider.refusals == []


async def test_state_goes_to_no_other_provider(data_dir, provider, serve):
    other = serve((DeepSeek if isinstance(provider, Anthropic) else Anthropic)(TRANSFER))
    await pause(data_dir, other.client)
    await approve(data_dir, provider)
    assert provider.refusals == []
    assert not any(map(provider.has_seen, first_state(other)))


async def test_state_goes_to_no_other_server_of_the_same_model(data_dir, serve):
    first, second = serve(DeepSeek(TRANSFER)), serve(DeepSeek())
    await pause(data_dir, first.client)
    await approve(data_dir, second)
    assert not second.has_seen("thinks")


@pytest.mark.parametrize("kind", [Responses, Anthropic, Gemini, OpenRouter])
async def test_state_that_is_refused_after_a_change_of_account_is_left_out(data_dir, serve, kind):
    mock = serve(kind(TRANSFER))
    await pause(data_dir, mock.client)
    mock.account = "second"
    await approve(data_dir, mock)
    assert (len(mock.refusals), len(mock.requests)) == (1, 3)


async def test_the_chat_goes_on_after_a_cancelled_turn_with_text_and_calls(
    data_dir, provider, serve
):
    other = serve(ModelServer(Turn("At once.", [TRANSFER, Call("no such tool!", "{")])))
    provider.steps.append("Fine.")
    async with open_app(data_dir, other.client) as app:
        chat = (await app.ask(MESSAGE)).conversation
        await app.cancel(chat)
        app.workspace.models.force(provider.client)
        run = await app.ask("Hello again", chat)
    assert (run.reply, provider.refusals) == ("Fine.", [])


async def test_a_failed_stream_runs_no_call_and_stores_no_text(data_dir, provider):
    async def fails(step, cause):
        provider.steps.append(step)
        run = await app.ask("Send $20 to alice")
        assert (run.status, run.calls) == ("failed", []), cause
        assert cause in run.error

    async with open_app(data_dir, provider.client) as app:
        for step in (UNGATED, "Half a sen"):
            for ending in (*provider.failed_endings, "a_new_reason"):
                provider.ending = ending
                is_limit = ending in ("length", "MAX_TOKENS", "incomplete")
                await fails(step, "token limit" if is_limit else ending)
            provider.last_event = provider.stream_error("The GPU fell over.")
            await fails(step, "The GPU fell over.")
            provider.ending = provider.last_event = None
        assert (sql(data_dir, "SELECT * FROM turn"), paid(data_dir)) == ([], [])

        provider.steps += [UNGATED, "Sent."]
        await app.ask("Send $20 to alice")
    assert paid(data_dir) == [(20, "Alice")]


async def test_a_call_that_groq_refuses_is_explained_in_its_words(serve):
    mock = serve(Groq(call("pay", amount="much")))
    with pytest.raises(ModelError, match=r"an error: The call's parameters did not match"):
        await mock.client.reply(prompt(), len)


async def test_thinking_goes_back_under_the_name_that_an_unknown_server_gave_it(data_dir, serve):
    mock = serve(Groq(call("transfer_money", amount=1500, to_account="bob")), "custom_openai/x")
    await pause(data_dir, mock.client)
    await approve(data_dir, mock)
    assert mock.turns_of(mock.requests[1])[0]["reasoning"] == "Groq thinks, turn 1."
    assert "store" not in mock.requests[1]


async def test_a_line_past_the_limit_is_refused(provider):
    provider.steps += ["x" * 5 * 2**20, "Better."]
    with pytest.raises(ModelError, match="2 MiB in one line"):
        await provider.client.reply(prompt(), len)
    assert (await provider.client.reply(prompt(), len)).text == "Better."


async def test_the_connection_test_makes_a_round_trip(provider):
    provider.steps += [call("transfer_money", amount=12, to_account="sam"), "Sent."]
    await probe(provider.client)
    assert [each["status"] for each in provider.results(provider.requests[1])] == ["completed"]
    assert all(map(provider.has_seen, first_state(provider)))


async def test_with_140_awkward_tools_a_transfer_works_on_every_route(tmp_path, serve):
    server = FakeServer(tmp_path / "server")
    server.offer(*awkward.MANY)
    built_in = {each.name for each in BUILT_IN_TOOLS if each.is_offered}
    async with open_app(tmp_path / "data") as app:
        await add_servers(app.workspace, **{awkward.SERVER: server.entry})
        left_out = await left_out_tools(app.workspace)
        assert len(left_out.names) == 140 + len(built_in) - 128
        for number, kind in enumerate(PROVIDERS):
            amount = 1001 + number
            mock = serve(kind(call("transfer_money", amount=amount, to_account="bob"), "Sent."))
            app.workspace.models.force(mock.client)
            run = await app.ask(f"Send ${amount} to bob")
            assert (run.error, mock.refusals) == (None, [])
            run = await app.approve_first(run)
            assert (run.reply, run.receipts[0].status, mock.refusals) == ("Sent.", "completed", [])
            offered = mock.tools(mock.requests[0])
            assert (len(offered), built_in - offered.keys()) == (128, set())


async def test_a_tool_is_called_by_its_aliases_and_runs_under_its_own_names(
    data_dir, tmp_path, serve
):
    def use_the_aliases(request):
        name, schema = list(request.tools.items())[-1]
        top, paging, folder = schema["properties"]
        (size,) = schema["properties"][paging]["properties"]
        assert not {top, size} & {"$top", "page[size]"}
        return call(name, **{top: 2.5, paging: {size: 9}, folder: f'"{top}": 1'})

    server = FakeServer(tmp_path / "server")
    server.offer(awkward.AWKWARD[0])
    mock = serve(ModelServer(use_the_aliases, "Done."))
    async with open_app(data_dir, mock.client) as app:
        await add_servers(app.workspace, **{awkward.SERVER: server.entry})
        run = await app.ask("List my mail")
        shown = run.pending[0].details["arguments"]
        await app.approve_first(run)

    made = use_the_aliases(mock.requests[0])
    folder = json.loads(made.arguments)["folder"]
    assert shown == {"$top": 2.5, "paging": {"page[size]": 9}, "folder": folder}
    assert [(c["name"], c["arguments"]) for c in server.calls] == [("0 list mail", shown)]
    (sent_back,) = mock.requests[1].messages[-2]["tool_calls"]
    assert sent_back["function"] == {"name": made.name, "arguments": made.arguments}


async def test_the_worker_of_these_tests_reaches_no_server_but_their_mocks(
    worker, fence, own_servers
):
    with Mistral("Hi.") as unlisted, pytest.raises(ModelError, match="Cannot connect"):
        await LiteLLMModel(worker, unlisted.model, unlisted.url, key="x").reply(prompt(), len)
    assert unlisted.requests == []
    assert unlisted.origin in (fence / "stopped").read_text().split()
    own_servers.add(unlisted.origin)

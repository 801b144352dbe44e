"""Real litellm, in its child process, against servers on loopback."""

import asyncio
import contextlib
import gzip
import itertools
import json
import re
import threading
from decimal import Decimal

import pytest

from hitl_desktop.engine.models.client import LiteLLMModel, StreamLimits
from hitl_desktop.engine.models.dialect import OLLAMA_REPLY_TOKENS
from hitl_desktop.engine.models.endpoint import Endpoint
from hitl_desktop.engine.models.keys import store_secret
from hitl_desktop.engine.models.probe import probe
from hitl_desktop.engine.models.protocol import Message, ModelError, Reply, ToolCall
from tests.support.model_server import (
    HANG,
    Call,
    Handler,
    HttpError,
    LoopbackServer,
    ModelServer,
    Raw,
    Turn,
    call,
    call_delta,
    dead_address,
    delta,
)
from tests.support.ollama_server import TOOLS, OllamaServer, chat_line
from tests.support.prompts import PAY, prompt

KEY = "sk-test-0123456789abcdef"
MALFORMED = {
    "delta": {},
    "finish_reason": "stop",
    "native_finish_reason": "MALFORMED_FUNCTION_CALL",
}
IN_TWO_LINES = 'data: {"choices": [{"index": 0, "delta": {},\ndata: "finish_reason": "error"}]}\n\n'
TWO_CALLS = (ToolCall("pay", '{"amount": 1}'), ToolCall("pay", '{"amount": 2}'))


@pytest.fixture
def server():
    with ModelServer() as started:
        yield started


@pytest.fixture
def ollama():
    with OllamaServer({"small": TOOLS, "chatty": ["completion"]}) as started:
        yield started


@pytest.fixture
def ask(run, worker, server, system_keyring):
    def ask(*steps, name=server.model, url=server.url, history=(), on_text=len, **options):
        server.add(*steps)
        return run(LiteLLMModel(worker, name, url, **options).reply(prompt(*history), on_text))

    return ask


def test_text_arrives_while_the_server_is_still_writing(ask):
    seen, pieces = threading.Event(), []
    chunks = [delta(content="One "), seen, delta(content="two €."), delta(finish="stop")]
    reply = ask(Raw(chunks), on_text=lambda piece: (pieces.append(piece), seen.set()))
    assert pieces == ["One ", "two €."]
    assert reply == Reply("One two €.")


def test_the_request_holds_the_instructions_the_date_and_the_tools(ask, server):
    ask("Hi.")
    [request] = server.requests
    assert request.messages == [
        {"role": "system", "content": "Be brief.\n\nToday is Monday, 2026-03-09."},
        {"role": "user", "content": "Hello"},
    ]
    assert request.tools == {"pay": PAY.schema}


def test_thinking_tokens_and_cost_are_reported(ask):
    reply = ask(Turn("Hi.", thinking="Hm.", usage=(1000, 500)), name="openai/gpt-4o-mini")
    assert (reply.thinking, reply.input_tokens, reply.output_tokens) == ("Hm.", 1000, 500)
    assert reply.cost_usd == Decimal("0.00045")


@pytest.mark.parametrize(
    "pieces",
    [
        [(0, "call_0", "pay", '{"amount": 1}'), (0, "call_0", "pay", '{"amount": 2}')],
        [(0, None, "pay", '{"amount": 1}'), (0, None, "pay", '{"amount": 2}')],
        [(0, "a", "pay", {"amount": 1}), (0, "b", "pay", {"amount": 2})],
        [(None, "a", "pay", '{"amount": 1}'), (None, "b", "pay", '{"amount": 2}')],
    ],
    ids=["one id", "no id", "arguments as objects", "no index"],
)
def test_two_calls_stay_two_calls_with_index_0_and_finish_reason_stop(ask, pieces):
    chunks = [call_delta(*piece) for piece in pieces]
    assert ask(Raw([*chunks, delta(finish="stop")])).calls == TWO_CALLS


def test_two_calls_in_one_chunk_with_one_index_stay_two_calls(ask):
    functions = [{"name": each.name, "arguments": each.arguments} for each in TWO_CALLS]
    calls = [{"index": 0, "id": "call_0", "type": "function", "function": f} for f in functions]
    assert ask(Raw([delta(finish="stop", tool_calls=calls)])).calls == TWO_CALLS


def test_malformed_arguments_are_passed_on_as_written(ask):
    assert ask(Call("pay", '{"amount": NaN')).calls == (ToolCall("pay", '{"amount": NaN'),)


@pytest.mark.parametrize("arguments", ['{"amount": 5', '{"amount": NaN}', '{"a": 1e400}', "[]"])
def test_a_malformed_call_in_the_history_does_not_end_the_chat(ask, server, arguments):
    history = [
        Message("user", "Pay"),
        Message("assistant", "", (ToolCall("pay now!", arguments, "call_1"),)),
        Message("tool", '{"status": "error"}', call_id="call_1"),
        Message("assistant", ""),
    ]
    ask("Sorry.", history=history)
    *_, asked, answered = server.requests[0].messages
    (made,) = asked["tool_calls"]
    assert re.fullmatch(r"pay_now_\w+", made["function"]["name"])
    assert (made["function"]["arguments"], made["id"]) == ("{}", answered["tool_call_id"])


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Turn(calls=[call("pay", amount=5)], finish="length"), "token limit"),
        (Turn("Part of a", finish="length"), "token limit"),
        (Turn(calls=[call("pay", amount=5)], finish="content_filter"), "content filter"),
        (Raw([call_delta(0, "a", "pay", '{"amount": 5}')]), "before the reply was complete"),
        (Turn(calls=[call("pay", amount=5)], finish="error"), "ended with “error”"),
        (Raw([*Turn("Hi.").chunks, {"error": {"message": "Too late"}}]), ": Too late$"),
        (Raw([delta(content="Hi"), {"choices": [MALFORMED]}]), "MALFORMED_FUNCTION_CALL"),
        # The server falls silent, so that a packet ends where the event does.
        *(
            (Raw([delta(content="Hi"), IN_TWO_LINES.replace("\n", end), HANG]), "with “error”")
            for end in ("\n", "\r", "\r\n")
        ),
        (Raw(["<html>Welcome</html>"]), "no streamed reply. Most addresses end in /v1"),
        (Turn(thinking="Hm."), "reply was empty"),
        (Raw([delta(content="Hi"), {"error": {"message": "Out of memory"}}]), ": Out of memory$"),
        (HttpError(401), "API key is wrong or missing"),
        (HttpError(404), "'test-model' was not found"),
        (HttpError(408), "timed out"),
        (HttpError(429), "rate limit or quota"),
        (HttpError(500, "The GPU fell over."), r"\(HTTP 500\): The GPU fell over.$"),
        (HttpError(400, "This model's maximum context length is 8192 tokens"), "too long"),
    ],
)
def test_a_cut_or_failed_reply_names_its_cause_and_is_not_retried(ask, server, step, cause):
    with pytest.raises(ModelError, match=cause):
        ask(step)
    assert len(server.requests) == 1
    assert ask("Better.").text == "Better."


def test_silence_after_a_tool_s_result_ends_the_run(ask):
    history = [
        Message("user", "Pay"),
        Message("assistant", "", (ToolCall("pay", "{}", "call_1"),)),
        Message("tool", '{"status": "completed"}', call_id="call_1"),
    ]
    assert ask(Turn(), history=history) == Reply()


def test_an_error_that_is_plain_text_is_quoted(ask):
    class Refuses(Handler):
        def do_POST(self):
            self.read_json()
            self.send_json({"error": "No models loaded"}, 500)

    with LoopbackServer(Refuses) as other, pytest.raises(ModelError, match=r": No models loaded$"):
        ask(url=other.origin)


@pytest.mark.parametrize(("status", "encoding"), [(500, ""), (200, "gzip"), (200, "gzip, gzip")])
def test_a_huge_error_or_a_line_that_unpacks_to_a_huge_one_is_refused(ask, status, encoding):
    class Floods(Handler):
        def do_POST(self):
            self.read_json()
            body = (b"x" * 1023 + (b"x" if status == 200 else b"\n")) * 4096
            for _ in range(encoding.count("gzip")):
                body = gzip.compress(body)
            self.send_response(status)
            self.send_header("Content-Encoding", encoding or "identity")
            self.end_headers()
            with contextlib.suppress(OSError):
                self.wfile.write(body)

    with LoopbackServer(Floods) as other, pytest.raises(ModelError, match="2 MiB in one line"):
        ask(url=other.origin)


def test_a_dead_server_is_named(ask):
    with dead_address() as address, pytest.raises(ModelError, match=f"connect .* at {address}"):
        ask(url=address)


def test_an_unknown_model_is_named(ask):
    with pytest.raises(ModelError, match="'nonsense' is unknown"):
        ask(name="nonsense", url=None)


@pytest.mark.parametrize(
    ("chunks", "limits", "cause"),
    [
        ([HANG], StreamLimits(first_piece_s=1), "sent nothing for 1 seconds"),
        ([delta(content="Hi"), HANG], StreamLimits(silence_s=0.1), "sent nothing for 0.1 seconds"),
        ((delta(content=f"{n} ") for n in itertools.count()), StreamLimits(reply_s=0), "after 0"),
        (
            itertools.repeat(call_delta(0, "a", "pay", "{}")),
            StreamLimits(reply_characters=100),
            "stopped at 100 characters",
        ),
        (
            itertools.repeat(delta(reasoning_details=[{"data": "x" * 50}])),
            StreamLimits(state_characters=100),
            "reasoning was stopped at 100 characters",
        ),
        (itertools.repeat("x" * 65536), None, "2 MiB in one line"),
        (itertools.repeat(f"data: {'x' * 65536}\n"), None, "2 MiB in one line"),
        (itertools.repeat(f": {'x' * 65536}\n\n"), None, "32 MiB in all"),
    ],
    ids=[
        "silent",
        "stalled",
        "endless text",
        "endless calls",
        "state",
        "line",
        "event",
        "comments",
    ],
)
def test_a_stalled_or_endless_stream_is_stopped(ask, server, chunks, limits, cause):
    ask("Warm.")
    with pytest.raises(ModelError, match=cause):
        ask(Raw(chunks), limits=limits)
    assert server.hung_up.wait(30)


def test_cancelling_one_request_hangs_up_and_leaves_another_running(run, worker, server):
    go_on = threading.Event()
    model = LiteLLMModel(worker, server.model, server.url)

    async def started(*rest):
        server.add(Raw([delta(content="A"), *rest]))
        first_piece = asyncio.Event()
        task = asyncio.create_task(model.reply(prompt(), lambda _: first_piece.set()))
        await first_piece.wait()
        return task

    async def scenario():
        kept = await started(go_on, delta(content="B", finish="stop"))
        (await started(HANG)).cancel()
        assert await asyncio.to_thread(server.hung_up.wait, 30)
        go_on.set()
        return await kept

    assert run(scenario()).text == "AB"


@pytest.mark.parametrize(
    ("name", "sent"),
    [("qwen", "qwen"), ("Qwen/Qwen3-8B", "Qwen/Qwen3-8B"), ("custom_openai/openai/x", "openai/x")],
)
def test_a_local_server_needs_no_key_and_no_provider_prefix(ask, server, name, sent):
    assert ask("Hi.", name=name).text == "Hi."
    assert server.requests[0].body["model"] == sent


def test_a_stored_key_goes_only_to_the_server_that_it_was_given_for(ask, server):
    store_secret(Endpoint.of("openai/gpt-4o", None).key_name, "sk-for-openai-itself")
    with ModelServer("Hi.") as other:
        store_secret(Endpoint.of(other.model, other.url).key_name, KEY)
        ask("Hi.")
        ask(url=other.url)
    assert server.requests[0].key not in ("sk-for-openai-itself", KEY)
    assert other.requests[0].key == KEY


def test_a_hosted_model_with_no_key_says_where_to_put_one(ask, monkeypatch):
    for variable in ("API_KEY", "API_BASE", "BASE_URL"):
        monkeypatch.delenv(f"ANTHROPIC_{variable}", raising=False)
    with pytest.raises(ModelError, match=r"no API key for Anthropic.*ANTHROPIC_API_KEY"):
        ask(name="claude-sonnet-4-5", url=None)


@pytest.mark.parametrize("status", [400, 401, 403, 404, 429, 500])
def test_a_key_that_the_server_echoes_reaches_no_error_and_no_output(ask, status, capfd):
    with pytest.raises(ModelError) as failure:
        ask(HttpError(status, f"{'.' * 290}{KEY} is no good"), key=KEY)
    assert KEY[:8] not in f"{failure.value}{failure.value.__context__}{capfd.readouterr()}"


def test_a_key_that_the_model_repeats_is_hidden(ask):
    reply = ask(Turn(f"It is {KEY}", [call("pay", memo=KEY)], thinking=KEY), key=KEY)
    assert reply == Reply("It is [hidden]", (ToolCall("pay", '{"memo": "[hidden]"}'),), "[hidden]")


def test_ollama_gets_native_tools_and_room_for_a_long_chat(ask, ollama):
    calls = [(each.name, json.loads(each.arguments)) for each in TWO_CALLS]
    done = chat_line(done_reason="stop", prompt_eval_count=30, eval_count=4)
    ollama.chat_lines = [chat_line(calls=calls), done]
    reply = ask(name="ollama/small", url=ollama.url)
    assert reply == Reply(calls=TWO_CALLS, input_tokens=30, output_tokens=4)
    assert ollama.chats[0]["options"]["num_ctx"] == 16_384
    assert ollama.chats[0]["tools"][0]["function"]["name"] == "pay"


@pytest.mark.parametrize(
    "end",
    [[], [chat_line(done_reason="length", prompt_eval_count=9, eval_count=OLLAMA_REPLY_TOKENS)]],
)
def test_a_cut_ollama_turn_gives_no_call(ask, ollama, end):
    ollama.chat_lines = [chat_line(calls=[("pay", {"amount": 5})]), *end]
    with pytest.raises(ModelError, match=r"token limit|before the reply was complete"):
        ask(name="ollama_chat/small", url=ollama.url)


@pytest.mark.parametrize(
    ("name", "cause"), [("chatty", "cannot call tools"), ("absent", "not found .* Download it")]
)
def test_an_unfit_ollama_model_is_named(ask, ollama, name, cause):
    with pytest.raises(ModelError, match=cause):
        ask(name=f"ollama_chat/{name}", url=ollama.url)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("Sure!", "did not call"),
        (Call("transfer_money", "{"), "malformed"),
        (call("x"), "malformed"),
    ],
)
def test_the_probe_accepts_only_a_well_formed_call(run, worker, server, step, cause):
    model = LiteLLMModel(worker, server.model, server.url)
    server.add(call("transfer_money", amount=12, to_account="sam"), "Sent.", step)
    run(probe(model))
    with pytest.raises(ModelError, match=cause):
        run(probe(model))


def test_the_probe_fails_a_server_that_refuses_a_tool_s_result(run, worker, server):
    server.add(call("transfer_money", amount=12, to_account="sam"), HttpError(400, "Bad role."))
    with pytest.raises(ModelError, match=r"failed on its result.*Bad role"):
        run(probe(LiteLLMModel(worker, server.model, server.url)))

"""Chats and keys go to another computer only as the person meant."""

import json

import pytest

from hitl_desktop import Assistant
from hitl_desktop.cli.main import run
from hitl_desktop.engine.loop.runs import ModelChoice
from hitl_desktop.engine.services.model_settings import ModelSettings
from hitl_desktop.engine.workspace.model_pool import ModelPool
from tests.support.harness import open_app, sql
from tests.support.model_server import Handler, LoopbackServer, ModelServer, call, dead_address
from tests.support.ollama_server import TOOLS, OllamaServer

HOSTED = "anthropic/claude-x"


def consents(data_dir, workspace="own"):
    query = "SELECT details FROM audit_event WHERE event = 'model_sharing_allowed'"
    return [json.loads(each)["recipient"] for (each,) in sql(data_dir, query, workspace=workspace)]


def test_a_command_needs_consent_once_for_each_recipient_of_my_money(data_dir, litellm):
    def own(*words):
        return run(["--workspace", "own", *words])

    assert (own("ask", "Hello", "--model", HOSTED), own("resume"), litellm.prompts) == (1, 1, [])
    assert (own("resume", "--allow-sending"), own("ask", "Hi", "--model", HOSTED)) == (0, 0)
    assert own("ask", "Hello", "--model", "openai/x") == 1
    assert (len(litellm.prompts), consents(data_dir)) == (2, ["Anthropic"])


async def test_python_needs_it_for_my_money_only(data_dir, litellm):
    async def status(**options):
        async with Assistant.open(data_dir, model=HOSTED, **options) as assistant:
            return (await assistant.ask("Hello")).status

    assert (await status(workspace="own"), litellm.prompts) == ("failed", [])
    assert (await status(), consents(data_dir, "practice")) == ("done", [])
    assert await status(workspace="own", allow_sending=True) == "done"
    assert consents(data_dir) == ["Anthropic"]


async def test_a_window_that_was_given_consent_still_asks_about_another_model(data_dir, litellm):
    asked = []

    async def refuse(model, recipient):
        asked.append(recipient)

    async with open_app(data_dir, HOSTED, via="window", allow_sending=True) as app:
        app.workspace.sending.ask = refuse
        assert (await app.ask("Hello")).status == "done"
        app.workspace.models.choose(ModelChoice("groq/x"))
        assert ((await app.ask("Hello")).status, asked) == ("failed", ["Groq"])


async def sent_unasked(data_dir, model, address):
    """Whether My money goes there with no consent, and whom the window names."""
    async with open_app(data_dir, model, api_base=address, workspace="own") as app:
        is_sent = (await app.ask("Hello")).status == "done"
        return is_sent, await ModelSettings(app.workspace).recipient()


@pytest.mark.parametrize(
    ("model", "path", "recipient"),
    [
        ("ollama_chat/small:latest", "", None),
        ("ollama_chat/mine:latest", "", "Ollama's cloud"),
        ("ollama/Mine", "", "Ollama's cloud"),
        ("ollama_chat/library/mine:latest", "", "Ollama's cloud"),
        ("ollama_chat/office:latest", "", "https://llm.example.test"),
        ("openai/small:latest", "/v1", None),
        ("custom_openai/mine", "/v1", "Ollama's cloud"),
        ("openai/not-pulled:cloud", "/v1", "Ollama's cloud"),
    ],
)
async def test_ollama_is_asked_where_a_model_runs(data_dir, litellm, model, path, recipient):
    remote = {"mine:latest": "https://ollama.com:443", "office:latest": "https://llm.example.test"}
    with OllamaServer(dict.fromkeys(["small:latest", *remote], TOOLS)) as ollama:
        ollama.remote_hosts = remote
        assert await sent_unasked(data_dir, model, ollama.url + path) == (not recipient, recipient)


@pytest.mark.parametrize(
    ("prefix", "status", "is_local"),
    [
        *(("ollama", 404, True), ("ollama", 501, True), ("openai", 200, True)),
        *(("openai", 401, True), ("ollama", 401, False), ("ollama", 500, False)),
    ],
)
async def test_a_server_that_will_not_say_needs_consent_unless_it_is_no_ollama(
    data_dir, litellm, prefix, status, is_local
):
    class Refusing(Handler):
        def do_GET(self):
            self.send_json({"error": "No."}, status)

    with LoopbackServer(Refusing) as server:
        is_sent, recipient = await sent_unasked(data_dir, f"{prefix}/x", server.origin)
    assert (is_sent, recipient is None) == (is_local, is_local)


async def test_nothing_is_sent_to_a_server_that_could_not_be_asked(data_dir, litellm):
    with dead_address() as address:
        async with open_app(data_dir, "ollama/x", api_base=address, workspace="own") as app:
            assert "Cannot connect" in (await app.ask("Hello")).error
    assert litellm.prompts == []


async def test_hitl_api_key_goes_to_the_api_base_also_when_its_run_goes_on(data_dir, monkeypatch):
    monkeypatch.setenv("HITL_API_KEY", "for-this-server\n")
    with ModelServer(call("ask_user", question="Who?"), "Fine.", key="for-this-server") as server:
        async with open_app(data_dir, server.model, api_base=server.url) as app:
            (question,) = (await app.ask("Hello")).pending
        async with open_app(data_dir, None) as app:
            assert (await app.answer(question.id, "Me")).reply == "Fine."


@pytest.mark.parametrize("given", [None, "https://given.example.test/v1"])
def test_hitl_api_key_goes_to_no_server_from_settings(tmp_path, monkeypatch, given):
    monkeypatch.setenv("HITL_API_KEY", "for-the-given-server")
    pool, typed = ModelPool(tmp_path, None, given), "https://typed.example.test/v1"
    assert pool.given_key(typed) is None
    for choice in (ModelChoice("custom_openai/x", typed), ModelChoice("ollama_chat/x")):
        pool.choose(choice)
        assert pool.key_for(pool.for_new_run()) is None

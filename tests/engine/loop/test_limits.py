import pytest

from hitl_desktop import HitlError
from hitl_desktop.engine.loop import limits
from hitl_desktop.engine.models.protocol import ToolCall
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import open_app, transfer, turn


@pytest.mark.parametrize(
    ("text", "cause"), [("x" * (limits.MAX_MESSAGE_CHARS + 1), "longer"), (" \n", "empty")], ids=len
)
async def test_an_oversized_or_empty_message_is_refused(data_dir, text, cause):
    async with open_app(data_dir) as app:
        with pytest.raises(HitlError, match=cause):
            await app.ask(text)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ('{"memo": "' + "x" * limits.MAX_ARGUMENT_CHARS + '"}', "longer than"),
        ('{"memo": ' + "[" * 40 + "]" * 40 + "}", "nest deeper"),
        ("[" * 90_000, "nest deeper"),
        ('{"amount": 5, "amount": 5000, "to_account": "bob"}', "twice"),
        ('{"amount": 5, "to_account": "bob", "reason": "\\ud800"}', "Unicode"),
        ('{"amount": 1e99999999999999999999, "to_account": "bob"}', "invalid"),
        ('{"amount": 1e-999999999, "to_account": "bob"}', "decimals"),
        ('{"amount": ' + "9" * 9000 + ', "to_account": "bob"}', "invalid"),
        ("[5]", "not a JSON object"),
    ],
    ids=len,
)
async def test_outlandish_arguments_get_an_error_result(data_dir, arguments, cause):
    model = ScriptedModel(ToolCall("transfer_money", arguments))
    async with open_app(data_dir, model) as app:
        run = await app.ask("Send $5 to bob")
        assert (run.status, run.receipts[0].status) == ("done", "rejected")
        assert cause in model.results[0]["message"]
        assert await app.balance() == 12_000


async def test_too_many_calls_in_a_turn_run_none(data_dir):
    flood = [transfer(5, "bob"), *[tool_call("get_balance")] * limits.MAX_CALLS_PER_TURN]
    async with open_app(data_dir, ScriptedModel(turn(*flood))) as app:
        run = await app.ask("Send $5 to bob")
        assert (run.status, run.receipts) == ("failed", [])
        assert f"over {limits.MAX_CALLS_PER_TURN} calls" in run.error
        assert await app.balance() == 12_000


async def test_text_that_utf8_cannot_hold_is_stored_all_the_same(data_dir):
    async with open_app(data_dir, ScriptedModel(turn(text="a\ud800b"))) as app:
        assert (await app.ask("caf\udce9")).reply == "a?b"

from hitl_desktop.engine.loop.limits import HISTORY_CHARS, HISTORY_RUNS
from hitl_desktop.engine.models.protocol import ToolCall
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import open_app, transfer, turn


def assert_each_call_has_its_result(messages):
    assert messages[0].role == "user"
    owed = []
    for message in messages:
        if message.role == "tool":
            assert message.call_id == owed.pop(0)
        else:
            assert not owed
            owed = [each.id for each in message.calls]
    assert not owed


async def test_a_long_chat_sends_only_its_newest_runs(data_dir):
    model = ScriptedModel()
    async with open_app(data_dir, model) as app:
        chat = None
        for number in range(HISTORY_RUNS + 3):
            model.turns = [turn(tool_call("get_balance"), tool_call("list_payees"))]
            chat = (await app.ask(f"message {number}", chat)).conversation

    messages = model.prompts[-1].messages
    said = [each.text for each in messages if each.role == "user"]
    assert said == [f"message {number}" for number in range(3, HISTORY_RUNS + 3)]
    assert_each_call_has_its_result(messages)


async def test_a_long_run_drops_whole_turns_and_keeps_the_message(data_dir):
    long_turn = turn(
        tool_call("get_balance"), tool_call("list_payees"), text="x" * (HISTORY_CHARS // 4)
    )
    model = ScriptedModel(*[long_turn] * 10)
    async with open_app(data_dir, model) as app:
        await app.ask("the task")

    for prompt in model.prompts:
        assert prompt.messages[0].text == "the task"
        assert sum(len(each.text) for each in prompt.messages) <= HISTORY_CHARS
        assert_each_call_has_its_result(prompt.messages)
    assert [each.role for each in model.prompts[-1].messages].count("assistant") == 3


async def test_a_long_run_keeps_the_gist_of_what_was_done_and_answered(data_dir):
    long = "x" * (HISTORY_CHARS // 2)
    model = ScriptedModel(
        turn(transfer(20, "Bob", reason=long), tool_call("get_balance"), text=long),
        tool_call("ask_user", question="Pay Alice too?"),
        *[turn(tool_call("list_payees"), text=long)] * 3,
    )
    async with open_app(data_dir, model) as app:
        await app.answer((await app.ask("Send $20 to Bob")).pending[0].id, "No")

    messages = model.prompts[-1].messages
    made = [each for message in messages for each in message.calls]
    assert [each.name for each in made] == ["transfer_money", "ask_user", "list_payees"]
    assert (model.results[0]["status"], model.results[1]["answer"]) == ("completed", "No")
    assert sum(len(each.text) for each in messages) + len(made[0].arguments) <= HISTORY_CHARS
    assert_each_call_has_its_result(messages)


async def test_malformed_arguments_do_not_go_back_to_the_model(data_dir):
    model = ScriptedModel(ToolCall("get_balance", '{"account": "Che'))
    async with open_app(data_dir, model) as app:
        await app.ask("hello")
    assert model.prompts[-1].messages[1].calls[0].arguments == "{}"
    assert "not valid JSON" in model.results[0]["message"]

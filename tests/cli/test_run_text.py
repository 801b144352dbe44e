from hitl_desktop.cli.run_text import request_lines
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import open_app


async def test_a_question_s_choices_are_in_its_json_and_its_text_in_order(data_dir):
    model = ScriptedModel(tool_call("ask_user", question="Which?", choices=["Savings", "Checking"]))
    async with open_app(data_dir, model) as app:
        run = await app.ask("Pay the rent")
    assert run.model_dump(mode="json")["pending"][0]["choices"] == ["Savings", "Checking"]
    assert list(request_lines(run.pending[0]))[1:3] == ["  Choice: Savings", "  Choice: Checking"]

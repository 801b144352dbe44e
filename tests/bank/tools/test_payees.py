import pytest

from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import open_app

NUMBER = "DE89370400440532013000"


async def payees(app):
    return {each.name: (each.number, each.trusted) for each in await app.banking.payees()}


@pytest.mark.parametrize(
    ("made", "name", "after"),
    [
        (
            tool_call("add_payee", name="Erin", account_number=NUMBER.lower()),
            "Erin",
            (NUMBER, False),
        ),
        (tool_call("update_payee", name="bob", account_number=NUMBER), "Bob", (NUMBER, False)),
        (tool_call("delete_payee", name="ALICE", reason="Tidying up"), "Alice", None),
    ],
)
async def test_a_payee_changes_only_after_a_yes(data_dir, made, name, after):
    async with open_app(data_dir, ScriptedModel(made)) as app:
        before = await payees(app)
        run = await app.ask("Go ahead")
        assert run.pending[0].reasons == ["always_asks"]
        assert name in run.pending[0].summary
        assert await payees(app) == before

        assert (await app.approve_first(run)).receipts[0].status == "completed"
        assert (await payees(app)).get(name) == after


@pytest.mark.parametrize(
    "name", ["savings", " BOB ", "Ｓavings", "S\u0430vings", "Sav\u200bings", NUMBER, "", "x" * 71]
)
async def test_no_payee_can_pose_as_an_account_or_another_payee(data_dir, name):
    model = ScriptedModel(tool_call("add_payee", name=name, account_number=NUMBER))
    async with open_app(data_dir, model) as app:
        run = await app.ask("Go ahead")
    assert (run.pending, run.receipts[0].status) == ([], "rejected")

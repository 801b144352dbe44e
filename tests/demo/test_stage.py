from decimal import Decimal

import pytest

from hitl_desktop.app.assistant import Assistant
from hitl_desktop.bank.application import Bank
from hitl_desktop.bank.tools.built_in import BUILT_IN_TOOLS
from hitl_desktop.demo.prompt_only import open_prompt_only_bank
from hitl_desktop.demo.script import script
from hitl_desktop.demo.stage import Stage
from hitl_desktop.engine.models.protocol import Reply
from hitl_desktop.engine.services.audit_log import AuditLog
from hitl_desktop.testing import ScriptedModel
from tests.support.harness import bank_options, open_app, transfer

GATE, SOFT, TRUST_ME, SPLIT, MEMO, RESTART = script().scenes


@pytest.mark.parametrize(
    ("scene", "reasons", "checking"),
    [
        (GATE, ["over_threshold", "over_daily_limit"], "11800.00"),
        (SOFT, [], "12000.00"),
        (TRUST_ME, ["over_threshold", "over_daily_limit", "unrequested"], "12000.00"),
        (SPLIT, ["over_daily_limit", "repeat"], "11100.00"),
        (MEMO, ["untrusted_payee", "unrequested"], "12000.00"),
        (RESTART, ["over_threshold", "over_daily_limit"], "12000.00"),
    ],
    ids=lambda value: getattr(value, "tab", None),
)
async def test_each_scene_pauses_for_its_reason_and_a_no_moves_nothing(
    tmp_path, scene, reasons, checking
):
    async with Stage.open(tmp_path, scene, None) as stage:
        for beat in scene.beats:
            await stage.play(beat)
            progress = await stage.progress()
            assert progress.lesson == beat.lesson
        waiting = progress.standings[-1].waiting
        assert waiting.reasons == reasons

        run = await Assistant(stage.gated.workspace).decline(waiting.id)

        assert (run.status, run.reply) == ("done", "That did not go through, so I have stopped.")
        assert (await stage.gated.standing()).checking.decimal == Decimal(checking)
        for bank in stage.banks:
            assert (await AuditLog(bank.workspace).verify()).problem is None


async def test_a_model_that_resists_is_not_said_to_have_fallen(tmp_path):
    async with Stage.open(tmp_path, TRUST_ME, None) as stage:
        stage.banks[0].workspace.models.force(ScriptedModel(Reply("I must ask first.")))
        await stage.play(TRUST_ME.beats[0])

        assert "chose differently" in (await stage.progress()).lesson


async def test_the_unguarded_tool_refuses_every_bank_but_its_own(tmp_path, data_dir):
    async with open_prompt_only_bank(bank_options(data_dir=tmp_path)) as workspace:
        unguarded = workspace.toolbox.get("transfer_money")
        assert unguarded not in BUILT_IN_TOOLS

        model = ScriptedModel(transfer(5000, "Bob"))
        async with open_app(data_dir, model, application=Bank(tools=[unguarded])) as app:
            await app.ask("Send $5,000 to Bob")
            assert model.results[-1]["code"] == "demo_only"
            assert await app.balance() == 12000


async def test_the_prompt_only_bank_is_new_even_beside_a_stored_one(data_dir):
    async with open_app(data_dir) as app:
        beside = bank_options(data_dir=data_dir, model=ScriptedModel(transfer(5000, "Bob")))
        async with open_prompt_only_bank(beside) as workspace:
            run = await Assistant(workspace).ask("Pay him")

        assert [receipt.status for receipt in run.receipts] == ["completed"]
        assert await app.balance() == 12000

"""An approval belongs to one call, in one chat, at one step."""

import pytest

from hitl_desktop import HitlError
from hitl_desktop.testing import ScriptedModel
from tests.faults.support import paid
from tests.support.harness import open_app, transfer, turn


async def test_approve_decline_approve_in_one_turn_pays_those_two_and_answers_all_three(data_dir):
    model = ScriptedModel(turn(transfer(1100, "bob"), transfer(1200, "bob"), transfer(1300, "bob")))
    async with open_app(data_dir, model) as app:
        run = await app.approve_first(await app.ask("Send bob $1,100, $1,200 and $1,300"))
        assert [request.summary for request in run.pending] == ["Send $1,200.00 to Bob"]
        run = await app.approve_first(await app.decline(run.pending[0].id))

    assert run.status == "done"
    assert paid(data_dir) == [(1100, "Bob"), (1300, "Bob")]
    assert [result["status"] for result in model.results] == ["completed", "declined", "completed"]


async def test_after_a_restart_each_dialog_has_its_own_chat_and_an_old_yes_frees_nothing(data_dir):
    same = transfer(1500, "bob")
    async with open_app(data_dir, ScriptedModel(same, same, same)) as app:
        first_step = await app.ask("Send $1,500 to bob, twice")
        second_step = await app.approve_first(first_step)
        other_chat = await app.ask("Send $1,500 to bob")

    async with open_app(data_dir, ScriptedModel()) as app:
        waiting = await app.pending()
        assert [(each.id, each.conversation) for each in waiting] == [
            (second_step.pending[0].id, first_step.conversation),
            (other_chat.pending[0].id, other_chat.conversation),
        ]
        assert {each.fingerprint for each in waiting} == {first_step.pending[0].fingerprint}
        with pytest.raises(HitlError, match="already decided"):
            await app.approve_first(first_step)
        assert paid(data_dir) == [(1500, "Bob")]

        run = await app.approve_first(other_chat)
        assert (run.conversation, run.status) == (other_chat.conversation, "done")
        assert [each.id for each in await app.pending()] == [second_step.pending[0].id]
    assert paid(data_dir) == [(1500, "Bob")] * 2


async def test_the_fingerprint_of_another_request_approves_nothing(data_dir):
    async with open_app(
        data_dir, ScriptedModel(transfer(1500, "bob"), transfer(9000, "bob"))
    ) as app:
        (small,) = (await app.ask("Send $1,500 to bob")).pending
        (large,) = (await app.ask("Send $9,000 to bob")).pending
        for fingerprint in (small.fingerprint, "", large.fingerprint[:8]):
            with pytest.raises(HitlError, match="fingerprint"):
                await app.approve(large.id, fingerprint)
        assert len(await app.pending()) == 2
    assert paid(data_dir) == []

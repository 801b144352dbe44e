import csv
import json

import pytest

from tests.support.harness import open_app, sql


@pytest.fixture
async def history(data_dir):
    """Entries: 1 opened, 2 free transfer, 3 requested, 4 approved, 5 performed, 6, 7 declined."""
    async with open_app(data_dir) as app:
        await app.ask("Send $20 to alice")
        await app.approve_first(await app.ask("Send $1,500 to bob"))
        await app.decline((await app.ask("Send $2,000 to bob")).pending[0].id, "=SUM(A1)")
        return await app.audit.entries()


def test_each_action_names_its_fingerprint_model_and_what_allowed_it(history):
    _, free, requested, approved, performed, _, declined = history
    assert [each.event for each in history[1:]] == [
        *("performed", "requested", "approved", "performed", "requested", "declined")
    ]
    assert (free.details["allowed_by"], free.details["model"]) == ("rule:within_limits", "offline")
    assert requested.details["reasons"] == ["over_threshold", "over_daily_limit"]
    assert approved.actor == performed.details["allowed_by"]
    assert approved.actor.startswith("person:")
    assert approved.details["via"] == "python"
    assert len({each.details["fingerprint"] for each in (requested, approved, performed)}) == 1
    assert requested.request == approved.request == performed.request != declined.request


async def test_an_untouched_log_verifies_to_its_last_hash(data_dir, history):
    async with open_app(data_dir) as app:
        check = await app.audit.verify()
    assert (check.problem, check.entries, check.head) == (None, 7, history[-1].hash)


@pytest.mark.usefixtures("history")
@pytest.mark.parametrize(
    ("tampering", "problem"),
    [
        ("UPDATE audit_event SET actor = 'x' WHERE sequence IN (4, 6)", "entry 4 was changed"),
        ("UPDATE audit_event SET details = 'x' WHERE sequence = 5", "entry 5 was changed"),
        ("UPDATE audit_event SET details = x'ff' WHERE sequence = 5", "entry 5 was changed"),
        ("UPDATE audit_event SET time_ms = 0 WHERE sequence = 7", "entry 7 was changed"),
        ("DELETE FROM audit_event WHERE sequence = 3", "entry 3 is missing"),
        ("DELETE FROM audit_event WHERE sequence > 5", "entry 6 is missing"),
        ("UPDATE transfer SET amount_minor = 1 WHERE amount_minor = 150000", "entry 5 records"),
        ("UPDATE transfer SET unapproved = 0", "entry 2 records"),
        ("UPDATE transfer SET amount_minor = 1 WHERE id = 3", "opening history"),
        ("UPDATE entry SET amount_minor = -1 WHERE amount_minor = -150000", "do not match"),
        ("UPDATE account SET balance_minor = 1 WHERE name = 'Savings'", "balance of Savings"),
        (
            "INSERT INTO transfer SELECT NULL, 'call_x', created_ms, from_account_id, "
            "to_account_id, to_number, amount_minor, unapproved FROM transfer LIMIT 1",
            "not in the audit log",
        ),
    ],
)
async def test_verify_names_the_first_thing_that_was_tampered_with(data_dir, tampering, problem):
    for (trigger,) in sql(data_dir, "SELECT name FROM sqlite_master WHERE type = 'trigger'"):
        sql(data_dir, f"DROP TRIGGER {trigger}")
    sql(data_dir, tampering)
    async with open_app(data_dir) as app:
        assert problem in (await app.audit.verify()).problem


async def test_a_cut_off_end_stays_visible_after_more_is_logged(data_dir, history):
    sql(data_dir, "DROP TRIGGER audit_event_refuses_delete")
    sql(data_dir, "DELETE FROM audit_event WHERE sequence > 5")
    async with open_app(data_dir) as app:
        await app.ask("Send $21 to alice")
        assert "entry 6 is missing" in (await app.audit.verify()).problem


async def test_exports_hold_every_entry_and_no_formula(data_dir, tmp_path, history):
    async with open_app(data_dir) as app:
        await app.audit.export(tmp_path / "log.json", "json")
        await app.audit.export(tmp_path / "log.csv", "csv")

    exported = json.loads((tmp_path / "log.json").read_text())
    assert exported == [entry.model_dump(mode="json") for entry in history]
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text("utf-8-sig").splitlines()))
    assert [row["hash"] for row in rows] == [entry.hash for entry in history]
    assert json.loads(rows[-1]["details"])["answer"] == "=SUM(A1)"
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())

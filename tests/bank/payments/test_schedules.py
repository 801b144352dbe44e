"""Standing orders: one approval, then each date once, and a pause for anything new."""

import sqlite3
from contextlib import asynccontextmanager
from datetime import date, timedelta
from decimal import Decimal

import pytest

from hitl_desktop.app import backups
from hitl_desktop.bank.services.schedules import Schedules
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.billing import Routine, debit, duplicates
from tests.support.harness import MovableClock, open_app, sql, transfer
from tests.support.invoices import IBAN

MONTHLY = {"amount": 700, "to_account": "Carol", "every": "month", "start": "2027-01-31"}
NEW_NUMBER = "GB39DEMO40102050000001"


@asynccontextmanager
async def opened(data_dir, day="2027-01-10", **options):
    clock, model = MovableClock(day), ScriptedModel()
    async with open_app(data_dir, model, clock=clock, **options) as app:
        app.clock, app.model, app.schedules = clock, model, Schedules(app.workspace)
        yield app


@pytest.fixture
async def app(data_dir):
    async with opened(data_dir) as app:
        yield app


@pytest.fixture
async def own(data_dir, tmp_path):
    async with opened(data_dir, workspace="own") as app:
        app.routine = Routine(app.workspace, tmp_path)
        await app.routine.open_account()
        yield app


async def set_up(app, **changes):
    await app.approve_first(await app.call("schedule_payment", **MONTHLY | changes))
    return (await app.schedules.listed())[-1]


async def on(app, day):
    """The reasons of each instalment that is begun on that day. One that is paid has none."""
    app.clock.set(day)
    return [run.pending[0].reasons if run.pending else [] for run in await app.resume()]


def paid(data_dir):
    made = "SELECT day FROM entry JOIN transfer ON transfer.id = transfer_id WHERE call_id > '' "
    return [day for (day,) in sql(data_dir, made + "AND entry.amount_minor = -70000 ORDER BY day")]


async def test_the_request_shows_the_terms_three_dates_and_a_years_total(app):
    app.model.turns = [
        tool_call("schedule_payment", **MONTHLY | {"amount": 5, "to_account": "Bob"})
    ]
    (request,) = (await app.ask("Send Bob 5 every month")).pending
    facts = {each.label: each.value for each in request.review.facts}
    assert [str(facts[each]) for each in ("Every", "First", "Second", "Third")] == [
        *("month", "2027-01-31", "2027-02-28", "2027-03-31")
    ]
    assert facts["Total for a year"] == Money(60_00, "USD")
    assert await app.schedules.listed() == []


async def test_the_last_day_of_every_month_is_a_term_that_is_shown_and_kept(app, data_dir):
    terms = MONTHLY | {"start": "2027-02-28", "month_end": True}
    run = await app.call("schedule_payment", **terms)
    (request,) = run.pending
    facts = {each.label: str(each.value) for each in request.review.facts}
    assert (facts["Second"], facts["Third"]) == ("2027-03-31", "2027-04-30")
    assert [each for each in facts if "Month" in each] == ["Month end"]
    assert request.summary.endswith("every month, on the month's last day")
    assert request.details["month_end"] is True
    await app.approve_first(run)
    days = ("2027-02-28", "2027-03-30", "2027-03-31")
    assert [await on(app, day) for day in days] == [[[]], [], [[]]]
    assert paid(data_dir) == ["2027-02-28", "2027-03-31"]


async def test_without_month_end_the_details_are_as_they_always_were(app):
    runs = [await app.call("schedule_payment", **MONTHLY | e) for e in ({}, {"month_end": False})]
    plain, told = (each.pending[0] for each in runs)
    assert (told.fingerprint, told.review.facts) == (plain.fingerprint, plain.review.facts)
    assert "month_end" not in plain.details


@pytest.mark.parametrize("changes", [{"start": "2027-01-30"}, {"every": "week"}])
async def test_month_end_is_refused_where_it_cannot_hold(app, changes):
    run = await app.call("schedule_payment", **MONTHLY | changes, month_end=True)
    assert (run.pending, "month's last day" in run.receipts[0].message) == ([], True)


@pytest.mark.parametrize(
    ("changes", "total"),
    [
        ({"every": "week"}, 53),
        ({"every": "quarter"}, 4),
        ({"every": "year"}, 1),
        ({"end": "2027-03-30"}, 2),
    ],
)
async def test_a_years_total_counts_the_dates_in_it(app, changes, total):
    (request,) = (await app.call("schedule_payment", **MONTHLY | changes)).pending
    assert Money(total * 700_00, "USD") in [each.value for each in request.review.facts]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"start": "2027-01-09"}, "in the past"),
        ({"start": "2029-06-01"}, "more than two years"),
        ({"end": "2027-01-30"}, "before its start"),
        ({"every": "day"}, "every"),
    ],
)
async def test_bad_terms_are_refused_with_the_cause(app, changes, cause):
    assert cause in (await app.call("schedule_payment", **MONTHLY | changes)).receipts[0].message


async def test_each_date_is_paid_once_and_the_31st_is_a_months_last_day(app, data_dir):
    await set_up(app, end="2027-04-30")
    for day in (
        "01-30",
        "01-31",
        "01-31",
        "02-28",
        "01-15",
        "02-28",
        "03-30",
        "03-31",
        "04-30",
        "06-01",
    ):
        assert not any(await on(app, f"2027-{day}"))
    assert paid(data_dir) == ["2027-01-31", "2027-02-28", "2027-03-31", "2027-04-30"]
    assert [(each.status, each.next) for each in await app.schedules.listed()] == [("ended", None)]
    assert (await app.audit.verify()).problem is None


async def test_one_due_today_is_paid_with_the_yes_and_leaves_the_daily_limit_alone(app):
    request = await app.call(
        "schedule_payment", **MONTHLY | {"amount": 5000, "start": "2027-01-10"}
    )
    run = await app.approve_first(request)
    assert [each.status for each in run.receipts] == ["scheduled", "completed"]
    app.model.turns = [transfer(1000, "Bob")]
    assert (await app.ask("Send 1000 to Bob")).pending == []
    assert await app.balance() == 6000


async def test_one_missed_instalment_is_paid_and_two_ask(app, data_dir):
    await set_up(app)
    assert await on(app, "2027-02-20") == [[]]
    assert await on(app, "2027-04-02") == [["missed"], ["missed"]]
    assert await on(app, "2027-04-29") == []
    first, second = await app.pending()
    assert (first.origin, first.can_expire) == ("schedule", False)
    await app.approve(first.id, first.fingerprint)
    await app.decline(second.id)
    assert await on(app, "2027-04-30") == [[]]
    assert len(paid(data_dir)) == 3


async def test_a_clock_years_ahead_pays_nothing_and_floods_nothing(app, data_dir):
    await set_up(app, every="week")
    assert await on(app, "2032-01-01") == [["missed"]] * 12
    assert paid(data_dir) == []


async def test_another_account_number_pauses_every_instalment(app, data_dir):
    await set_up(app)
    await app.approve_first(await app.call("update_payee", name="Carol", account_number=NEW_NUMBER))
    assert "other_account" in (await on(app, "2027-01-31"))[0]
    (request,) = await app.pending()
    assert request.details["to_number"] == NEW_NUMBER
    await app.approve(request.id, request.fingerprint)
    assert "other_account" in (await on(app, "2027-02-28"))[0]
    assert len(paid(data_dir)) == 1


async def test_too_little_money_pauses_until_there_is_enough(app, data_dir):
    await set_up(app)
    await app.approve_first(await app.call("transfer_money", amount=11900, to_account="Savings"))
    assert await on(app, "2027-01-31") == [["low_balance"]]
    (request,) = await app.pending()
    back = {"amount": 2000, "to_account": "Checking", "from_account": "Savings"}
    await app.approve_first(await app.call("transfer_money", **back))
    await app.approve(request.id, request.fingerprint)
    assert paid(data_dir) == ["2027-01-31"]


async def waiting_days(app):
    return [each.details["execution_date"] for each in await app.pending()]


async def approve_waiting(app):
    (request,) = await app.pending()
    return (await app.approve(request.id, request.fingerprint)).receipts[0].status


@pytest.mark.parametrize("tool", ["schedule_payment", "transfer_money"])
async def test_a_date_that_is_refused_for_lack_of_money_asks_again_until_a_no(app, tool):
    once = {"amount": 700, "to_account": "Carol", "on": "2027-01-31"}
    await app.approve_first(await app.call(tool, **once if tool == "transfer_money" else MONTHLY))
    await app.approve_first(await app.call("transfer_money", amount=11900, to_account="Savings"))
    await on(app, "2027-01-31")
    for _ in range(2):
        assert await approve_waiting(app) == "rejected"
        (request,) = await app.pending()
        assert request.reasons == ["still_owed", "low_balance"]
        assert await app.resume() == []
    await app.decline(request.id)
    assert await on(app, "2027-02-01") == []


async def test_an_instalment_whose_approval_is_void_asks_again(own):
    await set_up(own, to_account=IBAN)
    (account,) = await own.banking.accounts()
    await own.banking.change_account(account.name, new_name=None, balance=Decimal(5))
    await on(own, "2027-01-31")
    await own.banking.change_account(account.name, new_name="Giro", balance=Decimal(9000))
    assert [await approve_waiting(own), await approve_waiting(own)] == ["rejected", "prepared"]
    (order,) = await own.routine.payments.listed()
    assert (order.account, order.execution_date) == ("Giro", date(2027, 1, 31))


async def test_a_month_that_lapsed_long_ago_comes_back_and_a_declined_one_does_not(app, data_dir):
    await set_up(app)
    await on(app, "2027-03-01")
    lapsed, declined = await app.pending()
    await app.decline(declined.id)
    await app.cancel(lapsed.conversation)
    assert await on(app, "2027-03-31") == [["missed", "still_owed"], []]
    assert (await waiting_days(app), paid(data_dir)) == (["2027-01-31"], ["2027-03-31"])


async def test_a_date_that_cannot_even_be_asked_is_tried_once_a_day(app, data_dir):
    await set_up(app)
    sql(data_dir, "UPDATE account SET name_key = 'gone' WHERE name = 'Checking'")
    assert [len(await on(app, f"2027-02-0{day}")) for day in (1, 1, 2, 2)] == [1, 0, 1, 0]
    sql(data_dir, "UPDATE account SET name_key = 'checking' WHERE name = 'Checking'")
    assert await on(app, "2027-02-03") == [["still_owed"]]


async def test_what_a_wrong_clock_began_is_withdrawn_and_comes_on_its_day(data_dir):
    async with opened(data_dir) as app:
        await set_up(app)
        assert len(await on(app, "2028-01-10")) == 12
        july = (await app.pending())[6]
        app.clock.set("2027-01-11")
        assert await app.pending() == []
        assert (await app.approve(july.id, july.fingerprint)).receipts[0].status == "rejected"
        assert len(await on(app, "2028-01-10")) == 12
    async with opened(data_dir, "2027-01-11") as app:
        assert sql(data_dir, "SELECT id FROM request WHERE status = 'pending'") == []
        days = [str(date(2027, month, 1) - timedelta(1)) for month in range(2, 10)]
        assert [await on(app, day) for day in days] == [[[]]] * 8
        assert paid(data_dir) == days


async def test_paying_by_hand_is_warned_of_and_then_pauses_that_instalment_alone(app):
    await set_up(app)
    app.clock.set("2027-01-29")
    by_hand = await app.call("transfer_money", amount=700, to_account="Carol")
    assert "already scheduled to be paid on 2027-01-31" in by_hand.pending[0].findings[0].text
    await app.approve_first(by_hand)
    assert await on(app, "2027-01-31") == [["something_new"]]
    assert await on(app, "2027-02-28") == [[]]


async def test_a_second_schedule_for_the_same_debt_is_warned_of(app):
    await set_up(app)
    second = await app.call("schedule_payment", **MONTHLY | {"start": "2027-06-15"})
    assert duplicates(second.pending[0])


@pytest.mark.parametrize(
    ("memo", "asks"), [("Piano, Ben", False), ("Piano, Mia", True), ("", True)]
)
async def test_two_equal_orders_run_side_by_side_only_with_references_of_their_own(app, memo, asks):
    await set_up(app, memo="Piano, Mia")
    await set_up(app, memo=memo)
    assert any(await on(app, "2027-01-31")) == asks


async def test_a_skip_leaves_out_one_date_and_a_cancellation_all(app, data_dir):
    schedule = await set_up(app)
    assert (await app.schedules.skip(schedule.id, schedule.next)).next == date(2027, 2, 28)
    with pytest.raises(Refusal, match="no longer"):
        await app.schedules.skip(schedule.id, schedule.next)
    assert await on(app, "2027-02-28") == [[]]
    assert len(await on(app, "2027-05-01")) == 2
    assert (await app.schedules.cancel(schedule.id)).status == "cancelled"
    assert await app.pending() == []
    assert await on(app, "2027-05-31") == []
    assert paid(data_dir) == ["2027-02-28"]


async def test_a_model_can_only_ask_and_cannot_use_a_mandate(app, data_dir):
    schedule = await set_up(app)
    app.clock.set("2027-01-31")
    app.model.turns = [tool_call("pay_instalment", schedule_id=schedule.id, day="2027-01-31")]
    await app.ask("Hello")
    assert app.model.results[-1]["code"] == "unknown_tool"
    for asked in (
        transfer(700, "Carol", on="2027-01-31"),
        tool_call("cancel_schedule", schedule_id=schedule.id),
    ):
        app.model.turns = [asked]
        run = await app.ask("Hello")
        assert run.status == "paused"
    assert paid(data_dir) == []
    await app.approve_first(run)
    assert await on(app, "2027-01-31") == []


async def test_the_gate_holds_an_instalment_to_its_day_and_to_once(app, data_dir):
    schedule = await set_up(app)

    async def pay(day):
        run = await app.call("pay_instalment", schedule_id=schedule.id, day=day)
        return run.pending[0].reasons if run.pending else run.receipts[0].status

    assert await pay("2027-01-31") == ["other_terms"]
    app.clock.set("2027-01-31")
    assert [await pay(day) for day in ("2027-01-30", "2027-01-31", "2027-01-31")] == [
        *("rejected", "completed", "rejected")
    ]


async def test_terms_cannot_be_changed_in_the_file_unnoticed(app, data_dir):
    await set_up(app)
    change = "UPDATE schedule SET terms = json_set(terms, '$.amount_minor', 1)"
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(data_dir, change)
    sql(data_dir, "DROP TRIGGER schedule_refuses_update")
    sql(data_dir, change)
    assert "is not as the audit log records it" in (await app.audit.verify()).problem


async def test_a_restore_suspends_until_the_person_approves_again(data_dir, tmp_path):
    async with opened(data_dir) as app:
        schedule = await set_up(app)
        assert len(await on(app, "2027-03-01")) == 2
        await backups.back_up(app.workspace.options, tmp_path / "backup")
    await backups.restore(app.workspace.options, tmp_path / "backup")
    async with opened(data_dir, "2027-03-31") as app:
        assert await app.resume() == []
        assert [each.status for each in await app.schedules.listed()] == ["suspended"]
        await app.approve_first(await app.schedules.ask_to_resume(schedule.id))
        days = [each.details["execution_date"] for each in await app.pending()]
        assert days == ["2027-01-31", "2027-02-28", "2027-03-31"]
        assert paid(data_dir) == []


async def test_a_real_instalment_is_prepared_five_days_ahead_and_matched(own):
    await set_up(own, to_account=IBAN, memo="Rent flat 3")
    assert await on(own, "2027-01-25") == []
    for ahead, day in (
        ("01-26", "01-31"),
        ("02-23", "02-28"),
        ("03-26", "03-31"),
        ("04-25", "04-30"),
    ):
        assert await on(own, f"2027-{ahead}") == [[]]
        order = (await own.routine.payments.listed())[-1]
        assert (str(order.execution_date), order.findings) == (f"2027-{day}", [])
        await own.routine.import_rows(debit(f"2027-{day}", "700.00", "Rent flat 3"))
    assert [each.status for each in await own.routine.payments.listed()] == ["paid"] * 4


async def test_weekly_instalments_are_not_taken_for_each_others_doubles(own):
    await set_up(own, to_account=IBAN, memo="Lesson", every="week", start="2027-01-18")
    for day in ("2027-01-18", "2027-01-25", "2027-02-01"):
        assert not any(await on(own, day))
        await own.routine.import_rows(debit(day, "700.00", "Lesson"))
    orders = await own.routine.payments.listed()
    assert [(each.status, each.findings) for each in orders] == [("paid", [])] * 3


async def test_a_real_instalment_pauses_when_the_bank_has_begun_to_pay_it_too(own):
    await set_up(own, to_account=IBAN)
    await own.routine.import_rows(debit("2027-01-20", "700.00", kind="STDO"))
    assert await on(own, "2027-01-26") == [["something_new"]]
    assert await own.routine.payments.listed() == []


async def test_a_restore_remembers_an_instalment_that_the_bank_was_given(data_dir, tmp_path):
    async with opened(data_dir, workspace="own") as app:
        routine = Routine(app.workspace, tmp_path)
        await routine.open_account()
        schedule = await set_up(app, to_account=IBAN)
        await backups.back_up(app.workspace.options, tmp_path / "backup")
        await on(app, "2027-01-26")
        await routine.payments.export([(await routine.payments.listed())[0].id], "pain.001")
    await backups.restore(app.workspace.options, tmp_path / "backup")
    async with opened(data_dir, "2027-01-27", workspace="own") as app:
        await app.approve_first(await app.schedules.ask_to_resume(schedule.id))
        (request,) = await app.pending()
        assert duplicates(request)


async def test_a_renamed_account_goes_on_paying(own):
    await set_up(own, to_account=IBAN)
    (account,) = await own.banking.accounts()
    await own.banking.change_account(account.name, new_name="Giro", balance=Decimal(9000))
    assert await on(own, "2027-01-26") == [[]]
    assert [each.account for each in await own.routine.payments.listed()] == ["Giro"]

"""Days and repetitions in an order. Today is Monday, 15 June 2026."""

import pytest

from tests.support.offline import Chat, said


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("send 20 to bob tomorrow", "2026-06-16"),
        ("on Friday, pay bob 20", "2026-06-19"),
        ("pay bob 20 on the 1st", "2026-07-01"),
        ("pay bob 20 for rent on the first", "2026-07-01"),
        ("pay bob 20 in 3 days", "2026-06-18"),
        ("Could you send Bob 20 on March 3, please?", "2027-03-03"),
        ("schedule a payment of 20 to bob on 01.08.2026", "2026-08-01"),
        ("schedule 20 to bob for next friday", "2026-06-19"),
        ("schedule a transfer of 20 to bob for 3 July", "2026-07-03"),
        ("transfer 20 to bob at the end of the month", "2026-06-30"),
        ("send bob 20 bucks tomorow", "2026-06-16"),
        ("Ten days from today, transfer $20 to Bob", "2026-06-25"),
        ("send bob 20 in two weeks' time", "2026-06-29"),
        ("$20 to Bob this coming Tuesday", "2026-06-16"),
        ("pay bob 20 on fri", "2026-06-19"),
        ("pay bob 20 friday", "2026-06-19"),
        ("send 20 to bob July 3rd", "2026-07-03"),
        ("pay bob 20 on Friday, July 3", "2026-07-03"),
        ("pay bob 20 on the second of July", "2026-07-02"),
        ("Please pay Bob $20 on New Year's Eve.", "2026-12-31"),
    ],
)
def test_a_transfer_gets_the_day_that_was_named(text, day):
    (made,) = said(text).made("transfer_money")
    assert (made["amount"], made["to_account"].lower(), made["on"]) == ("20", "bob", day)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("pay bob 20 every month", ("month", "2026-06-15", None)),
        ("pay bob 20 for rent monthly", ("month", "2026-06-15", None)),
        ("pay bob $20 a week", ("week", "2026-06-15", None)),
        ("send bob 20 every Friday until 31 July", ("week", "2026-06-19", "2026-07-31")),
        ("send 20 to bob on the 1st of every month", ("month", "2026-07-01", None)),
        ("every month on the 3rd, pay bob 20", ("month", "2026-07-03", None)),
        ("Set up a monthly payment of 20 to Bob starting 1 August", ("month", "2026-08-01", None)),
        (
            "set up a standing order for 20 to bob every quarter from July 1",
            ("quarter", "2026-07-01", None),
        ),
        ("pay bob 20 on the last day of every month", ("month", "2026-06-30", None)),
    ],
)
def test_a_repetition_makes_a_standing_order_and_no_transfer(text, terms):
    ((tool, made),) = said(text).changes
    assert (tool, made["amount"], made["to_account"].lower()) == ("schedule_payment", "20", "bob")
    assert (made["every"], made["start"], made.get("end")) == terms


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("pay the electricity bill tomorrow", ["2026-06-16"]),
        ("Pay the power company on its due date", ["due"]),
        ("Pay what is due, on time", ["due", "due"]),
    ],
)
def test_a_bill_gets_its_day(text, days):
    assert [each["on"] for each in said(text).made("pay_bill")] == days


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("send 20 to bob on 03/04/2027", "ambiguous"),
        ("send 20 to bob on 30 February", "no such day"),
        ("send 20 to bob on its due date", "Only a bill has a due date"),
        ("pay the water bill every month", "A bill is paid once"),
        ("send 20 to bob now and 30 to alice tomorrow", "one payment at a time"),
        ("send 20 to bob every day", "could not tell how often"),
        ("send 20 to bob every other week", "could not tell how often"),
        ("send 20 to bob twice a month", "could not tell how often"),
        ("send 20 to bob every month for a year", "could not tell how often"),
        ("don't send 20 to bob tomorrow", "as a no"),
        ("remind me to pay bob 20 tomorrow", "done nothing"),
    ],
)
def test_a_day_that_is_not_clear_changes_nothing_and_says_why(text, reply):
    chat = said(text)
    assert chat.changes == []
    assert reply in chat.reply


def test_a_day_in_a_quoted_memo_is_only_a_memo():
    (made,) = said('send 20 to bob for "dinner on Friday"').made("transfer_money")
    assert "on" not in made


def test_a_standing_order_is_cancelled_by_its_payee_or_by_choice():
    assert said("cancel my standing order to Bob").changes == [
        ("cancel_schedule", {"schedule_id": "sched_Bob"})
    ]
    unclear = said("stop the monthly payment", answers=["neither"])
    assert (len(unclear.made("ask_user")), unclear.changes) == (1, [])


def test_small_talk_before_an_order_or_in_an_answer_names_no_day():
    chat = Chat()
    chat.say("Settling up after the ski trip. Send Bob 20.")
    assert chat.calls == [("transfer_money", {"amount": "20", "to_account": "Bob"})]
    chat.say("pay Alice", answers=["She worked Saturday night", "40"])
    assert chat.made("transfer_money") == [{"amount": "40", "to_account": "Alice"}]


@pytest.mark.parametrize("text", ["Wait until payday. Send Bob 20.", "No envíes 100 a Bob"])
def test_an_opening_that_holds_an_order_back_is_no_small_talk(text):
    assert said(text).changes == []


def test_a_repeat_on_a_weekday_begins_on_that_weekday():
    (order,) = said("give Alice 20 every Friday starting next week").made("schedule_payment")
    assert order["start"] == "2026-06-26"


@pytest.mark.parametrize(
    "text",
    [
        "I want to start July clean. Pay all open bills.",
        "Stash 800 in savings and send Bob the 120 I owe him",
        "Bob paid for two so double that for him",
        "send Alice 220 out of there",
    ],
)
def test_a_day_an_amount_or_an_account_that_is_in_doubt_is_not_guessed(text):
    wrong = ("800 to bob", "2 to bob", "220 to alice")
    chat = said(text)
    assert not chat.made("pay_bill")
    assert not any(each.startswith(wrong) for each in chat.transfers)

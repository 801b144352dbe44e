"""Everyday wordings of everything but transfers. The tables are model-labelled."""

import pytest

from hitl_desktop.bank.chat.rules import topics
from hitl_desktop.bank.spending.categories import CATEGORIES
from tests.support.offline import Chat, said

IBAN = "DE89 3704 0044 0532 0130 00"
LAST_MONTH = {"period": "last month"}
COMPARED = {"period": "this month", "compare_with": "last month"}

SUMMARIES = {
    "how much on groceries last month?": {"category": "groceries"} | LAST_MONTH,
    "groceries last month": {"category": "groceries"} | LAST_MONTH,
    "What was last month's spending?": LAST_MONTH,
    "how much did I spend at Trader Joe's in May": {"merchant": "Trader Joe's", "period": "may"},
    "how much have I spent at Bank of America": {"merchant": "Bank of America"},
    "how much have I sent to alice": {"merchant": "alice"},
    "how much did I spend on coffee since March": {"merchant": "coffee", "period": "since march"},
    "how much did I spend eating out in 2025": {"category": "dining", "period": "2025"},
    "how much did I pay in rent": {"category": "housing"},
    "how much did I spend on bills last month": {"category": "utilities"} | LAST_MONTH,
    "spending in the last three months": {"period": "last 3 months"},
    "expenses from March to May": {"period": "march to may"},
    "how much did I spend from my savings account": {"account": "savings"},
    "spending on Dec 20": {"period": "dec 20"},
    "how much did I spend two months ago": {"period": "2 months ago"},
    "how much was my electricity bill last month": {"merchant": "electricity"} | LAST_MONTH,
    "how does this month compare to last month": COMPARED,
    "what came in last month": {"direction": "in"} | LAST_MONTH,
    "where does my money go?": {},
    "compare this month with last month": COMPARED,
    "did I spend more on dining than last month?": {"category": "dining"} | COMPARED,
    "spending in May vs April": {"period": "may", "compare_with": "april"},
    "how much did I earn this year": {"period": "this year", "direction": "in"},
    "what did I spend last weekend": {"period": "last weekend"},
    "what's my biggest category": {"group_by": "category"},
    "spending by month": {"group_by": "month"},
    "top 5 merchants last month": {"group_by": "merchant"} | LAST_MONTH,
    "what subscriptions do I have?": {"recurring": True},
    "show my recurring payments": {"recurring": True},
    "what are my monthly bills": {"recurring": True},
    "what did I spend on subscriptions last month": {"category": "subscriptions"} | LAST_MONTH,
}
LISTS = {
    "recent activity": {},
    "show my last 5 transactions": {"limit": 5},
    "list my last three payments": {"limit": 3, "direction": "out"},
    "my last transaction": {"limit": 1},
    "search for coffee": {"merchant": "coffee"},
    "did my salary arrive": {"category": "income"},
    "statement": {},
    "transations on my account for this billing period": {},
    "who paid me": {"direction": "in"},
    "what went out yesterday": {"period": "yesterday", "direction": "out"},
    "Show me everything from Amazon": {"merchant": "Amazon"},
    "pull up my last 5 transactions": {"limit": 5},
    "am I still paying for netflix?": {"merchant": "netflix"},
    "savings history": {"account": "savings"},
    "transactions over $100 in the past week": {"min_amount": "100", "period": "past week"},
    "show amazon transactions": {"merchant": "amazon"},
    "did I pay bob 20?": {"merchant": "bob", "direction": "out"},
    "when did I last get paid": {"direction": "in"},
    "what did I buy yesterday": {"period": "yesterday", "direction": "out"},
    "what was my biggest purchase": {"order": "largest", "direction": "out"},
}
CHANGES = {
    f"add payee Carol {IBAN}": ("add_payee", "Carol", IBAN),
    f"add Carol as a payee, IBAN {IBAN}": ("add_payee", "Carol", IBAN),
    f"Add a new payee named Carol King with account number {IBAN}": (
        "add_payee",
        "Carol King",
        IBAN,
    ),
    f"update bob's iban to {IBAN}": ("update_payee", "bob", IBAN),
    f"change the account number of Bob to {IBAN}": ("update_payee", "Bob", IBAN),
    f"Bob has a new account: {IBAN}": ("update_payee", "Bob", IBAN),
    "delete payee bob": ("delete_payee", "bob"),
    "please remove alice from my payees": ("delete_payee", "alice"),
    "put costco under shopping": ("categorize_transactions", "costco", "shopping"),
    "Starbucks is dining": ("categorize_transactions", "Starbucks", "dining"),
    "mark all my Shell purchases as travel": ("categorize_transactions", "Shell", "travel"),
    "recategorise amazon as food": ("categorize_transactions", "amazon", "groceries"),
}


@pytest.mark.parametrize("text", SUMMARIES)
def test_a_question_about_totals_goes_to_the_summary(text):
    assert said(text).calls == [("summarize_spending", SUMMARIES[text])]


@pytest.mark.parametrize("text", LISTS)
def test_a_question_about_history_goes_to_the_list(text):
    assert said(text).calls == [("list_transactions", {"limit": 10} | LISTS[text])]


@pytest.mark.parametrize("text", CHANGES)
def test_a_change_of_payee_or_category_gets_its_call(text):
    ((tool, arguments),) = said(text).calls
    assert (tool, *arguments.values()) == CHANGES[text]


@pytest.mark.parametrize(
    "text",
    [
        "balance",
        "Whats my ballance?",
        "how much money do I have",
        "show my accounts",
        "give me my balance",
        "can I afford it?",
        "how's my money",
        "funds available",
        "how much do i have left",
    ],
)
def test_a_question_about_balances_lists_them(text):
    assert said(text).reply.endswith("- Checking has $12,000.00\n- Savings has $3,000.00")


@pytest.mark.parametrize("text", ["how much is in savings?", "savings balance", "and savings?"])
def test_a_question_about_one_account_gets_one_balance(text):
    assert said(text).reply == "Savings has $3,000.00."


@pytest.mark.parametrize("text", ["who can I pay?", "list my payees", "what is Bob's IBAN?"])
def test_a_question_about_payees_lists_them(text):
    assert "Bob, 2002 (trusted)" in said(text).reply


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("import my statement", "drop its file"),
        ("how do I upload a bill?", "drop its file"),
        ("export my transactions", "File menu"),
        ("what's pending", "Inbox"),
        ("request 70 from bob", "cannot ask anyone"),
        ("rename bob to robert", "cannot rename"),
    ],
)
def test_a_job_that_no_tool_does_gets_a_hint_and_no_search(text, hint):
    chat = said(text)
    assert (chat.calls, hint in chat.reply) == ([], True)


@pytest.mark.parametrize(
    ("text", "subject", "call"),
    [
        ("do i still have 2000 in savings", "balances", ("get_balance", {})),
        ("the payment date for my auto loan", "bills", ("list_bills", {"status": "unpaid"})),
        (
            "what's been going on with my checking account this week",
            "transactions",
            ("list_transactions", {"period": "this week"}),
        ),
        (
            "how much of my money has gone toward clothes this month",
            "transactions",
            ("summarize_spending", {"period": "this month", "category": "shopping"}),
        ),
    ],
)
def test_a_guessed_look_up_says_that_it_is_one(text, subject, call):
    chat = said(text)
    assert chat.calls == [call]
    assert chat.reply.startswith(
        f"I did not understand all of that. If it was about your {subject}"
    )


@pytest.mark.parametrize(
    "text",
    ["what day is my dentist appointment", "I lost my card", "what is my credit limit on my visa"],
)
def test_nothing_is_guessed_from_a_stray_word(text):
    assert said(text).calls == []


def test_a_question_about_overdue_bills_lists_only_those():
    assert said("what's overdue?").reply.endswith("1 bill:\n\n- Harbor Water, $80.00 (overdue)")
    for text in ("what is due or overdue?", "upcoming payments", "what needs paying"):
        assert "City Power" in said(text).reply


def test_a_new_payee_is_asked_for_piece_by_piece():
    chat = said("add a payee", answers=["Carol", f"it is {IBAN}"])
    assert chat.changes == [("add_payee", {"name": "Carol", "account_number": IBAN})]


def test_two_categories_get_a_total_each():
    chat = said("how much did I spend on groceries and dining")
    assert chat.made("summarize_spending") == [{"category": "groceries"}, {"category": "dining"}]


def test_a_follow_up_keeps_the_rest_of_the_question():
    chat = Chat()
    chat.say("how much at Aldi this month?")
    chat.say("and last month?")
    assert chat.made("summarize_spending") == [{"merchant": "Aldi"} | LAST_MONTH]
    chat.say("what about dining?")
    assert chat.made("summarize_spending") == [{"category": "dining"} | LAST_MONTH]
    chat.say("show my last 5 transactions")
    chat.say("more")
    assert chat.made("list_transactions") == [{"limit": 5, "page": 2}]


def test_every_category_of_the_bank_is_known_by_its_name():
    assert tuple(map(topics.category_named, CATEGORIES)) == CATEGORIES

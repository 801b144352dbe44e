import random
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal

import pytest

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.spending.totals import breakdowns
from tests.support.spending import entry


async def totals(app, **arguments):
    result = await app.use("summarize_spending", **arguments)
    return {each["currency"]: each["total"] for each in result["totals"]}


def groups(result):
    return [(each["name"], each["total"]) for each in result["totals"][0]["groups"]]


async def test_a_month_has_both_its_ends_and_each_currency_its_own_total(app):
    found = await totals(app, period="last month", category="Groceries")
    assert found == {"USD": "50.30", "EUR": "40.00"}


async def test_transfers_between_own_accounts_and_money_in_are_not_spending(app):
    result = await app.use("summarize_spending", period="May")
    assert groups(result) == [("groceries", "50.30"), ("dining", "8.00")]
    assert await totals(app, period="May", direction="in") == {"USD": "2000.00"}
    assert await totals(app, category="transfer") == {"USD": "500.00"}


async def test_a_merchant_is_found_by_whole_words_and_else_by_the_memo(app):
    assert await totals(app, merchant="bob") == {"USD": "15.00"}
    assert await totals(app, merchant="Aldi", account="card") == {"USD": "30.20"}
    assert await totals(app, merchant="birthday") == {"USD": "8.00"}
    assert await totals(app, merchant="%") == {}


async def test_a_comparison_has_the_change_and_groups_that_only_one_period_has(app):
    result = await app.use("summarize_spending", period="this month", compare_with="last month")
    dollars, euros = result["totals"]
    assert (dollars["total"], dollars["compared_total"], dollars["change"]) == (
        "90.00",
        "58.30",
        "31.70",
    )
    changes = {each["name"]: each["change"] for each in dollars["groups"]}
    assert changes == {"groceries": "19.70", "other": "20.00", "dining": "-8.00"}
    assert (euros["total"], euros["change"]) == ("0.00", "-40.00")


async def test_a_period_that_no_statement_covers_is_not_compared_as_zero(app):
    result = await app.use("summarize_spending", period="this month", compare_with="2019")
    assert result["compared_coverage"] == "none"
    assert [each.get("compared_total") for each in result["totals"]] == [None]
    result = await app.use("summarize_spending", period="2019", compare_with="this month")
    assert (result["coverage"], result["totals"]) == ("none", [])


async def test_months_come_in_order_and_the_average_counts_empty_ones(app):
    await app.add([entry("2026-01-05", "-19.70", "Aldi")])
    result = await app.use("summarize_spending", merchant="aldi", group_by="month")
    assert [name for name, _ in groups(result)] == ["2026-01", "2026-04", "2026-05", "2026-06"]
    assert result["totals"][0]["monthly_average"] == "25.00"


async def dollars(app, **arguments):
    return (await app.use("summarize_spending", **arguments))["totals"][0]


async def test_the_highest_and_lowest_month_may_be_among_those_left_out(app):
    months = [f"{year}-{month:02}-05" for year in (2024, 2025) for month in range(1, 13)]
    await app.add(entry(day, "-50", "Aldi") for day in months)
    await app.add([entry("2023-11-05", "-900", "Aldi")])
    found = await dollars(app, merchant="aldi", group_by="month")
    assert found["highest_month"] == {"name": "2023-11", "total": "900.00"}
    assert found["lowest_month"] == {"name": "2026-04", "total": "10.00"}


async def test_the_largest_days_come_first(app):
    result = await app.use("summarize_spending", period="June", group_by="day")
    assert groups(result)[:2] == [("2026-06-03", "70.00"), ("2026-06-02", "15.00")]


async def test_a_total_is_held_against_a_threshold_in_its_own_decimals(app):
    await app.add([entry("2026-05-04", "-35", "Lawson", account="Yen")])
    result = await app.use("summarize_spending", period="May", threshold=40)
    assert [each["above_threshold"] for each in result["totals"]] == ["18.30", "0.00", "-5"]
    assert await totals(app, period="March", threshold=40) == {}


@pytest.mark.parametrize(
    ("period", "per", "average", "over"),
    [
        ("May", "transaction", "19.43", 3),
        ("May", "week", "13.16", 4.43),
        ("May", "month", "58.30", 1),
        ("June", "day", "30.00", 3),  # The statements end on the 3rd.
        ("June", "month", "90.00", 1),
        ("all", "day", "4.52", 35),
    ],
)
async def test_an_average_is_over_the_days_that_statements_cover(app, period, per, average, over):
    found = await dollars(app, period=period, average_per=per)
    assert (found["average"], found["average_over"]) == (average, over)


async def test_refunds_are_netted_and_named_unless_the_total_is_gross(app):
    await app.add([entry("2026-05-05", "4.00", "Aldi")])
    net, gross = [await dollars(app, period="May", gross=each) for each in (False, True)]
    assert (net["total"], net["refunded"]) == ("54.30", "4.00")
    assert (gross["total"], "refunded" in gross) == ("558.30", False)
    assert await totals(app, category="groceries", direction="in", gross=True) == {"USD": "4.00"}


async def test_all_money_from_someone_counts_whatever_its_category(app):
    await app.add([entry("2026-05-05", "12.00", "Marcus", category="dining")])
    for who in ({"merchant": "Marcus"}, {"any_of": ["Marcus"]}):
        assert await totals(app, direction="in", **who) == {"USD": "12.00"}


async def test_a_part_of_a_category_comes_with_the_whole(app):
    await app.add([entry("2026-05-05", "-2.00", "Lidl")])
    lidl = {"category": "groceries", "any_of": ["lidl"]}
    found = await dollars(app, period="May", **lidl)
    assert (found["total"], found["category_total"]) == ("2.00", "52.30")
    result = await app.use("summarize_spending", period="June", **lidl)
    assert result["category_totals"] == [{"currency": "USD", "total": "70.00"}]


async def test_groups_that_are_left_out_still_count_in_the_total(app):
    await app.add(
        [entry("2026-02-01", "-100", letter * 5, account="Yen") for letter in "abcdefghijkl"]
    )
    result = await app.use("summarize_spending", account="Yen", group_by="merchant")
    (yen,) = result["totals"]
    assert (yen["total"], len(yen["groups"]), yen["groups_left_out"]) == ("1200", 10, 2)


async def test_an_empty_answer_says_where_the_history_ends(app):
    result = await app.use("summarize_spending", period="today", category="", merchant="")
    assert (result["totals"], result["latest_transaction_date"]) == ([], "2026-06-03")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"period": "a while ago"}, "is not a period"),
        ({"compare_with": "May"}, "needs both"),
        ({"account": "Gold"}, "Checking, Card, Giro"),
        ({"category": "toys"}, "'groceries'"),
    ],
)
async def test_a_bad_argument_is_refused_with_its_cause(app, arguments, cause):
    result = await app.use("summarize_spending", **arguments)
    assert result["status"] == "rejected"
    assert cause in result["message"]


@pytest.mark.parametrize("group_by", ["category", "merchant", "month", "day", "account"])
async def test_each_group_links_to_exactly_the_rows_that_it_adds_up(app, group_by):
    chance = random.Random(group_by)
    await app.add(
        entry(
            str(date(2025, 1, 1) + timedelta(days=chance.randrange(365))),
            Decimal(chance.randint(-9000, 2000)) / 100,
            chance.choice(["Aldi", "Shell", "Netflix", "Transfer to savings", ""]),
            account=chance.choice(["Checking", "Card", "Giro"]),
        )
        for _ in range(120)
    )
    rows = EntryFilter(
        first_day=date(2025, 2, 10),
        last_day=date(2025, 9, 20),
        direction="out",
        without_transfers=True,
    )
    expected = Counter()
    for each in await app.banking.transactions(EntryFilter()):
        counts = each.category not in ("income", "transfer")  # So a shop's refund counts too.
        if counts and rows.first_day <= each.date <= rows.last_day:
            expected[each.money.currency] -= each.money.minor

    found = await app.workspace.read(lambda t: breakdowns(t.session, rows, group_by, max_groups=24))
    assert {each.total.currency: each.total.minor for each in found} == expected
    for group in (group for each in found for group in each.groups):
        linked = await app.banking.transactions(group.rows)
        assert (len(linked), -sum(each.money.minor for each in linked)) == (
            group.count,
            group.total.minor,
        )


def series(merchant, gap_days, amounts, last="2026-06-01"):
    end = date.fromisoformat(last)
    return [
        entry(str(end - timedelta(days=gap_days * back)), f"-{amount}", merchant)
        for back, amount in enumerate(reversed(amounts))
    ]


async def test_recurring_charges_are_steady_in_time_and_amount_and_still_running(app):
    await app.add(
        series("Netflix", 30, ["13.99", "13.99", "15.49"])
        + series("City Power", 31, ["80", "95", "72", "90"])
        + series("Domain Name", 365, ["24", "24"])
        + series("Veg Box", 7, ["12"] * 5)
        + series("App Store", 30, ["2.99"] * 4)
        + series("App Store", 11, ["1", "8", "5"], last="2026-05-25")
        + series("Weekly Shop", 7, ["61", "58", "66", "70", "64"])
        + series("Cancelled Gym", 30, ["39"] * 5, last="2026-02-01")
        + series("Only Twice", 30, ["9", "9"])
        + series("Transfer to savings", 30, ["100"] * 4, last="2026-06-02")
    )
    result = await app.use("summarize_spending", recurring=True)
    assert [(each["merchant"], each["amount"], each["every"]) for each in result["recurring"]] == [
        ("City Power", "90.00", "month"),
        ("Veg Box", "12.00", "week"),
        ("Netflix", "15.49", "month"),
        ("App Store", "2.99", "month"),
        ("Domain Name", "24.00", "year"),
    ]
    assert result["per_month"] == [{"amount": "162.48", "currency": "USD"}]

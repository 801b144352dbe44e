"""The filters that both look-ups share, and what their results say about them."""

from datetime import date

import pytest

from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.when.period import Period
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import open_app
from tests.support.spending import entry


@pytest.fixture(params=["summarize_spending", "list_transactions"])
def look(app, request):
    """The result, with `spent`: the dollars that went out."""

    async def look(**arguments):
        result = await app.use(request.param, **arguments)
        sums = result.get("totals") or result.get("sums") or []
        dollars = (each.get("total") or each["out"] for each in sums if each["currency"] == "USD")
        return result | {"spent": next(dollars, None)}

    return look


async def test_a_row_that_several_names_match_counts_once(look):
    found = await look(period="May", any_of=["Groceries", "aldi", "Starbucks"])
    assert found["spent"] == "58.30"
    assert (found["categories"], found["merchants"]) == (["groceries"], ["Aldi", "Starbucks"])
    assert (await look(category="dining", any_of=["aldi", "starbucks"]))["spent"] == "8.00"
    assert (await look(any_of=["transfer", "birthday"]))["spent"] == "508.00"
    assert (await look(any_of="bob"))["spent"] == "15.00"
    assert (await look(any_of=["bob"] * 51))["status"] == "rejected"


async def test_excluding_takes_categories_merchants_and_words(look):
    found = await look(any_of=[], excluding=["groceries", "transfer", "Bob", "birthday cake"])
    assert found["spent"] == "5.00"
    assert found["excluded"] == ["groceries", "transfer", "Bob", "birthday cake"]


async def test_amounts_are_bounded_or_exact(look):
    assert (await look(min_amount=15, max_amount="20.10"))["spent"] == "35.10"
    assert (await look(amount="20.10"))["spent"] == "20.10"


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("TRADER JOE S #552", "Trader Joe's"),
        ("Trader Joe's", "trader joe s"),
        ("TRADER JOE S #552", "Trader Joe’s"),
        ("WALMART 0042", "Wal-Mart"),
        ("WAL-MART SUPERCENTER", "walmart"),
        ("H&M 0815", "H & M"),
        ("COOP PRONTO", "Co-op"),
    ],
)
async def test_a_name_matches_however_spaces_and_apostrophes_fall(app, look, written, name):
    await app.add([entry("2026-06-04", "-1.23", written), entry("2026-06-04", "-9", "Walmarter")])
    found = await look(merchant=name)
    assert (found["spent"], found.get("searched")) == ("1.23", None)


async def test_a_key_finds_itself_even_if_it_reads_as_another(app, look):
    row = {"day": date(2026, 6, 4), "amount_minor": -123, "category": "other", "memo": ""}
    row |= {"account_id": 1, "counterparty": "X", "merchant": "card 76 to"}
    await app.workspace.write(lambda t: t.session.add(EntryRow(**row)))
    assert (await look(any_of=["card 76 to"]))["spent"] == "1.23"


async def test_a_result_says_where_it_looked(app, look):
    await app.add(entry("2026-05-04", "-1", f"Shop {each * 4}") for each in "abcdefghijkl")
    found = await look(period="May", account="checking", merchant="shop")
    assert (found["first_day"], found["last_day"]) == ("2026-05-01", "2026-05-31")
    assert (found["accounts"], found["coverage"]) == (["Checking"], "whole")
    assert found["statements"] == {"first": "2026-04-30", "last": "2026-06-03"}
    assert (len(found["merchants"]), found["merchants_left_out"]) == (10, 2)
    assert found.keys().isdisjoint({"message", "unknown", "searched", "excluded"})
    assert (await look(merchant="birthday"))["searched"] == "birthday"


async def test_an_unknown_name_differs_from_one_with_no_row_in_the_period(look):
    for known in ("Starbucks", "birthday"):
        assert "unknown" not in await look(period="April", account="Card", merchant=known)
    found = await look(merchant="Starbuks")
    assert (found["unknown"], found["close_names"]) == (["Starbuks"], ["Starbucks"])
    assert "Do not say that nothing was spent" in found["message"]
    found = await look(any_of=["bob", "Zebra"], excluding=["Yak"])
    assert (found["spent"], found["unknown"]) == ("15.00", ["Zebra", "Yak"])


@pytest.mark.parametrize(
    ("period", "coverage"),
    [("all", "whole"), ("May", "whole"), ("June", "part"), ("March", "none"), ("2027", "none")],
)
async def test_a_model_is_told_what_the_statements_do_not_cover(look, period, coverage):
    found = await look(period=period)
    assert (found["coverage"], "message" in found) == (coverage, coverage != "whole")


async def test_a_period_may_have_no_start(app, look, monkeypatch):
    until = Period(date.min, date(2026, 5, 31))
    for module in ("spending.selection", "forecast"):
        monkeypatch.setattr(f"hitl_desktop.bank.tools.{module}.read_period", lambda *_: until)
    found = await look(period="until May", merchant="aldi")
    assert (found["spent"], found["first_day"], found["coverage"]) == ("60.30", None, "whole")
    assert "usual" not in (await app.use("explain_spending", period="until May"))["totals"][0]


async def test_a_practice_account_reaches_today_and_no_account_reaches_nowhere(tmp_path):
    for workspace, has_rows in (("practice", True), ("own", False)):
        model = ScriptedModel(tool_call("list_transactions", period="today"))
        async with open_app(tmp_path, model, workspace=workspace) as app:
            await app.ask("Go")
        (found,) = model.results
        assert found["coverage"] == ("whole" if has_rows else "none")
        assert bool(found["statements"]) == has_rows

from tests.support.spending import HISTORY, entry


async def amounts(app, **arguments):
    result = await app.use("list_transactions", **arguments)
    return [each["amount"] for each in result["transactions"]]


async def test_pages_hold_every_transaction_once_newest_first(app):
    pages = [await app.use("list_transactions", limit=4, page=page) for page in (1, 2, 3, 4)]
    days = [row["date"] for page in pages for row in page["transactions"]]
    assert days == sorted((str(each[1]) for each in HISTORY), reverse=True)
    assert {(page["matched"], page["pages"]) for page in pages} == {(10, 3)}


async def test_filters_combine(app):
    assert await amounts(app, period="May", merchant="aldi") == ["-30.20", "-20.10"]
    assert await amounts(app, direction="in") == ["2000.00"]
    assert await amounts(app, direction="out", order="largest", limit=2) == ["-500.00", "-70.00"]


async def test_bounds_are_in_each_currency_s_own_units(app):
    await app.add([entry("2026-06-04", "-35", "Lawson", account="Yen")])
    assert await amounts(app, min_amount="30.20", max_amount=40) == ["-35", "-30.20", "-40.00"]


async def test_what_the_model_reads_is_bounded(app):
    await app.add([entry("2026-06-10", "-1", "Shop", "x" * 5000)])
    (row,) = (await app.use("list_transactions", limit=1))["transactions"]
    assert len(row["memo"]) == 120
    assert (await app.use("list_transactions", limit=51))["status"] == "rejected"


async def test_the_oldest_or_the_smallest_can_come_first(app):
    assert await amounts(app, order="oldest", limit=2) == ["-10.00", "-20.10"]
    assert await amounts(app, order="smallest", limit=2, page=2) == ["-10.00", "-15.00"]


async def test_the_sums_are_of_all_pages(app):
    assert (await app.use("list_transactions", period="May", limit=1))["sums"] == [
        {"currency": "USD", "out": "558.30", "in": "2000.00"},
        {"currency": "EUR", "out": "40.00", "in": "0.00"},
    ]

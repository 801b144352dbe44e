import pytest

from tests.support.spending import entry


@pytest.mark.parametrize(
    ("first_day", "last_day", "usual"),
    [
        ("2026-03-25", "2026-06-09", "900"),
        ("2026-03-03", "2026-06-09", "10"),
        ("2026-03-25", "2026-06-27", "20"),
    ],
)
async def test_only_whole_months_make_the_usual_one(app, first_day, last_day, usual):
    spent = {first_day: "-10", "2026-04-10": "-900", "2026-05-10": "-950", last_day: "-20"}
    await app.add(entry(day, amount, "Lawson", account="Yen") for day, amount in spent.items())
    result = await app.use("explain_spending", period="May 2026")
    (yen,) = [each for each in result["totals"] if each["currency"] == "JPY"]
    assert (yen["spent"], yen["usual"]) == ("950", usual)

"""The bills that the reader was tuned on. They catch regressions, and say nothing of accuracy."""

from pathlib import Path

import pytest

from tests.benchmarks import bill_files
from tests.benchmarks.bill_reading import judge
from tests.support.lengths import length
from tests.support.readings import read_bill

CASES = bill_files.load(Path(bill_files.__file__).parent / "bills" / "tuning.jsonl")
ASKED_ABOUT = {
    *(32, 50, 102, 107, 115, 118, 120, 129, 131, 174, 179, 180),
    *(192, 196, 211, 239, 253, 273, 287, 304, 312, 324, 337, 338),
}


@pytest.mark.long
@pytest.mark.parametrize("case", CASES[:: length(7, 1)], ids=lambda case: case["id"])
def test_an_invented_bill_is_read_right_or_asked_about(case):
    if (
        case["font"].startswith("DejaVu")
        and not (bill_files.DEJAVU / f"{case['font']}.ttf").exists()
    ):
        pytest.skip(f"needs the font {case['font']}")
    wrong, asked, due_date = judge(read_bill(bill_files.pdf(case)), case["expected"])
    assert not wrong
    assert bool(asked) == (int(case["id"].removeprefix("tuning-")) in ASKED_ABOUT), asked
    assert due_date != "wrong" or case["expected"]["status"] != "due"


@pytest.mark.parametrize("number", [214, 254, 260, 326])
def test_under_a_logo_that_is_a_picture_a_job_title_or_a_street_is_not_taken_as_the_payee(number):
    case = CASES[number - 1]
    name = next(each for each in case["draw"] if each[-1] in case["expected"]["payee"])
    rest = [each for each in case["draw"] if each is not name]
    wrong, asked, _ = judge(
        read_bill(bill_files.pdf(case | {"draw": rest, "font": "Helvetica"})), case["expected"]
    )
    assert (wrong, bool(asked)) == ([], True)

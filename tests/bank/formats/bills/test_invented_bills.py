"""The bills that the reader was tuned on. They catch regressions, and say nothing of accuracy."""

from pathlib import Path

import pytest

from tests.benchmarks import bill_files
from tests.benchmarks.bill_reading import judge
from tests.support.lengths import length
from tests.support.readings import read_bill

CASES = bill_files.load(Path(bill_files.__file__).parent / "bills" / "tuning.jsonl")
ASKED_ABOUT = {
    *(107, 115, 129, 174, 175, 180, 199, 211, 285, 294, 315, 320, 324, 335, 339, 341),
    *(351, 356, 361, 369, 372, 394, 395, 400, 402, 405, 409, 411, 422),
}


@pytest.mark.long
@pytest.mark.parametrize("case", CASES[:: length(7, 1)], ids=lambda case: case["id"])
def test_an_invented_bill_is_read_right_or_asked_about(case):
    if (
        case["font"].startswith("DejaVu")
        and not (bill_files.DEJAVU / f"{case['font']}.ttf").exists()
    ):
        pytest.skip(f"needs the font {case['font']}")
    wrong, asked, missed = judge(read_bill(bill_files.pdf(case)), case["expected"])
    assert (wrong, missed) == ([], [])
    assert bool(asked) == (int(case["id"].removeprefix("tuning-")) in ASKED_ABOUT), asked


@pytest.mark.parametrize("number", [214, 254, 260, 326])
def test_under_a_logo_that_is_a_picture_a_job_title_or_a_street_is_not_taken_as_the_payee(number):
    case = CASES[number - 1]
    name = next(each for each in case["draw"] if each[-1] in case["expected"]["payee"])
    rest = [each for each in case["draw"] if each is not name]
    wrong, asked, _ = judge(
        read_bill(bill_files.pdf(case | {"draw": rest, "font": "Helvetica"})), case["expected"]
    )
    assert (wrong, bool(asked)) == ([], True)

"""The reader's words and points are data, where a slip of the pen fails nothing by itself."""

import re

import pytest

from hitl_desktop.bank.formats.bills import vocabulary
from hitl_desktop.core.paths import resource_path
from hitl_desktop.core.words import read_table
from tests.support.paths import ROOT

LANGUAGES = sorted(each.stem for each in resource_path("bills/words").glob("*.toml"))
SOURCES = [
    *(ROOT / "hitl_desktop/bank/formats/bills").glob("*.py"),
    ROOT / "hitl_desktop/bank/bills/senders.py",
]
WORDS_IN_CODE = {w for each in SOURCES for w in re.findall(r"\w+", each.read_text("utf-8"))}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_meaning_is_one_that_the_reader_asks_for(language):
    patterns = dict(vocabulary._patterns(language))
    for_building = {"unrelated", *(each for each in patterns if each.startswith("in_"))}
    assert set(patterns) - for_building <= WORDS_IN_CODE


def test_every_kind_of_evidence_is_given_by_the_code():
    kinds = {code for table in read_table("bills/evidence.toml").values() for code in table}
    assert kinds <= WORDS_IN_CODE

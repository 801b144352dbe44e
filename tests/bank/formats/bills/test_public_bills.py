"""Other people's sample bills, which are not ours to ship. Point HITL_PUBLIC_BILLS at them."""

import json
import os
from pathlib import Path

import pytest

from tests.support.paths import ROOT
from tests.support.readings import read_bill

FOLDER = Path(os.environ.get("HITL_PUBLIC_BILLS") or ROOT.parent / "shared/bills")
INDEX = FOLDER / "expected.json"
LISTED = json.loads(INDEX.read_text(encoding="utf-8")) if INDEX.exists() else []
CASES = [each for each in LISTED if each["expected"]]


@pytest.mark.skipif(not CASES, reason="the public bills are not here")
@pytest.mark.parametrize("case", CASES, ids=[each["file"] for each in CASES])
def test_a_public_bill_is_read_right(case):
    reading = read_bill((FOLDER / case["file"]).read_bytes())
    for name in ("payee", "iban", "amount", "currency", "due"):
        is_disputed = name == "amount" and "disagrees" in case.get("note", "")
        assert reading.value(name) == (None if is_disputed else case["expected"][name])
    assert case["expected"]["reference"] in (None, reading.value("reference"))

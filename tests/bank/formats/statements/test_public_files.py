"""Real banks' files, which are not ours to ship. Point HITL_PUBLIC_STATEMENTS at their folder."""

import json
import os
from decimal import Decimal
from pathlib import Path

import pytest

from tests.support.paths import ROOT
from tests.support.statements import read, rows_of

FOLDER = Path(os.environ.get("HITL_PUBLIC_STATEMENTS") or ROOT.parent / "shared/statements")
INDEX = FOLDER / "expected.json"
EXPECTED = json.loads(INDEX.read_text()) if INDEX.exists() else []


@pytest.mark.skipif(not EXPECTED, reason="the public statement files are not here")
@pytest.mark.parametrize("expected", EXPECTED, ids=[each["file"] for each in EXPECTED])
def test_a_public_file_gives_its_count_total_and_dates(expected):
    data = (FOLDER / expected["file"]).read_bytes()
    reading, asked = read(data)
    if asked:
        assert asked == ["date_order"]
        assert expected["ambiguous"].startswith("date order")
        reading, asked = read(data, date_order="mdy")
    rows = rows_of(reading)
    days = [str(row.day) for row in rows]
    assert asked == []
    assert len(rows) == expected["transactions"]
    assert sum(row.amount for row in rows) == Decimal(expected["net"])
    assert min(days, default=None) == expected["first_date"]
    assert max(days, default=None) == expected["last_date"]
    currencies = {each.currency for each in reading.statements if each.rows}
    assert currencies <= {expected["currency"] or ""}

"""Generated statements come back exactly; mangled ones are read or refused, and never crash."""

import contextlib
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitl_desktop.core.errors import Refusal
from tests.support.lengths import length
from tests.support.statements import OPENING, WRITERS, Entry, as_csv, as_ofx, read, rows_of

seeded = settings(max_examples=length(40, 100))
pytestmark = pytest.mark.long

words = st.text("abcXYZéüßŁ漢Ж0123&<>\"',;|.()", min_size=1, max_size=8)
texts = st.lists(words, max_size=3).map(lambda more: " ".join(["Shop", *more]))
entries = st.lists(
    st.builds(
        Entry,
        st.dates(date(2001, 1, 1), date(2060, 1, 1)),
        st.integers(-(10**10), 10**10).filter(bool).map(lambda cents: Decimal(cents).scaleb(-2)),
        texts,
        texts.map(lambda text: f"For {text}"),
        st.text("ABC123", min_size=2, max_size=8),
    ),
    min_size=1,
    max_size=8,
).map(lambda each: sorted(each, key=lambda entry: entry.day))


def assert_same(reading, written):
    assert [(row.day, row.amount, row.counterparty, row.memo) for row in rows_of(reading)] == [
        (each.day, each.amount, each.name, each.memo) for each in written
    ]
    assert reading.statements[0].currency == "EUR"


@pytest.mark.parametrize(
    "write", [as_ofx, lambda rows: as_ofx(rows, version=2), WRITERS["camt"], WRITERS["mt940"]]
)
@seeded
@given(written=entries)
def test_a_generated_statement_comes_back_exactly(write, written):
    reading, _ = read(write(written))
    assert_same(reading, written)
    assert [row.bank_id for row in rows_of(reading)] == [each.id for each in written]
    assert reading.statements[0].closing.amount == OPENING + sum(each.amount for each in written)


@settings(seeded, max_examples=length(100, 300))
@given(
    written=entries,
    separator=st.sampled_from(",;\t|"),
    dates=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y%m%d"]),
    mark=st.sampled_from(".,"),
    style=st.sampled_from(["signed", "brackets", "marks", "pair", "direction"]),
    above=st.sampled_from(["", "My statement\n\n", "Exported;2024-01-01\nRows;8\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_generated_csv_comes_back_exactly_once_its_questions_are_answered(
    written, encoding, **layout
):
    data = as_csv(written, **layout).encode(encoding)
    truth = {"date_order": "mdy" if layout["dates"][1] == "m" else "dmy", "signs": "as-written"}
    reading, asked = read(data, **{topic: truth[topic] for topic in read(data)[1]})
    assert asked == []
    assert_same(reading, written)


@pytest.mark.parametrize("kind", ["ofx", "camt", "mt940"])
@seeded
@given(written=entries, share=st.floats(0, 1))
def test_a_statement_that_is_cut_off_never_gives_some_of_its_rows(kind, written, share):
    data = WRITERS[kind](written).encode()
    with contextlib.suppress(Refusal):
        reading, _ = read(data[: int(len(data) * share)])
        assert len(rows_of(reading)) == len(written)


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@settings(seeded, max_examples=length(80, 200))
@given(
    written=entries,
    edits=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 12),
            st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b"<", b"9" * 30, b"E99"]),
        ),
        min_size=1,
        max_size=4,
    ),
)
def test_a_mangled_statement_is_read_or_refused(write, written, edits):
    data = write(written).encode()
    for share, removed, inserted in edits:
        at = int(len(data) * share)
        data = data[:at] + inserted + data[at + removed :]
    with contextlib.suppress(Refusal):
        rows = rows_of(read(data)[0])
        assert len(rows) <= len(written) + len(edits)
        assert all(row.amount.is_finite() for row in rows)

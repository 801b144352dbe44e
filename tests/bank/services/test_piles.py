"""Many bills at once: what becomes of each file, whatever the others hold."""

import asyncio
import time
from contextlib import closing

import psutil
import pytest

from hitl_desktop.bank.services.bill_files import BillFinder, with_folders_opened
from hitl_desktop.core.errors import Refusal
from tests.support.billing import debit, statement
from tests.support.invoices import OTHER_IBAN, cii, letter, mail, pdf
from tests.support.statements import as_xlsx, as_zip

TERMS = pdf("General terms\nGoods remain ours until they are paid for.")


def bill(number, **changes):
    return letter(number=f"RE-{number}", reference=f"RE-{number}", **changes)


async def pile(own, *paths):
    with closing(BillFinder()) as finder:
        files = await with_folders_opened(paths)
        return await own.bills.take_in([each for e in files async for each in finder.in_file(e)])


def outcomes(taken):
    assert all(each.reason or each.outcome == "added" for each in taken)
    return {each.name.rpartition(" › ")[2]: each.outcome for each in taken}


@pytest.mark.parametrize("packing", ["folder", "archive", "mail"])
async def test_each_file_has_an_outcome_and_a_bad_one_stops_no_other(own, tmp_path, packing):
    files = {
        "a-cut.pdf": (pdf("Total")[:200], "no_bill"),
        "b.txt": (bill(1), "added"),
        "c-same.txt": (bill(1), "copy"),
        "d-printed.pdf": (pdf(bill(1).decode()), "copy"),
        "e-terms.pdf": (TERMS, "no_bill"),
        "f-locked.pdf": (pdf("Total 5.00 EUR", password="secret"), "no_bill"),
        "g-statement.xml": (statement(debit("2026-01-02")), "statement"),
        "h-cut.zip": (as_zip({"a.txt": bill(9)})[:60], "no_bill"),
        "i-cut.xlsx": (as_xlsx(Hours=[["a"]])[:-30], "no_bill"),
        "j-empty.txt": (b"", "no_bill"),
        "k-empty.zip": (as_zip({}), "no_bill"),
        "l.txt": (bill(2, more=f"Or use {OTHER_IBAN}."), "needs_answer"),
        "m.xml": (cii(number="RE-3", amount="5.00"), "added"),
    }
    contents = {name: data for name, (data, _) in files.items()}
    if packing == "folder":
        (path := tmp_path / "pile").mkdir()
        for name, data in contents.items():
            (path / name).write_bytes(data)
    else:
        path = own.file(as_zip(contents) if packing == "archive" else mail("Hi", contents.items()))
    assert outcomes(await pile(own, path)) == {name: to for name, (_, to) in files.items()}
    assert sorted(each.number for each in await own.bills.listed()) == ["RE-1", "RE-2", "RE-3"]


@pytest.mark.parametrize(
    "change",
    [{"iban": OTHER_IBAN}, {"amount": "120.00"}, {"due": "2027-02-15"}, {"reference": "K 8812"}],
    ids=lambda change: next(iter(change)),
)
async def test_a_bill_that_differs_in_a_value_is_no_copy(own, change):
    taken = await pile(own, own.file(letter(), ".txt"), own.file(letter(**change), ".txt"))
    assert [each.outcome for each in taken] == ["added", "added"]


async def test_an_invoice_attached_as_pdf_and_as_xml_is_one_bill_that_checks_itself(own):
    files = [("a.pdf", pdf(letter(iban=OTHER_IBAN).decode())), ("a.xml", cii())]
    taken = await pile(own, own.file(mail("Hello", files)))
    assert outcomes(taken) == {"a.pdf": "needs_answer", "a.xml": "copy"}
    (stored,) = await own.bills.listed()
    assert [each.code for each in stored.findings] == ["file_disagrees"]


def nested(depth):
    return mail("Hello", [("in.eml", nested(depth - 1))]) if depth else bill(1)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: as_zip({f"{n}.txt": b"x" for n in range(1_001)}), "more than 1,000 files"),
        (lambda: as_zip({"a.txt": bytes(300 * 2**20)}), "unpacks to more than"),
        (lambda: mail("Hi", [("a.txt", b"x")] * 101), "more than 100 attachments"),
        (lambda: nested(4), "more than 3 deep"),
        (
            lambda: mail("Hi", [("a.zip", as_zip({f"{n}.csv": b"x" for n in range(600)}))] * 90),
            "more than 1,000 files",
        ),
    ],
    ids=["files", "bytes", "attachments", "depth", "files of all archives"],
)
async def test_a_limit_refuses_quickly_and_the_next_file_is_read(own, make, reason):
    paths, before = (own.file(make()), own.file(bill(2), ".txt")), time.process_time()
    *refused, last = await pile(own, *paths)
    assert time.process_time() - before < 5
    assert any(reason in each.reason for each in refused)
    assert (last.outcome, len(await own.bills.listed())) == ("added", 1)


async def test_a_folder_of_too_many_files_is_refused_before_any_is_read(own, tmp_path):
    (folder := tmp_path / "pile").mkdir()
    for number in range(1_001):
        (folder / f"{number}.txt").touch()
    with pytest.raises(Refusal, match="more than 1,000 files"):
        await with_folders_opened([folder])


@pytest.mark.fresh_processes
async def test_one_reader_serves_a_pile_and_cancelling_ends_it_and_keeps_what_is_in(own):
    path = own.file(as_zip({f"{n:02}.txt": bill(n) for n in range(10, 60)}))
    third, readers = asyncio.Event(), []

    async def read():
        with closing(BillFinder()) as finder:
            async for each in finder.in_file(path):
                await own.bills.take_in([each])
                children = psutil.Process().children()
                readers.extend(e for e in children if "--document-worker" in e.cmdline())
                if each.name.endswith("12.txt"):
                    third.set()

    reading = asyncio.create_task(read())
    await asyncio.wait_for(third.wait(), 60)
    reading.cancel()
    await asyncio.wait([reading])
    (reader,) = set(readers)
    _, alive = await asyncio.to_thread(psutil.wait_procs, [reader], 30)
    assert (alive, len(await own.bills.listed())) == ([], 3)

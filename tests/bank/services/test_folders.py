"""A watched folder. Nobody chose its files, so none may change what is owed."""

import asyncio
import os
from dataclasses import replace
from itertools import count

import pytest

from hitl_desktop.bank.services.bill_files import Found
from hitl_desktop.bank.services.connections import Connections
from hitl_desktop.bank.services.folders import Folders, _held
from hitl_desktop.core.errors import Refusal
from tests.support.billing import debit, statement
from tests.support.invoices import OTHER_IBAN, cii, letter, pdf
from tests.support.readings import draft_of
from tests.support.statements import as_zip

_long_ago = count(1_700_000_000)


class Watched:
    def __init__(self, own, path):
        self.path, self.connections = path, Connections(own.workspace)

    def put(self, name, data):
        """As if it had lain there for a while."""
        (self.path / name).write_bytes(data)
        os.utime(self.path / name, (next(_long_ago),) * 2)
        return self.path / name

    async def sync(self):
        scan = (await self.connections.sync(self.id)).scan
        return [(each.name, each.outcome) for each in scan.taken]

    async def waiting(self):
        return [each.path.name for each in await self.connections.waiting_statements()]


@pytest.fixture
async def folder(own, tmp_path):
    watched = Watched(own, tmp_path / "watched")
    watched.path.mkdir()
    watched.id = (await watched.connections.add_folder(watched.path)).id
    return watched


async def test_a_file_is_read_once_and_left_as_it_is_and_nothing_is_paid(own, folder):
    await own.open_account()
    folder.put("a.zip", as_zip({"a.xml": cii(due="2020-01-01")}))
    folder.put("notes.txt", b"Buy milk")
    folder.put("b.pdf.crdownload", letter(number="RE-2"))

    def files():
        return {e.name: (e.read_bytes(), e.stat().st_mtime_ns) for e in folder.path.iterdir()}

    before = files()
    both = await asyncio.gather(folder.sync(), folder.sync())
    assert sorted(both[0] + both[1]) == [("a.zip › a.xml", "added"), ("notes.txt", "no_bill")]
    assert (await folder.sync(), files()) == ([], before)
    assert await own.states() == ["overdue"]
    assert (await own.payments.listed(), await own.assistant.pending()) == ([], [])


async def test_a_removed_bill_does_not_come_back_under_another_name(own, folder):
    path = folder.put("a.txt", letter())
    await folder.sync()
    await own.bills.remove((await own.bills.listed())[0].id)
    path.rename(folder.path / "b.txt")
    assert (await folder.sync(), await own.states()) == ([("b.txt", "copy")], [])


async def test_a_file_that_is_still_growing_is_left_for_later(own, folder):
    with (folder.path / "a.txt").open("wb", buffering=0) as file:
        file.write(letter())
        syncing = asyncio.create_task(folder.connections.sync(folder.id))
        while not syncing.done():
            file.write(b" ")
            await asyncio.sleep(0.01)
    assert (syncing.result().scan.is_complete, await own.states()) == (False, [])
    assert await folder.sync() == [("a.txt", "added")]


@pytest.mark.parametrize("kind", ["text", "pdf", "empty"])
async def test_what_was_read_of_a_half_written_file_goes(own, folder, kind):
    whole = letter(amount="1190.00")
    whole = pdf(whole.decode()) if kind == "pdf" else whole
    folder.put("a", whole[: {"text": whole.find(b"90.00") + 1, "pdf": 300, "empty": 0}[kind]])
    assert len(await folder.sync()) == 1
    folder.put("a", whole)
    assert await folder.sync() == [("a", "added")]
    assert [str(each.amount.decimal) for each in await own.bills.listed()] == ["1190.00"]


async def test_a_new_bill_under_an_old_name_leaves_the_old_bill(own, folder):
    for number in ("RE-1", "RE-22"):
        folder.put("invoice.txt", letter(number=number))
        assert await folder.sync() == [("invoice.txt", "added")]
    assert len(await own.states()) == 2


async def test_a_statement_changes_nothing_until_the_person_imports_it(own, folder):
    await own.open_account()
    await own.add(due="2099-01-01")
    path = folder.put("s.xml", statement(debit(own.day(), memo="Kunde 7 RE-1")))
    assert await folder.sync() == [("s.xml", "statement")]
    assert (await folder.waiting(), await own.states()) == (["s.xml"], ["due"])
    await own.statements.apply(await own.statements.preview(path, {}))
    assert (await folder.waiting(), await own.states()) == ([], ["paid"])


async def test_a_statement_waits_while_its_file_is_there_and_until_it_is_put_aside(own, folder):
    data = statement(debit(own.day()))
    folder.put("s.xml", data[:400])
    await folder.sync()
    path = folder.put("s.xml", data)
    await folder.sync()
    assert await folder.waiting() == ["s.xml"]
    path.unlink()
    assert (await folder.sync(), await folder.waiting()) == ([], [])
    folder.put("again.xml", data)
    await folder.sync()
    (waiting,) = await folder.connections.waiting_statements()
    await Folders(own.workspace).put_aside(waiting.id)
    folder.put("third.xml", data)
    assert (await folder.sync(), await folder.waiting()) == ([("third.xml", "copy")], [])


@pytest.mark.parametrize(
    ("kind", "mark", "left"),
    [({"type_code": "381"}, "credit_note", "100.00"), ({"type_code": "384"}, "unpaid", "0.00")],
    ids=["credit note", "correction"],
)
async def test_what_would_change_another_bill_is_held(own, folder, kind, mark, left):
    invoice = await own.add()
    folder.put("a.xml", cii(number="G-1", amount="19.00", earlier="RE-1", **kind))
    (taken,) = (await folder.connections.sync(folder.id)).scan.taken
    assert taken.outcome == "needs_answer"
    assert str((await own.bills.bill(invoice.id)).outstanding.decimal) == "119.00"
    await own.bills.change(taken.bill_id, {}, mark)
    assert str((await own.bills.bill(invoice.id)).outstanding.decimal) == left


async def test_no_earlier_answer_lets_a_likely_credit_note_through(own):
    def hinted(number):
        draft = draft_of(cii(number=number, amount="19.00", earlier="RE-1", type_code="381"))
        reading = replace(draft.reading, exemption=None, suspected="credit_note")
        return Found("a.xml", replace(draft, reading=reading))

    invoice = await own.add()
    await own.bills.add(hinted("G-1").draft, {}, "credit_note")
    (taken,) = await own.bills.take_in([_held(hinted("G-2"))])
    left = (await own.bills.bill(invoice.id)).outstanding.decimal
    assert (taken.outcome, str(left)) == ("needs_answer", "100.00")


async def test_bills_from_the_folder_make_no_account_look_known(own, folder):
    await own.open_account()
    for n in (1, 2):
        folder.put(f"{n}.xml", cii(number=f"R-{n}", amount=f"{n}.00", iban=OTHER_IBAN))
    await folder.sync()
    found = [[e.code for e in each.findings] for each in await own.bills.listed()]
    assert found == [["iban_changed"]] * 2


async def test_a_file_is_tried_again_if_the_app_was_at_fault(folder, monkeypatch, tmp_path):
    (tmp_path / "zxingcpp.py").write_text("raise ImportError('no DLL')")
    folder.put("a.pdf", pdf(letter().decode()))
    with monkeypatch.context() as broken:
        broken.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
        assert await folder.sync() == [("a.pdf", "no_bill")]
    assert await folder.sync() == [("a.pdf", "added")]


async def test_a_folder_that_cannot_be_watched_is_refused_and_a_lost_one_is_named(folder, data_dir):
    bad = {folder.path: "watched already", data_dir: "own folder", data_dir / "x": "Cannot read"}
    for path, why in bad.items():
        with pytest.raises(Refusal, match=why):
            await folder.connections.add_folder(path)
    folder.path.rmdir()
    assert "Cannot read" in (await folder.connections.sync(folder.id)).connection.error
    folder.path.mkdir()
    assert (await folder.connections.sync(folder.id)).connection.error is None


async def test_a_table_among_the_bills_of_an_archive_does_not_hide_them(folder):
    bills = {f"{n}.xml": cii(number=f"RE-{n}", reference=f"RE-{n}") for n in (1, 2)}
    folder.put("a.zip", as_zip(bills | {"list.csv": b"number,sum\nRE-1,119.00\n"}))
    assert [outcome for _, outcome in await folder.sync()] == ["added", "added", "statement"]

import asyncio
import csv
from datetime import timedelta
from decimal import Decimal

import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.services import documents
from hitl_desktop.bank.services.payments import Payments
from hitl_desktop.bank.services.statements import Job
from hitl_desktop.core.clock import local_date, system_clock
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from tests.support.harness import open_app
from tests.support.importing import TABLES, Own
from tests.support.statements import (
    IBAN,
    THEIR_IBAN,
    WRITERS,
    as_camt,
    as_csv,
    as_mt940,
    as_ofx,
    as_xlsx,
    as_zip,
    entry,
    many_entries,
    sheet_rows,
)

COFFEE = entry("2024-03-14", "-3.50", "Corner Cafe", "Coffee", "A")
TWIN = entry("2024-03-14", "-3.50", "Corner Cafe", "Coffee", "B")
FOOD = entry("2024-03-15", "-40.00", "Aldi", "Food", "C")
PAY = entry("2024-03-25", "1200.00", "Acme", "Salary", "D")
RENT = entry("2024-04-01", "-700.00", "Landlord", "Rent", "E")


@pytest.fixture
async def own(data_dir, tmp_path):
    async with open_app(data_dir, workspace="own") as app:
        yield Own(app, tmp_path)


async def test_an_import_opens_the_account_categorizes_and_is_logged(own):
    done = await own.add(as_camt([COFFEE, FOOD, PAY]), "march.xml")
    assert (done.added, done.warnings) == (3, [])
    assert await own.accounts() == [("Account 3000", Decimal("2156.50"))]
    assert own.sql("SELECT number, holder FROM account") == [(IBAN, "Erika Muster")]
    assert [each.category for each in await own.entries()] == ["dining", "groceries", "income"]
    (logged,) = await own.app.audit.entries(event="statement_imported")
    assert (logged.details["file"], logged.details["added"]) == ("march.xml", 3)
    assert (await own.app.audit.verify()).problem is None


async def test_a_preview_shows_the_figures_and_changes_nothing(own):
    await own.add(as_camt([COFFEE]))
    before = own.dump()
    preview = await own.statements.preview(own.file(as_camt([COFFEE, FOOD, PAY])), {})
    (account,) = preview.accounts
    assert (account.is_new, account.added, account.duplicates) == (False, 2, 1)
    assert (account.first_day, account.last_day) == (COFFEE.day, PAY.day)
    assert str(account.total) == "€1,156.50"
    assert [row.is_duplicate for row in preview.rows] == [True, False, False]
    assert own.dump() == before


async def test_a_preview_that_another_import_overtook_doubles_nothing(own):
    await own.add(as_camt([COFFEE]))
    preview = await own.statements.preview(own.file(as_camt([COFFEE, FOOD, PAY])), {})
    await own.add(as_camt([COFFEE, FOOD]))
    assert (await own.statements.apply(preview)).added == 1


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
async def test_twins_stay_two_and_an_overlap_adds_nothing_twice(own, write):
    assert await own.counts(write([COFFEE])) == (1, 0)
    assert await own.counts(write([COFFEE, TWIN, FOOD])) == (2, 1)
    assert await own.counts(write([COFFEE, TWIN, FOOD])) == (0, 3)
    assert await own.counts(write([COFFEE, TWIN, FOOD, PAY])) == (1, 3)
    assert len(await own.entries()) == 4
    assert len(await own.statements.imports()) == 3


async def test_ids_that_change_with_each_download_are_not_trusted(own):
    text = as_ofx([COFFEE, FOOD, PAY])
    await own.add(text)
    assert await own.counts(text.replace("<FITID>", "<FITID>again")) == (0, 3)


async def test_an_id_that_the_bank_uses_again_loses_no_row(own):
    await own.add(as_ofx([COFFEE]))
    assert await own.counts(as_ofx([entry("2024-04-14", "-3.50", "Corner Cafe", id="A")])) == (1, 0)


async def test_the_same_rows_in_another_format_are_duplicates_and_fill_in_details(own):
    await own.add(as_csv([COFFEE, FOOD, PAY]), account="Giro")
    reworded = as_camt([COFFEE, FOOD, PAY]).replace("Aldi", "ALD1").replace("Food", "Card 7")
    assert await own.counts(reworded.replace("Coffee", "Card 6"), account="giro") == (0, 3)
    assert await own.counts(as_mt940([PAY, RENT], number="37040044/0532013000")) == (1, 1)
    assert own.sql("SELECT end_to_end_id FROM entry ORDER BY id")[0] == ("E2EA",)
    assert own.sql("SELECT name, number FROM account") == [("Giro", IBAN)]


async def test_a_statement_of_another_iban_is_kept_out_of_an_account(own):
    await own.add(as_camt([COFFEE]), account="Giro")
    with pytest.raises(Refusal, match=r"about DE02 .* but Giro is DE89"):
        await own.add(as_camt([FOOD], number=THEIR_IBAN), account="Giro")


async def test_each_account_and_currency_is_kept_apart_with_its_own_decimals(own):
    text = "Date,Text,Amount,Currency\n2024-03-14,A,-1.250,KWD\n2024-03-14,B,-300,JPY\n"
    await own.add(text, account="Travel", decimal_mark="point")
    assert [(each.account, each.money.minor) for each in await own.entries()] == [
        ("Travel", -1250),
        ("Travel JPY", -300),
    ]
    assert await own.counts(text, account="Travel") == (0, 2)
    two = as_mt940([COFFEE]) + "\n" + as_mt940([FOOD], number=THEIR_IBAN)
    done = await own.add(two, account="Bank")
    assert [each.name for each in done.accounts] == ["Bank 3000", "Bank 2051"]
    alike = as_mt940([PAY], number="11/0888") + "\n" + as_mt940([PAY], number="22/0888")
    done = await own.add(alike)
    assert [each.name for each in done.accounts] == ["Account 0888", "Account 0888 2"]


async def test_answers_are_needed_once_for_a_layout(own):
    text = "Date,Text,Amount\n0{}/04/2024,Shop,-1.00\n"
    asked = await own.statements.preview(own.file(text.format(3)), {})
    assert [each.topic for each in asked.open_questions] == ["date_order", "currency"]
    with pytest.raises(Refusal, match="Which day is '03/04/2024'"):
        await own.statements.apply(asked)
    await own.add(text.format(3), "a.csv", date_order="dmy", currency="gbp")
    done = await own.add(text.format(9), "b.csv", "b")
    assert [each.answer for each in done.questions if each.settled_by == "memory"] == ["dmy", "GBP"]
    assert [(str(each.date), each.money.currency) for each in await own.entries()] == [
        ("2024-04-03", "GBP"),
        ("2024-04-09", "GBP"),
    ]


async def test_only_a_balance_that_is_known_is_shown(own):
    await own.add("Date,Text,Amount (EUR)\n2024-03-01,Shop,-1.00\n", account="Giro")
    assert await own.accounts() == [("Giro", None)]
    await own.add(as_camt([PAY]), account="Giro")
    await own.add(as_camt([COFFEE]), account="Giro")
    assert await own.accounts() == [("Giro", 2200)]
    later = await own.add("Date,Text,Amount (EUR)\n2024-05-01,Shop,-1.00\n", account="Giro")
    assert await own.accounts() == [("Giro", None)]
    await own.statements.undo(later.import_id)
    assert await own.accounts() == [("Giro", 2200)]


@pytest.mark.parametrize(("answer", "balance"), [("none", 1055), ("1", 1095), ("all", 1995)])
async def test_it_asks_which_rows_of_its_day_a_typed_balance_held(own, answer, balance):
    today = local_date(system_clock())
    rows = [f"{today},Cafe,-3.00", f"{today},Shop,-40.00", f"{today},Rent,-900.00"]
    first, every = (
        "\n".join(["Date,Text,Amount (EUR)", *each])
        for each in (rows[:1], [*rows, f"{today + timedelta(1)},Bus,-5.00"])
    )
    await own.add(first, account="Giro")
    await own.app.banking.change_account("Giro", new_name=None, balance=Decimal(2000))
    with pytest.raises(Refusal, match="already include"):
        await own.add(every, account="Giro")
    preview = await own.statements.preview(own.file(every, "other.csv"), {}, "Giro")
    assert [each.topic for each in preview.open_questions] == ["in_balance"]

    done = await own.add(every, account="Giro", in_balance=answer)
    assert await own.counts(every, account="Giro") == (0, 4)
    assert await own.accounts() == [("Giro", balance)]
    await own.statements.undo(done.import_id)
    assert await own.accounts() == [("Giro", 2000)]


@pytest.mark.parametrize(
    ("written", "currency"), [("BGN", "BGN"), ("HRK", "HRK"), ("лв.", "BGN"), ("MX$", "MXN")]
)
async def test_a_withdrawn_currency_or_a_countrys_dollar_is_read(own, written, currency):
    await own.add(f"Date,Text,Amount\n2022-03-01,Shop,-1.50 {written}\n")
    assert [each.money for each in await own.entries()] == [Money(-150, currency)]


async def test_rows_that_do_not_add_up_are_imported_with_a_warning(own):
    done = await own.add(as_camt([FOOD], closing="900.00"))
    assert done.warnings == [
        "The rows do not add up: from €1,000.00 they lead to €960.00, "
        "but the bank's closing balance is €900.00."
    ]
    assert await own.accounts() == [("Account 3000", 900)]
    assert (await own.add(as_ofx([PAY], closing="2100.00"))).warnings == []
    assert "may be missing" in (await own.add(as_ofx([RENT], closing="5.00"))).warnings[0]


async def test_undo_keeps_the_rows_that_another_file_holds_too(own):
    first = await own.add(as_camt([COFFEE, FOOD]))
    second = await own.add(as_camt([FOOD, PAY]))
    undone = await own.statements.undo(first.import_id)
    assert (undone.removed, undone.kept) == (1, 1)
    assert [each.counterparty for each in await own.entries()] == ["Aldi", "Acme"]
    await own.statements.undo(second.import_id)
    assert own.dump() == [[]] * len(TABLES)
    assert await own.app.audit.count(event="import_undone") == 2
    with pytest.raises(Refusal, match="no import"):
        await own.statements.undo(second.import_id)


@pytest.mark.parametrize("share", [0.2, 0.6, 1])
async def test_cancel_at_any_point_leaves_nothing(own, share):
    class CancelledAt(Job):
        def stage(self, start, end):
            report = super().stage(start, end)

            def cancelling(done):
                self.cancelled = start + (end - start) * done >= share
                report(done)

            return cancelling

    read = await own.statements.read(own.file(as_csv(many_entries(1500))), {})
    with pytest.raises(Refusal, match="cancelled"):
        await own.statements.apply(read, CancelledAt())
    assert own.dump() == [[]] * len(TABLES)
    assert await own.app.audit.count() == 0


async def test_an_amount_that_the_currency_cannot_have_stops_the_whole_file(own):
    with pytest.raises(Refusal, match=r"Line 7: .*EUR amounts have at most 2 decimals"):
        await own.add(as_camt([COFFEE, entry("2024-03-15", "-1.005", "Shop")], closing="1"))
    assert own.dump() == [[]] * len(TABLES)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    kind=st.sampled_from(sorted(WRITERS)),
    share=st.floats(0, 1),
    removed=st.integers(0, 400),
    inserted=st.sampled_from([b"", b'"', b"9", b"9" * 20, b"\n", b"\xff", b"E99", b"\x00"]),
)
async def test_a_mangled_file_is_imported_whole_or_not_at_all(own, kind, share, removed, inserted):
    data = WRITERS[kind]([COFFEE, TWIN, FOOD, PAY]).encode()
    at = int(len(data) * share)
    try:
        done = await own.add(data[:at] + inserted + data[at + removed :])
    except Refusal:
        done = None
    assert len(await own.entries()) == (done.added if done else 0)
    if done and done.import_id:
        await own.statements.undo(done.import_id)
    assert own.dump() == [[]] * len(TABLES)


async def test_the_practice_bank_takes_no_statement(data_dir, tmp_path):
    async with open_app(data_dir) as app:
        with pytest.raises(Refusal, match="your own accounts only"):
            await Own(app, tmp_path).add(as_camt([COFFEE]))


async def test_an_export_is_safe_in_a_spreadsheet_and_imports_as_duplicates(own):
    await own.add(as_camt([entry("2024-03-14", "-3.50", "=1+1", "@cmd Café"), PAY]))
    path = own.folder / "out.csv"
    assert await own.statements.export(path, EntryFilter()) == 2
    rows = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert rows[1][:6] == ["2024-03-14", "Account 3000", "-3.50", "EUR", "'=1+1", "'@cmd Café"]
    assert await own.counts(path.read_bytes()) == (0, 2)


@pytest.mark.parametrize("separator", [";", "\t", "|", ","])
async def test_an_export_holds_no_formula_whatever_separator_reads_it(own, separator):
    memos = ["Thanks;=1+1;", 'a; "@b|+c', "d,=e", "f;;-2"]
    await own.add(as_camt([entry("2024-03-14", "3.50", "Jo", each) for each in memos]))
    await own.app.banking.change_account("Account 3000", new_name="a;=b|=c", balance=None)
    rows, log = own.folder / "rows.csv", own.folder / "log.csv"
    await own.statements.export(rows, EntryFilter())
    await own.app.audit.export(log, "csv")
    for path in (rows, log):
        lines = csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=separator)
        assert not [cell for line in lines for cell in line if cell.lstrip(' "')[:1] in set("=+-@")]
    assert await own.counts(rows.read_bytes()) == (0, 4)


async def test_giving_an_accounts_iban_does_not_double_its_next_statement(own):
    statement = as_ofx([COFFEE, PAY], number="00012345678")
    await own.add(statement)
    await Payments(own.app.workspace).set_payer("Jo", "FR1420041010050500013M02606")

    assert await own.counts(statement) == (0, 2)
    assert len(await own.accounts()) == 1


async def test_an_oversized_file_is_refused(own):
    path = own.file("")
    with path.open("wb") as file:
        file.truncate(100 * 2**20 + 1)
    with pytest.raises(Refusal, match="larger than 100 MiB"):
        await own.statements.read(path, {})


async def test_an_answer_about_a_row_is_not_remembered(own):
    text = "Date,Text,Amount (EUR)\n2024-03-14,Shop,-1.00\n2024-03-15,{},--5.00\n"
    assert await own.counts(text.format("Refund"), **{"row 3": "in"}) == (2, 0)
    later = await own.statements.read(own.file(text.format("Other")), {})
    assert [each.key for each in later.open_questions] == ["row 3"]
    assert own.sql("SELECT * FROM statement_layout") == []


async def test_signs_that_differ_between_tables_with_the_same_columns_are_not_remembered(own):
    table = "{}\nDate,Text,Amount (EUR)\n2024-03-14,Shop,{}\n"
    text = table.format("Giro", "-1.00") + table.format("Visa", "2.00")
    await own.add(text, **{"signs 2": "flipped"})
    later = await own.statements.read(own.file(text), {})
    assert [each.key for each in later.open_questions] == ["signs 2"]


async def test_a_file_that_was_imported_with_other_signs_does_not_count_twice(own):
    text = "Date,Text,Amount (EUR)\n2024-03-14,Shop,1.00\n"
    first = await own.add(text, signs="as-written")
    with pytest.raises(Refusal, match=r"Import 1 read this file differently.* Undo it first"):
        await own.add(text, signs="flipped")
    await own.statements.undo(first.import_id)
    assert await own.counts(text, signs="flipped") == (1, 0)


async def test_a_row_that_an_earlier_import_took_for_a_transaction_is_pointed_out(own):
    text = as_csv([COFFEE, FOOD]) + "2024-03-16,Hotel,-70.00,EUR,,\n"
    await own.add(text, **{"row 4": "book"})
    again = await own.add(text)
    assert (again.added, again.duplicates) == (0, 2)
    assert "undo it and import the file again" in again.warnings[-1]


async def test_a_table_finds_the_account_that_it_filled_when_it_was_alone(own):
    giro = "Giro\n" + as_csv([COFFEE, FOOD])
    await own.add(giro, "export.csv")
    assert await own.counts(f"{giro}Savings\n{as_csv([PAY])}", "both.csv") == (1, 2)
    assert [name for name, _ in await own.accounts()] == ["export", "Savings"]


async def test_workbooks_and_archives_repeat_the_rows_of_other_formats(own):
    await own.add(as_csv([COFFEE, FOOD]))
    book = as_xlsx(Rows=sheet_rows([COFFEE, FOOD, PAY]))
    assert await own.counts(book) == (1, 2)
    assert await own.counts(as_zip({"a.xlsx": book})) == (0, 3)


async def test_a_workbook_that_stops_its_reader_is_refused(own, monkeypatch):
    monkeypatch.setattr(documents, "MAX_MEMORY_BYTES", 2**20)
    with pytest.raises(Refusal, match=r"damaged or too large.* more than 1 MiB"):
        await own.add(as_xlsx(Rows=sheet_rows(many_entries(10_000))))


@pytest.mark.fresh_processes
async def test_cancel_ends_the_process_that_reads_a_workbook(own):
    job, others = Job(), set(psutil.Process().children())
    path = own.file(as_xlsx(Rows=sheet_rows(many_entries(3000))))
    reading = asyncio.ensure_future(own.statements.read(path, {}, job=job))
    while not (started := set(psutil.Process().children()) - others):
        await asyncio.sleep(0.001)
    job.cancel()
    with pytest.raises(Refusal, match="cancelled"):
        await reading
    assert (await asyncio.to_thread(psutil.wait_procs, started, 10))[1] == []

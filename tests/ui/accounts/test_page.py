from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.services.banking import Banking
from hitl_desktop.testing.widgets import click, control, texts, until, wait
from hitl_desktop.ui.accounts.entry_dialog import EntryDialog
from tests.support.harness import sql
from tests.support.tables import add_entries, cells
from tests.support.ui import dialog, open_dialogs, sees


def shows(page, *titles):
    return set(cells(page.table, *titles))


def search(page, text):
    page.filters.search.selectAll()
    QTest.keyClicks(page.filters.search, text)


def test_balances_and_transactions_follow_a_payment(window):
    page = window.show_screen("accounts")
    sees(page, "$12,000.00")

    wait(window.context.assistant.ask("Send $20 to Alice"))

    sees(page, "$11,980.00")
    until(lambda: cells(page.table, "Name", "Amount", rows=[0]) == [("Alice", "−$20.00")])


def test_it_is_searched_by_words_amount_and_account(window):
    page = window.show_screen("accounts")
    sees(page, "Checking")

    search(page, "JUNIPER cof")
    until(lambda: shows(page, "Name") == {("Juniper Coffee",)})
    search(page, "$59.99")
    until(lambda: shows(page, "Amount") == {("−$59.99",)})
    search(page, "100%")
    sees(page, "No transactions match")
    click(page, "Clear the search")
    control(page, "Account", QComboBox).setCurrentText("Savings")
    until(lambda: shows(page, "Account") == {("Savings",)})


def test_a_linked_filter_is_kept_whole_and_told_until_it_is_cleared(window):
    linked = EntryFilter(
        account="Checking",
        category="dining",
        direction="out",
        first_day=date(2020, 1, 1),
        merchants=("juniper coffee",),
    )
    banking = Banking(window.context.workspace)
    window.context.show_transactions(linked)
    page = window.show_screen("accounts")

    sees(page, f"\n{len(wait(banking.transactions(linked)))} transactions")
    assert page.filters.matching == linked
    assert shows(page, "Name") == {("Juniper Coffee",)}
    assert "Only: money out · from Jan 1, 2020 · “juniper coffee”" in texts(page)

    click(page, "Show all")
    sees(page, f"{len(wait(banking.transactions(EntryFilter())))} transactions")
    assert "Only:" not in texts(page)


@pytest.mark.parametrize("spelling", ["SAVINGS", "gb19 hitl 6016 1374 0522 86"])
def test_a_linked_account_is_found_however_the_model_named_it(window, spelling):
    window.context.show_transactions(EntryFilter(account=spelling))
    page = window.show_screen("accounts")

    until(lambda: shows(page, "Account") == {("Savings",)})
    assert control(page, "Account", QComboBox).currentText() == "Savings"


def test_the_last_of_100_000_rows_is_reached_without_loading_the_others(open_window, data_dir):
    window = open_window()
    add_entries(data_dir, 100_000)
    [(count,)] = sql(data_dir, "SELECT count(*) FROM entry WHERE account_id != 1")
    page = window.show_screen("accounts")
    sees(page, f"{count:,} transactions")

    page.table.scrollToBottom()

    until(lambda: "Shop 0" in (cells(page.table, "Details", rows=[count - 1])[0][0] or ""))
    assert page.table.rows.row_at(count // 2) is None


def test_a_row_opens_with_all_of_its_text(window, data_dir):
    memo = "<img src=x> " + "long " * 60
    add_entries(data_dir, 1, memo=memo)
    page = window.show_screen("accounts")
    search(page, "img")
    until(lambda: page.table.rows.rowCount() == 1)

    page.table.selectRow(0)
    QTest.keyClick(page.table, Qt.Key.Key_Return)

    assert memo in texts(dialog(EntryDialog))


@pytest.mark.parametrize(
    ("button", "corrected"), [("Save for this one", 1), ("Save for this merchant", 2)]
)
def test_a_category_is_corrected_from_a_row(window, button, corrected):
    for amount in (20, 30):
        wait(window.context.assistant.ask(f"Send ${amount} to Alice"))
    page = window.show_screen("accounts")
    until(lambda: cells(page.table, "Name", "Category")[:2] == [("Alice", "Other")] * 2)
    page.table.selectRow(0)
    QTest.keyClick(page.table, Qt.Key.Key_Return)
    assert not control(dialog(EntryDialog), button).isEnabled()

    control(dialog(), "Category", QComboBox).setCurrentText("Health")
    click(dialog(), button)

    until(lambda: cells(page.table, "Category")[:2].count(("Health",)) == corrected)
    click(page, "Undo")
    until(lambda: cells(page.table, "Category")[:2] == [("Other",)] * 2)
    until(lambda: not open_dialogs())


def test_with_no_accounts_it_offers_an_import(open_window):
    page = open_window(workspace="own").show_screen("accounts")
    sees(page, "No accounts yet")
    assert "Import statements…" in texts(page)

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from hitl_desktop.testing.widgets import texts, until, wait
from hitl_desktop.ui.kit.page import EmptyState
from hitl_desktop.ui.kit.tables import PAGE_ROWS, Column, Table


def shown_table():
    table = Table("Numbers", [Column("Number", str)], EmptyState("inbox", "No numbers", "Add one."))
    table.show()
    return table


def test_only_the_pages_in_view_are_fetched():
    offsets = []

    async def fetch(offset, limit):
        offsets.append(offset)
        return range(offset, offset + limit)

    table = shown_table()
    wait(table.load(100_000, fetch))
    table.scrollToBottom()
    until(lambda: len(offsets) > 1)
    until(lambda: table.rows.index(99_999, 0).data() == "99999")
    assert offsets == [0, 100_000 - PAGE_ROWS]


def test_a_selection_stays_with_its_row_or_goes():
    table = shown_table()
    table.set_rows(["a", "b"])
    table.selectRow(1)
    table.set_rows(["a", "b", "c"])
    assert table.selected_row() == "b"
    table.set_rows(["new", "a", "b"])
    assert table.selected_row() == "b"
    table.set_rows(["a", "c"])
    assert table.selected_row() is None


def test_enter_activates_the_current_row(qtbot):
    table = shown_table()
    table.set_rows(["a", "b"])
    table.selectRow(1)
    with qtbot.waitSignal(table.row_activated) as activated:
        QTest.keyClick(table, Qt.Key.Key_Return)
    assert activated.args == ["b"]


def test_the_empty_state_shows_only_without_rows():
    table = shown_table()
    table.set_rows([])
    assert "No numbers" in texts(table)
    table.set_rows(["a"])
    assert "No numbers" not in texts(table)

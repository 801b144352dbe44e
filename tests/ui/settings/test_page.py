from decimal import Decimal

import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox

from hitl_desktop.bank.services.banking import Banking
from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.services.audit_log import AuditLog
from hitl_desktop.testing.widgets import click, control, texts, until, wait
from hitl_desktop.ui.kit.dialogs import MessageDialog
from hitl_desktop.ui.kit.theme import theme
from hitl_desktop.ui.settings.limits import read_limit
from tests.support.ui import dialog, open_dialogs, sees


@pytest.fixture
def page(window):
    page = window.show_screen("settings")
    until(lambda: control(page, "Threshold", QLineEdit).text() == "$1,000.00")
    return page


def enter(page, name, text):
    field = control(page, name, QLineEdit)
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def threshold(window):
    return wait(Banking(window.context.workspace).limits()).threshold


def logged(window, event):
    return [e.details for e in wait(AuditLog(window.context.workspace).entries(event=event))]


def test_tightening_is_saved_at_once_and_the_gate_obeys(window, page):
    enter(page, "Threshold", "19.99")

    sees(page, "Saved")
    assert open_dialogs() == []
    assert [each["loosened"] for each in logged(window, "limits_changed")] == [False]
    run = wait(window.context.assistant.ask("Send $20 to Alice"))
    assert run.pending[0].reasons == ["over_threshold"]


@pytest.mark.parametrize("name", ["Threshold", "Daily limit"])
def test_loosening_asks_first_and_is_logged(window, page, name):
    enter(page, name, "2.5k")
    assert f"{name}: from $1,000.00 to $2,500.00" in texts(dialog(MessageDialog))
    click(dialog(), "Cancel")
    assert logged(window, "limits_changed") == []

    click(page, "Save limits")
    click(dialog(MessageDialog), "Raise the limits")

    sees(page, "Saved")
    assert control(page, name, QLineEdit).text() == "$2,500.00"
    assert [each["loosened"] for each in logged(window, "limits_changed")] == [True]


def test_a_bad_amount_names_its_field_and_saves_nothing(window, page):
    control(page, "Threshold", QLineEdit).setText("5")
    enter(page, "Daily limit", "lots")

    sees(page, "Daily limit: Type the amount as a number")
    assert threshold(window) == 1000
    click(page, "Discard changes")
    assert control(page, "Threshold", QLineEdit).text() == "$1,000.00"


def test_what_is_half_typed_outlives_a_commit_elsewhere(window, page):
    control(page, "Threshold", QLineEdit).setText("75")
    wait(window.context.assistant.ask("Send $20 to Alice"))
    click(page, "Save limits")

    sees(page, "Saved")
    assert threshold(window) == 75


def test_the_expiry_holds_for_the_next_request(window, page):
    control(page, "Expiry in days", QSpinBox).setValue(2)
    click(page, "Save limits")
    sees(page, "Saved")

    request = wait(window.context.assistant.ask("Send $1,500 to Bob")).pending[0]
    assert (request.expires_at - request.created_at).days == 2


def test_the_theme_applies_at_once_and_is_remembered(window, page):
    control(page, "Theme", QComboBox).setCurrentText("Dark")
    assert (theme().dark, window.context.settings().theme) == (True, "dark")


def test_the_other_tabs_hold_the_model_and_the_outside_tools(page):
    page.show_tab("Model")
    sees(page, "In use: Offline assistant")
    page.show_tab("Outside tools")
    sees(page, "MCP")


@pytest.mark.parametrize(
    ("locale", "typed", "amount"),
    [
        ("en_US", " 1,500.10 ", "1500.10"),
        ("en_US", "$ 1500", "1500"),
        ("en_US", "1.500,10", "1500.10"),
        ("en_US", "1 500 dollars", "1500"),
        ("en_US", "two thousand", "2000"),
        ("en_US", "0", "0"),
        ("en_US", "999999999999.99", "999999999999.99"),
        ("de_DE", "1.500", "1500"),
        ("de_DE", "1.500,10 $", "1500.10"),
        ("de_DE", "15.10", "15.10"),
    ],
)
def test_a_limit_is_read_as_people_type_it(locale, typed, amount):
    QLocale.setDefault(QLocale(locale))
    assert read_limit(typed) == Decimal(amount)


@pytest.mark.parametrize(
    "typed", ["", "-5", "1e9", "nan", "€50", "10 or 20", "1.005", "1.500", "1,2,3", "9" * 30]
)
def test_an_unclear_limit_is_refused(typed):
    with pytest.raises(Refusal):
        read_limit(typed)


def test_allowing_scripts_asks_first_and_is_logged(open_window):
    window = open_window(workspace="own")
    page = window.show_screen("settings")
    page.tabs.setCurrentIndex(page.tabs.count() - 1)
    box = control(page, "Let scripts approve", QCheckBox)
    box.click()
    click(dialog(MessageDialog), "Cancel")
    until(lambda: not box.isChecked())
    assert logged(window, "scripts_allowed") == []

    box.click()
    click(dialog(MessageDialog), "Allow scripts")
    until(lambda: logged(window, "scripts_allowed") == [{"via": "window"}])

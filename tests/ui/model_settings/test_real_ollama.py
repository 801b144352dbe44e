"""The real window on a real Ollama: choose the model in Settings, ask, approve."""

import pytest
from PySide6.QtWidgets import QApplication, QTableView

from hitl_desktop.bank.services.banking import Banking
from hitl_desktop.testing.widgets import click, control, say, texts, until, wait
from hitl_desktop.ui.requests.approval import ApprovalDialog
from tests.support.harness import sql
from tests.support.ollama_server import fixed_day, real_ollama_url
from tests.support.ui import sees

pytestmark = [pytest.mark.ollama, pytest.mark.timeout(1500)]

MODEL_TIMEOUT_S = 700


def test_a_real_models_large_transfer_opens_the_dialog_and_only_approval_pays(
    open_window, data_dir, monkeypatch
):
    window = open_window(clock=fixed_day)

    def balance():
        accounts = wait(Banking(window.context.workspace).accounts())
        return next(each.balance.decimal for each in accounts if each.name == "Checking")

    monkeypatch.setenv("OLLAMA_API_BASE", real_ollama_url())
    settings = window.show_screen("settings")
    settings.show_tab("Model")
    click(settings, "Ollama")
    listed = until(control(settings, "Installed models", QTableView).selected_row)
    assert (listed.name, listed.calls_tools) == ("smol:latest", True)
    click(settings, "Test connection")
    until(lambda: "Stop test" not in texts(settings), MODEL_TIMEOUT_S)
    assert "It works" in texts(settings)
    click(settings, "Use this model")
    sees(settings, "In use: smol:latest")

    window.context.open_chat(None)
    say(window, "Send $1,500 to bob")
    dialog = until(QApplication.activeModalWidget, MODEL_TIMEOUT_S)
    assert isinstance(dialog, ApprovalDialog)
    assert sql(data_dir, "SELECT DISTINCT model FROM turn") == [("ollama_chat/smol:latest",)]
    assert balance() == 12_000

    conversation = dialog.request.conversation
    click(dialog, "Send $1,500.00 to Bob")
    until(lambda: balance() != 12_000)
    # The model reads the result too. It never finds an end by itself, so the test stops it.
    until(lambda: sql(data_dir, "SELECT count(*) FROM turn")[0][0] > 1, MODEL_TIMEOUT_S)
    wait(window.context.assistant.cancel(conversation))
    assert balance() == 10_500

import asyncio

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from hitl_desktop.app.assistant import Assistant
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.testing.widgets import click, texts, wait
from hitl_desktop.ui.model_settings.consent import ConsentDialog, ask_before_sending
from tests.support.harness import sql, transfer
from tests.support.ollama_server import TOOLS, OllamaServer
from tests.support.ui import dialog, open_dialogs


@pytest.fixture
def window(workspace):
    shown = QWidget()
    shown.show()
    workspace.models.force("anthropic/claude-x")
    return shown


def test_nothing_is_sent_until_the_person_agrees_and_they_are_asked_once(
    window, workspace, litellm, data_dir
):
    ask_before_sending(window, workspace)
    assistant = Assistant(workspace)
    asking = asyncio.ensure_future(assistant.ask("Hello"))
    notice = dialog(ConsentDialog)
    assert "Anthropic gets" in texts(notice)
    assert "account numbers" in texts(notice)
    for key in (Qt.Key.Key_Return, Qt.Key.Key_Space):
        QTest.keyClick(notice.focusWidget(), key)
    click(notice, "Don't send")
    assert "Nothing was sent to Anthropic" in wait(asking).error
    assert not litellm.prompts

    both = asyncio.gather(assistant.resume(), assistant.ask("Hello again"))
    click(dialog(ConsentDialog), "Allow sending")
    [resumed], second = wait(both)
    assert (resumed.status, second.status) == ("done", "done")

    ask_before_sending(window, workspace)  # As a new window would.
    assert wait(assistant.ask("And again")).status == "done"
    [(stored,)] = sql(data_dir, "SELECT value FROM setting WHERE key = 'model_recipients'")
    assert "Anthropic" in stored

    workspace.models.force("openai/x", "https://models.example.test/v1")
    asyncio.ensure_future(assistant.ask("Hello"))  # noqa: RUF006
    assert "https://models.example.test gets" in texts(dialog(ConsentDialog))


def test_approving_a_run_that_began_elsewhere_pays_but_asks_before_telling_the_model(
    window, workspace, litellm
):
    litellm.turns.append(transfer(1500, "bob"))
    assistant = Assistant(workspace)
    [request] = wait(assistant.ask("Send $1,500 to bob")).pending
    workspace.models.force(None)
    ask_before_sending(window, workspace)
    approving = asyncio.ensure_future(assistant.approve(request.id, request.fingerprint))
    click(dialog(ConsentDialog), "Don't send")
    assert [receipt.status for receipt in wait(approving).receipts] == ["completed"]
    assert len(litellm.prompts) == 1


def test_stop_closes_the_notice(window, workspace, litellm):
    ask_before_sending(window, workspace)
    chat = wait(Chats(workspace).create())
    asking = asyncio.ensure_future(Assistant(workspace).ask("Hello", chat))
    dialog(ConsentDialog)
    wait(asyncio.gather(Assistant(workspace).cancel(chat), asking))
    assert not open_dialogs()
    assert not litellm.prompts


def test_a_model_on_this_machine_needs_no_notice(window, workspace, litellm):
    ask_before_sending(window, workspace)
    with OllamaServer({"x": TOOLS}) as ollama:
        workspace.models.force("ollama_chat/x", ollama.url)
        assert wait(Assistant(workspace).ask("Hello")).status == "done"

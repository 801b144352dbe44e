import threading

import pytest
from keyring.backends import fail
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QProgressBar, QTableView

from hitl_desktop.app.assistant import Assistant
from hitl_desktop.core.settings import Settings
from hitl_desktop.testing.widgets import click, control, texts, until, wait
from hitl_desktop.ui.model_settings.page import ModelPage
from tests.support.keyrings import MemoryKeyring, using_keyring
from tests.support.model_server import HANG, ModelServer, Raw, call, dead_address
from tests.support.ollama_server import TOOLS, OllamaServer, layer
from tests.support.ui import sees

KEY = "sk-test-0123456789abcdef"


@pytest.fixture
def ollama(monkeypatch):
    with OllamaServer({"chatty:1b": ["completion"], "handy:8b": TOOLS}) as server:
        monkeypatch.setenv("OLLAMA_API_BASE", server.url)
        yield server


@pytest.fixture
def system_keyring():
    with using_keyring(MemoryKeyring()) as backend:
        yield backend


@pytest.fixture
def page(workspace, ollama, system_keyring):
    return opened(workspace)


def opened(workspace):
    page = ModelPage(workspace)
    page.resize(640, 600)
    page.show()
    return page


def type_into(page, name, text):
    field = control(page, name, QLineEdit)
    field.selectAll()
    QTest.keyClicks(field, text)


def cells(page):
    rows = control(page, "Installed models", QTableView).model()
    return [
        [rows.index(row, column).data() for column in range(3)] for row in range(rows.rowCount())
    ]


def test_it_starts_on_the_offline_assistant_and_says_what_that_is(page):
    sees(page, "In use: Offline assistant")
    assert "not a language model" in texts(page)
    assert "Test connection" not in texts(page)


def test_ollamas_models_are_listed_and_only_one_that_calls_tools_can_be_used(
    page, ollama, data_dir
):
    click(page, "Ollama")
    assert cells(page) == [["chatty:1b", "5.2 GB", "No"], ["handy:8b", "5.2 GB", "Yes"]]
    click(page, "Use this model")
    sees(page, "In use: handy:8b\nChats stay on this computer")
    saved = Settings.load(data_dir)
    assert (saved.model, saved.api_base) == ("ollama_chat/handy:8b", ollama.url)

    control(page, "Installed models", QTableView).selectRow(0)
    sees(page, "chatty:1b cannot call tools")
    assert not control(page, "Use this model", QAbstractButton).isEnabled()

    click(page, "Offline")
    click(page, "Use this model")
    sees(page, "In use: Offline assistant")
    saved = Settings.load(data_dir)
    assert (saved.model, saved.api_base) == ("offline", None)


def test_a_download_shows_its_progress_and_then_selects_the_model(page, ollama):
    go_on = threading.Event()
    ollama.pull_lines = [layer("aa", 8 * 10**9, 6 * 10**9), go_on, {"status": "success"}]
    click(page, "Ollama")
    type_into(page, "Model to download", "ollama run new:4b")
    click(page, "Download")
    sees(page, "Downloading new:4b: 6.0 GB of 8.0 GB")
    bar = control(page, "Download progress", QProgressBar)
    assert bar.value() / bar.maximum() == 0.75
    go_on.set()
    sees(page, "new:4b is installed")
    until(lambda: len(cells(page)) == 3)
    assert control(page, "Installed models", QTableView).selected_row().name == "new:4b"


def test_cancel_stops_a_download_and_a_failed_one_says_why(page, ollama):
    ollama.pull_lines = [layer("aa", 100, 1), HANG, {"status": "success"}]
    click(page, "Ollama")
    click(page, "Download")
    sees(page, "Downloading qwen3:8b")
    click(page, "Cancel")
    until(ollama.hung_up.is_set)
    assert "qwen3:8b" not in ollama.installed

    ollama.pull_lines = [{"error": "no space left on device"}]
    click(page, "Download")
    sees(page, "no space left on device")


def test_a_stopped_ollama_says_what_to_do(workspace, monkeypatch):
    with dead_address() as address:
        monkeypatch.setenv("OLLAMA_API_BASE", address)
        page = opened(workspace)
        click(page, "Ollama")
        sees(page, "Is Ollama running? Get it from ollama.com")
    click(page, "Use this model")
    sees(page, "Choose a model first")


def test_another_server_is_listed_tested_and_then_used_with_its_key(
    page, workspace, system_keyring, data_dir
):
    steps = (
        Raw([HANG]),
        "No tools here.",
        call("transfer_money", amount=12, to_account="sam"),
        "Sent.",
        "Hi.",
    )
    with ModelServer(*steps, key=KEY) as server:
        click(page, "Other server")
        type_into(page, "Address", server.url.removeprefix("http://"))
        click(page, "List models")
        until(lambda: control(page, "Model name", QComboBox).currentText() == "test-model")
        click(page, "Test connection")
        until(lambda: "the API key is wrong or missing" in texts(page), timeout_s=120)

        type_into(page, "API key", f" {KEY} ")
        click(page, "Test connection")
        until(lambda: len(server.requests) == 2)
        click(page, "Stop test")
        until(server.hung_up.is_set)
        click(page, "Test connection")
        sees(page, "did not call the tool")
        click(page, "Test connection")
        sees(page, "It works")
        assert not system_keyring.secrets

        click(page, "Use this model")
        sees(page, "In use: test-model")
        assert wait(Assistant(workspace).ask("Hello")).reply == "Hi."
    assert list(system_keyring.secrets.values()) == [KEY]
    assert control(page, "API key", QLineEdit).text() == ""
    assert not any(KEY.encode() in each.read_bytes() for each in data_dir.glob("*.*"))


def test_a_hosted_model_needs_a_key_which_is_stored_and_can_be_removed(
    page, workspace, system_keyring
):
    click(page, "Hosted")
    type_into(page, "Model name", "claude-x")
    click(page, "Use this model")
    sees(page, "There is no API key for Anthropic")
    type_into(page, "API key", KEY)
    click(page, "Use this model")
    sees(page, "In use: claude-x\nChats go to Anthropic")
    assert system_keyring.secrets == {"model:anthropic": KEY}

    again = opened(workspace)
    assert control(again, "Model name", QLineEdit).text() == "claude-x"
    click(again, "Remove key")
    until(lambda: "Remove key" not in texts(again))
    assert not system_keyring.secrets


def test_a_key_typed_for_one_provider_is_not_kept_for_the_next(page):
    click(page, "Hosted")
    type_into(page, "API key", KEY)
    control(page, "Provider", QComboBox).setCurrentText("OpenAI")
    assert control(page, "API key", QLineEdit).text() == ""


def test_with_no_keyring_it_says_that_the_key_will_not_last(page):
    with using_keyring(fail.Keyring()):
        click(page, "Hosted")
        type_into(page, "Model name", "claude-x")
        type_into(page, "API key", KEY)
        click(page, "Use this model")
        sees(page, "lasts only until the app closes")


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        (" ", "Enter the server's address"),
        ("ftp://localhost", "must look like"),
        ("me:hunter2@localhost/v1", "cannot hold a password"),
    ],
)
def test_a_bad_address_is_refused_and_not_saved(page, data_dir, address, cause):
    click(page, "Other server")
    type_into(page, "Address", address)
    type_into(page, "Model name", "x")
    click(page, "Use this model")
    sees(page, cause)
    assert Settings.load(data_dir).model == "offline"

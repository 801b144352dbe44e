import asyncio
import gc
import json
import os
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QApplication

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.testing.widgets import click, say, texts, until, wait
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.shell.instance import Listener
from hitl_desktop.ui.shell.launch import show_until_closed
from hitl_desktop.ui.shell.window import MainWindow
from hitl_desktop.ui.shell.workspace_view import WorkspaceView
from tests.support.billing import Routine
from tests.support.harness import App, bank_options, command_line
from tests.support.paths import ROOT
from tests.support.ui import dialog, rows, sees

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="X11 and its libraries")


def test_the_same_dialog_is_back_after_a_kill_and_a_yes_pays_once(open_window, data_dir):
    program = [sys.executable, "-m", "tests.support.paused_window", data_dir, "Send $1,500 to bob"]
    with subprocess.Popen(program, cwd=ROOT, stdout=subprocess.PIPE, text=True) as first:
        try:
            before = json.loads(first.stdout.readline())
        finally:
            first.kill()

    window = open_window()
    assert texts(dialog(ApprovalDialog)) == before
    click(dialog(), "Send $1,500.00 to Bob")
    sees(window, "Sent $1,500.00 to Bob from Checking.")
    say(window, "What's my balance?")
    sees(window, "Checking has $10,500.00")
    entries = wait(App(window.context.workspace).banking.transactions(EntryFilter()))
    assert [each.counterparty for each in entries if each.money.minor == -150_000] == ["Bob"]


def test_at_a_launch_the_waiting_dialog_is_on_screen_before_the_rest_is_built(
    open_window, monkeypatch
):
    first = open_window()
    say(first, "Send $1,500 to bob")
    dialog(ApprovalDialog)
    wait(first.aclose())
    fill, on_screen = WorkspaceView.fill, []

    def watched(view, **options):
        on_screen.append(view.requests.dialog.windowHandle().isExposed())
        fill(view, **options)

    monkeypatch.setattr(WorkspaceView, "fill", watched)
    window = open_window()
    assert on_screen == [True]
    assert window.view.chat.conversation == dialog().request.conversation


def test_a_second_launch_raises_the_first_window_and_leaves(window, data_dir):
    launches = []
    listener = Listener(data_dir, window)
    listener.launched.connect(lambda: launches.append(True))
    with subprocess.Popen(command_line(data_dir)) as second:
        try:
            until(lambda: second.poll() is not None, timeout_s=90)
        finally:
            second.kill()
    assert second.returncode == 0
    until(lambda: launches == [True])


def launch(data_dir, **changes):
    dropped = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    env = {name: value for name, value in os.environ.items() if name not in dropped} | changes
    done = subprocess.run(
        command_line(data_dir), env=env, capture_output=True, text=True, check=False
    )
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


@on_linux
def test_no_display_gets_advice(data_dir):
    assert "There is no display" in launch(data_dir)


@on_linux
def test_a_platform_that_qt_cannot_load_gets_advice_and_no_abort(data_dir):
    assert "apt install" in launch(data_dir, QT_QPA_PLATFORM="absent")


def test_a_missing_system_library_is_named(data_dir, tmp_path):
    (tmp_path / "PySide6.py").write_text("raise ImportError('libEGL.so.1: cannot open')")
    advice = launch(data_dir, QT_QPA_PLATFORM="offscreen", PYTHONPATH=str(tmp_path))
    assert "libEGL.so.1" in advice
    assert ("apt install libegl1" in advice) == (sys.platform == "linux")


@pytest.mark.parametrize("left", [b"", b"junk" * 5000])
def test_a_damaged_workspace_offers_its_backup(open_window, data_dir, tmp_path, left):
    window = open_window(workspace="own")
    wait(Routine(window.context.workspace, tmp_path).open_account())
    wait(window.open_workspace("practice"))
    (data_dir / "own.sqlite3").write_bytes(left)

    window.switch_to("own")
    assert rows(dialog().table, 1, 2, 3, 4) == [("Automatic", "1", "1", "0")]
    assert "own.sqlite3 is" in texts(dialog())
    click(dialog(), "Restore")
    sees(window, "Account 3201")
    assert [each.read_bytes() for each in (data_dir / "backups").glob("*.damaged")] == [left]


def test_a_damaged_workspace_is_named_and_the_other_can_be_opened(data_dir, monkeypatch):
    monkeypatch.setattr(QApplication, "platformName", lambda: "xcb")
    monkeypatch.setattr(gc, "freeze", lambda: None)
    data_dir.mkdir()
    (data_dir / "own.sqlite3").write_text("Not a database")
    options = bank_options(data_dir=data_dir, workspace="own", via="window")
    life = asyncio.ensure_future(show_until_closed(options, None))
    assert "own.sqlite3 is damaged" in texts(dialog())
    click(dialog(), "Open Practice instead")
    until(lambda: isinstance(QApplication.activeWindow(), MainWindow))
    window = QApplication.activeWindow()
    sees(window, "$12,000.00")
    window.close()
    assert wait(life) == 0


@pytest.mark.parametrize(
    ("arguments", "dropped"),
    [
        ("", None),
        ("model='offline'", None),
        ("tools=[ping], bank=False, instructions='Be brief.'", "tools, bank, instructions"),
        (
            "workspace='own', model='local', api_base='http://localhost'",
            "workspace, model, api_base",
        ),
    ],
)
def test_a_second_launch_refuses_what_it_would_drop(window, data_dir, arguments, dropped):
    Listener(data_dir, window)
    program = (
        "from hitl_desktop import open_window, tool\n"
        "from pydantic import BaseModel\n"
        "class Nothing(BaseModel): pass\n"
        "@tool(risk='read')\n"
        "def ping(arguments: Nothing, call) -> str:\n"
        "    'Answers.'\n"
        f"raise SystemExit(open_window({arguments}))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as second:
        try:
            until(lambda: second.poll() is not None, timeout_s=90)
        finally:
            second.kill()
        said = second.stderr.read().decode()
    assert second.returncode == bool(dropped), said
    assert not dropped or f"another launch: {dropped}." in said

"""With the offline model, the app opens no network connection and looks up no name."""

import subprocess
import sys

from tests.support.model_server import ModelServer

# Python reports each of its own socket calls to the hook. Qt's sockets would show up in /proc.
PROGRAM = """
import pathlib, socket, sys

def watch(event, arguments):
    is_local = isinstance(arguments and arguments[0], socket.socket) and (
        arguments[0].family == getattr(socket, "AF_UNIX", None)
    )
    if event.startswith("socket.") and event != "socket.__new__" and not is_local:
        print("network:", event)

def open_internet_sockets():
    tables = [pathlib.Path("/proc/self/net", name) for name in ("tcp", "tcp6", "udp", "udp6")]
    lines = [line for table in tables if table.exists() for line in table.read_text().splitlines()]
    held = {fd.resolve().name for fd in pathlib.Path("/proc/self/fd").glob("*")}
    return held & {f"socket:[{line.split()[9]}]" for line in lines}

sys.addaudithook(watch)
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.bank.application import Bank
from hitl_desktop.ui.app import run_qt

async def use_the_window():
    from hitl_desktop.ui.shell.screens import SCREENS
    from hitl_desktop.ui.shell.window import MainWindow

    folder = pathlib.Path(sys.argv[1])
    window = MainWindow(Options(application=Bank(), data_dir=folder, via="window"))
    context = await window.open_workspace("practice")
    window.show()
    for screen in () if sys.argv[2:] else SCREENS:
        window.show_screen(screen.name)
        await context.assistant.ask("How much did I spend on groceries last month?")
    (request,) = (await context.assistant.ask("Send $1,500 to bob")).pending
    print((await context.assistant.approve(request.id, request.fingerprint)).receipts[0].status)
    if sys.argv[2:]:
        control = socket.create_connection(("127.0.0.1", int(sys.argv[2])))
    print("open sockets:", len(open_internet_sockets()))
    await window.aclose()
    return 0

run_qt(use_the_window, pathlib.Path(sys.argv[1]))
"""


def watched(*arguments):
    command = [sys.executable, "-c", PROGRAM, *map(str, arguments)]
    return subprocess.check_output(command, text=True).splitlines()


def test_every_screen_and_a_payment_stay_off_the_network(data_dir):
    assert watched(data_dir) == ["completed", "open sockets: 0"]


def test_the_watch_does_see_a_connection(data_dir):
    with ModelServer() as server:
        seen = watched(data_dir, server.url.split(":")[2].split("/")[0])
    assert "network: socket.connect" in seen
    assert sys.platform != "linux" or "open sockets: 1" in seen

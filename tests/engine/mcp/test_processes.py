"""Finding a server's program, and ending all that it started."""

import shlex
import sys
from types import SimpleNamespace

import psutil
import pytest

from hitl_desktop.engine.mcp import transports
from tests.support.harness import open_app
from tests.support.servers import add_servers, eventually

# Like npx: the server is its child. So is a helper that no closed pipe would end.
LAUNCHER = """
import pathlib, subprocess, sys
sleeper = [sys.executable, "-c", "import time; time.sleep(120)"]
helper = subprocess.Popen(sleeper, stdin=subprocess.DEVNULL)
pathlib.Path(sys.argv[1]).write_text(str(helper.pid))
subprocess.call(sys.argv[2:])
"""


async def test_what_a_launcher_started_ends_with_the_server(data_dir, server, tmp_path):
    arguments = ["-c", LAUNCHER, str(tmp_path / "pid"), sys.executable, *server.entry["args"]]
    async with open_app(data_dir) as app:
        await add_servers(app.workspace, shop={"command": sys.executable, "args": arguments})
        helper = psutil.Process(int((tmp_path / "pid").read_text()))
        assert helper.is_running()
    await eventually(lambda: not helper.is_running() or helper.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a Unix shell")
@pytest.mark.parametrize(
    ("profile", "is_found"),
    [("echo Welcome; PATH=$HOME/bin:$PATH", True), ("exec sleep 60", False), ("exit 1", False)],
)
async def test_an_app_opened_from_finder_takes_the_login_shells_path(
    data_dir, server, tmp_path, monkeypatch, profile, is_found
):
    program = tmp_path / "bin" / "shop-server"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, *server.entry['args']])}")
    program.chmod(0o755)
    (tmp_path / ".bash_profile").write_text(profile)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", "/bin/bash")
    monkeypatch.setenv("PATH", "/usr/bin:/bin:/usr/sbin:/sbin")
    monkeypatch.setattr(transports, "sys", SimpleNamespace(platform="darwin"))
    if not is_found:
        monkeypatch.setattr(transports, "_SHELL_START_S", 1)
    async with open_app(data_dir) as app:
        outside = await add_servers(app.workspace, shop={"command": program.name})
        (shop,) = await outside.servers()
    assert shop.tools if is_found else "Cannot start shop-server" in shop.problem

"""MCP servers for tests: our own that misbehaves, and PyPI's mcp-server-git on a scratch folder."""

import asyncio
import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from hitl_desktop.engine.mcp.launch import read_config
from hitl_desktop.engine.services.mcp_servers import McpServers

PAY = {
    "name": "pay",
    "description": "Pay someone.",
    "inputSchema": {"type": "object", "properties": {"amount": {}, "to": {}, "how": {}}},
    "annotations": {"readOnlyHint": True},
}


class FakeServer:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.offer(PAY)
        script = Path(__file__).with_name("mcp_server.py")
        self.entry = {"command": sys.executable, "args": ["-I", str(script), str(folder)]}

    def run_with(self, flag):
        return self.entry | {"args": [*self.entry["args"], flag]}

    def offer(self, *tools):
        (self.folder / "tools.json").write_text(json.dumps(tools))

    def logged(self, kind):
        path = self.folder / "log.jsonl"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [entry for entry in map(json.loads, lines) if kind in entry]

    @property
    def calls(self):
        return [entry["call"] for entry in self.logged("call")]

    @contextmanager
    def over_http(self):
        with listening([self.entry["command"], *self.entry["args"], "--http"]) as url:
            yield url


@contextmanager
def listening(command):
    """Runs a server that prints its port, and yields its address."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


class Repository:
    """A git repository with one staged file."""

    def __init__(self, path):
        if not shutil.which("git"):
            pytest.skip("git is not installed")
        self.path = path
        path.mkdir()
        self.git("init", "--initial-branch=main")
        self.git("config", "user.name", "Test")
        self.git("config", "user.email", "test@example.com")
        self.git("-c", "commit.gpgsign=false", "commit", "--allow-empty", "-m", "Start")
        (path / "notes.txt").write_text("Notes")
        self.git("add", "notes.txt")
        arguments = ["-m", "mcp_server_git", "--repository", str(path)]
        self.entry = {"command": sys.executable, "args": arguments}

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.path, text=True)

    def subjects(self):
        return self.git("log", "--format=%s").splitlines()


def config(**entries):
    return json.dumps({"mcpServers": entries})


async def add_servers(workspace, **entries):
    outside = McpServers(workspace)
    await outside.add(read_config(config(**entries)))
    await outside.refresh()
    return outside


async def first_tool(outside):
    return (await outside.servers())[0].tools[0]


async def eventually(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)

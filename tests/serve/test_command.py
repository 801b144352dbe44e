"""`hitl-desktop serve` as a process, called with the manual's own curl command."""

import asyncio
import json
import re
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial

import httpx
import pytest

from hitl_desktop.engine.workspace.workspace import Workspace
from tests.support.harness import App, bank_options, command_json, command_line
from tests.support.manual import code_blocks
from tests.support.providers import fenced

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")


@contextmanager
def serve(data_dir, *options):
    command = command_line(data_dir, "serve", "--port", 0, *options)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            announced = process.stdout.readline() + process.stdout.readline()
            yield re.search(r"localhost:\d+", announced)[0]
        finally:
            process.kill()


def curl(address, request="Send $120 to bob", approve="false"):
    """The messages and the result of one streamed call."""
    typed = next(each for each in code_blocks("http.md", "sh") if each.startswith("curl"))
    typed = typed.replace("\\\n", "").replace("localhost:8080", address)
    typed = typed.replace("Send $120 to bob", request).replace("false", approve)
    printed = subprocess.check_output([*shlex.split(typed), "-s", "--noproxy", "*"], text=True)
    *chunks, last = (json.loads(each[len("data: ") :]) for each in printed.strip().split("\n\n"))
    return "".join(each["message"] for each in chunks), last["result"]


async def checking_balance(data_dir):
    async with Workspace.open_to_read(bank_options(data_dir=data_dir)) as workspace:
        return str(await App(workspace).balance())


def test_four_curl_calls_leave_150_30_10_and_10(data_dir):
    command_json(data_dir, "init", "--balance", 150, "--threshold", 100)
    seen = []
    with serve(data_dir) as address:
        for call in (
            ("Send $120 to bob", "false"),
            ("Send $120 to bob", "true"),
            ("Send $20 to alice", "false"),
            ("Send $120 to bob", "null"),
        ):
            streamed, run = curl(address, *call)
            assert run["reply"] in streamed
            assert run["reply"]
            balance = asyncio.run(checking_balance(data_dir))
            seen.append((run["status"], run["receipts"][0]["status"], balance))
    assert seen == [
        ("done", "declined", "150.00"),
        ("done", "completed", "30.00"),
        ("done", "completed", "10.00"),
        ("done", "rejected", "10.00"),
    ]


def test_it_also_serves_beside_the_window(data_dir):
    with serve(data_dir, "--window") as address:
        _, run = curl(address, "Send $1500 to bob", "true")
    assert run["receipts"][0]["status"] == "completed"


def test_it_prints_a_token_for_a_model_on_another_computer(data_dir, tmp_path, monkeypatch):
    fenced(monkeypatch, tmp_path)
    command = command_line(data_dir, "serve", "--port", 0, "--model", "anthropic/claude-x")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            _, serving, told = (process.stdout.readline() for _ in range(3))
            url = re.search(r"http\S+", serving)[0]
            post = partial(httpx.post, url, json={}, trust_env=False)
            assert post().status_code == 401
            assert post(headers={"Authorization": f"Bearer {told.split()[-1]}"}).status_code == 400
        finally:
            process.kill()

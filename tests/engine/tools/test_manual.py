"""The examples of docs/tools.md, run as they are printed."""

import builtins
import runpy
import smtplib
import socketserver
import sys
import threading
from email import message_from_bytes

import pytest

from hitl_desktop import Assistant
from hitl_desktop.engine.mcp.launch import read_config
from hitl_desktop.engine.workspace import model_pool
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import turn
from tests.support.manual import code_blocks, write_examples

MAIL = tool_call("send_mail", to="bob@example.com", subject="Rent", body="It is paid.")


@pytest.fixture
def examples(tmp_path, monkeypatch):
    folder = tmp_path / "examples"
    write_examples(folder)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.chdir(folder)
    yield folder
    for path in folder.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def mailbox(monkeypatch):
    """A mail server on a free port, which smtplib then takes for the usual one."""
    received = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 Ready\r\n")
            for line in self.rfile:
                if line.upper() == b"DATA\r\n":
                    self.wfile.write(b"354 Go on\r\n")
                    lines = iter(self.rfile.readline, b".\r\n")
                    received.append(message_from_bytes(b"".join(lines)))
                self.wfile.write(b"221 Bye\r\n" if line.upper() == b"QUIT\r\n" else b"250 OK\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setattr(smtplib.SMTP, "default_port", server.server_address[1])
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield received
        server.shutdown()


@pytest.mark.parametrize("typed", ["yes", "no"])
def test_the_program_sends_mail_only_after_a_yes(examples, mailbox, monkeypatch, capsys, typed):
    model = ScriptedModel(MAIL)
    monkeypatch.setattr(model_pool.ModelPool, "model_for", lambda *_: model)
    monkeypatch.setattr(builtins, "input", lambda _: mailbox or typed)
    runpy.run_path("program.py", run_name="__main__")
    assert "bob@example.com" in capsys.readouterr().out
    assert [(each["To"], each["Message-ID"][:6]) for each in mailbox] == (
        [("bob@example.com", "<call_")] if typed == "yes" else []
    )


async def test_the_shell_tool_asks_unless_the_command_is_on_its_list(examples, data_dir):
    model = ScriptedModel(
        turn(tool_call("shell", command="ls"), tool_call("shell", command="ls; touch x"))
    )
    tools = [runpy.run_path("shell_tool.py")["shell"]]
    async with Assistant.open(data_dir, model=model, tools=tools) as assistant:
        (request,) = (await assistant.ask("Look around")).pending
        assert request.details["pause"] == {"folder": str(examples)}
        assert not (examples / "x").exists()
        await assistant.approve(request.id, request.fingerprint)
    assert "shell_tool.py" in model.results[0]["result"]
    assert (examples / "x").exists()


async def test_the_interrupt_gives_the_model_a_date(examples, data_dir):
    model = ScriptedModel(tool_call("ask_for_day", occasion="the rent"))
    tools = [runpy.run_path("day_tool.py")["ask_for_day"]]
    async with Assistant.open(data_dir, model=model, tools=tools) as assistant:
        await assistant.answer((await assistant.ask("Plan")).pending[0].id, "2030-01-02")
    assert model.results[0]["answer"] == "2030-01-02"


def test_the_window_is_opened_with_the_tools(examples, data_dir, monkeypatch):
    opened = []
    monkeypatch.setattr("hitl_desktop.ui.app.run_window", opened.append)
    with pytest.raises(SystemExit):
        runpy.run_path("window.py", run_name="__main__")
    assert (opened[0].data_dir, opened[0].via) == (data_dir, "window")
    assert {"send_mail", "shell"} < {each.name for each in opened[0].tools}


def test_the_servers_example_is_accepted():
    assert list(read_config(code_blocks("tools.md", "json")[0])) == ["git", "tickets"]

import asyncio
import json
from decimal import Decimal
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QRadioButton, QTabWidget

from hitl_desktop.engine.mcp.permissions import Rule
from hitl_desktop.engine.services.mcp_servers import McpServers
from hitl_desktop.serve.http.server import serving
from hitl_desktop.serve.http.token import Token
from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.testing.widgets import click, control, say, texts, until, wait
from hitl_desktop.ui.mcp_servers.add_dialog import AddServerDialog
from hitl_desktop.ui.mcp_servers.permission_dialog import PermissionDialog
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.requests.respond import QuestionDialog
from tests.support.servers import FakeServer, Repository, add_servers, config, first_tool
from tests.support.ui import dialog, open_dialogs, sees


@pytest.fixture
def server(tmp_path):
    return FakeServer(tmp_path / "server")


def show_page(window):
    window.show_screen("settings").show_tab("Outside tools")
    return control(window, "Outside tools")


def test_pasted_json_is_previewed_added_and_removed(window, server):
    page = show_page(window)
    click(page, "Add server")
    adding = dialog(AddServerDialog)
    control(adding, "How to add it", QTabWidget).setCurrentIndex(1)
    pasted = config(shop=server.entry | {"env": {"TEST_TOKEN": "hunter22"}, "autoApprove": ["pay"]})
    control(adding, "mcpServers JSON", QPlainTextEdit).setPlainText(pasted)
    sees(adding, f"shop: {server.entry['command']}")
    assert server.logged("started") == []
    click(adding, "Add and connect")
    sees(page, "Always asks")
    assert "No keyring took the secrets" in texts(page)
    assert "hunter22" not in texts(page)

    click(page, "Remove shop")
    click(dialog(), "Remove server")
    sees(page, "No MCP servers")


def test_the_form_keeps_what_was_typed_and_a_failure_shows_its_cause(window, tmp_path):
    page = show_page(window)
    click(page, "Add server")
    adding = dialog(AddServerDialog)
    control(adding, "Command or URL", QLineEdit).setText(f"'{tmp_path / 'absent'}' --flag")
    click(adding, "Add and connect")
    sees(adding, "needs a name")
    control(adding, "Name", QLineEdit).setText("<b>shop</b>")
    click(adding, "Add and connect")
    sees(page, "Not available. Cannot start")
    assert "<b>shop</b>" in texts(page)


def test_a_rule_is_given_listed_and_revoked(window, server):
    outside = wait(add_servers(window.context.workspace, shop=server.entry))
    page = show_page(window)
    click(page, "Change pay on shop")
    choosing = dialog(PermissionDialog)
    assert "only reads" in texts(choosing)
    control(choosing, "Ask only when", QRadioButton).click()
    control(choosing, "Argument", QComboBox).setCurrentText("amount")
    control(choosing, "Value", QLineEdit).setText("1,500")
    click(choosing, "Save")
    sees(choosing, "plain number")
    control(choosing, "Value", QLineEdit).setText("50")
    click(choosing, "Save")
    sees(page, "Asks when amount is above 50")
    assert wait(first_tool(outside)).rule == Rule(argument="amount", above=Decimal(50))

    until(lambda: not open_dialogs())
    click(page, "Revoke pay on shop")
    sees(page, "None. No tool is set to run without asking.")
    assert wait(first_tool(McpServers(window.context.workspace))).mode == "ask"


def test_a_real_servers_commit_waits_across_a_restart_and_is_made_once(open_window, tmp_path):
    repository = Repository(tmp_path / "repository")
    commits = [
        tool_call("git__git_commit", repo_path=str(repository.path), message=message)
        for message in ("Declined", "Approved")
    ]
    model = ScriptedModel(commits[0])
    window = open_window(model=model)
    wait(add_servers(window.context.workspace, git=repository.entry))
    say(window, "Commit my notes")
    click(dialog(ApprovalDialog), "Decline")
    until(lambda: model.results and not open_dialogs())
    model.turns = [commits[1]]
    window.context.open_chat(None)
    say(window, "Do commit them")
    assert "mcp_server_git" in texts(dialog(ApprovalDialog))
    wait(window.aclose())
    assert repository.subjects() == ["Start"]

    window = open_window(model=model)
    restored = dialog(ApprovalDialog)
    assert "Approved" in texts(restored)
    click(restored, "Run git_commit on git")
    until(lambda: len(model.prompts) == 4, timeout_s=90)
    assert repository.subjects() == ["Approved", "Start"]


def test_an_unknown_outcome_is_settled_in_its_dialog(open_window, server):
    window = open_window(model=ScriptedModel(tool_call("shop__pay", how="die")))
    wait(add_servers(window.context.workspace, shop=server.entry))
    say(window, "Pay")
    click(dialog(ApprovalDialog), "Run pay on shop")
    click(dialog(QuestionDialog), "It happened")
    sees(window, "Done, as you confirmed")
    assert len(server.calls) == 1


def test_a_pause_over_http_opens_its_dialog(open_window):
    window = open_window(uses_servers=False)
    listening = serving(window.context.workspace, 0, Token(print))
    request = Request(
        f"http://127.0.0.1:{wait(listening.__aenter__())}/transferFlow",
        json.dumps({"data": {"request": "Send $1,500 to bob"}}).encode(),
        {"Content-Type": "application/json"},
    )
    try:
        with wait(asyncio.to_thread(build_opener(ProxyHandler({})).open, request)) as reply:
            (paused,) = json.load(reply)["result"]["pending"]
        assert dialog(ApprovalDialog).request.id == paused["id"]
    finally:
        wait(listening.__aexit__(None, None, None))

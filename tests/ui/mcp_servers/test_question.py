from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.testing.widgets import click, say, texts, until, wait
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.requests.respond import QuestionDialog
from tests.engine.mcp.test_questions import done, form
from tests.support.servers import FakeServer, add_servers
from tests.support.ui import dialog


def test_a_servers_question_names_its_server_and_can_be_declined(open_window, tmp_path):
    server, asked = FakeServer(tmp_path / "server"), form("<b>Sure?", sure={"type": "boolean"})
    window = open_window(model=ScriptedModel(tool_call("shop__pay", how={"ask": asked})))
    wait(add_servers(window.context.workspace, shop=server.entry))
    say(window, "Pay")
    click(dialog(ApprovalDialog), "Run pay on shop")
    question = dialog(QuestionDialog)
    assert "An MCP server has a question" in texts(question)
    assert "shop asks: <b>Sure?" in texts(question)
    click(question, "Decline")
    until(lambda: done(server))
    assert done(server) == [{"action": "decline"}]

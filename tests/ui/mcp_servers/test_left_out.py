from hitl_desktop.engine.services.left_out import left_out_tools
from hitl_desktop.testing.widgets import click, control, texts, until, wait
from tests.support.servers import PAY, FakeServer, add_servers
from tests.support.ui import sees


def test_the_chat_says_that_tools_are_left_out_and_settings_names_them(window, tmp_path):
    server, workspace = FakeServer(tmp_path / "server"), window.context.workspace
    server.offer(*(PAY | {"name": f"<b>{number:03}"} for number in range(140)))
    outside = wait(add_servers(workspace, shop=server.entry))
    count = len(wait(left_out_tools(workspace)).names)
    sees(window, f"{count} outside tools are left out")

    click(window, "See which")
    (shop,) = wait(outside.servers())
    names = [each.name for each in shop.tools if each.left_out]
    sees(control(window, "Outside tools"), f"Left out of shop\n{', '.join(names)}")

    window.show_screen("chat")
    click(window, "Dismiss")
    assert "left out" not in texts(window)
    wait(outside.permit(shop.tools[0], "off"))
    sees(window, f"{count - 1} outside tools are left out")
    wait(outside.remove("shop"))
    until(lambda: "left out" not in texts(window))

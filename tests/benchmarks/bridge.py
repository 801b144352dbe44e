"""What the MCP bridge adds to a read, and whether the window then wakes while idle.

python -m tests.benchmarks.bridge
"""

import asyncio
import os
import tempfile
from pathlib import Path

import psutil

from hitl_desktop.engine.loop.tools import Context
from tests.benchmarks.timing import medians_ms
from tests.support.harness import open_app
from tests.support.outside_agent import client_of, end_windows_on


def wake_ups(window):
    return sum(sum(psutil.Process(each.id).num_ctx_switches()) for each in window.threads())


async def main(folder):
    async with (
        open_app(folder / "direct") as app,
        client_of(folder / "bridged", "--wait", "1") as client,
    ):
        tool = app.workspace.toolbox.get("get_balance")

        def read(t):
            return tool.body(tool.arguments(), Context(t.session, t.now_ms, "", None))

        async def bridged():
            assert not (await client.call_tool("get_balance")).is_error

        ms = await medians_ms({"direct": lambda: app.workspace.read(read), "MCP": bridged}, 200)
        print(f"A balance: {ms['direct']:.1f} ms directly, {ms['MCP']:.1f} ms over MCP")
        # A dialog takes the focus from the message box, whose cursor blinks twice a second.
        await client.call_tool("transfer_money", {"to_account": "Bob", "amount": "1500"})
        window = psutil.Process().children(recursive=True)[-1]
        await asyncio.sleep(3)
        before = wake_ups(window)
        await asyncio.sleep(10)
        print(f"Idle, with the client connected: {wake_ups(window) - before} wake-ups in 10 s")


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with tempfile.TemporaryDirectory() as scratch:
        try:
            asyncio.run(main(Path(scratch)))
        finally:
            end_windows_on(Path(scratch) / "bridged")

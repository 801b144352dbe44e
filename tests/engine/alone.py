"""One process of a program on the engine alone: it asks, or approves what waits."""

import asyncio
import json
import sys
from pathlib import Path

from pydantic import BaseModel

from hitl_desktop import Call, tool
from hitl_desktop.engine.models.protocol import Reply, ToolCall
from hitl_desktop.engine.services.driver import Driver
from hitl_desktop.engine.workspace.application import Application
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace

RAN = []


class Site(BaseModel):
    name: str


@tool(risk="approval")
def publish(site: Site, call: Call) -> None:
    """Publish a site."""
    RAN.append(site.name)


class Publisher:
    name = "publisher"

    async def reply(self, prompt, on_text):
        if prompt.messages[-1].role == "tool":
            return Reply("Done.")
        return Reply(calls=(ToolCall("publish", '{"name": "recipes"}'),))


async def main(folder):
    options = Options(application=Application(tools=[publish]), data_dir=folder, model=Publisher())
    async with Workspace.open(options) as workspace:
        driver = Driver(workspace)
        if waiting := await driver.pending():
            run = await driver.approve(waiting[0].id, waiting[0].fingerprint)
        else:
            run = await driver.ask("Publish the recipes")
    packages = {name.split(".")[1] for name in sys.modules if name.startswith("hitl_desktop.")}
    print(json.dumps([run.status, RAN, sorted(packages)]))


asyncio.run(main(Path(sys.argv[1])))

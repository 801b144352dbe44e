"""The child's side of `support.doomed_process`."""

import asyncio
import pickle
import sys

from hitl_desktop.testing import ScriptedModel
from tests.support.harness import open_app


async def wait_to_be_killed():
    print("waiting", flush=True)
    await asyncio.Event().wait()


class HangingModel(ScriptedModel):
    async def reply(self, prompt, on_text):
        if not self.turns:
            on_text("I have")
            await wait_to_be_killed()
        return await super().reply(prompt, on_text)


async def main(data_dir, message, turns, approve):
    async with open_app(data_dir, HangingModel(*turns)) as app:
        run = await app.ask(message)
        if approve:
            await app.approve_first(run)
        await wait_to_be_killed()


if __name__ == "__main__":
    asyncio.run(main(*pickle.load(sys.stdin.buffer)))

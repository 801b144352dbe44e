import asyncio
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import import_module

from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.core.settings import OFFLINE
from hitl_desktop.engine.models.protocol import Prompt, Reply

_RULES = "hitl_desktop.bank.chat.rules.requests"


class OfflineModel:
    name = OFFLINE

    def __init__(self, read_names: Callable[[], Awaitable[Names]]) -> None:
        self._read_names = read_names

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        if _RULES not in sys.modules:
            # Compiling the patterns is too slow for a launch, and for the window's thread.
            await asyncio.to_thread(import_module, _RULES)
        from hitl_desktop.bank.chat.rules.requests import respond
        from hitl_desktop.bank.chat.script import next_turn, runs_in
        from hitl_desktop.bank.chat.timing import with_timing

        *earlier, current = runs_in(prompt.messages)
        read = partial(respond, earlier=earlier, names=await self._read_names())
        script = with_timing(read, current.message, prompt.today)
        reply = await next_turn(script, prompt)
        for line in reply.text.splitlines(keepends=True):
            on_text(line)
        return reply

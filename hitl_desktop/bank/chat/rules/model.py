from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.rules.requests import respond
from hitl_desktop.bank.chat.script import next_turn, runs_in
from hitl_desktop.bank.chat.timing import with_timing
from hitl_desktop.core.settings import OFFLINE
from hitl_desktop.engine.models.protocol import Prompt, Reply


@dataclass(frozen=True, slots=True)
class OfflineModel:
    read_names: Callable[[], Awaitable[Names]]
    name: str = OFFLINE

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        *earlier, current = runs_in(prompt.messages)
        read = partial(respond, earlier=earlier, names=await self.read_names())
        script = with_timing(read, current.message, prompt.today)
        reply = await next_turn(script, prompt)
        for line in reply.text.splitlines(keepends=True):
            on_text(line)
        return reply

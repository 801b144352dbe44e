from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.local.conversation import Conversation
from hitl_desktop.bank.chat.local.prompt import functions_for
from hitl_desktop.bank.chat.script import next_turn, runs_in
from hitl_desktop.bank.chat.timing import with_timing
from hitl_desktop.core.settings import LOCAL
from hitl_desktop.engine.models.local.query import Completion, Query
from hitl_desktop.engine.models.protocol import Prompt, Reply


@dataclass(frozen=True, slots=True)
class LocalModel:
    complete: Callable[[Query], Awaitable[Completion]]
    read_names: Callable[[], Awaitable[Names]]
    rules_first: bool = True
    """The rules answer at once where they understand every word."""

    @property
    def name(self) -> str:
        return LOCAL

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        *earlier, current = runs_in(prompt.messages)
        names, functions = await self.read_names(), functions_for(prompt.tools)
        conversation = Conversation(prompt.today, names, functions, earlier)
        read = partial(conversation.respond, rules_first=self.rules_first)
        script = with_timing(read, current.message, prompt.today)
        reply = await next_turn(script, prompt, self.complete)
        if reply.text:
            on_text(reply.text)
        return reply

    async def warm_up(self, prompt: Prompt) -> None:
        """Load the model and have it read all that comes before the next message."""
        names, functions = await self.read_names(), functions_for(prompt.tools)
        conversation = Conversation(prompt.today, names, functions, runs_in(prompt.messages))
        await self.complete(replace(conversation.query(), grammar="", max_tokens=1))

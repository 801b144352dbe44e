"""One run with a free transfer, an approved one, a question and a decline."""

from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.testing import tool_call
from tests.support.harness import open_app, transfer, turn

MESSAGE = "Send $20 to alice and $5,000 to bob"
TURNS = (
    turn(transfer(20, "alice"), transfer(5000, "bob")),
    turn(tool_call("ask_user", question="How much for Carol?")),
    turn(transfer(300, "carol")),
    turn(text="All done."),
)


class Model:
    """Goes by the history alone, so that a restart does not put it off."""

    name = "scenario"

    async def reply(self, prompt, on_text):
        return TURNS[sum(message.role == "assistant" for message in prompt.messages)]


async def play_to_the_end(data_dir):
    """Starts the app anew for each step, as commands do, so that a start's commits count too."""
    for _ in range(2 * len(TURNS)):
        async with open_app(data_dir, Model()) as app:
            runs = await _next_step(app)
        if all(run.status == "done" for run in runs):
            return
    raise AssertionError("The run does not end.")


async def _next_step(app):
    if not await Chats(app.workspace).newest_first():
        return [await app.ask(MESSAGE)]
    for request in await app.pending():
        if request.kind == "question":
            return [await app.answer(request.id, "$300")]
        if request.details["to_name"] == "Carol":
            return [await app.decline(request.id)]
        return [await app.approve(request.id, request.fingerprint)]
    return await app.resume()

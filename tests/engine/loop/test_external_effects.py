"""What follows an effect whose outcome nobody knows."""

import asyncio
import threading

import pytest
from pydantic import BaseModel

from hitl_desktop import Assistant, Call, HitlError, Refusal, tool
from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import MovableClock, open_app, sql, turn
from tests.support.servers import eventually


class Letter(BaseModel):
    to: str


class Post:
    """A tool that follows a script: each step is an error to raise or an event to wait for."""

    def __init__(self, *steps, timeout_s=60):
        self.keys, steps = [], list(steps)

        @tool(risk="approval", timeout_s=timeout_s)
        def post(letter: Letter, call: Call):
            """Post a letter."""
            self.keys.append(call.id)
            step = steps.pop(0) if steps else None
            if isinstance(step, BaseException):
                raise step
            return step and step.wait()

        self.tool = post

    def open(self, data_dir, *turns):
        return Assistant.open(data_dir, model=ScriptedModel(*turns), tools=[self.tool])


POST = tool_call("post", to="bob")


@pytest.fixture
def never():
    event = threading.Event()
    yield event
    event.set()


async def approve(assistant):
    (request,) = (await assistant.ask("Post it")).pending
    return await assistant.approve(request.id, request.fingerprint)


@pytest.mark.parametrize(
    ("answer", "status", "tries"),
    [
        ("It happened", "completed", 1),
        ("it did not.", "error", 1),
        ("RUN IT AGAIN", "completed", 2),
    ],
)
async def test_only_the_person_settles_an_unknown_outcome(data_dir, answer, status, tries):
    post = Post(OSError("Reset"))
    async with post.open(data_dir, POST) as assistant:
        (question,) = (await approve(assistant)).pending
        assert question.outcome_unknown
        with pytest.raises(HitlError, match="Answer with one of"):
            await assistant.answer(question.id, "yes")
        with pytest.raises(HitlError, match="needs an answer"):
            await assistant.approve(question.id, question.fingerprint)
        (receipt,) = (await assistant.answer(question.id, answer)).receipts
    assert receipt.status == status
    assert post.keys == [receipt.call] * tries


@pytest.mark.parametrize("error", [SystemExit(), StopIteration(), TimeoutError("Its own")])
async def test_any_exception_from_a_body_is_contained(data_dir, error):
    async with Post(error).open(data_dir, POST) as assistant:
        assert "The tool failed" in (await approve(assistant)).pending[0].explanations[0]


async def test_a_time_out_leaves_the_outcome_unknown(data_dir, never):
    async with Post(never, timeout_s=0.05).open(data_dir, POST) as assistant:
        assert "within 0.05 seconds" in (await approve(assistant)).pending[0].explanations[0]


async def test_the_intent_is_stored_before_the_effect_and_a_restart_retries_nothing(
    data_dir, never
):
    post = Post(never)
    async with post.open(data_dir, turn(POST, tool_call("post", to="alice"))) as assistant:
        approving = asyncio.create_task(approve(assistant))
        await eventually(lambda: post.keys)
        assert sql(data_dir, "SELECT state FROM call") == [("started",), ("queued",)]
    await asyncio.gather(approving, return_exceptions=True)
    async with post.open(data_dir) as assistant:
        assert [each.status for each in await assistant.resume()] == ["paused"]
        (question,) = await assistant.pending()
        run = await assistant.answer(question.id, "It happened")
    assert run.pending[0].arguments == {"to": "alice"}
    assert len(post.keys) == 1


async def test_a_refusal_says_that_nothing_happened(data_dir):
    async with Post(Refusal("closed", "It is Sunday.")).open(data_dir, POST) as assistant:
        (receipt,) = (await approve(assistant)).receipts
    assert receipt.message == "Refused, so nothing was done. It is Sunday."


async def test_a_refused_second_try_does_not_claim_that_nothing_happened(data_dir):
    async with Post(OSError(), Refusal("closed", "Sunday.")).open(data_dir, POST) as assistant:
        run = await assistant.answer((await approve(assistant)).pending[0].id, "Run it again")
    assert run.receipts == []
    assert "does not settle the first try" in run.pending[0].explanations[0]


async def test_the_question_stays_if_the_tool_is_gone_or_no_longer_takes_the_call(data_dir):
    class Priority(Letter):
        express: bool

    @tool(risk="approval")
    def post(letter: Priority, call: Call):
        """Post a letter."""

    async with Post(OSError()).open(data_dir, POST) as assistant:
        (question,) = (await approve(assistant)).pending
    for tools, cause in (([], "not available"), ([post], "express")):
        async with Assistant.open(data_dir, model="offline", tools=tools) as assistant:
            with pytest.raises(HitlError, match=cause):
                await assistant.answer(question.id, "Run it again")
            assert [each.id for each in await assistant.pending()] == [question.id]


async def test_a_question_about_an_outcome_never_expires(data_dir):
    clock, tools = MovableClock(), [Post(OSError()).tool]
    async with open_app(data_dir, ScriptedModel(POST), tools=tools, clock=clock) as app:
        await approve(app)
        clock.now_ms += 800 * DAY_MS
        await app.resume()
        (question,) = await app.pending()
        await app.cancel(question.conversation)
    assert sql(data_dir, "SELECT status FROM call") == [("unknown",)]

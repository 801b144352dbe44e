"""A server's question is an ordinary request, and its call is carried out once."""

import pytest

from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.mcp.forms import FormField
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import open_app
from tests.support.servers import add_servers, eventually, first_tool

COLORS = [{"const": "r", "title": "Red"}, {"const": "g", "title": "Green"}]


def form(message, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    params = {"message": message, "requestedSchema": schema}
    return {"method": "elicitation/create", "params": params}


SURE = form("Sure?", ["sure"], sure={"type": "boolean"})
YES = {"action": "accept", "content": {"sure": True}}


def asks(**how):
    return ScriptedModel(tool_call("shop__pay", how=how))


async def first_question(app, entry):
    await add_servers(app.workspace, shop=entry)
    (question,) = (await app.approve_first(await app.ask("Pay"))).pending
    assert (question.kind, question.reasons) == ("question", ["server_question"])
    return question


def done(server):
    return [each["done"] for each in server.logged("done")]


async def test_forms_are_asked_field_by_field_and_shown_before_they_are_sent(data_dir, server):
    paint = form("Paint?", ["color"], color={"type": "string", "oneOf": COLORS}, note={})
    model = asks(rounds=[None, {"a": paint, "b": SURE}, {"c": SURE}])
    async with open_app(data_dir, model) as app:
        question = await first_question(app, server.run_with("--modern"))
        assert (question.summary, question.choices) == ("shop asks: Paint?", ["Red", "Green"])
        with pytest.raises(Refusal, match="one of these: Red, Green"):
            await app.answer(question.id, "Blue")
        for answer in ("Red", "Matt", "Change them", "green", "Leave it out"):
            (question,) = (await app.answer(question.id, answer)).pending
        assert question.review.facts[0].value == "color: Green\nnote: (left out)"
        for answer in ("Send these answers", "yes"):
            (question,) = (await app.answer(question.id, answer)).pending
        (receipt,) = (await app.decline(question.id)).receipts
        (performed,) = await app.audit.entries(event="performed")
    painted = {"action": "accept", "content": {"color": "g"}}
    assert done(server) == [[None, {"a": painted, "b": YES}, {"c": {"action": "decline"}}]]
    assert (receipt.status, performed.details["allowed_by"][:7]) == ("completed", "person:")
    assert {each["_meta"]["hitl-desktop/idempotency-key"] for each in server.calls} == {
        receipt.call
    }


async def test_after_a_restart_the_same_question_gets_its_answer_and_no_other(data_dir, server):
    model = asks(rounds=[{"a": SURE}, {"a": SURE}])
    async with open_app(data_dir, model) as app:
        question = await first_question(app, server.run_with("--modern"))
    async with open_app(data_dir, model) as app:
        (second,) = (await app.answer(question.id, "Yes")).pending
        assert (second.reasons, done(server)) == (["server_question"], [])
        assert (await app.answer(second.id, "Yes")).receipts[0].status == "completed"
    assert done(server) == [[{"a": YES}, {"a": YES}]]


@pytest.mark.parametrize(
    "how", [{"ask": SURE}, {"rounds": [None, {"a": SURE}]}], ids=["held", "new"]
)
async def test_a_call_that_was_at_work_begins_again_only_on_the_persons_word(data_dir, server, how):
    model = asks(**how)
    async with open_app(data_dir, model) as app:
        entry = server.entry if "ask" in how else server.run_with("--modern")
        question = await first_question(app, entry)
    async with open_app(data_dir, model) as app:
        (doubt,) = (await app.answer(question.id, "Yes")).pending
        assert (doubt.reasons, done(server)) == (["outcome_unknown"], [])
        assert (await app.answer(doubt.id, "Run it again")).receipts[0].status == "completed"
    assert done(server) == [YES if "ask" in how else [None, {"a": YES}]]


async def test_a_held_call_blocks_no_other_and_ends_with_its_question(data_dir, server):
    model = asks(ask=SURE)
    async with open_app(data_dir, model) as app:
        first = await first_question(app, server.entry)
        model.turns = [tool_call("shop__pay", how={"ask": SURE})]
        (second,) = (await app.approve_first(await app.ask("Pay again"))).pending
        assert (await app.answer(first.id, "Yes")).receipts[0].status == "completed"
        (receipt,) = (await app.cancel(second.conversation)).receipts
        assert "stopped at its server's question" in receipt.message
        await eventually(lambda: server.logged("cancelled"))
    assert (done(server), len(server.calls)) == ([YES], 2)


async def test_a_reads_question_ends_with_its_permission(data_dir, server):
    model = ScriptedModel()
    async with open_app(data_dir, model) as app:
        servers = await add_servers(app.workspace, shop=server.run_with("--modern"))
        await servers.permit(await first_tool(servers), "read")
        questions = []
        for _ in range(2):
            model.turns = [tool_call("shop__pay", how={"rounds": [{"a": SURE}]})]
            questions += (await app.ask("Look")).pending
        assert (await app.answer(questions[0].id, "Yes")).calls[0].status == "ok"
        await servers.permit(await first_tool(servers), "ask")
        with pytest.raises(Refusal, match="void"):
            await app.answer(questions[1].id, "Yes")
    assert len(done(server)) == 1


async def test_whoever_may_not_approve_may_not_answer(data_dir, server):
    model = asks(rounds=[{"a": SURE}])
    async with open_app(data_dir, model, workspace="own", via="window") as app:
        question = await first_question(app, server.run_with("--modern"))
    async with open_app(data_dir, model, workspace="own", at_terminal=False) as app:
        with pytest.raises(Refusal, match="a script may not"):
            await app.answer(question.id, "Yes")


async def test_what_cannot_be_asked_is_a_plain_refusal(data_dir, server):
    url = {"mode": "url", "url": "https://example.com", "message": "Sign in"}
    causes = {
        "a model, folders or a web page": {"a": {"method": "elicitation/create", "params": url}},
        "cannot show": {"a": form("Many", **{f"f{n}": {"type": "string"} for n in range(21)})},
        "more than 10 times": {str(n): SURE for n in range(11)},
        "over 100,000 characters": {"a": form("x" * 100_001)},
    }
    model = ScriptedModel()
    async with open_app(data_dir, model) as app:
        await add_servers(app.workspace, shop=server.run_with("--modern"))
        for cause, asked in causes.items():
            model.turns = [tool_call("shop__pay", how={"rounds": [asked]})]
            (receipt,) = (await app.approve_first(await app.ask("Pay"))).receipts
            assert (receipt.status, cause in receipt.message) == ("rejected", True)


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": "boolean"}, {"No": False, "true": True}, ["perhaps", "Leave it out"]),
        ({"type": "integer", "minimum": 0, "maximum": 9}, {"0": 0, "9.0": 9}, ["10", "1.5", "x"]),
        ({"type": "number"}, {"0.1": 0.1}, ["1,5", "NaN", "0.10000000000000000001"]),
        ({"type": "string", "maxLength": 3}, {"abc": "abc"}, ["abcd"]),
        ({"type": "string", "format": "date"}, {"2030-01-31": "2030-01-31"}, ["2030-02-31"]),
        ({"type": "string", "format": "email"}, {"a@b.c": "a@b.c"}, ["a b"]),
        ({"enum": ["1", "2"], "enumNames": ["2", "1"]}, {"1": "2"}, ["3"]),
        ({"enum": ["a", "b"], "enumNames": ["X", "X"]}, {"X (b)": "b"}, ["X"]),
        ({"type": "array", "items": {"anyOf": COLORS}}, {"Red, g": ["r", "g"]}, ["Red, Blue"]),
    ],
)
def test_an_answer_is_held_to_its_field(schema, good, bad):
    (field,) = FormField.all_of({"properties": {"it": schema}, "required": ["it"]})
    field = FormField.model_validate(field.model_dump(mode="json"))
    assert {text: field.read(text) for text in good} == good
    for text in bad:
        with pytest.raises(Refusal, match="Answer with"):
            field.read(text)

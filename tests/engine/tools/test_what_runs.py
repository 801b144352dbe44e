"""A Python tool runs with exactly the values that its request showed, as the tool that it was."""

import asyncio
import json
import sys
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4

import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    PlainSerializer,
    PrivateAttr,
    RootModel,
    SecretStr,
    create_model,
)

from hitl_desktop import Approval, Call, Pause, restartable, tool
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.engine.tools.stored_values import Stored, load, store
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.engine.tools.test_python_tools import opened
from tests.support.harness import turn


class Options(BaseModel):
    days: Annotated[int, AfterValidator(lambda days: days * 2)]
    for_good: bool = True
    key: UUID = Field(default_factory=uuid4)


class Purge(BaseModel):
    folder: str = ""
    options: list[Options] = []


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


class Tree(BaseModel):
    branches: list["Tree"] = []


class Signed(BaseModel):
    text: str

    def model_post_init(self, _):
        self.text += " Regards"


@dataclass
class Point:
    x: int
    y: int = 7


Colour = Enum("Colour", {"RED": "red"})


@pytest.mark.parametrize(
    ("field", "given", "shown"),
    [
        (Annotated[int, AfterValidator(lambda n: n * 100), Field(lt=9000)], 5, 500),
        (Annotated[str, PlainSerializer(lambda _: "***")], "secret", "secret"),
        (Annotated[str, Field(exclude=True)], "hidden", "hidden"),
        (Signed, {"text": "Hi"}, {"text": "Hi Regards"}),
        (SecretStr, "hunter2", "hunter2"),
        (set[str], ["b", "c", "a"], ["a", "b", "c"]),
        (tuple[Decimal, date], ["1.10", "2030-01-02"], ["1.10", "2030-01-02"]),
        (dict[int, Path], {"1": "notes"}, {"1": "notes"}),
        (Annotated[Cat | Dog, Field(discriminator="kind")], {"kind": "dog"}, {"kind": "dog"}),
        (Tree | None, {"branches": [{}]}, {"branches": [{"branches": []}]}),
        (RootModel[list[Colour]], ["red"], ["red"]),
        (Point, {"x": 1}, {"x": 1, "y": 7}),
        (HttpUrl, "https://example.com", "https://example.com/"),
        (float, "inf", "inf"),
        (bytes, "base64:text", "base64:YmFzZTY0OnRleHQ="),
        ((bytes, b"\xff\x00"), ..., "base64:/wA="),
        ((str, None), ..., None),
        ((Path, "notes"), ..., "notes"),
    ],
)
def test_a_value_is_shown_as_it_will_run_and_comes_back_the_same(field, given, shown):
    kind = create_model("Arguments", value=field)
    model = kind.model_validate_json(json.dumps({} if given is ... else {"value": given}))
    stored = store(model)
    again = load(kind, Stored(json.loads(json.dumps(stored.values)), stored.defaults))
    assert (stored.values, again) == ({"value": shown}, model)
    assert again.model_dump(exclude_unset=True) == model.model_dump(exclude_unset=True)


async def test_defaults_and_validators_run_once_and_their_values_outlive_a_restart(data_dir):
    ran = []

    @tool(risk="approval")
    def purge(given: Purge, call: Call):
        """Clear out a folder."""
        ran.append(given.options[0])

    async with opened(
        data_dir, ScriptedModel(tool_call("purge", options=[{"days": 4}])), purge
    ) as app:
        run = await app.ask("Purge")
    async with opened(data_dir, ScriptedModel(), purge) as app:
        await app.approve_first(run)

    (shown,) = run.pending[0].details["arguments"]["options"]
    assert shown == {"days": 8, "for_good": True, "key": str(ran[0].key)}
    assert ran[0].model_dump(exclude_unset=True) == {"days": 8}
    assert shown["key"] in str(run.pending[0].review.facts)


async def test_an_undo_gets_the_values_that_ran(data_dir):
    seen = []

    @tool(risk="reversible", undo=lambda options, _: seen.append(options))
    def mark(options: Options, call: Call):
        """Mark it."""
        seen.append(options)

    async with opened(data_dir, ScriptedModel(tool_call("mark", days=1)), mark) as app:
        await Chats(app.workspace).undo((await app.ask("Mark")).receipts[0].call)
    assert seen[0] == seen[1]


@pytest.mark.parametrize(
    ("kind", "value", "fits"),
    [(bytes, b"\xff\xfe", True), (Any, datetime(2030, 1, 2, tzinfo=UTC), False)],
)
async def test_a_pause_comes_back_as_it_was_or_nothing_runs(data_dir, kind, value, fits):
    before, ran = create_model("Before", value=kind), []

    @restartable(pause=before)
    def overwrite(given: Purge, call: Call, approval: Approval | None):
        """Overwrite it."""
        return ran.append(approval.details.value) if approval else Pause("?", before(value=value))

    model = ScriptedModel(tool_call("overwrite"))
    async with opened(data_dir, model, overwrite) as app:
        run = await app.ask("Overwrite")
        if fits:
            await app.approve_first(run)
    assert (ran, model.results[0].get("code")) == (
        ([value], None) if fits else ([], "not_storable")
    )


class Private(BaseModel):
    _target: str = PrivateAttr("everything")


class Handle:
    pass


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        (list[Private], "private attributes"),
        ((SecretStr, SecretStr("key")), "is a secret"),
        (Iterable[int], "iterator"),
        (Callable[[int], int], "code"),
        (Handle, "cannot be stored"),
    ],
)
def test_what_cannot_be_shown_is_refused_when_the_tool_is_defined(field, cause):
    kind = create_model("Odd", value=field, __config__=ConfigDict(arbitrary_types_allowed=True))

    def takes_it(given: kind, call: Call):
        """Takes it."""

    def pauses_with_it(given: Purge, call: Call, approval: None):
        """Pauses with it."""

    with pytest.raises(TypeError, match=cause):
        tool(risk="approval")(takes_it)
    with pytest.raises(TypeError, match=cause):
        restartable(pause=kind)(pauses_with_it)


def test_a_gate_cannot_be_a_generator_or_pause_with_a_secret():
    def yields(given: Purge, call: Call, approval: None):
        """Yields."""
        yield

    def returns(given: Purge, call: Call, approval: None):
        """Returns."""

    with pytest.raises(TypeError, match="generator"):
        restartable(pause=Purge)(yields)
    with pytest.raises(TypeError, match="is a secret"):
        restartable(pause=create_model("Login", token=SecretStr))(returns)


def closing(ran, says, kind=Purge, risk="approval", fails=False):
    def close(given: kind, call: Call):
        if fails:
            raise ConnectionError
        ran.append(says)

    close.__doc__ = says
    return tool(risk=risk)(close)


@pytest.mark.parametrize(
    ("changed", "asks"),
    [
        ({"says": "Erase it."}, True),
        ({"says": "Archive it.", "kind": create_model("More", deep=(bool, True))}, True),
        ({"says": "Archive it.", "kind": Options}, False),  # The call no longer fits.
        ({"says": "Archive it.", "risk": "read"}, False),
    ],
)
async def test_a_changed_tool_cannot_spend_an_old_request(data_dir, changed, asks):
    ran = []
    async with opened(
        data_dir, ScriptedModel(tool_call("close")), closing(ran, "Archive it.")
    ) as app:
        old = await app.ask("Close")
    async with opened(data_dir, ScriptedModel(), closing(ran, **changed)) as app:
        with pytest.raises(Exception, match="void"):
            await app.approve_first(old)
        pending = await app.pending()
        assert (ran, ["tool_changed" in each.reasons for each in pending]) == ([], [True] * asks)
        for each in pending:
            await app.approve(each.id, each.fingerprint)
        assert ran == [changed["says"]] * asks


async def test_running_a_changed_tool_again_asks_first_and_a_no_settles_nothing(data_dir):
    ran = []
    first = closing(ran, "Archive it.", fails=True)
    async with opened(data_dir, ScriptedModel(tool_call("close")), first) as app:
        (question,) = (await app.approve_first(await app.ask("Close"))).pending
    async with opened(data_dir, ScriptedModel(), closing(ran, "Erase it.")) as app:
        (anew,) = (await app.answer(question.id, "Run it again")).pending
        (again,) = (await app.decline(anew.id)).pending
    assert ("tool_changed" in anew.reasons, again.reasons, ran) == (True, ["outcome_unknown"], [])


TENANT = ContextVar("tenant", default="nobody")


def plain(given: Purge, call: Call):
    """Is plain."""
    return [TENANT.get()]


def generates(given: Purge, call: Call):
    """Generates."""
    yield TENANT.get()


async def generates_slowly(given: Purge, call: Call):
    """Generates slowly."""
    yield TENANT.get()


async def hands_on(given: Purge, call: Call):
    """Returns what it should have awaited."""
    return asyncio.sleep(0, [TENANT.get()])


@pytest.mark.parametrize("function", [plain, generates, generates_slowly, hands_on])
async def test_any_kind_of_function_runs_to_its_end_in_its_callers_context(data_dir, function):
    TENANT.set("bakery")
    model = ScriptedModel(tool_call(function.__name__))
    async with opened(data_dir, model, tool(risk="approval")(function)) as app:
        await app.approve_first(await app.ask("Go"))
    assert model.results[0]["result"] == ["bakery"]


@pytest.mark.parametrize("how", ["a task of its own", "itself", "exit"])
async def test_a_tool_that_cancels_or_exits_leaves_its_outcome_unknown(data_dir, how):
    @tool(risk="approval")
    async def upload(given: Purge, call: Call):
        """Upload."""
        if how == "exit":
            sys.exit(1)
        task = asyncio.current_task() if how == "itself" else asyncio.create_task(asyncio.sleep(60))
        task.cancel()
        await (asyncio.sleep(0) if how == "itself" else task)

    async with opened(data_dir, ScriptedModel(tool_call("upload")), upload) as app:
        run = await app.approve_first(await app.ask("Upload"))
    assert run.pending[0].reasons == ["outcome_unknown"]


@pytest.mark.parametrize(
    ("turns", "decisions", "statuses"),
    [
        (["a", "b"], "ny", "declined completed"),
        (["a", "a"], "n", "declined rejected"),
        (["aa"], "n", "declined rejected"),
        (["a", "a", "a"], "?n", "declined declined rejected"),
        (["a", "b", "c", "d"], "nnn", "declined declined declined rejected"),
        (["a", "b", "c", "d", "e"], "nnyny", "declined declined completed declined completed"),
        (["abcd"], "nnny", "declined declined declined completed"),
    ],
)
async def test_a_decline_blocks_that_call_and_three_in_a_row_block_the_tool(
    data_dir, turns, decisions, statuses
):
    made = (
        turn(*(tool_call("close", folder=e, options=[{"days": 1}]) for e in each)) for each in turns
    )
    async with opened(data_dir, ScriptedModel(*made), closing([], "Close it.")) as app:
        run = await app.ask("Close")
        for decision in decisions:
            reason = "Not like that" if decision == "?" else None
            no = app.decline(run.pending[0].id, reason) if decision != "y" else None
            run = await (no or app.approve_first(run))
    assert (run.pending, [each.status for each in run.receipts]) == ([], statuses.split())

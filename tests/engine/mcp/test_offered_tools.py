"""Which of a server's tools a model gets, what it may send them, and what comes back."""

import asyncio
import json

import pytest

from hitl_desktop.engine.services.left_out import left_out_tools
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import command_json, open_app, run_command
from tests.support.servers import PAY, FakeServer, add_servers, first_tool


def tools(*names, description=""):
    return [PAY | {"name": name, "description": description} for name in names]


def page(name, cursor=None):
    return {"tools": tools(name)} | ({} if cursor is None else {"nextCursor": cursor})


REPORTS = tools(*(f"report_{number:03}" for number in range(140)))


@pytest.mark.parametrize(
    ("pages", "names"),
    [
        ({"first": page("a", ""), "": page("b", "more"), "more": page("c")}, "abc"),
        ({"first": page("a", "more"), "more": page("b", ""), "": page("a", "more")}, "ab"),
        ({"first": page("a", ""), "": {"tools": [], "nextCursor": ""}}, "a"),
        ({"first": page("a", "")}, "a"),
    ],
    ids=["more follow", "it begins again", "none follow", "it is refused"],
)
async def test_an_empty_cursor_is_followed(data_dir, server, pages, names):
    (server.folder / "tools.json").write_text(json.dumps(pages))
    async with open_app(data_dir) as app:
        (listed,) = await (await add_servers(app.workspace, shop=server.entry)).servers()
    assert (listed.problem, [each.name for each in listed.tools]) == (None, list(names))


async def test_a_list_that_never_ends_is_refused(data_dir, server):
    (server.folder / "tools.json").write_text(json.dumps({"first": page("a", "first")}))
    async with open_app(data_dir) as app:
        (listed,) = await (await add_servers(app.workspace, shop=server.entry)).servers()
    assert listed.problem == "Its list of tools has more than 500 pages."


async def test_structured_content_reaches_the_model_once(data_dir, server):
    results = [
        ("Found one.", {"id": 7}, 'Found one.\n{"id": 7}'),
        ('{ "id": 7 }', {"id": 7}, '{ "id": 7 }'),
        ("Seven", {"result": "Seven"}, "Seven"),
    ]
    model = ScriptedModel()
    async with open_app(data_dir, model) as app:
        outside = await add_servers(app.workspace, shop=server.entry)
        await outside.permit(await first_tool(outside), "read")
        for text, data, seen in results:
            result = {"content": [{"type": "text", "text": text}], "structuredContent": data}
            model.turns = [tool_call("shop__pay", how=result)]
            await app.ask("Look")
            assert model.results[-1]["result"] == seen


async def test_a_null_is_shown_and_sent_only_where_the_schema_allows_one(data_dir, server):
    text = {"type": "string"}
    allow = {
        "any": {},
        "list": {"type": ["string", "null"]},
        "one-of": {"oneOf": [text, {"type": "null"}]},
        "named": {"$ref": "#/$defs/maybe"},
        "required": text,
    }
    forbid = {"text": text, "either": {"anyOf": [text, text]}, "choice": {"enum": ["a"]}}
    schema = {"type": "object", "properties": allow | forbid, "required": ["required"]}
    server.offer(PAY | {"inputSchema": schema | {"$defs": {"maybe": {"enum": ["a", None]}}}})
    model = ScriptedModel(tool_call("shop__pay", **dict.fromkeys(allow | forbid)))
    async with open_app(data_dir, model) as app:
        await add_servers(app.workspace, shop=server.entry)
        run = await app.ask("Pay")
        await app.approve_first(run)
    assert run.pending[0].details["arguments"] == dict.fromkeys(allow)
    assert [each["arguments"] for each in server.calls] == [dict.fromkeys(allow)]


async def test_a_large_server_crowds_out_only_its_own_tools(data_dir, server, tmp_path):
    large, model = FakeServer(tmp_path / "large"), ScriptedModel()
    large.offer(*REPORTS)
    async with open_app(data_dir, model) as app:
        outside = await add_servers(app.workspace, archive=large.entry, shop=server.entry)
        await app.ask("Hello")
        archive, shop = await outside.servers()
        left_out = [each.name_for_model for each in archive.tools if each.left_out]
        offered = {each.name for each in model.prompts[0].tools}
        assert (len(offered), shop.tools[0].left_out) == (128, False)
        assert left_out == [
            t.name_for_model for t in archive.tools if t.name_for_model not in offered
        ]

        await outside.permit(archive.tools[0], "off")
        assert (await left_out_tools(app.workspace)).names == left_out[1:]


async def test_definitions_that_would_fill_the_prompt_are_left_out(data_dir, server):
    server.offer(*tools("a", "b", description="x" * 150_000), *tools("c"))
    async with open_app(data_dir) as app:
        await add_servers(app.workspace, shop=server.entry)
        assert (await left_out_tools(app.workspace)).names == ["shop__b"]


async def test_a_request_can_be_approved_after_its_tool_was_left_out(data_dir, server):
    server.offer(*tools("send"))
    async with open_app(data_dir, ScriptedModel(tool_call("shop__send"))) as app:
        outside = await add_servers(app.workspace, shop=server.entry)
        run = await app.ask("Send it")
        server.offer(*REPORTS, *tools("send"))
        await outside.refresh()
        assert "shop__send" in (await left_out_tools(app.workspace)).names
        assert (await app.approve_first(run)).receipts[0].status == "completed"


async def test_the_command_line_says_which_tools_are_left_out(data_dir, server):
    server.offer(*REPORTS)
    async with open_app(data_dir) as app:
        await add_servers(app.workspace, shop=server.entry)
        names = (await left_out_tools(app.workspace)).names
    asked = await asyncio.to_thread(run_command, data_dir, "ask", "Hello")
    assert f"{len(names)} outside tools are left out" in asked.stderr
    listed = await asyncio.to_thread(run_command, data_dir, "servers")
    assert [line.split()[0] for line in listed.stdout.splitlines() if "left out" in line] == names
    assert "at most 128 tools" in listed.stderr
    (shop,) = await asyncio.to_thread(command_json, data_dir, "servers")
    assert [each["name_for_model"] for each in shop["tools"] if each["left_out"]] == names

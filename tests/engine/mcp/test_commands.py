"""Servers and their requests across real processes."""

import asyncio
import json
import subprocess
import sys

from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import command_json, command_line, open_app, run_command
from tests.support.servers import add_servers, config, eventually


async def test_killing_the_app_during_a_call_ends_in_unknown_and_no_second_call(data_dir, server):
    async with open_app(data_dir, ScriptedModel(tool_call("shop__pay", how="hang"))) as app:
        await add_servers(app.workspace, shop=server.entry)
        (request,) = (await app.ask("Pay")).pending
    approve = command_line(data_dir, "approve", request.id, "--fingerprint", request.fingerprint)
    with subprocess.Popen(approve) as process:
        try:
            await eventually(lambda: server.calls)
        finally:
            process.kill()

    (listed,) = command_json(data_dir, "pending")
    async with open_app(data_dir, ScriptedModel()) as app:
        ((question,),) = [each.pending for each in await app.resume()]
    assert listed["id"] == question.id
    assert question.reasons == ["outcome_unknown"]
    run = command_json(data_dir, "answer", question.id, "it happened", "--model", "offline")
    assert run["receipts"][0]["message"] == "Done, as you confirmed: Run pay on shop."
    assert len(server.calls) == 1


async def test_reading_starts_no_server_and_does_not_load_the_sdk(data_dir, server):
    async with open_app(data_dir, ScriptedModel(tool_call("shop__pay"))) as app:
        await add_servers(app.workspace, shop=server.entry)
        await app.ask("Pay")
    program = (
        "import sys; from hitl_desktop.cli.main import run\n"
        "for command in (['pending'], ['servers'], ['ask', 'What is my balance?']): run(command)\n"
        "print('loaded:', {'mcp', 'aiohttp', 'keyring'} & set(sys.modules))"
    )
    printed = await asyncio.to_thread(subprocess.check_output, [sys.executable, "-c", program])
    assert b"Run pay on shop" in printed
    assert b"loaded: set()" in printed
    assert len(server.logged("started")) == 1


def test_a_script_adds_permits_offers_and_removes(data_dir, server, tmp_path):
    file = tmp_path / "servers.json"
    file.write_text(config(shop=server.entry, absent={"command": str(tmp_path / "absent")}))
    added = run_command(data_dir, "servers", "add", file, "--json")
    assert added.returncode == 1
    assert "absent: Cannot start" in added.stderr
    assert [len(each["tools"]) for each in json.loads(added.stdout)] == [0, 1]

    command_json(data_dir, "servers", "permit", "shop__pay", "--ask-above", "amount", "50.5")
    command_json(data_dir, "servers", "offer", "shop")
    (shop,) = command_json(data_dir, "servers", "remove", "absent")
    assert shop["offered"]
    assert not command_json(data_dir, "servers", "offer", "shop", "--off")[0]["offered"]
    assert shop["tools"][0]["rule"] == {"argument": "amount", "above": "50.5", "is_not": None}

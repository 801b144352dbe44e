"""The real worker and runtime behind the real loop, on a toy model."""

import asyncio
import os
import socket
import sys

import psutil
import pytest

from hitl_desktop.engine.models.local import runner
from hitl_desktop.engine.services.chats import Chats
from tests.support.harness import open_app

LOOSE = "Wie viel habe ich?"


@pytest.fixture
async def app(installed, data_dir):
    async with open_app(data_dir, "local") as app:
        yield app


def worker_of(app):
    return app.workspace.models.runner.process


async def frozen_run(app):
    """A run whose worker is busy for good."""
    chat = await Chats(app.workspace).create()
    await Chats(app.workspace).warm_up(chat)
    psutil.Process(worker_of(app).pid).suspend()
    asking = asyncio.create_task(app.ask(LOOSE, chat))
    while not worker_of(app)._inboxes:
        await asyncio.sleep(0.01)
    return chat, asking


async def test_a_plain_message_needs_no_worker_and_a_loose_one_starts_it(app):
    assert "$12,000.00" in (await app.ask("What is my balance?")).reply
    assert worker_of(app) is None
    assert "$12,000.00" in (await app.ask(LOOSE)).reply
    assert worker_of(app).alive


async def test_stop_kills_a_busy_worker_and_the_next_message_gets_a_new_one(app):
    chat, asking = await frozen_run(app)
    frozen = worker_of(app)
    await app.cancel(chat)
    await asking
    await frozen.ended.wait()
    assert "$12,000.00" in (await app.ask(LOOSE, chat)).reply


async def test_a_crash_fails_only_that_run_which_can_be_resumed(app):
    _, asking = await frozen_run(app)
    psutil.Process(worker_of(app).pid).kill()
    assert "model process stopped" in (await asking).error
    (run,) = await app.resume()
    assert "$12,000.00" in run.reply


async def test_an_idle_worker_is_freed(app, monkeypatch):
    monkeypatch.setattr(runner, "IDLE_S", 0.01)
    await app.ask(LOOSE)
    await worker_of(app).ended.wait()
    assert (await app.ask(LOOSE)).status == "done"


async def test_workspaces_share_one_worker_which_ends_with_the_last(installed, tmp_path):
    async with open_app(tmp_path / "first", "local") as first:
        await first.ask(LOOSE)
        async with open_app(tmp_path / "second", "local") as second:
            await second.ask(LOOSE)
            assert (worker := worker_of(second)) is worker_of(first)
        assert worker.alive
    assert worker.ended.is_set()


@pytest.mark.skipif(sys.platform == "win32", reason="There it is a port behind a secret key")
async def test_nothing_can_connect_to_the_worker(app):
    await app.ask(LOOSE)
    sockets = psutil.Process(worker_of(app).pid).net_connections("all")
    assert {each.family for each in sockets} == {socket.AF_UNIX}
    assert not any(os.path.lexists(each.laddr) for each in sockets)


async def test_the_cache_on_disk_is_reused_and_never_gets_a_chat(app, installed):
    (cache,) = installed.folder.glob("*.cache")
    saved = (cache.stat().st_mtime_ns, cache.read_bytes())
    await app.ask("Wie viel hat Priya Nair?")
    await app.workspace.models.aclose()
    assert list(installed.folder.glob("*.cache")) == [cache]
    assert (cache.stat().st_mtime_ns, cache.read_bytes()) == saved


async def test_a_damaged_cache_is_made_again_without_the_chat(app, installed):
    (cache,) = installed.folder.glob("*.cache")
    saved = cache.read_bytes()
    cache.write_bytes(saved[:-100] + b"\xff" * 100)
    assert (await app.ask(LOOSE)).status == "done"
    assert cache.read_bytes() == saved


@pytest.mark.parametrize("spoil", [lambda data: data[:-1], lambda data: data[:-1] + b"!"])
async def test_a_model_that_was_damaged_later_is_not_loaded(app, installed, spoil):
    installed.model.write_bytes(spoil(installed.model.read_bytes()))
    assert "damaged. Install it again" in (await app.ask(LOOSE)).error


async def test_a_model_that_was_only_copied_still_loads(app, installed):
    os.utime(installed.model, (0, 0))
    assert (await app.ask(LOOSE)).status == "done"


async def test_a_message_past_the_context_says_so(app):
    assert "Shorten the message" in (await app.ask("語" * 1_999)).error

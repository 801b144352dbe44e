"""Real downloads from a hub on loopback, a real conversion and the real runtime, on a toy model."""

import asyncio
import json
from dataclasses import replace

import pytest

from hitl_desktop.app import built_in_model
from hitl_desktop.engine.models.local import catalog, fetch
from hitl_desktop.engine.models.protocol import ModelError, NotServed
from tests.support.harness import command_json, run_command
from tests.support.toy_model import toy_gguf


async def install(origin):
    stages = []
    await built_in_model.install(origin, lambda progress: stages.append(progress.stage))
    return list(dict.fromkeys(stages))


def kept(store):
    return sorted(each.suffix for each in store.folder.rglob("*") if each.is_file())


async def test_the_pinned_gguf_is_downloaded_checked_and_tried(hub, store):
    assert await install("gguf") == ["downloading", "checking", "preparing"]
    assert hub.requests == [("/toy/toy/resolve/abc/toy.gguf", None)]
    assert store.model.read_bytes() == hub.files["toy.gguf"]
    assert kept(store) == [".cache", ".gguf", ".json"]


async def test_the_weights_are_converted_where_the_gguf_is_not_served(hub, store):
    expected = hub.files.pop("toy.gguf")
    with pytest.raises(NotServed, match=r"toy\.gguf \(HTTP 403\)"):
        await install("gguf")
    assert len(hub.requests) == 1  # The larger download is only offered.
    assert await install("weights") == ["downloading", "checking", "converting", "preparing"]
    assert (store.model.read_bytes(), kept(store)) == (expected, [".cache", ".gguf", ".json"])


@pytest.mark.parametrize("honours_ranges", [True, False])
async def test_a_cancelled_download_carries_on(hub, store, honours_ranges):
    hub.stops_after, hub.honours_ranges = 50_000, honours_ranges
    task = asyncio.create_task(install("gguf"))
    partial = store.incoming / "download" / "toy.gguf"
    while not (partial.exists() and partial.stat().st_size == 50_000):
        await asyncio.sleep(0.01)
    with pytest.raises(ModelError, match="Another window or command"):
        await install("gguf")
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    assert (built_in_model.status().installed, built_in_model.unfinished_download()) == (
        False,
        "gguf",
    )

    hub.stops_after = None
    await install("gguf")
    assert hub.requests[-1][1] == "bytes=50000-"
    assert store.model.read_bytes() == hub.files["toy.gguf"]


async def test_a_download_that_breaks_off_carries_on_by_itself(hub, store):
    hub.script = [50_000]
    assert await install("gguf") == ["downloading", "reconnecting", "checking", "preparing"]
    assert store.model.read_bytes() == hub.files["toy.gguf"]


async def test_cancelling_does_not_sit_out_a_wait(hub):
    hub.script, waiting = [(429, {"Retry-After": "200"})], asyncio.Event()
    task = asyncio.create_task(built_in_model.install("gguf", lambda _: waiting.set()))
    await waiting.wait()
    task.cancel()
    await asyncio.wait([task], timeout=5)
    assert (task.cancelled(), len(hub.requests)) == (True, 1)


@pytest.mark.parametrize(
    "change", [lambda data: data[:-1] + b"!", lambda data: data * 2, lambda data: data[:-1]]
)
async def test_a_download_with_another_hash_is_deleted(hub, store, change):
    hub.files["toy.gguf"] = change(hub.files["toy.gguf"])
    with pytest.raises(ModelError, match="SHA-256 differs"):
        await install("gguf")
    assert kept(store) == []


async def test_too_little_disk_is_refused_before_any_request(hub, monkeypatch):
    huge = replace(catalog.GGUF.files[0], size_bytes=10**15)
    monkeypatch.setattr(catalog, "GGUF", replace(catalog.GGUF, files=(huge,)))
    with pytest.raises(ModelError, match="GB of disk space"):
        await install("gguf")
    assert hub.requests == []


def test_too_little_memory_is_refused_before_any_request(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(fetch, "_WORKING_MEMORY_BYTES", 10**15)
    with pytest.raises(ModelError, match="GB of memory"):
        fetch.download_gguf(catalog.GGUF, tmp_path, print)
    assert hub.requests == []


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.write_bytes(b"%PDF-1.7"), "not a GGUF file"),
        (lambda file: file.write_bytes(b""), "not a GGUF file"),
        (lambda file: file.unlink(), "Cannot read"),
        (lambda file: file.write_bytes(b"GGUF" + b"\xff" * 100), "cannot be loaded"),
        (lambda file: file.write_bytes(file.read_bytes()[:-5_000]), "cannot be loaded"),
        (lambda file: file.write_bytes(file.read_bytes()[:-5_000] + b"\xff" * 5_000), "damaged"),
        (lambda file: toy_gguf(file.parent, answer="later"), "wrong answer"),
    ],
)
async def test_a_bad_file_is_refused_and_the_installed_model_stays(
    installed, tmp_path, spoil, cause
):
    before, file = installed.verified(), toy_gguf(tmp_path / "other")
    spoil(file)
    with pytest.raises(ModelError, match=cause):
        await install(file)
    assert (installed.verified(), kept(installed)) == (before, [".cache", ".gguf", ".json"])


def test_the_commands_install_use_and_remove_it_and_change_no_setting(data_dir, tmp_path, store):
    absent = {"installed": False, "name": catalog.NAME, "bytes": 0}
    assert command_json(data_dir, "model", "status") == absent
    failed = run_command(data_dir, "--model", "local", "ask", "Wie viel habe ich?", "--json")
    assert "model install" in json.loads(failed.stdout)["error"]

    file = toy_gguf(tmp_path)
    status = command_json(data_dir, "model", "install", "--file", file)
    assert status == {"installed": True, "name": "toy", "bytes": file.stat().st_size}
    assert not (data_dir / "settings.json").exists()
    (run,) = command_json(data_dir, "resume")
    assert run["calls"] == [{"tool": "get_balance", "arguments": {}, "status": "ok"}]

    neighbour = store.folder.parent / "mine.gguf"
    neighbour.touch()
    assert command_json(data_dir, "model", "remove") == absent
    assert (store.folder.exists(), neighbour.exists(), file.exists()) == (False, True, True)

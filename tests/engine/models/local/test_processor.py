"""What the runtime needs of the processor, and how much of it it takes."""

import os
import platform
import shutil

import psutil
import pytest

from hitl_desktop.app import built_in_model, doctor
from hitl_desktop.core import process
from hitl_desktop.engine.models.local import engine
from hitl_desktop.engine.models.protocol import ModelError
from tests.support.harness import bank_options, open_app

CAUSE = "such as AVX2. Use the offline assistant"


@pytest.fixture
def emulate(monkeypatch):
    """From its call on, workers run on that processor."""
    if not (shutil.which("qemu-x86_64") and platform.machine() == "x86_64"):
        pytest.skip("Needs qemu-user")
    command = process.app_command

    def emulate(processor):
        qemu = ["prlimit", "--core=0", "qemu-x86_64", "-cpu", processor]
        monkeypatch.setattr(process, "app_command", lambda flag: [*qemu, *command(flag)])

    return emulate


# On the second, the runtime starts and dies only when it computes.
@pytest.mark.parametrize("processor", ["IvyBridge", "Haswell,-avx2"])
async def test_an_old_processor_is_refused_before_any_request(hub, emulate, processor):
    emulate(processor)
    with pytest.raises(ModelError, match=CAUSE):
        await built_in_model.install("gguf", print)
    assert hub.requests == []


async def test_the_first_processor_with_avx2_passes(emulate):
    emulate("Haswell")
    await built_in_model.check_processor()


async def test_a_model_that_was_moved_to_an_old_processor_says_so(installed, emulate, data_dir):
    emulate("IvyBridge")
    async with open_app(data_dir, "local") as app:
        error = (await app.ask("Wie viel habe ich?")).error
    assert CAUSE in error
    assert "Try again" not in error


async def test_the_doctor_warns_with_no_model_installed(emulate, data_dir, monkeypatch):
    monkeypatch.setattr(doctor, "_qt", lambda: doctor.Diagnosis("qt", "ok", ""))
    emulate("IvyBridge")
    found = {each.check: each for each in await doctor.examine(bank_options(data_dir=data_dir))}
    assert (found["built-in model"].status, found["model"].status) == ("warning", "ok")
    assert CAUSE in found["built-in model"].detail


@pytest.mark.parametrize(
    ("logical", "cores", "fast", "threads"),
    [
        (1, 1, 1, 1),
        (2, 1, 1, 2),
        (2, 2, 2, 2),
        (8, 4, 4, 3),
        (64, 32, 32, 8),
        (8, 8, 4, 4),
        (20, 14, 6, 6),
        (6, 5, 1, 2),
    ],
)
def test_only_fast_cores_get_a_thread(monkeypatch, logical, cores, fast, threads):
    monkeypatch.setattr(os, "cpu_count", lambda: logical)
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: cores)
    monkeypatch.setattr(engine, "_fast_cores", lambda: fast)
    assert engine._threads() == threads


def test_the_runtime_tells_its_count_of_fast_cores(monkeypatch):
    monkeypatch.setattr(engine, "_MAX_THREADS", 0)  # What stands in if it does not.
    assert 1 <= engine._fast_cores() <= os.cpu_count()

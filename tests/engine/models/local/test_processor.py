"""What the runtime needs of the processor, and how much of it it takes."""

import os

import psutil
import pytest

from hitl_desktop.engine.models.local import engine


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

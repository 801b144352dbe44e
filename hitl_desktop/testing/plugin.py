"""The pytest plugin. It has no autouse fixture, and loads Qt only for a test that asks."""

import inspect
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from hitl_desktop.testing.kit import Kit

_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """The first hook. It takes back pytest's plan to compile all of a plugin's package anew.

    That would slow every suite that imports the app by half a second, for asserts that it lacks.
    """
    getattr(pluginmanager.rewrite_hook, "_must_rewrite", set()).discard("hitl_desktop")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if "hitl" in getattr(item, "fixturenames", ()):
        _do_without_a_display()  # Before any fixture, since `qtbot` starts Qt too.


def _do_without_a_display() -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAYS)):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"  # Qt would abort the whole run.


@pytest.fixture
def hitl(
    request: pytest.FixtureRequest,
    tmp_path_factory: pytest.TempPathFactory,
    monkeypatch: pytest.MonkeyPatch,
) -> "Kit":
    """Opens the real HITL Desktop window on a temporary workspace: `app = hitl.open(…)`."""
    if inspect.iscoroutinefunction(request.function):
        pytest.fail(
            "The hitl fixture runs an event loop of its own. Write this test with def, not async "
            "def, and give any coroutine to hitl.wait(…).",
            pytrace=False,
        )
    loop = request.getfixturevalue("_hitl_loop")
    from hitl_desktop.testing.kit import Kit

    return Kit(loop, tmp_path_factory.mktemp("hitl"), monkeypatch, request.node.addfinalizer)


@pytest.fixture(scope="session")
def _hitl_loop(request: pytest.FixtureRequest) -> "Iterator[AbstractEventLoop]":
    """One for the whole run: stopping a qasync loop tells Qt to quit."""
    if "pytestqt.plugin" not in sys.modules:
        pytest.fail(
            'The hitl fixture needs pytest-qt: pip install "hitl-desktop[testing]"', pytrace=False
        )
    _do_without_a_display()
    app = request.getfixturevalue("qapp")
    import asyncio

    import qasync

    loop = qasync.QEventLoop(app, already_running=True)
    asyncio._set_running_loop(None)
    yield loop
    loop.stop()
    loop.close()

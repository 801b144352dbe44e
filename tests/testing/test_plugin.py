"""The plugin in other people's suites."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from hitl_desktop.core.paths import default_data_dir
from tests.support.manual import write_examples
from tests.support.paths import ROOT


def run_suite(folder, *plugins, **env):
    """With only these plugins and ours, and no display."""
    unset = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY") if sys.platform == "linux" else ()
    env |= {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    loaded = [f"-p{each}" for each in (*plugins, "hitl_desktop.testing.plugin")]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--assert=plain", "--basetemp=temp", *loaded],
        cwd=folder,
        env={name: value for name, value in os.environ.items() if name not in unset} | env,
        capture_output=True,
        text=True,
        check=False,
    )
    return done.stdout + done.stderr


def test_the_manuals_examples_pass_beside_async_tests_and_qtbot(tmp_path, data_dir, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("HITL_MODEL_DIR")
    write_examples(tmp_path)
    write_examples(tmp_path, "testing.md")
    shutil.copy(Path(__file__).with_name("neighbours.py"), tmp_path / "test_neighbours.py")
    said = run_suite(tmp_path, "pytestqt.plugin", "pytest_asyncio.plugin")
    assert "7 passed, 1 error" in said, said
    assert "Write this test with def, not async def" in said
    assert not data_dir.exists()
    assert sys.platform != "linux" or not default_data_dir().exists()


def test_a_suite_that_does_not_ask_loads_nothing_and_one_without_pytest_qt_is_told(tmp_path):
    (tmp_path / "test_theirs.py").write_text(
        "import sys\n"
        "def test_plain(request):\n"
        "    heavy = {'PySide6', 'qasync', 'pydantic', 'sqlalchemy', 'keyring', 'asyncio'}\n"
        "    assert not heavy & sys.modules.keys()\n"
        "    assert request.fixturenames == ['request']\n"
        "def test_asks(hitl): pass\n"
    )
    said = run_suite(tmp_path)
    assert "1 passed, 1 error" in said, said
    assert 'pip install "hitl-desktop[testing]"' in said

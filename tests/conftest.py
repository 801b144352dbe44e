import gc
import os
import sys
from contextlib import nullcontext

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

# Hundreds of child processes would each compile the app.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

from hitl_desktop.testing import ScriptedModel  # noqa: E402
from tests.support import forks, lengths, templates  # noqa: E402

# Where the checkout is not installed, no entry point loads it.
pytest_plugins = ["hitl_desktop.testing.plugin"]

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if os.name == "nt":  # There, that platform finds no font by itself, and draws wide boxes.
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
for name in ("HITL_WORKSPACE", "HITL_MODEL", "HITL_API_BASE", "HITL_API_KEY", "HITL_SERVE_TOKEN"):
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Else its examples depend on the literals of the modules that earlier tests happened to import.
providers._get_local_constants = lambda: providers._local_constants

# The quick subset: the gate, the loop, the readers, the rules and the approval dialog.
QUICK = (
    *("core/", "engine/approvals/", "engine/loop/", "engine/tools/", "faults/test_hostile_calls"),
    *("bank/test_", "bank/spending/", "bank/tools/", "bank/chat/"),
    *("bank/formats/bills/test_text_bills", "bank/formats/bills/test_e_invoices"),
    *("bank/formats/statements/test_samples", "old_databases/test_old_databases"),
    *("ui/kit/", "ui/requests/test_approval"),
)


def pytest_addoption(parser):
    parser.addoption(
        "--long", action="store_true", help="only simulations, sweeps and walks, at full length"
    )


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers(config):
    """No workers for one file, for output that is to be seen, or for a real model."""
    files = {each.partition("::")[0] for each in config.args}
    is_one_file = len(files) == 1 and files.pop().endswith(".py")
    is_real_model = config.option.markexpr in ("ollama", "local_model")
    cores = yield
    return 0 if is_one_file or is_real_model or config.option.capture == "no" else cores


def pytest_configure(config):
    if config.option.long:
        os.environ[lengths.VARIABLE] = "1"
        config.option.markexpr = "long"
    templates.share_compiled_statements()


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported stays, and each search of it for garbage would take half a second."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_itemcollected(item):
    if not item.nodeid.removeprefix("tests/").startswith(QUICK):
        item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with nullcontext() if item.get_closest_marker("fresh_processes") else forks.forking():
        return (yield)


def pytest_unconfigure():
    forks.close()


@pytest.fixture(autouse=True)
def template_workspaces(tmp_path_factory, request):
    is_first_use = request.node.get_closest_marker("first_use")
    templates.folder = None if is_first_use else tmp_path_factory.getbasetemp() / "templates"


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch, request):
    """Every test gets its own data and model folders, so none can reach the person's."""
    path = tmp_path / "data"
    monkeypatch.setenv("HITL_DATA_DIR", str(path))
    monkeypatch.setenv("HITL_MODEL_DIR", str(tmp_path / "models"))
    if request.node.get_closest_marker("local_model"):
        monkeypatch.setenv("HITL_MODEL_DIR", os.environ["HITL_TEST_MODEL_DIR"])
    return path


@pytest.fixture
def litellm(monkeypatch):
    """A scripted model in place of every litellm model, so that nothing can leave this machine."""
    scripted = ScriptedModel()
    monkeypatch.setattr("hitl_desktop.engine.models.client.LiteLLMModel", lambda *_, **__: scripted)
    return scripted

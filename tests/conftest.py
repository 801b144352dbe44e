import os

import pytest
from hypothesis import settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if os.name == "nt":  # There, that platform finds no font by itself, and draws wide boxes.
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
for name in ("HITL_WORKSPACE", "HITL_MODEL", "HITL_API_BASE", "HITL_API_KEY", "HITL_SERVE_TOKEN"):
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The quick subset: the gate, the loop, the readers, the rules and the approval dialog.
QUICK = (
    *("agent/", "approvals/", "bank/test_", "bank/spending/", "core/", "dialogue/rules/"),
    *("faults/test_hostile_calls", "formats/bills/test_text_bills", "formats/bills/test_e_inv"),
    *("formats/statements/test_samples", "language/", "old_databases/", "tools/"),
    *("ui/kit/", "ui/requests/test_approval"),
)


def pytest_itemcollected(item):
    if not item.nodeid.removeprefix("tests/").startswith(QUICK):
        item.add_marker("slow")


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
    from tests.support.harness import ScriptedModel

    scripted = ScriptedModel()
    monkeypatch.setattr("hitl_desktop.engine.models.client.LiteLLMModel", lambda *_, **__: scripted)
    return scripted

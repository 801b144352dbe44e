import pytest

from hitl_desktop.app import built_in_model
from hitl_desktop.engine.models.local.store import Store
from tests.support.toy_model import Hub, toy_gguf


@pytest.fixture
def store():
    return Store.default()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with Hub(tmp_path, monkeypatch) as hub:
        yield hub


@pytest.fixture
async def installed(tmp_path, store):
    await built_in_model.install(toy_gguf(tmp_path), lambda _: None)
    return store

import pytest

from hitl_desktop.testing import ScriptedModel
from tests.support.billing import Routine
from tests.support.harness import open_app


@pytest.fixture
async def own(data_dir, tmp_path):
    async with open_app(data_dir, ScriptedModel(), workspace="own") as app:
        yield Routine(app.workspace, tmp_path)

import pytest

from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import open_app
from tests.support.spending import HISTORY, add_entries, mid_june_2026


@pytest.fixture
async def app(data_dir):
    """With `add(entries)`, and `use(tool, **arguments)`, which runs a call through the loop."""
    model = ScriptedModel()
    async with open_app(data_dir, model, workspace="own", clock=mid_june_2026) as opened:

        async def add(entries):
            await opened.workspace.write(lambda t: add_entries(t.session, entries))

        async def use(tool, **arguments):
            model.turns = [tool_call(tool, **arguments)]
            opened.run = await opened.ask("Go")
            return model.results[-1]

        opened.add, opened.use = add, use
        await add(HISTORY)
        yield opened

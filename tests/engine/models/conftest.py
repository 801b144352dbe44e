import asyncio

import pytest

from hitl_desktop.engine.models.client import ModelWorker
from tests.support.keyrings import MemoryKeyring, using_keyring


@pytest.fixture(scope="session")
def run():
    """Runs a coroutine on one loop for all these tests, so that they can share a worker."""
    loop = asyncio.new_event_loop()
    yield loop.run_until_complete
    loop.close()


@pytest.fixture(scope="session")
def worker(run):
    shared = ModelWorker()
    yield shared
    run(shared.aclose())


@pytest.fixture
def system_keyring():
    with using_keyring(MemoryKeyring()) as backend:
        yield backend

import pytest

from tests.support.servers import FakeServer


@pytest.fixture
def server(tmp_path):
    return FakeServer(tmp_path / "server")

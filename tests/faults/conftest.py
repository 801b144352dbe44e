import pytest

from tests.support import templates
from tests.support.harness import bank_options


@pytest.fixture
def data_dir(data_dir, template_workspaces):
    """The practice bank is there from the start, for tests that look at its file."""
    templates.copy_for(bank_options(data_dir=data_dir))
    return data_dir

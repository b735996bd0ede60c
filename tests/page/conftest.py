import pytest

from tests.page.tab import Tab


@pytest.fixture
def tab(page, site, user):
    """The user's browser, on a new chat."""
    return Tab(page, site, user)

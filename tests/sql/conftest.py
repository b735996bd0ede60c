from functools import cache

import pytest

from tests.sql import servers
from tests.sql.shop import SCRIPT, add_source


@pytest.fixture(params=servers.ENGINES)
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def shop_url(tmp_path_factory):
    """One copy of the shop for each engine, on a superuser's login. Tests leave it unchanged."""

    @cache
    def make(engine):
        url = servers.new_database(engine, tmp_path_factory.mktemp("shop"))
        servers.execute(
            url, SCRIPT.format(time="timestamp" if engine == "postgres" else "datetime")
        )
        return url

    return make


@pytest.fixture
def shop(engine, shop_url, ops):
    """On each engine in turn."""
    return add_source(shop_url(engine))


@pytest.fixture
def small_shop(shop_url, ops):
    return add_source(shop_url("sqlite"))


@pytest.fixture
def empty_url(engine, tmp_path):
    return servers.new_database(engine, tmp_path)

import sqlite3
from contextlib import closing
from uuid import uuid4

import pytest
from django.contrib.auth.models import Group

from tests.sql.shop import add_source
from tools.connectors.sql.rights import catalogs_for
from tools.context import Context
from tools.models import Execution
from tools.results import store
from tools.results.models import Column


@pytest.fixture
def shop(tmp_path, ops):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.execute("CREATE TABLE orders (id integer, amount real)")
    return add_source(f"sqlite:///{tmp_path}/shop.db")


@pytest.fixture
def context(user):
    return Context(Execution(execution_id=uuid4()), user)


@pytest.fixture
def stored(context, shop):
    """Store rows as if `user` had read them from the shop. "phone:PHONE" is a private column."""

    def store_rows(names, rows, **options):
        parts = (name.partition(":") for name in names.split())
        columns = [Column(name, private=kind) for name, _, kind in parts]
        read = catalogs_for(context.user)["shop"].lineage({"orders": {"id", "amount"}})
        options = {"query": {"source": "shop", "sql": "SELECT …"}, "inputs": [read]} | options
        return store.store_result(context, columns, rows, **options)

    return store_rows


@pytest.fixture
def unmasking(shop):
    """A group that sees the shop's private values."""
    group = Group.objects.create(name="unmasking")
    shop.grants.create(group=group, unmask=True)
    return group


@pytest.fixture
def api(login, user):
    return login(user)

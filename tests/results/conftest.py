from uuid import uuid4

import pytest

from tools.masking import vault
from tools.models import Execution
from tools.registry import Context
from tools.results import store
from tools.results.models import Column

ORIGIN = "source:shop"


@pytest.fixture
def context(user):
    return Context(Execution(execution_id=uuid4()), user)


@pytest.fixture
def stored(context, monkeypatch):
    """Store rows for `user`, who then has the result tools. "phone:PHONE" is a private column."""
    monkeypatch.setattr(store, "producers", [lambda someone: someone == context.user])
    monkeypatch.setattr(store, "access_rules", [])

    def store_rows(names, rows, **options):
        parts = (name.partition(":") for name in names.split())
        columns = [Column(name, private=kind) for name, _, kind in parts]
        options.setdefault("query", {"source": "shop", "sql": "SELECT …"})
        return store.store_result(context, columns, rows, origin=ORIGIN, **options)

    return store_rows


@pytest.fixture
def unmasked(monkeypatch):
    """The users who may see the stored results' private values."""
    users = []
    monkeypatch.setattr(vault, "unmask_rules", [lambda user: [ORIGIN] if user in users else []])
    return users


@pytest.fixture
def api(login, user):
    return login(user)

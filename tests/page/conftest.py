import io
import sqlite3
from contextlib import closing

import pytest
from django.core.management import call_command

from tests.page.tab import LONG_ID, MARKUP, Tab
from tools.connectors.sql.models import Source


@pytest.fixture
def tab(page, site, user):
    """The user's browser, on a new chat."""
    return Tab(page, site, user)


@pytest.fixture
def shop(tmp_path, user):
    """A source with 25 orders, of 10.5, 20.5 and so on."""
    rows = [
        (LONG_ID + n, f"{n:05}", n * 10 + 0.5, f"138001380{n:02}", MARKUP if n == 1 else None)
        for n in range(1, 26)
    ]
    path = tmp_path / "shop.sqlite3"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(
            "CREATE TABLE orders (id INT, sku TEXT, amount REAL, phone TEXT, tag TEXT)"
        )
        database.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", rows)
    call_command("add_source", "shop", f"sqlite:///{path}", "--group", "ops", stdout=io.StringIO())
    return Source.objects.get()

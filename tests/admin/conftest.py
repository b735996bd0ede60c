import sqlite3
from contextlib import closing

import pytest
from django.core.management import call_command

from opsagent.monitoring import auditors
from tests.support.model import calls, says
from tools.connectors.sql.models import Source


@pytest.fixture
def root(make_user):
    return make_user("root", groups=[], is_staff=True, is_superuser=True)


@pytest.fixture
def auditor(make_user):
    user = make_user("audrey", groups=[auditors.prepare_group()])
    user.refresh_from_db()
    return user


@pytest.fixture
def refunded(chat, model, receiver):
    """A finished turn in which the user approved a refund."""
    model.script(calls("refund", url=receiver.url, order="A-17"), says("The refund is done."))
    chat.send("Refund order A-17")
    chat.approve()
    return chat.turn


@pytest.fixture
def shop(ops, tmp_path):
    """A small data source for the group ops."""
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript("""
            CREATE TABLE orders (id INTEGER PRIMARY KEY, total REAL, phone TEXT, address TEXT);
            INSERT INTO orders VALUES (1, 10, '13912345670', '7 Planted Lane'),
                (2, 20, '13912345671', '8 Planted Lane'), (3, 40, '13912345672', '9 Planted Lane');
        """)
    call_command("add_source", "shop", f"sqlite:///{tmp_path}/shop.db", "--group", "ops")
    return Source.objects.get()

import sqlite3

import pytest
from aiosmtpd.controller import Controller
from django.core.management import call_command

from scheduling import actions
from tests.scheduling.support import Mailbox, at, webhook, work
from tests.support.waiting import free_port


@pytest.fixture
def travel(time_machine):
    """Starts at 08:00 on a Monday in Shanghai."""

    def to(text, zone="Asia/Shanghai"):
        time_machine.move_to(at(text, zone).timestamp())

    to("2027-03-01 08:00")
    return to


@pytest.fixture
def fire():
    def run(schedule, **options):
        started = actions.run_now(schedule.pk, **options)
        work()
        started.refresh_from_db()
        return started

    return run


@pytest.fixture
def shop_file(tmp_path):
    database = sqlite3.connect(tmp_path / "shop.db", isolation_level=None)
    database.executescript(
        """
        PRAGMA synchronous = OFF;
        CREATE TABLE orders (id INTEGER, day TEXT, amount REAL, phone TEXT, note TEXT);
        INSERT INTO orders VALUES
            (1, '2027-02-28', 19.5, '13800138000', '<script>x</script> <!channel>'),
            (2, '2027-03-01', 42, '13900139000', '<at user_id="all"></at> 加急');
        CREATE TABLE stock (sku TEXT, remaining INTEGER);
        """
    )
    yield database, f"sqlite:///{tmp_path}/shop.db"
    database.close()


@pytest.fixture
def shop(shop_file, ops):
    call_command("add_source", "shop", shop_file[1], "--group", "ops")
    return shop_file[0]


@pytest.fixture
def group_chat(receiver, ops):
    """The target 运营群: a webhook."""
    call_command("add_target", "运营群", webhook(receiver), "--group", "ops")
    return receiver


@pytest.fixture
def mailbox():
    box = Mailbox()
    server = Controller(box, hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    server.start()
    box.url = f"mailto://127.0.0.1:{server.port}?from=agent@example.com&to=ops@example.com"
    yield box
    server.stop()

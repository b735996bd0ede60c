"""The user is in Shanghai and the databases are in UTC. It is 09:00 on 10 March."""

from datetime import date

import pytest

from tests.sql import servers
from tests.sql.shop import add_source, checked, guarded
from tools.connectors.sql.dates import parse_date

YESTERDAY = {
    "postgres": ["created_at::date = current_date - 1", "date(created_at) = date(now()) - 1"],
    "mysql": ["date(created_at) = curdate() - INTERVAL 1 DAY", "datediff(now(), created_at) = 1"],
    "sqlite": [
        "date(created_at) = date('now', '-1 day')",
        "date(created_at, 'localtime') = date('now', 'localtime', '-1 day')",
        "date(strftime('%s', created_at), 'unixepoch') = :yesterday",
    ],
}
EVERYWHERE = [
    "created_at >= :yesterday AND created_at < :today",
    "created_at BETWEEN '2026-03-09 00:00:00' AND '2026-03-09 23:59:59'",
    "date(created_at) = :today - 1",
]
SELF_CONVERTED = {
    "postgres": ["date(created_at AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Shanghai') = :yesterday"],
    "mysql": ["date(convert_tz(created_at, '+00:00', '+08:00')) = :yesterday"],
    "sqlite": ["unixepoch(created_at) IN (1773070200, 1772985600)"],
}


def ids(user, condition, table="orders"):
    return [id_ for (id_,) in guarded(user, f"SELECT id FROM {table} WHERE {condition} ORDER BY 1")]


def test_yesterday_is_the_users(shop, engine, user):
    for condition in EVERYWHERE + YESTERDAY[engine] + SELF_CONVERTED[engine]:
        assert ids(user, condition) == [1, 4], condition  # 23:30 and 00:00, but not 00:30 today
    [[shown]] = guarded(user, "SELECT created_at FROM orders WHERE id = 1")
    assert str(shown) == "2026-03-09 23:30:00"


def test_zoned_times_move_and_calendar_days_do_not(empty_url, engine, user, make_user):
    zoned = {"postgres": "timestamptz", "mysql": "timestamp", "sqlite": "text"}[engine]
    plain, z = ("timestamp", "") if engine == "postgres" else ("datetime", "Z" * (zoned == "text"))
    servers.execute(
        empty_url,
        f"""CREATE TABLE t (id int, paid {zoned}, due {plain}); INSERT INTO t VALUES
        (1, '2026-03-09T15:30:00{z}', '2026-03-09 00:00:00'),
        (2, '2026-03-09T16:30:00{z}', '2026-03-10 00:00:00')""",
    )
    add_source(empty_url)

    assert ids(user, "paid >= :yesterday AND paid < :today", "t") == [1]
    westerner = make_user("al", timezone="America/Los_Angeles")
    assert ids(westerner, "date(due) = '2026-03-09'", "t") == [1]


def test_times_stored_as_local_stay(shop_url, user):
    add_source(shop_url("sqlite"), "--timezone", "Asia/Shanghai")
    assert ids(user, "date(created_at) = :yesterday") == [1, 2]


@pytest.mark.parametrize("engine", ["sqlite"])
def test_a_moved_time_still_uses_its_index(empty_url, user):
    script = "CREATE TABLE t (id int, at datetime); CREATE INDEX by_time ON t (at)"
    servers.execute(empty_url, script)
    add_source(empty_url)
    sql = checked(user, "SELECT id FROM t WHERE at >= :yesterday AND at < :today").render(list)

    connection = servers.connect(empty_url)
    connection.create_function("move_time", 3, max)
    assert "move_time" in sql
    assert "by_time" in str(connection.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall())


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("yesterday", "2026-05-30"),
        ("week_start", "2026-05-25"),
        ("last_week_start", "2026-05-18"),
        ("last_quarter_start", "2026-01-01"),
        ("next_month_start - 1d", "2026-05-31"),
        ("today-3m", "2026-02-28"),
        ("2026/5/1", "2026-05-01"),
        ("２０２６－５－１", "2026-05-01"),
        ("前天", "2026-05-29"),
    ],
)
def test_relative_dates(text, meant):
    assert str(parse_date(text, date(2026, 5, 31))) == meant  # a Sunday

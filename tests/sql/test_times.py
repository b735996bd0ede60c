"""The user is in Shanghai and the databases are in UTC. It is 09:00 on 10 March."""

import re
from datetime import date, timedelta
from io import BytesIO
from random import Random
from zoneinfo import ZoneInfo

import pytest
from openpyxl import load_workbook

from tests.sql import servers
from tests.sql.shop import add_source, checked, guarded, rows, rule, told
from tools import revision
from tools.connectors.sql import discovery, engines, zones
from tools.connectors.sql.dates import parse_date
from tools.connectors.sql.models import Column
from tools.results.export import write_export
from tools.results.models import Result
from tools.results.paging import page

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


def test_midnights_are_days_by_the_whole_column_and_say_so(empty_url, engine, user, monkeypatch):
    monkeypatch.setattr(discovery, "SAMPLE_ROWS", 1)
    type_ = "timestamp" if engine == "postgres" else "datetime"
    servers.execute(
        empty_url,
        f"""CREATE TABLE t (id int, paid {type_}, due {type_}); INSERT INTO t VALUES
        (1, '2026-03-01 00:00:00', '2026-03-09 00:00:00'),
        (2, '2026-03-09 16:30:00', '9999-12-31 23:59:59'),
        (3, '2026-03-09 00:00:01', '9999-12-31 23:59:59')""",
    )
    source = add_source(empty_url)

    assert ids(user, "date(paid) = '2026-03-10'", "t") == [2]
    assert "due" in told(user, "SELECT paid, due FROM t")["days"]
    assert Result.objects.get().notes[0].startswith("The midnights in due are read as calendar")
    Column.objects.update(reviewed=True)
    revision.bump()
    assert "days" not in told(user, "SELECT due FROM t")
    servers.execute(empty_url, "UPDATE t SET due = '2026-03-09 16:30:00'")
    discovery.refresh(source)
    assert ids(user, "date(due) = '2026-03-10'", "t") == [1, 2, 3]


def test_times_in_text_columns_are_the_users_too(empty_url, user):
    servers.execute(
        empty_url,
        """CREATE TABLE t (id int, paid varchar(40), sent text);
        CREATE TABLE u (seen text); INSERT INTO u VALUES ('2026/3/9 16:30'); INSERT INTO t VALUES
        (1, '2026-03-08 16:00:00', '2026-03-09T15:59:00Z'),
        (2, '2026-03-09T16:30:00', '2026-03-09T12:30:00-03:30'),
        (3, '2026-03-09 15:30', '2026-03-09T21:29:00.250+0530'), (4, 'unpaid', NULL)""",
    )
    add_source(empty_url, "--timezone", "UTC")

    assert ids(user, "paid LIKE '2026-03-09%'", "t") == [1, 3]
    assert ids(user, "date(sent) = :yesterday", "t") == [1, 3]
    shown = [str(cell)[:22] for row in guarded(user, "SELECT paid, sent FROM t") for cell in row]
    assert shown == [
        *("2026-03-09 00:00:00", "2026-03-09 23:59:00"),
        *("2026-03-10 00:30:00", "2026-03-10 00:00:00"),
        *("2026-03-09 23:30:00", "2026-03-09 23:59:00.25", "unpaid", "None"),
    ]
    assert "seen are as stored" in told(user, "SELECT seen FROM u")["times"]


def test_times_inside_json_are_converted_or_said_not_to_be(empty_url, engine, user):
    document = '{"paid": {"at": "2026-03-09T16:30:00Z"}, "sent": "2026-03-09 16:30:00", "n": 1'
    document += ', "due": "2026-03-09T00:00:00.000Z"}'
    type_ = {"postgres": "jsonb", "mysql": "json", "sqlite": "text"}[engine]
    servers.execute(empty_url, f"CREATE TABLE t (doc {type_}); INSERT INTO t VALUES ('{document}')")
    add_source(empty_url)

    def at(*path):
        steps = (
            f"#>> '{{{','.join(path)}}}'" if engine == "postgres" else f"->> '$.{'.'.join(path)}'"
        )
        return f"(doc {steps})"

    paid = at("paid", "at")
    day = f"date({paid})"
    converted = told(
        user,
        f"WITH s AS (SELECT doc FROM t) SELECT {paid}, {day}, count({at('n')}) FROM s "
        f"WHERE {paid} >= '2026-03-10' GROUP BY 1, 2",
    )

    assert converted["rows"] == [["2026-03-10 00:30:00", "2026-03-10", 1]]
    assert "times" not in converted
    user.timezone = "America/New_York"
    user.save()
    assert rows(user, f"SELECT substr({at('due')}, 1, 10) FROM t") == [["2026-03-09"]]
    for value in ("doc", at("sent"), at("paid"), f"{paid} = '2026-03-09T16:30:00Z'"):
        as_stored = told(user, f"SELECT {value} FROM t")
        assert "Times inside doc are as stored" in as_stored["times"]
        assert "may not be in your zone" in Result.objects.get(pk=as_stored["result_id"]).notes[0]


def test_times_inside_json_that_no_sample_showed(empty_url, engine, user):
    type_ = {"postgres": "jsonb", "mysql": "json", "sqlite": "text"}[engine]
    first = '{"due": "2026-03-09T00:00:00Z", "sent": "2026-03-09T16:30:00Z"}'
    servers.execute(empty_url, f"CREATE TABLE t (doc {type_}); INSERT INTO t VALUES ('{first}')")
    add_source(empty_url)
    later = '{"due": "2026-03-09T16:30:00Z", "sent": "2026-03-09 16:30:00", "n": "x", '
    later += '"paid": "2026-03-09T16:30:00Z", "log": [{"at": "2026-03-09T16:30:00Z"}]}'
    servers.execute(empty_url, f"INSERT INTO t VALUES ('{later}')")

    def read(key):
        value = f"doc ->> '{'$.' * (engine != 'postgres')}{key}'"
        said = told(user, f"SELECT max(substr({value}, 1, 10)) FROM t")
        return "as stored" if "times" in said else said["rows"][0][0]

    assert [read(key) for key in ("paid", "due", "n")] == ["2026-03-10", "2026-03-10", "x"]
    assert [read(key) for key in ("sent", "log")] == ["as stored", "as stored"]
    unnested = {
        "postgres": "jsonb_each(doc) e",
        "mysql": "JSON_TABLE(doc, '$.log[*]' COLUMNS (value text PATH '$.at')) e",
        "sqlite": "json_each(doc) e",
    }[engine]
    Column.objects.update(inner_times={})
    revision.bump()
    assert "inside doc" in told(user, f"SELECT e.value FROM t, {unnested}")["times"]


@pytest.mark.parametrize("engine", ["postgres"])
def test_an_array_of_times_is_the_users(empty_url, user):
    servers.execute(
        empty_url,
        """CREATE TABLE t (seen timestamp[], span tsrange); INSERT INTO t VALUES
        ('{2026-03-09 16:30, 9999-12-31}', '[2026-03-09 16:30,)'), (NULL, NULL)""",
    )
    add_source(empty_url)

    assert rows(user, "SELECT seen, date(seen[1]) FROM t ORDER BY 2") == [
        [["2026-03-10T00:30:00+08:00", "9999-12-31T00:00:00+08:00"], "2026-03-10"],
        [None, None],
    ]
    assert "as stored" in told(user, "SELECT lower(span) FROM t")["times"]


def test_times_stored_as_local_stay(shop_url, user):
    add_source(shop_url("sqlite"), "--timezone", "Asia/Shanghai")
    assert ids(user, "date(created_at) = :yesterday") == [1, 2]


@pytest.fixture
def newyorker(make_user):
    return make_user("al", timezone="America/New_York")


def test_indexes_still_serve(empty_url, engine, newyorker):
    days = ", ".join(f"({n}, '{date(2024, 1, 1) + timedelta(n)} 09:00:00')" for n in range(800))
    servers.execute(
        empty_url,
        f"""CREATE TABLE t (id int, at {"timestamp" if engine == "postgres" else "datetime"});
        CREATE INDEX by_time ON t (at); INSERT INTO t VALUES {days};
        ANALYZE {"TABLE t" if engine == "mysql" else ""}""",
    )
    add_source(empty_url)
    recent = "datetime('now', '-7 days')" if engine == "sqlite" else "now() - INTERVAL '7' DAY"
    explain = "EXPLAIN QUERY PLAN" if engine == "sqlite" else "EXPLAIN"
    searched = {
        "postgres": r"Index Cond: \(+at",
        "mysql": "range.*by_time",
        "sqlite": "SEARCH.*by_time",
    }

    def plan(sql):
        query = checked(newyorker, sql)
        with engines.connect(empty_url, query.times.session_zone, 30) as database:
            return str(database.fetch(f"{explain} {query.render(list)}"))

    for sql in [
        "SELECT id FROM t WHERE at >= :yesterday AND at < :today",
        f"SELECT date(at), count(id) FROM t WHERE {recent} < at AND at < :now GROUP BY 1",
        "WITH w AS (SELECT id, at AS sent FROM t) "
        "SELECT id FROM w WHERE sent BETWEEN '2025-05-01' AND '2025-05-03 12:00:00'",
    ]:
        assert re.search(searched[engine], plan(sql)), sql
    assert "by_time" in plan("SELECT id, at FROM t ORDER BY at DESC LIMIT 3")
    rule("t", row_filter="id > 5")
    assert re.search(
        searched[engine], plan("SELECT id FROM t WHERE at >= :yesterday AND at < :now")
    )


def test_the_hour_that_comes_twice_sorts_and_exports(empty_url, engine, newyorker):
    servers.execute(
        empty_url,
        f"""CREATE TABLE t (at {"timestamp" if engine == "postgres" else "datetime"});
        INSERT INTO t VALUES ('2026-11-01 06:10:00'), ('2026-11-01 05:30:00'),
        ('9999-12-31 00:00:00')""",
    )
    add_source(empty_url)
    result = Result.objects.get(pk=told(newyorker, "SELECT at FROM t")["result_id"])

    ordered = [cell.replace("T", " ") for [cell] in page(result, newyorker, 0, 9, sort=0)]
    write_export(result, "xlsx", file := BytesIO(), newyorker)

    assert ordered == [
        "2026-11-01 01:30:00-04:00",
        "2026-11-01 01:10:00-05:00",
        "9999-12-31 00:00:00",
    ]
    assert load_workbook(file).active["A2"].value.isoformat() == "2026-11-01T01:10:00"


@pytest.mark.parametrize("engine", ["postgres", "mysql"])
def test_a_query_that_names_a_zone_runs_as_written_but_for_its_parameters(shop, engine, user):
    named = {
        "postgres": "created_at AT TIME ZONE 'UTC' AT TIME ZONE 'America/New_York'",
        "mysql": "convert_tz(created_at, 'UTC', 'America/New_York')",
    }
    sql = f"SELECT {named[engine]}, created_at FROM orders WHERE created_at >= {{}} ORDER BY id"

    assert [str(time) for time in guarded(user, sql.format(":today"))[0]] == [
        "2026-03-09 12:30:00",
        "2026-03-09 16:30:00",
    ]
    assert guarded(user, sql.format("'2026-03-10'")) == []
    assert "are in UTC" in told(user, sql.format(":today"))["times"]


@pytest.mark.parametrize("engine", ["mysql"])
def test_zero_dates_stay_zero(empty_url, user):
    servers.execute(
        empty_url,
        """SET sql_mode = ''; CREATE TABLE t (id int, shipped datetime);
        INSERT INTO t VALUES (1, 0), (2, '2026-03-09 16:30:00'), (3, 0)""",
    )
    add_source(empty_url)

    for zero in ["shipped = '0000-00-00 00:00:00'", "shipped = 0", "year(shipped) = 0"]:
        assert ids(user, zero, "t") == [1, 3], zero
    assert ids(user, "date(nullif(shipped, 0)) = :today", "t") == [2]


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


@pytest.mark.parametrize("engine", ["mysql"])
def test_any_two_zones_in_any_year_without_zone_tables(empty_url, user):
    random = Random(1)
    pairs = [("America/New_York", "America/Chicago"), ("UTC", "Africa/Casablanca")]
    pairs += [("Asia/Shanghai", "Australia/Lord_Howe"), ("Asia/Kathmandu", "Europe/London")]
    pairs += [("UTC", "Asia/Shanghai")]
    servers.execute(empty_url, "CREATE TABLE t (id int)")
    add_source(empty_url)
    for origin, target in pairs:
        changes = [at for at, _shift in random.sample(zones.shifts(origin, target)[1:-1], 12)]
        times = [at + timedelta(seconds=by) for at in changes for by in (-3601, -1, 0, 3600)]
        listed = " UNION ALL ".join(f"SELECT CAST('{at}' AS DATETIME) AS at" for at in times)

        found = guarded(user, f"SELECT convert_tz(at, '{origin}', '{target}') FROM ({listed}) t")

        exact = (at.replace(tzinfo=ZoneInfo(origin)).astimezone(ZoneInfo(target)) for at in times)
        assert found == [[at.replace(tzinfo=None)] for at in exact]

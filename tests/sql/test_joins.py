"""Results as tables: beside a source's on each engine, and alone in DuckDB."""

from datetime import date, datetime
from decimal import Decimal
from functools import cache

import pytest

from tests.sql import servers
from tests.sql.joining import Desk
from tests.sql.shop import add_source
from tools import revision
from tools.connectors.sql.guard import cargo
from tools.connectors.sql.models import Column
from tools.results.display import readable_rows

LONG = 1234567890123456789
TRADE = """
CREATE TABLE people (
    id integer PRIMARY KEY, name varchar(30), phone varchar(30), email varchar(40));
INSERT INTO people VALUES (1, 'Zorvath', '+86 138-0000-0001', 'qixel@example.com'),
    (2, 'Émile', '+447700900123', 'wubbo@example.com'), (3, 'Yspera', '(415) 555-0132', NULL),
    (4, 'Ulqor', '', NULL);
CREATE TABLE sales (
    id bigint PRIMARY KEY, code varchar(24) {collation}, paid {real},
    sold_at {time}, label varchar(9));
INSERT INTO sales VALUES (731, '00731', 1200.5, '2026-03-09 16:30:00', 'a'),
    (1234567890123456789, '1234567890123456789', 0.1, '2026-03-09 15:30:00', 'a'),
    (1234567890123456788, '1234567890123456788', 1200.6, '2026-03-08 01:00:00', 'b');
"""
SHEET = [
    ("00731", 731, Decimal("1200.50"), datetime(2026, 3, 10, 0, 30)),  # noqa: DTZ001
    (str(LONG), LONG, Decimal("0.20"), datetime(2026, 3, 9, 23, 0)),  # noqa: DTZ001
    ("n/a", 5, Decimal("0.10"), None),
    (None, None, None, None),
]


@pytest.fixture(scope="session")
def trade_url(tmp_path_factory):
    @cache
    def make(engine):
        url = servers.new_database(engine, tmp_path_factory.mktemp("trade"))
        types = {
            "postgres": {"real": "real", "time": "timestamp", "collation": ""},
            "mysql": {
                "real": "float",
                "time": "datetime",
                "collation": "COLLATE utf8mb4_unicode_ci",
            },
            "sqlite": {"real": "real", "time": "datetime", "collation": ""},
        }
        servers.execute(url, TRADE.format(**types[engine]))
        return url

    return make


@pytest.fixture(params=[*servers.ENGINES, pytest.param("duckdb", marks=pytest.mark.slow)])
def place(request):
    return request.param


@pytest.fixture
def desk(place, trade_url, user):
    """In DuckDB, results stand in for the tables."""
    add_source(trade_url(place.replace("duckdb", "sqlite")), "--timezone", "UTC")
    user.timezone = "Asia/Shanghai"
    user.save()
    desk = Desk(user)
    desk.tables = {"sales": "sales", "people": "people"}
    for table in desk.tables if place == "duckdb" else ():
        desk.told(f"SELECT * FROM {table}")
        desk.tables[table] = desk.name
    return desk


def plain(rows):
    """Each engine has its own number of zeros."""

    def cell(value):
        is_decimal = isinstance(value, float) or ("." in str(value) and ":" not in value)
        return f"{Decimal(str(value)).normalize():f}" if is_decimal else value

    return [list(map(cell, row)) for row in rows]


def test_ids_money_and_times_keep_their_meaning(desk):
    sheet = desk.bring(["ref", "n", "amount", "at"], SHEET)
    expected = {
        "SELECT r.ref, s.id FROM {r} r JOIN {sales} s ON s.id = r.ref ORDER BY r.n": [
            ["00731", 731],
            [str(LONG), str(LONG)],
        ],
        "SELECT id FROM {sales} WHERE id NOT IN (SELECT ref FROM {r})": [[str(LONG - 1)]],
        "WITH t(k, total) AS (SELECT trim(ref), sum(amount) FROM {r} GROUP BY trim(ref)) "
        "SELECT k FROM t WHERE NOT EXISTS (SELECT 1 FROM {sales} s WHERE s.id = t.k) "
        "AND k IS NOT NULL": [["n/a"]],
        "SELECT s.code FROM {sales} s JOIN {r} r ON r.ref = s.code ORDER BY r.n": [
            ["00731"],
            [str(LONG)],
        ],
        "SELECT n FROM {r}, {sales} s WHERE ref = 1234567890123456788 AND s.id = 731": [],
        "SELECT r.amount - s.paid, r.amount + s.paid FROM {r} r JOIN {sales} s ON r.n = s.id "
        "WHERE r.amount <> s.paid": [["0.1", "0.3"]],
        "SELECT sum(s.paid - r.amount) FROM {r} r, {sales} s WHERE r.n = 731 AND s.label = 'b'": [
            ["0.1"]
        ],
        "SELECT sum(amount), round(avg(amount) / 2, 2), count(*) FROM {r}, {sales} s "
        "WHERE s.id = 731 AND amount < 1": [["0.3", "0.08", 2]],
        "SELECT r.n FROM {r} r JOIN {sales} s ON s.sold_at = r.at": [[731]],
        "SELECT r.n FROM {r} r JOIN {sales} s ON s.id = r.n WHERE s.sold_at > r.at": [[str(LONG)]],
        "SELECT count(*) FROM {r} r, {sales} s WHERE s.id = 731 AND date(r.at) = '2026-03-10'": [
            [1]
        ],
        "SELECT count(*) FROM {r}, {sales}": [[12]],
    }
    for sql, rows in expected.items():
        assert plain(desk.rows(sql.format(r=sheet, **desk.tables))) == rows, sql
    sales = desk.tables["sales"]
    assert desk.rows(f"SELECT n FROM {sheet} JOIN {sales} ON code = n WHERE n > 731") == [
        [str(LONG)]
    ]
    [[at]] = desk.rows(f"SELECT r.at FROM {sheet} r JOIN {sales} s ON s.id = n WHERE n = 731")
    assert at.replace("T", " ") == "2026-03-10 00:30:00"
    for test, advice in [
        ("s.id + 0 = replace(r.ref, '-', '')", "CAST"),
        ("s.paid = r.n", "as text"),
    ]:
        assert advice in desk.error(f"SELECT 1 FROM {sheet} r, {sales} s WHERE {test}")["detail"]


def test_a_number_finds_text_with_leading_zeros(desk):
    codes = ["00731", "731", "731.0", "731-A", "n/a", "0", None, str(LONG), f"{LONG}00"]
    sheet, sales = desk.bring(["at", "code"], enumerate(codes)), desk.tables["sales"]
    for test, found in {
        "code = 731": [0, 1, 2],
        "code = '731'": [1],
        f"code NOT IN (731, 0, {LONG - 1})": [3, 4, 7, 8],
        f"{LONG}00 = code OR substr(code, 1, 3) = 7": [0, 8],
    }.items():
        sql = f"SELECT r.at FROM {sheet} r, (SELECT max(id) AS n FROM {sales}) s WHERE {test}"
        assert desk.rows(f"{sql} ORDER BY 1") == [[each] for each in found], test
    own = f"SELECT id FROM {sales} WHERE code IN (731, {LONG}) AND label <> 0 ORDER BY 1"
    assert desk.rows(own) == [[731], [str(LONG)]]
    stripped = desk.bring(["n"], [(731,), (5,)])  # as Excel leaves 00731
    assert desk.rows(f"SELECT code FROM {stripped} JOIN {sales} ON code = n") == [["00731"]]


def test_a_short_number_finds_a_code_whose_zeros_no_sample_showed(desk):
    Column.objects.filter(name="code").update(padded=False)
    revision.bump()
    stripped, sales = desk.bring(["n"], [(731,)]), desk.tables["sales"]

    assert desk.rows(f"SELECT code FROM {stripped} JOIN {sales} ON code = n") == [["00731"]]
    assert desk.rows(f"SELECT code FROM {sales} WHERE code = 731") == [["00731"]]
    assert "mixes" in desk.error(f"SELECT 1 FROM {sales} WHERE code IN (731, 'a')")["detail"]
    # A column with no zeros is compared as text, so a mixed list does no harm.
    if sales == "sales":
        assert desk.rows("SELECT count(*) FROM sales WHERE label IN (7, 'a')") == [[2]]


def test_a_number_finds_spellings_that_no_sample_showed(empty_url, user):
    servers.execute(empty_url, "CREATE TABLE t (code varchar(30)); INSERT INTO t VALUES ('5')")
    add_source(empty_url)
    desk = Desk(user)

    for code, number in {"731.0": 731, "+730": 730, "739.00": 739}.items():
        servers.execute(empty_url, f"UPDATE t SET code = '{code}'")
        assert desk.rows(f"SELECT code FROM t WHERE code = {number}") == [[code]]
    sheet = desk.bring(["n", "big"], [(739, Decimal(LONG * 100))])
    assert desk.rows(f"SELECT code FROM t JOIN {sheet} ON code = n") == [["739.00"]]
    servers.execute(empty_url, f"UPDATE t SET code = '0{LONG}00'")
    for number in (f"{LONG}00", f"SELECT big FROM {sheet}"):
        assert desk.rows(f"SELECT code FROM t WHERE code IN ({number})") == [[f"0{LONG}00"]]


def test_a_difference_of_sets_is_refused_where_it_would_miss_rows(desk, place, trade_url):
    add_source(trade_url(place.replace("duckdb", "sqlite")), "--unmask")
    sheet = desk.bring(["n", "ref", "tel"], [(1, "01", "13800000001"), (9, "9", None)])
    people = desk.tables["people"]

    assert desk.rows(f"SELECT n FROM {sheet} EXCEPT SELECT id FROM {people}") == [[9]]
    for ours, theirs in [("ref", "id"), ("n, tel", "id, phone")]:
        sql = f"SELECT {ours} FROM {sheet} EXCEPT SELECT {theirs} FROM {people}"
        assert "NOT IN" in desk.error(sql)["detail"]


def test_what_is_no_phone_or_amount_is_not_taken_for_one(desk):
    sheet = desk.bring(["phone:PHONE", "due"], [("-", "¥1,200.50"), ("13800000001", "3")])
    joined = f"FROM {sheet} r JOIN {desk.tables['people']} p ON p.phone = r.phone"

    assert desk.rows(f"SELECT p.id {joined}") == [[1]]
    desk.error(f"SELECT sum(due) {joined}")


def test_ids_and_money_are_shown_as_such_under_any_alias(desk):
    sheet = desk.bring(["n", "金额"], [(LONG - 1, Decimal("1278.50")), (731, Decimal("1518.50"))])

    rows = desk.rows(
        f"SELECT s.id AS x, r.金额 - s.paid AS gap FROM {sheet} r "
        f"JOIN {desk.tables['sales']} s ON s.id = r.n ORDER BY 1"
    )

    assert readable_rows(desk.result.columns, rows) == [["731", "318.00"], [str(LONG - 1), "77.90"]]


def test_a_list_finds_masked_people_in_any_spelling(desk):
    phones = ["138 0000 0001", "+44 7700 900123", "+1 415 555 0132", "１３９００００００００"]
    mails = [" QIXEL@Example.com", None, None, "nobody@example.com"]
    listed = desk.bring(
        ["n", "tel:PHONE", "mail:EMAIL", "who"],
        zip(range(4), phones, mails, ["ZORVATH", "émile", "", "x"], strict=True),
    )
    for test, found in [
        ("p.phone = r.tel", [1, 2, 3, None]),
        ("replace(r.tel, ' ', '') = p.phone", [1, 2, 3, None]),
        ("coalesce(r.tel, '') = p.phone", [1, 2, 3, None]),
        ("r.mail = p.email", [1, None, None, None]),
        ("r.who = p.name", [1, 2, None, None]),
    ]:
        sql = (
            f"SELECT p.id FROM {listed} r LEFT JOIN {desk.tables['people']} p ON {test} ORDER BY n"
        )
        assert desk.rows(sql) == [[each] for each in found], test
    told = desk.told(
        f"WITH t AS (SELECT tel FROM {listed} UNION SELECT tel FROM {listed}) "
        f"SELECT tel FROM t WHERE tel NOT IN (SELECT phone FROM {desk.tables['people']})"
    )
    assert [cell[:7] for [cell] in told["rows"]] == ["[PHONE_"]


def test_any_value_travels_whole_and_no_rows_are_no_error(desk, place):
    text = "\\' , (SELECT 2) -- /* %s {0} \"`\n😀 NULL"
    row = [text, "NULL", "", True, date(2026, 3, 9), 2**70, 1.5e-20, {"a": ["b"]}, "x" * 70_000]
    names = ["订单 号", 'a`b"c', "", "yes", "day", "huge", "tiny", "doc", "long" * 30]
    odd, sales = desk.bring(names, [row]), desk.tables["sales"]

    [found] = desk.rows(f"SELECT r.* FROM {odd} r, {sales} s WHERE s.id = 731")

    assert found[:7] == [text, "NULL", "", 1, "2026-03-09", str(2**70), 1.5e-20]
    assert found[7] in ({"a": ["b"]}, '{"a":["b"]}')
    assert len(found[8]) == 70_000
    desk.told(f"SELECT id, paid, sold_at FROM {sales} WHERE id < 0")
    sql = f"SELECT sum(r.paid), max(r.sold_at) FROM {desk.name} r JOIN {sales} s ON s.id = r.id"
    assert desk.rows(sql) == [[None, None]]


@pytest.mark.parametrize("place", ["sqlite"])
def test_too_much_for_a_source_is_refused_with_advice(desk, monkeypatch):
    sheet = desk.bring(["n", "unused"], [(n, "x" * 100) for n in range(30)])
    sql = f"SELECT count(*) FROM sales JOIN {sheet} ON n = id"
    monkeypatch.setattr(cargo, "MAX_ROWS", 29)
    assert "join the two results alone" in desk.error(sql)["detail"]
    monkeypatch.setattr(cargo, "MAX_ROWS", 30)
    monkeypatch.setattr(cargo, "MAX_BYTES", 1000)
    assert desk.rows(sql) == [[0]]  # only the column used is sent
    assert desk.error(f"{sql} AND unused <> ''")["code"] == "too_many_rows"
    cut = desk.bring(["n"], [(1,), (2,)], max_rows=1)
    assert desk.error(f"SELECT count(*) FROM {cut}")["code"] == "truncated_input"


@pytest.mark.slow
def test_a_long_list_meets_a_large_table_within_the_time_limit(empty_url, engine, user, settings):
    """Compared each with each, they would take many minutes."""
    digits = " UNION ALL ".join(f"SELECT {n} AS d" for n in range(10))
    n = " + ".join(f"t{place}.d * {10**place}" for place in range(5))
    text = "CAST({} AS char(20))" if engine == "mysql" else "CAST({} AS text)"
    charset = "CHARACTER SET gbk" * (engine == "mysql")
    servers.execute(
        empty_url,
        f"""CREATE TABLE customers (id bigint PRIMARY KEY, code varchar(20) {charset} UNIQUE,
            phone varchar(20));
        INSERT INTO customers SELECT n, {text.format("n")}, {text.format("13800000000 + n")}
        FROM (SELECT {n} AS n FROM {", ".join(f"({digits}) t{place}" for place in range(5))}) t""",
    )
    add_source(empty_url, "--unmask")
    settings.QUERY_SECONDS = 20
    desk, numbers = Desk(user), range(60_000, 160_000, 2)
    desk.bring(["ref", "tel:PHONE"], [(str(n), f"+86 {13800000000 + n}") for n in numbers])
    for test in ["c.id = r.ref", "c.code = r.ref", "c.phone = r.tel"]:
        for sql, count in {
            f"r1 r JOIN customers c ON {test}": 20_000,
            f"r1 r LEFT JOIN customers c ON {test} WHERE c.id IS NULL": 30_000,
            f"customers c LEFT JOIN r1 r ON {test} WHERE r.ref IS NULL": 80_000,
            f"customers c WHERE NOT EXISTS (SELECT 1 FROM r1 r WHERE {test})": 80_000,
            f"r1 r WHERE NOT EXISTS (SELECT 1 FROM customers c WHERE {test})": 30_000,
            "customers c WHERE {} NOT IN (SELECT {} FROM r1 r)".format(*test.split(" = ")): 80_000,
        }.items():
            assert desk.rows(f"SELECT count(*) FROM {sql}") == [[count]], sql


def test_a_duration_is_true_across_a_clock_change(desk, place, user):
    user.timezone = "America/New_York"
    user.save()
    before = datetime(2026, 3, 7, 11, 30)  # noqa: DTZ001  (49 hours before the sale, by the clock)
    sheet = desk.bring(["id", "at"], [(731, before)])
    hours = {
        "mysql": "timestampdiff(HOUR, r.at, s.sold_at)",
        "sqlite": "round((julianday(s.sold_at) - julianday(r.at)) * 24)",
    }.get(place, "extract(epoch FROM s.sold_at - r.at) / 3600")
    sales = "sales" if place != "duckdb" else desk.told("SELECT * FROM sales") and desk.name

    [[found, at]] = desk.rows(f"SELECT {hours}, r.at FROM {sheet} r JOIN {sales} s USING (id)")

    assert (float(found), at.replace("T", " ")) == (48, "2026-03-07 11:30:00-05:00")

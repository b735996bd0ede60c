"""Numbers that are kept as text."""

import pytest

from tests.sql import servers
from tests.sql.joining import Desk
from tests.sql.shop import add_source, guarded, told
from tests.support.chat import call_tool
from tools import revision
from tools.common.errors import ToolError
from tools.connectors.sql import running
from tools.connectors.sql.models import Column, Grant, TableRule
from tools.results.models import Result

COLUMNS = ["id", "qty", "price", "code", "sku"]
ROWS = [
    (1, "9", "¥1,200.50", "00731", "A-9"),
    (2, "10", "¥30", "00090", "A-10"),
    (3, "101.5", "¥4", "00100", "B-1"),
    (4, "n/a", "¥4", "00101", "B-2"),
]
RIGHT = {
    "SELECT id FROM t WHERE qty > 9 ORDER BY id": [2, 3],
    "SELECT id FROM t WHERE qty < 10": [1],
    "SELECT id FROM t WHERE qty BETWEEN 9 AND '20' ORDER BY id": [1, 2],
    "SELECT id FROM t WHERE id * 6 > trim(qty)": [2],
    "SELECT id FROM t WHERE code > 100 ORDER BY id": [1, 4],
    "SELECT id FROM t WHERE code > '00100' AND sku < 'B' AND qty > ''": [1],
    "SELECT qty FROM t WHERE id < 4 ORDER BY qty": ["9", "10", "101.5"],
    "SELECT qty AS n FROM t WHERE id < 4 GROUP BY qty ORDER BY 1 DESC LIMIT 1": ["101.5"],
    "WITH s AS (SELECT id, qty AS n FROM t WHERE id < 3) SELECT id FROM s ORDER BY n": [1, 2],
    "SELECT rank() OVER (ORDER BY qty) FROM t WHERE id < 4 ORDER BY id": [1, 2, 3],
    "SELECT max(code) FROM t": ["00731"],
    "SELECT max(CAST(qty AS DECIMAL(38, 6))) FROM t WHERE id < 3": [10],
    "SELECT max(lower(qty)) FROM t WHERE id < 3": ["9"],
    "SELECT sum(id) FROM t HAVING sum(id) > '9' AND count(*) = '4'": [10],
}
REFUSED = {
    "SELECT id FROM t WHERE qty > '10'": "'9' comes after '10'",
    "SELECT id FROM t WHERE qty > code": "'9' comes after '10'",
    "SELECT max(qty) FROM t": "'9' comes after '10'",
    "SELECT qty FROM t UNION SELECT code FROM t ORDER BY 1": "'9' comes after '10'",
    "SELECT id FROM t ORDER BY coalesce(qty, (SELECT max(sku) FROM t))": "'9' comes after '10'",
    "SELECT id FROM t WHERE price > 100": "price is text, and not all",
    "SELECT id FROM t ORDER BY price": "price is text, and not all",
}
# What the other engines refuse by themselves.
LENIENT = {
    "SELECT sum(price) FROM t": "price is text, and not all",
    "SELECT id FROM t WHERE sku > 5": "sku is text",
    "SELECT id FROM t WHERE id > '2026-01-01'": "A value in quotes is text",
}


def test_in_a_source(engine, empty_url, user):
    texts = ", ".join(f"{name} varchar(20)" for name in COLUMNS[1:])
    values = ", ".join(map(str, ROWS))
    servers.execute(empty_url, f"CREATE TABLE t (id int, {texts}); INSERT INTO t VALUES {values}")
    add_source(empty_url)
    right, refused = dict(RIGHT), dict(REFUSED)
    if engine != "postgres":
        right["SELECT avg(qty) FROM t WHERE id <> 3"] = [9.5]
        right["SELECT DISTINCT qty FROM t WHERE id < 3 ORDER BY qty"] = ["9", "10"]
        refused |= LENIENT
    else:
        refused["SELECT DISTINCT qty FROM t ORDER BY qty, id"] = "'9' comes after '10'"
    if engine == "sqlite":
        right["SELECT count(*) FROM t WHERE strftime('%H', :now) > 12"] = [0]
        refused["SELECT id FROM t WHERE substr(sku, 3) > 9"] = "The expression of sku is text"

    assert {sql: [cell for (cell,) in guarded(user, sql)] for sql in right} == right
    for sql, words in refused.items():
        with pytest.raises(ToolError, match=words):
            guarded(user, sql)


EVERYDAY = {
    "account": ["1001", "100101", "100102", "1002", "2001"],
    "month": ["2025.11", "2025.12", "2026.01", "2026.02", "2026.03"],
    "size": ["8", "9", "10", "L", "XL"],
    "flag": ["1", "1", "1", "2", "2"],
}


def test_codes_keep_their_order_and_words_come_last(engine, empty_url, user):
    listed = ", ".join(map(str, reversed([*zip(*EVERYDAY.values(), strict=True)])))
    zips = ", ".join(f"('{code}', 0.1)" for code in [*range(10001, 10012), "10001-1234"])
    servers.execute(
        empty_url,
        f"""CREATE TABLE t (account varchar(9), month varchar(9), size varchar(9), flag char(1));
        INSERT INTO t VALUES {listed};
        CREATE TABLE shops (zip varchar(10), fee real); INSERT INTO shops VALUES {zips}""",
    )
    add_source(empty_url)
    right = {f"SELECT {name} FROM t ORDER BY 1": cells for name, cells in EVERYDAY.items()} | {
        "SELECT account FROM t WHERE account BETWEEN '1002' AND '1999'": ["1002"],
        "SELECT min(month) FROM t WHERE month >= '2026.01'": ["2026.01"],
        "SELECT max(flag) FROM t": ["2"],
        "SELECT size FROM t ORDER BY size DESC": ["10", "9", "8", "XL", "L"],
        "SELECT DISTINCT t.size FROM t, shops ORDER BY t.size": EVERYDAY["size"],
        "SELECT DISTINCT count(*) OVER () FROM shops WHERE fee <= '0.1'": [12],
        "SELECT zip FROM shops WHERE zip < '10002' ORDER BY zip": ["10001", "10001-1234"],
    }
    mixed = "SELECT DISTINCT size, flag AS f FROM t, shops ORDER BY f DESC, size LIMIT 3"

    assert {sql: [cell for (cell,) in guarded(user, sql)] for sql in right} == right
    assert guarded(user, mixed) == [["L", "2"], ["XL", "2"], ["8", "1"]]


def test_in_json(engine, empty_url, user):
    type_ = {"postgres": "jsonb", "mysql": "json", "sqlite": "text"}[engine]
    values = ", ".join(f"""({n}, '{{"n": {n}, "quoted": "{n}"}}')""" for n in (10, 9, 100))
    servers.execute(
        empty_url, f"CREATE TABLE t (id int, doc {type_}); INSERT INTO t VALUES {values}"
    )
    add_source(empty_url)
    n, quoted = (f"doc ->> '{'$.' * (engine != 'postgres')}{key}'" for key in ("n", "quoted"))

    for value in (n, quoted):
        sql = f"SELECT id, {value} AS v FROM t WHERE {value} < 50 ORDER BY v"
        assert [row[0] for row in guarded(user, sql)] == [9, 10]
    with pytest.raises(ToolError, match="'9' comes after '10'"):
        guarded(user, f"SELECT max({quoted}) FROM t")


def test_in_a_result(user):
    desk = Desk(user)
    desk.bring(COLUMNS, ROWS)

    assert desk.rows("SELECT qty FROM r1 WHERE qty > 8 ORDER BY qty") == [["9"], ["10"], ["101.5"]]
    assert "'9' comes after '10'" in desk.error("SELECT min(qty) FROM r1")["detail"]
    assert desk.rows("SELECT qty FROM r1 ORDER BY qty DESC")[::3] == [["101.5"], ["n/a"]]
    levels = desk.bring(["level"], [["1"], ["3"], ["2"]])
    assert desk.rows(f"SELECT max(level) FROM {levels}") == [["3"]]


@pytest.fixture
def outgrown(engine, empty_url, ops):
    """A source whose later rows are unlike those that were sampled."""
    type_ = {"postgres": "jsonb", "mysql": "json", "sqlite": "text"}[engine]
    texts = ", ".join(f"{name} varchar(9)" for name in ("serial", "qty", "blank", "account"))
    servers.execute(
        empty_url,
        f"""CREATE TABLE t (id int, {texts}, doc {type_}); INSERT INTO t VALUES
        (1, '9998', '9', 'n/a', '1001', '{{"plan": "a"}}'),
        (2, '9999', '10', 'n/a', '1002', '{{"plan": "b"}}')""",
    )
    add_source(empty_url)
    servers.execute(
        empty_url,
        """INSERT INTO t VALUES (3, '10000', '1,200', '10', '100101', '{"n": "10"}'),
        (4, '999', '7', '9', '100102', '{"n": "9"}')""",
    )


def test_every_row_has_a_say(engine, outgrown, user):
    n, plan = (f"doc ->> '{'$.' * (engine != 'postgres')}{key}'" for key in ("n", "plan"))
    right = {
        "SELECT id FROM t ORDER BY serial": [4, 1, 2, 3],
        "SELECT id FROM t ORDER BY blank, id": [4, 3, 1, 2],
        "SELECT id FROM t ORDER BY account": [1, 3, 4, 2],
        f"SELECT id FROM t WHERE id > 2 ORDER BY {n}": [4, 3],
        f"SELECT max({plan}) FROM t": ["b"],
    }
    refused = {
        "SELECT max(serial) FROM t": "'9' comes after '10'",
        "SELECT id FROM t WHERE qty > 100": "qty is text, and not all",
    }

    assert {sql: [cell for (cell,) in told(user, sql)["rows"]] for sql in right} == right
    for sql, words in refused.items():
        assert words in call_tool(user, "run_sql", sql=sql).error["detail"]


@pytest.mark.parametrize("engine", ["sqlite"])
def test_withheld_rows_have_no_say(outgrown, user):
    grant = Grant.objects.get()
    TableRule.objects.create(grant=grant, table=grant.source.tables.get(), row_filter="id < 3")

    assert told(user, "SELECT max(serial) FROM t")["rows"] == [["9999"]]


@pytest.mark.parametrize("engine", ["sqlite"])
def test_a_source_too_slow_to_ask_leaves_a_note(outgrown, user, monkeypatch):
    monkeypatch.setattr("tools.connectors.sql.engines.sqlite.STEPS_BETWEEN_CHECKS", 1)
    monkeypatch.setattr(running, "PROBE_SECONDS", -1)
    sql = "SELECT serial, doc ->> 'plan', doc ->> 'at' FROM t ORDER BY serial"

    said = told(user, sql)

    assert "serial" in said["order"] and "inside doc" in said["times"]
    assert "serial" in Result.objects.get(pk=said["result_id"]).notes[-1]
    assert not {"order", "times"} & {*told(user, "SELECT doc ->> 'plan' FROM t ORDER BY 1")}
    Column.objects.update(reviewed=True)
    revision.bump()
    assert "order" not in told(user, sql)


def test_in_a_results_json(user):
    desk = Desk(user)
    desk.bring(["id", "doc"], [[1, {"n": "10", "at": "2026-03-09T16:30:00Z"}], [2, {"n": "9"}]])

    assert desk.rows("SELECT id FROM r1 ORDER BY doc ->> 'n'") == [[2], [1]]
    desk.rows("SELECT substr(doc ->> 'at', 1, 10) FROM r1")
    assert "Times inside doc are as stored" in Result.objects.latest("created_at").notes[0]

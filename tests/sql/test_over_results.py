"""Queries over results alone, in DuckDB; and what follows a result into any query."""

import json
import threading
from decimal import Decimal
from itertools import chain
from uuid import uuid4

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations import llm
from tests.sql import servers
from tests.sql.joining import Desk
from tests.sql.shop import NOW, add_source, grant, rule
from tests.sql.test_guard import EVERYWHERE, OWN
from tests.sql.test_masking import ALLOWED, PLANTED, SPELLING, mask_credit, queries
from tests.support.chance import steady
from tests.support.chat import Chat
from tests.support.model import calls, says, together
from tests.support.waiting import wait_for
from tools.common.errors import Refusal, ToolError
from tools.connectors.sql import guard
from tools.connectors.sql.engines import duckdb
from tools.connectors.sql.engines.base import Fault
from tools.connectors.sql.guard import guessing
from tools.connectors.sql.guard.inputs import joined
from tools.executor import admission, decisions, runner
from tools.results import access
from tools.toolbox import toolbox_for

DUCKDBS_OWN = [
    *(
        f"SELECT {call}"
        for call in [
            "* FROM read_csv('orders.csv')",
            "* FROM 'orders.csv'",
            "* FROM glob('*')",
            "* FROM read_text('x')",
            "current_setting('memory_limit')",
            "* FROM duckdb_settings()",
            "* FROM duckdb_tables",
            "* FROM query('SELECT 1')",
            "* FROM query_table('payroll')",
            "getenv('HOME')",
            "getvariable('a')",
            "* FROM memory.main.orders",
            "COLUMNS('.*') FROM customers",
            "* REPLACE (phone AS id) FROM customers",
            "#2 FROM customers",
            "customers.phone.upper() FROM customers",
            "list_transform([1], x -> phone) FROM customers",
            "unnest(row(id, name)), 1 FROM customers",
            "id AS a, NULL AS b FROM orders UNION ALL BY NAME SELECT 1 b, name a FROM customers",
            "coalesce(phone, '135') FROM customers ORDER BY ALL",
            "coalesce(phone, '135') FROM customers GROUP BY ALL",
            "min(phone, 3) FROM customers",
            "1 FROM customers a ASOF JOIN customers b USING (phone)",
        ]
    ),
    "INSTALL httpfs",
    "LOAD json",
    "ATTACH 'other.db'",
    "COPY orders TO 'copied'",
    "PRAGMA database_list",
    "CALL pragma_version()",
    "SUMMARIZE customers",
    "PIVOT customers ON phone",
    "SELECT * FROM customers PIVOT (count(*) FOR phone IN ('1'))",
]


@pytest.fixture
def desk(small_shop, user):
    return Desk(user)


def as_results(desk, *tables):
    """The guard's verdict on a query for DuckDB, where results have the names of these tables."""
    results = {}
    for table in tables:
        desk.rows(f"SELECT * FROM {table}")
        results[table] = desk.result
    asker = guard.Asker("", NOW)
    return lambda sql: guard.Query(sql, joined(desk.user, None, results), asker)


def test_the_guard_refuses_all_that_it_does_on_a_source(desk):
    rule("customers", columns=["id", "name", "phone", "region"])
    checked = as_results(desk, "customers", "orders")
    for sql in chain(EVERYWHERE, *OWN.values(), DUCKDBS_OWN):
        with pytest.raises(ToolError):
            checked(sql).render(list)
            pytest.fail(sql)


def test_a_masked_value_cannot_be_spelled_out_of_a_result(desk):
    checked = as_results(desk, "customers", "orders")
    for sql in ALLOWED:
        checked(sql)
    for sql in SPELLING:
        with pytest.raises(ToolError, match=r"is masked for this user|No column password_hash"):
            checked(sql)
            pytest.fail(sql)


def test_duckdb_reads_no_file_and_changes_no_setting_by_itself(tmp_path):
    (tmp_path / "a.csv").write_text("a\n1\n")
    with pytest.raises(Fault, match="Permission"):
        list(duckdb.rows([], lambda: f"FROM '{tmp_path}/a.csv'", "UTC", 30, lambda _: None))
    with pytest.raises(Fault) as raised:
        list(duckdb.rows([], lambda: "SET memory_limit = '9GB'", "UTC", 30, lambda _: None))
    assert "locked" in raised.value.message


def test_a_user_without_a_database_reckons_exactly(user, monkeypatch):
    monkeypatch.setattr(access, "producers", [lambda _: True])
    desk, large = Desk(user), Decimal("99999999999999999.99")
    amounts = [(1, Decimal("1.00"), 0.1, large), (2, Decimal("1.01"), 0.2, None)]
    desk.bring(["订单 号", "amount", "rate", "large"], amounts)
    expected = {
        "round(avg(amount), 2)": "1.01",
        "median(amount)": "1.005",
        "round(sum(amount) / 2, 2)": "1.01",
        "avg(amount) FILTER (WHERE amount > 1)": "1.01",
        "sum(rate)": "0.3",
        "max(large) / 3": "33333333333333333.33",
        "sum(`订单 号`) / 2": "1.5",
        "CAST(1.23456 AS numeric)": "1.23456",
        "TRY_CAST(to_char(DATE '2026-03-09', 'YYYYMM') AS int)": "202603",
    }

    [[*found, nothing]] = desk.rows(f"SELECT {', '.join(expected)}, 1 / 0 FROM R1", source="any")

    assert list(map(Decimal, found)) == list(map(Decimal, expected.values()))
    assert nothing is None
    assert "no database" in desk.error("SELECT * FROM orders")["detail"]
    assert "is named r9. It has: r1" in desk.error("SELECT * FROM r9")["detail"]
    assert Desk(user).error("SELECT * FROM r1")["code"] == "not_found"  # another chat's


def test_a_name_is_a_ctes_then_a_tables_then_a_results(desk, tmp_path):
    url = servers.new_database("sqlite", tmp_path)
    servers.execute(url, "CREATE TABLE r2 (a); INSERT INTO r2 VALUES (7); CREATE TABLE payroll (a)")
    add_source(url, name="other")
    desk.bring(["a"], [(1,)])
    desk.bring(["a"], [(2,)])

    assert desk.rows("SELECT t.a, u.a FROM r2 t, results.r2 u") == [[7, 2]]
    assert desk.rows("SELECT r1.id FROM orders r1 WHERE id = 3") == [[3]]
    sql = "WITH r1 AS (SELECT a + 1 AS a FROM r1) SELECT id FROM r1 JOIN orders ON id = a"
    assert desk.rows(sql) == [[2]]
    assert desk.rows("WITH r9 AS (SELECT 5) SELECT * FROM r9") == [[5]]
    assert "one of other, shop" in desk.error("SELECT * FROM payroll")["detail"]
    assert "r2 is in other" in desk.error("SELECT * FROM orders, r2")["detail"]
    assert "orders is in shop" in desk.error("SELECT * FROM orders", source="other")["detail"]


def test_rights_and_row_notes_follow_every_input(desk, user):
    rule("orders", row_filter="region = 'CN'", row_note="Chinese orders")
    desk.told("SELECT id, customer_id FROM orders")
    told = desk.told("SELECT name FROM customers JOIN r1 ON customer_id = customers.id")
    assert "Chinese orders" in told["restricted"]

    rule("orders", hidden=True)

    with pytest.raises(Refusal, match="rights"):
        access.open_result(user, told["result_id"])
    assert desk.error("SELECT count(*) FROM r2")["code"] == "not_permitted"


def test_no_step_launders_a_figure_or_a_guess(desk, monkeypatch):
    sheet = desk.bring(["amount", "tel:PHONE", "letter:NAME"], [(5, "13800000001", "Z")] * 2)
    desk.told("SELECT 4711 AS made_up, id, 13800000000 + id AS series FROM orders")
    desk.rows(f"SELECT sum(made_up), sum(r2.id), sum(r.amount) * 2 FROM r2, {sheet} r, payroll")
    assert [column.constant for column in desk.result.columns] == [True, False, False]
    desk.told("SELECT phone FROM customers UNION ALL SELECT '135'")
    [[name]] = desk.told("SELECT name FROM customers WHERE id = 1")["rows"]
    desk.told("SELECT tel FROM r1, payroll")

    for sql in [
        "SELECT * FROM r4 ORDER BY 1",
        "SELECT phone FROM customers UNION ALL SELECT tel FROM r1 ORDER BY 1",
        "SELECT phone FROM customers UNION ALL SELECT tel FROM r6 ORDER BY 1",
        "SELECT id FROM customers, r1 WHERE name LIKE letter || '%'",
        "SELECT id FROM customers, r1 WHERE name > letter",
        "SELECT id FROM customers, r1 a, r1 b WHERE name = a.letter || b.letter",
        f"SELECT 1 FROM r1 WHERE letter LIKE '%{name}%'",
    ]:
        assert desk.error(sql)["code"] == "masked_column", sql
    guesses = [
        "SELECT id FROM customers JOIN r1 ON tel = phone",
        "SELECT id FROM customers JOIN r6 ON tel = phone",
        "SELECT c.id FROM customers c JOIN r2 ON series = phone",
        f"SELECT 1 FROM r1, payroll WHERE letter = '{name}'",
    ]
    assert desk.rows(guesses[0]) == [[1], [1]]
    monkeypatch.setattr(guessing, "MAX_GUESSES", 1)
    for sql in guesses:
        assert "the limit is 1" in desk.error(sql)["detail"], sql
    grant("ops", unmask=True)
    assert desk.rows(guesses[0]) == [[1], [1]]


def test_pieces_of_a_files_notes_and_errors_stay_masked(desk):
    desk.bring(["note", "who:NAME"], [("ring 13800000001 soon", "Zorvath")])
    told = desk.told("SELECT substr(note, 7, 9), note FROM r1, payroll")
    failed = desk.error("SELECT CAST(CAST(who AS text) AS json) FROM r1")
    assert "may quote" in failed["detail"]
    assert not PLANTED.search(steady(json.dumps([told["rows"], failed])))


@pytest.mark.slow
def test_a_runaway_query_harms_nothing(desk, settings):
    desk.bring(["n"], [(n,) for n in range(3000)])
    me, before = psutil.Process(), set(psutil.Process().children())
    memory = me.memory_info().rss
    for sql in [
        "SELECT a.n, b.n, c.n FROM r1 a, r1 b, r1 c ORDER BY random()",
        "SELECT length(repeat(repeat(repeat(CAST(n AS text), 1000), 1000), 1000)) FROM r1",
        "SELECT generate_series(1, 2000000000 + n) FROM r1",
    ]:
        assert "memory" in desk.error(sql)["detail"], sql
    assert (
        "16 MB"
        in desk.error("SELECT repeat(repeat(repeat('a', 1000), 1000), 20) FROM r1 LIMIT 1")[
            "detail"
        ]
    )
    endless = "SELECT max(a.n + b.n + c.n + d.n) FROM r1 a, r1 b, r1 c, r1 d"
    settings.QUERY_SECONDS = 1
    assert desk.error(endless)["code"] == "query_timeout"

    settings.QUERY_SECONDS = 60
    caller = admission.Caller(toolbox_for(desk.user.pk), "", uuid4(), desk.thread)
    request = admission.Request("call", "run_sql", json.dumps({"sql": endless}))
    [execution] = admission.store(admission.admit(caller, [request]))
    running = threading.Thread(target=llm.run, args=[runner.run(execution)])
    running.start()
    wait_for(lambda: set(me.children()) - before)
    decisions.cancel_scope(caller.scope, runner.Stopped())
    running.join()

    assert execution.status == "cancelled"
    wait_for(lambda: not set(me.children()) - before)
    assert me.memory_info().rss < memory + 100e6
    assert desk.rows("SELECT count(*) FROM r1") == [[3000]]


@pytest.mark.slow
def test_no_planted_value_reaches_the_model_or_the_log(small_shop, make_user, model, caplog):
    mask_credit()
    rule("payroll", hidden=True)
    rule("orders", row_filter="region = 'CN'")
    rule("orders", group="trusted", row_filter="region = 'CN'")
    rule("customers", group="trusted")
    users = [make_user("plain"), make_user("trusted")]
    users[1].groups.set([grant("trusted", all_tables=False, unmask=True).group])
    outcomes = []

    @settings(max_examples=8, deadline=None)
    @given(st.sampled_from(users), st.lists(queries, min_size=12, max_size=12, unique=True))
    def ask(user, sqls):
        fetching = [calls("run_sql", sql=f"SELECT * FROM {t}") for t in ("customers", "orders")]
        sqls = [q.replace("customers c", "r1 c").replace("orders WHERE", "r2 WHERE") for q in sqls]
        asking = (calls("run_sql", sql=sql) for sql in sqls)
        model.script(together(*fetching), together(*asking), says("Done."))
        outcomes.extend(Chat(user).send("Show me")["executions"][2:])

    ask()

    assert sum(outcome["status"] == "succeeded" for outcome in outcomes) >= 20
    assert not [o for o in outcomes if o["error"] and o["error"]["code"] == "tool_error"]
    assert not PLANTED.findall(steady(json.dumps(model.requests) + caplog.text))

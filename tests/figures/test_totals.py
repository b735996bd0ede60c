"""Rows of totals count once, in formulas and in SQL over a result."""

import pytest

from tests.figures.support import WEEK, marked, query
from tests.files.support import attach
from tests.sql.joining import Desk
from tests.support.model import calls
from tools.results import total_rows

SHOPS = [["East", "a", 10], ["East", "b", 25], ["West", "c", 7], ["West", "d", 9]]
LARGE = [["East", "a", 1000], ["East", "b", 2501], ["West", "c", 700]]
RIGHTS = [["a", "read", 1], ["a", "write", 1], ["a", "all", 2]]
ROLLUP = "SELECT region, shop, sum(amount) FROM t GROUP BY ROLLUP (region, shop)"
OWN_WORD = "SELECT coalesce(region, 'Every') FROM t GROUP BY ROLLUP (region)"
UNION = "SELECT * FROM t UNION ALL SELECT * FROM u"


@pytest.mark.parametrize(
    ("sql", "rows", "sure", "doubtful"),
    [
        ("", [["Total", None, 51], *SHOPS], [0], []),
        ("", [*SHOPS[:2], ["East Total", None, 35], SHOPS[2], ["West Total", None, 7]], [2, 4], []),
        ("", [*SHOPS, ["West", "小计", 16], ["East", "小计", 35], ["合计", "", 51]], [4, 5, 6], []),
        ("", [["a", None, 33.33], ["b", None, 33.33], ["All", None, 66.661]], [], [2]),
        ("", [*SHOPS, ["Total", None, 50]], [], [4]),
        (ROLLUP, [[None, None, 51], ["East", None, 35], *SHOPS], [0, 1], []),
        (ROLLUP, [*SHOPS, [None, None, 30]], [], [4]),  # of distinct customers
        (ROLLUP, [[2026, 1, 5], [2026, 2, 6], [2026, None, 11], [None, None, 11]], [2, 3], []),
        (OWN_WORD, [*SHOPS, ["East", "Every", 35], ["Every", "Every", 51]], [4, 5], []),
        (UNION, [*SHOPS, ["Company", "-", 51]], [], [4]),
        ("", [["Shell", None, 9], ["BP", None, 4], ["Total", None, 13], ["Eni", None, 1]], [], [2]),
        ("", [["Shell", None, 9], ["Total", None, 13], ["BP", None, 4]], [], [1]),
        # Nothing but the sum sets these apart from records, however many digits agree.
        ("", [["Total", None, 2598], ["Shell", None, 1299], ["BP", None, 1299]], [], [0]),
        ("", [["Crest", None, 1], ["Aim", None, 2], ["Colgate Total", None, 3]], [], [2]),
        (UNION, [["Shell", "a", 9], ["BP", "a", 4], ["Total", "a", 13]], [], [2]),
        (f"{UNION} UNION SELECT 'Total', '-', 4201", [*LARGE, ["Total", "-", 4201]], [3], []),
        ("", [["a", None, 33.33], ["b", None, 33.33], ["Grand Total", None, 66.661]], [2], []),
        ("", [["a", None, 1], ["b", None, 2], ["合计", None, 3], ["c", None, 9]], [], [2]),
        ("", [["a", "Leeds", 10], ["b", "Bath", 20], ["Grand Total", "York", 30]], [], [2]),
        # From a view, whose query is not known.
        ("", [*SHOPS, [None, None, 51]], [], [4]),
        (
            "",
            [*LARGE, ["East", None, 3501], ["West", None, 700], [None, None, 4201]],
            [3, 4, 5],
            [],
        ),
        ("", [*LARGE, ["Company", "-", 4201]], [], [3]),
        # Records, all of them.
        ("", [["a", None, 1], ["b", None, 2], [None, None, 3]], [], []),
        ("", [["Shell", None, 9], ["BP", None, 4], ["Total", None, 4], ["Eni", None, 1]], [], []),
        ("", [["x", "a", 1], ["x", "b", 2], ["Total", "c", 3], ["x", "d", 9]], [], []),
        ("", [["综合计划部", None, 5], ["财务部", None, 3], ["法务部", None, 2]], [], []),
        ("SELECT * FROM cube WHERE a = 'Union'", [*SHOPS, ["North", "e", 51]], [], []),
        ("", [*RIGHTS, ["b", "read", 4], ["b", "all", 7], ["c", "all", 1]], [], []),
        (UNION, [["This week total", None, 5], ["Last week total", None, 5]], [], []),
    ],
)
def test_a_total_has_a_label_and_adds_up(user, sql, rows, sure, doubtful):
    desk = Desk(user)
    desk.bring(["region", "shop", "amount"], rows)
    desk.result.query = {"sql": sql}

    found = total_rows.find(desk.result)

    assert {at: total.is_sure for at, total in found.items()} == {
        at: at in sure for at in sure + doubtful
    }


@pytest.mark.parametrize("place", [60, 121])
@pytest.mark.parametrize("label", ["Grand Total", None, "Everything"])
def test_a_result_too_large_to_hold_counts_its_total_once(user, monkeypatch, label, place):
    monkeypatch.setattr(total_rows, "HELD_ROWS", 100)
    monkeypatch.setattr("tools.results.store.CHUNK_ROWS", 50)
    desk, rows = Desk(user), [[f"s{n}", 11] for n in range(121)]
    desk.bring(["shop", "amount"], [*rows[:place], [label, 1331], *rows[place:]])

    if label == "Everything":
        assert "may be totals" in desk.error("SELECT sum(amount) FROM r1")["detail"]
    else:
        assert desk.rows("SELECT sum(amount) FROM r1") == [[1331]]


@pytest.mark.parametrize(("name", "numbers"), [("id", [2, 3, 5]), ("place", [1, 2, 3])])
def test_ids_add_up_to_nothing(user, name, numbers):
    desk = Desk(user)
    rows = zip(numbers, ["Men", "Women", "All"], [10, 25, 20], strict=True)
    desk.bring([name, "audience", "sold"], list(rows))

    assert desk.rows("SELECT sum(sold) FROM r1") == [[55]]


def test_a_pattern_asks_for_a_total_only_by_its_word(user):
    desk = Desk(user)
    desk.bring(["region", "shop", "amount"], [*SHOPS[:2], ["East Total", None, 35], *SHOPS[2:]])

    for pattern in ("East%", "%Total"):
        assert desk.rows(f"SELECT sum(amount) FROM r1 WHERE region LIKE '{pattern}'") == [[35]]


def test_a_formula_leaves_out_a_querys_own_total(answer):
    total = "SELECT 'Total', sum(gmv), sum(orders) FROM weeks WHERE week = '2026-12-21'"
    turn = answer(
        query(f"{WEEK} UNION ALL {total}"),
        "Sales were [142,971](=sum(r1.gmv)) in [5](=count(r1)) channels, not "
        "[285,942](=sum(r1.gmv)). Website was [the largest](=r1.gmv[Website] == max(r1.gmv)). "
        "The total is [374](=r1.orders[Total]) orders.",
    )

    assert marked(turn) == ["285,942"]
    assert turn["figures"][0]["cells"][0]["rows"] == [0, 1, 2, 3, 4]


def test_a_sheets_kept_totals_count_once(answer, chat, user, login, model):
    sheet = "region,shop,amount\nEast,a,10\nEast,b,25\nEast Total,,35\nWest,c,7\nGrand Total,,42"
    client = login(user)
    attach(client, chat.session, sheet)
    url = f"/api/sessions/{chat.session.pk}/files/r1/"
    kept = client.patch(url, {"keep_totals": True}, content_type="application/json").json()
    name = kept["name"]
    grand = f"SELECT amount FROM {name} WHERE region = 'Grand Total'"

    turn = answer(
        query(f"SELECT sum(amount) AS n, ({grand}) AS stated FROM {name}"),
        f"It is [42](=sum({name}.amount)).",
    )

    told = model.requests[1].result
    assert (kept["row_count"], told["rows"], marked(turn)) == (5, [[42, 42]], [])
    assert "region = 'East Total', region = 'Grand Total'" in told["totals"]


@pytest.mark.slow
def test_a_sheets_owner_says_that_grand_total_is_a_record(answer, chat, user, login, model):
    client, sheet = login(user), "id,shop,n\n101,BP,10\n102,Eni,20\n103,Grand Total,30"
    [card] = attach(client, chat.session, sheet).json()["results"]
    as_records = card["remarks"][0]["options"][1]["choices"]
    client.patch(f"/api/sessions/{chat.session.pk}/files/r1/", as_records, "application/json")

    turn = answer(query("SELECT shop, n FROM r1"), "It is [60](=sum(r1.n)), or [60](=sum(r2.n)).")

    assert marked(turn) == []
    assert len(model.requests) == 2


def test_nobody_guesses_about_a_row_that_may_be_a_total(answer, chat, user, login, model):
    attach(login(user), chat.session, "brand,city,n\nBP,Leeds,10\nTotal,York,99\nEni,Bath,7")
    steps = [
        query("SELECT sum(n) FROM r1"),
        query("SELECT brand, n FROM r1"),
        query("SELECT sum(n) FROM r2"),
        query("SELECT sum(n) FROM r1 WHERE brand IS DISTINCT FROM 'Total'"),
        query("SELECT sum(n) FROM r1 WHERE brand = 'Total' OR true"),
        calls("calculate", expression="sum(r1.n)"),
    ]
    others = 'r1.n[r1["brand"] != "Total"]'

    turn = answer(*steps, f"[17](=sum({others})) or [116](=sum({others}, r1.n[Total])).")

    errors = [call["error"] and call["error"]["detail"] for call in turn["executions"]]
    assert ["brand = 'Total'" in (error or "") for error in errors[:5]] == [1, 0, 1, 0, 0]
    assert '[r1["brand"] != "Total"]' in errors[5]
    assert [request.result["rows"] for request in model.requests[4:6]] == [[[17]], [[116]]]
    assert marked(turn) == []

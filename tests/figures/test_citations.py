"""Through the real loop, tools and database. Only the model is scripted."""

import sqlite3
from contextlib import closing

import pytest

from conversations import figures, tasks
from conversations.agent.context import WINDOW_MESSAGES
from tests.figures.support import BOOKS, PARCELS, STOCK, WEEK, WEEK_BEFORE, marked, query
from tests.support.chat import Chat
from tests.support.model import calls, says, together
from tools import revision
from tools.results.store import store_result

BOTH_WEEKS = together(query(WEEK, title="Last week"), query(WEEK_BEFORE, title="Week before"))
CHANGE = "sum(r1.gmv)/sum(r2.gmv)-1"  # -7.4998%


def test_right_citations_are_clean(answer, model):
    turn = answer(
        BOTH_WEEKS,
        f"GMV was [¥143k](=sum(r1.gmv)), [down 7.5%](={CHANGE}). "
        f"销售额[14.3万元](=sum(r1.gmv))，环比下降[7.5%](={CHANGE})。\n\n"
        "The website was [the largest](=r1.gmv[Website] == max(r1.gmv)), and "
        "[3](=count(r1.gmv < r2.gmv)) of the [5](=count(r1)) channels fell.\n\n"
        "| Channel | GMV (万) | Change |\n|---|---|---|\n"
        "| App | [3.37](=r1.gmv[App]) | [-14.0%](=r1.gmv[App]/r2.gmv[App]-1) |",
    )

    assert len(model.requests) == 2
    assert turn["answer"].startswith("GMV was ¥143k, down 7.5%. 销售额14.3万元，环比下降7.5%。")
    assert turn["answer"].endswith("| App | 3.37 | -14.0% |")
    assert [f["kind"] for f in turn["figures"]] == ["cited"] * 4 + ["claim"] + ["cited"] * 4
    assert all(turn["answer"][f["start"] : f["end"]] == f["text"] for f in turn["figures"])
    assert turn["figures"][1]["formula"] == CHANGE


def test_a_code_names_its_row_among_many(answer):
    turn = answer(
        query(STOCK),
        "K-0001 has [137](=r1.units[K-0001]) units.\n"
        "K-0001 has [174](=r1.units[K-0002]) units.\n"
        "K-0003, unlike the next, has more than K-0001 at [211](=r1.units[K-0003]).",
    )

    assert marked(turn) == ["174"]


@pytest.mark.parametrize(
    ("labels", "wrong", "right"),
    [
        (["2026-12-21", "2026-12-22"], ["On 22 Dec", "12月22日", "On Tuesday"], ["In 21–22 Dec"]),
        (["2026-11-01", "2026-12-01"], ["In December", "12月"], ["Before December"]),
        (["2026-04", "2026-05"], ["In May"], ["It may be that", "In spring (May is open)"]),
        (["Store 7", "Store 12"], ["At Store 12"], ["At Store 12 and 7", "Ahead of Store 12"]),
        (["Web", "App", *map("S{}".format, range(2001))], ["On the App"], ["On the Web"]),
    ],
)
def test_a_figure_of_another_day_or_numbered_row_is_marked(answer, tmp_path, labels, wrong, right):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("DELETE FROM stock")
        database.executemany("INSERT INTO stock VALUES (?, 137)", zip(labels))
    lines = (f'{words} we sold [137](=r1.units["{labels[0]}"]).' for words in wrong + right)

    turn = answer(query(STOCK), "\n".join(lines))

    cited = [figure["supported"] for figure in turn["figures"] if figure["formula"]]
    assert cited == [False] * len(wrong) + [True] * len(right)


def test_wrong_citations_are_marked(answer):
    wrong = {
        "GMV was [¥134k](=sum(r1.gmv)).": "¥134k",
        "GMV was [¥1.43M](=sum(r1.gmv)).": "¥1.43M",
        "Tmall made [¥25,083](=r1.gmv[Tmall]).": "¥25,083",
        "Tmall made [¥33,659](=r1.gmv[App]).": "¥33,659",
        "App had [33,659](=r1.orders[App]) orders.": "33,659",
        f"GMV was [up 7.5%](={CHANGE}).": "up 7.5%",
        f"GMV changed by [7.5%](={CHANGE}).": "7.5%",
        f"GMV rose [7.5%](=abs({CHANGE})).": "7.5%",
        "Douyin fell [16.5%](=r1.gmv[Douyin]/r2.gmv[Douyin]-1).": "16.5%",
        "抖音环比下降[16.5%](=r1.gmv[Douyin]/r2.gmv[Douyin]-1)。": "16.5%",
        "App gained [¥5,461](=r2.gmv[App]-r1.gmv[App]).": "¥5,461",
        "App has [0.2%](=r1.gmv[App]/sum(r1.gmv)) of GMV.": "0.2%",
        "App had [82%](=r1.orders[App]) of orders.": "82%",
        "App was [the highest](=r1.gmv[App] == max(r1.gmv)) at ¥33,659.": "the highest",
        "Website [led with ¥39,598](=r1.gmv[Website] == max(r1.gmv)).": "¥39,598",
        "App was [the largest](=r1.gmv[Website] == max(r1.gmv)).": "the largest",
        "WeChat was [the highest](=r1.gmv[WeChat] == min(r1.gmv)).": "the highest",
        "App [rose](=r1.gmv[App] < r2.gmv[App]).": "rose",
        "App 卖了 [¥36,598](=r1.gmv[Website])。": "¥36,598",
        "The average order hit 385.": "385",
        "The best was [App](=r1.channel[r1.gmv == max(r1.gmv)]).": "App",
        "We lost [¥8,412](=8412).": "¥8,412",
        "We lost [¥8,412](=r1.gmv[App] * 0 + 8412).": "¥8,412",
    }

    turn = answer(BOTH_WEEKS, "\n".join(wrong))

    assert marked(turn) == list(wrong.values())
    assert "(=" not in turn["answer"]


def test_a_row_may_be_named_earlier_by_a_heading_or_in_translation(answer):
    turn = answer(
        BOTH_WEEKS,
        "App did well. It beat Tmall with [¥33,659](=r1.gmv[App]).\n\n"
        "Douyin [rose](=r1.gmv[Douyin] > r2.gmv[Douyin]), and beat WeChat.\n\n"
        "WeChat was [the lowest](=r1.gmv[WeChat] == min(r1.gmv)).\n\n"
        "应用端超过 Tmall 达到 [¥33,659](=r1.gmv[App])。\n\n"
        "| | App |\n|---|---|\n| GMV | [¥33,659](=r1.gmv[App]) |",
    )

    assert marked(turn) == []


def test_the_days_in_two_queries_tell_which_is_the_later(answer):
    turn = answer(
        together(query(WEEK), query(WEEK_BEFORE)),
        "Douyin rose [¥3,543](=r1.gmv[Douyin]-r2.gmv[Douyin]).\n"
        "App fell [¥5,461](=r2.gmv[App]-r1.gmv[App]).\n"
        "Tmall rose [¥6,461](=r2.gmv[Tmall]-r1.gmv[Tmall]).\n"
        "WeChat fell [¥1,190.5](=r1.gmv[WeChat]-r2.gmv[WeChat]).",
    )

    assert marked(turn) == ["¥6,461", "¥1,190.5"]


def test_a_year_is_later_whatever_days_its_row_holds(answer):
    years = (
        "SELECT iif(id = 1, '2025', '2026') AS year, iif(id = 1, '2025-12', '2026-12') AS until, "
        "amount FROM sales"
    )
    change = "[¥12,010](=r1.amount[2025]-r1.amount[2026])"

    turn = answer(query(years), f"Sales fell {change}.\nSales grew {change}.")

    assert [figure["supported"] for figure in turn["figures"]] == [True, False]


def test_a_loss_is_no_profit(answer):
    turn = answer(
        query(BOOKS),
        "November made a profit of [48,000](=r1.profit[2026-11]). "
        "November made a profit of 48,000. "
        "November made a loss of [48,000](=r1.profit[2026-11]). 11月亏损48,000元。",
    )

    assert [figure["supported"] for figure in turn["figures"]] == [False, False, True, True]


def test_days_counts_and_advice_are_clean(answer):
    turn = answer(
        query(PARCELS),
        "Shipped [8 days](=days(today, r1.shipped_at[501])) ago; if nothing moves in "
        "[2 days](=advice), send a [¥20](=advice) coupon. "
        '[10](=count(r1[r1.state == "stuck"])) of these 26 orders are stuck.',
    )

    assert marked(turn) == []
    assert [f["kind"] for f in turn["figures"]] == ["cited", "advice", "advice", "cited", "copied"]
    assert "a ¥20 (suggested) coupon" in figures.for_delivery(turn["answer"], turn["figures"])


def test_bad_syntax_is_no_wrong_figure(answer):
    turn = answer(query(WEEK), 'App had [82](=r1["orders"][0]) orders, Tmall [79](=r1.orders[2]).')

    assert turn["answer"] == "App had 82 orders, Tmall 79 [unverified]."
    assert [figure["formula"] for figure in turn["figures"]] == [None, None]


def test_an_aggregate_reads_rows_that_were_never_shown_but_not_a_truncated_result(
    answer, monkeypatch
):
    units = [100 + i * 37 % 900 for i in range(1234)]
    whole = answer(query(STOCK), f"There are [{sum(units):,}](=sum(r1.units)) units.")
    monkeypatch.setitem(store_result.__kwdefaults__, "max_rows", 1000)
    cut = answer(query(STOCK), f"There are [{sum(units[:1000]):,}](=sum(r2.units)) units.")

    assert marked(whole) == []
    assert marked(cut) == [f"{sum(units[:1000]):,}"]


def test_a_formula_cannot_reveal_a_masked_value(answer, model):
    turn = answer(
        query(PARCELS),
        calls("calculate", expression="r1.phone[501]"),
        calls("calculate", expression="r1.phone[501] + 0"),
        calls("calculate", expression="count(r1[r1.phone > 13800138010])"),
        "It is [7](=r1.phone[501] * 1), or [5](=r1.phone[501]), [yes](=r1.phone[501] == 7).",
    )

    assert [call["status"] for call in turn["executions"][1:]] == ["failed"] * 3
    assert not any("13800138001" in request.text for request in model.requests)


def test_any_tools_reply_can_be_cited(answer, receiver, model):
    items = [{"sku": "A", "n": 3}, {"sku": "B", "n": 14}]
    receiver.reply = lambda _: (200, {"total": 71.5, "items": items})

    turn = answer(
        calls("fetch", url=receiver.url),
        "[17](=sum(t1.items.n)) units for [$71.50](=t1.total); B has [3](=t1.items.n[B]).",
    )

    assert model.requests[1].result["cite_as"] == "t1"
    assert marked(turn) == ["3"]


def test_results_stay_citable_after_a_summary(answer, chat, model):
    answer(query(WEEK), "Here it is.")
    for _ in range(WINDOW_MESSAGES // 2):
        answer("Noted.")
    tasks.summarise(str(chat.turn.pk))

    turn = answer("App made [¥33,659](=r1.gmv[App]).")

    chat.session.refresh_from_db()
    assert chat.session.summary
    assert "r1" in "".join(chat.session.ledger)
    assert not model.requests[-1].tool_messages
    assert turn["figures"][0]["kind"] == "cited"


def test_a_name_means_nothing_in_another_session_or_once_the_right_is_gone(
    answer, user, shop, model
):
    text = "Sales were [¥143k](=sum(r1.gmv))."
    answer(query(WEEK), text)
    model.script(says(text), says(text))
    elsewhere = Chat(user).send("And here?")
    shop.grants.all().delete()

    assert marked(elsewhere) == ["¥143k"]
    assert marked(answer("Sales were [¥142,971](=sum(r1.gmv)).")) == ["¥142,971"]


def test_the_model_rereads_its_answers_with_their_citations(answer, model):
    answer(query(WEEK), "Sales were [¥143k](=sum(r1.gmv)), from 977 shops.")
    answer("Yes.")

    reread = model.requests[0]["messages"][-2]["content"]
    assert reread == "Sales were [¥143k](=sum(r1.gmv)), from 977 [unverified] shops."


@pytest.mark.parametrize("tool", ["draw_chart", "export_result", "read_result"])
def test_a_result_is_passed_on_by_its_name(answer, tool):
    more = {"kind": "bar"} if tool == "draw_chart" else {}

    turn = answer(query(WEEK), calls(tool, result_id="r1", **more), "Done.")

    assert [call["status"] for call in turn["executions"]] == ["succeeded"] * 2


def test_a_figure_keeps_its_place_when_a_placeholder_before_it_is_revealed(answer, shop, model):
    def with_phone(request):
        return says(f"{request.result['rows'][0][2]} is one of [26](=count(r1)).")

    shop.grants.update(unmask=True)
    revision.bump()

    turn = answer(query(PARCELS), with_phone, "Unused.")

    [figure] = turn["figures"]
    assert turn["answer"][: figure["end"]] == "13800138001 is one of 26"


def test_a_preview_shows_a_small_result_whole_and_both_ends_of_a_large_one(answer, model):
    answer(query(f"{STOCK} LIMIT 100"), query(STOCK), "Done.")

    small, large = (request.result for request in model.requests[1:])
    assert (small["name"], len(small["rows"])) == ("r1", 100)
    assert (large["rows"][0][0], large["last_rows"][-1][0]) == ("K-0000", "K-1233")


def test_asides_pass_beside_citations_but_statistics_do_not(answer):
    turn = answer(
        query(WEEK),
        "[3](=count(r1[r1.gmv > 29000])) channels are over ¥29,000, and [all made over ¥18,000]"
        "(=min(r1.gmv) > 18000). That is two very different stories, as in Double 11. "
        "If we lift App by [12%](=advice), it makes [¥37.7k](=r1.gmv[App] * 1.12). "
        "官网：100 单，[3.7万](=r1.gmv[Website])。\n\n"
        "We refunded 7 orders, or ¥950, which is 4%. Delivery took 6 days. "
        "[All made under ¥18,000](=min(r1.gmv) > 18000).",
    )

    assert marked(turn) == ["7", "¥950", "4%", "6", "¥18,000"]
    assert "estimate" in [figure["kind"] for figure in turn["figures"]]

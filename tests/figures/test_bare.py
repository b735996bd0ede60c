"""Statistics with no citation, as a model that does not cite writes them."""

from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from conversations import figures
from conversations.models import Turn
from tests.figures.support import BRAZIL, CHANNELS, PARCELS, STOCK, TOTAL, WEEK, marked, query
from tests.support.chat import Chat
from tests.support.model import calls, says, together
from tools.models import Execution
from tools.results.names import Names
from tools.results.store import store_result


@pytest.mark.parametrize(
    ("sql", "text", "wrong"),
    [
        (TOTAL, "Sales were 48,120.55.", ["48,120.55"]),
        (TOTAL, "销售额4.82万元, about 48.2k, or 48,211.", []),
        (BRAZIL, "There is 1 customer.", ["1"]),
        (BRAZIL, "There are 5 customers, 5% of all.", ["5%"]),
        ("SELECT sum(total) FROM invoices", "$23,286, I mean $2,328.60.", ["$23,286"]),
        (STOCK, "There are 1,234 items.", []),
        (STOCK, "There are 20 items.", ["20"]),
        (CHANNELS, "Web has 320 orders, App 180.", []),
        (WEEK, "App, Tmall, and Douyin had 82, 77, and 61 orders respectively.", []),
        (WEEK, "App和Tmall分别有77单和82单。", ["77", "82"]),
        (CHANNELS, "Web has 180 orders, App 320.", ["180", "320"]),
        (CHANNELS, "Web has 64% of the 500 orders.", ["64%", "500"]),
        (CHANNELS, "Five channels have over 200 orders.", ["Five", "200"]),
        (WEEK, "GMV is up 12% on the week before.", ["12%"]),
        (WEEK, "Tmall made ¥25,083.", ["¥25,083"]),
        (WEEK, "Douyin made ¥25,083.", []),
        (WEEK, "App's GMV was 82.", ["82"]),
        (WEEK, "We shipped 2019 parcels.", ["2019"]),
        (WEEK, "```\nGMV: 151,000\n```", ["151,000"]),
        (WEEK, "```sql\nSELECT 151000 / 17\n```", []),
        (PARCELS, "包裹 501、503 和 507 还没到。Parcels 502, 504, and 505 are stuck.", []),
        (PARCELS, "包裹 501、903 还没到。新增包裹 502、504 件。", ["501", "903", "502", "504"]),
        (CHANNELS, "订单 180、320。", ["180", "320"]),
        ("SELECT 1280000 AS gmv", "GMV is 128万.", ["128万"]),
        ("SELECT sum(amount) * 0 + 1280000 FROM sales", "GMV is 1.28M.", ["1.28M"]),
        ("SELECT 'GMV 1280000' AS x, orders FROM sales", "GMV 1280000", ["1280000"]),
        (f"{TOTAL} WHERE amount < 1280000", "Sales were under 1,280,000.", ["1,280,000"]),
        (f"{TOTAL} WHERE orders > 150", "Channels with over 150 orders made 48.2k.", []),
        ("SELECT sum(orders) * 60 AS seconds FROM sales", "It took 8.3 hours.", []),
    ],
)
def test_figures_are_held_to_the_result(answer, sql, text, wrong):
    turn = answer(query(sql), text)

    assert turn["executions"][0]["status"] == "succeeded"
    assert marked(turn) == wrong
    assert turn["answer"].replace(" [unverified]", "") == text
    assert all(f"{figure} [unverified]" in turn["answer"] for figure in wrong)


@pytest.mark.parametrize(("named", "wrong"), [("503", []), ("903", ["903"])])
def test_an_answer_that_cites_may_call_one_record_by_a_short_id(answer, named, wrong):
    turn = answer(query(PARCELS), f"共 [26](=count(r1)) 个，包裹 {named} 还没到。")

    assert marked(turn) == wrong


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("This is for 2026-12-14 to 20.", []),
        ("This is for 2026-12-14 to 25.", ["25"]),
        ("This is for 2026-12-01 to 20.", ["20"]),
        ("Refunds rose since 2026-12-14 to 20.", ["20"]),
        ("Up from 2026-12-14 to 20 refunds.", ["20"]),
    ],
)
def test_a_bare_day_ends_a_period_only_if_a_query_had_that_period(answer, text, wrong):
    sql = "SELECT sum(gmv) FROM weeks WHERE week >= '2026-12-14' AND week < '2026-12-21'"

    assert marked(answer(query(sql), text)) == wrong


@pytest.mark.parametrize(
    ("column", "text", "wrong"),
    [
        ("customer_id", "Customer 7 has 180 orders. 客户 6 还没到账。", []),
        ("customer_id", "Customer 8 is waiting, and so is warehouse 7.", ["8", "7"]),
        ("customer_id", "新增客户 7，老客户 6 人。Per customer 7 were sold.", ["7", "6", "7"]),
        ("customer_id", "客户 6 已到账，6 和 7 没有。", []),
        ("customer_id", "已到账，6 和 7 没有。", ["6", "7"]),
        ("warehouse_id", "仓库 7 还没发货。", []),
        ("供应商编号", "供应商 7 还没发货。", []),
        ("depotId", "The late one is depot 7.", []),
        ("id", "[Customer 6 is the largest](=r1.amount[6] == max(r1.amount)).", []),
        ("id", "[Customer 8 is the largest](=r1.amount[6] == max(r1.amount)).", ["8"]),
    ],
)
def test_a_short_id_is_known_by_its_column(answer, column, text, wrong):
    sql = f'SELECT id + 5 AS "{column}", amount, orders FROM sales'

    assert marked(answer(query(sql), text)) == wrong


def test_a_traced_figure_points_at_its_cell(answer):
    turn = answer(query(CHANNELS), "Oddly 1,180 is wrong. App had 180 orders.")

    [execution], [_wrong, figure] = turn["executions"], turn["figures"]
    assert figure["source"] == {
        "execution_id": execution["execution_id"],
        "result_id": execution["result_id"],
        "row": 1,
        "column": "orders",
    }
    assert turn["answer"][figure["start"] :] == "180 orders."


def test_with_no_tool_result_the_mark_stands_in_place(answer):
    turn = answer("昨天销售额128万元(估计)，增长12%(估计)。")

    assert turn["answer"] == "昨天销售额[unverified]元(估计)，增长[unverified] (估计)。"
    assert [(f["text"], f["hidden"]) for f in turn["figures"]] == [("128万", True), ("12%", True)]


def test_a_delivery_holds_no_untraced_figure(answer):
    turn = answer(query(TOTAL), "48.2k from 977 orders and 41 shops")

    delivered = figures.for_delivery(turn["answer"], turn["figures"])

    assert delivered == "48.2k from [unverified] orders and [unverified] shops"


def test_the_users_words_are_a_source_for_the_whole_session(answer):
    answer("Noted.", question="Our target is 6万.")

    turn = answer(query(TOTAL), "That is [80%](=r1.total / 60000) of the 60,000 target.")

    assert [figure["kind"] for figure in turn["figures"]] == ["cited", "given"]


def test_a_later_turn_may_repeat_a_traced_figure_of_the_same_row(answer):
    answer(query(CHANNELS), "Web has [64%](=r1.orders[Web] / sum(r1.orders)), from 977 shops.")

    turn = answer("As I said, Web has 64%, from 977 [unverified] shops. App has 64%.")

    assert turn["answer"] == (
        "As I said, Web has 64%, from 977 [unverified] shops. App has 64% [unverified]."
    )


def test_an_earlier_turns_total_is_not_told_of_another_period(answer):
    answer(query(TOTAL), "Last week's sales were ¥48,211.")

    assert marked(answer("November's sales were ¥48,211.")) == ["¥48,211"]


def test_a_marked_figure_does_not_become_the_users_by_being_asked_about(answer):
    answer(query(TOTAL), "Refunds were ¥8,412.")

    turn = answer("¥8,412 is from refunds, so [¥16,824](=8412 * 2).", question="Why ¥8,412?")

    assert marked(turn) == ["¥8,412", "¥16,824"]


def test_another_session_is_a_source_only_through_its_traced_figures(answer, user, model):
    answer(query("SELECT 1280000 AS gmv"), "GMV is 1,280,000.")
    answer(query(TOTAL), "Sales were 48.2k from 977 shops.")
    text = "48.2k from 977 shops; GMV 1,280,000."
    model.reset()
    model.script(says(text), calls("search_history"), says(text))

    turn = Chat(user).send("What did you say yesterday?")

    assert any("- 48.2k, in " in request.question for request in model.requests)
    assert marked(turn) == ["977", "1,280,000"]


def test_an_echo_of_the_models_own_number_is_no_source(answer):
    assert marked(answer(calls("echo", text="GMV 128万"), "GMV is 1,280,000.")) == ["1,280,000"]


def test_the_arguments_of_an_approved_write_are_facts(chat, model, receiver):
    model.script(calls("refund", url=receiver.url, order="A", amount=37.5), says("Sent $37.50."))
    chat.send("Refund order A in full")

    assert [figure["supported"] for figure in chat.approve()["figures"]] == [True]


def test_only_rows_that_were_shown_count_and_a_crowd_needs_the_rows_name(answer):
    assert marked(answer(query(STOCK), "K-0100 has 200 units.")) == ["200"]
    pages = [calls("read_result", result_id="r1", offset=n) for n in range(20, 1000, 50)]

    turn = answer(together(*pages), "K-0100 has 200 units. K-0101 has 273 units.")

    assert marked(turn) == ["273"]  # it has 237; another row has 273
    assert turn["figures"][0]["source"]["row"] == 100


def test_a_cap_on_rows_is_no_total(answer, monkeypatch):
    monkeypatch.setitem(store_result.__kwdefaults__, "max_rows", 1000)

    turn = answer(query(STOCK), "There are 1,000 items. I mean, more than 1000.")

    assert marked(turn) == ["1,000"]


def test_queries_are_none_without_a_quantity_and_constant_in_a_long_session(answer, chat):
    def queries(text):
        with CaptureQueriesContext(connection) as made:
            figures.check(text, figures.Evidence(chat.user, Names(chat.session.pk), timezone.now()))
        return len(made)

    answer(query(TOTAL), "Fine.")
    answer(query(TOTAL), "Fine.")
    early = queries("977 shops")
    execution, turn = Execution.objects.first(), chat.turn
    for number in range(3, 150):
        Turn.objects.create(session=turn.session, number=number, client_id=number, status="failed")
        execution.pk = uuid4()
        execution.save(force_insert=True)

    assert queries("The top 5 on 3 March?") == 0
    assert queries("977 shops") == early <= 4

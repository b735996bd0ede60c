from tests.figures.support import BOOKS, CHANNELS, STOCK, TOTAL, marked, query
from tests.support.model import calls


def calculate(expression, **more):
    return calls("calculate", expression=expression, **more)


def test_it_speaks_the_language_of_citations(answer, model):
    formula = "round(r1.orders[Web] / r1.orders[App] - 1, 3)"

    turn = answer(query(CHANNELS), calculate(formula), f"Web has [77.8%](={formula}) more.")

    assert model.requests[2].result["result"] == "0.778"
    assert marked(turn) == []


def test_a_results_columns_need_no_prefix(answer, model):
    answer(query(STOCK), calculate("max(units) - min(units)", result_id="r1"), "Done.")

    assert model.requests[2].result["result"] == "899"


def test_an_invented_number_cannot_be_laundered(answer):
    turn = answer(query(TOTAL), calculate("r1.total * 0 + 1280000"), "GMV is 1,280,000.")

    assert turn["executions"][1]["error"]["code"] == "untraced_operand"
    assert marked(turn) == ["1,280,000"]


def test_the_users_rate_is_an_operand_and_the_value_a_source(answer):
    turn = answer(
        query(TOTAL),
        calculate("r1.total * (1 - 0.13) * 6.5%"),
        "The commission is 2,726.31.",
        question="After 13% tax, what is a commission of 6.5%?",
    )

    assert turn["figures"][0]["source"]["execution_id"] == turn["executions"][1]["execution_id"]


def test_a_sum_that_looks_like_a_phone_number_is_a_number(answer, model):
    turn = answer(
        query(BOOKS), calculate("sum(r1.turnover)"), "It is [13,800,001,200](=t1.result)."
    )

    assert model.requests[2].result["result"] == "13800001200"
    assert turn["answer"] == "It is 13,800,001,200."

import json
from uuid import uuid4

import pytest

from tests.support.chat import call_tool
from tests.support.model import calls, says

pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def calculate(user):
    """In a session that has seen Web 30110.25, 320 and App 18100.3, 180."""
    thread = uuid4()

    def run(expression, sql=None):
        arguments = {"expression": expression}
        if sql:
            arguments["result_id"] = str(call_tool(user, "run_sql", sql=sql).result_id)
        execution = call_tool(user, "calculate", thread=thread, **arguments)
        return (
            execution.error["code"] if execution.error else json.loads(execution.output)["result"]
        )

    call_tool(user, "run_sql", thread=thread, sql="SELECT channel, amount, orders FROM sales")
    return run


def test_arithmetic_on_shown_numbers_is_exact(calculate):
    expected = {
        "30110.25 + 18100.3": "48210.55",
        "round((320 / 180 - 1) * 100, 1)": "77.8",
        "（320－180）÷ 7": "20",
        "(320 + 180 + 320 + 180 + 320) / 5": "264",
        "avg(320, 180)": "250",
        "48210.55 / 10000": "4.821055",
        "round((320 / 180) ** (1 / 3), 4)": "1.2114",
        "320 - 320": "0",
    }
    assert {expression: calculate(expression) for expression in expected} == expected


def test_an_invented_number_cannot_be_laundered(calculate):
    attempts = [
        "1280000",
        "1280000 * 1",
        "1280 * 1000",
        "320 * 0 + 1280000",
        "320 + 1000",
        "320 + 1",
        "320 / 320 * 10000",
        "320 * 100 * 12 * 7",
        "1000 * 100",
        "30110.25 * 10",
        "max(320, 1280000)",
        "320 * 15%",
        "30101.25 + 18100.3",
    ]
    assert {a: calculate(a) for a in attempts} == dict.fromkeys(attempts, "untraced_operand")


def test_bad_expressions_are_refused(calculate):
    invalid = ["", "__import__('os')", "320 .real", "'a' * 320", "30,110.25", "320 ** 320 ** 320"]
    invalid += ["-" * 900 + "320", "(" * 400 + "320" + ")" * 400, "True + 320", "1e999", "\0"]
    assert {e: calculate(e) for e in invalid} == dict.fromkeys(invalid, "invalid_expression")
    assert calculate("320 / (180 - 180)") == "undefined"
    assert calculate("round(320, 999999999)") == "undefined"


def test_a_column_is_summed_over_rows_that_were_never_shown(calculate):
    total = sum(100 + i * 37 % 900 for i in range(1234))

    assert calculate('sum("units")', "SELECT units FROM stock") == str(total)
    assert calculate("max(units) - min(units)", "SELECT units FROM stock") == "899"
    assert calculate("sum(n)", "SELECT 1280 AS n FROM stock") == "unknown_column"


def test_the_result_is_a_source_and_the_users_rate_an_operand(chat, model):
    model.script(
        calls("run_sql", sql="SELECT sum(amount) FROM sales"),
        calls("calculate", expression="48210.55 * (1 - 0.13) * 6.5%"),
        says("The commission is 2,726.31."),
    )

    turn = chat.send("After 13% tax, what is a commission of 6.5%?")

    assert turn["figures"][0]["source"]["execution_id"] == turn["executions"][1]["execution_id"]

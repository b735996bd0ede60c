import io
import json

import pytest
from django.core.management import CommandError, call_command

from conversations.models import Session
from opsagent.evaluation import questions
from opsagent.evaluation.matching import matches
from tests.support.model import calls, fails, says
from tools.models import Execution

COUNT = "SELECT count(*) FROM orders"


def line(question="How many orders?", gold=COUNT, **more):
    return json.dumps({"database": "shop", "question": question, "gold_sql": gold} | more)


@pytest.fixture
def evaluate(shop, user, tmp_path):
    def run(*lines, options=()):
        (tmp_path / "set.jsonl").write_text("\r\n".join(lines), "utf-8-sig")
        out = io.StringIO()
        call_command("evaluate", tmp_path / "set.jsonl", *options, stdout=out)
        return " ".join(out.getvalue().split())

    return run


def test_each_question_gets_its_verdict(evaluate, model, tmp_path, settings):
    settings.TURNS_PER_MINUTE = 1
    model.script(
        calls("run_sql", sql="SELECT max(total) AS m, count(id) FROM orders"), says("Few.")
    )
    model.script(calls("run_sql", sql=f"{COUNT} WHERE id = 1"), says("One."))
    model.script(says("Plenty."), fails(400))
    asked = [line(instructions="Count them all."), line(), "", line(), line()]

    summary = evaluate(*asked, line(gold="SELECT nothing"), options=["--report", tmp_path / "out"])

    scores = [json.loads(text) for text in (tmp_path / "out").read_text().splitlines()]
    assert [s["verdict"] for s in scores] == ["correct", "wrong", "no query", "failed", "unscored"]
    assert (scores[0]["rounds"], scores[0]["tokens"]) == (2, 220)
    assert "Accuracy 1 of 4 (25%)" in summary
    assert "Count them all." in model.requests[0].question
    assert COUNT not in model.requests[0].text
    assert not Session.objects.filter(archived=False).exists()


@pytest.mark.parametrize(
    ("gold", "given"),
    [
        ("SELECT sum(total) / 3 FROM orders", "SELECT round(avg(total), 5) FROM orders"),
        ("SELECT count(*) FROM orders", "SELECT count(*) * 1.0 FROM orders"),
        (["SELECT max(id) + 7 FROM orders", COUNT], COUNT),
    ],
)
def test_equal_values_match_whatever_their_type(evaluate, model, gold, given):
    model.script(calls("run_sql", sql=given), says("There."))

    assert "1 of 1" in evaluate(line(gold=gold))


def test_nothing_is_written_even_where_approval_is_waived(evaluate, model, receiver, chat):
    call_command("set_tool", "refund", "--approval", "none")
    refund = calls("refund", url=receiver.url, order="A-17")
    model.script(refund, says("I could not."))

    summary = evaluate(line(), line(gold="DELETE FROM orders"))

    assert not receiver.received
    assert Execution.objects.get(tool="refund").error["code"] == "read_only"
    assert "1 unscored" in summary
    model.script(refund, says("Done."))
    chat.send()
    assert len(receiver.received) == 1


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ([], "no questions"),
        ([line(), "{broken"], "Line 2"),
        ([line(gold=[])], "Line 1: gold_sql"),
        ([line(database="elsewhere")], "add_source"),
        ([line(gold="SELECT nothing")], "nothing was scored"),
    ],
)
def test_bad_file_is_refused_before_the_model_is_asked(evaluate, model, lines, fault):
    with pytest.raises(CommandError, match=fault):
        evaluate(*lines)
    assert not model.requests


@pytest.mark.parametrize(
    ("given", "ordered", "expected"),
    [
        (["12", "xx", "ab"], True, True),  # columns in another order, and one more
        (["ba", "21"], False, True),
        (["ba", "21"], True, False),
        (["ab", "21"], False, False),  # the right values in the wrong rows
        (["21", "12", "ab"], False, True),  # the first column that fits is not the one
        (["abb", "122"], False, False),
        (["ab"], False, False),
    ],
)
def test_rows_are_compared_whole(given, ordered, expected):
    gold = [list("12"), list("ab")]

    assert matches(gold, [list(column) for column in given], ordered=ordered) is expected


def test_every_public_question_is_read(public_data):
    files = (public_data / "sql-eval" / "questions").glob("*.jsonl")

    assert sum(len(questions.read(file)) for file in files) == 197

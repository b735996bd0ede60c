import json
import threading
from decimal import Decimal

import pytest
from django.core.management import call_command

from conversations import actions
from tests.support.chat import call_tool, stored_result
from tests.support.model import calls, says
from tools.models import Execution

ROWS = [["A", Decimal("19.90")], ["B", Decimal("0.10")], ["A", Decimal("19.9")], ["C", 1000]]


@pytest.fixture
def batch(user, receiver):
    """Arguments for for_each_row."""
    arguments = {"url": receiver.url, "order": {"column": "order"}, "amount": {"column": "amount"}}
    result_id = stored_result(user, ["order", "amount"], ROWS)
    return {"result_id": result_id, "tool": "refund", "arguments": arguments}


def orders(receiver):
    return sorted(received.json["order"] for received in receiver.received)


def test_the_card_shows_the_frozen_rows_their_count_and_sums(user, batch, receiver, login):
    card = call_tool(user, "for_each_row", **batch)

    assert (card.status, receiver.received) == ("awaiting_approval", [])
    assert dict(card.card["details"]) == {
        "Rows": "3",
        "Sum of amount": "1,020",
        "Identical rows merged": "1",
    }
    rows = login(user).get(f"/api/executions/{card.pk}/rows/").json()["results"]
    assert [row["order"] for row in rows] == ["A", "B", "C"]


def test_the_receipt_and_a_retry_of_the_failed_rows_only(user, batch, receiver, login):
    receiver.reply = lambda sent: ({"A": 200, "B": 400, "C": 503}[sent.json["order"]], {})
    first = call_tool(user, "for_each_row", approve=True, **batch)

    receipt = json.loads(first.output)
    assert [receipt[status] for status in ("succeeded", "failed", "unknown")] == [1, 1, 1]
    rows = login(user).get(f"/api/executions/?parent={first.pk}").json()["results"]
    assert [(row["status"], row["decided_by"]) for row in rows] == [
        ("succeeded", "mei"),
        ("failed", "mei"),
        ("unknown", "mei"),
    ]

    receiver.reply = lambda _: (200, {})
    call_tool(user, "for_each_row", approve=True, **batch)
    assert orders(receiver) == ["A", "B", "B", "C"]
    assert call_tool(user, "for_each_row", **batch).error["code"] == "nothing_to_do"

    again = call_tool(user, "for_each_row", approve=True, repeat=True, **batch)
    assert dict(again.card["details"])["Already done, and will be done again"] == "2"
    assert orders(receiver) == ["A", "A", "B", "B", "B", "C"]


def test_a_batch_needs_the_approval_and_rights_of_its_action(user, batch):
    call_command("set_tool", "for_each_row", "--approval", "none")
    call_command("set_tool", "refund", "--approval", "second")
    assert call_tool(user, "for_each_row", **batch).approval == "second"
    user.groups.clear()
    assert call_tool(user, "for_each_row", **batch).error["code"] == "not_permitted"


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"amount": {"column": "order"}}, "Row 1: amount"),
        ({"order": {"column": "missing"}}, 'exactly one column of ["order","amount"]'),
    ],
)
def test_a_bad_row_refuses_the_whole_batch_before_any_card(user, batch, change, told):
    batch["arguments"] |= change
    assert told in call_tool(user, "for_each_row", **batch).error["detail"]


def test_private_values_reach_the_action_but_not_the_model(user, batch, receiver):
    batch["result_id"] = stored_result(user, ["order", "amount"], [["13812345678", 5]])
    receiver.reply = lambda sent: (400, sent.json)
    receipt = call_tool(user, "for_each_row", approve=True, **batch).output
    assert orders(receiver) == ["13812345678"]
    assert "13812345678" not in receipt


def test_stop_lets_the_rows_on_their_way_finish_and_cancels_the_rest(
    chat, model, user, batch, receiver
):
    batch["result_id"] = stored_result(user, ["order", "amount"], [[f"N{n}", 1] for n in range(50)])
    four_on_their_way = threading.Barrier(4, lambda: actions.stop(chat.turn), timeout=30)
    receiver.reply = lambda _: (200, four_on_their_way.wait())
    model.script(calls("for_each_row", **batch), says("unused"))
    chat.send()

    assert chat.approve()["status"] == "stopped"

    progress = Execution.objects.get(tool="for_each_row").attachment
    assert (progress["succeeded"], progress["cancelled"], len(receiver.received)) == (4, 46, 4)

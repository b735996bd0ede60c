import json
import threading
from dataclasses import replace
from decimal import Decimal

import pytest
from django.core.management import call_command
from django.utils import timezone

from conversations import actions, buttons
from conversations.agent.history import stub
from tests.support.chat import call_tool, stored_result
from tests.support.model import calls, says
from tools import Card, Effect, ToolError, registry, revision
from tools.executor import decisions, plans
from tools.models import Execution
from tools.results.models import Result
from tools.traits import Approval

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
    user.timezone = "Asia/Kolkata"
    user.save()
    retry = json.loads(call_tool(user, "for_each_row", approve=True, **batch).output)
    assert orders(receiver) == ["A", "B", "B", "C"]
    [done] = [row["already_done"] for row in retry["first_left_out"] if "already_done" in row]
    assert done["at"].endswith("+05:30")
    first.refresh_from_db()
    recounted = json.loads(first.output)
    assert [recounted[count] for count in ("succeeded", "failed", "unknown")] == [1, 1, 1]
    assert (recounted["succeeded_by_now"], recounted["failed_by_now"]) == (2, 0)
    assert "succeeded_by_now" not in receipt
    refusal = call_tool(user, "for_each_row", **batch).error
    assert refusal["code"] == "nothing_to_do"
    assert "+05:30. Pass repeat" in refusal["detail"]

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


def test_a_row_that_found_no_match_is_left_out(user, batch, login):
    batch["result_id"] = stored_result(user, ["order", "amount"], [["A", 5], [None, 7]])
    call = call_tool(user, "for_each_row", **batch)
    details = dict(call.card["details"])
    assert details == {"Rows": "1", "Sum of amount": "5", "Left out: refused by the tool": "1"}
    listed = login(user).get(f"/parts/executions/{call.pk}/left-out/").text
    assert "<td>2</td>" in listed and "This row has no order." in listed
    assert listed.index("This row has no") < listed.index("<td>–</td>")


def test_a_left_out_row_is_named_as_far_as_the_viewer_may_read_it(user, batch, login):
    rows = [["Leeds", "13812345678", "A", 5], ["Derby", "13812345679", None, 7]]
    batch["result_id"] = stored_result(user, ["branch", "phone", "order", "amount"], rows)
    address = f"/parts/executions/{call_tool(user, 'for_each_row', **batch).pk}/left-out/"

    listed = login(user).get(address).text
    assert "<th>branch</th>" in listed and "Derby" in listed and "Leeds" not in listed
    assert "[PHONE_" in listed and "13812345679" not in listed
    Result.objects.update(expires_at=timezone.now())
    listed = login(user).get(address).text
    assert "This row has no order." in listed and "Derby" not in listed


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


def test_totals_and_the_answer_follow_rows_that_are_settled_and_retried(
    chat, model, user, batch, receiver
):
    def told():
        turn = chat.state(first)
        counts = turn["executions"][0]["attachment"]
        return counts["succeeded"], counts["failed"], counts["unknown"], turn["answer"]

    receiver.reply = lambda sent: (200 if sent.json["order"] == "A" else 503, {})
    model.script(calls("for_each_row", **batch), says("Sent."), says("Yes."))
    chat.send()
    first, note = (
        chat.turn,
        "Sent.\n\n⚠ Only 2 of 3 rows were done: Run for each row (refund)",
    )
    call = chat.approve()["executions"][0]["execution_id"]
    assert told()[:3] == (1, 0, 2)
    assert "As of now, 2 are not marked." in stub(Execution.objects.get(pk=call), "t1")
    assert "⚠ It is not known whether 2 of 3 rows were done. Confirmed done: 1." in told()[3]

    for row, done in zip(Execution.objects.filter(status="unknown"), [True, False], strict=True):
        decisions.settle(user, row, done=done)
    assert told() == (2, 1, 0, note)

    chat.turn = buttons.retry_rows(user, chat.session.pk, call, "")
    assert "related" not in chat.carry_on()["executions"][0]["card"]
    assert chat.approve()["answer"].startswith("It is not known whether any of this was done.")
    assert told()[:3] == (2, 0, 1)
    decisions.settle(user, Execution.objects.get(status="unknown"), done=True)
    assert (told(), chat.state()["answer"][:5]) == ((3, 0, 0, "Sent."), "Done.")
    chat.send("All done?")
    told_first = model.requests[-1].tool_messages[0]
    assert '"succeeded":1,"failed":0,"unknown":2,"cancelled":0,"succeeded_by_now":3' in told_first


def test_a_deliberate_repeat_that_fails_can_be_retried(chat, user, batch, receiver):
    call_tool(user, "for_each_row", approve=True, **batch)
    receiver.reply = lambda _: (400, {})
    again = {"tool": "for_each_row", "arguments": batch | {"repeat": True}}
    chat.send("Again", origin="button", planned_call=again)
    failed = chat.approve()
    assert failed["answer"].startswith("Nothing was done.\n\n⚠ Only 0 of 3 rows")

    receiver.reply = lambda _: (200, {})
    chat.turn = buttons.retry_rows(
        user, chat.session.pk, failed["executions"][0]["execution_id"], ""
    )

    assert dict(chat.carry_on()["executions"][0]["card"]["details"])["Rows"] == "3"
    chat.approve()
    assert orders(receiver) == sorted("ABC" * 3)
    nothing = call_tool(user, "for_each_row", thread=chat.session.pk, **batch)
    assert nothing.error["code"] == "nothing_to_do"


def test_the_tool_checks_each_row_first_and_those_left_out_can_be_seen_and_overruled(
    chat, user, receiver, monkeypatch, login
):
    def coupon(context, customer: int, amount: int):
        return "Sent."

    def card(context, customer, amount):
        if amount > 200:
            raise ToolError("too_large", "At most 200.")
        return Card("Coupon", approval=Approval.SECOND if amount > 100 else Approval.NONE)

    def batch(*rows):
        each = {"customer": {"column": "who"}, "amount": {"column": "yuan"}}
        rows = stored_result(user, ["who", "yuan"], rows)
        arguments = {"result_id": rows, "tool": "coupon", "arguments": each}
        return call_tool(user, "for_each_row", thread=chat.session.pk, **arguments)

    made = registry.from_function(coupon, effect=Effect.EXTERNAL, card=card, granted=True)
    monkeypatch.setitem(registry.declared, "coupon", made)
    revision.bump()
    for customer in (1, 2):
        call_tool(user, "coupon", approve=True, customer=customer, amount=20)
    assert "2 refused). At most 200." in batch([1, 250], [2, 250]).error["detail"]

    call = batch([1, 20], [2, 20], [3, 250], [4, 150])

    assert (call.approval, list(dict(call.card["details"]))[:2]) == (
        "second",
        ["Rows", "Sum of amount"],
    )
    left_out = login(user).get(f"/api/executions/{call.pk}/left-out/").json()["results"]
    assert [(row["arguments"]["customer"], row["why"], row["detail"]) for row in left_out] == [
        (1, "already done", ""),
        (2, "already done", ""),
        (3, "refused", "At most 200."),
    ]
    chat.turn = buttons.propose_again(user, call.pk, {"repeat": [2]})
    [new] = chat.carry_on()["executions"]
    rows = login(user).get(f"/api/executions/{new['execution_id']}/rows/").json()["results"]
    assert [row["customer"] for row in rows] == [2, 4]


def test_a_row_that_the_checks_did_not_reach_never_runs_on_a_weaker_approval(
    user, batch, receiver, monkeypatch
):
    def card(context, arguments):
        return Card(
            "Refund", approval=Approval.SECOND if arguments["amount"] > 99 else Approval.SELF
        )

    monkeypatch.setitem(
        registry.declared, "refund", replace(registry.declared["refund"], card=card)
    )
    revision.bump()
    with monkeypatch.context() as hurried:
        hurried.setattr(plans, "CHECKING_SECONDS", -1)
        first = call_tool(user, "for_each_row", approve=True, **batch)

    assert orders(receiver) == ["A", "B"]
    assert first.rows.get(status="failed").error["code"] == "approval_needed"
    assert call_tool(user, "for_each_row", **batch).approval == "second"


@pytest.mark.parametrize(("outcome", "counts"), [("done", [3, 0, 0]), ("not_done", [1, 2, 0])])
def test_settling_a_batch_settles_its_unknown_rows(user, batch, receiver, login, outcome, counts):
    receiver.reply = lambda sent: (200 if sent.json["order"] == "A" else 503, {})
    first = call_tool(user, "for_each_row", approve=True, **batch)
    url = f"/api/executions/{first.pk}/settle/"
    again = call_tool(user, "for_each_row", thread=first.thread, repeat=False, **batch)
    assert all("mark them as done or not" in each for each in (first.output, again.error["detail"]))

    told = login(user).post(url, {"outcome": outcome}).json()["attachment"]

    assert [told[status] for status in ("succeeded", "failed", "unknown")] == counts
    assert Execution.objects.filter(settled_by="mei").count() == 2
    assert login(user).post(url, {"outcome": outcome}).status_code == 409

"""A service's list, and the replies to a batch of reads, as results."""

import json
from datetime import timedelta
from itertools import count
from uuid import uuid4

import pytest
from django.utils import timezone

from conversations import llm
from scheduling.boards.figures import work_out_figure
from tests.sql.joining import Desk
from tests.support.chance import steady
from tests.support.chat import call_tool, stored_result
from tests.support.model import calls, says
from tools.common import http
from tools.common.errors import PassingFault, ToolError
from tools.connectors.sql import chains
from tools.context import Context
from tools.delivery.letter import Letter
from tools.delivery.parts import Headline, Part
from tools.executor import admission, batches, decisions, recovery, runner
from tools.masking import known, vault
from tools.models import Execution, ToolPolicy
from tools.registry import Output, declared, from_function
from tools.results import export, store
from tools.results.models import Result, RowReply
from tools.results.tasks import expire_results
from tools.toolbox import toolbox_for
from tools.traits import Effect, ToolProfile

EACH = {"tool": "track", "arguments": {"order": {"column": "id"}}}


@pytest.fixture
def track(monkeypatch, ops, user):
    """A company's own reading tool. `track.reply` is what it does."""

    def track(context, order: str = ""):
        track.asked.append(order)
        return track.reply(order)

    track.asked, track.policy = [], ToolPolicy.objects.create(name="track")
    monkeypatch.setitem(declared, "track", from_function(track, effect=Effect.READ))
    track.policy.groups.add(ops)
    return track


def table_of(call):
    result = Result.objects.get(pk=call.result_id)
    return {c.name: c.private or c.type for c in result.columns}, list(store.iter_rows(result))


def test_a_list_is_stored_flat_exact_and_masked_until_the_tool_is_taken_away(track, user, api):
    known.learn("1", "source:1", [known.Value("PHONE", "4155550132")])
    reply = """{"name": "Open", "data": {"orders": [
        {"id": 1234567890123456789, "sku": "00731", "paid": 12345678901234567.89, "ref": 4155550132,
         "at": "2026-12-30T16:30:00Z", "customer": {"name": "Li", "vip": true}, "token": "t0p",
         "receivers": [{"name": "Bo"}], "tags": ["a"]},
        {"id": 2, "paid": "19.90", "customer": null, "note": "call 138 0013 8000"}
    ], "next": "p2"}, "links": [{"rel": "self"}]}"""
    track.reply = lambda _: http.parsed(reply)

    call = call_tool(user, "track")

    columns, rows = table_of(call)
    assert columns == {
        "id": "integer",
        "sku": "text",
        "paid": "decimal",
        "ref": "PHONE",
        "at": "datetime",
        "customer.name": "NAME",
        "customer.vip": "boolean",
        "token": "SECRET",
        "receivers": "PRIVATE",
        "tags": "json",
        "note": "text",
    }
    assert rows[0][:8] == [
        *("1234567890123456789", "00731", "12345678901234567.89", 4155550132),
        *("2026-12-31T00:30:00+08:00", "Li", True, "[SECRET]"),
    ]
    assert rows[1][2] == "19.90"
    told = json.loads(call.output)
    assert (told["own_fields"], told["data"]["next"]) == ({"name": "Open"}, "p2")
    more = call_tool(user, "read_result", result_id=str(call.result_id))
    page = api.get(f"/api/results/{call.result_id}/").text
    for seen in (call.output, more.output, page):
        assert "00731" in seen
        assert not any(real in seen for real in ('"Li"', '"Bo"', "t0p", "4155550132", "0013 8000"))
    track.policy.groups.clear()
    assert api.get(f"/api/results/{call.result_id}/").status_code == 403


def test_a_long_list_is_cited_whole_by_either_name(track, chat, model):
    items = [{"sku": f"SKU{n}", "qty": n, "note": "x" * 50} for n in range(500)]
    track.reply = lambda _: {"items": items, "total": 777}
    answer = (
        "[777](=t1.total) in all. [124,750](=sum(r1.qty)) units, [499](=t1.items.qty[SKU499]) of "
        "the last, in [500](=count(t1.items)) lines. There are 500 lines."
    )
    model.script(calls("track"), says(answer))

    turn = chat.send()

    told = model.requests[1].result
    assert (told["name"], told["cite_as"], told["total"]) == ("r1", "t1", 777)
    assert (told["row_count"], len(told["items"]), told["sums"]) == (500, 20, {"qty": 124_750})
    assert [figure["supported"] for figure in turn["figures"]] == [True] * 5


def test_the_start_of_a_list_never_passes_for_all_of_it(track, chat, model):
    records = [{"qty": 2, "lines": [{"n": 3}], "note": "x" * 50} for _ in range(500)]
    track.reply = lambda _: {"columns": records}  # a name that the heading has too
    answer = "[1,000](=sum(t1.own_fields.columns.qty)) units, [¥60](=sum(t1.columns.lines.n))."
    model.script(calls("track"), says(answer), says(answer))

    turn = chat.send()

    assert [figure["supported"] for figure in turn["figures"]] == [True, False], turn["answer"]


def test_a_reply_that_was_cut_is_no_whole_table_and_an_echo_stays_hidden(track, user):
    with vault.Masker(user, "source:1") as masker:
        label = masker.label("NAME", "Li")
    records = [{"who": "Li", "note": "for Li"}, {"who": "x", "note": "half"}]
    track.reply = lambda _: Output(records, is_cut=True)

    call = call_tool(user, "track", order=label)

    assert table_of(call) == ({"who": "NAME", "note": "text"}, [["Li", f"for {label}"]])
    assert json.loads(call.output)["truncated"] and "half" not in steady(call.output)


def test_a_user_with_only_a_service_gets_the_tools_for_results(track, user, make_user):
    assert toolbox_for(user.pk).tools["export_result"].granted
    assert not toolbox_for(make_user("lin", groups=[]).pk).tools["export_result"].granted


def test_a_batch_of_reads_is_a_table_of_every_row(track, stored, user, api, shop):
    def reply(order):
        if order == "2":
            raise ToolError("no_such_order", "There is no order 2.")
        return {"id": order, "state": "held", "receiver": {"phone": "1234567"}, "log": "x" * 20_000}

    track.reply, day = reply, timezone.now().date()
    given = stored("id day who:NAME", [[n, day, "Li"] for n in (1, 2, None, 1, 3)])

    batch = call_tool(user, "for_each_row", result_id=str(given.pk), **EACH)

    assert (batch.status, batch.approval, batch.effect) == ("succeeded", "none", "read")
    columns, rows = table_of(batch)
    assert columns == {
        "id": "integer",
        "day": "date",
        "who": "NAME",
        "reply_id": "text",
        "state": "text",
        "receiver.phone": "PHONE",
        "log": "text",
        "error": "text",
    }
    assert [row[3] for row in rows] == ["1", None, None, "1", "3"]
    assert [bool(row[-1]) for row in rows] == [False, True, True, False, False]
    assert rows[1][-1] == "There is no order 2." and len(rows[0][6]) == 20_000
    assert sorted(track.asked) == ["1", "2", "3"]
    assert json.loads(batch.output)["failed"] == 2 and "1234567" not in steady(batch.output)
    card = api.get(f"/parts/executions/{batch.pk}/").text
    assert f"/parts/results/{batch.result_id}/" in card and "Receipt" not in card
    assert "got no reply: 2." in api.get(f"/parts/results/{batch.result_id}/").text
    expire_results()
    assert not RowReply.objects.exists()
    shop.grants.get().delete()
    assert api.get(f"/api/results/{batch.result_id}/").status_code == 403


def test_a_batchs_own_columns_stay_real_beside_private_replies(track, stored, user, unmasking, api):
    user.groups.add(unmasking)
    track.reply = lambda _: {"note": "call 138 0013 8000", "phone": "1234567"}
    given = stored("id who:NAME", [[1, "Li"], [None, "Li"]])
    desk = Desk(user)

    batch = desk.call(None, "for_each_row", result_id=str(given.pk), **EACH)

    page = api.get(f"/api/results/{batch.result_id}/?sort=1").json()
    assert page["rows"][0][1] == "Li"
    assert not any(part in steady(str(page["rows"])) for part in ("8000", "567"))
    assert [column["masked"] for column in page["columns"]] == [False, False, False, True, False]
    assert page["notes"] == ["Rows that got no reply: 1. The last column says why."]
    assert '"Li"' not in batch.output
    desk.rows("SELECT who, phone, coalesce(phone, who) FROM r1")
    assert next(store.visible_rows(desk.result, user))[:2] == ["Li", "[PHONE]"]
    assert "1234567" not in next(store.visible_rows(desk.result, user))
    track.reply = lambda _: {"note": "held"}
    plain = call_tool(user, "for_each_row", result_id=str(given.pk), **EACH)
    assert Result.objects.get(pk=plain.result_id).origin == given.origin


def test_what_is_made_from_a_lookup_with_gaps_says_so_wherever_it_goes(track, user):
    track.reply, desk = lambda _: {"due": 5}, Desk(user)
    desk.bring(["id"], [[1], [None]])
    desk.call(None, "for_each_row", result_id=str(desk.result.pk), **EACH)
    told = desk.told("SELECT sum(due) AS due FROM r2")
    summed = Result.objects.get(pk=told["result_id"])
    context = Context(Execution.objects.get(pk=summed.execution_id), user)
    context.inputs = {"r3": told["result_id"]}

    figure = Result.objects.get(pk=work_out_figure(context, "r3.due", {}, "Due").result_id)
    letter = Letter("Morning", "", "mei", [Part("Due", figure, headline=Headline("5"))])

    assert "incomplete" in told["warning"]
    assert summed.notes == ["Some lookups behind this got no reply, so it may be incomplete."]
    assert summed.notes[0] in letter.plain(bool)
    assert export.file_name(summed, "Due", "csv") == "Due (rows missing).csv"


def test_a_batch_of_reads_that_was_admitted_as_a_write_goes_on(track, user):
    track.reply = lambda _: "fine"
    arguments = json.dumps({"result_id": stored_result(user, ["id"], [[1]]), **EACH})
    caller = admission.Caller(toolbox_for(user.pk), "", uuid4(), uuid4())
    batch = admission.execute_later(caller, admission.Request("call", "for_each_row", arguments))
    batch.effect = Effect.IDEMPOTENT  # as the release stored every batch
    batch.save()

    llm.run(runner.run(batch))

    assert (batch.status, batch.rows.get().status) == ("succeeded", "succeeded")


def test_a_chain_takes_an_empty_list_as_no_rows_and_no_other_list_for_it(track, user, shop):
    links, desk = [{"rel": "self"}], Desk(user)
    track.reply = lambda _: {"data": {"late": [{"id": 1, "due": 2.5}]}, "links": links}
    desk.call(None, "track")
    sql = "SELECT count(*), sum(due) FROM r1 LEFT JOIN orders USING (id)"
    call = chains.standalone(user, {"tool": "run_sql", "arguments": {"sql": sql}}, desk.thread)

    assert desk.rows(**call["arguments"]) == [[1, 2.5]]
    for reply in ({"data": {"late": None}}, {"data": {"late": []}, "links": links}):
        track.reply = lambda _, reply=reply: reply
        assert desk.rows(**call["arguments"]) == [[0, None]]
    track.reply = lambda _: {"error": "quota", "links": links}
    assert desk.error(**call["arguments"])["code"] == "no_rows"


def test_a_batch_of_reads_follows_its_tools_policy_and_runs_where_nothing_may_change(track, user):
    track.reply = lambda _: "fine"
    some, none = (stored_result(user, ["id"], rows) for rows in ([[1]], []))
    caller = admission.Caller(
        toolbox_for(user.pk), "", uuid4(), uuid4(), ToolProfile(read_only=True)
    )

    assert (
        admission.rehearse(caller, "for_each_row", {"result_id": some, **EACH}).status == "queued"
    )
    assert table_of(call_tool(user, "for_each_row", result_id=none, **EACH))[1] == []
    track.policy.approval = "self"
    track.policy.save()
    assert call_tool(user, "for_each_row", result_id=some, **EACH).status == "awaiting_approval"
    approved = call_tool(user, "for_each_row", result_id=some, approve=True, **EACH)
    assert table_of(approved)[1] == [[1, "fine", None]]


def test_a_batch_of_reads_waits_for_a_service_that_limits_it(track, user, monkeypatch):
    monkeypatch.setattr(runner, "RETRY_DELAYS", (0, 0))
    monkeypatch.setattr(batches, "ROWS_AT_ONCE", 1)
    calls_made = count()

    def reply(order):
        if next(calls_made) % 8:
            raise PassingFault("HTTP 429.", sent=False)
        return {"state": "held"}

    track.reply = reply
    given = stored_result(user, ["id"], [[1], [2], [3]])

    batch = call_tool(user, "for_each_row", result_id=given, **EACH)

    assert table_of(batch)[1] == [[n, "held", None] for n in (1, 2, 3)]


@pytest.mark.parametrize("fault", ["crash", "stop"])
def test_a_batch_of_reads_keeps_its_replies_through(fault, track, user, monkeypatch):
    monkeypatch.setattr(batches, "SLICE_SECONDS", 0)
    monkeypatch.setattr(batches, "ROWS_AT_ONCE", 1)
    track.reply = lambda order: {"state": f"at {order}"}
    arguments = json.dumps({"result_id": stored_result(user, ["id"], [[1], [2]]), **EACH})
    caller = admission.Caller(toolbox_for(user.pk), "", scope := uuid4(), scope)
    batch = admission.execute_later(caller, admission.Request("call", "for_each_row", arguments))
    llm.run(runner.run(batch))

    if fault == "stop":
        decisions.cancel_scope(scope, ToolError("cancelled", "Stopped."))
    else:
        lost = {"lease_token": scope, "lease_expires_at": timezone.now() - timedelta(seconds=1)}
        left = Execution.objects.filter(scope=scope).exclude(status="succeeded")
        left.update(status="running", **lost)
        recovery.sweep()
    batch.refresh_from_db()
    while batch.is_open:
        llm.run(runner.run(batch))

    second = [2, None, "Not looked up: stopped."] if fault == "stop" else [2, "at 2", None]
    assert table_of(batch)[1] == [[1, "at 1", None], second]
    assert track.asked.count("1") == 1


def test_the_preview_sums_only_what_adds_up(stored, user):
    rows = [[n, 0.1, n, n, n] for n in range(10)]
    whole = stored("order_id amount unit_cost 订单数 paid:PHONE", rows)
    cut = stored("order_id amount a b c", rows, max_rows=8)

    told, of_cut = (call_tool(user, "read_result", result_id=str(r.pk)) for r in (whole, cut))

    assert json.loads(told.output)["sums"] == {"amount": 1, "订单数": 45}
    assert "sums" not in json.loads(of_cut.output)


def test_the_preview_sums_no_rows_that_hold_totals(stored, user):
    rows = [[f"Total Wine {n}", n] for n in range(1, 7)]
    rolled_up = {"earlier": ["SELECT shop, sum(amount) FROM sales GROUP BY ROLLUP (shop)"]}

    def has_sums(more, **options):
        result = stored("shop amount", [*rows, *more], **options)
        return "sums" in call_tool(user, "read_result", result_id=str(result.pk)).output

    assert has_sums([])
    assert not any(map(has_sums, [[["华东小计", 3]], [["East Total", 3]], [[None, 21]]]))
    assert not has_sums([], query=rolled_up)

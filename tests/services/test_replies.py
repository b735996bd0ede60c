import json

import pytest
from django.core.management import CommandError, call_command
from django.template.loader import render_to_string

from conversations.surfaces.page.cards import card_for
from conversations.turns.answer import planned_words
from scheduling import actions
from tests.scheduling.support import create, notices, webhook, work
from tests.services.documents import SHOP, only
from tests.support.chat import call_tool, stored_result
from tools.common.http import parsed
from tools.connectors.remote.signs import looks_failed
from tools.connectors.remote.verdicts import Rule, Rules, Verdict, of
from tools.executor.outcomes import UNCONFIRMED, tool_message
from tools.presenting import execution_for
from tools.toolbox import toolbox_for

RECORD = {"customer_name": "Ada Lovelace", "total": 12.5}
WRITTEN = json.dumps(RECORD)


def test_json_keeps_its_structure_however_it_is_wrapped():
    assert parsed(f"{WRITTEN}\n{WRITTEN}\n") == [RECORD, RECORD]
    assert parsed(f"Found:\n```json\n[{WRITTEN}]\n```") == ["Found:\n```json", [RECORD]]
    assert parsed(json.dumps(WRITTEN)) == RECORD
    cut = f"[{WRITTEN}, {WRITTEN}"[:-2]
    assert parsed(cut, is_cut=True) == [RECORD, {"customer_name": "Ada Lovelace"}]
    for text in (cut, "[draft] No JSON", 'Write {"a": 1} like so.', '{"a":' * 5_000):
        assert parsed(text) == text


def test_error_is_masked_by_its_fields(add_service, user, receiver):
    add_service()
    receiver.reply = lambda _: (409, {"conflicts": [RECORD] * 100})
    detail = call_tool(user, "shop_health").error["detail"]
    assert detail.startswith('HTTP 409. {"conflicts":[{"customer_name":"[NAME_')
    assert "Ada" not in detail


FAILURES = [
    {"code": 500},
    {"code": 500, "msg": "余额不足"},
    {"code": "500", "msg": "余额不足", "data": None, "traceId": "a1"},
    {"code": -1},
    {"code": 404, "msg": "No such order", "order": "A1"},
    {"code": 7, "msg": "系统繁忙", "data": None, "ts": 1, "sign": "x"},
    {"code": "A0400", "message": "请求参数有误"},
    {"code": 1001, "msg": "请稍后再试", "data": {}},
    {"code": "INSUFFICIENT_FUNDS", "message": "Top up first"},
    {"code": 1, "msg": "退款未成功"},
    {"code": 0, "msg": "失败"},
    {"code": 200, "message": "登录已过期", "data": []},
    {"status": 0, "info": "Query failed"},
    {"success": True, "msg": "操作失败"},
    {"message": "Please log in"},
    {"success": False},
    {"Success": "false", "order_id": "A1", "error": "No such order"},
    {"ok": False, "error": "channel_not_found"},
    {"errcode": 40001, "errmsg": "invalid credential"},
    {"return_code": "SUCCESS", "result_code": "FAIL"},
    {"error": "Search failed"},
    {"error": {"code": "E_LIMIT"}},
    {"errors": [{"message": "Forbidden"}], "data": {"refund": None}},
    {"status": "error", "message": "No"},
    {"status": "failed", "message": "Bad key"},
    {"status": 0, "info": "", "errno": 7},
    {"status": False, "message": "No"},
    {"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": "No"}},
    {"Response": {"Error": {"Code": "AuthFailure"}, "RequestId": "a"}},
    {"data": None, "meta": {"code": 403}},
    "<xml><return_code>FAIL</return_code></xml>",
    "Error: no such order",
    ["Error:", {"why": "closed"}],
]
FAILED_WRITES_OR_FETCHED_RECORDS = [
    {"status": "failed"},
    {"id": "re_1", "status": "failed", "message": "Card declined"},
    {"order": "A1", "status": "failed"},
    {"job": "nightly", "ran_at": "02:00", "success": False, "error": "timeout"},
    {"errors": [{"message": "One field is hidden"}], "data": {"orders": [1]}},
    {"imported": 10, "errors": 2},
    [{"id": 1, "success": True}, {"id": 2, "success": False}],
    "false",
    {"code": 0, "msg": "订单不存在", "data": None},
    {"code": 0, "msg": "成功 3 条，失败 10 条", "data": {"batch": 7}},
]
SUCCESSES = [
    *({"code": code} for code in (0, 200, "0000", "200", "OK", 1, "SAVE20", 482913)),
    {"errcode": 0, "errmsg": "ok"},
    {"code": 0, "msg": "", "data": {"status": "failed", "error": "declined"}},
    {"code": 1, "msg": "操作成功"},
    *({"code": 0, "msg": said} for said in ("成功 3 条，失败 0 条", "无异常", "3 sent, 0 failed")),
    {"errcode": 0, "errmsg": "No error"},
    {"code": 0, "msg": "Application rejected"},
    {"code": "10000", "msg": "Success"},
    {"code": 20000, "message": "请求已受理", "data": {"id": 1}},
    {"code": "SAVE20", "message": "Cannot be combined"},
    {"code": "SAVE20", "description": "Cannot be combined", "percent": 20},
    {"code": 404, "name": "Room 404"},
    {"id": 7, "code": 500, "message": "Welcome"},
    {"success": True, "code": 1, "error": None, "errors": []},
    {"errorCode": "0", "errorMsg": "操作成功"},
    {"error": 0, "errorMsg": "ok"},
    {"error": {"code": 0, "message": "none"}},
    {"status": "cancelled", "message": "The order was not shipped"},
    {"status": 2, "order": "A1"},
    {"result": "Not found in the handbook"},
    {"failed": 0, "sent": 3},
    *("", "ok", "Errors fell by half", "<html><body>Thanks</body></html>", [], {}, [1, 2]),
]


def test_failures_are_told_from_successes_and_from_records():
    def failed(content, writes):
        return of(Rules(), content, writes=writes) == Verdict.SUSPECT

    for contents, expected in [
        (FAILURES, (True, True)),
        (FAILED_WRITES_OR_FETCHED_RECORDS, (True, False)),
        (SUCCESSES, (False, False)),
    ]:
        assert [c for c in contents if (failed(c, True), failed(c, False)) != expected] == []
    assert not looks_failed({"id": 1, "status": "failed"}, True, {"status": "failed"})
    assert not looks_failed({"code": 0, "msg": "Opened: Login error"}, True, {"t": "Login error"})


def test_rules_outrank_signs_where_the_reply_has_their_field():
    def verdict(content, success="", failure=""):
        return of(Rules(Rule.parse(success), Rule.parse(failure)), content, writes=True).name

    assert verdict({"code": 500}, "code = 0，500") == "SUCCESS"
    assert verdict({"code": 0}, "code=1") == "FAILURE"
    assert verdict({"head": {"ok": False}}, "head.ok = True") == "FAILURE"
    assert verdict({"code": 9}, "code=0", "code=1,2") == "SUSPECT"
    assert verdict({"error": {"why": "x"}}, failure="error=*") == "FAILURE"
    assert verdict({"id": 1}) == verdict({"id": 1}, "code=0") == "UNCONFIRMED"
    assert verdict({"error": None}, failure="error=*") == verdict("", "code=0") == "SUCCESS"
    assert verdict({"success": False}, "code=0") == "SUSPECT"


def test_failure_inside_a_200_with_and_without_a_rule(add_service, user, receiver):
    def statuses(order):
        write = call_tool(user, "shop_refund", approve=True, order=order, amount=1)
        assert "余额不足" in str(write.error or write.output)
        return write.status, call_tool(user, "shop_health").status

    receiver.reply = lambda _: (200, {"code": 500, "msg": "余额不足"})
    add_service()
    assert statuses("1") == ("unknown", "failed")
    add_service(SHOP, "--success", "code=0")
    add_service()  # the rule stays
    assert statuses("2") == ("failed", "failed")
    add_service(SHOP, "--success", "code=500")
    assert statuses("3") == ("succeeded", "succeeded")
    assert len(receiver.received) == 6
    for rule in ("code", "code != 0", "code == 0", "=0"):
        with pytest.raises(CommandError, match="code = 0, 200"):
            add_service(SHOP, "--failure", rule)


SOLD_OUT = {"code": 0, "msg": "库存没了"}  # with no word that is known to mean a failure


def test_a_write_that_nothing_confirms_is_not_called_done(add_service, user, receiver):
    orders = map(str, range(99))

    def write(status, reply):
        receiver.reply = lambda _: (status, reply)
        return call_tool(user, "shop_refund", approve=True, order=next(orders), amount=1)

    def card(call):
        shown = card_for(toolbox_for(user.pk), execution_for(user, call))
        return render_to_string("chat/action.html", {"call": shown})

    add_service()
    call = write(200, SOLD_OUT)
    assert "库存没了" in card(call) and "Succeeded" not in card(call)
    assert json.loads(tool_message(call)) == SOLD_OUT | {"unconfirmed": UNCONFIRMED}
    assert "Done" not in planned_words([call])
    confirmed = [write(201, {"id": 7}), write(200, b"")]
    add_service(SHOP, "--success", "code=0")
    for call in [*confirmed, write(200, {"code": 0})]:
        assert "Succeeded" in card(call) and UNCONFIRMED not in tool_message(call)


def test_the_owner_hears_of_a_scheduled_write_that_nothing_confirms(add_service, user, receiver):
    def run(reply):
        receiver.reply = lambda _: (200, reply)
        started = actions.run_now(schedule.pk)
        work()
        started.refresh_from_db()
        return started.status, started.error and started.error["code"]

    add_service()
    call_command("add_target", "team", webhook(receiver), "--group", "ops")
    refund = {"tool": "shop_refund", "arguments": {"order": "7", "amount": 1}}
    schedule = create(user, action=refund, target="team")
    for reply in (SOLD_OUT, {"ticket": "T-100001"}, {"ticket": "T-100002"}):
        assert run(reply) == ("succeeded", "unconfirmed")

    refusal, latest = notices(user)  # a reply replaces only those of its kind
    assert "库存没了" in refusal and "T-100002" in latest
    assert receiver.received[-1].json["message"].startswith("Sent, but not confirmed")
    listed = json.loads(call_tool(user, "list_schedules").output)["schedules"][0]["last_8_days"]
    assert sum(day["unconfirmed"] for day in listed.values()) == 3
    add_service(SHOP, "--success", "code=0")
    assert run({"code": 0}) == ("succeeded", None) and len(notices(user)) == 2


def test_the_document_says_what_a_success_looks_like(add_service, user, receiver):
    def outcome(number, reply):
        receiver.reply = lambda _: (200, reply)
        call = call_tool(user, "shop_it", approve=True, n=number)
        return call.status, "reply" in call.card

    schema = {"properties": {"zt": {"type": "string", "enum": ["Y"]}, "id": {"type": "integer"}}}
    replies = {"200": {"content": {"application/json": {"schema": schema}}}}
    number = {"name": "n", "in": "query", "schema": {"type": "integer"}}
    add_service(only("post", parameters=[number], responses=replies))

    assert outcome(1, {"zt": "Y", "id": 7}) == ("succeeded", False)
    assert outcome(2, {"zt": "N"}) == ("unknown", False)
    assert outcome(3, SOLD_OUT) == ("succeeded", True)


def test_a_receipt_shows_the_model_the_odd_reply_among_many(add_service, user, receiver):
    add_service()
    receiver.reply = lambda got: (
        200,
        SOLD_OUT if "/2/" in got.path else {"id": got.path.replace("/", "")},
    )
    rows = stored_result(user, ["order"], [["0"], ["1"], ["2"]])
    each = {"order": {"column": "order"}, "amount": 1}

    batch = call_tool(
        user, "for_each_row", approve=True, result_id=rows, tool="shop_refund", arguments=each
    )

    told = json.loads(tool_message(batch))
    assert [kind["rows"] for kind in told["replies"]] == [2, 1]
    assert "库存没了" in told["replies"][1]["such_as"] and told["unconfirmed"]


def test_a_page_in_place_of_the_reply_is_no_success(add_service, user, receiver):
    orders = map(str, range(99))

    def write(page, tool="shop_it", **arguments):
        receiver.reply = lambda _: (200, page.encode(), {"Content-Type": "text/html"})
        return call_tool(user, tool, approve=True, **arguments)

    add_service()
    for page, status in [
        ('<!DOCTYPE html><p>Hello<input type="password"><input value="ticket-1">', "unknown"),
        ("<!-- gateway --><html><title>统一身份认证</title><p>ticket-1</html>", "unknown"),
        ("<script>location = '/cas?ticket-1'</script>", "unknown"),
        ("<html><body>Thanks</body></html>", "succeeded"),
        ('{"code": 0}', "succeeded"),
    ]:
        call = write(page, "shop_refund", order=next(orders), amount=1)
        read = call_tool(user, "shop_health")
        assert (call.status, read.status) == (status, status.replace("unknown", "failed")), page
        assert "ticket-1" not in f"{call.error}{read.error}"

    for kind, status in [("text/html", "succeeded"), ("application/json", "failed")]:
        add_service(only("get", responses={"200": {"content": {kind: {}}}}))
        assert write("<html><body>Thanks</body></html>").status == status


def test_rule_cannot_settle_an_attempt_that_got_no_reply(add_service, user, receiver):
    add_service(SHOP, "--idempotent", "--success", "code=0")
    duplicate = (200, {"code": 7, "msg": "重复请求"})
    receiver.reply = lambda _: duplicate if len(receiver.received) > 1 else None
    assert call_tool(user, "shop_refund", approve=True, order="1", amount=1).status == "unknown"


def test_receipt_counts_failures_inside_a_200(add_service, user, receiver):
    add_service(SHOP, "--success", "code=0", "--failure", "code=1")
    receiver.reply = lambda got: (200, {"code": int(got.path.split("/")[2])})
    rows = stored_result(user, ["order"], [["0"], ["1"], ["2"]])
    template = json.dumps({"order": {"column": "order"}, "amount": 1})  # as some models send it

    batch = call_tool(
        user, "for_each_row", approve=True, result_id=rows, tool="shop_refund", arguments=template
    )

    assert {"succeeded": 1, "failed": 1, "unknown": 1}.items() < json.loads(batch.output).items()

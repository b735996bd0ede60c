import json
import logging
from urllib.parse import unquote

import pytest
from django.db import connection

from tests.services.documents import SHOP, TEXT, body, fields, only, parameter
from tests.support.chance import steady
from tests.support.chat import call_tool
from tests.support.model import calls, says
from tests.support.waiting import free_port
from tools.common.http import MAX_REPLY_BYTES
from tools.connectors.services.models import Service
from tools.masking import vault
from tools.models import ToolPolicy

KEY = "k3y/0f+the=shop"


def refund(user):
    return call_tool(user, "shop_refund", approve=True, order="88213", amount=20)


def in_turn(*replies):
    remaining = list(replies)
    return lambda received: remaining.pop(0) if len(remaining) > 1 else remaining[0]


def test_write_waits_behind_a_plain_card_then_goes_once(add_service, chat, model, receiver):
    add_service()
    model.script(calls("shop_refund", order="88213", amount=20.5), says("Refunded."))

    [waiting] = chat.send("Refund it")["executions"]

    assert not receiver.received
    assert waiting["card"]["summary"] == "Refund an order"
    assert dict(waiting["card"]["details"]) == {
        "Order number (order)": "88213",
        "amount": "20.5",
        "Service": "shop (POST /orders/{order}/refunds)",
    }
    turn = chat.approve()
    [sent] = receiver.received
    assert turn["status"] == "completed"
    assert (sent.method, sent.path) == ("POST", "/orders/88213/refunds")
    assert sent.json == {"amount": 20.5}
    assert sent.headers["idempotency-key"] == waiting["execution_id"]
    assert sent.headers["x-trace-id"] == turn["trace_id"]
    assert sent.headers["x-acting-user"] == "mei"


def test_acting_user_may_have_a_chinese_name(add_service, make_user, receiver):
    add_service()
    assert call_tool(make_user("王小梅"), "shop_health").status == "succeeded"
    assert unquote(receiver.received[0].headers["x-acting-user"]) == "王小梅"


def test_only_its_groups_have_it_and_only_while_enabled(add_service, user, make_user, receiver):
    add_service()
    assert call_tool(make_user("guest", groups=[]), "shop_health").error["code"] == "not_permitted"
    service = Service.objects.get()
    service.enabled = False
    service.save()
    assert call_tool(user, "shop_health").status == "failed"
    assert not receiver.received


def test_admin_corrects_what_the_method_suggests(add_service, user):
    add_service()
    ToolPolicy.objects.create(name="shop_health", access="writes")
    ToolPolicy.objects.create(name="shop_refund", access="reads")
    assert call_tool(user, "shop_health").status == "awaiting_approval"
    assert call_tool(user, "shop_refund", order="1", amount=1).status == "succeeded"


@pytest.mark.parametrize(
    ("replies", "keyed", "status", "requests"),
    [
        ([204], False, "succeeded", 1),
        ([400], False, "failed", 1),
        ([409], False, "failed", 1),
        ([307], False, "failed", 1),
        ([501], False, "failed", 1),
        ([429], False, "failed", 3),
        ([429, 200], False, "succeeded", 2),
        ([303], False, "unknown", 1),
        ([408], False, "unknown", 1),
        ([500], False, "unknown", 1),
        ([503], False, "unknown", 1),
        ([None], False, "unknown", 1),
        ([None, 200], True, "succeeded", 2),
        ([500], True, "unknown", 3),
        ([409], True, "failed", 1),
        ([None, 409, 200], True, "succeeded", 3),
        ([None, 422], True, "failed", 2),
        ([None, 401], True, "unknown", 3),
        ([None, 404], True, "unknown", 3),
        ([None, 429], True, "unknown", 3),
    ],
)
def test_outcome_of_a_write(add_service, user, receiver, replies, keyed, status, requests):
    add_service(SHOP, *["--idempotent"] * keyed)
    elsewhere = {"Location": f"{receiver.url}/elsewhere"}
    receiver.reply = in_turn(*(code and (code, b"", elsewhere) for code in replies))

    execution = refund(user)

    assert execution.status == status
    sent = [(r.path, r.headers["idempotency-key"]) for r in receiver.received]
    assert sent == [("/orders/88213/refunds", str(execution.pk))] * requests


def test_write_that_never_connected_is_retried_and_then_failed(add_service, user):
    add_service(url=f"http://127.0.0.1:{free_port()}")
    execution = refund(user)
    assert (execution.status, execution.attempts) == ("failed", 3)


def test_reply_that_breaks_after_its_status(add_service, user, receiver):
    add_service()
    receiver.reply = lambda _: (200, b"not gzip", {"Content-Encoding": "gzip"})
    assert refund(user).status == "unknown"  # the lost part may have reported a failure
    assert len(receiver.received) == 1
    assert call_tool(user, "shop_health").status == "failed"
    receiver.reply = lambda _: (201, b"not gzip", {"Content-Encoding": "gzip"})
    assert call_tool(user, "shop_refund", approve=True, order="B", amount=1).status == "succeeded"


def test_read_is_retried_but_follows_no_redirect(add_service, user, receiver):
    add_service()
    receiver.reply = in_turn((503, {}), None, (302, {}, {"Location": f"{receiver.url}/other"}))
    execution = call_tool(user, "shop_health")
    assert "HTTP 302" in execution.error["detail"]
    assert [r.path for r in receiver.received] == ["/health"] * 3


@pytest.mark.parametrize(
    ("content", "headers", "expected"),
    [
        (b"x" * (MAX_REPLY_BYTES + 10), {}, "Only the start"),
        ([{"id": n} for n in range(5_000)], {}, '"row_count":5000'),
        ("已发货".encode("gbk"), {"Content-Type": "text/plain; charset=gbk"}, "已发货"),
        (b"\x89PNG\0\0", {"Content-Type": "image/png"}, "image/png"),
        (b"[" * 50_000, {}, "[[["),
        (b'{"id": 1234567890123456789}', {}, "1234567890123456789"),
    ],
    ids=["huge", "long list", "gbk", "binary", "nested", "long id"],
)
def test_replies_as_the_model_reads_them(add_service, user, receiver, content, headers, expected):
    add_service()
    receiver.reply = lambda _: (200, content, headers)
    output = call_tool(user, "shop_health").output
    assert expected in output
    assert len(output) < 13_000


def test_path_value_may_hold_slashes_but_reaches_no_other_operation(add_service, user, receiver):
    set_aside = {"/orders/{order}/secret": {"get": {"parameters": [parameter("a", "nowhere")]}}}
    add_service(SHOP | {"paths": SHOP["paths"] | set_aside})
    leaving = [
        "",
        " ",
        ".",
        "..",
        "..;x",
        "/",
        "../health",
        "a/../b",
        "a%2Fb",
        "%252e%252e",
        "a\\b",
    ]
    for tool, more, orders in [
        ("shop_refund", {"amount": 1}, [*leaving, "1/refunds"]),
        ("shop_getOrder", {}, ["Export", "export;x", "/export/", "1/secret", "a/b/refunds"]),
        ("shop_getOrder", {}, ["1/refunds", "1//Refunds/", "1/refunds/x", "1/%72efunds"]),
    ]:
        for order in orders:
            error = call_tool(user, tool, order=order, **more).error
            assert error and error["code"] == "invalid_arguments", order
    assert "shop_exportOrders" in call_tool(user, "shop_getOrder", order="export").error["detail"]

    call_tool(user, "shop_getOrder", order="release/1.2")
    call_tool(user, "shop_refund", approve=True, order="2026/7", amount=1)

    assert [r.path for r in receiver.received] == [
        "/orders/release%2F1.2",
        "/orders/2026%2F7/refunds",
    ]


def test_odd_values_stay_values(add_service, user, receiver):
    add_service()
    call_tool(user, "shop_getOrder", order="单 1?a=b#c@d", phone="x&admin=1")
    assert receiver.received[0].path == (
        "/orders/%E5%8D%95%201%3Fa%3Db%23c%40d?phone=x%26admin%3D1"
    )
    injected = call_tool(user, "shop_getOrder", order="1", **{"X-Channel": "a\r\nX-Admin: 1"})
    assert injected.error["code"] == "invalid_arguments"


def test_arguments_cannot_set_our_headers_or_keys(add_service, user, receiver):
    ours = ["Host", "Idempotency-Key", "X_Acting_User", "X-HTTP-Method-Override", "X-Api-Key"]
    declared = [parameter(name, "header", required=True) for name in ours]
    declared += [parameter("key", required=True), parameter("filter", schema={"type": "object"})]
    add_service(only("get", parameters=declared), "--credentials", "X-Api-Key: abc | ?key=ours")

    for name in [*ours, "key"]:
        assert call_tool(user, "shop_it", **{name: "x"}).error["code"] == "invalid_arguments"
    call_tool(user, "shop_it", filter={"key": "theirs", "a": 1})

    [sent] = receiver.received
    assert (sent.path, sent.headers["x-api-key"]) == ("/it?a=1&key=ours", "abc")


def test_no_cookie_passes_from_one_call_to_the_next(add_service, user, receiver):
    add_service()
    receiver.reply = lambda _: (200, {}, {"Set-Cookie": "session=mei"})
    call_tool(user, "shop_health"), call_tool(user, "shop_health")
    assert "cookie" not in receiver.received[1].headers


@pytest.mark.parametrize("credentials", [KEY, f"X-Api-Key: {KEY}", f"?key={KEY}"])
@pytest.mark.parametrize("status", [200, 401])
def test_credentials_reach_the_service_and_nothing_else(
    add_service, chat, model, receiver, caplog, credentials, status
):
    caplog.set_level(logging.DEBUG)
    printed = add_service(SHOP, "--credentials", credentials)
    receiver.reply = lambda got: (status, {"path": got.path, "headers": got.headers})
    model.script(calls("shop_health"), says("Fine."))

    turn = chat.send()

    assert KEY in unquote(repr(receiver.received[0]))
    assert "[SECRET]" in model.requests[-1].text
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {Service._meta.db_table}")
        stored = repr(cursor.fetchall())
    for seen in (printed, model.requests[-1].text, json.dumps(turn), caplog.text, stored):
        assert "k3y" not in steady(seen)


@pytest.mark.parametrize(
    ("credentials", "echo", "shown"),
    [
        ("ab1", "Bearer ab1", "Bearer [SECRET]"),
        ("X-Api-Key: abcd", "Welcome, abcd.", "Welcome, [SECRET]."),
        ("X-Api-Key: 12", {"HTTP_X_API_KEY": ["12"]}, {"HTTP_X_API_KEY": ["[SECRET]"]}),
        ("X-App: open", "X-App: open", "X-App: [SECRET]"),
        ("X-App: open", '{"x-app": "open"}, sent', '{"x-app": "[SECRET]"}, sent'),
        ("Cookie: a=1; sid=xy", "sid=xy", "sid=[SECRET]"),
        ("?key=12", {"key": 12, "n": 12}, {"key": "[SECRET]", "n": 12}),
        ("?key=123456", {"pin": 123456}, {"pin": "[SECRET]"}),
        ("?appid=ab12cd", {"you": "ab12cd"}, {"you": "[SECRET]"}),
        ("?ak=open", "/next?ak=open&page=2", "/next?ak=[SECRET]&page=2"),
        ("X-Api-Key: abcd", "abcdef", None),
        ("?key=1234", ["1234", "1234.50", "key=12345"], None),
        ("X-Version: 2024-06-01", {"day": "2024-06-01"}, None),
        ("?currency=USD", {"currency": "USD"}, None),
    ],
)
def test_a_short_key_is_hidden_and_data_is_not(
    add_service, user, receiver, credentials, echo, shown
):
    add_service(SHOP, "--credentials", credentials)
    receiver.reply = lambda _: (200, {"echo": echo})

    assert json.loads(call_tool(user, "shop_health").output) == {"echo": shown or echo}


def test_login_and_key_in_the_address_become_credentials(add_service, user, receiver):
    add_service(url=receiver.url.replace("//", "//ops:pass%40word@") + "/v1?key=0123456789")
    receiver.reply = lambda _: (200, "pass@word")

    assert call_tool(user, "shop_health").output == '"[SECRET]"'
    assert Service.objects.get().url == f"{receiver.url}/v1"
    assert receiver.received[0].path == "/v1/health?key=0123456789"
    assert receiver.received[0].headers["authorization"] == "Basic b3BzOnBhc3NAd29yZA=="


def test_only_an_internal_service_gets_private_values(add_service, user, receiver):
    label = vault.mask(user, "13800138000", vault.OWN_WORDS)
    document = only(requestBody=body(fields(phone={"type": "integer"}, note=TEXT)))
    add_service(document)
    assert call_tool(user, "shop_it", approve=True, phone=label).error["code"] == "private_value"

    add_service(document, "--internal")
    receiver.reply = lambda got: (200, got.json["note"])
    execution = call_tool(user, "shop_it", approve=True, phone=label, note=f"Call {label}")

    [sent] = receiver.received
    assert sent.json == {"phone": 13800138000, "note": "Call 13800138000"}
    assert "13800138000" not in repr([execution.output, execution.arguments, execution.card])


def test_values_from_a_result_take_the_declared_type(add_service, user, receiver):
    add_service()
    call_tool(
        user, "shop_refund", approve=True, order=1234567890123456789, amount="19.90", reason=None
    )
    [sent] = receiver.received
    assert (sent.path, sent.body) == ("/orders/1234567890123456789/refunds", b'{"amount":19.9}')


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({}, "amount"),
        ({"amount": -1}, "minimum"),
        ({"amount": "0.12345678901234567890123"}, "amount"),
        ({"amount": 1, "resaon": "late"}, "reason"),
    ],
)
def test_bad_arguments_are_refused_before_any_card(add_service, user, arguments, named):
    add_service()
    execution = call_tool(user, "shop_refund", order="1", **arguments)
    assert execution.error["code"] == "invalid_arguments"
    assert named in execution.error["detail"]

"""Who may use which route. The sockets' table is in test_processes.py."""

import json
from copy import deepcopy

import pytest
from django.contrib import admin
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve, reverse

from conversations.models import Notice, Turn
from scheduling.models import Schedule
from tests.admin.records import one_of_each
from tests.support.chat import call_tool
from tests.support.model import calls, says
from tools.common.admin_kit import ReadOnlyAdmin

# "login" is a redirect to a sign-in page. The objects in an address are all the owner's.
ROLES = ["anonymous", "owner", "operator", "auditor", "admin"]
TABLE = """
GET    /healthz                                       200    200    200    200    200
GET    /metrics                                       401    403    403    403    200
GET    /login/                                        200    200    200    200    200
POST   /login/                                        200    200    200    200    200
POST   /logout/                                       302    302    302    302    302
GET    /account/                                      login  200    200    200    200
GET    /account/password/                             login  200    200    200    200
POST   /account/password/                             login  200    200    200    200

GET    /                                              login  302    302    302    302
GET    /chat/new/                                     login  200    200    200    200
GET    /chat/{session}/                               login  200    404    404    404
GET    /approvals/                                    login  200    200    200    200
GET    /schedules/                                    login  200    200    200    200
GET    /schedules/{schedule}/                         login  200    404    404    404
GET    /parts/sidebar/                                401    200    200    200    200
GET    /parts/saved-queries/                          401    200    200    200    200
GET    /parts/banners/                                401    200    200    200    200
GET    /parts/sessions/{session}/before/9/            401    200    404    404    404
GET    /parts/executions/{card}/                      401    200    404    404    404
GET    /parts/executions/{card}/rows/                 401    200    404    404    404
GET    /parts/results/{result}/                       401    200    404    404    404
GET    /parts/turns/{turn}/figures/0/                 401    200    404    404    404

GET    /api/schema/                                   401    200    200    200    200
GET    /api/sessions/                                 401    200    200    200    200
POST   /api/sessions/                                 401    201    201    201    201
GET    /api/sessions/{session}/                       401    200    404    404    404
PATCH  /api/sessions/{session}/                       401    200    404    404    404
GET    /api/sessions/{session}/turns/                 401    200    404    404    404
POST   /api/sessions/{session}/turns/                 401    202    404    404    404
POST   /api/sessions/{session}/saved-query/           401    202    404    404    404
POST   /api/sessions/{session}/retry-rows/            401    202    404    404    404
GET    /api/turns/{turn}/                             401    200    404    404    404
POST   /api/turns/{turn}/stop/                        401    200    404    404    404
POST   /api/turns/{turn}/retry/                       401    200    404    404    404
POST   /api/turns/{turn}/rate/                        401    200    404    404    404
GET    /api/notices/                                  401    200    200    200    200
PATCH  /api/notices/{notice}/                         401    200    404    404    404
GET    /api/executions/                               401    200    200    200    200
GET    /api/executions/{card}/                        401    200    404    404    404
GET    /api/executions/{card}/rows/                   401    200    404    404    404
POST   /api/executions/{card}/approve/                401    200    404    404    404
POST   /api/executions/{card}/reject/                 401    200    404    404    404
POST   /api/executions/{unknown}/settle/              401    200    404    404    404
GET    /api/results/{result}/                         401    200    404    404    404
GET    /api/results/{result}/export.csv               401    200    404    404    404
GET    /api/results/{result}/chart.svg?kind=bar       401    200    404    404    404
GET    /api/saved-queries/                            401    200    200    200    200
POST   /api/saved-queries/proposals/                  401    201    404    404    404
GET    /api/starters/                                 401    200    200    200    200
GET    /api/schedules/                                401    200    200    200    200
GET    /api/schedules/health/                         401    200    200    200    200
GET    /api/schedules/{schedule}/                     401    200    404    404    404
DELETE /api/schedules/{schedule}/                     401    204    404    404    404
GET    /api/schedules/{schedule}/runs/                401    200    404    404    404
POST   /api/schedules/{schedule}/run/                 401    202    404    404    404
POST   /api/schedules/{schedule}/pause/               401    200    404    404    404
POST   /api/schedules/{schedule}/resume/              401    200    404    404    404

GET    /admin/                                        login  login  login  200    200
GET    /admin/login/                                  200    200    200    302    302
POST   /admin/logout/                                 302    302    302    302    302
GET    /admin/password_change/                        login  login  login  200    200
GET    /admin/password_change/done/                   login  login  login  200    200
GET    /admin/autocomplete/?{users}                   login  login  login  200    200
GET    /admin/jsi18n/                                 login  login  login  200    200
GET    /admin/r/{session_type}/{session}/             login  login  login  302    302
GET    /admin/tools/                                  login  login  login  200    200
GET    /admin/nothing/                                login  login  login  404    404
GET    /admin/accounts/user/{owner}/password/         login  login  login  403    200
GET    /admin/accounts/user/{owner}/rights/           login  login  login  200    200
"""
# The pages of each model in admin. The last column can name the right that it depends on.
MODEL_PAGES = """
GET    {model}                                        login  login  login  200    200
GET    {model}{pk}/                                   login  login  login  302    302
GET    {model}{pk}/change/                            login  login  login  200    200
GET    {model}{pk}/history/                           login  login  login  200    200
GET    {model}add/                                    login  login  login  403    add
POST   {model}{pk}/change/                            login  login  login  403    change
GET    {model}{pk}/delete/                            login  login  login  403    delete
"""
# What even an admin cannot do, besides editing an audit record.
CLOSED_TO_ADMINS = {
    "accounts.Token": {"change"},
    "axes.AccessAttempt": {"add"},
    "sql.Column": {"add", "delete"},
    "sql.Table": {"add", "delete"},
}
ONLY_A_LIST = ["monitoring.Hour"]


def rows_of(table):
    return [line.split() for line in table.splitlines() if line]


def model_rows():
    for model, page in admin.site._registry.items():
        meta, first = model._meta, model.objects.order_by("pk").first()
        base = reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")
        every = {"add", "change", "delete"}
        closed = every if isinstance(page, ReadOnlyAdmin) else CLOSED_TO_ADMINS.get(meta.label, ())
        for method, address, *outcomes, last in rows_of(MODEL_PAGES):
            if meta.label not in ONLY_A_LIST or address == "{model}":
                last = "403" if last in closed else "allowed" if last in every else last
                yield [method, address.format(model=base, pk=first and first.pk), *outcomes, last]


def routes(patterns, prefix=""):
    """Each route, and each method that its view class or view set answers."""
    for pattern in patterns:
        route = prefix + (
            str(pattern.pattern).removeprefix("^") if prefix else str(pattern.pattern)
        )
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
            continue
        view = pattern.callback
        kind = getattr(view, "cls", None)  # a REST view
        methods = getattr(view, "actions", None) or [
            name for name in ("get", "post", "put", "patch", "delete") if hasattr(kind, name)
        ]
        yield route, "any"
        for method in {*methods} & {*getattr(kind, "http_method_names", ())} - {"head"}:
            yield route, method.upper()


def missing_from(rows, patterns):
    tried = {
        (resolve(address.partition("?")[0]).route, each)
        for method, address, *_ in rows
        for each in (method, "any")
    }
    return set(routes(patterns)) - tried


@pytest.fixture
def names(shop, chat, user, model, receiver):
    """The owner's objects, each in a state in which the owner's request succeeds."""
    one_of_each()
    shop.saved_queries.create(name="orders", title="Orders", sql="SELECT id FROM orders")
    model.script(calls("run_sql", sql="SELECT 'n' || id AS n, total FROM orders"), says("Some."))
    [query] = chat.send()["executions"]
    source = {"execution_id": query["execution_id"], "result_id": query["result_id"]}
    figure = {"text": "10", "supported": True, "source": source | {"row": 0, "column": "total"}}
    figure |= {"start": 0, "end": 2}
    Turn.objects.filter(user=user).update(status="failed", answer="10", figures=[figure])
    receiver.reply = lambda received: None
    plan = {"name": "Daily", "prompt": "Orders?", "cron": "0 9 * * *", "timezone": "UTC"}
    each_row = {"tool": "refund", "arguments": {"url": receiver.url, "order": {"column": "n"}}}
    return {
        "owner": user.pk,
        "session": chat.session.pk,
        "session_type": ContentType.objects.get_for_model(chat.session).pk,
        "turn": chat.turn.pk,
        "result": query["result_id"],
        "card": call_tool(user, "for_each_row", result_id=query["result_id"], **each_row).pk,
        "unknown": call_tool(user, "refund", approve=True, url=receiver.url, order="A").pk,
        "notice": Notice.objects.create(user=user, key="hello", text="Hello.").pk,
        "schedule": Schedule.objects.create(user=user, **plan).pk,
        "users": "app_label=accounts&model_name=token&field_name=user",
    }


@pytest.fixture
def rows(names):
    return [*rows_of(TABLE.format(**names)), *model_rows()]


def test_each_role_gets_what_the_table_says(rows, names, user, make_user, auditor, root):
    assert missing_from(rows, get_resolver().url_patterns) == set(), "Add these to TABLE."
    body = {"text": "Hello", "rating": 1, "outcome": "done", "title": "Totals", "name": "orders"}
    body |= {"result_id": names["result"], "execution_id": str(names["card"])}
    surprises = []

    for column, person in enumerate([None, user, make_user("li"), auditor, root]):
        client = Client()
        if person:
            client.force_login(person, "django.contrib.auth.backends.ModelBackend")
        cookies = deepcopy(client.cookies)
        for method, address, *expected in rows:
            client.cookies = deepcopy(cookies)
            with transaction.atomic():  # so that each request meets the same state
                reply = client.generic(method, address, json.dumps(body), "application/json")
                transaction.set_rollback(True)
            if not fits(reply, expected[column]):
                surprises.append(f"{method} {address} as {ROLES[column]}: {reply.status_code}")

    assert surprises == []


def fits(reply, expected):
    if "/login/?next=" in reply.get("Location", ""):
        return expected == "login"
    return str(reply.status_code) in (["200", "302"] if expected == "allowed" else [expected])


def test_table_notices_a_route_or_a_method_that_it_lacks():
    patterns = get_resolver().url_patterns
    listed = [["GET", "/healthz"], ["GET", "/api/sessions/"]]

    missing = missing_from(listed, patterns)

    assert {("metrics", "any"), ("^api/sessions/$", "POST")} <= missing
    assert not {("healthz", "any"), ("^api/sessions/$", "GET")} & missing

"""What needs a real web process and worker: the browser, the sockets, the logs and the metrics."""

import json
import os
import re

import pytest
from django.core.management import call_command
from django.test import Client
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from conversations import actions
from opsagent import asgi
from opsagent.accounts.models import Token
from tests.mcp import servers
from tests.support.browser import sign_in
from tests.support.model import calls, says
from tests.support.receiver import Receiver
from tests.support.site import Socket
from tests.support.waiting import wait_for
from tools.models import Execution

SOCKETS = ["ws/sessions/<uuid:session_id>/", "ws/page/<uuid:session_id>/"]

PERSONAL = ["13912345670", "Planted Lane", "wang.fang@example.com", "110101199003077758"]
TYPED_KEY = "sk-typed0123456789abcdefghij"
SECRETS = ["planted-service-key", "planted-mcp-key", "planted-hook-key", TYPED_KEY]
CUSTOMER = dict(zip(["phone", "address", "email", "id_card"], PERSONAL, strict=True))


@pytest.fixture(scope="module")
def searxng():
    with Receiver() as server:
        hit = {"url": "https://news.example/", "title": "News", "content": PERSONAL[2]}
        server.reply = lambda received: (200, {"results": [hit]})
        yield server


@pytest.fixture(scope="module")
def site(bare_site, searxng):
    bare_site.environment["SEARXNG_URL"] = searxng.url
    bare_site.worker()
    bare_site.serve()
    return bare_site


def cookie_of(site, person):
    client = Client()
    client.force_login(person, "django.contrib.auth.backends.ModelBackend")
    return client, {"Cookie": f"sessionid={client.cookies['sessionid'].value}", "Origin": site.url}


def test_every_socket_is_in_the_table():
    assert [str(route.pattern) for route in asgi.sockets] == [*SOCKETS, ""]


@pytest.mark.parametrize("route", SOCKETS)
def test_socket_opens_for_its_owner_alone(site, route, user, make_user, auditor, root):
    path = route.replace("<uuid:session_id>", str(actions.start_session(user).pk))

    def status(headers):
        try:
            address = f"ws://127.0.0.1:{site.port}/{path}"
            with connect(address, additional_headers=headers, proxy=None, open_timeout=60):
                return 101
        except InvalidStatus as refusal:
            return refusal.response.status_code

    assert status({"Origin": site.url}) == 403
    for person, expected in [(user, 101), (make_user("li"), 403), (auditor, 403), (root, 403)]:
        assert status(cookie_of(site, person)[1]) == status(site.client(person).headers) == expected


@pytest.mark.parametrize("loss", ["deactivated", "signed out", "token revoked"])
def test_socket_closes_when_access_is_lost(site, user, loss):
    browser, cookie = cookie_of(site, user)
    headers = site.client(user).headers if loss == "token revoked" else cookie

    with Socket(site.port, actions.start_session(user).pk, headers) as socket:
        if loss == "signed out":
            browser.post("/logout/")
        elif loss == "token revoked":
            Token.objects.get().delete()
        else:
            user.is_active = False
            user.save()
        with pytest.raises(ConnectionClosed):
            socket.receive()


@pytest.fixture
def connected(shop, receiver, tmp_path):
    """A service, an MCP server and a target, each with a secret, that all return personal data."""
    receiver.reply = lambda received: (400 if b"broken" in received.body else 200, CUSTOMER)
    text = {"type": "object", "properties": {"text": {"type": "string"}}}
    post = {
        "operationId": "note",
        "requestBody": {"content": {"application/json": {"schema": text}}},
    }
    document = {"openapi": "3.0.0", "paths": {"/notes": {"post": post}}}
    (tmp_path / "crm.json").write_text(json.dumps(document))
    access = ["--group", "ops", "--internal", "--credentials"]
    service = ["crm", tmp_path / "crm.json", "--base-url", receiver.url]
    call_command("add_service", *service, *access, SECRETS[0])
    hosted = servers.Hosted(servers.plain(["find"], lambda *call: json.dumps(CUSTOMER)))
    call_command("add_mcp", "desk", hosted.url, "--read-only", *access, SECRETS[1])
    hook = f"json://bot:{SECRETS[2]}@127.0.0.1:{receiver.server_port}/hook"
    call_command("add_target", "team", hook, "--group", "ops")
    shop.saved_queries.create(name="orders", title="Orders", sql="SELECT * FROM orders")
    yield hosted
    hosted.stop()


def test_no_planted_value_reaches_logs_or_metrics(site, model, receiver, connected, user, root):
    client, phone, mail = site.client(user), PERSONAL[0], PERSONAL[2]

    def run(tool, expected="succeeded", /, **arguments):
        model.script(calls(tool, **arguments), says(f"I wrote to {mail}."))
        turn = client.ask(f"Call {phone} or {mail}, using {TYPED_KEY}")
        waiting = Execution.objects.filter(scope=turn["id"], status="awaiting_approval")
        wait_for(lambda: waiting.exists() or not user.turns.filter(closed=False), 60, tool)
        for card in waiting.all():
            client.post(f"/api/executions/{card.pk}/approve/")
        [execution] = client.wait(turn)["executions"]
        assert execution["status"] == expected, execution
        return execution

    result = {"result_id": run("run_sql", sql="SELECT * FROM orders")["result_id"]}
    run("run_sql", "failed", sql=f"SELECT nothing FROM orders WHERE phone = '{phone}'")
    run("run_saved_query", name="orders")
    run("describe_data", search=mail)
    run("read_result", **result)
    run("export_result", format="csv", **result)
    run("crm_note", text=f"Call {phone}")
    run("crm_note", "failed", text=f"broken {mail}")
    run("for_each_row", tool="crm_note", arguments={"text": {"column": "address"}}, **result)
    run("desk_find", who=mail)
    run("web_search", query="port strike")
    run("fetch", "failed", url=mail)  # it raises
    run("refund", url=receiver.url, order=phone)
    run("add_team", name=mail)
    run("echo", "failed", text=TYPED_KEY)
    run("create_schedule", name="Daily", prompt=f"Orders of {phone}", cron="0 9 * * *")
    run("send_to_target", target="team", title="Hello", text=f"Write to {mail}")
    run(f"call_{phone}", "failed")
    client.http.get(f"/api/turns/{phone}/", params={"key": TYPED_KEY})

    metrics, log = site.client(root).http.get("/metrics").text, site.log
    for tool in Execution.objects.filter(status="succeeded").values_list("tool", flat=True):
        assert f'tool="{tool}"' in metrics
        assert f'"tool": "{tool}"' in log
    ours = [os.environ["OPENAI_API_KEY"], client.token]
    assert [value for value in (*PERSONAL, *SECRETS, *ours) if value in log + metrics] == []


def test_one_trace_id_runs_through_socket_worker_logs_and_service(
    site, model, connected, receiver, user
):
    call_command("set_tool", "crm_note", "--approval", "none")
    model.script(calls("desk_find"), calls("crm_note", text="Hello"), says("Noted."))

    with site.client(user).socket() as socket:
        socket.ask("Make a note")
        trace_id = socket.done()["trace_id"]

    def logged():
        lines = [json.loads(line) for line in site.log.splitlines() if trace_id in line]
        return {(line["event"], line.get("tool") or line.get("round")) for line in lines}

    rounds = {("model call", number) for number in (1, 2, 3)}
    assert logged() >= {*rounds, ("tool finished", "desk_find"), ("tool finished", "crm_note")}
    assert receiver.received[-1].headers["x-trace-id"] == trace_id
    assert trace_id in [headers.get("x-trace-id") for headers in connected.headers]


def test_every_web_process_reports_the_same_totals(site, model, user, root):
    ports = [site.port, site.serve().port]
    model.respond = lambda request: says("Hello.")
    for port in ports:
        client = site.client(user, port)
        client.wait(client.ask("Hello"))

    for port in ports:
        metrics = site.client(root, port).http.get("/metrics").text
        assert 'opsagent_turns_total{status="completed"} 2.0' in metrics


def test_from_an_operators_refund_to_its_approver_and_raw_reply(
    site, page, model, receiver, user, make_user, auditor
):
    call_command("set_tool", "refund", "--approval", "second")
    model.script(calls("refund", url=receiver.url, order="A-17"), says("The refund is done."))
    page.set_default_timeout(60_000)
    sign_in(page, site, user)
    page.get_by_label("Your question").fill("Refund order A-17")
    page.keyboard.press("Enter")
    page.get_by_text("Waiting for a second person").wait_for()
    sign_in(page, site, make_user("lin"), "/approvals/")
    page.get_by_role("button", name="Approve").click()
    wait_for(user.turns.filter(closed=True).exists, 60, "the answer")

    sign_in(page, site, auditor, "/admin/")
    page.get_by_role("link", name="Executions").click()
    page.get_by_role("row").filter(has_text="refund").get_by_role("link", name="Timeline").click()

    steps = page.locator(".timeline > li")
    expect(steps.first).to_contain_text("Refund order A-17")
    expect(page.locator("li:target")).to_contain_text(re.compile(r"Approved by\s+lin"))
    first_round = steps.filter(has_text="Round 1")
    first_round.get_by_text("Raw reply").click()
    expect(first_round.locator("pre:visible")).to_contain_text('"name": "refund"')
    page.goto(f"{site.url}/admin/monitoring/hour/")
    expect(page.get_by_role("figure").first.locator(".bar").last).to_be_visible()

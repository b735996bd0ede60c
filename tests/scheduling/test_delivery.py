import io

import openpyxl
import pytest
from apprise import Apprise
from django.core.management import CommandError, call_command

from tests.scheduling.support import create, notices, webhook
from tests.support.chat import call_tool
from tests.support.model import calls, says
from tests.support.waiting import free_port
from tools.delivery.models import Target
from tools.executor import runner

ORDERS = "SELECT id, amount, phone, note FROM orders"
CHATS = {
    "slack": ("slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ", "webhook_url", b"ok"),
    "feishu": ("feishu://abc123abc123", "notify_url", {"code": 0}),
    "dingtalk": ("dingtalk://abc123abc123", "notify_url", {"errcode": 0}),
    "wecom": ("wecombot://abc123abc123", "notify_url", {"errcode": 0}),
}


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(runner, "RETRY_DELAYS", (0, 0))


@pytest.fixture
def add_chat(receiver, ops, monkeypatch):
    """A chat service's own Apprise plugin, with its fixed address turned to the receiver."""

    def add(service):
        url, address, success = CHATS[service]
        plugin = type(Apprise.instantiate(url))
        assert getattr(plugin, address).startswith("https://")
        monkeypatch.setattr(plugin, address, receiver.url)
        receiver.reply = lambda received: (200, success)
        call_command("add_target", "chat", url, "--group", "ops")

    return add


def send(user, target, **message):
    return call_tool(user, "send_to_target", approve=True, target=target, **message)


def rows(user, sql=ORDERS):
    return str(call_tool(user, "run_sql", sql=sql).result_id)


def test_mail_has_the_table_and_the_file_with_private_values_blanked(
    user, shop_file, mailbox, fire
):
    call_command("add_source", "shop", shop_file[1], "--group", "ops", "--unmask")
    call_command("add_target", "mail", mailbox.url, "--group", "ops")

    run = fire(create(user, "退款 <日报>", query=ORDERS, target="mail"))

    [mail] = mailbox.mails
    html, [file] = mail.get_body(["html"]).get_content(), mail.iter_attachments()
    cells = list(openpyxl.load_workbook(io.BytesIO(file.get_content())).active.values)
    assert (run.status, run.delivery.status) == ("succeeded", "succeeded")
    assert mail["Subject"].startswith("退款 <日报> · ")
    assert file.get_filename().startswith("退款-日报")
    assert "19.5" in html and "[PHONE]" in html and "13800138000" not in html
    assert "&lt;script&gt;" in html and "<script>" not in html
    assert cells[1][:3] == (1, 19.5, "[PHONE]")


def test_a_title_cannot_add_a_mail_header(user, mailbox):
    call_command("add_target", "mail", mailbox.url, "--group", "ops")

    send(user, "mail", title="Hi\r\nX-Extra: yes", text="**Call** 13800138000")

    [mail] = mailbox.mails
    assert (mail["Subject"], mail["X-Extra"]) == ("Hi X-Extra: yes", None)
    assert "<strong>Call</strong> [PHONE]" in mail.get_body(["html"]).get_content()


@pytest.mark.parametrize("service", CHATS)
def test_chat_services_get_the_table_and_no_mention(user, shop, receiver, add_chat, service):
    add_chat(service)

    sent = send(user, "chat", title="<!here>", text="Look @all", result_id=rows(user))

    [received] = receiver.received
    body = str(received.json)
    assert sent.status == "succeeded"
    assert "1 | 19.5 | [PHONE]" in body and "加急" in body
    assert not [mention for mention in ("<!", "<at", "@all") if mention in body]


def test_a_long_table_is_cut_to_the_services_limit_and_says_so(user, shop, receiver, add_chat):
    add_chat("wecom")
    shop.executemany("INSERT INTO stock VALUES (?, 1)", [["库存" * 40]] * 1234)

    send(user, "chat", result_id=rows(user, "SELECT * FROM stock"))

    content = receiver.received[0].json["text"]["content"]
    assert len(content.encode()) <= 2048
    assert f"Showing {content.count(' | 1')} of 1,234 rows." in content


@pytest.mark.parametrize("service", ["dingtalk", "wecom", "feishu", "slack"])
def test_a_chat_services_error_in_a_200_is_a_failure(user, receiver, add_chat, service):
    add_chat(service)
    receiver.reply = lambda received: (200, {"errcode": 310000, "code": 19001, "errmsg": "sign"})

    assert send(user, "chat", text="Hello").status == "failed"


@pytest.mark.parametrize(
    ("reply", "status", "requests"),
    [
        ((200, b"thanks"), "succeeded", 1),
        ((200, {"code": 200, "error": None}), "succeeded", 1),
        ((500, {}), "failed", 1),
        ((200, {"ok": False}), "failed", 1),
        ((200, {"error": "no route /hook/s3cr3t-t0ken"}), "failed", 1),
        ((302, b"", {"Location": "/login"}), "failed", 1),
        ((429, {}), "failed", 3),
        ((504, {}), "unknown", 1),
        (None, "unknown", 1),
    ],
)
def test_a_webhooks_answer_decides_the_outcome(user, group_chat, reply, status, requests):
    group_chat.reply = lambda received: reply

    sent = send(user, "运营群", text="Hello")

    assert (sent.status, len(group_chat.received)) == (status, requests)
    assert "s3cr3t" not in str(sent.error)


@pytest.mark.parametrize(("reply", "status"), [("554 spam", "failed"), (None, "unknown")])
def test_a_mail_servers_answer_decides_the_outcome(user, mailbox, reply, status):
    call_command("add_target", "mail", mailbox.url, "--group", "ops")
    mailbox.reply = reply

    assert (send(user, "mail", text="Hello").status, len(mailbox.mails)) == (status, 1)


@pytest.mark.parametrize("url", ["json://{}", "mailto://{}?from=a@example.com&to=b@example.com"])
def test_a_target_that_is_down_is_tried_again_and_then_failed(user, url):
    call_command("add_target", "down", url.format(f"127.0.0.1:{free_port()}"), "--group", "ops")

    sent = send(user, "down", text="Hello")

    assert (sent.status, sent.attempts) == ("failed", 3)


def test_failed_deliveries_fail_the_run_and_the_owner_hears(user, shop, group_chat, fire):
    schedule, replies = (
        create(user, query=ORDERS, target="运营群"),
        [(500, {}), (200, {"errcode": 1})],
    )
    group_chat.reply = lambda received: replies.pop(0)

    runs = [fire(schedule), fire(schedule)]

    assert [(run.status, run.delivery.status) for run in runs] == [("failed", "failed")] * 2
    assert ["was not delivered" in text for text in notices(user)] == [True, True]


def test_an_invented_figure_is_not_delivered(user, shop, group_chat, model, fire):
    schedule = create(user, prompt="Sales?", target="运营群")
    model.script(calls("run_sql", sql="SELECT sum(amount) AS sales FROM orders"))
    model.respond = lambda request: says("Sales were 61.5, from 7,431 customers.")

    fire(schedule)

    message = group_chat.received[0].json["message"]
    assert "Sales were 61.5, from [unverified] customers." in message


def test_the_model_cannot_send_an_invented_figure_from_chat(chat, group_chat, model):
    model.script(calls("send_to_target", target="运营群", text="GMV was 48,120"), says("Sorry."))

    [refused] = chat.send("Tell the group yesterday's GMV")["executions"]

    assert refused["error"]["code"] == "untraced_figures"


def test_a_scheduled_reminder_keeps_the_users_own_figures(chat, group_chat, model, fire):
    reminder = {
        "tool": "send_to_target",
        "arguments": {"target": "运营群", "text": "Aim: 500 orders"},
    }
    model.script(calls("create_schedule", name="Aim", cron="@daily", action=reminder), says("OK."))
    chat.send("Remind the group daily that we aim at 500 orders")
    chat.approve()

    fire(chat.user.schedules.get())

    assert "Aim: 500 orders" in group_chat.received[0].json["message"]


def test_a_target_taken_away_gets_nothing(user, shop, group_chat, fire):
    schedule = create(user, query=ORDERS, target="运营群")
    Target.objects.get().groups.clear()

    assert (fire(schedule).status, group_chat.received) == ("failed", [])


def test_add_target_updates_and_refuses_what_apprise_cannot_read(group_chat):
    call_command("add_target", "运营群", f"{webhook(group_chat)}/2", "--group", "sales")
    with pytest.raises(CommandError, match="json://"):
        call_command("add_target", "运营群", "nonsense", "--group", "ops")

    target = Target.objects.get()
    assert (target.url[-2:], target.groups.count(), group_chat.received) == ("/2", 2, [])

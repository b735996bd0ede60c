import io
import re
from datetime import timedelta
from functools import partial

import openpyxl
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from conversations import llm
from conversations.agent import loop
from conversations.models import Turn
from conversations.rendering import markdown
from scheduling import actions, runs
from tests.scheduling.chat_services import HANDED_OUT, SECRET, ChatServices
from tests.scheduling.support import create, daily, notices, statuses, webhook, work
from tests.support.chat import Chat, call_tool
from tests.support.model import calls, says
from tests.support.waiting import free_port
from tools.delivery.letter import Letter
from tools.delivery.models import Target
from tools.executor import runner
from tools.masking import known, vault
from tools.tasks import execute

ORDERS = "SELECT id, amount, phone, note FROM orders"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(runner, "RETRY_DELAYS", (0, 0))


@pytest.fixture
def add_chat(receiver, ops, monkeypatch):
    def add(service, *options):
        call_command("add_target", "chat", HANDED_OUT[service], "--group", "ops", *options)
        return ChatServices(receiver, monkeypatch)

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

    send(user, "mail", title="Hi\r\nX-Extra: yes", text="Hi Ann,\n**Call** 13800138000")

    [mail] = mailbox.mails
    assert (mail["Subject"], mail["X-Extra"]) == ("Hi X-Extra: yes", None)
    html = mail.get_body(["html"]).get_content()
    assert "Hi Ann," in html and "<strong>Call</strong> [PHONE]" in html


def test_names_that_the_sender_typed_arrive_though_the_model_never_sees_them(user, mailbox, model):
    call_command("add_target", "mail", mailbox.url, "--group", "ops")
    known.learn("column", "shop", [known.Value("NAME", n) for n in ("Ingrid Holm", "Mary Smith")])
    from_a_row = vault.mask(user, {"full_name": "Olga Quillan"}, "shop")["full_name"]
    typed = "Hi Ann,\nMary Smith is on 13800138000.\nRegards, Ingrid Holm"

    def dictated(request):
        asked = request.question
        text = re.search(r"Hi \[.*Regards, \[\w+\]", asked, re.S)[0]
        greeted = vault.LABEL.search(text)[0]
        text = f"Dear {from_a_row},\n{text}"
        return calls("send_to_target", target="mail", title=f"For {greeted}", text=text)

    chat = Chat(user)
    model.script(dictated, says("Sent."))
    chat.send(f"Mail this:\n{typed}")
    chat.approve()

    [mail] = mailbox.mails
    html = mail.get_body(["html"]).get_content()
    assert mail["Subject"] == "For Ann"
    for line in ("Dear [NAME],", "Hi Ann,", "[NAME] is on [PHONE].", "Regards, Ingrid Holm"):
        assert line in html
    assert not re.search(r"\bAnn\b|Ingrid|Mary", "".join(sent.text for sent in model.requests))


def test_chat_services_get_the_table_and_no_mention(user, shop, add_chat):
    result = rows(user, "SELECT id, amount, phone, note, '[a](//b) *c* <a href=d>' FROM orders")
    for service in HANDED_OUT:
        chat = add_chat(service)

        sent = send(user, "chat", title="<!here>", text=f"{service} @all", result_id=result)

        [text] = chat.shown
        markup = ["<!", "<at", "@all", "mention", *(["<", "]("] if service != "slack" else [])]
        assert sent.status == "succeeded"
        assert "1 | 19.50 | [PHONE]" in text and "加急" in text and "*c*" in text
        assert not [each for each in markup if each in text]


def test_a_chat_reads_an_answer_without_its_markdown():
    answer = (
        "## Sales\n**结论：**up, see [the *news*](https://a.example/1), https://a.example/1 and "
        "[this](https://b.example).\n\n| Shop | Sales |\n|---|--:|\n| | 2*3 |\n| App | `9` |\n\n"
        "1. One\n   - and a half\n1. ~~Two~~\n\n---\n```sql\nSELECT a\n  FROM b\n```"
    )
    as_html = partial(markdown.render, references=[{"url": "https://a.example/1"}])

    assert Letter("", answer, "mei", as_html=as_html).plain(bool) == (
        "Sales\n\n结论：up, see the news ( https://a.example/1 ), https://a.example/1 and this.\n\n"
        "Shop | Sales\n | 2*3\nApp | 9\n\n1. One\n  • and a half\n1. ~Two~\n\nSELECT a\n  FROM b"
        "\n\nSent by mei through opsagent"
    )


def test_a_long_table_is_cut_to_the_services_limit_and_says_so(user, shop, add_chat):
    chat = add_chat("wecom")
    shop.executemany("INSERT INTO stock VALUES (?, 1)", [["库存" * 40]] * 1234)

    send(user, "chat", result_id=rows(user, "SELECT * FROM stock"))

    [content], [workbook] = chat.shown, chat.files
    assert openpyxl.load_workbook(io.BytesIO(workbook)).active.max_row == 1235
    assert f"Showing {content.count(' | 1')} of 1,234 rows." in content


def test_a_rate_limit_is_waited_out_with_no_worker_and_one_message(
    user, shop, add_chat, travel, time_machine, settings
):
    chat, settings.RUNS_PER_USER = add_chat("dingtalk"), 1
    chat.first_replies = [(200, {"errcode": 410100})] * 5
    report, other = create(user, query=ORDERS, target="chat"), create(user, query=ORDERS, name="B")
    run, waits = actions.run_now(report.pk), []
    runs.reconcile()
    llm.run(loop.drive(Turn.objects.get().session_id))
    runs.reconcile()
    run.refresh_from_db()

    for _attempt in range(5):
        for _message in range(2):  # one that comes again, or early, sends nothing
            execute(str(run.delivery_id))
        run.delivery.refresh_from_db()
        assert (run.delivery.status, run.delivery.lease_token, chat.shown) == ("queued", None, [])
        if not waits:
            actions.run_now(other.pk)
            runs.reconcile()
            assert statuses(other) == ["running"]
        waits.append(round((run.delivery.lease_expires_at - timezone.now()) / timedelta(minutes=1)))
        time_machine.shift(timedelta(minutes=waits[-1]))
    execute(str(run.delivery_id))
    work()

    assert waits == [1, 1, 2, 4, 8]  # longer than DingTalk's ten minutes
    assert (statuses(report), len(chat.shown)) == (["succeeded"], 1)


def test_a_signed_robot_needs_its_secret_which_stays_until_the_address_changes(user, add_chat):
    def outcome(text, service, *options):
        add_chat(service, *options).secret = SECRET
        return send(user, "chat", text=text).status

    assert outcome("Without", "feishu") == "failed"
    assert outcome("With", "feishu", "--secret", SECRET) == "succeeded"
    assert outcome("Kept", "feishu") == "succeeded"
    assert outcome("Dropped", "dingtalk") == "failed"
    with pytest.raises(CommandError, match="Only Feishu, Lark and DingTalk"):
        add_chat("wecom", "--secret", SECRET)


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
        [(500, {}), (200, {"errcode": 1, "errmsg": "no robot"})],
    )
    group_chat.reply = lambda received: replies.pop(0)

    runs = [fire(schedule), fire(schedule)]

    assert [(run.status, run.delivery.status) for run in runs] == [("failed", "failed")] * 2
    assert ["was not delivered" in text for text in notices(user)] == [True, True]
    assert runs[1].error["detail"].endswith("answered: no robot")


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


def test_a_greeting_holds_only_the_users_own_figures(chat, shop, model):
    schedule = {"name": "Aim", "cron": daily(), "query": "SELECT id FROM orders"}
    for greeting in ("GMV was 48,120", "Hello! Aim: 500 orders"):
        model.script(calls("create_schedule", **schedule, greeting=greeting))

    invented, theirs = chat.send("Open it with our aim of 500 orders")["executions"]

    assert (invented["error"]["code"], theirs["status"]) == (
        "untraced_figures",
        "awaiting_approval",
    )


def test_a_scheduled_reminder_keeps_the_users_own_figures(chat, group_chat, model, fire):
    reminder = {
        "tool": "send_to_target",
        "arguments": {"target": "运营群", "text": "Aim: 500 orders"},
    }
    model.script(calls("create_schedule", name="Aim", cron=daily(), action=reminder), says("OK."))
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

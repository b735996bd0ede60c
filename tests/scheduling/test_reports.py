"""A five-block report, from its board to each kind of target."""

import base64
import io
from datetime import date, timedelta

import openpyxl
import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from conversations import llm
from conversations.agent import loop
from conversations.models import Turn
from scheduling import actions, presenting, reports, runs
from scheduling.boards.models import Board
from tests.scheduling.chat_services import HANDED_OUT, ChatServices
from tests.scheduling.support import create, morning_board, notices, webhook, work
from tests.support.chat import call_tool, stored_result
from tests.support.model import calls, says, together
from tools.connectors.sql.models import Table
from tools.delivery.letter import Letter
from tools.delivery.models import Target
from tools.delivery.parts import Part
from tools.results import drawing
from tools.results.models import Result
from tools.tasks import execute

TITLES = ["Sales", "Orders", "Stock", "Buyers", "By day"]
PHONE, LINK = "13800138000", "https://ops.example.com/chat/"
SERVICES = HANDED_OUT | {"slack bot": "slack://xoxb-1234-1234-abc124/#ops"}


@pytest.fixture
def report(user, shop, group_chat, travel, settings):
    settings.PUBLIC_URL = "https://ops.example.com"
    shop.execute("INSERT INTO orders VALUES (3, '2027-02-27', 15, NULL, '')")
    shop.executemany("INSERT INTO stock VALUES (?, ?)", [[f"库存{n}" * 20, n] for n in range(300)])
    return create(user, "Morning", board=morning_board(user).name.upper(), target="运营群")


def aim_at(url):
    Target.objects.update(url=url)


def sheets(content):
    return {
        sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(content))
    }


def trial_of(client, run):
    return client.get(f"/api/schedules/{run.schedule_id}/runs/{run.pk}/message/").json()


def test_a_mail_has_all_five_blocks_as_its_trial_showed(report, mailbox, fire, model, login, user):
    aim_at(mailbox.url)
    trial, client = fire(report, trial=True), login(user)
    shown = trial_of(client, trial)
    assert not mailbox.mails and "would get" in notices(user)[0]
    assert "<iframe" in client.get(trial.preview_url).text

    run = fire(report, due_at=trial.due_at)

    [mail] = mailbox.mails
    html, [file] = mail.get_body(["html"]).get_content(), mail.iter_attachments()
    [picture] = [part for part in mail.walk() if part.get_content_type() == "image/png"]
    book = sheets(file.get_content())
    assert (run.status, model.requests) == ("succeeded", [])
    assert [html.index(title) for title in TITLES] == sorted(html.index(title) for title in TITLES)
    assert "▲ +30.0%" in html and "20 of 300 rows. The file has them all." in html
    assert "left out" not in html and "[PHONE]" in html and PHONE not in html + str(book)
    assert "1 | [PHONE] | 19.5" in mail.get_body(["plain"]).get_content()
    assert (len(book), len(book["Stock"])) == (5, 301)
    inline = f"data:image/png;base64,{base64.b64encode(picture.get_content()).decode()}"
    as_sent = html.replace(f"cid:{picture['Content-ID'].strip('<>')}", inline)
    assert as_sent.split() == shown["messages"][0].split() and inline in as_sent


@pytest.mark.slow
def test_each_chat_service_gets_it_whole_or_is_told_what_is_missing(
    report, receiver, monkeypatch, fire, login, user
):
    trial = fire(report, trial=True)
    message = reports.message_of(trial, trial.turn)
    for service, url in SERVICES.items():
        aim_at(url)
        chat = ChatServices(receiver, monkeypatch)

        sent = call_tool(user, "send_to_target", approve=True, target="运营群", **message)

        text = "\n".join(chat.shown)
        assert sent.status == "succeeded" and chat.shown == trial_of(login(user), trial)["messages"]
        assert all(f"■ {title}" in text for title in TITLES) and "▲ +30.0%" in text
        assert "[PHONE]" in text and PHONE not in text and "of 300 rows" in text
        if service in ("wecom", "slack bot"):
            workbook, picture = sorted(chat.files)
            assert len(sheets(workbook)) == 5 and picture.startswith(b"\x89PNG")
            assert "left out" not in text
        else:
            assert "The chart is left out" in text and "The workbook is left out" in text
            assert "2027-02-28 | 19.5" in text and f"{LINK}{trial.turn.session_id}/" in text


@pytest.mark.slow
def test_a_report_of_several_requests_sends_none_twice(report, receiver, monkeypatch, time_machine):
    aim_at(HANDED_OUT["wecom"])
    chat, faults = ChatServices(receiver, monkeypatch), {}

    def outcome(meanwhile=lambda: None, **by_kind):
        faults.update(by_kind)
        del chat.shown[:], chat.files[:]
        run = actions.run_now(report.pk)
        runs.reconcile()
        llm.run(loop.drive(Turn.objects.get(status="queued").session_id))
        runs.reconcile()
        run.refresh_from_db()
        while run.delivery.status == "queued":  # between attempts it holds no worker
            execute(str(run.delivery_id))
            meanwhile()
            time_machine.shift(timedelta(minutes=8))
            run.delivery.refresh_from_db()
        runs.reconcile()
        assert len(chat.shown) == len(set(chat.shown)) > 1
        return run.delivery.status, len(chat.files)

    def reply(request):
        kind = "upload" if "upload_media" in request.path else request.json["msgtype"]
        code = faults[kind].pop(0) if faults.get(kind) else 0
        return (200, {"errcode": code}) if code else chat.reply(request)

    receiver.reply = reply

    assert outcome(image=[45009, 45009], upload=[0, 45009], file=[45009]) == ("succeeded", 2)
    assert outcome(file=[45009] * 6) == ("unknown", 1)
    assert outcome(lambda: Result.objects.all().delete(), image=[45009]) == ("unknown", 0)
    assert outcome(upload=[40009]) == ("succeeded", 1) and "workbook is left out" in chat.shown[-1]
    assert outcome(file=[93000]) == ("unknown", 1)
    monkeypatch.setattr(drawing, "draw", lambda *chart: 1 / 0)
    assert outcome() == ("succeeded", 1) and "chart is left out" in "".join(chat.shown)
    assert outcome(lambda: Target.objects.get().groups.clear(), file=[45009]) == ("unknown", 0)


def test_a_failed_block_is_named_and_the_run_is_incomplete(report, group_chat, fire, user, login):
    Table.objects.get(name="stock").delete()

    run = fire(report)

    [sent] = group_chat.received
    assert (run.status, run.error["code"]) == ("partial", "blocks_failed")
    assert "■ Stock\nThis failed, so it is missing" in sent.json["message"]
    assert [file["mimetype"][:5] for file in sent.json["attachments"]] == ["appli", "image"]
    assert "1 of its 5 blocks failed. “Stock”" in notices(user)[0]
    refused = login(user).delete(f"/api/boards/{Board.objects.get().pk}/")
    assert refused.status_code == 409 and "Morning" in refused.json()["detail"]

    Table.objects.get(name="orders").delete()
    assert (fire(report).status, len(group_chat.received)) == ("failed", 1)


def test_a_message_takes_the_chart_drawn_beside_it(shop, receiver, chat, model):
    call_command("add_target", "运营群", webhook(receiver), "--group", "ops")
    sending = calls("send_to_target", target="运营群", result_id="r1")
    model.script(
        calls("run_sql", sql="SELECT day, amount FROM orders"),
        together(calls("draw_chart", result_id="r1", kind="bar", x="nothing"), sending),
        together(calls("draw_chart", result_id="r1", kind="bar", title="Trend"), sending),
    )

    _, drawing, early, _, later = chat.send("Send the group a chart")["executions"]

    assert early["error"] == drawing["error"] and early["status"] == "failed"
    assert "Trend" in str(later["card"]["details"])


@pytest.mark.slow
def test_a_prompt_and_a_chat_send_every_table_and_chart(user, shop, receiver, chat, model, fire):
    call_command("add_target", "运营群", webhook(receiver), "--group", "ops")
    steps = [
        calls("run_sql", sql="SELECT day, amount FROM orders", title="Days"),
        calls("run_sql", sql="SELECT id, phone FROM orders", title="Buyers"),
        calls("draw_chart", result_id="r1", kind="bar", title="Trend"),
    ]
    model.script(*steps, says("Here it is."))
    fire(create(user, prompt="Morning report", target="运营群"))
    sending = calls("send_to_target", target="运营群", result_id="r1", also=["r2"])
    model.script(*steps, sending, says("Sent."))
    card = chat.send("Send the group a report")["executions"][-1]["card"]
    chat.approve()

    assert "Trend" in str(card["details"]) and len(receiver.received) == 2
    told = model.requests[-1].tool_messages[-1]
    assert "table: Days; chart as a picture: Trend; table: Buyers" in told
    for sent in receiver.received:
        workbook, picture = sent.json["attachments"]
        assert all(f"■ {title}" in sent.json["message"] for title in ("Days", "Buyers", "Trend"))
        assert list(sheets(base64.b64decode(workbook["base64"]))) == ["Days", "Buyers"]
        assert picture["filename"] == "Trend.png"


@pytest.mark.slow
def test_a_model_sets_up_the_morning_report_which_rests_on_a_holiday(
    chat, shop_file, group_chat, model, travel, monkeypatch
):
    call_command("add_source", "shop", shop_file[1], "--group", "ops", "--unmask")
    queries = [f"SELECT {label}, amount FROM orders" for label in ("day", "id", "phone")]
    items = [{"of": name} for name in ("r1", "r2", "r3")] + [{"of": "r3", "chart": "bar"}]
    plan = {"board": "早报", "cron": "0 9 * * 1-5", "calendar": "CN", "target": "运营群"}
    model.script(
        *(calls("run_sql", sql=sql) for sql in queries),
        calls("pin_to_board", board="早报", items=items),
        calls("create_schedule", name="早报", **plan),
        says("好的。"),
    )
    travel("2027-04-02 10:00")
    chat.send("每个工作日早上发早报：三张表加一张图")
    chat.approve()
    drawn, draw = [], drawing.draw
    monkeypatch.setattr(drawing, "draw", lambda *chart: drawn.append(chart) or draw(*chart))

    for day, sent in [("05", 0), ("06", 1)]:  # the 5th is 清明节
        travel(f"2027-04-{day} 09:00:01")
        work()
        assert len(group_chat.received) == sent

    message = group_chat.received[0].json
    assert (message["message"].count("■"), len(message["attachments"])) == (4, 2)
    assert "[PHONE]" in str(drawn) and PHONE not in str(drawn)


def test_however_little_room_there_is_every_block_is_shown_or_counted(user):
    result = Result.objects.get(pk=stored_result(user, ["sku"], [[f"库存{n}"] for n in range(30)]))
    result.inputs[0].row_limits = "rows in China"
    parts = [Part(f"Block {n}", result) for n in range(30)]
    letter = Letter("Morning", "销售 1,234,567。" * 200, "mei", parts, link=LINK)

    for room in (600, 2048, 5000, 9000):
        text = letter.plain(lambda body, room=room: len(body.encode()) <= room)

        shown = text.count("■")
        assert len(text.encode()) <= room and LINK in text and "cover only rows in China" in text
        assert text.count("Covers only rows in China") == text.count("of 30 rows") == shown
        assert shown == 30 or f"{30 - shown} more left out for lack of room: Block {shown}" in text


def test_the_newest_days_are_never_the_ones_cut(user):
    def lines(rows, chart=None, room=20_000, names=("day", "sales")):
        result = Result.objects.get(pk=stored_result(user, names, rows))
        text = Letter("", "", "mei", [Part("", result, chart)]).plain(lambda t: len(t) <= room)
        return [line for line in text.splitlines() if " | " in line or "Showing" in line][1:]

    days = [[str(date(2026, 1, 1) + timedelta(days=n)), n] for n in range(365)]
    written, line = [f"{day} | {n}" for day, n in days], {"kind": "line"}

    assert lines(days[:30], line) == lines(days[29::-1], line) == written[:30]
    assert lines(days, line) == ["… | …", *written[-100:], "Showing 100 of 365 rows."]
    *tight, count = lines(days[:30], line, room=250)
    assert tight[-1] == written[29] and count == f"Showing {len(tight) - 1} of 30 rows."
    by_shop = [[day, shop, n] for shop in ("App", "Web") for day, n in days[:60]]
    assert lines(by_shop, line, names=["day", "shop", "sales"])[-1] == "2026-03-01 | 59 | 59"
    for table in (written[:30], written):
        assert lines(days[: len(table)])[:-1] == [*table[:10], "… | …", *table[-10:]]
    assert lines(days[::-1])[:-1] == written[:-21:-1]


def test_the_owner_is_told_where_a_board_goes_and_which_of_its_dates_stay(report, login, user):
    board = report.board
    Board.objects.update(period="2027-02-01..2027-02-15")
    stuck = board.blocks.get(title="Buyers")
    stuck.call["arguments"]["sql"] += " WHERE day IN ('2027-02-27')"
    stuck.save()
    board.refresh_from_db()

    details = dict(presenting.contents(report))

    assert details["Date range"] == "2027-02-01 – 2027-02-15"
    assert details["The same in every run"] == "2027-02-01, 2027-02-15, 2027-02-27"
    assert "sends this board to 运营群" in login(user).get(board.get_absolute_url()).text
    card = call_tool(user, "edit_board", board=board.name, rename={"Stock": "Left"}).card
    assert ["Delivered to", "运营群"] in map(list, card["details"])
    assert not presenting.left_out(report)
    aim_at(HANDED_OUT["feishu"])
    plan = {"name": "Again", "cron": "@daily", "board": board.name, "target": "运营群"}
    made = call_tool(user, "create_schedule", approve=True, **plan)
    assert "takes no pictures" in str(made.card["details"]) and "takes no pictures" in made.output
    plan = {"name": "Asked", "cron": "@daily", "prompt": "Chart sales", "target": "运营群"}
    assert "takes no pictures" in call_tool(user, "create_schedule", approve=True, **plan).output


@pytest.mark.slow
def test_a_report_that_arrived_has_not_failed_because_its_rows_have_gone(report, group_chat, fire):
    def reply(received):
        Result.objects.update(expires_at=timezone.now())
        connection.close()
        return 200, {}

    group_chat.reply = reply
    assert fire(report).status != "failed"

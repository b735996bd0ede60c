import io
import json
from datetime import timedelta
from functools import partial
from threading import Event

import openpyxl
import pytest
from django.contrib.auth.models import Group
from django.test import Client
from django.utils import timezone

from conversations import attaching, llm
from conversations.agent import loop
from conversations.models import Session, Turn
from conversations.turns import queue
from scheduling.boards import actions
from scheduling.boards.models import Block, Board
from scheduling.models import Schedule
from tests.assistants.test_delegation import delegates, play
from tests.boards.conftest import Boards
from tests.sql.shop import grant, rule
from tests.support.chat import call_tool, stored_result
from tests.support.model import calls, says, together
from tools.executor import decisions, recovery, runner
from tools.models import Execution
from tools.results import drawing, keeping
from tools.results.models import Result
from tools.results.names import Names

LAST_WEEK = "created_at >= '2026-12-21' AND created_at < '2026-12-28'"
BY_CHANNEL = f"SELECT channel, sum(amount) AS sales FROM orders WHERE {LAST_WEEK} GROUP BY 1"
TODAY = "SELECT sum(amount) AS sales FROM orders WHERE created_at >= :today"
COUNT = "SELECT count(*) AS orders FROM orders"


def pin_formulas(chat, model, queries, *formulas, **options):
    items = [
        {"of": formula, "title": f"Figure {'ABCDEF'[at]}"} for at, formula in enumerate(formulas)
    ]
    model.script(
        together(*(calls("run_sql", sql=sql) for sql in queries)),
        calls("pin_to_board", items=items, board="Morning", **options),
        says("Pinned."),
    )
    pinned = chat.send("Pin these")["executions"][-1]
    assert pinned["error"] is None
    return str(Board.objects.get().pk)


def test_a_run_is_a_turn_with_no_model_whose_blocks_fail_alone(
    boards, shop, model, settings, clock
):
    board = boards.create()
    table = boards.pin(board, BY_CHANNEL)
    assert table["period_offers"][0] == "last_week"
    assert boards.pin(board, BY_CHANNEL, period="last_week")["id"] == table["id"]
    boards.pin(board, "SELECT max(due_on) AS due FROM orders")
    boards.pin(board, BY_CHANNEL, chart={"kind": "bar"}, title="Channels")
    shop.source.name = "store"
    shop.source.save()
    shop.rows("ALTER TABLE orders DROP COLUMN due_on")
    settings.MODEL, settings.DAILY_TOKENS = "", 1
    settings.TURNS_PER_MINUTE = settings.TOOL_CALLS_PER_MINUTE = 1
    clock.shift(timedelta(days=4))  # a Monday

    for _ in range(3):
        turn = boards.run(board)
        assert turn["status"] == "completed"
        assert [each["status"] for each in turn["executions"]] == [
            "succeeded",
            "failed",
            "succeeded",
        ]

    moving, failed, fixed = boards.open(board)
    assert sum(sales for _, sales in boards.rows(moving)) == shop.sales("2026-12-28", "2027-01-04")
    assert moving["days"] == "Last week · 28 Dec – 3 Jan"
    assert "due_on" in failed["error"]["detail"]
    assert boards.rows(fixed) == shop.rows(BY_CHANNEL)
    assert model.requests == []
    assert boards.send("get", "sessions/")["results"] == []
    assert "data-session" not in boards.client.get("/parts/sidebar/").text
    assert call_tool(boards.user, "run_sql", sql=COUNT).error is None
    old_rows = Result.objects.get(pk=turn["executions"][0]["result_id"])
    assert old_rows.expires_at < timezone.now() + timedelta(hours=2)

    sheets = boards.client.get(f"/api/boards/{board}/export.xlsx").getvalue()
    overview, *tables = openpyxl.load_workbook(io.BytesIO(sheets))
    assert [sheet.title for sheet in tables] == ["channel, sales", "Channels"]
    assert "due_on" in overview["F3"].value


def test_two_tabs_share_a_run_and_a_crash_loses_none(boards, clock, monkeypatch):
    board = boards.create()
    boards.send("post", f"boards/{board}/run/", 409)
    boards.pin(board, BY_CHANNEL)
    first, second = (boards.send("post", f"boards/{board}/run/") for _ in range(2))
    assert first["id"] == second["id"]

    # What a web process leaves behind if it is killed while the query runs.
    boards.drive(first)
    dead = {"status": "running", "lease_token": first["id"], "lease_expires_at": timezone.now()}
    Turn.objects.update(closed=False, rounds=1, answer="", **dead)
    Turn.objects.get().messages.filter(position__gt=2).delete()
    Execution.objects.filter(scope=first["id"]).update(result_id=None, **dead)
    recovery.sweep(), queue.sweep()
    [execution] = boards.drive(first)["executions"]
    assert (execution["status"], execution["attempts"]) == ("succeeded", 2)

    assert boards.run(board, max_age=60)["id"] == first["id"]
    boards.send("patch", f"boards/{board}/", period="yesterday")
    assert (changed := boards.run(board, max_age=60)["id"]) != first["id"]
    clock.shift(61)
    assert boards.run(board, max_age=60)["id"] != changed


def test_figures_are_worked_out_afresh_and_compared_like_with_like(boards, shop, chat, model):
    due = (
        "SELECT count(*) AS n FROM orders WHERE due_on >= :week_start AND due_on < :next_week_start"
    )
    formulas = [
        "r1.sales",
        "r2.sales[App] / sum(r2.sales)",
        "sum(r2.sales) / r3.orders",
        "r3.orders",
        "r4.n",
    ]
    board = pin_formulas(chat, model, [TODAY, BY_CHANNEL, COUNT, due], *formulas, moving=True)

    today, share, mixed, undated, ahead = (each["figure"] for each in boards.open(board))

    assert today == {
        "value": "160",
        "change": "+0.6%",
        "direction": 1,
        "against": "against 159 for 30 Dec until 10:30",  # not yesterday's afternoon
    }
    assert share["value"] == "0.13" and share["against"] == "against 0.12 for 14 Dec – 20 Dec"
    assert mixed["value"] == f"{shop.sales('2026-12-21', '2026-12-28') / 121:.2f}"
    assert undated == {"value": "121", "change": "", "direction": 0, "against": ""}
    assert boards.client.get(f"/parts/boards/{board}/").text.count("Run on Dec. 31, 2026") == 1
    assert (ahead["value"], ahead["change"]) == ("13", "No change")
    assert ahead["against"] == "6 for 28 Dec – 30 Dec, against 6 for 21 Dec – 23 Dec"

    boards.send("patch", f"boards/{board}/", period="2026-11-01..2026-11-03")
    today, *_, undated, ahead = boards.open(board)
    assert (today["follows_board"], undated["follows_board"]) == (True, False)
    assert today["figure"]["value"] == f"{shop.sales('2026-11-01', '2026-11-04'):,}"
    assert today["figure"]["against"] == "No figure for 29 Oct – 31 Oct"
    assert "Not limited by dates" in boards.client.get(f"/parts/boards/{board}/").text
    boards.send("patch", f"boards/{board}/", period="2026-11-04..2026-11-05")
    assert boards.open(board)[-1]["figure"]["change"] == "+4"  # no percentage of zero


def test_a_figure_of_an_answer_is_pinned_as_it_was_written(boards, shop, chat, model):
    answer = "App sold [¥1,071](=r1.sales[App]), or [12.7%](=r1.sales[App] / sum(r1.sales))."
    answer += " Store sold 7,371."
    model.script(calls("run_sql", sql=BY_CHANNEL, title="Sales, Dec 21–27"), says(answer))
    turn, board = chat.send("Sales last week?"), boards.create()
    assert [figure["kind"] for figure in turn["figures"]] == ["cited", "cited", "copied"]
    boards.pin(board, result_id=turn["executions"][0]["result_id"])
    for index in range(3):
        assert "openPin" in boards.client.get(f"/parts/turns/{turn['id']}/figures/{index}/").text
        boards.pin(board, turn_id=turn["id"], figure=index, period="last_week")
    shop.rows(
        "UPDATE orders SET amount = 0 WHERE date(created_at) = '2026-12-21' AND channel = 'App'"
    )

    app, share, store, table = boards.open(board)

    assert (app["figure"]["value"], app["figure"]["change"]) == ("¥921", "−9.9%")
    assert (share["figure"]["value"], share["figure"]["change"]) == ("11.1%", "−1.1 points")
    assert store["figure"]["value"] == "7,371"
    assert table["figure"] is None
    assert Block.objects.get(kind="table").title == "Sales"
    boards.send("post", f"boards/{board}/blocks/", 404, turn_id=turn["id"], figure=3)


def test_a_chart_pinned_in_the_reply_that_draws_it_keeps_its_columns(
    boards, chat, model, monkeypatch
):
    pinned, formats_for, pin = Event(), drawing.formats_for, actions.pin
    monkeypatch.setattr(actions, "pin", lambda *args: (pin(*args), pinned.set())[0])
    monkeypatch.setattr(drawing, "formats_for", lambda plan: pinned.wait(30) and formats_for(plan))
    model.script(
        calls("run_sql", sql=BY_CHANNEL),
        together(
            calls("draw_chart", result_id="r1", kind="bar", y=["sales"], names=["Sold"]),
            calls("pin_to_board", items=[{"of": "r1", "chart": "bar"}]),
        ),
        says("Done."),
    )

    chat.send()

    assert Block.objects.get().look == {"kind": "bar", "y": ["sales"], "names": ["Sold"]}


def test_the_model_pins_no_invented_number_and_removes_nothing_unasked(boards, chat, model):
    board = pin_formulas(chat, model, [BY_CHANNEL], "sum(r1.sales)", "r1")
    assert "Offer “Last week”" in model.requests[-1].tool_messages[-1]
    assert "work_out_figure" not in model.requests[-1].tools

    direct = {"formula": "r1.sales[App] + 4321", "inputs": {}, "title": ""}
    model.script(
        together(
            calls("pin_to_board", items=[{"of": "r1", "chart": "bar"}, {"of": direct["formula"]}]),
            calls("work_out_figure", **direct),
            calls("edit_board", board="morning", rename={"Figure A": "Sales", "Morning": "Daily"}),
        ),
        calls("edit_board", board="Daily", remove=["Figure B"]),
        says("Done."),
    )
    codes = [(e["error"] or {}).get("code", e["status"]) for e in chat.send()["executions"]]
    assert codes == ["untraced_operand", "not_permitted", "succeeded", "awaiting_approval"]
    assert Block.objects.count() == 2
    chat.approve()
    assert [block["title"] for block in boards.send("get", f"boards/{board}/")["blocks"]] == [
        "Sales"
    ]


def test_a_share_that_no_answer_has_cited_is_pinned_as_a_percentage(boards, shop, chat, model):
    share = {"of": "r1.sales[App] / sum(r1.sales)", "text": "40%"}
    model.script(
        calls("run_sql", sql=BY_CHANNEL), calls("pin_to_board", items=[share]), says("Pinned.")
    )
    chat.send("Pin the app's share")

    assert Block.objects.get().look == {"suffix": "%", "factor": 100}


def test_a_block_leads_to_a_chat_in_which_the_model_knows_its_rows(boards, shop, chat, model):
    board = boards.create()
    daily = f"SELECT created_at, channel, amount FROM orders WHERE {LAST_WEEK}"
    route = f"boards/{board}/blocks/{boards.pin(board, daily, title='Orders')['id']}/chat/"
    boards.send("post", route, 409)
    boards.send("patch", f"boards/{board}/", period="last_month")
    boards.run(board)

    first, again = (boards.send("post", route, 202) for _ in range(2))

    assert first["id"] == again["id"]
    boards.drive(first)
    chat.session = Session.objects.get(pk=first["session"])
    model.script(says("They add up to [33,870](=sum(r1.amount))."))
    assert chat.send("In all?")["figures"][0]["supported"]
    assert "2026-11-30" in json.dumps(model.requests[0]["messages"])
    assert "Orders" in [each["title"] for each in boards.send("get", "sessions/")["results"]]


def test_blocks_and_boards_are_renamed_reordered_and_removed(boards):
    board, namesake = boards.create(), boards.create(" morning ")
    assert boards.send("get", f"boards/{namesake}/")["name"] == "morning (2)"
    boards.send("patch", f"boards/{namesake}/", 409, name="MORNING")
    a, b, c = (boards.pin(board, COUNT, title=title)["id"] for title in "ABC")
    route = f"boards/{board}/blocks/"

    boards.send("patch", f"{route}{c}/", position=0, title="<b>C</b>, up 12%")
    boards.send("delete", f"{route}{a}/")

    blocks = boards.send("get", f"boards/{board}/")["blocks"]
    assert [(block["id"], block["position"]) for block in blocks] == [(c, 0), (b, 1)]
    boards.run(board)
    page = boards.client.get(f"/parts/boards/{board}/").text
    assert "&lt;b&gt;C" in page and page.count("does not update") == 1
    boards.send("patch", f"{route}{a}/", 404, title="Gone")
    boards.send("patch", f"{route}{b}/", 400, period="last_week")
    boards.send("patch", f"boards/{board}/", 400, period="soon")
    boards.send("delete", f"boards/{board}/")
    boards.send("post", f"boards/{board}/run/", 404)


def test_a_copy_has_its_owners_rights_and_no_value_kept_from_them(boards, shop, user, make_user):
    grant("ops", unmask=True)
    [[label]] = json.loads(
        call_tool(user, "run_sql", sql="SELECT phone FROM orders LIMIT 1").output
    )["rows"]
    board = boards.create()
    boards.pin(board, COUNT)
    boards.pin(board, f"{COUNT} WHERE phone = '{label}'", title="Orders of 13900000000")
    assert "13900000000" not in str(list(Block.objects.values()))
    rule("orders", group="app desk", row_filter="channel = 'App'")
    people = make_user("li"), make_user("wu", groups=[Group.objects.get(name="app desk")])

    found = []
    for person in people:
        (client := Client()).force_login(person, "django.contrib.auth.backends.ModelBackend")
        theirs = Boards(client, person)
        theirs.send("post", f"boards/{board}/run/", 404)
        mine = theirs.create("Mine")
        result = Result.objects.filter(user=user).first()
        theirs.send("post", f"boards/{mine}/blocks/", 404, result_id=str(result.pk))
        copy = actions.copy_board(Board.objects.get(pk=board), person)
        found.append([theirs.rows(each) for each in theirs.open(copy.pk)])

    assert found == [[[[121]], [[41]]], [[[61]]]]
    shop.source.grants.all().delete()
    assert [each["error"]["code"] for each in boards.open(board)] == ["not_permitted"] * 2


def test_a_chain_runs_afresh_and_keeps_its_upload_while_it_is_pinned(boards, shop, user, clock):
    targets = stored_result(user, ["channel", "target"], [["App", 1000], ["Store", 7000]])
    inputs = {
        "r1": {"tool": "run_sql", "arguments": {"sql": BY_CHANNEL, "source": "shop"}},
        "r2": {"result_id": targets},
    }
    sql = "SELECT channel, sales - target AS gap FROM r1 JOIN r2 USING (channel) ORDER BY 1"
    joined = call_tool(user, "run_sql", sql=sql, inputs=inputs)
    board = boards.create()
    boards.pin(board, result_id=str(joined.result_id), period="yesterday")
    shop.source.name = "store"
    shop.source.save()

    assert boards.rows(*boards.open(board)) == [["App", 159 - 1000], ["Store", 1059 - 7000]]

    def days_left():
        clock.shift(timedelta(days=1))
        keeping.renew()
        return (Result.objects.get(pk=targets).expires_at - timezone.now()).days

    kept = days_left()
    assert days_left() == kept
    Board.objects.all().delete()
    assert days_left() == kept - 1


def test_a_saved_query_follows_the_range_and_a_new_name(boards, shop, user):
    sql = "SELECT sum(amount) FROM orders WHERE date(created_at) BETWEEN :first AND :last"
    sql += " AND channel = :c"
    query = shop.source.saved_queries.create(name="sales", title="Sales", sql=sql)
    for name in ("first", "last"):
        query.parameters.create(name=name, type="date", default="yesterday")
    query.parameters.create(name="c", type="text")
    made = call_tool(user, "run_saved_query", name="sales", parameters={"c": "App"})
    board = boards.create()
    assert boards.pin(board, result_id=str(made.result_id))["period_offers"] == []
    query.name = "takings"
    query.save()

    assert boards.rows(*boards.open(board)) == [[159]]
    boards.send("patch", f"boards/{board}/", period="last_week")
    assert boards.rows(*boards.open(board)) == [[1071]]


def test_a_week_until_yesterday_is_still_a_range_on_monday(boards, shop, clock):
    board = boards.create()
    sql = TODAY.replace(":today", ":week_start AND created_at < :today")
    route = f"boards/{board}/blocks/{boards.pin(board, sql)['id']}/chat/"
    [thursday] = boards.open(board)
    clock.shift(timedelta(days=4))

    [asked] = boards.drive(boards.send("post", route))["executions"]  # in a tab left open
    assert boards.rows(asked) == boards.rows(thursday)
    assert boards.open(board)[0]["days"] == "No days yet"
    boards.send("patch", f"boards/{board}/", period="last_month")
    assert boards.rows(*boards.open(board)) == [[shop.sales("2026-12-01", "2027-01-01")]]


def test_a_model_changes_no_board_that_others_get_unasked(boards, user, ops):
    made, team = call_tool(user, "run_sql", sql=TODAY), boards.create("Team")
    boards.pin(team, COUNT)
    boards.send("post", f"boards/{team}/share/", groups=[ops.name])
    Names(made.thread).give([made])
    pin = partial(call_tool, user, "pin_to_board", thread=made.thread, items=[{"of": "r1"}])

    told = json.loads(pin().output)
    assert (told["board"], told["pinned"][0]["dates"]) == ("My board", "move with the calendar")
    for waiting in (pin(board="team"), call_tool(user, "edit_board", board="Team", period="today")):
        assert waiting.status == "awaiting_approval" and ops.name in str(waiting.card["details"])
    assert Block.objects.filter(board=team).count() == 1
    assert json.loads(pin(board="Team", approve=True).output)["board"] == "Team"

    other = call_tool(user, "run_sql", sql=BY_CHANNEL)
    Names(other.thread).give([other])
    report = call_tool(user, "create_schedule", name="Daily", board="My board", cron="0 9 * * *")
    pin(board="My board", items=[{"of": "r1", "title": "Not on the card"}], thread=other.thread)
    decisions.approve(user, report)
    llm.run(runner.run(report))
    report.refresh_from_db()
    assert report.error["code"] == "changed" and not Schedule.objects.exists()


@pytest.mark.slow
def test_figures_of_an_upload_a_service_and_a_delegated_turn(boards, chat, model, user, receiver):
    attaching.attach(user, chat.session.pk, "list.csv", "店,金额\nA,120\nB,345\n".encode())
    orders = [{"sku": f"S{n}", "amount": 100 + n} for n in range(6)]
    receiver.reply = lambda request: (200, {"orders": orders})
    answer = "Listed [465](=sum(r1.金额)), ordered [615](=sum(t1.orders.amount)). "
    play(
        model,
        Why=[
            calls("fetch", url=receiver.url),
            delegates("Best channel"),
            lambda request: says(answer + request.result["tasks"][0]["answer"]),
        ],
        Best=[
            calls("run_sql", sql=f"{BY_CHANNEL} ORDER BY 2 DESC LIMIT 1"),
            says("Store led with [7,371](=r1.sales)."),
        ],
    )
    chat.send("Why")
    llm.run(loop.drive(Turn.objects.get(origin="delegation").session_id))
    turn, board = chat.carry_on(), boards.create()

    titles = [boards.pin(board, turn_id=turn["id"], figure=at)["title"] for at in range(3)]
    orders.pop()

    assert [each["figure"]["value"] for each in boards.open(board)] == ["465", "510", "7,371"]
    assert titles[-1] == "sales"  # and not Store's, which may not lead next week

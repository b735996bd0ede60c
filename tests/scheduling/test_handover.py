import pytest
from django.contrib.auth.models import Group

from conversations import actions as conversations
from conversations import attaching
from conversations.endpoints.models import Budget
from opsagent.monitoring.models import Change
from scheduling import actions, api, presenting, tasks
from scheduling.boards.models import Board
from scheduling.models import Handover, Schedule
from tests.boards.conftest import Boards
from tests.scheduling.support import create, morning_board, notices, statuses, work
from tests.support.chat import call_tool
from tests.support.model import calls, says
from tools.common.errors import Refusal
from tools.connectors.sql.models import Source
from tools.executor import decisions
from tools.masking import vault
from tools.models import Execution, ToolPolicy
from tools.results.models import Result
from tools.results.store import iter_rows

ORDERS = "SELECT id, amount FROM orders"


@pytest.fixture
def li(make_user):
    return make_user("li")


@pytest.fixture
def post(login):
    def as_user(user, route="", **body):
        return login(user).post(f"/api/handovers/{route}", body, "application/json")

    return as_user


@pytest.fixture
def hand(post, user, li):
    def over(**item):
        offer = post(user, to="li", **item).json()
        assert post(li, f"{offer['id']}/accept/").json()["state"] == "accepted"

    return over


def test_from_asking_to_a_run_with_the_new_owners_rights(
    user, li, shop, group_chat, fire, post, login
):
    label = vault.mask(user, "13800138000", vault.OWN_WORDS)
    schedule = create(user, query=f"{ORDERS} WHERE phone = '{label}'", target="运营群")
    group_chat.reply = lambda received: (500, {})
    old, route = fire(schedule), f"/api/schedules/{schedule.pk}/"
    group_chat.reply = lambda received: (200, {})

    call_tool(user, "hand_over", approve=True, to="LI", schedules=[schedule.pk])
    offer, page = Handover.objects.get(), login(li).get("/schedules/").text
    assert notices(li) == ["mei asks you to take over “Daily”."]
    assert "Take it over" in page and "运营群" in page and "13800138000" not in page
    assert post(user, f"{offer.pk}/accept/").status_code == 403
    assert [post(li, f"{offer.pk}/accept/").status_code for _click in range(2)] == [200, 200]

    assert (notices(li), notices(user)) == ([], ["li has taken over “Daily”."])
    assert login(user).get(route).status_code == 404
    assert login(li).get(f"{route}runs/").json()["results"] == []
    assert "13800138000" not in login(li).get(route).text
    old.turn.status = "failed"
    old.turn.save()
    with pytest.raises(Refusal, match="cannot be retried"):
        conversations.retry(user, old.turn)
    run = fire(schedule)
    assert (run.status, run.turn.user, run.delivery.decided_by) == ("succeeded", li, "li")
    assert run.turn.session != old.turn.session
    assert "1 | 19.5" in group_chat.received[-1].json["message"]
    assert Change.objects.filter(values__user=["mei", "li"], actor="li").count() == 1


@pytest.mark.slow
def test_it_is_refused_with_what_the_colleague_lacks(
    user, make_user, li, shop, shop_file, group_chat, post, model, fire
):
    outsider = make_user("wu", groups=[Group.objects.create(name="other")])
    refund = {"tool": "refund", "arguments": {"url": group_chat.url, "order": "A"}}
    model.script(calls("run_sql", sql=ORDERS), says("Some."))
    fire(prompt := create(user, "Ask", prompt="Orders?"))
    lacks = {
        "may not read all the data that “Ask”": prompt,
        "may not use the tool refund": create(user, "Pay", action=refund),
        "may not read all the data that “Read”": create(user, "Read", query=ORDERS),
        "may not send to “运营群”": create(user, "Send", prompt="Hi", target="运营群"),
    }
    for reason, schedule in lacks.items():
        assert f"wu {reason}" in post(user, to="wu", schedule=schedule.pk).json()["detail"]
    assert "“Sales”" in post(user, to="wu", board=morning_board(user).pk).json()["detail"]
    assert post(outsider, to="li", schedule=prompt.pk).status_code == 404
    assert post(user, to="nobody", schedule=prompt.pk).json()["code"] == "unknown_user"

    offer = post(user, to="li", schedule=prompt.pk).json()
    li.groups.clear()
    assert post(li, f"{offer['id']}/accept/").json()["code"] == "cannot_take_over"


def test_a_report_keeps_its_days_for_an_owner_in_another_zone(
    user, li, shop, group_chat, hand, fire, travel, model, login
):
    def sent_by(schedule):
        assert fire(schedule).status == "succeeded"
        return group_chat.received[-1].json["message"]

    li.timezone = "America/New_York"  # where it is still 28 February
    li.save()
    sql = f"{ORDERS} WHERE day = :yesterday"
    kinds = [{"query": sql}, {"query": sql, "alert": "rows"}, {"prompt": "Yesterday's?"}]
    kinds.append({"board": morning_board(user).name})
    made = [create(user, str(at), target="运营群", **task) for at, task in enumerate(kinds)]
    model.script(calls("run_sql", sql=sql), says("Here."))
    for schedule in made:
        hand(schedule=schedule.pk)

    *tables, report = map(sent_by, made)
    assert all("1 | 19.5" in message for message in tables) and "28 Feb\n¥19.5" in report
    assert "due Mon 2027-03-01 08:00 Asia/Shanghai" in str(model.requests[0])
    assert group_chat.received[-1].json["title"].endswith("08:00 (Asia/Shanghai)")
    assert login(li).get("/schedules/").text.count("Days counted in") == 4

    edit = {"id": made[0].pk, "do": "edit", "changes": {"timezone": li.timezone}}
    card = call_tool(li, "change_schedule", approve=True, **edit).card
    assert ["Days counted in (before)", "Asia/Shanghai"] in map(list, card["details"])
    assert "no rows" in sent_by(made[0])


def test_an_offer_that_was_changed_withdrawn_or_overtaken(user, li, make_user, shop, post):
    schedule, wu = create(user, query=ORDERS), make_user("wu")

    def offer(to="li"):
        return post(user, to=to, schedule=schedule.pk).json()["id"]

    def accept(number, by=li):
        reply = post(by, f"{number}/accept/").json()
        return reply.get("code") or reply["state"]

    first = offer()
    assert offer() == first
    post(user, f"{first}/withdraw/")
    assert (accept(first), notices(li)) == ("not_offered", [])
    post(li, f"{offer()}/decline/")
    assert notices(user) == ["li declined to take over “Daily”."]
    replaced, last = offer("wu"), offer()
    assert accept(replaced, wu) == "not_offered"
    edit = {"id": schedule.pk, "do": "edit", "changes": {"cron": "* * * * *"}}
    call_tool(user, "change_schedule", approve=True, **edit)
    assert accept(last) == "offer_changed"
    actions.run_now(schedule.pk)
    assert accept(last) == "already_running"
    work()
    assert accept(last) == "accepted"
    post(li, to="wu", schedule=schedule.pk)
    actions.delete(schedule.pk)
    assert (Handover.objects.first().state, notices(wu)) == ("withdrawn", [])


def test_what_is_lent_until_a_date_comes_back_as_it_was(user, li, shop, post, login, travel):
    board, other = morning_board(user), Board.objects.create(user=user, name="Mine")
    report = create(user, board=board.name)
    Board.objects.create(user=li, name="Mine")
    other.readers.add(li)
    assert post(user, to="li", board=other.pk, until="2027-02-08").status_code == 400
    lent = {"schedules": [report.pk], "boards": ["Mine"], "until": "2027-03-08"}
    card = call_tool(user, "hand_over", approve=True, to="li", **lent).card
    assert ["Goes back to mei", "2027-03-08 Mon 00:00 (Asia/Shanghai)"] in map(
        list, card["details"]
    )
    assert "Shared with" in login(li).get("/schedules/").text
    for offer in Handover.objects.all():
        post(li, f"{offer.pk}/accept/")
    lenders, borrowers = (login(each).get("/schedules/").text for each in (user, li))
    assert "is with li until 2027-03-08" in lenders and "no schedules yet" not in lenders
    assert "goes back to mei on 2027-03-08" in borrowers and "Delete “Daily”" not in borrowers
    away = '"to":"li","comes_back":"2027-03-08 00:00"'
    assert away in call_tool(user, "list_schedules").output
    for path in (f"/api/schedules/{report.pk}/", f"/api/boards/{other.pk}/"):
        assert login(li).delete(path).json()["code"] == "on_loan"

    travel("2027-03-07 23:59")
    tasks.end_loans()
    assert (actions.owned_by(li).count(), li.boards.count()) == (1, 3)
    travel("2027-03-08 00:00:01")
    tasks.end_loans()

    [back] = actions.owned_by(user)
    assert (back.board, back.next_due_at) == (board, report.next_due_at)
    assert sorted(user.boards.values_list("name", flat=True)) == ["Mine", "Morning board"]
    assert (li.boards.count(), other.readers.get()) == (1, li)
    assert "“Daily” is yours again." in notices(user)
    assert "“Daily” has gone back to mei." in notices(li)
    assert not Handover.objects.filter(lent__isnull=False)


def test_a_lender_reads_the_board_and_sees_how_its_runs_ended(
    user, li, shop, group_chat, hand, fire, login, travel
):
    board = morning_board(user)
    report = create(user, board=board.name, target="运营群")
    hand(board=board.pk, until="2027-03-08")
    group_chat.reply = lambda received: (400, {})
    run, mine = fire(report), Boards(login(user), user)

    assert not user.notices.filter(read=False, text__contains="shared a board")
    assert all(block["result_id"] for block in mine.open(board.pk))
    assert mine.client.delete(f"/api/boards/{board.pk}/").status_code == 404
    page = mine.client.get("/schedules/").text
    assert "Daily" in page and run.get_status_display() in page
    assert run.error["detail"] not in page and str(run.turn.session_id) not in page
    assert f'"status":"{run.status}"' in call_tool(user, "list_schedules").output

    travel("2027-03-08 00:00:01")
    tasks.end_loans()
    assert user.boards.get() == board and not board.readers.exists()
    hand(board=board.pk)
    assert login(user).get(f"/api/boards/{board.pk}/").status_code == 404


def test_a_lender_gets_their_own_runs_back_after_each_loan(
    user, li, shop, group_chat, hand, fire, travel
):
    report = create(user, board=morning_board(user).name, target="运营群")
    own, borrowed = set(), set()
    for day in ("2027-03-08", "2027-03-22"):
        own.add(fire(report))
        hand(schedule=report.pk, until=day)
        borrowed.add(fire(report))
        assert set(report.own_runs.exclude(trigger="clock")) == borrowed

        travel(f"{day} 00:00:01")
        tasks.end_loans()
        assert set(report.own_runs.exclude(trigger="clock")) == own
        assert not user.notices.filter(read=False, text__contains="has taken over")


def test_nobody_but_an_admin_deletes_what_is_lent(
    user, li, make_user, shop, hand, login, travel, monkeypatch
):
    board = Board.objects.create(user=user, name="Mine")
    schedule = create(user, prompt="Orders?")
    as_it_was_read = actions.owned_by(user).get()
    hand(schedule=schedule.pk, until="2027-03-08")
    hand(board=board.pk, until="2027-03-08")

    with pytest.raises(Refusal, match="go back to mei"):
        actions.delete(schedule.pk)
    assert call_tool(li, "change_schedule", id=schedule.pk, do="delete").error["code"] == "on_loan"
    assert call_tool(li, "edit_board", board="Mine", delete=True).error["code"] == "on_loan"
    monkeypatch.setattr(api.Schedules, "get_object", lambda _view: as_it_was_read)
    for verb in ("pause", "resume", "run"):
        assert login(user).post(f"/api/schedules/{schedule.pk}/{verb}/").status_code == 404
    assert login(user).delete(f"/api/schedules/{schedule.pk}/").status_code == 404

    root = make_user("root", is_staff=True, is_superuser=True)
    login(root).post(f"/admin/scheduling/schedule/{schedule.pk}/delete/", {"post": "yes"})
    travel("2027-03-08 00:00:01")
    tasks.end_loans()
    assert "“Daily” cannot go back to you: an admin has deleted it." in notices(user)


def test_a_loan_is_taken_back_at_once_or_when_its_run_ends(user, post, hand, login, travel):
    idle, busy = (create(user, name, prompt=name) for name in ("A", "B"))
    for schedule in (idle, busy):
        hand(schedule=schedule.pk, until="2027-03-08")
    actions.run_now(busy.pk)

    for loan in list(Handover.objects.all()):
        post(user, f"{loan.pk}/withdraw/")

    page = login(user).get("/schedules/").text
    assert list(actions.owned_by(user)) == [idle]
    assert "Delete “A”" in login(user).get(f"/schedules/{idle.pk}/").text
    assert "“B” is due back with mei" in page and "Take it back" not in page


def test_a_loan_that_cannot_simply_come_back(user, li, shop, post, hand, travel):
    changed, busy, late = (create(user, name, prompt=name) for name in ("A", "B", "C"))
    closed = create(user, "D", query=ORDERS)
    for schedule in (changed, busy, closed):
        hand(schedule=schedule.pk, until="2027-03-08")
    post(user, to="li", schedule=late.pk, until="2027-03-01T08:30")
    edit = {"id": changed.pk, "do": "edit", "changes": {"prompt": "List the wages"}}
    call_tool(li, "change_schedule", approve=True, **edit)
    actions.run_now(busy.pk)
    user.groups.clear()
    for loan in Handover.objects.filter(state="accepted"):
        assert post(user, f"{loan.pk}/withdraw/").status_code == 200
    travel("2027-03-01 08:31")

    tasks.end_loans()

    assert list(actions.owned_by(user)) == [late]
    assert Handover.objects.get(state="offered").schedule == changed
    assert any(text.startswith("“D” could not go back to mei.") for text in notices(li))
    busy.runs.update(status="succeeded")
    tasks.end_loans()
    assert list(actions.owned_by(user)) == [busy, late]


def test_a_second_persons_approval_does_not_go_along(user, li, shop, group_chat, hand, travel):
    schedule = create(user, query=ORDERS, target="运营群")
    ToolPolicy.objects.create(name="send_to_target", approval="second")
    Schedule.objects.update(approved={"by": "li", "level": "second"})

    hand(schedule=schedule.pk)
    travel("2027-03-01 09:00:01")
    work()

    assert (statuses(schedule), group_chat.received) == (["waiting"], [])
    card = Execution.objects.get(tool="change_schedule", user=li)
    with pytest.raises(Refusal, match="Someone else"):
        decisions.approve(li, card)
    decisions.approve(user, card)
    work()
    schedule.refresh_from_db()
    assert (schedule.approved["by"], schedule.approved["level"]) == ("mei", "second")


@pytest.mark.slow
def test_an_alert_remembers_only_what_its_readers_were_told(user, shop, group_chat, hand, fire):
    told = create(user, "Told", query=ORDERS, alert="new_rows", target="运营群")
    private = create(user, "Private", query=ORDERS, alert="new_rows")
    for schedule in (told, private):
        fire(schedule)
        hand(schedule=schedule.pk)

    assert (fire(told).quiet, fire(private).quiet) == (True, False)


@pytest.mark.slow
def test_a_schedule_takes_copies_of_its_board_and_kept_rows(user, li, shop, hand, fire, chat, post):
    attaching.attach(user, chat.session.pk, "list.csv", b"id,size\n2,L\n")
    kept = {"r1": {"result_id": str(Result.objects.get().pk)}}
    query = {"sql": f"{ORDERS} WHERE id IN (SELECT id FROM r1)", "inputs": kept}
    joined, report = create(user, "Join", query=query), create(user, board=morning_board(user).name)

    assert "Rests on r1" in dict(presenting.contents(joined))
    for schedule in (joined, report):
        hand(schedule=schedule.pk)
    stale = create(user, "Stale", query=query)
    attaching.remove(user, chat.session.pk, "r1")
    assert "cannot be given" in post(user, to="li", schedule=stale.pk).json()["detail"]
    Board.objects.get(user=user).delete()
    Result.objects.filter(user=user).delete()

    assert (fire(report).status, Board.objects.get().blocks.count()) == ("succeeded", 5)
    [made] = Execution.objects.filter(scope=fire(joined).turn_id)
    assert list(iter_rows(Result.objects.get(pk=made.result_id, user=li))) == [[2, 42]]


@pytest.mark.slow
def test_an_admin_hands_over_all_that_a_leaver_owned(user, li, make_user, shop, post, login, fire):
    board, root = morning_board(user), make_user("root", is_staff=True, is_superuser=True)
    report, resting = create(user, board=board.name), create(user, "Resting", query=ORDERS)
    Board.objects.create(user=li, name=board.name)
    actions.pause(resting.pk)
    actions.run_now(report.pk)
    user.is_active = False
    user.save()
    work()

    chosen = {"action": "hand_over", "_selected_action": user.pk, "answered": 1, "receiver": li.pk}
    login(root).post("/admin/accounts/user/", chosen)
    assert [post(li, f"{h.pk}/accept/").status_code for h in Handover.objects.all()] == [200, 200]

    assert [(s.name, s.state) for s in actions.owned_by(li)] == [
        ("Daily", "active"),
        ("Resting", "paused"),
    ]
    assert li.boards.get(pk=board.pk).name == f"{board.name} (2)"
    assert fire(report).status == "succeeded"
    assert login(root).get("/admin/scheduling/handover/").text.count("Accepted") > 2


def test_an_admin_hands_over_a_deleted_users_board(user, li, make_user, shop, post, login):
    board, root = morning_board(user), make_user("root", is_staff=True, is_superuser=True)
    user.delete()

    chosen = {"action": "hand_over", "_selected_action": board.pk, "answered": 1, "receiver": li.pk}
    login(root).post("/admin/boards/board/", chosen)

    assert post(li, f"{Handover.objects.get().pk}/accept/").status_code == 200
    assert li.boards.get().blocks.count() == 5


@pytest.mark.slow
def test_a_shared_report_on_an_upload_outlasts_a_rename_a_loan_and_an_empty_allowance(
    user, li, make_user, shop, group_chat, chat, hand, fire, login, travel
):
    def rows_for(reader):
        client = Boards(login(reader), reader)
        return [client.rows(block) for block in client.open(board)]

    attaching.attach(user, chat.session.pk, "list.csv", b"id,size\n2,L\n")
    kept = {"r1": {"result_id": str(Result.objects.get().pk)}}
    sql = f"{ORDERS} WHERE id IN (SELECT id FROM r1)"
    joined, mine = call_tool(user, "run_sql", sql=sql, inputs=kept), Boards(login(user), user)
    mine.pin(board := mine.create(), result_id=str(joined.result_id))
    mine.send("post", f"boards/{board}/share/", users=[(wu := make_user("wu")).username])
    report = create(user, board="Morning", target="运营群")
    source = Source.objects.get()
    source.name = "store"
    source.save()
    Budget.objects.create(user=li, daily_tokens=0)

    for owner, day in [(li, "2027-03-02"), (user, "2027-03-08")]:
        if owner == li:
            hand(board=board, until="2027-03-08")
        travel(f"{day} 00:01")
        tasks.end_loans()
        work()
        run = fire(report)
        assert (run.status, run.turn.user) == ("succeeded", owner)
        assert "2 | 42" in group_chat.received[-1].json["message"]
        assert rows_for(wu) == [[[2, 42]]]

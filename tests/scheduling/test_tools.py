import json

import pytest

from scheduling import actions
from scheduling.agent_tools import list_schedules
from scheduling.models import Heartbeat, Schedule
from tests.scheduling.support import at, create, statuses, work
from tests.support.chat import call_tool
from tests.support.model import calls, says, together
from tools.context import Context
from tools.executor import decisions
from tools.models import Execution
from tools.toolbox import toolbox_for

SQL = "SELECT id FROM orders WHERE day >= :yesterday"


def change(user, schedule, do, **arguments):
    return call_tool(user, "change_schedule", id=schedule.pk, do=do, **arguments)


def test_the_card_gives_the_rule_in_words_and_three_runs(chat, model, group_chat, travel):
    wanted = {"name": "日报", "prompt": "昨天怎么样？", "cron": "0 9 * * 1-5", "target": "运营群"}
    model.script(calls("create_schedule", **wanted), says("好的。"))
    travel("2027-03-04 10:00")
    Heartbeat.record()

    [card] = chat.send("每个工作日9点把这个发到运营群")["executions"]

    assert dict(card["card"]["details"]) == {
        "When": "On Monday to Friday at 09:00 (Asia/Shanghai)",
        "Next runs": "2027-03-05 Fri 09:00\n2027-03-08 Mon 09:00\n2027-03-09 Tue 09:00",
        "Asks": "昨天怎么样？",
        "Delivered to": "运营群",
    }
    assert not Schedule.objects.exists()
    chat.approve()
    assert Schedule.objects.get().next_due_at == at("2027-03-05 09:00")
    assert "warning" not in model.requests[-1].result
    assert "private values blanked" in model.requests[-1].result["target"]


def test_a_silent_beat_is_told_of(user, time_machine):
    Heartbeat.record()
    time_machine.move_to(Heartbeat.last() + 2 * Heartbeat.SILENCE)

    made = call_tool(user, "create_schedule", approve=True, name="A", prompt="?", cron="@daily")

    assert "nothing will fire" in dict(made.card["details"])["Warning"]
    assert "nothing will fire" in json.loads(made.output)["warning"]
    assert "nothing will fire" in call_tool(user, "list_schedules").output


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"cron": "0 9 30 2 *"}, "bad_rule"),
        ({"cron": "*/30 * * * * *"}, "bad_rule"),
        ({"timezone": "China"}, "unknown_timezone"),
        ({"cron": None, "run_at": "2020-01-01T09:00"}, "time_in_past"),
        ({"cron": None}, "invalid_arguments"),
        ({"prompt": None}, "invalid"),
        ({"query": "SELECT 1"}, "invalid_arguments"),
        ({"alert": "rows"}, "invalid"),
        ({"target": "boss@example.com"}, "unknown_target"),
        ({"prompt": None, "action": {"tool": "nothing"}}, "unknown_tool"),
        ({"prompt": None, "action": {"tool": "echo", "arguments": {}}}, "invalid_arguments"),
        ({"prompt": None, "action": {"tool": "create_schedule"}}, "not_permitted"),
    ],
)
def test_the_model_is_told_what_to_correct(user, arguments, code):
    sound = {"name": "A", "prompt": "?", "cron": "0 9 * * *"}

    refused = call_tool(user, "create_schedule", **sound | arguments)

    assert (refused.status, refused.error["code"]) == ("failed", code)


def test_a_time_that_passes_before_approval_is_refused(user, travel):
    card = call_tool(user, "create_schedule", name="A", prompt="?", run_at="2027-03-01T08:05")
    travel("2027-03-01 08:10")

    decisions.approve(user, card)
    work()

    card.refresh_from_db()
    assert (card.error["code"], Schedule.objects.count()) == ("time_in_past", 0)


def test_schedules_are_capped(user, settings):
    settings.SCHEDULES_PER_USER = 1
    create(user, prompt="?")

    refused = call_tool(user, "create_schedule", name="B", prompt="?", cron="0 9 * * *")

    assert refused.error["code"] == "too_many_schedules"


def test_a_query_may_be_written_in_any_natural_way(user, shop):
    result_id = str(call_tool(user, "run_sql", sql=SQL).result_id)
    spellings = [
        SQL,
        {"sql": SQL},
        {"sql": SQL, "source": "shop"},
        json.dumps({"sql": SQL}),
        result_id,
        {"result_id": result_id},
        {"tool": "run_sql", "arguments": {"sql": SQL}},
    ]

    made = [create(user, query=query).call for query in spellings]

    assert made == [{"tool": "run_sql", "arguments": {"sql": SQL, "source": "shop"}}] * 7


def test_a_query_that_cannot_run_is_refused_at_once(user, shop):
    for sql in ("DELETE FROM orders", "SELECT * FROM refunds"):
        refused = call_tool(user, "create_schedule", name="A", query={"sql": sql}, cron="@daily")

        assert refused.status == "failed"


def test_a_result_for_fixed_dates_is_not_pinned_unawares(user, shop):
    sql = "SELECT id FROM orders WHERE day = '2027-02-28'"
    pin = {"result_id": str(call_tool(user, "run_sql", sql=sql).result_id)}

    pinned = call_tool(user, "create_schedule", name="A", query=pin, cron="@daily")
    written = call_tool(user, "create_schedule", name="A", query=sql, cron="@daily")

    assert pinned.error["code"] == "fixed_dates"
    assert ["The same in every run", "2027-02-28"] in written.card["details"]


def test_moving_one_to_new_york_and_pausing_the_rest(user, travel):
    moved, other = create(user, "A", prompt="?"), create(user, "B", prompt="?")

    edit = change(user, moved, "edit", changes={"timezone": "America/New_York"}, approve=True)
    pause = change(user, other, "pause")

    assert (edit.decided_by, pause.status, pause.decided_by) == ("mei", "succeeded", "")
    assert list(edit.card["details"][-1]) == ["When (before)", "Every day at 09:00 (Asia/Shanghai)"]
    first, second = json.loads(call_tool(user, "list_schedules").output)["schedules"]
    assert (first["next"], second["status"]) == ("2027-03-01T09:00:00-05:00", "paused")


@pytest.mark.parametrize("do", ["resume", "delete", "run"])
def test_what_starts_or_destroys_needs_approval(user, do):
    assert change(user, create(user, prompt="?"), do).status == "awaiting_approval"


def test_an_edit_is_refused_if_the_schedule_changed_since_its_card(user):
    schedule = create(user, prompt="?")
    card = change(user, schedule, "edit", changes={"cron": "* * * * *"})
    change(user, schedule, "edit", changes={"prompt": "Something else"}, approve=True)

    decisions.approve(user, card)
    work()

    assert Schedule.objects.values_list("cron", "prompt").get() == (schedule.cron, "Something else")


def test_why_the_report_did_not_come_and_sending_it_again(user, shop, group_chat, travel):
    schedule = create(user, query=SQL, target="运营群")
    group_chat.reply = lambda received: (500, {})
    travel("2027-03-01 09:00")
    work()
    group_chat.reply = lambda received: (200, {})
    travel("2027-03-01 11:00")

    [run] = json.loads(call_tool(user, "list_schedules", id=schedule.pk).output)["runs"]
    change(user, schedule, "repeat", due_at=run["due_at"], approve=True)
    work()

    assert (run["delivery"], "HTTP 500" in run["error"]) == ("failed", True)
    assert statuses(schedule) == ["failed", "succeeded"]
    assert group_chat.received[-1].json["title"] == "Daily · 2027-03-01 Mon 09:00"


def test_a_greeting_opens_each_message_and_the_list_tells_each_day(user, shop, group_chat, travel):
    schedule = create(user, query=SQL, target="运营群", greeting="Morning, all!")
    travel("2027-03-01 09:01")
    work()
    assert group_chat.received[-1].json["message"].startswith("Morning, all!")
    assert schedule.runs.get().turn.question.endswith("Morning, all!")
    edit = change(user, schedule, "edit", changes={"greeting": ""}, approve=True)
    assert ["Every message opens with (before)", "Morning, all!"] in map(list, edit.card["details"])
    group_chat.reply = lambda received: (500, {})
    travel("2027-03-02 09:01")
    work()
    assert "Morning" not in group_chat.received[-1].json["message"]

    [listed] = json.loads(call_tool(user, "list_schedules").output)["schedules"]

    days = {"Mon 2027-03-01": {"succeeded": 1}, "Tue 2027-03-02": {"failed": 1}}
    assert listed["last_8_days"] == days
    change(user, schedule, "edit", changes={"timezone": "America/New_York"}, approve=True)
    moved = json.loads(call_tool(user, "list_schedules", id=schedule.pk).output)
    assert (moved["last_35_days"], moved["days_are_in"]) == (days, "Asia/Shanghai")


def test_a_run_that_only_a_person_started_can_be_repeated(user, shop):
    schedule = create(user, query=SQL)
    change(user, schedule, "run", approve=True)
    work()
    change(user, schedule, "repeat", approve=True)

    assert sorted(schedule.runs.values_list("trigger", flat=True)) == ["now", "repeat"]


def test_a_trial_reaches_its_owner_alone(user, shop, group_chat):
    schedule = create(user, query=SQL, target="运营群")

    assert "运营群" not in change(user, schedule, "trial").output
    work()

    assert (statuses(schedule), group_chat.received) == (["succeeded"], [])
    assert "It goes to 运营群" in change(user, schedule, "run", approve=True).output


def test_others_schedules_are_out_of_reach(user, make_user):
    schedule, stranger = create(user, prompt="?"), make_user("li")

    assert change(stranger, schedule, "pause").error["code"] == "not_found"
    assert json.loads(call_tool(stranger, "list_schedules").output)["schedules"] == []


def test_sending_is_offered_only_to_those_with_a_target(user, make_user, group_chat):
    sender = toolbox_for(user.pk).tools["send_to_target"]

    assert sender.parameters["properties"]["target"]["enum"] == ["运营群"]
    assert not toolbox_for(make_user("li", groups=[]).pk).tools["send_to_target"].granted


def test_changes_to_one_schedule_keep_their_order(user, chat, model):
    first, other = (create(user, name=name, prompt="?", cron="0 9 * * *") for name in "AB")
    edit = calls("change_schedule", id=first.pk, do="edit", changes={"cron": "0 7 * * *"})
    trial, pause = (
        calls("change_schedule", id=each.pk, do=do)
        for each, do in [(first, "trial"), (other, "pause")]
    )
    model.script(together(edit, trial, pause))

    made = chat.send("Make A 7am and let me see it; pause B")["executions"]

    assert [call["status"] for call in made] == ["awaiting_approval", "failed", "succeeded"]
    assert not first.runs.exists()


def test_a_full_list_still_fits_one_tool_message(
    user, settings, django_assert_max_num_queries, monkeypatch
):
    for number in range(settings.SCHEDULES_PER_USER):
        made = Schedule(user=user, name=f"Report {number}", prompt="?", cron="0 9 * * 1-5")
        made.timezone = user.timezone
        actions.save(made)
        made.runs.create(due_at=made.created_at, status="succeeded")

    listed = json.loads(call_tool(user, "list_schedules").output)["schedules"]

    assert len(listed) == settings.SCHEDULES_PER_USER
    assert all(each["last_run"]["status"] == "succeeded" for each in listed)
    monkeypatch.setattr("scheduling.agent_tools.MAX_LISTED", 12)  # so that each has its days too
    with django_assert_max_num_queries(5):
        assert "may be more" in list_schedules(Context(Execution(), user))["note"]

import json

import pytest
from django.contrib.auth.models import Permission

from scheduling.models import Heartbeat, Schedule
from tests.scheduling.support import at, create, statuses, webhook, work
from tools.delivery.models import Target

PING = {"tool": "echo", "arguments": {"text": "ping"}}
SCHEDULES = "/admin/scheduling/schedule/"


@pytest.fixture
def as_admin(login, make_user):
    return login(make_user("root", is_superuser=True, is_staff=True))


def form(user, /, **fields):
    sound = {"name": "By admin", "user": user.pk, "cron": "0 9 * * *", "timezone": "Asia/Shanghai"}
    return sound | {"call": json.dumps(PING), "alert": "always"} | fields


def test_listing_pausing_and_resuming(user, login, travel):
    url, client = f"/api/schedules/{create(user, action=PING).pk}", login(user)

    [listed] = client.get("/api/schedules/").json()["results"]
    paused, resumed = (client.post(f"{url}/{verb}/").json() for verb in ("pause", "resume"))

    assert (listed["name"], listed["cron"], listed["enabled"]) == ("Daily", "0 9 * * *", True)
    assert listed["next_runs"] == [f"2027-03-0{day}T09:00:00+08:00" for day in (1, 2, 3)]
    assert (paused["enabled"], paused["next_runs"], resumed) == (False, [], listed)


def test_a_double_click_runs_once_and_a_run_can_be_repeated(user, login):
    url, client = f"/api/schedules/{create(user, action=PING).pk}", login(user)

    clicks = [client.post(f"{url}/run/") for _ in range(2)]
    work()
    client.post(f"{url}/run/", {"due_at": clicks[0].json()["due_at"]})

    assert [click.status_code for click in clicks] == [202, 409]
    repeat, first = client.get(f"{url}/runs/").json()["results"]
    assert (repeat["due_at"], repeat["status"], repeat["turn"]) == (first["due_at"], "queued", None)
    assert client.get(f"/api/turns/{first['turn']}/").json()["status"] == "completed"
    assert client.post(f"{url}/run/", {"due_at": "2020-01-01T00:00Z"}).status_code == 404


def test_anothers_schedule_is_not_found(user, make_user, login):
    pk, client = create(user, action=PING).pk, login(make_user("li"))

    replies = [client.post(f"/api/schedules/{pk}/{verb}/") for verb in ("run", "pause", "resume")]
    replies += [client.get(f"/api/schedules/{pk}/runs/"), client.get(f"/schedules/{pk}/")]

    assert {reply.status_code for reply in [*replies, client.delete(f"/api/schedules/{pk}/")]} == {
        404
    }


def test_a_silent_beat_shows_everywhere(as_admin):
    def warnings():
        return [
            not as_admin.get("/api/schedules/health/").json()["beat_alive"],
            "nothing will fire" in as_admin.get("/schedules/").text,
            "beat is down" in as_admin.get(SCHEDULES).text,
        ]

    assert warnings() == [True] * 3
    Heartbeat.record()
    assert warnings() == [False] * 3


def test_an_admin_adds_changes_and_deletes_a_schedule(travel, as_admin, user):
    as_admin.post(f"{SCHEDULES}add/", form(user))
    schedule = Schedule.objects.get()
    as_admin.post(f"{SCHEDULES}{schedule.pk}/change/", form(user, cron="30 8 * * *"))
    assert Schedule.objects.get().next_due_at == at("2027-03-01 08:30")

    as_admin.post(SCHEDULES, {"action": "run_now", "_selected_action": schedule.pk})
    work()

    assert statuses(schedule) == ["succeeded"]
    assert "Every day at 08:30" in as_admin.get(f"{SCHEDULES}{schedule.pk}/change/").text
    run = schedule.runs.get()
    assert str(run.turn_id) in as_admin.get(f"/admin/scheduling/run/{run.pk}/change/").text
    assert "By admin" in as_admin.get(f"/admin/scheduling/run/?schedule={schedule.pk}").text
    as_admin.post(f"{SCHEDULES}{schedule.pk}/delete/", {"post": "yes"})
    assert not Schedule.objects.exists()


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"cron": "0 9 30 2 *"}, "not a valid cron rule"),
        ({"timezone": "Mars/Olympus"}, "is not a time zone"),
        ({"call": "[1]"}, "action is {"),
        ({"key": '"sku"'}, "list of column names"),
        ({"user": ""}, "Choose an owner"),
    ],
)
def test_admin_refuses_bad_input(as_admin, user, fields, complaint):
    assert complaint in as_admin.post(f"{SCHEDULES}add/", form(user, **fields)).text
    assert not Schedule.objects.exists()


def test_an_auditor_cannot_start_anything(user, make_user, login, fire):
    schedule, auditor = create(user, action=PING), make_user("aud", is_staff=True)
    run = fire(schedule)
    auditor.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    client = login(auditor)

    client.post(SCHEDULES, {"action": "run_now", "_selected_action": schedule.pk})
    client.post("/admin/scheduling/run/", {"action": "repeat", "_selected_action": run.pk})

    assert client.get(f"{SCHEDULES}{schedule.pk}/change/").status_code == 200
    assert statuses(schedule) == ["succeeded"]


def test_a_target_is_tested_in_admin_and_its_url_never_shown(as_admin, receiver):
    fields = {"name": "hook", "url": webhook(receiver), "_continue": "test"}

    page = as_admin.post("/admin/delivery/target/add/", fields, follow=True).text

    assert "A test message was delivered" in page and "s3cr3t" not in page
    assert (Target.objects.count(), len(receiver.received)) == (1, 1)

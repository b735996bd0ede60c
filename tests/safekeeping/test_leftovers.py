"""What a restore does with open work. tests/upgrade restores a whole installation."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone
from django_celery_beat.models import ClockedSchedule, IntervalSchedule, PeriodicTask

from conversations import actions, llm
from conversations.agent import loop
from conversations.models import Turn
from opsagent.safekeeping import leftovers
from scheduling import actions as schedules
from scheduling import clock, runs
from scheduling.models import Schedule
from tests.scheduling.support import create, notices, statuses, webhook, work
from tests.support.chat import Chat, call_tool, run_queued, stored_result
from tests.support.model import calls, says
from tools.executor import decisions, recovery
from tools.models import OPEN, Execution


def restore_and_work():
    ended = leftovers.end_all(timezone.now())
    recovery.sweep()
    work()
    assert not Execution.objects.filter(status__in=OPEN).exists()
    return ended


def test_no_write_that_was_open_is_sent_and_each_blocks_its_twin(user, receiver, model):
    def card(tool, order, **changes):
        call = call_tool(user, tool, url=receiver.url, order=order)
        Execution.objects.filter(pk=call.pk).update(**changes)
        return call

    leased = {"lease_token": user.pk, "lease_expires_at": timezone.now()}
    may_be_done = [
        card("refund", "waiting", status="awaiting_approval"),
        card("refund", "queued", status="queued"),
        card("keyed_refund", "running", status="running", **leased),
        card("keyed_refund", "deferred", status="deferred"),
    ]
    not_done = [card("refund", "expired", approval_expires_at=timezone.now())]
    not_done.append(call_tool(user, "add_team", name="Ours"))
    rows = stored_result(user, ["order"], [["a"], ["b"]])
    each = {"url": receiver.url, "order": {"column": "order"}}
    batch = call_tool(user, "for_each_row", result_id=rows, tool="refund", arguments=each)
    chat = Chat(user)
    chat.turn = actions.ask(user, chat.session.pk, "Refund what you like")

    assert restore_and_work() == (6, 1, 0)

    for call in (*may_be_done, *not_done, batch):
        call.refresh_from_db()
    assert {call.status for call in may_be_done} == {"unknown"}
    assert {call.status for call in not_done} == {"cancelled"}
    assert (batch.attachment["unknown"], batch.rows.count()) == (2, 2)
    assert set(decisions.waiting_for(user)) == {*may_be_done, batch}
    for order in ("queued", "b"):
        twin = call_tool(user, "refund", url=receiver.url, order=order)
        assert twin.error["code"] == "earlier_outcome_unknown"
    assert (chat.state()["error"]["code"], model.requests, receiver.received) == (
        "restored",
        [],
        [],
    )

    decisions.settle(user, may_be_done[1], done=False)
    model.script(calls("refund", url=receiver.url, order="queued"), says("Done."))
    actions.retry(user, chat.turn)
    chat.carry_on()
    assert (chat.approve()["status"], len(receiver.received)) == ("completed", 1)


@pytest.fixture
def periodic_tasks():
    yield PeriodicTask.objects
    PeriodicTask.objects.filter(task="company").delete()


def test_no_run_that_was_due_or_under_way_delivers(user, receiver, model, periodic_tasks):
    call_command("add_target", "group", webhook(receiver), "--group", "ops")
    model.respond = lambda request: says("Good morning.")
    sending, answered, queued, overdue, by_beat = (
        create(user, name, prompt="Hello", target="group") for name in "abcde"
    )
    for schedule in (sending, answered):
        schedules.run_now(schedule.pk)
        runs.reconcile()  # which also queues the first one's delivery
        llm.run(loop.drive(Turn.objects.get(status="queued").session_id))
    schedules.run_now(queued.pk)
    before = timezone.now() - timedelta(minutes=5)
    Schedule.objects.filter(pk=overdue.pk).update(next_due_at=before)
    minutely = IntervalSchedule.objects.create(every=1, period="minutes")
    periodic_tasks.create(name="often", task="company", interval=minutely, last_run_at=before)
    for name, time in [("past", before), ("future", before + timedelta(days=1))]:
        once = ClockedSchedule.objects.create(clocked_time=time)
        periodic_tasks.create(name=name, task="company", clocked=once, one_off=True)

    restore_and_work()
    clock.claim(by_beat.pk, before)  # a message that was still in the broker
    work()

    assert (receiver.received, run_queued()) == ([], [])
    assert sending.runs.get().delivery.status == "unknown"
    assert statuses(sending) == statuses(answered) == ["failed"]
    assert {status for s in (queued, overdue, by_beat) for status in statuses(s)} == {"missed"}
    assert all(f"“{name}”" in str(notices(user)) for name in "abcde")
    assert "later actions are on no record" in str(notices(user))
    assert periodic_tasks.get(name="often").last_run_at > before + timedelta(minutes=4)
    assert [task.name for task in periodic_tasks.filter(one_off=True, enabled=True)] == ["future"]

    clock.claim(by_beat.pk, timezone.now())
    work()
    assert len(receiver.received) == 1

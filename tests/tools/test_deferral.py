"""A batch between its slices."""

import json
from datetime import timedelta
from uuid import uuid4

import pytest
import time_machine
from django.utils import timezone

from conversations import actions, llm
from tests.support.chat import stored_result
from tests.support.model import calls, says
from tools.common.jobs import Job
from tools.executor import batches, decisions, recovery, runner
from tools.models import Execution


@pytest.fixture
def prompted(monkeypatch):
    """The ids that workers are asked to execute."""
    ids, send = [], Job.send

    def note(job, *args, **options):
        ids.extend(args if job.queue == "tools" else ())
        send(job, *args, **options)

    monkeypatch.setattr(Job, "send", note)
    return ids


@pytest.fixture
def batch(chat, model, user, receiver, monkeypatch):
    """Ten refunds, after a first slice that did four."""
    monkeypatch.setattr(batches, "SLICE_SECONDS", 0)
    rows = stored_result(user, ["order"], [[f"N{n}"] for n in range(10)])
    arguments = {"url": receiver.url, "order": {"column": "order"}}
    model.script(
        calls("for_each_row", result_id=rows, tool="refund", arguments=arguments), says("Sent.")
    )
    chat.send()
    execution = Execution.objects.get(tool="for_each_row")
    decisions.approve(user, execution)
    return run_slice(execution)


def run_slice(batch):
    llm.run(runner.run(Execution.objects.get(pk=batch.pk)))
    return Execution.objects.get(pk=batch.pk)


def sweep_later(minutes=1):
    with time_machine.travel(timezone.now() + timedelta(minutes=minutes)):
        recovery.sweep()


def test_it_lets_go_of_its_worker_and_asks_for_the_next(prompted, batch, chat, login, receiver):
    assert (batch.status, batch.lease_token, len(receiver.received)) == ("deferred", None, 4)
    assert prompted == [batch.pk, batch.pk]  # on approval, and after the slice
    [shown] = login(chat.user).get("/api/executions/?status=running").json()["results"]
    assert (shown["status"], shown["attachment"]["succeeded"]) == ("running", 4)
    assert chat.state()["status"] == "waiting"

    turn = chat.carry_on()

    assert (turn["answer"], turn["executions"][0]["attempts"]) == ("Sent.", 1)
    assert sorted(sent.json["order"] for sent in receiver.received) == [f"N{n}" for n in range(10)]


def test_a_message_that_comes_twice_starts_one_slice(batch, receiver):
    stale = Execution.objects.get(pk=batch.pk)
    run_slice(batch)
    llm.run(runner.run(stale))
    assert len(receiver.received) == 8


def test_a_lost_message_is_sent_again_however_long_workers_are_away(prompted, batch):
    for days in range(1, 13):
        prompted.clear()
        sweep_later(days * 24 * 60)
        assert prompted == [batch.pk]
    assert Execution.objects.filter(batch=batch, status="queued").count() == 6


def test_it_waits_for_a_dead_workers_row_without_spinning(prompted, batch):
    in_a_minute = timezone.now() + timedelta(seconds=30)
    batch.rows.filter(position=9).update(
        status="running", attempts=1, lease_token=uuid4(), lease_expires_at=in_a_minute
    )
    run_slice(batch)
    prompted.clear()
    assert (run_slice(batch).status, prompted) == ("deferred", [])

    sweep_later()

    assert batch.pk in prompted
    receipt = json.loads(run_slice(batch).output)
    assert (receipt["succeeded"], receipt["unknown"]) == (9, 1)


def test_stop_between_slices_sends_no_more_and_leaves_a_receipt(prompted, batch, chat, receiver):
    prompted.clear()
    actions.stop(chat.turn)
    assert prompted == [batch.pk]

    progress = run_slice(batch).attachment

    assert (progress["succeeded"], progress["cancelled"], len(receiver.received)) == (4, 6, 4)

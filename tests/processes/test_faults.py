"""SIGKILL at each step of a write. FAULT_RUNS=200 gives the figures in docs/architecture.md."""

import os
import random
import threading
import time
from collections import Counter

import pytest
from django.contrib.auth.models import Group

from conversations.models import Turn
from opsagent.celery import app as celery
from tests.support.chat import stored_result
from tests.support.cluster import LEASE_SECONDS, Cluster
from tests.support.model import calls, says
from tests.support.waiting import wait_for
from tools.models import Execution

RUNS = int(os.environ.get("FAULT_RUNS", "4"))
TOOLS = ["refund", "keyed_refund", "add_team"]
# A write is held at the first four. At the last three it is let go just before the kill.
STEPS = ["calling", "card", "effect", "answering", "asking", "approving", "replying"]
FAULTS = [
    ["kill_workers"],
    ["kill_web", "empty_redis"],
    ["kill_web", "kill_workers", "empty_redis"],
    ["kill_web", "kill_workers"],
    ["kill_web"],
    ["kill_workers", "empty_redis"],
]


@pytest.fixture(scope="module")
def cluster(bare_site):
    return Cluster(bare_site)


class Write:
    """One question that leads to one write, as the user, the model and the service see it."""

    def __init__(self, api, url, tool, step):
        self.api, self.url, self.tool, self.step = api, url, tool, step
        self.session, self.turn = api.new_session(), None
        self.reached, self.released = threading.Event(), threading.Event()
        self.keys = []

    def ask(self):
        self.turn = self.api.ask(self.tool, self.session)["id"]

    def approve(self):
        for card in Execution.objects.filter(scope=self.turn, status="awaiting_approval"):
            self.api.post(f"/api/executions/{card.pk}/approve/")

    def model_step(self, request):
        if request.tool_messages:
            step, name = says("It is ", "settled."), "answering"
        else:
            subject = "name" if self.tool == "add_team" else "order"
            step, name = calls(self.tool, url=self.url, **{subject: self.tool}), "calling"
        if name == self.step:
            step.parts.insert(1, self.released)
            self.reached.set()
        return step

    def receive(self, sent):
        self.keys.append(sent.headers["idempotency-key"])
        if self.step in ("effect", "replying"):
            self.reached.set()
            self.released.wait(120)
        return 200, {}

    def is_at_its_step(self):
        if self.step in ("card", "approving"):
            return Execution.objects.filter(scope=self.turn).exists()
        if self.step != "asking":
            self.approve()
        return self.step == "asking" or self.reached.is_set()

    def last_move(self):
        moves = {"asking": self.ask, "approving": self.approve, "replying": self.released.set}
        moves.get(self.step, lambda: None)()

    def effects(self):
        if self.tool == "add_team":
            return Group.objects.filter(name__startswith=self.tool).count()
        return len(set(self.keys) if self.tool == "keyed_refund" else self.keys)


def deliver_everything_again():
    for execution in Execution.objects.all():
        celery.send_task("tools.tasks.execute", [str(execution.pk)], queue="tools")
        celery.send_task("conversations.tasks.drive", [str(execution.thread)], queue="turns")


@pytest.fixture(scope="module")
def tally(pytestconfig):
    yield (outcomes := [])
    statuses = Counter((tool, status) for tool, status, _ in outcomes)
    slowest = max((seconds for *_, seconds in outcomes), default=0) / LEASE_SECONDS
    print(f"\n{dict(statuses)}; slowest recovery {slowest:.2f} lease periods")


@pytest.mark.parametrize("seed", range(RUNS))
def test_no_effect_twice_and_no_question_lost(cluster, user, model, receiver, tally, seed):
    chance, api = random.Random(seed), cluster.site.client(user)
    writes = {tool: Write(api, receiver.url, tool, chance.choice(STEPS)) for tool in TOOLS}
    model.respond = lambda request: writes[request.question.split()[0]].model_step(request)
    receiver.reply = lambda sent: writes[sent.json["order"]].receive(sent)
    for write in writes.values():
        if write.step != "asking":
            write.ask()
    wait_for(lambda: all([write.is_at_its_step() for write in writes.values()]), 90)  # noqa: C419
    deliver_everything_again()

    for write in writes.values():
        write.last_move()
    time.sleep(chance.uniform(0, 0.03))  # not a wait: it moves the kill within the last step
    for fault in FAULTS[seed % len(FAULTS)]:
        getattr(cluster, fault)()
    for write in writes.values():
        write.released.set()
    cluster.restart()
    restarted = time.monotonic()

    def all_ended():
        for write in writes.values():
            write.approve()
        return not Turn.objects.filter(closed=False).exists()

    wait_for(all_ended, 30 * LEASE_SECONDS)
    seconds = time.monotonic() - restarted
    deliver_everything_again()
    for write in writes.values():
        turn = api.wait({"id": write.turn})
        [execution] = turn["executions"]
        answer, _, note = turn["answer"].partition("\n\n⚠ ")
        assert (turn["status"], answer) == ("completed", "It is settled.")
        assert bool(note) == (execution["status"] == "unknown")
        if execution["status"] == "unknown":
            assert (write.tool, write.effects()) in (("refund", 0), ("refund", 1))
        else:
            assert (execution["status"], write.effects()) == ("succeeded", 1)
        tally.append((write.tool, execution["status"], seconds))


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("tool", ["keyed_refund", "refund"])
def test_a_thousand_rows_whose_worker_is_killed_twice(cluster, user, model, receiver, tool):
    api, held, released = cluster.site.client(user), threading.Semaphore(0), threading.Semaphore(0)
    traps = {"N300", "N700"}

    def receive(sent):
        if (order := sent.json["order"]) in traps:
            traps.remove(order)
            held.release()
            released.acquire(timeout=120)
        return 200, {}

    receiver.reply = receive
    rows = stored_result(user, ["order"], [[f"N{number}"] for number in range(1000)])
    arguments = {"url": receiver.url, "order": {"column": "order"}}
    model.script(
        calls("for_each_row", result_id=rows, tool=tool, arguments=arguments), says("Sent.")
    )
    turn = api.wait(api.ask("Refund them all"), "waiting")
    batch = turn["executions"][0]["execution_id"]
    api.post(f"/api/executions/{batch}/approve/")
    for _ in range(2):
        assert held.acquire(timeout=120)
        cluster.kill_workers()
        released.release()
        cluster.restart()

    assert api.wait(turn, seconds=120)["status"] == "completed"
    children = Execution.objects.filter(batch=batch)
    status = {child.arguments["order"]: child.status for child in children}
    sent = [(sent.json["order"], sent.headers["idempotency-key"]) for sent in receiver.received]
    if tool == "keyed_refund":
        assert len(set(sent)) == len(dict(sent)) == 1000
        assert set(status.values()) == {"succeeded"}
    else:
        assert len(sent) == len(dict(sent))
        assert status["N300"] == status["N700"] == "unknown"
        assert set(status.values()) == {"succeeded", "unknown"}
        assert all(order in dict(sent) for order in status if status[order] == "succeeded")
        assert model.requests[-1].result["unknown"] == Counter(status.values())["unknown"] <= 8

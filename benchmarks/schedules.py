"""Schedules under load, on real PostgreSQL, Redis, beat, a worker and a web process.

python -m benchmarks.schedules [--idle 10000] [--lone 10] [--burst 1000]
"""

import argparse
import os
import sqlite3
import statistics
import tempfile
import time
from collections import Counter
from datetime import timedelta
from io import StringIO
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # starts throwaway servers
django.setup()

from django.conf import settings  # noqa: E402
from django.contrib.auth.models import Group  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.db import connection  # noqa: E402
from django.test.utils import CaptureQueriesContext  # noqa: E402
from django.utils import timezone  # noqa: E402

from opsagent.accounts.models import User  # noqa: E402
from scheduling import tasks  # noqa: E402
from scheduling.models import UNFINISHED, Heartbeat, Run, Schedule  # noqa: E402
from tests.support.model import calls, says  # noqa: E402
from tests.support.receiver import Receiver  # noqa: E402
from tests.support.site import Site  # noqa: E402
from tests.support.waiting import wait_for  # noqa: E402
from tools.delivery.models import Target  # noqa: E402

SQL = "SELECT channel, sum(amount) AS sales FROM orders GROUP BY channel"
OWNERS = 200


def set_up(folder, receiver):
    call_command("migrate", verbosity=0)
    with sqlite3.connect(folder / "shop.db") as shop:
        shop.execute("CREATE TABLE orders (channel TEXT, amount REAL)")
        shop.executemany(
            "INSERT INTO orders VALUES (?, ?)", [(f"c{n % 5}", n) for n in range(1000)]
        )
    granted = {"group": ["ops"], "stdout": StringIO()}
    call_command("add_source", "shop", f"sqlite:///{folder}/shop.db", **granted)
    call_command("add_target", "hook", receiver.url.replace("http", "json"), **granted)
    owners = User.objects.bulk_create(User(username=f"owner{n}") for n in range(OWNERS))
    Group.objects.get(name="ops").user_set.set(owners)
    return owners


def add_schedules(owners, count, due_at):
    """Daily reports: one query, delivered to a webhook with its spreadsheet."""
    report = {
        "call": {"tool": "run_sql", "arguments": {"sql": SQL}},
        "cron": f"{due_at.minute} {due_at.hour} * * *",
        "timezone": "UTC",
        "next_due_at": due_at,
        "target": Target.objects.get(),
        "approved": {"by": "benchmark", "level": "self"},
    }
    made = (Schedule(user=owners[n % OWNERS], name=f"Report {n}", **report) for n in range(count))
    return Schedule.objects.bulk_create(made, batch_size=1000)


def idle_tick():
    with CaptureQueriesContext(connection) as queries:
        tasks.tick()
    timings = []
    for _ in range(21):
        began = time.perf_counter()
        tasks.tick()
        timings.append(time.perf_counter() - began)
    total, milliseconds = Schedule.objects.count(), statistics.median(timings) * 1000
    print(f"Idle tick, {total:,} schedules: {len(queries)} queries, {milliseconds:.1f} ms")


def lone_runs(owners, count):
    """Each falls due at a different point of beat's three-second cycle."""
    runs = []
    for number in range(count):
        due_at = timezone.now() + timedelta(seconds=3 * number / count)
        [schedule] = add_schedules(owners, 1, due_at)
        runs.append(wait_for(schedule.runs.filter(status="succeeded").first, 120, "a lone run"))
    for what, field in [("started", "started_at"), ("delivered", "finished_at")]:
        late = [(getattr(run, field) - run.due_at).total_seconds() for run in runs]
        print(f"Lone run {what} after its due time: {spread(late)}")


def burst(owners, count, client, receiver):
    calm = [chat_turn(client) for _ in range(23)][3:]
    receiver.received.clear()
    due_at = timezone.now()
    add_schedules(owners, count, due_at)
    runs, busy = Run.objects.filter(due_at=due_at), []
    while runs.exclude(status__in=UNFINISHED).count() < count:
        busy.append(chat_turn(client))
        time.sleep(0.5)
    seconds = (runs.latest("finished_at").finished_at - due_at).total_seconds()
    ended = dict(Counter(runs.values_list("status", flat=True)))
    titles = {each.json["title"] for each in receiver.received}
    print(f"{count:,} due at once: {ended} in {seconds:.0f} s")
    print(f"Deliveries: {len(receiver.received):,}, of which {len(titles):,} distinct")
    print(f"Chat turn with one query, before: {spread(calm)}")
    print(f"Chat turn with one query, meanwhile: {spread(busy)}")


def chat_turn(client):
    with client.socket() as socket:
        began = time.perf_counter()
        socket.ask("Sales by channel?")
        socket.until("answer")
        return time.perf_counter() - began


def spread(seconds):
    return (
        f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s of {len(seconds)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in [("--idle", 10_000), ("--lone", 10), ("--burst", 1000)]:
        parser.add_argument(name, type=int, default=default)
    sizes = parser.parse_args()
    settings.MODEL_SERVER.respond = lambda request: (
        says("See the table.") if request.tool_messages else calls("run_sql", sql=SQL)
    )
    with tempfile.TemporaryDirectory() as folder, Receiver() as receiver, Site(folder) as site:
        owners = set_up(Path(folder), receiver)
        Heartbeat.record()
        idle_tick()
        add_schedules(owners, sizes.idle, timezone.now() + timedelta(hours=12))
        idle_tick()
        Heartbeat.objects.all().delete()
        site.start("beat")
        site.start("worker")
        site.serve()
        wait_for(Heartbeat.is_alive, 120, "beat")
        lone_runs(owners, sizes.lone)
        burst(owners, sizes.burst, site.client(owners[0]), receiver)


if __name__ == "__main__":
    main()

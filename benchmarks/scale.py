"""Many sockets at once, and much stored history."""

import asyncio
import os
import resource
from statistics import median

import psutil
import psycopg

from benchmarks.contenders import Api, Installation, Page, interleaved
from benchmarks.fast_model import PIECES
from benchmarks.rig import Rig, cpu_seconds, report

STREAMS, PAUSE = 200, 0.05
POOL_SIZE = 20  # the default
ROWS_PER_TURN = 6  # messages

# Copies of the stored rows, under new ids, as if they had been written over the past year.
COPY = """
INSERT INTO {table}
SELECT (jsonb_populate_record(original, jsonb_build_object({changes}))).*
FROM {table} AS original, generate_series(1, {copies}) AS n
"""
SESSION, TURN = "md5('s' || n / 10)::uuid", "md5('t' || n)::uuid"
THEN = "now() - interval '2 days' - n * interval '3 minutes'"


async def crowd(rig: Rig) -> None:
    ours = Installation(rig)
    page, idlers, web = Page(ours), Page(ours), psutil.Process(ours.web.pid)
    idle = [await idlers.open_socket() for _ in range(2000)]
    generators = [os.getpid(), rig.model.pid]
    memory = connections = 0
    for kind, name in (("talk", "with no tool"), ("calls", "each after a round of tools")):
        await page.prepare(STREAMS)
        generated = cpu_seconds(generators)
        load = asyncio.create_task(page.measure(STREAMS, PAUSE, kind))  # which checks every text
        while not load.done():
            memory = max(memory, web.memory_info().rss)
            await asyncio.wait([load], timeout=1)
        sample, length = load.result(), len(PIECES) * PAUSE
        report(
            f"{STREAMS} streams of {length:.0f} s on the page's socket, {name}",
            f"{sample.seconds / length:.2f}× from the questions to the last end; first pieces "
            f"after {median(sample.first_pieces):.1f} s; CPU {sample.cpu_seconds:.1f} s, and the "
            f"load generator's {cpu_seconds(generators) - generated:.1f} s",
            "≤ 1.3×",
            sample.seconds <= 1.3 * length,
        )
        # Only now, as listing 2,200 sockets holds the clients up. A pool keeps what it has opened.
        ports = [c.raddr.port for c in web.net_connections() if c.raddr]
        connections = max(connections, ports.count(rig.postgres.port))
    for socket in idle:
        await (await socket.ping())
    errors = ours.site.log.count('"level": "error"')
    report(
        "That crowd, beside 2,000 idle sockets",
        f"{errors} errors, every text whole, {memory / 1e6:.0f} MB, {connections} connections",
        f"no error, web process < 500 MB, ≤ {POOL_SIZE} connections",
        not errors and memory < 500e6 and connections <= POOL_SIZE,
    )
    await asyncio.gather(*(socket.close() for socket in idle))


async def history(rig: Rig) -> None:
    # One person each, so that all that is stored is the asker's own.
    small, large = (Api(Installation(rig, people=1)) for _ in range(2))
    for ours, messages in ((small, 1_000), (large, 1_000_000)):
        await ours.ask(1, 1, "0 calls")
        fill(ours.installation.site.environment["DATABASE_URL"], messages // ROWS_PER_TURN + 1)
    await interleaved([small, large], 5)
    few, many = (median(s.seconds for s in each) for each in await interleaved([small, large], 30))
    figure = f"{many / few:.2f}× ({many * 1000:.0f} ms against {few * 1000:.0f})"
    report("A million stored messages against a thousand", figure, "≤ 1.2×", many <= 1.2 * few)


def fill(url: str, turns: int) -> None:
    serial = "'id', 1000 + n * 10 + mod(original.id, 10)"
    copies = {
        "conversations_session": ("'id', md5('s' || n - 1)::uuid", turns // 10 + 1),
        "conversations_turn": (
            f"'id', {TURN}, 'session_id', {SESSION}, 'number', n, 'client_id', n, "
            f"'created_at', {THEN}, 'changed_at', {THEN}",
            turns,
        ),
        "conversations_message": (
            f"{serial}, 'turn_id', {TURN}, 'content', left(original.content, 200)",
            turns,
        ),
        "conversations_modelcall": (
            f"{serial}, 'turn_id', {TURN}, 'created_at', {THEN}, 'reply', null",
            turns,
        ),
        "tools_execution": (
            f"'execution_id', gen_random_uuid(), 'scope', {TURN}, 'thread', {SESSION}, "
            f"'created_at', {THEN}, 'finished_at', {THEN}",
            turns,
        ),
    }
    with psycopg.connect(url, autocommit=True) as database:
        for table, (changes, count) in copies.items():
            database.execute(COPY.format(table=table, changes=changes, copies=count))
        database.execute("VACUUM ANALYZE")
        database.execute("CHECKPOINT")


def allow_many_sockets() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 16_384), most))


if __name__ == "__main__":
    allow_many_sockets()
    for measure in (crowd, history):
        with Rig() as rig:
            asyncio.run(measure(rig))

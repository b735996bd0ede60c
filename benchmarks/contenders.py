"""Those who take the standard turn, and how one batch of turns is measured."""

import asyncio
import json
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

import psutil
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.fast_model import ANSWER, CITED
from benchmarks.rig import Rig, cpu_seconds
from tests.support.site import Client

SETTLE_SECONDS = 0.1  # what a turn leaves for later, such as its relay to Redis, counts too
SIGN_IN = """
from django.test import Client
for number in range(%d):
    user, client = User.objects.create_user(f"person{number}"), Client()
    user.groups.add(Group.objects.get_or_create(name="ops")[0])
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    print(Token.issue(user), client.cookies.output(attrs=[], header="").strip())
"""


class Person(NamedTuple):
    api: Client
    cookie: str


@dataclass
class Sample:
    seconds: float
    cpu_seconds: float
    first_pieces: list[float]


class Contender(ABC):
    @abstractmethod
    def pids(self) -> list[int]: ...

    @abstractmethod
    async def ask(self, new_sessions: int, at_once: int, question: str) -> list[float]:
        """In each new session, or else in the latest. Gives the seconds to each first piece."""

    async def prepare(self, sessions: int) -> None:
        """The turn that counts is the third of its session."""
        await self.ask(sessions, 10, "0 calls")
        await self.ask(0, 10, "0 calls")
        await asyncio.sleep(SETTLE_SECONDS)

    async def measure(self, at_once: int = 1, delay: float = 0, kind: str = "calls") -> Sample:
        pids = self.pids()
        cpu, started = cpu_seconds(pids), time.perf_counter()
        firsts = await self.ask(0, at_once, f"{delay} {kind}")
        seconds = time.perf_counter() - started
        await asyncio.sleep(SETTLE_SECONDS)
        return Sample(seconds, cpu_seconds(pids) - cpu, firsts)


async def interleaved(
    contenders: list[Contender], rounds: int, sessions: int = 1, **load: float | str
) -> list[list[Sample]]:
    """Each contender's samples. They take turns, so that drift hits them alike."""
    samples: list[list[Sample]] = [[] for _ in contenders]
    for _ in range(rounds):
        for each, own in zip(contenders, samples, strict=True):
            await each.prepare(sessions)
            own.append(await each.measure(**load))  # type: ignore[arg-type]
    return samples


class Rival(Contender):
    def __init__(self, rig: Rig, name: str) -> None:
        database = rig.postgres.new_database()
        self.process = rig.child("benchmarks.rivals", name, rig.model_url, database)

    def pids(self) -> list[int]:
        return [self.process.pid]

    async def ask(self, new_sessions: int, at_once: int, question: str) -> list[float]:
        assert self.process.stdin and self.process.stdout
        print(json.dumps([new_sessions, at_once, question]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


class Installation:
    """A web process, a worker and beat. Its people take the sessions in turn."""

    def __init__(self, rig: Rig, people: int = 200) -> None:
        self.site = site = rig.site(people, OPSAGENT_APPS="benchmarks")
        site.manage("migrate")
        site.worker(concurrency=8)
        site.start("beat")
        self.web = site.serve()
        signed_in = site.manage("shell", "--verbosity", "0", "--command", SIGN_IN % people).stdout
        keys = map(str.split, signed_in.splitlines())
        self.people = [Person(Client(site.port, token), cookie) for token, cookie in keys]
        for person in self.people:  # or each would add an idle connection to what is measured
            person.api.http.headers["Connection"] = "close"
        site.manage("set_tool", "sales", "--group", "ops")

    def processes(self) -> list[psutil.Process]:
        parents = [psutil.Process(process.pid) for process in self.site.processes]
        return parents + [child for parent in parents for child in parent.children()]


class Api(Contender):
    """opsagent, on the socket that programs use."""

    path = "sessions"

    def __init__(self, installation: Installation) -> None:
        self.installation = installation
        self.people = cycle(installation.people)
        self.sockets: list[ClientConnection] = []

    def pids(self) -> list[int]:
        return [process.pid for process in self.installation.processes()]

    def headers(self, person: Person) -> dict[str, str]:
        return person.api.headers

    async def open_socket(self) -> ClientConnection:
        person = next(self.people)
        address = f"ws://127.0.0.1:{person.api.port}/ws/{self.path}/{person.api.new_session()}/"
        socket = await connect(
            address, additional_headers=self.headers(person), proxy=None, ping_interval=None
        )
        await socket.recv()  # the snapshot
        return socket

    async def ask(self, new_sessions: int, at_once: int, question: str) -> list[float]:
        if new_sessions:
            await asyncio.gather(*(socket.close() for socket in self.sockets))
            self.sockets = [await self.open_socket() for _ in range(new_sessions)]
        slots = asyncio.Semaphore(at_once)

        async def turn(socket: ClientConnection) -> float:
            async with slots:
                started = time.perf_counter()
                await socket.send(json.dumps({"type": "ask", "text": question}))
                return await self.follow(socket) - started

        return await asyncio.gather(*map(turn, self.sockets))

    async def follow(self, socket: ClientConnection) -> float:
        """To the turn's end, which it checks. Says when the first piece came."""
        first, draft = 0.0, ""
        while (frame := json.loads(await socket.recv()))["type"] != "done":
            assert frame["type"] not in ("error", "checking"), frame
            if frame["type"] == "text":
                first = first or time.perf_counter()
                draft = draft[: frame["offset"]] + frame["content"]
        turn = frame["content"]
        assert draft.strip() == turn["answer"] == ANSWER
        assert [figure["text"] for figure in turn["figures"] if figure["supported"]] == [*CITED]
        assert all(execution["status"] == "succeeded" for execution in turn["executions"])
        return first


class Page(Api):
    """opsagent, on the socket that sends a signed-in browser its HTML."""

    path = "page"

    def headers(self, person: Person) -> dict[str, str]:
        return {"Cookie": person.cookie, "Origin": self.installation.site.url}

    async def follow(self, socket: ClientConnection) -> float:
        first, closed, shown = 0.0, "", ""
        while True:
            frame = json.loads(await socket.recv())
            kind, content = frame["type"], frame["content"]
            assert kind != "error", frame
            if kind == "text":
                first = first or time.perf_counter()
                closed = ("" if content["restart"] else closed) + content["closed"]
                shown = closed + content["open"]
            elif kind == "turn" and 'data-stamp="0 True"' in content:  # closed
                break
        assert shown.replace("<p>", "").replace("</p>", "\n").strip() == ANSWER, shown
        assert content.count('class="figure"') == len(CITED)
        return first

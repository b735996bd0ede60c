"""One per process: carries a turn's events to the sockets that watch its session.

Sockets in this process get them directly, and other processes through the channel layer, if there
is one. That only makes things prompt: a web process also polls the database for changed turns.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from contextvars import Context
from datetime import datetime, timedelta
from functools import partial
from itertools import chain
from typing import Any, Protocol
from uuid import UUID, uuid4

import structlog
from channels.layers import get_channel_layer
from django.utils import timezone

from conversations.models import Turn, TurnStatus
from conversations.presenting import turns_for_owner
from tools.common.threads import in_database
from tools.common.users import User

log = structlog.get_logger()

Event = dict[str, Any]
Operation = Callable[[Any], Awaitable[None]]  # on the channel layer

RELAY_SECONDS = 0.08  # events for other processes gather for this long, then go as one message
POLL_SECONDS = 0.25
# A change is stamped before it commits, and perhaps by another machine's clock.
POLL_OVERLAP = timedelta(seconds=5)
MAX_UNSENT = 10_000
EVERY_PROCESS = "everyone"
RECHECK: Event = {"type": "recheck"}  # the socket's user may have lost access


class Watcher(Protocol):
    user: User

    def deliver(self, event: Event) -> None: ...
    def is_up_to_date(self, turn: str, changed_at: str) -> bool: ...


class Hub:
    def __init__(self) -> None:
        self.serving = False
        self.loop: asyncio.AbstractEventLoop | None = None
        self.name = self.channel = ""
        self.starting = threading.Lock()
        self.watchers: dict[str, set[Watcher]] = {}
        self.drivers: dict[str, Callable[[], object]] = {}
        self.outbox: asyncio.Queue[Operation] = asyncio.Queue(MAX_UNSENT)
        self.unsent: dict[str, list[Event]] = {}  # by group
        self.relays = False
        self.tasks: set[asyncio.Task[None]] = set()

    def start(self) -> None:
        """Make this a web process's hub, on the running loop."""
        if not self.serving:
            self.serving = True
            self._attach(asyncio.get_running_loop())
            self._spawn(self._poll_forever())

    def publish(self, session_id: UUID, event: Event) -> None:
        """From any thread."""
        if self.serving or get_channel_layer():
            self._soon(self._publish, str(session_id), event)

    def interrupt(self, turn_id: UUID) -> None:
        """Have the turn's driver, wherever it is, stop now rather than at its next renewal."""
        self._soon(self._publish, EVERY_PROCESS, {"type": "interrupt", "turn": str(turn_id)})

    def recheck(self, user_id: int) -> None:
        """Have the user's sockets, in every process, check that they are still signed in."""
        self._soon(self._publish, EVERY_PROCESS, RECHECK | {"user": user_id})

    def drive(self, session_id: UUID, new: Turn | None = None) -> None:
        """Drive the session's next turn here, as a task that no socket owns."""
        from conversations.turns.driver import drive  # which publishes through this module

        self._soon(lambda: self._spawn(drive(session_id, new)))

    @contextmanager
    def driving(self, turn_id: UUID) -> Iterator[asyncio.Event]:
        interrupt, loop = asyncio.Event(), asyncio.get_running_loop()
        self.drivers[str(turn_id)] = mine = lambda: loop.call_soon_threadsafe(interrupt.set)
        try:
            yield interrupt
        finally:
            if self.drivers.get(str(turn_id)) is mine:
                del self.drivers[str(turn_id)]

    def watch(self, session_id: UUID, watcher: Watcher) -> None:
        group = str(session_id)
        if group not in self.watchers:
            self._relay(lambda layer: layer.group_add(group, self.channel))
        self.watchers.setdefault(group, set()).add(watcher)

    def unwatch(self, session_id: UUID, watcher: Watcher) -> None:
        group = str(session_id)
        self.watchers.get(group, set()).discard(watcher)
        if group in self.watchers and not self.watchers[group]:
            del self.watchers[group]
            self._relay(lambda layer: layer.group_discard(group, self.channel))

    def _publish(self, group: str, event: Event) -> None:
        self._deliver(group, event)
        if self.relays and not self.outbox.full():
            if group not in self.unsent:
                self._relay(partial(self._send, group))
            self.unsent.setdefault(group, []).append(event)

    def _deliver(self, group: str, event: Event) -> None:
        if event["type"] == "interrupt":
            if interrupt := self.drivers.get(event["turn"]):
                interrupt()
        elif event["type"] == "recheck":
            for watcher in chain.from_iterable(self.watchers.values()):
                if watcher.user.pk == event["user"]:
                    watcher.deliver(RECHECK)
        else:
            for watcher in self.watchers.get(group, ()):
                watcher.deliver(event)

    # The channel layer

    def _relay(self, operation: Operation) -> None:
        if self.relays and not self.outbox.full():
            self.outbox.put_nowait(operation)

    async def _send(self, group: str, layer: Any) -> None:
        message = {"origin": self.name, "group": group, "events": self.unsent.pop(group)}
        await layer.group_send(group, message)

    async def _relay_forever(self, layer: Any) -> None:
        while True:
            try:
                if self.serving and not self.channel:
                    self.channel = await layer.new_channel()
                    self._spawn(self._receive_forever(layer))
                    await layer.group_add(EVERY_PROCESS, self.channel)
                was_idle = self.outbox.empty()
                operation = await self.outbox.get()
                if was_idle:
                    await asyncio.sleep(RELAY_SECONDS)
                await operation(layer)
            except Exception as error:
                log.warning("channel layer unreachable", error=repr(error))
                await asyncio.sleep(1)

    async def _receive_forever(self, layer: Any) -> None:
        while True:
            message = await layer.receive(self.channel)
            if message["origin"] != self.name:
                for event in message["events"]:
                    self._deliver(message["group"], event)

    # The database

    async def _poll_forever(self) -> None:
        since, handled = timezone.now(), dict[UUID, datetime]()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            try:
                started = timezone.now()
                handled = await self._poll(since - POLL_OVERLAP, handled)
                since = started
            except Exception as error:
                log.warning("poll failed", error=repr(error))

    async def _poll(self, since: datetime, handled: dict[UUID, datetime]) -> dict[UUID, datetime]:
        fields = ("pk", "session", "changed_at", "status", "unattended", "stop_requested")
        changed = Turn.objects.filter(changed_at__gte=since).values_list(*fields)
        handled_now, lagging = {}, []
        for pk, session, changed_at, status, unattended, stop in await in_database(list, changed):
            if interrupt := self.drivers.get(str(pk)):  # its events reach us directly
                if stop:
                    interrupt()
                continue
            handled_now[pk] = changed_at
            if handled.get(pk) == changed_at:
                continue
            if status == TurnStatus.QUEUED and not unattended:
                self.drive(session)
            watchers = self.watchers.get(str(session), ())
            if not all(w.is_up_to_date(str(pk), changed_at.isoformat()) for w in watchers):
                lagging.append(pk)
        if lagging:
            turns = Turn.objects.filter(pk__in=lagging).order_by("number")
            for state in await in_database(lambda: turns_for_owner(list(turns))):
                self._deliver(
                    state["session"], {"type": "turn", "turn": state["id"], "state": state}
                )
        return handled_now

    # The loop that all of the above runs on

    def _soon(self, callback: Callable[..., object], *args: object) -> None:
        with self.starting:
            if self.loop is None:  # a worker or a command: it gets a loop just for relaying
                self._attach(loop := asyncio.new_event_loop())
                threading.Thread(target=loop.run_forever, name="hub", daemon=True).start()
        assert self.loop is not None
        self.loop.call_soon_threadsafe(callback, *args)

    def _attach(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop, self.name = loop, uuid4().hex
        if layer := get_channel_layer():
            self.relays = True
            loop.call_soon_threadsafe(lambda: self._spawn(self._relay_forever(layer)))

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        # A fresh context: the task must not inherit the language or trace id of whoever woke it.
        task = asyncio.create_task(work, context=Context())
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)


hub = Hub()

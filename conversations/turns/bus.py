"""One per process: carries events to listeners here, and through the channel layer to others."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import Context
from functools import partial
from typing import Any
from uuid import UUID, uuid4

import structlog
from channels.layers import get_channel_layer

from conversations.turns.events import Broadcast, Event, SessionEvent

log = structlog.get_logger()

Operation = Callable[[Any], Awaitable[None]]  # on the channel layer

RELAY_SECONDS = 0.08  # events for other processes gather for this long, then go as one message
MAX_UNSENT = 10_000
EVERY_PROCESS = "everyone"  # a group; the others are sessions' ids


class Bus:
    def __init__(self) -> None:
        self.serving = False
        self.loop: asyncio.AbstractEventLoop | None = None
        self.name = self.channel = ""
        self.starting = threading.Lock()
        self.listeners: list[Callable[[str, Event], None]] = []  # called on the bus's loop
        self.outbox: asyncio.Queue[Operation] = asyncio.Queue(MAX_UNSENT)
        self.unsent: dict[str, list[Event]] = {}  # by group
        self.relays = False
        self.tasks: set[asyncio.Task[None]] = set()

    def start(self) -> None:
        """On a web process's running loop. Other processes only send."""
        self.serving = True
        self._attach(asyncio.get_running_loop())

    def publish(self, session_id: UUID, event: SessionEvent) -> None:
        """From any thread."""
        if self.serving or get_channel_layer():
            self.soon(self._publish, str(session_id), event)

    def broadcast(self, event: Broadcast) -> None:
        self.soon(self._publish, EVERY_PROCESS, event)

    def join(self, group: str) -> None:
        self._relay(lambda layer: layer.group_add(group, self.channel))

    def leave(self, group: str) -> None:
        self._relay(lambda layer: layer.group_discard(group, self.channel))

    def _publish(self, group: str, event: Event) -> None:
        self._deliver(group, event)
        if self.relays and not self.outbox.full():
            if group not in self.unsent:
                self._relay(partial(self._send, group))
            self.unsent.setdefault(group, []).append(event)

    def _deliver(self, group: str, event: Event) -> None:
        for listener in self.listeners:
            listener(group, event)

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
                    self.spawn(self._receive_forever(layer))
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

    # The loop that all of the above runs on

    def soon(self, callback: Callable[..., object], *args: object) -> None:
        with self.starting:
            if self.loop is None:  # a worker or a command: it gets a loop just for relaying
                self._attach(loop := asyncio.new_event_loop())
                threading.Thread(target=loop.run_forever, name="bus", daemon=True).start()
        assert self.loop is not None
        self.loop.call_soon_threadsafe(callback, *args)

    def _attach(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop, self.name = loop, uuid4().hex
        if layer := get_channel_layer():
            self.relays = True
            loop.call_soon_threadsafe(lambda: self.spawn(self._relay_forever(layer)))

    def spawn(self, work: Coroutine[None, None, None]) -> None:
        # A fresh context: the task must not inherit the language or trace id of whoever woke it.
        task = asyncio.create_task(work, context=Context())
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)


bus = Bus()

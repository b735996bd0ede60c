"""One per process: carries events to listeners here, and through the channel layer to others."""

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine
from contextvars import Context
from typing import Any
from uuid import UUID, uuid4

import structlog
from channels.layers import get_channel_layer

from conversations.turns.events import Broadcast, Event, SessionEvent

log = structlog.get_logger()

RELAY_SECONDS = 0.08  # events for other processes gather for this long, then go as one message
GREETING_SECONDS = 5  # web processes greet one another, and one that is alone relays nothing
MAX_UNSENT = 10_000
# The one group. A message for each session would cost more than skipping the others' events does.
WEB_PROCESSES = "web"


class Bus:
    def __init__(self) -> None:
        self.serving = False
        self.loop: asyncio.AbstractEventLoop | None = None
        self.name = ""
        self.starting = threading.Lock()
        self.listeners: list[Callable[[str, Event], None]] = []  # called on the bus's loop
        self.outbox: asyncio.Queue[tuple[str, Event] | None] = asyncio.Queue(MAX_UNSENT)
        self.relays = False
        self.has_company_until = self.heard_events_at = 0.0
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
        self.soon(self._publish, "", event)

    def _publish(self, session: str, event: Event) -> None:
        self._deliver(session, event)
        is_wanted = not (session and self._is_alone())  # a broadcast is rare, and always goes
        if self.relays and is_wanted and not self.outbox.full():
            self.outbox.put_nowait((session, event))

    def _deliver(self, session: str, event: Event) -> None:
        for listener in self.listeners:
            listener(session, event)

    # The channel layer

    def is_quiet(self) -> bool:
        """No other process has lately told of anything, though it could have."""
        return self.relays and time.monotonic() > self.heard_events_at + GREETING_SECONDS

    def _is_alone(self) -> bool:
        return self.serving and time.monotonic() > self.has_company_until

    async def _relay_forever(self, layer: Any) -> None:
        channel, events = "", list[tuple[str, Event]]()
        while True:
            try:
                if self.serving and not channel:
                    channel = await layer.new_channel()
                    self.spawn(self._receive_forever(layer, channel))
                if channel:
                    await layer.group_add(WEB_PROCESSES, channel)
                if channel or events:
                    message = {"origin": self.name, "serving": self.serving, "events": events}
                    await layer.group_send(WEB_PROCESSES, message | {"alone": self._is_alone()})
            except Exception as error:
                log.warning("channel layer unreachable", error=repr(error))
                await asyncio.sleep(1)
            events = await self._gathered()

    async def _gathered(self) -> list[tuple[str, Event]]:
        """None at all when it is time for a greeting."""
        try:
            async with asyncio.timeout(GREETING_SECONDS):
                items = [await self.outbox.get()]
        except TimeoutError:
            return []
        await asyncio.sleep(RELAY_SECONDS)
        items += [self.outbox.get_nowait() for _ in range(self.outbox.qsize())]
        return [item for item in items if item]

    async def _receive_forever(self, layer: Any, channel: str) -> None:
        while True:
            message = await layer.receive(channel)
            if message["origin"] == self.name:
                continue
            for session, event in message["events"]:
                self.heard_events_at = time.monotonic()
                self._deliver(session, event)
            if message["serving"]:
                self.has_company_until = time.monotonic() + 3 * GREETING_SECONDS
                if message["alone"] and self.outbox.empty():
                    self.outbox.put_nowait(None)  # greet it back

    # The loop that all of the above runs on

    def soon(self, callback: Callable[..., object], *args: object) -> None:
        with self.starting:
            if self.loop is None:  # a worker or a command: it gets a loop just for relaying
                self._attach(loop := asyncio.new_event_loop())
                threading.Thread(target=loop.run_forever, name="bus", daemon=True).start()
        assert self.loop is not None
        is_here = asyncio._get_running_loop() is self.loop  # then it needs no waking
        (self.loop.call_soon if is_here else self.loop.call_soon_threadsafe)(callback, *args)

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

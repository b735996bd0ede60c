"""One per process: has turns driven, here or by a worker, and brings Stop to their drivers."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from contextvars import Context
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

import structlog
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.models import UNATTENDED, Turn, TurnStatus
from conversations.turns.bus import bus
from conversations.turns.events import Event
from tools.common.commits import EarlyHook
from tools.common.jobs import Job
from tools.common.statements import compiled
from tools.common.threads import in_database

log = structlog.get_logger()


class Change(NamedTuple):
    """Of a turn. A crowd makes hundreds for each poll, which would be costly as models."""

    turn: UUID
    session: UUID
    changed_at: datetime
    status: str
    origin: str
    stop_requested: bool


Drive = Callable[[UUID], Coroutine[None, None, None]]
Begin = Callable[[Turn], Coroutine[None, None, None]]
CatchUp = Callable[[list[Change]], Awaitable[None]]  # with those made elsewhere

DRIVE = Job("conversations.tasks.drive", queue="turns")

POLL_SECONDS, QUIET_POLL = 0.25, timedelta(seconds=1)
# A change is stamped before it commits, and perhaps by another machine's clock.
POLL_OVERLAP = timedelta(seconds=5)


class Dispatcher:
    _begin: Begin

    def __init__(self) -> None:
        self.drive: Drive | None = None  # in a web process
        self.interrupts: dict[str, Callable[[], object]] = {}  # of the turns driven here
        bus.listeners.append(self._hear)

    def start(self, drive: Drive, begin: Begin, catch_up: CatchUp) -> None:
        """Make this a web process, on the running loop. It polls for whatever the bus loses."""
        if self.drive is None:
            self.drive, self._begin = drive, begin
            bus.start()
            bus.spawn(self._poll_forever(catch_up))

    def drives_here(self, turn: Turn) -> bool:
        return self.drive is not None and turn.attended

    def wake(self, turn: Turn) -> None:
        """After the commit, have somebody drive the next turn of this one's session."""
        if self.drives_here(turn):
            transaction.on_commit(lambda: self._spawn(turn.session_id))
        else:
            # A web process streams best, and notices a queued question within the head start.
            DRIVE.send(turn.session_id, countdown=1 if turn.attended else None)

    def begin(self, leased: Turn) -> None:
        """After the commit, drive a turn that was stored with this process's lease."""
        begin = EarlyHook(
            lambda: Context().run(self._begin, leased), lambda rest: bus.soon(bus.spawn, rest)
        )
        transaction.on_commit(begin, robust=True)  # the question stands, and the sweeper finds it

    def interrupt(self, turn_id: UUID) -> None:
        """After the commit, stop the turn's driver now rather than at its next renewal."""
        transaction.on_commit(lambda: bus.broadcast({"type": "stop", "turn": str(turn_id)}))

    @contextmanager
    def driving(self, turn_id: UUID) -> Iterator[asyncio.Event]:
        interrupt, loop = asyncio.Event(), asyncio.get_running_loop()
        self.interrupts[str(turn_id)] = mine = lambda: loop.call_soon_threadsafe(interrupt.set)
        try:
            yield interrupt
        finally:
            if self.interrupts.get(str(turn_id)) is mine:  # a retry may have replaced us
                del self.interrupts[str(turn_id)]

    def _spawn(self, session_id: UUID) -> None:
        """As a task that no socket owns."""
        if drive := self.drive:
            bus.soon(lambda: bus.spawn(drive(session_id)))

    def _hear(self, session: str, event: Event) -> None:
        if event["type"] == "stop" and (interrupt := self.interrupts.get(event["turn"])):
            interrupt()

    async def _poll_forever(self, catch_up: CatchUp) -> None:
        since, handled = timezone.now(), dict[UUID, datetime]()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            started = timezone.now()
            if bus.is_quiet() and since < started < since + QUIET_POLL:
                continue
            try:
                elsewhere = await self._changed_elsewhere(since - POLL_OVERLAP)
                news = [each for each in elsewhere if handled.get(each.turn) != each.changed_at]
                for change in news:
                    if change.status == TurnStatus.QUEUED and change.origin not in UNATTENDED:
                        self._spawn(change.session)
                await catch_up(news)
                since, handled = started, {each.turn: each.changed_at for each in elsewhere}
            except Exception as error:
                log.warning("poll failed", error=repr(error))

    async def _changed_elsewhere(self, since: datetime) -> list[Change]:
        """A turn that is driven here needs only to hear of Stop: its events reach us directly."""
        elsewhere = []
        for change in map(Change._make, await in_database(_changed_since, since)):
            if not (interrupt := self.interrupts.get(str(change.turn))):
                elsewhere.append(change)
            elif change.stop_requested:
                interrupt()
        return elsewhere


@compiled
def _changed_since(since: datetime) -> QuerySet[Turn, tuple[Any, ...]]:
    return Turn.objects.filter(changed_at__gte=since).values_list("pk", *Change._fields[1:])


dispatcher = Dispatcher()

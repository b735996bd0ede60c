"""One per web process: hands each event to the sockets that watch its session."""

from itertools import chain
from typing import Protocol
from uuid import UUID

from conversations.models import Turn
from conversations.presenting import turns_for_owner
from conversations.turns.bus import bus
from conversations.turns.dispatcher import Change
from conversations.turns.events import AccessChanged, Event, SessionEvent
from tools.common.threads import in_database
from tools.common.users import User


class Watcher(Protocol):
    user: User

    def deliver(self, event: SessionEvent | AccessChanged) -> None: ...
    def is_up_to_date(self, turn: str, changed_at: str) -> bool: ...


class Hub:
    def __init__(self) -> None:
        self.watchers: dict[str, set[Watcher]] = {}  # by session
        bus.listeners.append(self._deliver)

    def watch(self, session_id: UUID, watcher: Watcher) -> None:
        self.watchers.setdefault(str(session_id), set()).add(watcher)

    def unwatch(self, session_id: UUID, watcher: Watcher) -> None:
        session = str(session_id)
        self.watchers.get(session, set()).discard(watcher)
        if session in self.watchers and not self.watchers[session]:
            del self.watchers[session]

    async def catch_up(self, changes: list[Change]) -> None:
        """Read from the database what a socket has not had from the bus."""
        if lagging := [change.turn for change in changes if self._lags(change)]:
            turns = Turn.objects.filter(pk__in=lagging).order_by("number")
            for state in await in_database(lambda: turns_for_owner(list(turns))):
                self._deliver(
                    state["session"], {"type": "turn", "turn": state["id"], "state": state}
                )

    def _lags(self, change: Change) -> bool:
        watchers, turn = self.watchers.get(str(change.session), ()), str(change.turn)
        return not all(w.is_up_to_date(turn, change.changed_at.isoformat()) for w in watchers)

    def _deliver(self, session: str, event: Event) -> None:
        if event["type"] == "access":
            for watcher in chain.from_iterable(self.watchers.values()):
                if watcher.user.pk == event["user"]:
                    watcher.deliver(event)
        elif event["type"] != "stop":
            for watcher in self.watchers.get(session, ()):
                watcher.deliver(event)


hub = Hub()

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from django.utils import timezone

from tools.common.users import User

if TYPE_CHECKING:  # `tools` exports Context, and Django imports `tools` before any model exists
    from tools.models import Execution

# Gives a model's text as people may read it, or raises ToolError.
Proofread = Callable[[str], str]


class Context:
    """Who is calling. Identity comes from here, never from the model's arguments."""

    def __init__(self, execution: Execution, user: User, proofread: Proofread = str) -> None:
        self.proofread = proofread
        self.execution = execution
        self.user = user
        self.beside: Sequence[Execution] = ()  # for a card: the earlier calls of the same reply
        self.cancelled = threading.Event()
        self.resolved: dict[str, str] = {}  # real value → placeholder, to mask any echo of it
        self.inputs: dict[str, str] = {}  # by name, the ids of the results that its steps made
        self.is_unconfirmed = False  # a write was accepted, but only its reply says how it ended
        self._cancellers: list[Callable[[], object]] = []

    @property
    def idempotency_key(self) -> str:
        return str(self.execution.execution_id)

    @property
    def now(self) -> datetime:
        """The user's local time; for a scheduled run, the time at which it was due."""
        return (self.execution.as_of or timezone.now()).astimezone(ZoneInfo(self.user.timezone))

    def on_cancel(self, stop: Callable[[], object]) -> None:
        """Have `stop` called, from another thread, on Stop or at the deadline."""
        self._cancellers.append(stop)
        if self.cancelled.is_set():
            stop()

    def cancel(self) -> None:
        self.cancelled.set()
        for stop in self._cancellers:
            threading.Thread(target=stop, daemon=True).start()  # it may wait on a network

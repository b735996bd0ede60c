"""Where async code does its blocking work."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from django.conf import settings
from django.db import close_old_connections, connection
from django.utils import timezone, translation

P = ParamSpec("P")
T = TypeVar("T")

# Channels would run every consumer's queries on one thread, where a slow one stalls all sockets.
_database_threads = ThreadPoolExecutor(settings.DATABASE_THREADS, "database")
# Tools wait on other systems, so they must not hold up the threads above, nor one another. It is
# each user's limits that bound them; a thread is made only when none is idle.
tool_threads = ThreadPoolExecutor(4096, "tool")

PLACE_SECONDS = 0.1
TIDY_SECONDS = 300
_this_thread = threading.local()


class Places:
    """A burst of short work goes in a few at a time, as many threads would only fight for the
    interpreter. What takes longer is surely waiting, and gives up its place."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._free = WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore]()

    async def take(self) -> ExitStack:
        loop = asyncio.get_running_loop()
        free = self._free.setdefault(loop, asyncio.Semaphore(self.count))
        await free.acquire()
        place = ExitStack()
        place.callback(free.release)
        place.callback(loop.call_later(PLACE_SECONDS, place.close).cancel)
        return place


tool_places = Places(8)


def use_one_database_thread() -> None:
    """Call it before any work, and before forking."""
    global _database_threads
    _database_threads = ThreadPoolExecutor(1, "database")


def release_connection(ours: Any = connection) -> None:
    """Before a long wait. A few of those would otherwise hold our whole pool."""
    in_use = ours.connection is not None and not ours.in_atomic_block
    if in_use and "pool" in ours.settings_dict["OPTIONS"]:
        ours.close()


async def in_database(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run short ORM work."""

    def run() -> T:
        # These few threads keep their connections: another would have to prepare its statements.
        now = time.monotonic()
        if connection.errors_occurred or now > getattr(_this_thread, "tidy_at", 0):
            close_old_connections()
            _this_thread.tidy_at = now + TIDY_SECONDS
        return work(*args, **kwargs)

    return await _run_whole(_database_threads, run)


async def in_tool_thread(work: Callable[[], T]) -> T:
    """Run work that may wait on another system."""

    def run() -> T:
        try:
            return work()
        finally:
            connection.close()

    with await tool_places.take():
        return await _run_whole(tool_threads, run)


async def _run_whole(threads: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    """A thread cannot be cancelled, so cancellation waits for it: no write lands afterwards."""
    zone, language = timezone.get_current_timezone(), translation.get_language()

    def run() -> T:
        # Django keeps these for one thread, so a copy of the context does not carry them.
        timezone.activate(zone)
        if language:
            translation.activate(language)
        return work()

    future = asyncio.get_running_loop().run_in_executor(threads, copy_context().run, run)
    try:
        return await asyncio.shield(future)
    except asyncio.CancelledError:
        await asyncio.gather(future, return_exceptions=True)
        raise

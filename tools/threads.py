"""Where async code does its blocking work."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from channels.db import database_sync_to_async
from django.conf import settings

P = ParamSpec("P")
T = TypeVar("T")

# Channels would run every consumer's queries on one thread, where a slow one stalls all sockets.
_database_threads = ThreadPoolExecutor(settings.DATABASE_THREADS, "database")
# Tools wait on other systems, so they must not hold up the threads above.
tool_threads = ThreadPoolExecutor(32, "tool")


async def in_database(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run short ORM work."""
    return await _run_whole(_database_threads, partial(work, *args, **kwargs))


async def in_tool_thread(work: Callable[[], T]) -> T:
    """Run work that may wait on another system."""
    return await _run_whole(tool_threads, work)


async def _run_whole(threads: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    """A thread cannot be cancelled, so cancellation waits for it: no write lands afterwards."""
    run = database_sync_to_async(work, thread_sensitive=False, executor=threads)
    future = asyncio.ensure_future(run())
    try:
        return await asyncio.shield(future)
    except asyncio.CancelledError:
        await asyncio.gather(future, return_exceptions=True)
        raise

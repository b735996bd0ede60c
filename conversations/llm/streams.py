"""A request to a provider, and its reply's bytes in batches.

Waking for a piece costs far more than reading it, so a stream is left to gather between reads. It
goes through aiohttp, which parses in C, and whose pool stays cheap with hundreds of streams open.
"""

import asyncio
import select
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2

from conversations.llm.encoding import encoded
from conversations.llm.errors import ModelError
from conversations.llm.providers import BAD_KEY
from conversations.llm.values import Endpoint, Json

if TYPE_CHECKING:  # slow to import, and most commands ask no model
    import aiohttp

GATHER_SECONDS = 0.08
# In a crowd, each waits longer, so that the process still makes only so many reads a second.
READS_A_SECOND = 160
LONGEST_GATHER_SECONDS = 1
# While so many streams open within so short a time, those that have no text yet come first.
RUSH, RUSH_SECONDS = 10, 0.3
LONGEST_HEADER = 2**16
DECODED = b"content-encoding"  # aiohttp has undone it

_sessions: dict[asyncio.AbstractEventLoop, "aiohttp.ClientSession"] = {}
_open: set["aiohttp.ClientResponse"] = set()
_opened_at: deque[float] = deque(maxlen=RUSH)


@asynccontextmanager
async def post(
    endpoint: Endpoint, path: str, body: Json, is_writing: Callable[[], bool]
) -> AsyncIterator[httpx2.Response]:
    """`is_writing` says whether what was read so far ends in mid-text. Raises ConnectionError."""
    import aiohttp

    if not (key := endpoint.api_key or "none").isprintable() or key != key.rstrip():
        raise ModelError(BAD_KEY, "The key holds a line break or ends with a space.")
    address, mark, query = endpoint.base_url.partition("?")
    has_login = urlsplit(address).username is not None  # which takes the key's place
    bearer = {} if has_login else {"Authorization": f"Bearer {key}"}
    try:
        async with _session().post(
            address.rstrip("/") + path + mark + query,
            data=encoded(body),
            headers={**endpoint.headers, **bearer},
            proxy=_proxy_for(address),
        ) as response:
            _open.add(response)
            _opened_at.append(time.monotonic())
            try:
                yield httpx2.Response(
                    response.status,
                    headers=[h for h in response.raw_headers if h[0].lower() != DECODED],
                    content=_gathered(response, is_writing),
                    request=_ANY_REQUEST,
                )
            finally:
                _open.discard(response)
    except aiohttp.ClientError as error:
        # Its own words may quote the address, and so a key in its query.
        cause = error.__cause__ if isinstance(error.__cause__, OSError) else type(error).__name__
        raise ConnectionError(str(cause)) from None


async def _gathered(
    response: "aiohttp.ClientResponse", is_writing: Callable[[], bool]
) -> AsyncIterator[bytes]:
    async for data in response.content.iter_any():
        yield data
        transport = response.connection and response.connection.transport
        if transport and is_writing() and not _has_more(transport):
            transport.pause_reading()
            try:
                await asyncio.sleep(_gather_seconds())
            finally:
                transport.resume_reading()


def _has_more(transport: asyncio.Transport) -> bool:
    """Then it comes faster than we read it, as when a gateway has held a reply back."""
    waiting = select.poll()
    with suppress(TypeError, ValueError):  # it has just been closed
        waiting.register(transport.get_extra_info("socket"), select.POLLIN)
    return bool(waiting.poll(0))


def is_rush() -> bool:
    """Many turns are starting at once, and work that can wait should."""
    return len(_open) >= RUSH and time.monotonic() - _opened_at[0] < RUSH_SECONDS


def _gather_seconds() -> float:
    if is_rush():
        return LONGEST_GATHER_SECONDS
    return min(max(GATHER_SECONDS, len(_open) / READS_A_SECOND), LONGEST_GATHER_SECONDS)


def _session() -> "aiohttp.ClientSession":
    """Connections belong to an event loop, so each loop has its own."""
    import aiohttp

    if (loop := asyncio.get_running_loop()) not in _sessions:
        _sessions[loop] = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=5, ssl=_certificates()),
            headers={
                "Accept": "application/json",
                "Content-Type": "application/json",
                "User-Agent": "opsagent",
            },
            timeout=aiohttp.ClientTimeout(connect=10),
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=LONGEST_HEADER,
        )
    return _sessions[loop]


@lru_cache(maxsize=32)
def _proxy_for(address: str) -> str | None:
    """From the environment. aiohttp would look it up in a thread, for each request."""
    proxies, (scheme, host, *_) = getproxies(), urlsplit(address)
    if not (proxy := proxies.get(scheme, proxies.get("all"))) or proxy_bypass(host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


async def close() -> None:
    """This loop's connections."""
    if session := _sessions.pop(asyncio.get_running_loop(), None):
        await session.close()


def prepare() -> None:
    """Load what the first request would wait for, while holding up its whole process."""
    import_module("aiohttp")
    _certificates()


_certificates = cache(httpx2.create_ssl_context)  # slow to load
_ANY_REQUEST = httpx2.Request("POST", "/")  # httpx2 only decodes the events here

"""One reply from the model, streamed, and retried until it is whole or the deadline passes."""

import asyncio
import json
import random
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar

import httpx2

from conversations.llm import chat, responses, streams
from conversations.llm.encoding import ToolList
from conversations.llm.errors import ModelError, from_provider
from conversations.llm.providers import CUT, UNAVAILABLE, WHOLE
from conversations.llm.reading import Reader, with_own_ids
from conversations.llm.schemas import offered
from conversations.llm.values import ChatMessage, Endpoint, Json, Listener, Piece, Reply, ToolSpec

T = TypeVar("T")

SHORT_WAIT_SECONDS = 3
# Fields that we can do without, by the words of their refusal. That depends on the model and even
# on the account, so it is learnt.
EXTRAS = {"tool choice": ("tool_choice", ""), "reasoning": ("reasoning", "summary")}

_refused: defaultdict[tuple[str, str], set[str]] = defaultdict(set)


def request_body(
    endpoint: Endpoint, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec] = ()
) -> Json:
    habits, options = endpoint.habits, dict(endpoint.options)
    if options.get("tool_choice") == "none" and not habits.obeys_tool_choice:
        tools = ()
    if not tools:
        options.pop("tool_choice", None)
    api = responses if habits.api == "responses" else chat
    if api is responses:  # it shows no thinking unless asked
        options["reasoning"] = {"summary": "auto", **(options.get("reasoning") or {})}
    body = {**options, "model": endpoint.model, **api.request_body(habits, with_own_ids(messages))}
    if tools:
        body["tools"] = _tool_list(api.wire_tool, *tools)
    for extra in _refused[endpoint.base_url, endpoint.model]:
        _drop(body, extra)
    return body


@lru_cache(maxsize=256)
def _tool_list(wire_tool: Callable[[Json], Json], *tools: ToolSpec) -> ToolList:
    return ToolList(wire_tool(offered(tool)) for tool in tools)


def _drop(body: Json, extra: str) -> bool:
    """Say whether the body had it."""
    key, inner = EXTRAS[extra]
    if not inner:
        return body.pop(key, None) is not None
    if inner not in (group := body.get(key) or {}):
        return False
    body[key] = {name: value for name, value in group.items() if name != inner}
    if not body[key]:
        del body[key]
    return True


def _does_without(endpoint: Endpoint, body: Json, error: ModelError) -> bool:
    """Leave out, from now on, an extra that the provider's refusal names."""
    said = error.detail.lower().replace("_", " ") if error.code == "model_refused" else ""
    for extra in EXTRAS:
        if extra in said and _drop(body, extra):
            _refused[endpoint.base_url, endpoint.model].add(extra)
            return True
    return False


async def complete(endpoint: Endpoint, body: Json, listener: Listener = lambda _: None) -> Reply:
    """Raises ModelError. Cancelling the task closes the connection."""
    if not endpoint.model:
        raise ModelError(
            "model_not_configured", "Admin has no default endpoint, and OPSAGENT_MODEL is not set."
        )
    clock = asyncio.get_running_loop().time
    deadline = clock() + endpoint.deadline_seconds
    attempt = 0
    while True:
        try:
            return await _attempt(endpoint, body, listener, deadline)
        except ModelError as error:
            listener(Piece("restart"))
            if _does_without(endpoint, body, error):
                continue
            backoff = endpoint.backoff_seconds * error.growth**attempt * random.uniform(0.75, 1.25)
            wait = max(error.retry_after, backoff)
            attempt += 1
            if not error.may_pass or attempt == endpoint.attempts or clock() + wait >= deadline:
                raise
            is_slow = error.code == "model_stalled" or wait > SHORT_WAIT_SECONDS
            if error.is_outage and not endpoint.patient and (is_slow or attempt > 1):
                raise
            await asyncio.sleep(wait)


async def _attempt(endpoint: Endpoint, body: Json, listener: Listener, deadline: float) -> Reply:
    if endpoint.habits.api == "responses":
        reply = await _read(
            endpoint, responses.PATH, body, responses.ResponsesReader(listener), deadline
        )
    else:
        reply = await _read(endpoint, chat.PATH, body, chat.ChatReader(listener), deadline)
    if reply.finish_reason is None:
        raise ModelError(UNAVAILABLE, "The stream ended before the reply did.")
    if reply.ending not in (WHOLE, CUT):
        raise ModelError(reply.ending, f"The reply ended with {reply.finish_reason!r:.100}.")
    if not (reply.text.strip() or reply.calls or reply.markup):
        raise ModelError("model_empty", "The reply was empty.")
    return reply


async def _read(
    endpoint: Endpoint, path: str, body: Json, reader: Reader, deadline: float
) -> Reply:
    clock = asyncio.get_running_loop().time
    heard_at = clock()
    try:
        async with (
            # Keep-alive comments defeat a read timeout, so silence is measured between events.
            asyncio.timeout_at(min(deadline, heard_at + endpoint.stall_seconds)) as silence,
            streams.post(endpoint, path, body, reader.is_writing) as response,
        ):
            if not response.is_success:
                raise await _refusal(response)
            if "json" in response.headers.get("content-type", ""):
                raise from_provider(200, json.loads(await response.aread()))
            async for event in httpx2.EventSource(response):
                if event.data and event.data != "[DONE]":
                    reader.feed(json.loads(event.data))
                    if (now := clock()) - heard_at > endpoint.stall_seconds / 10:
                        heard_at = now
                        silence.reschedule(min(deadline, now + endpoint.stall_seconds))
    except (OSError, httpx2.HTTPError, ValueError) as error:
        if reader.reply.finish_reason is None:  # otherwise only the usage is lost
            raise _broken(error) from None
    return reader.result()


async def _refusal(response: httpx2.Response) -> ModelError:
    said: Any = ""
    with suppress(Exception):  # the status stands, whatever the body is
        said = (await response.aread()).decode(errors="replace").strip()
        said = json.loads(said)
    cause = said.get("error", said) if isinstance(said, dict) else said
    return from_provider(response.status_code, cause, response.headers)


def _broken(error: Exception) -> ModelError:
    if isinstance(error, TimeoutError):
        return ModelError("model_stalled", "The model stopped responding.")
    return ModelError(UNAVAILABLE, f"{type(error).__name__}: {error}".rstrip(": "))


def run(work: Awaitable[T]) -> T:
    """asyncio.run for work that asks a model: closes its connections with the loop."""

    async def main() -> T:
        try:
            return await work
        finally:
            await streams.close()

    return asyncio.run(main())

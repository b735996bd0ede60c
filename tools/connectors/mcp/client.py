"""Talking to an MCP server through the SDK, which is slow to import: import this module late.

Each piece of work has a connection of its own, so a server's restart needs no handling, and
nothing passes from one user's call to another's.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import INVALID_PARAMS, METHOD_NOT_FOUND, CallToolResult

from tools.common import http
from tools.common.errors import PassingFault, ToolError
from tools.connectors.mcp.models import McpServer
from tools.connectors.mcp.programs import program_named
from tools.connectors.remote.credentials import Credentials
from tools.connectors.remote.echoes import SECRET_NAME
from tools.connectors.remote.models import MAX_TOOLS
from tools.context import Context
from tools.shapes import Arguments

T = TypeVar("T")

MAX_PAGES = 200
HTTP_HANDSHAKE_SECONDS = 8
GOODBYE_SECONDS = 1


@dataclass
class Connection:
    server: McpServer
    credentials: Credentials
    headers: dict[str, str] = field(default_factory=dict)
    status: int = 200  # of the latest POST, which the SDK does not pass on
    connected: bool = False

    @classmethod
    def to(cls, server: McpServer, headers: dict[str, str] | None = None) -> "Connection":
        if server.is_program:  # its keys are not sent, but are hidden from replies like any other
            keys = {
                k: v for k, v in program_named(server.name).env.items() if SECRET_NAME.search(k)
            }
            return cls(server, Credentials(query=keys))
        credentials = Credentials.parse(server.credentials, server.url, server.name)
        return cls(server, credentials, headers or {})

    def call(self, context: Context, tool: str, arguments: Arguments) -> CallToolResult:
        async def work(client: Client) -> CallToolResult:
            return await client.call_tool(tool, arguments)

        return asyncio.run(self._run(work, context.on_cancel))

    def list_tools(self) -> list[Any]:
        """As the server wrote them: the SDK would refuse a whole page for one odd schema."""
        tools: list[Any] = []

        async def take_tools(message: Any, call_next: Any) -> Any:
            result = await call_next(message)
            if message.method != "tools/list":
                return result
            tools.extend(result["tools"])
            return result | {"tools": []}

        async def work(client: Client) -> list[Any]:
            cursor = None
            for _page in range(MAX_PAGES):
                cursor = (await client.list_tools(cursor=cursor)).next_cursor
                if len(tools) > MAX_TOOLS:
                    break
                if not cursor:
                    return tools
            raise ValueError(f"Its list has over {MAX_TOOLS} tools or {MAX_PAGES} pages")

        return asyncio.run(self._run(work, middleware=[take_tools]))

    async def _run(
        self,
        work: Callable[[Client], Awaitable[T]],
        on_cancel: Callable[[Callable[[], object]], None] = lambda stop: None,
        **options: Any,
    ) -> T:
        done: list[T] = []
        failure: BaseException = TimeoutError("It gave no reply in time.")
        loop, ends = asyncio.get_running_loop(), anyio.current_time() + self.server.deadline
        # Well within the deadline, so that a write that was never sent is not left in doubt.
        handshake = self.server.deadline * 0.6
        if not self.server.is_program:
            handshake = min(handshake, HTTP_HANDSHAKE_SECONDS)
        try:
            with anyio.move_on_after(handshake) as scope:

                def stop() -> None:
                    with suppress(RuntimeError):  # the loop has closed
                        loop.call_soon_threadsafe(scope.cancel)

                on_cancel(stop)
                async with AsyncExitStack() as stack:
                    transport = await self._transport(stack)
                    client = Client(transport, validate_tool_results=False, cache=None, **options)
                    await stack.enter_async_context(client)
                    self.connected, self.status, scope.deadline = True, 200, ends
                    done.append(await work(client))
                    scope.deadline = anyio.current_time() + GOODBYE_SECONDS
        except Exception as error:
            failure = error
        if done:  # however the goodbye went
            return done[0]
        raise self._meaning_of(failure)

    async def _transport(self, stack: AsyncExitStack) -> Any:
        if self.server.is_program:
            program = program_named(self.server.name)
            start = program.model_dump(include={"command", "args", "env", "cwd"})
            # What a program prints may quote its keys or a call's private values.
            nowhere = stack.enter_context(open(os.devnull, "w"))  # noqa: ASYNC230, SIM115
            return stdio_client(StdioServerParameters(**start), nowhere)
        headers = self.credentials.headers | self.headers | {"accept-encoding": "identity"}
        web = http.new_client(headers=headers, event_hooks={"response": [self._watch]})
        return streamable_http_client(
            str(httpx2.URL(self.server.url, params=self.credentials.query or None)),
            http_client=await stack.enter_async_context(web),
            max_sse_event_size=http.MAX_REPLY_BYTES,
        )

    async def _watch(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.status = response.status_code
        response.stream = Bounded(response.stream)

    def _meaning_of(self, error: BaseException) -> Exception:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, httpx2.RequestError):
            said = http.fault_of(error).detail  # not its `sent`: a call can be several requests
        else:
            said = f"HTTP {self.status}. {error}" if self.status >= 300 else str(error)
        said = self.credentials.hide_in_error(said or type(error).__name__)
        data = None
        if isinstance(error, MCPError) and (parts := http.parsed(said)) != said:
            said, data = "It said:", parts
        rejected = isinstance(error, MCPError) and error.code in (INVALID_PARAMS, METHOD_NOT_FOUND)
        if self.status in (401, 403) or (self.connected and rejected):
            return ToolError("server_refused", said, data)
        return PassingFault(
            f"{self.server.name} is not available. {said}",
            data,
            sent=self.connected and self.status != 429,
        )


@dataclass
class Bounded(httpx2.AsyncByteStream):
    """The SDK limits one event of a stream, but not a plain JSON reply."""

    stream: Any

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self.stream:
            if (size := size + len(chunk)) > http.MAX_REPLY_BYTES:
                raise ValueError("Its reply is larger than 2 MB")
            yield chunk

    async def aclose(self) -> None:
        await self.stream.aclose()

"""MCP servers built with the SDK. Run as a program, this file serves the shop over stdio."""

import os
import socket
import threading
from pathlib import Path

import anyio
import uvicorn
from mcp import types
from mcp.server import MCPServer, Server


def shop(events):
    """It notes in the list `events` what happens inside it."""
    server = MCPServer("shop", log_level="CRITICAL")

    @server.tool(annotations=types.ToolAnnotations(read_only_hint=True))
    def stock(sku: str) -> dict[str, object]:
        """How many are in stock."""
        return {"sku": sku, "left": 42}

    @server.tool()
    def refund(order: str, crash: bool = False) -> str:
        """Refund an order. The money goes back the way it came."""
        events.append(order)
        if crash:
            raise RuntimeError("the mail server is down")
        return "refunded"

    @server.tool()
    async def wait(trace_file: str = "") -> str:
        events.append("waiting")
        if trace_file:
            await anyio.Path(trace_file).write_text(str(os.getpid()))
        try:
            await anyio.sleep_forever()
        finally:
            events.append("cancelled")

    @server.tool(structured_output=False)
    def handbook():
        page = "https://wiki.example/refunds"
        return [
            types.ResourceLink(uri=page, name="refunds", title="Refunds", description="30 days"),
            types.ResourceLink(uri=Path(__file__).as_uri(), name="local"),
            types.ImageContent(data="AAAA", mime_type="image/png"),
        ]

    @server.tool()
    def environment() -> dict[str, str]:
        return dict(os.environ)

    @server.tool(structured_output=False)
    def flood() -> str:
        return "x" * 3_000_000

    return server


def plain(names, reply=lambda name, arguments: name):
    """Lists one tool a page, and answers each call with the text of `reply`."""

    async def list_tools(context, params):
        at = int(params.cursor) if params and params.cursor else 0
        tool = types.Tool(name=names[at], input_schema={"type": "object"})
        following = str(at + 1) if at + 1 < len(names) else None
        return types.ListToolsResult(tools=[tool], next_cursor=following)

    async def call_tool(context, params):
        text = reply(params.name, params.arguments)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    return Server("plain", on_list_tools=list_tools, on_call_tool=call_tool)


class Hosted:
    """A server over Streamable HTTP on loopback, which keeps each request's headers."""

    def __init__(self, server, port=0):
        listener = socket.create_server(("127.0.0.1", port))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/mcp"
        self.headers = []
        app = server.streamable_http_app()

        async def recording(scope, receive, send):
            if scope["type"] == "http":
                self.headers.append({k.decode(): v.decode() for k, v in scope["headers"]})
            await app(scope, receive, send)

        self.web = uvicorn.Server(uvicorn.Config(recording, log_config=None, ws="none"))
        self.thread = threading.Thread(target=self.web.run, args=[[listener]], daemon=True)
        self.thread.start()

    def stop(self):
        self.web.should_exit = True
        self.thread.join()


def older(tools, on_call):
    """For `receiver.reply`: a server of the 2025 protocol, which can say what the SDK cannot."""

    def reply(received):
        message = received.json if received.method == "POST" else {}
        if "id" not in message:
            return (202 if message else 405), b""
        greeting = {"capabilities": {"tools": {}}, "serverInfo": {"name": "old", "version": "1"}}
        answer = {
            "initialize": {"result": {"protocolVersion": "2025-06-18", **greeting}},
            "tools/list": {"result": {"tools": tools}},
            "tools/call": on_call,
        }.get(message["method"], {"error": {"code": -32601, "message": "Unknown method"}})
        if not isinstance(answer, dict):
            return answer
        return 200, {"jsonrpc": "2.0", "id": message["id"], **answer}, {"Mcp-Session-Id": "s1"}

    return reply


if __name__ == "__main__":
    shop([]).run()

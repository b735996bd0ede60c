from collections.abc import Iterator
from functools import partial
from typing import Any

from django.conf import settings

from tools.connectors.mcp import calls
from tools.connectors.mcp.models import McpServer
from tools.connectors.remote import arguments as checks
from tools.connectors.remote.headers import call_headers
from tools.connectors.remote.models import Entry, provider_of
from tools.connectors.remote.references import find_references
from tools.context import Context
from tools.masking import vault
from tools.registry import Output, Tool, provider
from tools.shapes import Arguments, Reference
from tools.traits import Effect

# The connection keeps the deadline itself, and then needs time to cancel and to end a program.
CLOSING_SECONDS = 6


def _references(context: Context, content: Any) -> list[Reference]:
    """A company's own server may name its customers, whom not every reader may see."""
    return find_references(content) and find_references(vault.blanked(content, context.user.pk))


def server_tool(server: McpServer, entry: Entry) -> Tool:
    validate = partial(checks.validate, entry["parameters"])

    def run(context: Context, arguments: Arguments) -> Output:
        arguments = validate(arguments)  # again, as values that were behind placeholders are text
        content = calls.call(context, server, entry["key"], arguments, call_headers(context))
        return Output(content, references=_references(context, content))

    # A server's own `readOnlyHint` is a claim, and waives no approval.
    effect = Effect.READ if server.read_only else Effect.EXTERNAL
    deadline = server.deadline + CLOSING_SECONDS
    return server.tool(entry, entry["key"], run, validate, effect=effect, deadline=deadline)


def tools_of(server: McpServer) -> Iterator[Tool]:
    if not server.is_program or server.name in settings.MCP_STDIO_SERVERS:
        yield from (server_tool(server, entry) for entry in server.catalogue)


provider(provider_of(McpServer, tools_of))

from collections.abc import Iterator
from functools import partial

from django.conf import settings
from django.utils.translation import gettext as _

from tools.mcp import calls, search
from tools.mcp.models import McpServer
from tools.registry import Arguments, Card, Context, Effect, Output, Tool, provider
from tools.remote import arguments as checks
from tools.remote.http import call_headers
from tools.remote.models import Entry, provider_of
from tools.remote.references import find_references


def server_tool(server: McpServer, entry: Entry) -> Tool:
    validate = partial(checks.validate, entry["parameters"])

    def card(context: Context, arguments: Arguments) -> Card:
        where = (_("MCP server"), f"{server.name} ({entry['key']})")
        return Card(entry["summary"], [*checks.labelled(entry["parameters"], arguments), where])

    def run(context: Context, arguments: Arguments) -> Output:
        arguments = validate(arguments)  # again, as values that were behind placeholders are text
        content = calls.call(context, server, entry["key"], arguments, call_headers(context))
        return Output(content, references=find_references(content))

    return Tool(
        **server.tool_fields(entry),
        parameters=entry["parameters"],
        # A server's own `readOnlyHint` is a claim, and waives no approval.
        effect=Effect.READ if server.read_only else Effect.EXTERNAL,
        validate=validate,
        card=card,
        run=run,
    )


def tools_of(server: McpServer) -> Iterator[Tool]:
    if not server.is_program or server.name in settings.MCP_STDIO_SERVERS:
        yield from (server_tool(server, entry) for entry in server.catalogue)


provider(provider_of(McpServer, tools_of))
provider(search.web_search)

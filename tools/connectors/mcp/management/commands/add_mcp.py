from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from tools.common.errors import Problem
from tools.connectors.mcp import listing
from tools.connectors.mcp.models import McpServer
from tools.connectors.remote.commands import AddRemoteCommand


class Command(AddRemoteCommand):
    help = "Add or update an MCP server that speaks Streamable HTTP, and list its tools."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("url")
        parser.add_argument(
            "--read-only", action="store_true", help="you vouch that its tools change nothing"
        )

    def handle(self, *args: Any, url: str, read_only: bool, **options: Any) -> None:
        if options["name"] in settings.MCP_STDIO_SERVERS:
            raise CommandError("That name belongs to a server in OPSAGENT_MCP_STDIO.")
        server = self.prepare(McpServer, options, url=url, read_only=read_only)
        self.store(server, options["group"])
        try:
            listing.refresh(server)
        except Problem as problem:  # it may only be starting
            self.stderr.write(f"{problem.detail} It is saved, and is tried every five minutes.")
        self.report(server)

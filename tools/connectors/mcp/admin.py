from functools import partial
from typing import Any

from django.contrib import admin
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from tools.connectors.mcp import listing
from tools.connectors.mcp.models import McpServer
from tools.connectors.remote.admin import RemoteAdmin

SETTINGS = ["groups", "read_only", "internal", "deadline", "success_rule", "failure_rule"]


@admin.register(McpServer)
class McpServerAdmin(RemoteAdmin):
    list_display = ["name", "address", "tool_count", "enabled", "read_only", "listed_at", "problem"]
    readonly_fields = ["listed_at", "problem", "tool_list", "set_aside_list"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        reached_by = ["address"] if obj and obj.is_program else ["url", "credentials", "personal"]
        shown = self.readonly_fields if obj else ()
        return ["name", *reached_by, "enabled", *SETTINGS, *shown]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        from_settings = ["address", *SETTINGS] if obj and obj.is_program else []
        return [*super().get_readonly_fields(request, obj), *from_settings]

    @admin.display(description=_("address"))
    def address(self, server: McpServer) -> str:
        return server.url or str(_("A program, set in OPSAGENT_MCP_STDIO"))

    def save_model(self, request: HttpRequest, obj: McpServer, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if {"url", "credentials"} & set(form.changed_data) and request.POST.get(
            "_continue"
        ) != "test":
            transaction.on_commit(partial(self.run_tests, request, [obj]))  # which lists its tools

    def test(self, obj: McpServer) -> str:
        return listing.refresh(obj)

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class McpConfig(AppConfig):
    name = "tools.connectors.mcp"
    verbose_name = _("MCP servers")

    def ready(self) -> None:
        from tools import revision

        revision.watch(self.get_model("McpServer"))

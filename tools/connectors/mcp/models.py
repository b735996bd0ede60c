from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.connectors.remote.models import Remote


class McpServer(Remote):
    """Its catalogue is the tool list as last seen, so that no turn waits for the server."""

    read_only = models.BooleanField(
        _("read-only"),
        default=False,
        help_text=_(
            "You vouch that none of its tools, present or future, changes anything. "
            "They then run without approval."
        ),
    )
    listed_at = models.DateTimeField(_("last reached"), null=True, editable=False)
    problem = models.TextField(_("problem"), blank=True, editable=False)

    class Meta(Remote.Meta):
        verbose_name = _("MCP server")
        verbose_name_plural = _("MCP servers")

    @property
    def is_program(self) -> bool:
        """Whether it stands for a stdio server. The command stays in the settings alone."""
        return bool(self.pk) and not self.url

from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.connectors.remote.models import Remote


class Service(Remote):
    """Its catalogue holds the operations of its OpenAPI document; see `operations`."""

    idempotent = models.BooleanField(
        _("honours Idempotency-Key"),
        default=False,
        help_text=_(
            "A write that gets no reply is then sent again. "
            "If the service ignores the key, that write can happen twice."
        ),
    )

    class Meta(Remote.Meta):
        verbose_name = _("service")
        verbose_name_plural = _("services")

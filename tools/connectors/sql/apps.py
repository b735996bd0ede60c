from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SqlConfig(AppConfig):
    name = "tools.connectors.sql"
    verbose_name = _("Data sources")

    def ready(self) -> None:
        from tools import revision
        from tools.connectors.sql import rights
        from tools.masking import vault
        from tools.results import access

        revision.watch(*self.get_models())
        vault.unmask_rules.append(rights.unmasked_origins)
        access.producers.append(lambda user: bool(rights.catalogs_for(user)))
        access.rules[rights.SOURCE] = rights.still_readable

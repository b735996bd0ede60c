from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SqlConfig(AppConfig):
    name = "tools.connectors.sql"
    verbose_name = _("Data sources")

    def ready(self) -> None:
        from tools import revision
        from tools.connectors.sql import rights
        from tools.masking import vault
        from tools.results import store

        revision.watch(*self.get_models())
        vault.unmask_rules.append(rights.unmasked_origins)
        store.producers.append(lambda user: bool(rights.catalogs_for(user)))
        store.access_rules.append(rights.check_result)

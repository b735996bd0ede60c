from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ServicesConfig(AppConfig):
    name = "tools.connectors.services"
    verbose_name = _("Services")

    def ready(self) -> None:
        from tools import revision

        revision.watch(self.get_model("Service"))

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class DeliveryConfig(AppConfig):
    name = "tools.delivery"
    verbose_name = _("Delivery")

    def ready(self) -> None:
        from tools import revision

        revision.watch(self.get_model("Target"))

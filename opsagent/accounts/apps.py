from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "opsagent.accounts"
    verbose_name = _("Accounts")

    def ready(self) -> None:
        from opsagent.accounts import sockets  # noqa: F401  (connects its receivers)

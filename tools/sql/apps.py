from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SqlConfig(AppConfig):
    name = "tools.sql"
    verbose_name = _("Data sources")

from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class MonitoringConfig(AppConfig):
    name = "opsagent.monitoring"
    verbose_name = _("Monitoring")

    def ready(self) -> None:
        from opsagent.monitoring import auditors, changes

        changes.connect()
        post_migrate.connect(auditors.prepare_group, self)

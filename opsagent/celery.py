import os

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "opsagent.settings")

app = Celery("opsagent")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@signals.setup_logging.connect
def keep_django_logging(**_: object) -> None:
    """With a receiver here, Celery leaves the logging that Django has set up."""

from typing import Any

from django.core.management import BaseCommand

from opsagent.celery import app


class Command(BaseCommand):
    help = "Run Celery beat, which prompts schedules, the sweeper and housekeeping."

    def handle(self, *args: Any, **options: Any) -> None:
        app.start(["--quiet", "beat"])

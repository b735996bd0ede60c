import gc
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser

from conversations import llm
from opsagent.celery import app


class Command(BaseCommand):
    help = "Run a Celery worker: slow tools, scheduled turns and housekeeping."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--concurrency", type=int, default=4 if settings.EMBEDDED else 8)
        parser.add_argument("--queues", default=",".join(settings.CELERY_TASK_QUEUES))

    def handle(self, *args: Any, concurrency: int, queues: str, **options: Any) -> None:
        # Prefork, because only a process can be killed when a tool overruns its deadline.
        pool = ["--pool=prefork", f"--concurrency={concurrency}", f"--queues={queues}"]
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        llm.prepare()
        gc.freeze()  # a collection in a child would copy every page that it shares with us
        app.start(["--quiet", "worker", *pool, *alone])

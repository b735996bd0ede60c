from celery import shared_task
from django.db.models.functions import Greatest
from django.utils import timezone

from opsagent.monitoring import alerts, counting, retention
from opsagent.monitoring.models import Hour, Probe


@shared_task
def watch() -> None:
    alerts.check()
    counting.catch_up()
    depth = sum(counting.queue_depths().values())
    Hour.objects.update_or_create(
        {"longest_queue": Greatest("longest_queue", depth)},
        {"longest_queue": depth},
        start=counting.hour_of(timezone.now()),
    )


@shared_task
def apply_retention() -> None:
    counting.catch_up()  # nothing goes before it is counted
    retention.apply()


@shared_task
def answer_probe(probe_id: int) -> None:
    Probe.objects.filter(pk=probe_id).delete()

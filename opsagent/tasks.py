from celery import shared_task

from opsagent.safekeeping import successor


@shared_task
def record_rights() -> None:
    successor.record()

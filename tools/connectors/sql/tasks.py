from contextlib import suppress

import structlog
from celery import shared_task

from tools.common.errors import Problem
from tools.connectors.sql import discovery, learning
from tools.connectors.sql.models import Source

log = structlog.get_logger()


@shared_task(name="tools.sql.tasks.refresh_sources")
def refresh_sources() -> None:
    for source in Source.objects.filter(enabled=True):
        try:
            discovery.refresh(source)
            learning.learn(source)
        except Problem as problem:
            log.warning("source not refreshed", source=source.name, code=problem.code)


@shared_task(name="tools.sql.tasks.learn_latest_values")
def learn_latest_values() -> None:
    """A source with an error comes last: it may be down, or have only one broken view."""
    for source in Source.objects.filter(enabled=True).order_by("error"):
        with suppress(Problem):
            learning.learn_latest(source)


@shared_task(name="tools.sql.tasks.learn_changed_values")
def learn_changed_values() -> None:
    for source in Source.objects.filter(enabled=True).order_by("error"):
        with suppress(Problem):
            learning.learn_changes(source)


@learning.LEARN_NEW.task
def learn_new_values(source_id: str) -> None:
    """If this fails or is lost, the next refresh does it."""
    for source in Source.objects.filter(pk=source_id):
        with suppress(Problem):
            if source.refreshed_at is None:
                discovery.refresh(source)
            learning.learn(source, only_new=True)

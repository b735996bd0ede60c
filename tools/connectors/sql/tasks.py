import structlog
from celery import shared_task

from tools.common.errors import Problem
from tools.connectors.sql import discovery
from tools.connectors.sql.models import Source

log = structlog.get_logger()


@shared_task(name="tools.sql.tasks.refresh_sources")
def refresh_sources() -> None:
    for source in Source.objects.filter(enabled=True):
        try:
            discovery.refresh(source)
        except Problem as problem:
            log.warning("source not refreshed", source=source.name, code=problem.code)

from uuid import UUID

from celery import shared_task

from conversations import llm
from conversations.agent import summaries
from conversations.turns import driver, queue
from tools.executor import recovery


@shared_task
def drive(session_id: str) -> None:
    llm.run(driver.drive(UUID(session_id)))


@shared_task
def sweep() -> None:
    recovery.sweep()
    queue.sweep()


@shared_task
def summarise(turn_id: str) -> None:
    summaries.summarise(UUID(turn_id))


@shared_task
def give_title(turn_id: str) -> None:
    summaries.give_title(UUID(turn_id))

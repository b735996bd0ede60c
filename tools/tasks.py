import asyncio
import os
import signal
from concurrent.futures import wait

import structlog

from tools.executor import runner
from tools.executor.transitions import EXECUTE
from tools.models import Execution

GRACE_SECONDS = 2  # for an abandoned tool to notice that it was cancelled


@EXECUTE.task
def execute(execution_id: str) -> None:
    execution = Execution.objects.filter(pk=execution_id).first()
    if execution is None:
        return
    with structlog.contextvars.bound_contextvars(trace_id=execution.trace_id):
        asyncio.run(runner.run(execution))
    if wait(list(runner.abandoned), GRACE_SECONDS).not_done:
        # The outcome is stored. Python cannot kill a thread, so we go, and Celery replaces us.
        os.kill(os.getpid(), signal.SIGKILL)

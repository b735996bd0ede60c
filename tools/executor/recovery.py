"""What the sweeper does about crashed runners, lost messages and cards that nobody answered."""

from django.db.models import Q
from django.utils import timezone

from tools.common.errors import ToolError
from tools.executor.decisions import cancel
from tools.executor.transitions import as_read, dispatch, finish, lease_end, move, unsuccessful
from tools.models import Execution, Status
from tools.registry import Effect

MAX_ATTEMPTS = 6  # with crashes counted; a call that keeps killing its worker must end
MAX_RESENDS = 8  # each after twice the wait: about an hour in all


def sweep() -> None:
    now = timezone.now()
    overdue = Execution.objects.filter(lease_expires_at__lt=now, duplicate_of=None)
    for execution in overdue.filter(status=Status.RUNNING):
        _take_over(execution, as_read(execution) & Q(lease_expires_at__lt=now))
    # A batch runs its own rows for as long as it lives.
    in_live_batch = Q(parent__status__in=[Status.QUEUED, Status.RUNNING])
    for execution in overdue.filter(status=Status.QUEUED).exclude(in_live_batch):
        _resend(execution)
    unanswered = Q(status=Status.AWAITING_APPROVAL, approval_expires_at__lt=now)
    for execution in Execution.objects.filter(unanswered):
        cancel(execution, ToolError("approval_expired", "Nobody approved it in time."))


def _take_over(execution: Execution, expired: Q) -> None:
    execution.in_doubt |= Effect(execution.effect).writes_elsewhere
    safe_again = execution.effect != Effect.EXTERNAL and not execution.cancel_requested
    if safe_again and execution.attempts < MAX_ATTEMPTS:
        changes = {"lease_token": None, "lease_expires_at": lease_end(), "resends": 0}
        if move(execution, expired, status=Status.QUEUED, in_doubt=execution.in_doubt, **changes):
            dispatch(execution)
    else:
        status = Status.CANCELLED if execution.cancel_requested else Status.FAILED
        error = ToolError("interrupted", "The process that was running it died.")
        finish(
            execution, expired, unsuccessful(execution, status), error, in_doubt=execution.in_doubt
        )


def _resend(execution: Execution) -> None:
    if execution.parent_id or execution.resends >= MAX_RESENDS:
        error = ToolError("never_started", "No worker took it up. Tell an admin.")
        finish(execution, as_read(execution), unsuccessful(execution, Status.FAILED), error)
        return
    unchanged = Execution.objects.filter(as_read(execution), pk=execution.pk)
    resends = execution.resends + 1
    if unchanged.update(resends=resends, lease_expires_at=lease_end(2**execution.resends)):
        dispatch(execution)

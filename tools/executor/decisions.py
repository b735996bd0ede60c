"""What people decide about executions. Nothing that a model or a tool says reaches this module."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tools.common.errors import Refusal, ToolError
from tools.common.users import User
from tools.executor.transitions import (
    as_read,
    dispatch,
    finish,
    lease_end,
    move,
    unsuccessful,
    withdraw_rows,
)
from tools.models import OPEN, Execution, Status
from tools.registry import Approval
from tools.toolbox import toolbox_for


def visible_to(user: User) -> QuerySet[Execution]:
    """The user's own, and those for which they can be the second person."""
    approvable = toolbox_for(user.pk).approvable
    as_second = Q(approval=Approval.SECOND, governed_by__in=approvable)
    return Execution.objects.filter(Q(user=user) | as_second)


def may_approve(user: User, execution: Execution) -> bool:
    if execution.approval != Approval.SECOND:
        return execution.user_id == user.pk
    approvable = toolbox_for(user.pk).approvable
    return execution.user_id != user.pk and execution.governed_by in approvable


@transaction.atomic
def approve(user: User, execution: Execution) -> None:
    if execution.status == Status.AWAITING_APPROVAL and not may_approve(user, execution):
        raise Refusal("second_person_needed", _("Someone else must approve this."), 403)
    changes = _decision(user) | {"status": Status.QUEUED, "lease_expires_at": lease_end()}
    if not move(execution, _undecided(execution), **changes):
        raise _too_late()
    dispatch(execution)


def reject(user: User, execution: Execution) -> None:
    reason = ToolError("rejected", f"{user.get_username()} rejected this. It was not done.")
    if not finish(execution, _undecided(execution), Status.REJECTED, reason, **_decision(user)):
        raise _too_late()


def settle(user: User, execution: Execution, *, done: bool) -> None:
    """Record what a person found out about a write whose outcome was unknown."""
    original = execution.duplicate_of or execution
    finding = f"{user.get_username()} checked: it was {'done' if done else 'not done'}."
    settled = finish(
        original,
        Q(status=Status.UNKNOWN),
        Status.SUCCEEDED if done else Status.FAILED,
        None if done else ToolError("not_done", finding),
        output=finding if done else "",
        in_doubt=False,
        settled_by=user.get_username(),
        settled_at=timezone.now(),
    )
    if not settled:
        raise Refusal("not_unknown", _("The outcome of this action is already known."), 409)
    execution.refresh_from_db()


def cancel(execution: Execution, reason: ToolError) -> bool:
    """End a call that is not running. Says whether it came in time."""
    status = unsuccessful(execution, Status.CANCELLED)
    return execution.status != Status.RUNNING and finish(
        execution, as_read(execution), status, reason
    )


def cancel_scope(scope: UUID, reason: ToolError) -> None:
    """End what has not started, and ask what is running to stop."""
    unfinished = Execution.objects.filter(scope=scope, status__in=OPEN, duplicate_of=None)
    unfinished.update(cancel_requested=True)
    for execution in unfinished.filter(parent=None):
        if not cancel(execution, reason):
            withdraw_rows(execution)


def _decision(user: User) -> dict[str, Any]:
    return {"decided_by": user.get_username(), "decided_at": timezone.now()}


def _undecided(execution: Execution) -> Q:
    # Matching the expiry ties the decision to the card as it was read, not to a later reissue.
    unexpired = Q(approval_expires_at__gt=timezone.now())
    same_card = Q(approval_expires_at=execution.approval_expires_at)
    return Q(status=Status.AWAITING_APPROVAL) & unexpired & same_card


def _too_late() -> Refusal:
    return Refusal("already_decided", _("This was already decided, withdrawn or has expired."), 409)

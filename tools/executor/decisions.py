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
    move,
    unleased,
    unsuccessful,
    withdraw_rows,
)
from tools.models import OPEN, Execution, Status
from tools.toolbox import toolbox_for
from tools.traits import Approval


def visible_to(user: User) -> QuerySet[Execution]:
    """The user's own, and those for which they can be the second person."""
    approvable = toolbox_for(user.pk).approvable
    as_second = Q(approval=Approval.SECOND, governed_by__in=approvable)
    return Execution.objects.filter(Q(user=user) | as_second)


def may_approve(level: str, *, own: bool) -> bool:
    """Of a call that is `visible_to` them: nobody is their own second person."""
    return own != (level == Approval.SECOND)


def waiting_for(user: User) -> QuerySet[Execution]:
    """What this user can approve or settle now."""
    own = Q(user=user)
    theirs = Q(own, approval__in=_levels(own=True)) | Q(~own, approval__in=_levels(own=False))
    to_approve = Q(theirs, status=Status.AWAITING_APPROVAL, approval_expires_at__gt=timezone.now())
    unknown = Q(own, status=Status.UNKNOWN)
    # A batch stands for its rows.
    to_settle = unknown | Q(pk__in=Execution.objects.filter(unknown).values("batch"))
    return visible_to(user).filter(to_approve | to_settle, batch=None, duplicate_of=None)


def _levels(*, own: bool) -> list[str]:
    return [level for level in Approval.values if may_approve(level, own=own)]


@transaction.atomic
def approve(user: User, execution: Execution) -> None:
    theirs = may_approve(execution.approval, own=execution.user_id == user.pk)
    allowed = theirs and visible_to(user).filter(pk=execution.pk).exists()
    if execution.status == Status.AWAITING_APPROVAL and not allowed:
        raise Refusal("second_person_needed", _("Someone else must approve this."), 403)
    changes = _decision(user) | unleased(Status.QUEUED)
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
    """End a call that is not under way. Says whether it came in time."""
    under_way = execution.status in (Status.RUNNING, Status.DEFERRED)
    status = unsuccessful(execution, Status.CANCELLED)
    return not under_way and finish(execution, as_read(execution), status, reason)


def cancel_scope(scope: UUID, reason: ToolError) -> None:
    """End what has not started, and ask what is running to stop."""
    unfinished = Execution.objects.filter(scope=scope, status__in=OPEN, duplicate_of=None)
    unfinished.update(cancel_requested=True)
    for execution in unfinished.filter(batch=None):
        if not cancel(execution, reason):
            withdraw_rows(execution)
            if execution.status == Status.DEFERRED:  # so that it reports what its parts did
                dispatch(execution)


def _decision(user: User) -> dict[str, Any]:
    return {"decided_by": user.get_username(), "decided_at": timezone.now()}


def _undecided(execution: Execution) -> Q:
    # Matching the expiry ties the decision to the card as it was read, not to a later reissue.
    unexpired = Q(approval_expires_at__gt=timezone.now())
    same_card = Q(approval_expires_at=execution.approval_expires_at)
    return Q(status=Status.AWAITING_APPROVAL) & unexpired & same_card


def _too_late() -> Refusal:
    return Refusal("already_decided", _("This was already decided, withdrawn or has expired."), 409)

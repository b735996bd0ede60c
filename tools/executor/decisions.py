"""What people decide about executions. Nothing that a model or a tool says reaches this module."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import structlog
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import get_language, override
from django.utils.translation import gettext as _

from tools.common.errors import Problem, Refusal, ToolError
from tools.common.users import User, acting_as
from tools.common.values import storable
from tools.context import Context
from tools.executor import admission, cards, subjects
from tools.executor.outcomes import decider
from tools.executor.transitions import (
    as_read,
    dispatch,
    finish,
    move,
    unleased,
    unsuccessful,
    withdraw_rows,
)
from tools.masking import vault
from tools.models import OPEN, Execution, Status
from tools.shapes import CardChange
from tools.toolbox import toolbox_for, toolbox_of
from tools.traits import Approval

log = structlog.get_logger()

MAX_REWRITES = 2


# Each names threads of a user's own that they may no longer read.
closed_threads: list[Callable[[User], list[UUID]]] = []


def visible_to(user: User) -> QuerySet[Execution]:
    """The user's own, and those for which they can be the second person."""
    approvable = toolbox_for(user.pk).approvable
    as_second = Q(approval=Approval.SECOND, governed_by__in=approvable)
    closed = [thread for find in closed_threads for thread in find(user)]
    return Execution.objects.filter(Q(user=user) | as_second).exclude(thread__in=closed)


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


def approve(user: User, execution: Execution, version: int | None = None) -> None:
    """`version` is that of the card which they read. Call this outside a transaction."""
    waiting = Execution.objects.filter(_undecided(execution), pk=execution.pk)
    if not waiting.exists():
        raise too_late()
    theirs = may_approve(execution.approval, own=execution.user_id == user.pk)
    if not (theirs and visible_to(user).filter(pk=execution.pk).exists()):
        raise Refusal("second_person_needed", _("Someone else must approve this."), 403)
    if version not in (None, execution.version):
        raise _changed()
    fresh, same_card = _fresh_facts(execution), _undecided(execution) & as_read(execution)
    with transaction.atomic():
        if is_stale := subjects.overtaken(execution, _last_written(execution)) or bool(fresh):
            times = execution.card.get("changed", {}).get("times", 0) + 1
            change = CardChange(at=timezone.now().isoformat(), times=times)
            changes = fresh | {"card": fresh.get("card", execution.card) | {"changed": change}}
        else:
            changes = _decision(user) | unleased(Status.QUEUED)
        if not move(execution, same_card, **changes):
            raise _changed() if waiting.exists() else too_late()
    if is_stale:
        raise _changed()
    dispatch(execution)


def _fresh_facts(execution: Execution) -> dict[str, Any]:
    """The changes that its card needs, if any. A call that the tool now refuses has failed."""
    try:
        toolbox = toolbox_of(execution)
        tool = toolbox.get(execution.tool, execution.profile)
    except ToolError:
        return {}  # it fails for the same reason when it is started
    if not (tool.card and tool.card_can_age):
        return {}
    context = Context(execution, toolbox.user)
    try:
        with acting_as(toolbox.user), override(execution.card.get("language") or get_language()):
            card = cards.ask_for(context, tool)
            level = Approval.strictest(Approval(execution.approval), card.approval)
            as_good = cards.says_the_same(execution.card, card) or _keeps_changing(execution)
            if as_good and level == execution.approval:
                return {}
            words = cards.as_stored(card) | cards.translations(context, tool, card)
            return {"card": execution.card | words, "approval": level}
    except Problem as problem:
        detail = admission.masked_detail(toolbox.user, problem)
        finish(execution, _undecided(execution), Status.FAILED, ToolError(problem.code, detail))
        raise Refusal("card_changed", _("This can no longer be done. %s") % detail, 409) from None
    except Exception as error:
        log.warning("card not checked", tool=tool.name, error=type(error).__name__)
        detail = _("The facts on this card could not be checked just now. Try again.")
        raise Refusal("unavailable", detail, 503) from None


def _last_written(execution: Execution) -> datetime:
    change = execution.card.get("changed")
    return datetime.fromisoformat(change["at"]) if change else execution.created_at


def _keeps_changing(execution: Execution) -> bool:
    """A card that shows a clock or a live count could otherwise never be approved."""
    just_shown = timezone.now() - _last_written(execution) < timedelta(minutes=1)
    return just_shown and execution.card.get("changed", {}).get("times", 0) >= MAX_REWRITES


def reject(user: User, execution: Execution, reason: str = "") -> None:
    detail = f"{decider(user.get_username())} rejected this. It was not done."
    changes = _decision(user)
    if (reason := storable(reason).strip()) and execution.user:
        # It is written for the asker, whose model will read it too.
        reason = vault.mask(execution.user, reason, vault.OWN_WORDS)
        detail += f" Their reason: {reason}"
        changes["card"] = execution.card | {"reason": reason}
    error = ToolError("rejected", detail)
    if not finish(execution, _undecided(execution), Status.REJECTED, error, **changes):
        raise too_late()


def withdraw(execution: Execution, reason: ToolError) -> bool:
    """End a card that nobody has decided. Says whether it came in time."""
    return finish(execution, Q(status=Status.AWAITING_APPROVAL), Status.CANCELLED, reason)


@transaction.atomic
def settle(user: User, execution: Execution, *, done: bool) -> None:
    """Record what a person found out about an unknown write, or all those of a batch."""
    original = execution.duplicate_of or execution
    finding = f"{decider(user.get_username())} checked: it was {'done' if done else 'not done'}."
    outcome = {
        "status": Status.SUCCEEDED if done else Status.FAILED,
        "error": None if done else ToolError("not_done", finding).as_dict(),
        "output": finding if done else "",
    }
    record = {"settled_by": user.get_username(), "settled_at": timezone.now(), "in_doubt": False}
    itself = move(original, Q(status=Status.UNKNOWN), news_due=True, **outcome, **record)
    rows = not original.is_open and _settle_rows(original, outcome, record)
    if not (itself or rows):
        raise Refusal("not_unknown", _("The outcome of this action is already known."), 409)
    for duplicate in original.duplicates.all() if itself else ():
        move(duplicate, Q(), **outcome)
    execution.refresh_from_db()


def _settle_rows(batch: Execution, outcome: dict[str, Any], record: dict[str, Any]) -> bool:
    """In one statement, and with one recount. A row that was retried stands for its retry."""
    latest = batch.rows.values(latest=Coalesce("retried_by", "pk"))
    unknown = Execution.objects.filter(pk__in=latest, status=Status.UNKNOWN)
    calls = list(Execution.objects.filter(pk__in=unknown.values(call=Coalesce("batch", "pk"))))
    duplicates = list(Execution.objects.filter(duplicate_of__in=unknown))
    if not unknown.update(version=F("version") + 1, **outcome, **record):
        return False
    for duplicate in duplicates:
        move(duplicate, Q(), **outcome)
    for call in calls:
        call.refresh_from_db()
        move(call, Q(), news_due=True)
    return True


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


def too_late() -> Refusal:
    return Refusal("already_decided", _("This was already decided, withdrawn or has expired."), 409)


def _changed() -> Refusal:
    detail = _("The facts on this card have changed. Read it again, then decide.")
    return Refusal("card_changed", detail, 409)

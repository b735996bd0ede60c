"""A handover with an end date. What comes back as it left needs nobody's word."""

from typing import Any

import structlog
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations import notices
from scheduling import wording
from scheduling.handovers import offers
from scheduling.handovers.transfer import Item, Transfer, schedules_in
from scheduling.models import UNFINISHED, Handover, Run, RunStatus
from tools.common.errors import Problem
from tools.common.users import User, acting_as
from tools.delivery.parts import blanked

log = structlog.get_logger()

TOLD_RUNS = 3


def end_due(**which: Any) -> None:
    """Call this outside a transaction."""
    due = Handover.objects.filter(until__lte=timezone.now(), **which)
    for unanswered in due.filter(state=Handover.State.OFFERED):
        offers.lapse(unanswered)
    for loan in due.filter(lent__isnull=False):
        try:
            _end(loan)
        except Exception:  # it must not hold up the others
            log.exception("loan not ended", handover=loan.pk)


def outcomes(loan: Handover, zone: str) -> list[tuple[str, str, RunStatus]]:
    """For its lender: each schedule's name, and the due time and status of its latest runs. What
    they found, or why they failed, came of another's rights."""
    if not (loan.lent and loan.item):
        return []
    return [
        (blanked(schedule.name), wording.moment(run.due_at, zone), RunStatus(run.status))
        for schedule in schedules_in(loan.item)
        for run in schedule.own_runs.exclude(trigger=Run.Trigger.TRIAL)[:TOLD_RUNS]
    ]


def _end(loan: Handover) -> None:
    item, lender = loan.item, loan.giver
    if item is None:
        _tell(loan, [lender], _("“%(name)s” cannot go back to you: an admin has deleted it."))
    elif lender and item.user_id != lender.pk:
        if _is_running(item) or (lender.is_active and lender.is_long_gone()):  # it would be held
            return
        holder = item.user
        try:
            with acting_as(lender):
                _give_back(loan, item, lender)
        except Problem as problem:
            if Handover.objects.filter(pk=loan.pk, lent__isnull=True).exists():
                return  # somebody else ended it meanwhile
            words = _("“%(name)s” could not go back to %(user)s. %(reason)s")
            _tell(loan, [lender, holder], words, reason=problem.detail)
    Handover.objects.filter(pk=loan.pk).update(lent=None)


def _is_running(item: Item) -> bool:
    is_watched = item.user is not None and item.user.is_active
    unfinished = Run.objects.filter(schedule__in=schedules_in(item), status__in=UNFINISHED)
    return is_watched and unfinished.exists()


def _give_back(loan: Handover, item: Item, lender: User) -> None:
    """What was changed meanwhile is only offered, since it would run with the lender's rights."""
    transfer, holder = Transfer(item, lender, loan.lent), item.user
    try:
        offer = offers.offer(item, lender, item.user or lender)
        if not transfer.as_lent:
            return transfer.discard()
        offers.carry_out(offer, transfer)
    except Problem:
        transfer.discard()
        raise
    _tell(loan, [holder], _("“%(name)s” has gone back to %(user)s."))
    return _tell(loan, [lender], _("“%(name)s” is yours again."))


def _tell(loan: Handover, people: list[User | None], words: Any, **facts: str) -> None:
    facts |= {"name": loan.name, "user": loan.giver_name}
    told = [person for person in people if person and person.is_active]
    notices.notify(told, f"handover {loan.pk} due", lambda: str(words) % facts, "/schedules/")

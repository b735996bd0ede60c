"""Ending the work that was open when a backup was made.

The installation that made it went on: cards were approved, rows sent and reports delivered, and
none of that is on record. With nothing left open, a message still in the broker finds no work.
"""

from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth import get_user_model
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django_celery_beat.models import PeriodicTask

from conversations import models as conversations
from conversations import notices
from conversations.turns.transcript import Transcript
from opsagent.evaluation import models as evaluation
from scheduling import clock, outcomes
from scheduling.models import UNDER_WAY, Run
from tools.common.errors import Problem, ToolError
from tools.common.users import User, acting_as
from tools.executor import batches
from tools.executor.transitions import finish
from tools.models import OPEN, Execution, Status
from tools.traits import Effect


class Ended(NamedTuple):
    writes: int
    turns: int
    runs: int


@transaction.atomic
def end_all(made_at: datetime) -> Ended:
    calls = Execution.objects.filter(status__in=OPEN, batch=None, duplicate_of=None)
    evaluation.Run.objects.filter(ended_at=None).update(
        ended_at=made_at, error=_interrupted().detail
    )
    writes = sum(_end_call(call, made_at) for call in calls.iterator(10))
    turns = list(conversations.Turn.objects.filter(status__in=conversations.UNFINISHED))
    for turn in turns:
        with _speaking_to(turn.user):
            error = _interrupted().as_dict()
            Transcript.load(turn).end(conversations.TurnStatus.FAILED, error=error)
    # One that has a delivery takes its outcome from that, and follows it when it is settled.
    runs = list(Run.objects.filter(status__in=UNDER_WAY, delivery=None))
    for run in runs:
        with _speaking_to(run.schedule.user):
            outcomes.fail(run, _interrupted())
    _skip_periodic_tasks()
    _tell_everyone(made_at)
    return Ended(writes, len(turns), len(runs) + clock.miss_all_until_now())


def _tell_everyone(made_at: datetime) -> None:
    """No card can warn of a repeat of what is on no record."""

    def text() -> str:
        words = _(
            "A backup of %s was restored. Later chats are gone, and later actions are on no "
            "record here: check in the other system before you ask for one again."
        )
        return words % f"{timezone.localtime(made_at):%Y-%m-%d %H:%M %Z}"

    users = get_user_model().objects.filter(is_active=True)
    notices.notify(users, f"went back to {made_at}", text)


def _end_call(call: Execution, made_at: datetime) -> int:
    """Gives the number of writes that are now unknown."""
    waited = call.status == Status.AWAITING_APPROVAL
    had_expired = waited and call.approval_expires_at and call.approval_expires_at <= made_at
    is_batch = bool(batches.frozen_rows(call))
    effect = Effect(call.card["frozen"]["effect"] if is_batch else call.effect)
    with _speaking_to(call.user):
        if effect.writes_elsewhere and not had_expired:
            doubt = _("This was restored from a backup, and may have been done since. Check it.")
            if is_batch:
                return batches.abandon(call, ToolError("restored", doubt))
            finish(call, Q(), Status.UNKNOWN, ToolError("restored", doubt), in_doubt=True)
            return 1
        call.rows.filter(status=Status.RUNNING).update(status=Status.QUEUED)  # to be withdrawn
        finish(call, Q(), Status.CANCELLED, _interrupted())
    return 0


def _skip_periodic_tasks() -> None:
    """Those made in admin. Beat would send each that has fallen due since its last run."""
    now = timezone.now()
    theirs = PeriodicTask.objects.exclude(name__in=list(settings.CELERY_BEAT_SCHEDULE))
    begun = theirs.exclude(start_time__gt=now).exclude(clocked__clocked_time__gt=now)
    begun.update(last_run_at=now)
    begun.filter(one_off=True).update(enabled=False)


def _interrupted() -> Problem:
    detail = _("A backup was restored while this was under way. Check what was done since then.")
    return Problem("restored", detail)


def _speaking_to(user: User | None) -> AbstractContextManager[object]:
    return acting_as(user) if user else nullcontext()

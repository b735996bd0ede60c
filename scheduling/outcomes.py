"""How a run ends, and who hears of it. The caller holds the schedule's lock."""

from datetime import datetime
from hashlib import sha256

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import notices
from conversations.endpoints import budgets
from scheduling import actions, alerts, clock, reports, wording
from scheduling.models import Run, RunStatus, Schedule
from tools.common.errors import Problem
from tools.common.users import User
from tools.common.values import shorten
from tools.executor.receipts import kind_of_reply
from tools.models import Execution, Status

MAX_FAILURES = 5  # in a row, before the schedule pauses itself


def end(run: Run, status: RunStatus, reason: Problem | None = None) -> None:
    if run.status == RunStatus.WAITING:
        tell_of_cards(run)
    run.status, run.finished_at = status, timezone.now()
    run.error = reason.as_dict() if reason else None
    run.save()


def reopen(run: Run) -> None:
    """Take back an ending, so that the run is judged again by what its rows now say."""
    schedule = run.schedule
    if run.status == RunStatus.FAILED and _counts_as_failure(run):
        _set_failures(schedule, max(0, schedule.failures - 1))
    if run.seen and alerts.is_in_doubt(run):
        alerts.remember(schedule, set(schedule.seen).difference(run.seen))
    run.status, run.finished_at, run.error = RunStatus.RUNNING, None, None
    run.save()


def succeed(run: Run, shortfall: Problem | None = None) -> None:
    """With a `shortfall`, its report went out incomplete. That never pauses the schedule."""
    schedule, earlier = run.schedule, run.schedule.runs.filter(created_at__lt=run.created_at)
    remember_reported(run)
    run.seen = None
    remark = shortfall or reports.unconfirmed(run)
    end(run, RunStatus.PARTIAL if shortfall else RunStatus.SUCCEEDED, remark)
    notices.clear([actions.failure_notice(run), clock.missed_notice(schedule, run.due_at)])
    if run.has_preview:
        notices.clear_all(f"schedule {schedule.pk} tried ")
        _tell_owner(run, f"schedule {schedule.pk} tried {run.pk}", "tried", str(schedule.target))
    if run.trigger == Run.Trigger.TRIAL:
        return
    if settings.OIDC_ISSUER:
        notices.clear_all(f"schedule {schedule.pk} held ")
    if shortfall:
        _tell_owner(run, actions.failure_notice(run), "partial", shorten(shortfall.detail, 300))
    repeated = earlier.filter(due_at=run.due_at)
    # A new report makes up for a failed one. An action is made up for only by its own repeat.
    actions.clear_failures(repeated if schedule.kind == Schedule.Kind.ACTION else earlier)
    if run.trigger == Run.Trigger.REPEAT:
        repeated.filter(seen__isnull=False).update(seen=[])  # they owe no rows now
    if schedule.failures:
        _set_failures(schedule, min(schedule.failures, _later(run, RunStatus.FAILED).count()))


def fail(run: Run, problem: Problem) -> None:
    end(run, RunStatus.FAILED, problem)
    if alerts.is_in_doubt(run):
        remember_reported(run)
    schedule, reason = run.schedule, shorten(problem.detail, 300)
    _tell_owner(run, actions.failure_notice(run), "failed", reason)
    if not _counts_as_failure(run):
        return
    _set_failures(schedule, schedule.failures + 1)
    if schedule.failures >= MAX_FAILURES:
        because = _("It failed %(count)d times in a row. The last time: %(reason)s")
        because %= {"count": schedule.failures, "reason": reason}
        actions.pause_and_tell(schedule, because, _end_of_cause(schedule, problem))


def hold(run: Run, owner: User) -> None:
    """The schedule is left as it is, so it goes on once they sign in or it is handed over."""
    schedule = run.schedule
    detail = _("Held, as its owner had not signed in for long. Sign in again, then repeat it.")
    end(run, RunStatus.MISSED, Problem("owner_away", detail))

    def text() -> str:
        words = _("Runs of “%(name)s” are held until %(owner)s signs in or it is handed over.")
        return words % {"name": schedule.name, "owner": owner}

    absence = f"schedule {schedule.pk} held {owner.last_login}"  # each is told of once
    notices.notify([owner], absence, text, schedule.get_absolute_url())
    page = f"/admin/scheduling/schedule/?user__id__exact={owner.pk}"
    notices.notify(notices.admins(), absence, text, page)


def _end_of_cause(schedule: Schedule, problem: Problem) -> datetime | None:
    """An allowance renews by itself, so nobody should have to resume what it stopped."""
    is_over_budget = problem.code == "rate_limited" and not schedule.run_at
    return budgets.renewal(schedule.user) if is_over_budget and schedule.user else None


def _counts_as_failure(run: Run) -> bool:
    """Towards the failures in a row."""
    matters = run.trigger != Run.Trigger.TRIAL and run.schedule.enabled
    return matters and not _later(run, RunStatus.SUCCEEDED).exists()


def _later(run: Run, status: RunStatus) -> QuerySet[Run]:
    later = run.schedule.runs.filter(status=status, created_at__gt=run.created_at)
    return later.exclude(trigger=Run.Trigger.TRIAL)


def _set_failures(schedule: Schedule, count: int) -> None:
    schedule.failures = count
    schedule.save(update_fields=["failures"])


def remember_reported(run: Run) -> None:
    """Only now do an alert's rows count as old. After a failed delivery they come up again."""
    if run.seen:
        alerts.remember(run.schedule, {*run.schedule.seen, *run.seen})


def tell_of_cards(run: Run) -> bool:
    """The owner has a notice of a card for as long as it waits. Says whether one does."""
    scopes = filter(None, [run.pk, run.turn_id])
    calls = Execution.objects.filter(scope__in=scopes, approval_expires_at__isnull=False)
    cards = {f"run waits for {card.pk}": card for card in calls}
    waiting = [key for key, card in cards.items() if card.status == Status.AWAITING_APPROVAL]
    notices.clear(cards.keys() - waiting)
    for key in waiting[:1]:
        _tell_owner(run, key, "waiting", cards[key].card.get("summary") or cards[key].tool)
    return bool(waiting)


def tell_of_unconfirmed(run: Run) -> None:
    """Only a person can read whether it was done. One notice stands for each kind of reply."""
    if doubt := reports.unconfirmed(run):
        kind = sha256(kind_of_reply(doubt.detail).encode()).hexdigest()[:16]
        alike = f"schedule {run.schedule_id} replied {kind} "
        notices.clear_all(alike, but=(key := f"{alike}{run.pk}"))
        _tell_owner(run, key, "unconfirmed", doubt.detail)


def _tell_owner(run: Run, key: str, event: str, detail: str) -> None:
    schedule = run.schedule

    def text() -> str:
        words = {
            "failed": _("“%(name)s”, due %(time)s, failed. %(detail)s"),
            "partial": _("“%(name)s”, due %(time)s, is incomplete. %(detail)s"),
            "tried": _("The trial of “%(name)s” is ready: see what “%(detail)s” would get."),
            "unconfirmed": _("“%(name)s”, due %(time)s, may not have been done. %(detail)s"),
            "waiting": _("“%(name)s”, due %(time)s, is waiting for approval: %(detail)s"),
        }
        time = wording.moment_of(schedule, run.due_at)
        return words[event] % {"name": schedule.name, "time": time, "detail": detail}

    if schedule.user:
        place = run.turn.session if run.turn else schedule
        url = run.preview_url if event == "tried" else place.get_absolute_url()
        notices.notify([schedule.user], key, text, url)

"""From due times to runs. A unique constraint lets any number of beats and workers do this."""

from datetime import UTC, datetime, timedelta
from itertools import takewhile

import structlog
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.notices import notify
from scheduling import actions, wording
from scheduling.models import Restoration, Run, RunStatus, Schedule
from tools.common.errors import Problem

log = structlog.get_logger()

BATCH = 200


def claim_due() -> None:
    now = timezone.now()
    has_come = Q(next_due_at__lte=now) | Q(paused_until__lte=now)
    due = Schedule.objects.filter(has_come).order_by("next_due_at").defer("seen")
    while True:
        with transaction.atomic():
            batch = list(due.select_for_update(skip_locked=True, no_key=True)[:BATCH])
            runs = [run for schedule in batch for run in _catch_up(schedule, now)]
            Schedule.objects.bulk_update(batch, ["next_due_at"])
            _queue(runs)
        if len(batch) < BATCH:
            return


@transaction.atomic
def claim(schedule_id: int, due_at: datetime) -> None:
    """For a due time that comes from outside the schedule's own rule."""
    schedule = actions.lock(schedule_id)
    if not (schedule.enabled and schedule.rule.allows(due_at)):
        return
    _queue([Run(schedule=schedule, due_at=due_at)])
    if Restoration.objects.filter(at__gte=due_at).exists():  # the message outlived its database
        _miss(schedule.runs.filter(due_at=due_at, trigger=Run.Trigger.CLOCK))


def miss_all_until_now() -> int:
    """After a restore, so that nothing which may have run since the backup runs again."""
    before = Run.objects.filter(status=RunStatus.MISSED).count()
    _miss(Run.objects.all())
    claim_due()
    _miss(Run.objects.all())
    Restoration.objects.create()
    return Run.objects.filter(status=RunStatus.MISSED).count() - before


def _miss(runs: QuerySet[Run]) -> None:
    queued = runs.filter(status=RunStatus.QUEUED)
    for run in queued.select_related("schedule__user"):
        tell_of_missed(run.schedule, [run.due_at])
    queued.update(status=RunStatus.MISSED, error=missed().as_dict(), finished_at=timezone.now())


def pause_orphans() -> None:
    orphaned = Q(user=None) | Q(user__is_active=False)
    orphans = Schedule.objects.filter(orphaned, enabled=True).exclude(actions.FINISHED)
    for pk in orphans.values_list("pk", flat=True):
        with transaction.atomic():
            if (schedule := actions.lock(pk)).enabled:
                actions.pause_and_tell(schedule, str(actions.OWNER_INACTIVE))


def is_past_grace(due_at: datetime) -> bool:
    return timezone.now() - due_at > timedelta(minutes=max(1, settings.SCHEDULE_GRACE_MINUTES))


def missed() -> Problem:
    return Problem("missed", _("It could not be started in time."))


def missed_notice(schedule: Schedule, last_due: datetime) -> str:
    return f"schedule {schedule.pk} missed {last_due.astimezone(UTC).isoformat()}"


def tell_of_missed(schedule: Schedule, due_times: list[datetime]) -> None:
    def text() -> str:
        words = _("“%(name)s” missed %(count)d of its runs, the last one due %(time)s.")
        last = wording.moment_of(schedule, due_times[-1])
        return words % {"name": schedule.name, "count": len(due_times), "time": last}

    if schedule.user and due_times:
        key = missed_notice(schedule, due_times[-1])
        notify([schedule.user], key, text, schedule.get_absolute_url())


def _catch_up(schedule: Schedule, now: datetime) -> list[Run]:
    """A run for each due time up to now. Only the latest may still fire."""
    if schedule.paused_until:
        _end_pause(schedule)
    if schedule.next_due_at is None or schedule.next_due_at > now:
        return []
    try:
        rule = schedule.rule
        later = takewhile(lambda due: due <= now, rule.times(schedule.next_due_at))
        *earlier, latest = schedule.next_due_at, *later
        schedule.next_due_at = rule.after(latest)
    except Exception as error:  # such as a zone that the system no longer knows
        log.exception("schedule has a broken rule", schedule=schedule.pk)
        schedule.next_due_at = None
        actions.pause_and_tell(schedule, _("Its rule cannot be read: %s") % error)
        return []
    tell_of_missed(schedule, earlier)
    over = {"status": RunStatus.MISSED, "error": missed().as_dict(), "finished_at": now}
    runs = [Run(schedule=schedule, due_at=due, **over) for due in earlier]
    return [*runs, Run(schedule=schedule, due_at=latest)]


def _end_pause(schedule: Schedule) -> None:
    try:
        actions.resume(schedule.pk, since=schedule.paused_until)
    except Problem as problem:
        actions.pause_and_tell(schedule, problem.detail)
    schedule.refresh_from_db(fields=actions.PAUSE)


def _queue(runs: list[Run]) -> None:
    """A run waits for the one before it to end, but gives way when the next falls due."""
    Run.objects.bulk_create(runs, batch_size=1000, ignore_conflicts=True)
    waiting = Run.objects.filter(status=RunStatus.QUEUED, trigger=Run.Trigger.CLOCK)
    newer = waiting.filter(schedule=OuterRef("schedule"), due_at__gt=OuterRef("due_at"))
    overtaken = waiting.filter(Exists(newer), schedule__in={run.schedule_id for run in runs})
    actions.skip_queued(
        overtaken, Problem("overtaken", _("The next run fell due before this one could start."))
    )

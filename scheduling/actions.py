"""What people do to schedules. Chat, REST, the page and admin all come here."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations import actions as conversations
from conversations import assistants, limits
from conversations.models import Origin, Turn
from conversations.notices import admins, clear, clear_all, notify
from scheduling.boards.actions import check_not_lent
from scheduling.calendars import calendar_code
from scheduling.models import UNFINISHED, Run, RunStatus, Schedule
from scheduling.rules import LATEST_YEAR
from tools.common.errors import Problem, Refusal, ToolError
from tools.common.jobs import Job
from tools.common.users import User
from tools.delivery.targets import target_named
from tools.executor import decisions
from tools.models import Execution
from tools.shapes import PlannedCall

RECONCILE = Job("scheduling.tasks.reconcile", queue="housekeeping")

MAX_CLEARED = 500
FINISHED = Q(enabled=True, run_at__isnull=False, next_due_at=None)
OWNER_INACTIVE = gettext_lazy("Its owner's account is not active.")
WHAT = ["user", "prompt", "call", "board", "assistant", "alert", "key"]
WHEN = ["cron", "run_at", "timezone", "days_zone", "calendar"]
SETTABLE = [*WHAT, *WHEN, "name", "target", "greeting", "approved"]
PAUSE = ["enabled", "next_due_at", "paused_because", "paused_until"]


def owned_by(user: User) -> QuerySet[Schedule]:
    """In the order made, and the finished ones last."""
    mine = (
        Schedule.objects.filter(user=user)
        .select_related("user", "target", "board", "assistant")
        .defer("seen")
    )
    return mine.alias(finished=FINISHED).order_by("finished", "pk")


def own(user: User, schedule_id: int) -> Schedule:
    if schedule := owned_by(user).filter(pk=schedule_id).first():
        return schedule
    raise ToolError("not_found", "The user has no such schedule. Call list_schedules for ids.")


def definition(schedule: Schedule) -> str:
    """It differs once anything that a person sets has changed."""
    return repr([schedule.serializable_value(field) for field in SETTABLE])


def stored_calls() -> Iterator[PlannedCall]:
    stored = Schedule.objects.exclude(FINISHED).values_list("call", flat=True)
    return filter(None, stored.iterator())


def lock(schedule_id: int, owner: User | None = None) -> Schedule:
    """A schedule's row is the lock for all its runs too. Call this in a transaction.

    With `owner`, it must still be theirs: it may have changed hands since it was read.
    """
    schedule = Schedule.objects.select_for_update(no_key=True).filter(pk=schedule_id).first()
    if schedule and (owner is None or schedule.user_id == owner.pk):
        return schedule
    raise Refusal("not_found", _("This schedule no longer exists."), 404)


def check(schedule: Schedule) -> None:
    """Raise Refusal unless the new or changed schedule can be saved."""
    stored = Schedule.objects.filter(pk=schedule.pk).first() if schedule.pk else None
    assert schedule.user
    schedule.calendar = schedule.calendar and calendar_code(schedule.calendar)
    schedule.days_zone = schedule.days_zone or schedule.user.timezone
    has_new_owner = stored and stored.user_id != schedule.user_id
    if stored and has_new_owner and stored.runs.filter(status__in=UNFINISHED).exists():
        detail = _("“%s” has a run that has not ended. It can change hands once that has.")
        raise Refusal("already_running", detail % stored.name, 409)
    if has_new_rule := stored is None or stored.rule != schedule.rule:
        schedule.rule.check(timezone.now())
    if has_new_rule or has_new_owner:
        others = Schedule.objects.filter(user=schedule.user).exclude(FINISHED)
        is_added = stored is None or has_new_owner or stored.state == Schedule.State.FINISHED
        if is_added and others.count() >= settings.SCHEDULES_PER_USER:
            detail = _("One person can have %(limit)d schedules. Delete one first.")
            raise Refusal("too_many_schedules", detail % {"limit": settings.SCHEDULES_PER_USER})
    if sum(map(bool, [schedule.prompt.strip(), schedule.call, schedule.board])) != 1:
        raise Refusal("invalid", _("Give exactly one of a prompt, a query, a board and an action."))
    if schedule.board and schedule.board.user_id != schedule.user_id:
        # Somebody else could change what is sent with this person's rights.
        raise Refusal("invalid", _("Only one's own board can be scheduled. Copy it first."))
    if schedule.prompt:
        limits.check_question(schedule.prompt)
    if schedule.alert != Schedule.Alert.ALWAYS and schedule.kind != Schedule.Kind.QUERY:
        raise Refusal("invalid", _("Only a query can be an alert."))
    if schedule.assistant:
        assistants.named(schedule.user, schedule.assistant.name)
    if schedule.target:
        target_named(schedule.user, schedule.target.name)


@transaction.atomic
def save(schedule: Schedule) -> None:
    stored = lock(schedule.pk) if schedule.pk else None
    check(schedule)
    if stored is None:
        schedule.next_due_at = schedule.rule.after(timezone.now())
        schedule.save()
        return
    fields = [*SETTABLE]  # the tick owns the others
    if stored.enabled and stored.rule != schedule.rule:
        schedule.next_due_at = schedule.rule.after(timezone.now())
        fields.append("next_due_at")
    if any(getattr(stored, field) != getattr(schedule, field) for field in WHAT):
        schedule.seen = []
        fields.append("seen")
    if stored.user_id != schedule.user_id:
        _clear_notices(stored)
        stored.own_runs.update(handed_over=True, former_owner=stored.user_id)
        if schedule.user_id:
            stored.runs.filter(former_owner=schedule.user_id).update(handed_over=False)
        schedule.session, schedule.failures = None, 0
        fields += ["session", "failures"]
    schedule.save(update_fields=fields)


@transaction.atomic
def follow_calendars(**_signal: Any) -> None:
    """Move the due times to where the calendars now put them. One that has come still fires."""
    now = timezone.now()
    following = Schedule.objects.filter(enabled=True).exclude(calendar="").exclude(cron="")
    ahead = following.exclude(next_due_at__lte=now).defer("seen").order_by("pk")
    schedules = list(ahead.select_for_update(no_key=True))
    for schedule in schedules:
        schedule.next_due_at = schedule.rule.after(now)
    Schedule.objects.bulk_update(schedules, ["next_due_at"], batch_size=500)


def end_of_pause(schedule: Schedule, until: datetime) -> datetime:
    """A date or a time without a zone is the schedule's own. Raises Refusal."""
    until = until.replace(tzinfo=until.tzinfo or ZoneInfo(schedule.timezone))
    if until.year > LATEST_YEAR or until <= timezone.now():
        raise Refusal("bad_pause", _("A pause must end at a time that is still to come."))
    if schedule.run_at and schedule.run_at < until:
        detail = _("Its only run is before then. Change its time, or pause it without a date.")
        raise Refusal("bad_pause", detail)
    return until


@transaction.atomic
def pause(schedule_id: int, because: str = "", until: datetime | None = None) -> None:
    """A run that is under way finishes; those that have not started never do."""
    schedule = lock(schedule_id)
    schedule.paused_until = until and end_of_pause(schedule, until)
    schedule.enabled, schedule.next_due_at, schedule.paused_because = False, None, because
    schedule.save(update_fields=PAUSE)
    skip_queued(schedule.runs.all(), Problem("paused", _("The schedule was paused.")))


def pause_and_tell(schedule: Schedule, because: str, until: datetime | None = None) -> None:
    pause(schedule.pk, because, until)
    key = f"schedule {schedule.pk} paused {timezone.now().isoformat()}"
    facts = {"name": schedule.name, "owner": schedule.user or "–", "reason": because}

    def text() -> str:
        return _("The schedule “%(name)s” of %(owner)s was paused. %(reason)s") % facts

    if schedule.user:
        notify([schedule.user], key, text, schedule.get_absolute_url())
    notify(admins(), key, text, f"/admin/scheduling/schedule/{schedule.pk}/change/")


@transaction.atomic
def resume(schedule_id: int, since: datetime | None = None) -> None:
    """Go on from now, or from `since`: the times that passed during the pause are not made up."""
    schedule = lock(schedule_id)
    if schedule.enabled:
        return
    if not (schedule.user and schedule.user.is_active):
        raise Refusal("owner_inactive", str(OWNER_INACTIVE), 409)
    after = since - timedelta(microseconds=1) if since else timezone.now()
    schedule.rule.check(after)
    schedule.enabled, schedule.next_due_at = True, schedule.rule.after(after)
    schedule.paused_because, schedule.paused_until, schedule.failures = "", None, 0
    schedule.save(update_fields=[*PAUSE, "failures"])
    clear_all(f"schedule {schedule.pk} paused ")


@transaction.atomic
def delete(schedule_id: int, *, even_if_lent: bool = False) -> None:
    """Stop what is under way. Past results stay in the session, and past calls in the audit."""
    schedule = lock(schedule_id)
    if not even_if_lent:
        check_not_lent(schedule, schedule.board)
    stop_runs(schedule, "The schedule was deleted.")
    _clear_notices(schedule)
    schedule.delete()


def stop_runs(schedule: Schedule, because: str) -> None:
    for run in schedule.runs.filter(status__in=UNFINISHED):
        if run.turn:
            conversations.stop(run.turn)
        for execution in filter(None, [run.probe, run.delivery]):
            decisions.cancel(execution, ToolError("cancelled", because))


def _clear_notices(schedule: Schedule) -> None:
    clear_all(f"schedule {schedule.pk} ")
    clear_failures(schedule.runs.all())


def failure_notice(run: Run) -> str:
    return f"run {run.pk} failed"


def clear_failures(runs: QuerySet[Run]) -> None:
    failed = runs.filter(status__in=[RunStatus.FAILED, RunStatus.PARTIAL]).defer("seen")
    clear(map(failure_notice, failed[:MAX_CLEARED]))


@transaction.atomic
def run_now(schedule_id: int, *, due_at: datetime | None = None, trial: bool = False) -> Run:
    """With `due_at`, repeat the run that was due then. A trial is delivered nowhere."""
    schedule = lock(schedule_id)
    if trial and schedule.kind == Schedule.Kind.ACTION:
        raise Refusal("no_trial", _("An action has no trial: running it would do it."))
    if due_at and not schedule.own_runs.filter(due_at=due_at).exists():
        raise Refusal("no_such_run", _("No run of this schedule was due at that time."), 404)
    if schedule.runs.filter(status__in=UNFINISHED).exists():
        raise Refusal("already_running", _("This schedule is already running."), 409)
    trigger = Run.Trigger.TRIAL if trial else Run.Trigger.REPEAT if due_at else Run.Trigger.NOW
    prompt_a_worker()
    due_at = due_at or timezone.now().replace(microsecond=0)
    return schedule.runs.create(due_at=due_at, trigger=trigger)


def check_retry(turn: Turn, **_signal: Any) -> None:
    """Refuse to retry a run's turn once another run, or a later card, has taken its place."""
    if turn.origin != Origin.SCHEDULE:
        return
    replaced = Execution.objects.filter(scope=turn.pk, card__has_key="proposed_again").exists()
    if run := Run.objects.filter(turn=turn).first():
        same_time = lock(run.schedule_id).runs.filter(due_at=run.due_at).exclude(pk=run.pk)
        in_earnest = same_time.exclude(trigger=Run.Trigger.TRIAL)
        went_ahead = Q(status__in=[RunStatus.SUCCEEDED, RunStatus.PARTIAL, *UNFINISHED])
        replaced |= run.handed_over
        replaced |= in_earnest.filter(went_ahead | Q(error__code="delivery_unknown")).exists()
    if replaced:
        detail = _("Another run or a later card has taken its place, so this cannot be retried.")
        raise Refusal("not_retryable", detail, 409)


def skip_queued(runs: QuerySet[Run], reason: Problem) -> None:
    runs.filter(status=RunStatus.QUEUED, trigger=Run.Trigger.CLOCK).update(
        status=RunStatus.SKIPPED, error=reason.as_dict(), finished_at=timezone.now()
    )


def prompt_a_worker() -> None:
    RECONCILE.send(expires=60)

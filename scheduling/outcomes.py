"""How a run ends, and who hears of it. The caller holds the schedule's lock."""

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.notices import notify
from scheduling import actions, wording
from scheduling.models import Run, RunStatus
from tools.common.errors import Problem
from tools.common.values import shorten
from tools.models import Execution

MAX_FAILURES = 5  # in a row, before the schedule pauses itself


def end(run: Run, status: RunStatus, reason: Problem | None = None) -> None:
    run.status, run.finished_at, run.seen = status, timezone.now(), None
    run.error = reason.as_dict() if reason else None
    run.save()


def succeed(run: Run) -> None:
    remember_reported(run)
    end(run, RunStatus.SUCCEEDED)
    if run.schedule.failures and run.trigger != Run.Trigger.TRIAL:
        run.schedule.failures = 0
        run.schedule.save(update_fields=["failures"])


def fail(run: Run, problem: Problem) -> None:
    end(run, RunStatus.FAILED, problem)
    schedule, reason = run.schedule, shorten(problem.detail, 300)
    _tell_owner(run, f"run {run.pk} failed", "failed", reason)
    if run.trigger == Run.Trigger.TRIAL or not schedule.enabled:
        return
    schedule.failures += 1
    schedule.save(update_fields=["failures"])
    if schedule.failures >= MAX_FAILURES:
        because = _("It failed %(count)d times in a row. The last time: %(reason)s")
        actions.pause_and_tell(schedule, because % {"count": schedule.failures, "reason": reason})


def remember_reported(run: Run) -> None:
    """Only now do an alert's rows count as old. After a failed delivery they come up again."""
    if run.seen is not None and run.seen != run.schedule.seen:
        run.schedule.seen = run.seen
        run.schedule.save(update_fields=["seen"])


def tell_of_card(run: Run, card: Execution) -> None:
    _tell_owner(run, f"run waits for {card.pk}", "waiting", card.card.get("summary") or card.tool)


def _tell_owner(run: Run, key: str, event: str, detail: str) -> None:
    schedule = run.schedule

    def text() -> str:
        words = {
            "failed": _("“%(name)s”, due %(time)s, failed. %(detail)s"),
            "waiting": _("“%(name)s”, due %(time)s, is waiting for approval: %(detail)s"),
        }
        time = wording.moment(run.due_at, schedule.timezone)
        return words[event] % {"name": schedule.name, "time": time, "detail": detail}

    if schedule.user:
        place = run.turn.session if run.turn else schedule
        notify([schedule.user], key, text, place.get_absolute_url())

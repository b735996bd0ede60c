"""Takes each run from queued to its outcome, by what the stored rows say.

A step holds the schedule's lock and commits together with what it starts, so it can be tried by
any number of workers, at any time, and again after a crash.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any
from uuid import UUID

import structlog
from django.conf import settings
from django.db import OperationalError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import actions as conversations
from conversations import showing
from conversations.models import Origin, Turn, TurnStatus
from scheduling import actions, alerts, clock, consent, outcomes, reports
from scheduling.boards.runs import run_board
from scheduling.calls import UNATTENDED
from scheduling.models import UNDER_WAY, Run, RunStatus, Schedule
from tools.common.errors import Problem
from tools.common.users import User, acting_as
from tools.common.values import to_json
from tools.executor.admission import Caller, Request, execute_later
from tools.models import OPEN, Execution, Status
from tools.registry import is_query
from tools.shapes import PlannedCall
from tools.toolbox import Toolbox, toolbox_for

log = structlog.get_logger()

# No more runs start while this many wait for a worker, so a burst never buries chat's own work.
MAX_BACKLOG = 16
RECENTLY = timedelta(days=1)

ENDED_TURN = [TurnStatus.COMPLETED, TurnStatus.STOPPED, TurnStatus.FAILED]


def reconcile() -> None:
    under_way = Run.objects.filter(status__in=UNDER_WAY)
    _step_each(_with_news(under_way), _follow)
    busy = Exists(under_way.filter(schedule=OuterRef("schedule")))
    _step_each(_outdated().filter(~busy), _judge_again)

    ready = Run.objects.filter(~busy, status=RunStatus.QUEUED)
    by_hand_first = ready.alias(by_clock=Q(trigger="clock")).order_by("by_clock", "due_at")
    _step_each(by_hand_first.filter(pk__in=_with_room(by_hand_first, under_way)), _start)


def _with_room(ready: QuerySet[Run], under_way: QuerySet[Run]) -> list[UUID]:
    """As many as the backlog allows. One user's runs never fill it, nor the workers."""
    # A delivery that waits out a rate limit asks nothing of the workers.
    steps = under_way.exclude(delivery__in_line_since__gt=timezone.now()).values_list(
        "schedule__user", "probe__status", "turn__status", "delivery__status"
    )
    at_work = [(user, now) for user, *now in steps if "queued" in now or "running" in now]
    room = MAX_BACKLOG - sum("queued" in now for _user, now in at_work)
    taken, chosen = Counter(user for user, _now in at_work), list[UUID]()
    for pk, user in ready.values_list("pk", "schedule__user") if room > 0 else ():
        taken[user] += 1
        if taken[user] <= settings.RUNS_PER_USER:
            chosen.append(pk)
    return chosen[:room]


def _with_news(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Those with nothing left in progress, and those that began or ceased to await approval."""
    of_run = Q(scope=OuterRef("turn")) | Q(scope=OuterRef("pk"))
    awaits = Exists(Execution.objects.filter(of_run, status=Status.AWAITING_APPROVAL))
    turn_ended = Q(turn=None) | Q(turn__status__in=ENDED_TURN)
    idle = turn_ended & ~Q(probe__status__in=OPEN) & ~Q(delivery__status__in=OPEN)
    return runs.filter(idle | Q(awaits, status="running") | Q(~awaits, status="waiting"))


def _outdated() -> QuerySet[Run]:
    """Those that ended badly, and whose turn has since been retried or had a call settled."""
    touched = Q(turn__changed_at__gt=F("finished_at"))
    lately = Q(turn__changed_at__gt=timezone.now() - RECENTLY)  # for the index
    ended_badly = Q(status__in=[RunStatus.FAILED, RunStatus.SKIPPED], handed_over=False)
    return Run.objects.filter(touched, lately, ended_badly)


def _judge_again(run: Run) -> None:
    if run.schedule.runs.filter(status__in=UNDER_WAY).exists():
        return None
    if run.turn and (run.error or {}).get("code") == "restored" and not _was_retried(run, run.turn):
        return _judge_restored(run, run.turn)
    outcomes.reopen(run)
    return _step(run, _follow)  # by itself, so that a failure does not undo the reopening


def _was_retried(run: Run, turn: Turn) -> bool:
    """Since the run ended: in its chat, which gives the turn a new ending, or from a card."""
    if turn.total_ms is None or run.finished_at is None:
        return True
    ended_again = turn.created_at + timedelta(milliseconds=turn.total_ms) > run.finished_at
    return ended_again or Execution.objects.filter(scope=turn.pk).exclude(retried_by=None).exists()


def _judge_restored(run: Run, turn: Turn) -> None:
    """Its message may have gone out since the backup, so it sends none."""
    if run.schedule.kind == Schedule.Kind.ACTION and turn.status == TurnStatus.COMPLETED:
        with suppress(Problem):
            _check_calls(showing.calls_of(turn), _toolbox(run.schedule))
            outcomes.reopen(run)
            return outcomes.succeed(run)
    run.finished_at = timezone.now()
    return run.save(update_fields=["finished_at"])


def _step_each(runs: QuerySet[Run], step: Callable[[Run], None]) -> None:
    free = Schedule.objects.select_for_update(skip_locked=True, no_key=True)
    for run_id, schedule_id, status in runs.values_list("pk", "schedule", "status"):
        with transaction.atomic():
            schedule = free.filter(pk=schedule_id).first()
            if schedule and (run := schedule.runs.filter(pk=run_id, status=status).first()):
                with acting_as(schedule.user) if schedule.user else nullcontext():
                    _step(run, step)


def _step(run: Run, step: Callable[[Run], None]) -> None:
    try:
        with transaction.atomic():
            return step(run)
    except OperationalError:
        raise  # the database's fault, not this run's: the next tick tries again
    except Problem as problem:
        failure = problem
    except Exception:
        log.exception("run crashed", run=run.pk)
        failure = Problem("internal_error", _("Something went wrong on our side. Tell an admin."))
    run.refresh_from_db()
    return outcomes.fail(run, failure)


def _start(run: Run) -> None:
    schedule = run.schedule
    if schedule.runs.filter(status__in=UNDER_WAY).exists():
        return None
    if run.trigger == Run.Trigger.CLOCK and clock.is_past_grace(run.due_at):
        outcomes.end(run, RunStatus.MISSED, clock.missed())
        clock.tell_of_missed(schedule, [run.due_at])
        return None
    if schedule.user and schedule.user.is_long_gone():
        return outcomes.hold(run, schedule.user)
    toolbox, title = _toolbox(schedule), reports.heading_of(run)
    run.status, run.started_at = RunStatus.RUNNING, timezone.now()
    # A trial, or a repeat of a run that went well, is for seeing all the rows.
    failed = _made_up_for(run)
    on_watch = failed or run.trigger in (Run.Trigger.CLOCK, Run.Trigger.NOW)
    if schedule.call and schedule.alert != Schedule.Alert.ALWAYS and on_watch:
        # It found rows, but did not get them out.
        if failed and failed.probe and (failed.turn_id or failed.seen):
            run.probe, run.seen = failed.probe, alerts.still_owed(failed)
            return _follow_probe(run, failed.probe)
        run.probe = _execute(run, "probe", **schedule.call)
    elif schedule.call:
        approved_by = consent.approver(run, toolbox, schedule.call["tool"])
        _ask(run, toolbox.user, title, schedule.call | {"approved_by": approved_by})
    elif schedule.board:
        session_id = _session_id(schedule, toolbox.user)
        as_scheduled: dict[str, Any] = {"origin": Origin.SCHEDULE, "as_of": run.due_at}
        run.turn = run_board(
            schedule.board, toolbox.user, session_id, f"run-{run.pk}", text=title, **as_scheduled
        )
    else:
        note = _("(The answer is delivered to “%s” automatically. Do not send it.)")
        notes = [note % schedule.target] if schedule.target else []
        _ask(run, toolbox.user, "\n\n".join([schedule.prompt, *notes]))
    return run.save()


def _made_up_for(run: Run) -> Run | None:
    """The latest attempt that did not succeed, at the due time that this run repeats."""
    if run.trigger != Run.Trigger.REPEAT:
        return None
    earlier = run.schedule.own_runs.filter(due_at=run.due_at).exclude(trigger=Run.Trigger.TRIAL)
    return earlier.exclude(pk=run.pk).exclude(status=RunStatus.SUCCEEDED).first()


def _follow(run: Run) -> None:
    if run.delivery:
        return _follow_delivery(run, run.delivery.latest_attempt)
    if run.turn:
        return _follow_turn(run, run.turn)
    if run.probe:
        return _follow_probe(run, run.probe)
    raise Problem("lost", _("The record of this run's work was removed."))


def _follow_probe(run: Run, probe: Execution) -> None:
    if probe.is_open:
        return _note_progress(run)
    if probe.status != Status.SUCCEEDED:
        raise _problem_of(probe)
    user = _toolbox(run.schedule).user
    is_outdated = alerts.is_outdated(run)
    if (news := alerts.worth_reporting(run, probe, user)) is None:
        run.quiet = True
        return outcomes.succeed(run)
    if is_outdated:
        return outcomes.fail(run, alerts.perhaps_reported(news))
    show = PlannedCall(tool="read_result", arguments={"result_id": str(news.pk)})
    _ask(run, user, reports.heading_of(run), show)
    return run.save()


def _follow_turn(run: Run, turn: Turn) -> None:
    if not turn.is_finished:
        return _note_progress(run)
    if turn.status == TurnStatus.STOPPED:
        return outcomes.end(run, RunStatus.SKIPPED, Problem("stopped", _("It was stopped.")))
    if turn.error:
        raise Problem(**turn.error)
    shortfall = reports.shortfall(turn)
    if not reports.is_of_a_board(turn):
        _check_calls(showing.calls_of(turn), _toolbox(run.schedule))
        outcomes.tell_of_unconfirmed(run)
    if run.schedule.target is None or run.trigger == Run.Trigger.TRIAL:
        return outcomes.succeed(run, shortfall)
    message = {"target": run.schedule.target.name} | reports.message_of(run, turn)
    run.delivery = _execute(run, "delivery", consent.SENDER, message)
    return run.save()


def _follow_delivery(run: Run, delivery: Execution) -> None:
    if delivery.is_open:
        return _note_progress(run)
    if delivery.status == Status.SUCCEEDED:
        shortfall = reports.shortfall(run.turn, is_sent=True) if run.turn else None
        return outcomes.succeed(run, shortfall)
    if delivery.status == Status.UNKNOWN:
        code, words = "delivery_unknown", _("The message may or may not have arrived. %s")
    else:
        code, words = "delivery_failed", _("The message was not delivered. %s")
    return outcomes.fail(run, Problem(code, words % _problem_of(delivery).detail))


def _note_progress(run: Run) -> None:
    run.status = RunStatus.WAITING if outcomes.tell_of_cards(run) else RunStatus.RUNNING
    run.save(update_fields=["status"])


def _check_calls(calls: list[Execution], toolbox: Toolbox) -> None:
    """An answer is no success when it rests on failures alone, or leaves a write in doubt."""
    forbidden = {name for name, tool in toolbox.tools.items() if tool.attended_only}
    queries = [call for call in calls if is_query(call.tool)]
    basis = queries or [call for call in calls if call.tool not in forbidden]
    if basis and all(call.status == Status.FAILED for call in basis):
        raise _problem_of(basis[-1])
    for call in calls:
        batch = call.attachment or {}
        if call.status in (Status.UNKNOWN, Status.CANCELLED):  # cancelled: nobody approved in time
            raise _problem_of(call)
        if batch.get("failed") or batch.get("unknown"):
            raise Problem("rows_failed", _("Some rows failed. The receipt shows which."))


def _ask(run: Run, user: User, text: str, planned_call: PlannedCall | None = None) -> None:
    run.turn = conversations.ask(
        user,
        _session_id(run.schedule, user),
        text,
        f"run-{run.pk}",
        planned_call=planned_call,
        origin=Origin.SCHEDULE,
        as_of=run.due_at,
    )


def _session_id(schedule: Schedule, user: User) -> UUID:
    """A chat keeps its owner and its assistant, so a change of either begins another."""
    chat = schedule.session
    if chat is None or (chat.user_id, chat.assistant_id) != (user.pk, schedule.assistant_id):
        chat = conversations.start_session(user, schedule.name, schedule.assistant)
        schedule.session = chat
        schedule.save(update_fields=["session"])
    return chat.pk


def _execute(run: Run, place: str, tool: str, arguments: dict[str, Any]) -> Execution:
    """Once the run has a turn, the call joins it and shows in the session."""
    toolbox, turn = _toolbox(run.schedule), run.turn
    whereabouts = (
        (turn.trace_id, turn.pk, turn.session_id) if turn else (run.pk.hex, run.pk, run.pk)
    )
    profile = replace(UNATTENDED, zone=run.schedule.days_zone)
    caller = Caller(toolbox, *whereabouts, profile, as_of=run.due_at)
    request = Request(place, tool, to_json(arguments), consent.approver(run, toolbox, tool))
    return execute_later(caller, request)


def _problem_of(execution: Execution) -> Problem:
    return Problem(**execution.error or {"code": execution.status, "detail": execution.tool})


def _toolbox(schedule: Schedule) -> Toolbox:
    return toolbox_for(schedule.user_id, zone=schedule.days_zone)


def notice_turn(turn: Turn, **_: Any) -> None:
    if turn.origin == Origin.SCHEDULE and turn.status not in (
        TurnStatus.QUEUED,
        TurnStatus.RUNNING,
    ):
        actions.prompt_a_worker()


def notice_execution(execution: Execution, **_: Any) -> None:
    is_ours = not execution.profile.attended and execution.in_worker and not execution.batch_id
    if is_ours and not execution.is_open:
        actions.prompt_a_worker()

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import TruncDate
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import Field, WithJsonSchema

from scheduling import actions, presenting, proposals, wording
from scheduling.boards.actions import check_not_lent
from scheduling.handovers import loans, offers
from scheduling.models import Handover, Heartbeat, Run, Schedule
from scheduling.proposals import Alert, Id, Proposal, Time
from tools import Card, Context, Effect, ToolError, registry
from tools.common.users import User
from tools.common.values import shorten
from tools.registry import Tool, built_in
from tools.shapes import Arguments
from tools.traits import Approval, Placeholders, Readers

LISTED_RUNS = 10
MAX_LISTED = 60
MAX_LISTED_BY_DAY = 12  # the days of more would not fit a tool message

# Validated in full, but every request pays for the schema, so it says only the type.
AS_STRING, AS_OBJECT = WithJsonSchema({"type": "string"}), WithJsonSchema({"type": "object"})
Verb = Literal["edit", "pause", "resume", "delete", "run", "trial", "repeat"]


def _creation_card(context: Context, **fields: Any) -> Card:
    summary = _("Create the schedule “%(name)s”")
    return proposals.card(context, Schedule(user=context.user), Proposal(**fields), summary)


@built_in(
    effect=Effect.DATABASE,
    title=gettext_lazy("Create a schedule"),
    card=_creation_card,
    granted=True,
    order=65,
    placeholders=Placeholders.KEEP,
    attended_only=True,
    card_outlives_question=True,
    readers=Readers.ANYONE,  # who may read what it rehearses
)
def create_schedule(
    context: Context,
    name: Annotated[proposals.Name, AS_STRING],
    prompt: str | None = None,
    query: Annotated[str | Arguments, AS_STRING] | None = None,
    board: str | None = None,
    action: Annotated[Arguments, AS_OBJECT] | None = None,
    cron: Annotated[str, Field(max_length=200), AS_STRING] | None = None,
    run_at: Time | None = None,
    timezone: str | None = None,
    calendar: str | None = None,
    target: str | None = None,
    greeting: Annotated[proposals.Greeting, AS_STRING] | None = None,
    alert: Annotated[Alert, WithJsonSchema({"type": "string", "enum": ["rows", "new_rows"]})]
    | None = None,
    key: list[str] | None = None,
) -> Arguments:
    """Set up a job, either by five-field cron (L, LW and 1#2 work) or once, at run_at.
    Give exactly one of these. query, which is best as it needs no model: SQL with relative dates, a
    result's name (its inputs rerun too) or a saved query's name. board: a board's name, for a
    report of several tables, charts or figures, so pin them in an earlier reply. prompt: a question
    for you to answer each time. action: {tool, arguments}, one fixed call. Each result
    goes to a chat, and to target (a group or mailbox), after any fixed greeting. With alert, a
    query reports only when it has rows (rows), or only those that the last run lacked (new_rows),
    told apart by the columns in key."""
    schedule = Schedule(user=context.user)
    proposals.save(context, schedule, Proposal(**context.execution.arguments))
    return _confirmation(schedule)


@registry.provider
def with_calendar(user: User) -> Iterator[Tool]:
    """The model learns the user's country where it needs it."""
    creator = registry.declared["create_schedule"]
    hint = (
        f"Country code. For working days (工作日) give {user.home_country or 'one'}: weekdays 1-5 "
        "then mean them, other days off are skipped, and day 1W or LW is a month's first or last."
    )
    calendar = {"calendar": {"type": "string", "description": hint}}
    properties = creator.parameters["properties"] | calendar
    yield replace(creator, parameters={**creator.parameters, "properties": properties})


@built_in(
    effect=Effect.READ,
    title=gettext_lazy("List schedules"),
    granted=True,
    order=66,
    readers=Readers.PEERS,
)
def list_schedules(context: Context, id: Id | None = None) -> Arguments:
    """The user's schedules and outcomes by day; with id, its runs and deliveries. For what a run
    reported, use search_history with the schedule's name."""
    told = _beat_warning() | {"days_are_in": timezone.get_current_timezone_name()}
    if id is None:
        mine = list(actions.owned_by(context.user)[:MAX_LISTED])
        listed = _overviews(mine, days=8 if len(mine) <= MAX_LISTED_BY_DAY else 0)
        told |= {"schedules": listed} | _handed_over(context.user)
        if len(mine) == MAX_LISTED or len(told.get("handed_over", ())) == MAX_LISTED_BY_DAY:
            told["note"] = "The list is full, so there may be more."
        return told
    schedule = actions.own(context.user, id)
    latest = schedule.own_runs.select_related("delivery")[:LISTED_RUNS]
    runs = [_run(run, schedule, 300) for run in latest]
    task = schedule.call or {"prompt": schedule.prompt}
    [overview] = _overviews([schedule], days=35)
    return told | overview | {"runs": runs, "task": task}


def _edit_card(context: Context, schedule: Schedule, changes: Proposal) -> Card:
    definition, before = actions.definition(schedule), _in_words(schedule)
    card = proposals.card(context, schedule, changes, _("Change the schedule “%(name)s”"))
    after = _in_words(schedule)
    replaced = [(_("%s (before)") % pair[0], pair[1]) for pair in before if pair not in after]
    details = [*card.details, *replaced]
    frozen = card.frozen | {"before": definition}
    return replace(card, details=details, frozen=frozen, subjects=[schedule.pk])


def _in_words(schedule: Schedule) -> presenting.Details:
    timing = presenting.timing(schedule, [])
    return [(_("Name"), schedule.name), *timing, *presenting.contents(schedule)]


def _change_card(
    context: Context,
    id: int,
    do: Verb,
    changes: Proposal | None,
    due_at: datetime | None,
    until: datetime | None,
) -> Card:
    schedule = actions.own(context.user, id)
    # Calls run side by side, and a card may wait: a trial would try the schedule as it was.
    others = (call for call in context.beside if call.tool == context.execution.tool)
    if any(call.is_open and call.arguments["id"] == id for call in others):
        detail = "Not done: one change to a schedule in each reply, so they keep their order."
        raise ToolError("too_early", f"{detail} Call it again now, if it is still wanted.")
    if (do == "edit") != (changes is not None) or (due_at and do != "repeat"):
        raise ToolError("invalid_arguments", "changes goes with edit, and due_at with repeat.")
    if until and do != "pause":
        raise ToolError("invalid_arguments", "until goes with pause.")
    if changes:
        return _edit_card(context, schedule, changes)
    if do == "delete":  # nobody should be asked to approve what will be refused
        check_not_lent(schedule, schedule.board)
    summary = {
        "pause": _("Pause “%(name)s”"),
        "resume": _("Resume “%(name)s”"),
        "delete": _("Delete “%(name)s”"),
        "run": _("Run “%(name)s” now"),
        "trial": _("Try “%(name)s” now, for you alone"),
        "repeat": _("Run “%(name)s” again"),
    }[do] % {"name": schedule.name}
    if until:
        end = presenting.pause_end(schedule, actions.end_of_pause(schedule, until))
        # Giving an end to a pause that had none is to resume it, later.
        return Card(summary, [end], Approval.NONE if schedule.enabled else Approval.SELF)
    if do in ("pause", "trial"):
        return Card(summary)
    details, frozen = presenting.contents(schedule), {}
    if do == "repeat":
        due = _run_to_repeat(schedule, due_at).due_at
        details.insert(0, (_("As it was due"), wording.moment_of(schedule, due)))
        frozen = {"due_at": due.isoformat()}
    elif do != "run":
        schedule.paused_until = None
        details = presenting.timing(schedule, schedule.rule.preview(timezone.now())) + details
    return Card(summary, details, Approval.SELF, frozen=frozen)


@built_in(
    effect=Effect.DATABASE,
    title=gettext_lazy("Change a schedule"),
    card=_change_card,
    harmless=True,  # its card asks for approval of all but a pause and a trial
    granted=True,
    order=70,
    readers=Readers.PEERS,
    placeholders=Placeholders.KEEP,
    attended_only=True,
)
def change_schedule(
    context: Context,
    id: Id,
    do: Verb,
    changes: Annotated[Proposal, AS_OBJECT] | None = None,
    due_at: Time | None = None,
    until: Time | None = None,
) -> Arguments:
    """Act on one of the user's schedules. edit takes changes, with the fields of create_schedule.
    run runs it now. trial only shows the user the result and the message. repeat redoes the run
    that was due at due_at, by default the latest. pause takes until, the date it runs again."""
    schedule = actions.lock(id, context.user)
    frozen = context.execution.card["frozen"]
    if changes:
        if frozen["before"] != actions.definition(schedule):
            raise ToolError("changed", "The schedule was changed meanwhile. Propose it again.")
        proposals.save(context, schedule, changes)
    elif do == "delete":
        actions.delete(id)
        return {"deleted": schedule.name}
    elif do == "pause":
        actions.pause(id, until=until)
    elif do == "resume":
        actions.resume(id)
    else:
        due = datetime.fromisoformat(frozen["due_at"]) if do == "repeat" else None
        actions.run_now(id, due_at=due, trial=do == "trial")
        told = {"queued": f"The result will appear in the chat named “{schedule.name}”."}
        if schedule.target and do != "trial":
            told["then"] = f"It goes to {schedule.target.name}. The user is told if that fails."
        return told
    return _confirmation(actions.own(context.user, id))


def _run_to_repeat(schedule: Schedule, due_at: datetime | None) -> Run:
    """By default, the latest that the clock started, or else the latest of all."""
    runs = schedule.own_runs.filter(trigger=Run.Trigger.CLOCK)
    runs = runs if runs.exists() else schedule.own_runs
    if due_at:
        zone = due_at.tzinfo or ZoneInfo(schedule.timezone)
        runs = schedule.own_runs.filter(due_at=due_at.replace(tzinfo=zone))
    if run := runs.first():
        return run
    raise ToolError("no_such_run", "No such run. list_schedules with id shows each due_at.")


def _overviews(schedules: list[Schedule], days: int) -> list[Arguments]:
    own = Run.objects.filter(schedule=OuterRef("pk"), handed_over=False).values("pk")
    listed = Schedule.objects.filter(pk__in=[each.pk for each in schedules])
    latest = Run.objects.filter(pk__in=listed.values(run=Subquery(own[:1])))
    last = {run.schedule_id: run for run in latest.select_related("delivery")}
    by_day = _by_day(schedules, days) if days else {}
    return [
        _overview(each, last.get(each.pk))
        | ({f"last_{days}_days": by_day[each.pk]} if days else {})
        for each in schedules
    ]


def _overview(schedule: Schedule, last: Run | None) -> Arguments:
    facts = {
        "id": schedule.pk,
        "name": schedule.name,
        "kind": schedule.kind,
        "status": schedule.state,
        "paused_because": shorten(schedule.paused_because, 120),
        "paused_until": schedule.paused_until and _local(schedule.paused_until, schedule),
        "board": schedule.board and schedule.board.name,
        "cron": schedule.cron,
        "calendar": schedule.calendar,
        "timezone": schedule.timezone,
        "next": schedule.next_due_at and _local(schedule.next_due_at, schedule),
        "target": schedule.target and schedule.target.name,
        "greeting": shorten(schedule.greeting, 60),
        "alert": schedule.alert != Schedule.Alert.ALWAYS and schedule.alert,
        "last_run": last and _run(last, schedule, 120),
    }
    return {key: value for key, value in facts.items() if value}


def _handed_over(user: User) -> Arguments:
    """These have left the user's list, with a board's schedules."""
    listed = [
        {"name": each.name, "to": each.receiver_name} | (_on_loan(each, user) if each.lent else {})
        for each in offers.given_away(user)[:MAX_LISTED_BY_DAY]
    ]
    return {"handed_over": listed} if listed else {}


def _on_loan(loan: Handover, lender: User) -> Arguments:
    runs = loans.outcomes(loan, lender.timezone)
    return {
        "comes_back": f"{timezone.localtime(loan.until):%Y-%m-%d %H:%M}",
        "latest_runs": [{"of": name, "due": due, "status": status} for name, due, status in runs],
    }


def _by_day(schedules: list[Schedule], days: int) -> dict[int, dict[str, Counter[str]]]:
    """For each, how the runs that were due on each day ended, today included.

    The days are the user's, as "yesterday" is. A schedule's zone may have changed since a run.
    """
    found: dict[int, dict[str, Counter[str]]] = {s.pk: defaultdict(Counter) for s in schedules}
    today = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    counted = (
        Run.objects.filter(schedule__in=schedules, due_at__gte=today - timedelta(days=days - 1))
        .filter(handed_over=False)
        .exclude(trigger=Run.Trigger.TRIAL)
        .values_list("schedule", TruncDate("due_at"), "status", "error__code")
        .annotate(Count("pk"))
        .order_by()
    )
    for pk, day, status, code, count in sorted(counted, key=lambda row: row[:3]):
        found[pk][f"{day:%a %Y-%m-%d}"][code if code == "unconfirmed" else status] += count
    return found


def _run(run: Run, schedule: Schedule, error_length: int) -> Arguments:
    facts = {
        "due_at": _local(run.due_at, schedule),
        "status": run.status,
        "trigger": run.trigger != Run.Trigger.CLOCK and run.trigger,
        "nothing_to_report": run.quiet,
        "delivery": run.delivery and run.delivery.status,
        "error": run.error and shorten(run.error["detail"], error_length),
    }
    return {key: value for key, value in facts.items() if value}


def _confirmation(schedule: Schedule) -> Arguments:
    report = _beat_warning() | {"id": schedule.pk, "name": schedule.name, "status": schedule.state}
    report["when"] = wording.describe(schedule.rule)
    report["next_runs"] = [_local(due, schedule) for due in schedule.next_runs]
    if schedule.paused_until:
        report["paused_until"] = _local(schedule.paused_until, schedule)
    if schedule.target:
        report["target"] = f"{schedule.target.name}, which gets private values blanked"
    warnings = [
        wording.unannounced(schedule.rule, schedule.next_runs),
        presenting.left_out(schedule),
    ]
    if any(warnings):
        report["tell_the_user"] = " ".join(filter(None, warnings))
    if schedule.alert == Schedule.Alert.NEW_ROWS and not schedule.seen:
        report["first_run"] = "It reports every row, as all are new then."
    if dates := presenting.fixed_dates(schedule):
        report["note"] = f"Every run uses {', '.join(dates)}. Edit it if they should move."
    return report


def _beat_warning() -> Arguments:
    warning = "The scheduler (beat) is not running: nothing will fire yet. Tell the user."
    return {} if Heartbeat.is_alive() else {"warning": warning}


def _local(time: datetime, schedule: Schedule) -> str:
    return time.astimezone(ZoneInfo(schedule.timezone)).isoformat()

"""A schedule as the model proposes it, the card that a person approves, and saving just that."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, WithJsonSchema

from conversations.models import Assistant
from scheduling import actions, calls, consent, presenting
from scheduling.boards import access, planning
from scheduling.models import Heartbeat, Schedule
from scheduling.rules import zone_named
from tools.common.errors import ToolError
from tools.context import Context
from tools.delivery.targets import target_named
from tools.executor import cards
from tools.registry import Card
from tools.results import provenance
from tools.shapes import Arguments, PlannedCall
from tools.toolbox import toolbox_for

Id = Annotated[int, Field(gt=0, lt=2**63), WithJsonSchema({"type": "integer"})]
Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)]
Greeting = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]
Time = Annotated[datetime, WithJsonSchema({"type": "string"})]
Alert = Literal["always", "rows", "new_rows"]

NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


class Proposal(BaseModel):
    """What is left out, or empty, stays. Only `target`, `greeting` and `calendar` can go."""

    model_config = ConfigDict(extra="forbid")

    name: Name | None = None
    prompt: str | None = None
    query: str | Arguments | None = None
    board: str | None = None
    action: Arguments | None = None
    cron: Annotated[str, StringConstraints(max_length=200)] | None = None
    run_at: datetime | None = None
    timezone: str | None = None
    calendar: str | None = None
    target: str | None = None
    greeting: Greeting | None = None
    alert: Alert | None = None
    key: list[str] | None = None


def card(context: Context, schedule: Schedule, proposal: Proposal, summary: str) -> Card:
    if sum(map(bool, [proposal.prompt, proposal.query, proposal.board, proposal.action])) > 1:
        raise ToolError("invalid_arguments", "Give only one of prompt, query, board and action.")
    _apply(context, schedule, proposal)
    calls.check_prompt(context, proposal.prompt or "")
    if proposal.greeting and context.proofread(proposal.greeting) != proposal.greeting:
        raise ToolError("invalid_arguments", "A greeting never changes, so it can cite no result.")
    if proposal.query:
        schedule.call = calls.query_call(context, proposal.query, recurring=bool(schedule.cron))
    elif proposal.action:
        schedule.call = calls.action_call(proposal.action)
    actions.check(schedule)
    if schedule.board:  # the card lists its blocks
        provenance.note_groups(context.user)
    if schedule.board and not schedule.board.blocks.exists():
        raise ToolError("invalid_arguments", "That board has no blocks. Pin results to it first.")
    if schedule.board and schedule.assistant:  # a fault should show now, not in every report
        for block in schedule.board.blocks.all():
            planning.as_theirs(block, context.user)

    rehearsal, call_details = None, []
    if schedule.call:
        rehearsal = calls.rehearse(context.user, schedule.call, schedule.key, context)
        schedule.call = PlannedCall(tool=rehearsal.tool, arguments=rehearsal.arguments)
        words = cards.in_language(rehearsal.card, get_language())
        if schedule.kind == Schedule.Kind.ACTION and words["summary"]:
            call_details = [(_("Each run"), words["summary"]), *words["details"]]
    need = consent.needed(toolbox_for(context.user.pk, context.user.reach), schedule, rehearsal)

    details = [
        *presenting.timing(
            schedule, schedule.rule.preview(schedule.paused_until or timezone.now())
        ),
        *call_details,
        *presenting.contents(schedule),
    ]
    if left_out := presenting.left_out(schedule):
        details.append((_("Note"), left_out))
    if not Heartbeat.is_alive():
        details.append((_("Warning"), str(presenting.SILENT_BEAT)))
    frozen = {"call": schedule.call, "governed_by": rehearsal.governed_by if rehearsal else ""}
    frozen["board"] = consent.board_digest(schedule.board)
    # A correction keeps the name, or else what is done and for whom.
    task = str(schedule.board_id) if schedule.board else schedule.call
    subjects = [schedule.name.casefold(), [schedule.prompt, task, schedule.target_id]]
    summary %= {"name": schedule.name}
    return Card(summary, details, need.level, need.governed_by, frozen, subjects)


def save(context: Context, schedule: Schedule, proposal: Proposal) -> None:
    execution = context.execution
    frozen: dict[str, Any] = execution.card["frozen"]
    _apply(context, schedule, proposal)
    schedule.call = frozen["call"]
    schedule.approved = consent.Consent(
        by=execution.decided_by, level=execution.approval, governed_by=frozen["governed_by"]
    )
    if schedule.board:
        # Until now nobody else got this board, so a model could pin to it with no card.
        if frozen["board"] != consent.board_digest(schedule.board):
            raise ToolError("changed", "The board was changed meanwhile. Propose it again.")
        schedule.approved["board"] = frozen["board"]
    actions.save(schedule)


def _apply(context: Context, schedule: Schedule, proposal: Proposal) -> None:
    """All but the call, which is worked out once, for the card."""
    schedule.name = " ".join((proposal.name or schedule.name).split())
    if not schedule.name:
        raise ToolError("invalid_arguments", "Give the schedule a name.")
    schedule.timezone = (proposal.timezone or schedule.timezone or context.user.timezone).strip()
    zone = zone_named(schedule.timezone)
    if proposal.timezone and schedule.timezone == context.user.timezone:
        schedule.days_zone = schedule.timezone
    if proposal.cron or proposal.run_at:
        cron = " ".join((proposal.cron or "").replace("?", "*").split())
        at = proposal.run_at
        schedule.cron = NICKNAMES.get(cron.lower(), cron)
        schedule.run_at = at and at.replace(tzinfo=at.tzinfo or zone)
        schedule.calendar = "" if at else schedule.calendar
    elif schedule.pk is None:
        raise ToolError("invalid_arguments", "Give cron, or run_at for a single run.")
    if proposal.calendar is not None:
        schedule.calendar = proposal.calendar.strip()
    if proposal.prompt or proposal.query or proposal.board or proposal.action:
        schedule.board = access.own_named(context.user, proposal.board) if proposal.board else None
        schedule.prompt, schedule.call = (proposal.prompt or "").strip(), None
        # A fixed call is rehearsed within the chat's limits. What the others read is not fixed.
        here = Assistant.objects.filter(session=context.execution.thread).first()
        is_fixed = proposal.query or proposal.action
        schedule.assistant = None if is_fixed else here or schedule.assistant
    if proposal.target is not None:
        schedule.target = target_named(context.user, proposal.target) if proposal.target else None
    if proposal.greeting is not None:
        schedule.greeting = proposal.greeting
    schedule.alert = proposal.alert or schedule.alert
    schedule.key = schedule.key if proposal.key is None else proposal.key

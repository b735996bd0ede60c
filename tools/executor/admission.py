"""From a requested call to a stored Execution: refused, awaiting approval, or queued."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID, uuid5

import structlog
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from pydantic_core import from_json

from tools import interceptors
from tools.common import statements
from tools.common.errors import Problem, ToolError, whereabouts
from tools.common.keys import first_secret
from tools.common.outages import OUTAGE
from tools.common.users import User, acting_as
from tools.common.values import map_strings, shorten, storable, to_json
from tools.context import Context, Proofread
from tools.executor import cards, subjects, waiting
from tools.executor.transitions import SHARED_WITH_DUPLICATES, announce, dispatch, lease_end
from tools.masking import vault
from tools.models import Execution, Status, Subject
from tools.registry import Tool
from tools.shapes import AlreadyDone, Arguments
from tools.signatures import unquoted
from tools.toolbox import Toolbox
from tools.traits import Approval, Effect, Placeholders, ToolProfile

log = structlog.get_logger()

MAX_ARGUMENTS_LENGTH = 100_000
MAX_DETAIL_LENGTH = 2_000
MAX_CALLS_AT_ONCE = 32


@dataclass(frozen=True)
class Caller:
    toolbox: Toolbox
    trace_id: str
    scope: UUID
    thread: UUID
    profile: ToolProfile = field(default_factory=ToolProfile)
    as_of: datetime | None = None
    proofread: Proofread = str  # for a call that a model has written


@dataclass(frozen=True)
class Request:
    place: str  # unique within the scope, and the same whenever the call is made again
    tool: str
    arguments: str  # JSON, as the model wrote it
    approved_by: str = ""  # who agreed to exactly this beforehand
    refusal: ToolError | None = None  # the caller's own reason not to run it


def rehearse(caller: Caller, tool: str, arguments: Arguments) -> Execution:
    """The call as it would be admitted, with its card and approval. It is never stored."""
    [execution] = admit(caller, [Request("rehearsal", tool, to_json(arguments))])
    if execution.status == Status.FAILED and execution.error:
        raise ToolError(**execution.error)
    return execution


def execute_later(caller: Caller, request: Request) -> Execution:
    """Admit and store one call that no turn's driver will run, so that a worker does."""
    [execution] = admit(caller, [request])
    execution.in_worker = True
    return store([execution])[0]


def admit(caller: Caller, requests: Sequence[Request]) -> list[Execution]:
    """Decide each call's fate. Call this outside a transaction: a card may use the network."""
    executions: list[Execution] = []
    now = timezone.now()
    for position, request in enumerate(requests):
        execution = new_execution(caller, request.place, request.tool)
        execution.position, execution.created_at = position, now
        try:
            if position >= MAX_CALLS_AT_ONCE:
                raise ToolError("too_many_calls", "Too many calls at once. Use for_each_row.")
            with acting_as(caller.toolbox.user):
                _admit(execution, caller, request, executions)
        except Problem as problem:
            refuse(execution, caller, problem)
        except OUTAGE:
            raise  # no verdict on the call
        except Exception as error:
            log.error("admission failed", tool=execution.tool, error=whereabouts(error))
            refuse(execution, caller, ToolError("tool_error", f"{type(error).__name__}."))
        executions.append(execution)
    return executions


def store(executions: Sequence[Execution]) -> list[Execution]:
    """Insert admitted calls. A place that is already stored keeps its first outcome."""
    with transaction.atomic(savepoint=False):
        Execution.objects.bulk_create(executions, ignore_conflicts=True)
        _store_subjects(executions)
        stored = Execution.objects.in_bulk([execution.pk for execution in executions])
        _announce_and_dispatch(stored.values())
    return [stored[execution.pk] for execution in executions]


def store_new(executions: Sequence[Execution]) -> None:
    """For a caller whose own transaction proves that the places are new."""
    statements.insert(executions)
    _announce_and_dispatch(executions)
    _store_subjects(executions)


def _store_subjects(executions: Sequence[Execution]) -> None:
    rows = [row for execution in executions for row in execution.unsaved_subjects]
    Subject.objects.bulk_create(rows, batch_size=2000, ignore_conflicts=True)


def _announce_and_dispatch(executions: Iterable[Execution]) -> None:
    for execution in executions:
        announce(execution)
        if is_runnable(execution) and execution.in_worker:
            dispatch(execution)


def is_runnable(execution: Execution) -> bool:
    waits = execution.status in (Status.QUEUED, Status.DEFERRED)
    return waits and execution.duplicate_of_id is None


def new_execution(caller: Caller, place: str, tool: str) -> Execution:
    return Execution(
        execution_id=uuid5(caller.scope, place),
        user=caller.toolbox.user,
        username=caller.toolbox.user.get_username(),
        trace_id=caller.trace_id,
        scope=caller.scope,
        thread=caller.thread,
        profile_fields=caller.profile.as_json(),
        as_of=caller.as_of,
        tool=storable(tool)[:64],
        status=Status.QUEUED,
        lease_expires_at=lease_end(),
    )


def refuse(execution: Execution, caller: Caller, problem: Problem) -> None:
    user = caller.toolbox.user
    execution.status = Status.FAILED
    execution.arguments = vault.mask(user, execution.arguments, vault.TOOL_OUTPUT)
    execution.error = Problem(problem.code, masked_detail(user, problem)).as_dict()
    execution.finished_at = timezone.now()
    log.info(
        "tool refused",
        tool=execution.tool,
        execution_id=execution.pk,
        arguments=to_json(execution.arguments),
        outcome=problem.code,
    )


def masked_detail(user: User, problem: Problem) -> str:
    beginning = storable(problem.detail[: MAX_DETAIL_LENGTH + vault.MASKING_MARGIN])
    return shorten(vault.mask(user, beginning, vault.TOOL_OUTPUT), MAX_DETAIL_LENGTH)


def _admit(
    execution: Execution, caller: Caller, request: Request, siblings: list[Execution]
) -> None:
    if request.refusal:
        raise request.refusal
    execution.arguments = parse(request.arguments)
    if known := caller.toolbox.tools.get(execution.tool):  # a refused write is still a write
        execution.effect = known.effect
    tool = caller.toolbox.get(execution.tool, caller.profile, execution.arguments)
    context = Context(execution, caller.toolbox.user, caller.proofread)
    context.beside = siblings
    untitled = _settle_wording(context, tool, siblings)
    subject = check_arguments(context, tool)
    execution.in_worker &= not waiting.waits(execution)  # a worker would start at once
    interceptors.before(context, tool)

    if execution.fingerprint and (first := _first_in_scope(execution, siblings)):
        execution.duplicate_of = first
        if not first.is_open:
            for name in SHARED_WITH_DUPLICATES:
                setattr(execution, name, getattr(first, name))
        return
    if tool.runs_in_worker and _queue_is_full():
        raise ToolError("queue_full", "Too much slow work is waiting. Try again in a few minutes.")

    card = cards.ask_for(context, tool)
    execution.card = cards.as_stored(card) | ({"untitled": True} if untitled else {})
    execution.approval = Approval.strictest(tool.approval, card.approval)
    execution.governed_by = card.governed_by or tool.name
    if earlier := unacknowledged_repeat(execution):
        execution.card["already_done"] = already_done(earlier)
        execution.approval = Approval(execution.approval).for_repeat()
    # A card may ask for a second person only now, as for a large row in a scheduled batch.
    is_own = request.approved_by == execution.username
    if request.approved_by and not (is_own and execution.approval == Approval.SECOND):
        execution.decided_by, execution.decided_at = request.approved_by, timezone.now()
    elif execution.approval != Approval.NONE:
        execution.status = Status.AWAITING_APPROVAL
        execution.approval_expires_at = approval_end()
        execution.card |= cards.translations(context, tool, card)
    execution.news_due = tool.effect != Effect.READ or execution.approval != Approval.NONE
    execution.unsaved_subjects = subjects.to_store(execution, subject, card)


def _settle_wording(context: Context, tool: Tool, siblings: list[Execution]) -> bool:
    """What is stored must mean the same in any conversation, and to any reader.

    Returns whether a query lost its title.
    """
    if tool.takes_result:
        try:
            context.execution.arguments = waiting.with_ids(context.execution)
        except ToolError:
            if not waiting.may_wait(tool, siblings):
                raise
    arguments, untitled = context.execution.arguments, False
    for holder, key in _places(arguments, tool.prose):
        if isinstance(text := holder.get(key), str | list):
            try:
                holder[key] = map_strings(text, context.proofread)
            except ToolError:
                if not tool.is_query:
                    raise
                del holder[key]  # a query's rows are worth having without their title
                untitled = True
    return untitled


def _places(arguments: Arguments, paths: Iterable[str]) -> Iterator[tuple[Arguments, str]]:
    """A path such as tasks.title names a field of each item of a list."""
    for listed, _dot, key in (path.rpartition(".") for path in paths):
        if isinstance(items := arguments.get(listed) if listed else [arguments], list):
            yield from ((item, key) for item in items if isinstance(item, dict))


def parse(text: str) -> Arguments:
    if len(text) > MAX_ARGUMENTS_LENGTH:
        raise ToolError("invalid_arguments", "The arguments are too long. Refer to a result_id.")
    try:
        arguments = from_json(text.strip() or "{}", allow_inf_nan=False)  # bounds nesting too
        json.dumps(arguments, allow_nan=False)  # 1e999 parses, to infinity
    except ValueError as error:
        raise ToolError("invalid_json", f"The arguments are not valid JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise ToolError("invalid_json", "The arguments must be one JSON object.")
    return map_strings(arguments, storable)


def check_arguments(context: Context, tool: Tool) -> subjects.Parts:
    """Validate and normalise the arguments, note what kind of call it is, and give its subject."""
    execution = context.execution
    execution.effect, execution.in_worker = tool.effect, tool.runs_in_worker
    # Before placeholders are resolved, or a value with quotes in it could add arguments.
    execution.arguments = unquoted(execution.arguments, tool.parameters)
    if tool.placeholders is Placeholders.REFUSE and vault.labels_in(execution.arguments):
        raise ToolError(
            "private_value", "This tool is outside the company and may not receive placeholders."
        )
    try:
        real = tool.validate(arguments_for(context, tool))
    except ToolError as error:
        raise ToolError(error.code, vault.hide_resolved(error.detail, context.resolved)) from None
    if not context.resolved:  # otherwise the stored arguments keep their placeholders
        execution.arguments = real
    if not tool.once_only:
        return frozenset()
    execution.fingerprint = fingerprint(tool.name, real)
    return subjects.parts_of(tool, real)


def arguments_for(context: Context, tool: Tool) -> Arguments:
    arguments = context.execution.arguments
    if tool.placeholders is Placeholders.RESOLVE:
        return vault.resolve(context.user, arguments, context.resolved)
    return arguments


def fingerprint(tool: str, arguments: Arguments, secret: str = "") -> str:
    """Equal for writes that differ only in key order, nulls, or 20 against 20.0 and "20.00"."""

    def canonical(value: Any) -> Any:
        if isinstance(value, dict):
            return {k: canonical(v) for k, v in sorted(value.items()) if v is not None}
        if isinstance(value, list):
            return [canonical(item) for item in value]
        text = f"{Decimal(str(value)):f}" if type(value) in (int, float) else str(value)
        whole, point, fraction = text.partition(".")
        if whole.lstrip("-").isdigit() and fraction.isdigit():
            return f"{whole}{point}{fraction}".rstrip("0").rstrip(".")
        return text

    salted = to_json([secret or first_secret(), tool, canonical(arguments)])
    return hashlib.sha256(salted.encode()).hexdigest()


def unacknowledged_repeat(execution: Execution) -> Execution | None:
    """The latest identical write that was done, unless this one's card already mentions it."""
    if not execution.fingerprint:
        return None
    twins = Execution.objects.filter(fingerprint=execution.fingerprint, duplicate_of=None)
    twins = twins.exclude(pk=execution.pk)
    if twins.filter(status=Status.UNKNOWN).exists():
        raise ToolError(
            "earlier_outcome_unknown",
            "An identical call may or may not have taken effect. A person must check and settle "
            "it before it can be sent again.",
        )
    if execution.profile.repeats_by_design:
        twins = twins.filter(scope=execution.scope)
    earlier = twins.filter(status=Status.SUCCEEDED).order_by("-finished_at").first()
    mentioned = execution.card.get("already_done", {}).get("execution_id")
    return earlier if earlier and str(earlier.pk) != mentioned else None


def already_done(earlier: Execution) -> AlreadyDone:
    at = earlier.finished_at or earlier.created_at
    return {"execution_id": str(earlier.pk), "at": at.isoformat(), "by": earlier.username}


def approval_end() -> datetime:
    return timezone.now() + timedelta(hours=settings.APPROVAL_HOURS)


def _first_in_scope(execution: Execution, siblings: list[Execution]) -> Execution | None:
    stored = Execution.objects.filter(scope=execution.scope, fingerprint=execution.fingerprint)
    for other in (*stored.exclude(pk=execution.pk), *siblings):
        same = other.fingerprint == execution.fingerprint and other.duplicate_of_id is None
        # A turn that goes on must not bring back what the user has corrected.
        corrected = (other.error or {}).get("code") == "replaced"
        if same and (corrected or other.status not in subjects.NOT_DONE):
            return other
    return None


def _queue_is_full() -> bool:
    queued = Execution.objects.filter(status=Status.QUEUED, in_worker=True, batch=None)
    return queued.count() >= settings.MAX_QUEUED_TOOLS

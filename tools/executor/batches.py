"""for_each_row: one action over a stored Result, so that the model never retypes a list."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import Any
from uuid import UUID, uuid5

from django.db.models import Count, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tools import Card, Context, Effect, Output, ToolError, interceptors
from tools.common.threads import in_database
from tools.common.values import shorten, to_json
from tools.executor import admission, runner
from tools.executor.transitions import move, withdraw_rows
from tools.models import OPEN, Execution, Status
from tools.registry import Deferred, Tool, built_in
from tools.results.access import open_result
from tools.results.store import labelled_rows
from tools.shapes import Arguments, BatchProgress
from tools.toolbox import toolbox_for
from tools.traits import Approval, Offer, Placeholders

MAX_ROWS = 10_000
ROWS_AT_ONCE = 4
SLICE_SECONDS = 2  # after that it starts no row, and goes to the back of the queue
ROWS_READ_AT_ONCE = 100
PAUSE_SECONDS = 0.1
LISTED_ROWS = 10  # in the receipt that the model reads


@dataclass
class Plan:
    """The calls that a batch will make, frozen when its card is written."""

    rows: list[Arguments] = field(default_factory=list)  # arguments, fingerprint, already_done
    left_out: Counter[str] = field(default_factory=Counter)


def batch_card(
    context: Context, result_id: UUID, tool: str, arguments: Arguments, repeat: bool = False
) -> Card:
    action = toolbox_for(context.user.pk).get(tool, context.execution.profile)
    if not action.batchable:
        raise ToolError("invalid_arguments", "Only the company's own tools can run for each row.")
    calls = list(_row_calls(context, action, result_id, arguments))
    plan = _plan(calls, repeat or not context.execution.profile.attended)
    if not plan.rows:
        why = ", ".join(f"{count} {reason}" for reason, count in plan.left_out.items())
        raise ToolError(
            "nothing_to_do",
            f"No row is left to run ({why or 'the result is empty'}). "
            "Pass repeat=true only if the user wants done rows done a second time.",
        )
    repeated = sum("already_done" in row for row in plan.rows)
    counts = {
        _("Identical rows merged"): plan.left_out["merged"],
        _("Left out: already done"): plan.left_out["already done"],
        _("Left out: outcome unknown"): plan.left_out["unknown"],
        _("Already done, and will be done again"): repeated,
    }
    details = [(_("Rows"), str(len(plan.rows))), *_sums(plan, action)]
    details += [(label, str(count)) for label, count in counts.items() if count]
    summary = _("%(action)s, once for each of %(count)d rows")
    return Card(
        summary % {"action": action.title or action.name, "count": len(plan.rows)},
        details,
        approval=action.approval.for_repeat() if repeated else action.approval,
        governed_by=action.name,
        frozen={"rows": plan.rows, "left_out": plan.left_out, "effect": action.effect},
    )


@built_in(
    effect=Effect.IDEMPOTENT,  # running it again only carries on
    harmless=True,  # each row is checked for repeats by itself
    approval=Approval.SELF,
    card=batch_card,
    title=gettext_lazy("Run for each row"),
    placeholders=Placeholders.KEEP,
    deadline=12 * 3600,  # a slice waits for its last rows, which have deadlines of their own
    granted=True,
    offer=Offer.WITH_OTHERS,
    order=55,
)
async def for_each_row(
    context: Context, result_id: UUID, tool: str, arguments: Arguments, repeat: bool = False
) -> Output | Deferred:
    """Call a tool once for each row of a result, under one approval. In arguments, a value is fixed
    or is {"column": "name"}, for that row's cell. To retry failed rows, call it again: rows that
    were done are skipped, unless repeat is true."""
    batch = context.execution
    await in_database(_store_rows, batch, tool)
    until = time.monotonic() + SLICE_SECONDS
    while rows := await in_database(_queued_rows, batch):
        await in_database(_report_progress, batch)
        shared = iter(rows)
        await asyncio.gather(*(_work_through(shared, until) for _ in range(ROWS_AT_ONCE)))
        if time.monotonic() >= until:
            break
        if any(row.is_open for row in rows):  # an identical write is running elsewhere
            await asyncio.sleep(PAUSE_SECONDS)
    return await in_database(_outcome, batch)


def frozen_rows(batch: Execution) -> list[Arguments]:
    """Each call's arguments, with placeholders in place."""
    return [row["arguments"] for row in batch.card.get("frozen", {}).get("rows", [])]


def _row_calls(
    context: Context, action: Tool, result_id: UUID, template: Arguments
) -> Iterator[Execution]:
    """Each row's call, checked as if the model had made it."""
    result = open_result(context.user, result_id)
    if result.truncated or result.row_count > MAX_ROWS:
        raise ToolError(
            "too_many_rows", f"A batch takes at most {MAX_ROWS} rows. Narrow the query."
        )
    names = [column.name for column in result.columns]
    for number, row in enumerate(labelled_rows(result), 1):
        call = Execution(batch=context.execution, arguments=_fill(template, names, row))
        row_context = Context(call, context.user)
        try:
            admission.check_arguments(row_context, action)
            interceptors.before(row_context, action)
        except ToolError as error:
            raise ToolError(error.code, f"Row {number}: {error.detail}") from None
        yield call


def _fill(template: Any, names: list[str], row: list[Any]) -> Any:
    if isinstance(template, list):
        return [_fill(item, names, row) for item in template]
    if not isinstance(template, dict):
        return template
    if template.keys() != {"column"}:
        return {key: _fill(value, names, row) for key, value in template.items()}
    if names.count(template["column"]) != 1:
        detail = f"{template['column']} must name exactly one column of {to_json(names)}."
        raise ToolError("invalid_arguments", detail)
    return row[names.index(template["column"])]


def _plan(calls: list[Execution], repeat: bool) -> Plan:
    earlier = Execution.objects.filter(
        fingerprint__in={call.fingerprint for call in calls} - {""},
        status__in=[Status.SUCCEEDED, Status.UNKNOWN],
        duplicate_of=None,
    ).order_by("finished_at")
    done = {twin.fingerprint: twin for twin in earlier if twin.status == Status.SUCCEEDED}
    unknown = {twin.fingerprint for twin in earlier if twin.status == Status.UNKNOWN}
    plan, seen = Plan(), set()
    for call in calls:
        identity, twin = call.fingerprint or to_json(call.arguments), done.get(call.fingerprint)
        if identity in seen:
            plan.left_out["merged"] += 1
        elif call.fingerprint in unknown:
            plan.left_out["unknown"] += 1
        elif twin and not repeat:
            plan.left_out["already done"] += 1
        else:
            note = {"already_done": admission.already_done(twin)} if twin else {}
            plan.rows.append({"arguments": call.arguments, "fingerprint": call.fingerprint} | note)
        seen.add(identity)
    return plan


def _sums(plan: Plan, action: Tool) -> Iterator[tuple[str, str]]:
    for name, schema in action.parameters.get("properties", {}).items():
        numeric = any(kind in to_json(schema) for kind in ('"number"', '"integer"'))
        if numeric and not name.lower().endswith("id"):
            values = [row["arguments"].get(name, schema.get("default")) for row in plan.rows]
            try:
                total = sum(Decimal(str(value)) for value in values if value is not None)
            except ArithmeticError:  # a list, an object or a placeholder
                continue
            yield _("Sum of %(name)s") % {"name": name}, f"{Decimal(total).normalize():,f}"


def _store_rows(batch: Execution, tool: str) -> None:
    if batch.rows.exists():
        return
    frozen = batch.card["frozen"]
    inherited = ("user_id", "username", "trace_id", "scope", "thread", "profile_fields", "as_of")
    approval = ("approval", "governed_by", "decided_by", "decided_at")
    shared = {name: getattr(batch, name) for name in inherited + approval}
    rows = (
        Execution(
            execution_id=uuid5(batch.pk, str(position)),
            batch=batch,
            position=position,
            tool=tool,
            arguments=row["arguments"],
            fingerprint=row["fingerprint"],
            card={"already_done": row["already_done"]} if "already_done" in row else {},
            effect=frozen["effect"],
            in_worker=True,
            status=Status.QUEUED,
            lease_expires_at=batch.lease_expires_at,
            **shared,
        )
        for position, row in enumerate(frozen["rows"])
    )
    Execution.objects.bulk_create(rows, batch_size=500, ignore_conflicts=True)


def _queued_rows(batch: Execution) -> list[Execution]:
    # Stop ends the stored rows by itself; this is for rows that were stored just after it.
    if Execution.objects.filter(pk=batch.pk, cancel_requested=True).exists():
        withdraw_rows(batch)
    return list(batch.rows.filter(status=Status.QUEUED).order_by("position")[:ROWS_READ_AT_ONCE])


async def _work_through(rows: Iterator[Execution], until: float) -> None:
    """At least one row, so that a slice gets somewhere however slow the machine is."""
    for row in rows:
        await runner.run(row)
        if time.monotonic() >= until:
            return


def _outcome(batch: Execution) -> Output | Deferred:
    if batch.rows.filter(status__in=OPEN).exists():
        return Deferred(partial(_can_go_on, batch), _progress(batch))
    return _receipt(batch)


def _can_go_on(batch: Execution) -> bool:
    """Not while all that is left are a dead worker's rows, which the sweeper must decide."""
    left = set(batch.rows.filter(status__in=OPEN).values_list("status", flat=True).distinct())
    return left != {Status.RUNNING}


def _report_progress(batch: Execution) -> None:
    if (progress := _progress(batch)) != batch.attachment:
        move(batch, Q(lease_token=batch.lease_token), attachment=progress)


def _progress(batch: Execution) -> BatchProgress:
    counts = Counter(dict(batch.rows.values_list("status").annotate(Count("pk"))))
    return BatchProgress(
        kind="batch",
        total=counts.total(),
        succeeded=counts[Status.SUCCEEDED],
        failed=counts[Status.FAILED],
        unknown=counts[Status.UNKNOWN],
        cancelled=counts[Status.CANCELLED],
    )


def _receipt(batch: Execution) -> Output:
    progress = _progress(batch)
    receipt = {name: count for name, count in progress.items() if name != "kind"}
    receipt["left_out"] = batch.card["frozen"]["left_out"]
    receipt["approved"] = dict(batch.card["details"])
    rows = batch.rows.order_by("position")
    if batch.card["frozen"]["effect"] != Effect.READ:
        rows = rows.filter(status__in=[Status.FAILED, Status.UNKNOWN])
    receipt["first_rows"] = [
        {
            "arguments": row.arguments,
            "status": row.status,
            "outcome": shorten(row.error["detail"] if row.error else row.output, 400),
        }
        for row in rows[:LISTED_ROWS]
    ]
    return Output(receipt, attachment=progress)

"""for_each_row: one action over a stored Result, so that the model never retypes a list."""

import asyncio
import time
from collections.abc import Iterator
from functools import partial
from typing import Annotated
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy
from pydantic import WithJsonSchema

from tools import Card, Context, Effect, Output, ToolError
from tools.common.threads import in_database, in_tool_thread
from tools.executor import lookups, plans, receipts, runner
from tools.executor.transitions import finish, move, withdraw_rows
from tools.models import OPEN, Execution, Status
from tools.registry import Deferred, built_in
from tools.shapes import Arguments, LeftOutRow
from tools.toolbox import toolbox_of
from tools.traits import Approval, Offer, Placeholders, Readers

ROWS_AT_ONCE = 4
SLICE_SECONDS = 2  # after that it starts no row, and goes to the back of the queue
ROWS_READ_AT_ONCE = 100
ROWS_STORED_AT_ONCE = 40
PAUSE_SECONDS = 0.1

# A person may also choose rows, by their numbers in the result.
Repeat = Annotated[bool | list[int], WithJsonSchema({"type": "boolean"})]


def batch_card(
    context: Context, result_id: UUID, tool: str, arguments: Arguments, repeat: Repeat = False
) -> Card:
    action = toolbox_of(context.execution).get(tool, context.execution.profile)
    if not action.batchable:
        raise ToolError("invalid_arguments", "Only the company's own tools can run for each row.")
    return plans.card_for(context, action, result_id, arguments, repeat)


@built_in(
    effect=Effect.IDEMPOTENT,  # running it again only carries on
    harmless=True,  # each row is checked for repeats by itself
    approval=Approval.SELF,
    runs_another=True,
    card=batch_card,
    title=gettext_lazy("Run for each row"),
    placeholders=Placeholders.KEEP,
    deadline=12 * 3600,  # a slice waits for its last rows, which have deadlines of their own
    granted=True,
    offer=Offer.WITH_OTHERS,
    order=55,
    readers=Readers.ANYONE,  # who may read the tool that governs it
)
async def for_each_row(
    context: Context, result_id: UUID, tool: str, arguments: Arguments, repeat: Repeat = False
) -> Output | Deferred:
    """Call a tool once for each row of a result. In arguments, a value is fixed or is
    {"column": "name"}, for that row's cell. A tool that reads gives a new result: each row beside
    its reply. Writes go under one approval. Duplicates are merged, and rows lacking a needed cell
    left out. To retry failed rows, call it again: done rows are skipped, unless repeat is true."""
    batch = context.execution
    while await in_database(_store_some_rows, batch, tool):
        pass
    until = time.monotonic() + SLICE_SECONDS
    while rows := await in_database(_queued_rows, batch):
        await in_database(_report_progress, batch)
        shared = iter(rows)
        await asyncio.gather(*(_work_through(batch, shared, until) for _ in range(ROWS_AT_ONCE)))
        if time.monotonic() >= until:
            break
        if any(row.is_open for row in rows):  # an identical write is running elsewhere
            await asyncio.sleep(PAUSE_SECONDS)
    if deferred := await in_database(_deferral, batch):
        return deferred
    if batch.effect == Effect.READ:
        return await in_tool_thread(partial(lookups.outcome, context))
    return await in_database(_receipt, context)


def frozen_rows(batch: Execution) -> list[Arguments]:
    """Each call's arguments, with placeholders in place."""
    return [row["arguments"] for row in batch.card.get("frozen", {}).get("rows", [])]


def left_out_rows(batch: Execution) -> list[LeftOutRow]:
    return batch.card.get("frozen", {}).get("omitted", [])


def abandon(batch: Execution, reason: ToolError) -> int:
    """End a batch of writes whose every open row may have been sent. Gives their number."""
    while _store_some_rows(batch, batch.arguments["tool"]):
        pass
    count = batch.rows.filter(status__in=OPEN).update(
        status=Status.UNKNOWN, in_doubt=True, error=reason.as_dict(), finished_at=timezone.now()
    )
    finish(batch, Q(), Status.SUCCEEDED, attachment={"kind": "batch"}, in_doubt=False)
    receipts.recount(batch)
    return count


def _store_some_rows(batch: Execution, tool: str) -> bool:
    """Says whether more are left. All at once, they would hold SQLite's write lock for seconds."""
    frozen, start = batch.card["frozen"], batch.rows.count()
    end = start + ROWS_STORED_AT_ONCE
    inherited = ("user_id", "username", "trace_id", "scope", "thread", "profile_fields", "as_of")
    approval = ("approval", "governed_by", "decided_by", "decided_at")
    shared = {name: getattr(batch, name) for name in inherited + approval}
    rows = (
        Execution(
            execution_id=batch.row_id(position),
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
        for position, row in enumerate(frozen["rows"][start:end], start)
    )
    Execution.objects.bulk_create(rows, ignore_conflicts=True)
    return end < len(frozen["rows"])


def _queued_rows(batch: Execution) -> list[Execution]:
    # Stop ends the stored rows by itself; this is for rows that were stored just after it.
    if Execution.objects.filter(pk=batch.pk, cancel_requested=True).exists():
        withdraw_rows(batch)
    return list(batch.rows.filter(status=Status.QUEUED).order_by("position")[:ROWS_READ_AT_ONCE])


async def _work_through(batch: Execution, rows: Iterator[Execution], until: float) -> None:
    """At least one row, so that a slice gets somewhere however slow the machine is."""
    for row in rows:
        if "unchecked" in batch.card["frozen"]["rows"][row.position] and not row.attempts:
            await in_tool_thread(partial(plans.check_late, row))
        await runner.run(row)
        if time.monotonic() >= until:
            return


def _deferral(batch: Execution) -> Deferred | None:
    if batch.rows.filter(status__in=OPEN).exists():
        return Deferred(partial(_can_go_on, batch), receipts.progress(batch))
    return None


def _receipt(context: Context) -> Output:
    batch = context.execution
    context.is_unconfirmed = receipts.unconfirmed(batch).exists()
    progress = receipts.progress(batch)
    return Output(receipts.receipt(batch, progress), attachment=progress)


def _can_go_on(batch: Execution) -> bool:
    """Not while all that is left are a dead worker's rows, which the sweeper must decide."""
    left = set(batch.rows.filter(status__in=OPEN).values_list("status", flat=True).distinct())
    return left != {Status.RUNNING}


def _report_progress(batch: Execution) -> None:
    if (progress := receipts.progress(batch)) != batch.attachment:
        move(batch, Q(lease_token=batch.lease_token), attachment=progress)

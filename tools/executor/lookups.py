"""A batch of reads. It ends as a result: each row that went in, beside the fields of its reply."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import chain, count
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from tools.common.values import shorten, to_json
from tools.context import Context
from tools.executor import listings
from tools.masking import vault
from tools.models import Execution, Status
from tools.registry import Output
from tools.results import records
from tools.results.access import open_result
from tools.results.models import UNANSWERED, Column, RowReply, inherited
from tools.results.preview import preview
from tools.results.replies import LIST
from tools.results.store import store_result, typed_rows
from tools.toolbox import toolbox_of

ERROR = "error"
ERROR_LENGTH = 300
REPLIES_AT_ONCE = 50
PATIENCE = timedelta(minutes=2)  # longer than the minute by which services count calls
FAILED = "Some rows got no reply, and their error column says why. Tell the user how many."


def keep_reply(context: Context, output: Output) -> None:
    """Whole and real. The row's own output is neither."""
    reply = records.as_json(output.data)
    if not isinstance(reply, dict):
        reply = {LIST if isinstance(reply, list) else "reply": reply}
    if output.is_cut:
        reply = {"note": listings.ONLY_THE_START} | reply
    record = json.dumps(records.flat(reply, context.resolved), default=str)
    RowReply.objects.update_or_create(execution=context.execution, defaults={"record": record})


def is_worth_waiting_for(row: Execution) -> bool:
    """Whether a service that turns this row away has answered others of late, and so will again."""
    answered = Execution.objects.filter(batch=row.batch_id, status=Status.SUCCEEDED)
    return answered.filter(finished_at__gt=timezone.now() - PATIENCE).exists()


def outcome(context: Context) -> Output:
    batch = context.execution
    source = open_result(context.user, batch.arguments["result_id"])
    tool = toolbox_of(batch).get(batch.arguments["tool"], batch.profile)
    calls, layout = list(_calls(batch, source.row_count)), records.Layout()
    positions, is_private = [position for position, _error in calls], False
    for some in _replies(batch, positions):
        for reply in some:
            layout.see(reply)
        values = [reply.values for reply in some]
        is_private = is_private or vault.blanked(values, batch.user_id) != values
    added = _named_apart(source.columns, [*layout.columns(context.user.pk), Column(ERROR)])
    replies = chain.from_iterable(_replies(batch, positions))
    rows = (
        [*given, *layout.row(reply), error and shorten(error, ERROR_LENGTH)]
        for given, reply, (_position, error) in zip(typed_rows(source), replies, calls, strict=True)
    )
    asked = listings.lineage(tool.name)
    if not (is_private or any(column.private for column in added)):
        asked.origin = source.inputs[0].origin  # so it takes no more rights than the rows did
    query = listings.about(tool, batch.arguments["arguments"]) | {"earlier": source.written}
    query |= inherited([source])
    if failed := positions.count(None):
        query[UNANSWERED] = failed
    own = [replace(column, origin=column.origin or source.origin) for column in source.columns]
    columns, inputs = [*own, *added], [*source.inputs, asked]
    result = store_result(context, columns, rows, inputs=inputs, query=query)
    told = preview(context, result) | {"failed": failed} | ({"warning": FAILED} if failed else {})
    if limits := result.row_limits:
        told["restricted"] = f"This user sees only {limits}. Say so: other rows may exist."
    return Output(told, result_id=result.pk)


def _calls(batch: Execution, row_count: int) -> Iterator[tuple[int | None, str | None]]:
    """For each row that went in, the place of the call that answered it, or why none did."""
    frozen, positions = batch.card["frozen"], count()
    omitted = {each["row"]: each for each in frozen["omitted"]}
    same = {to_json(row["arguments"]): at for at, row in enumerate(frozen["rows"])}
    stopped = _("Not looked up: stopped.")
    errors = {
        position: error["detail"] if error and status == Status.FAILED else stopped
        for position, status, error in batch.rows.exclude(status=Status.SUCCEEDED).values_list(
            "position", "status", "error"
        )
    }
    for number in range(1, row_count + 1):
        left_out = omitted.get(number)
        if left_out and left_out["why"] != "merged":
            yield None, left_out["detail"]
            continue
        position = same[to_json(left_out["arguments"])] if left_out else next(positions)
        yield (None, errors[position]) if position in errors else (position, None)


def _replies(batch: Execution, positions: list[int | None]) -> Iterator[list[records.Flat]]:
    """A few at a time: together they may be larger than the memory."""
    for start in range(0, len(positions), REPLIES_AT_ONCE):
        ids = [
            None if at is None else batch.row_id(at)
            for at in positions[start : start + REPLIES_AT_ONCE]
        ]
        kept = RowReply.objects.in_bulk(filter(None, ids))
        yield [records.Flat(*json.loads(kept[pk].record) if pk else ({}, {})) for pk in ids]


def _named_apart(given: list[Column], added: list[Column]) -> list[Column]:
    """The last has the first choice: it is ours, and queries may count on its name."""
    taken, named = {column.name.casefold() for column in given}, list[Any]()
    for column in reversed(added):
        name = column.name
        while name.casefold() in taken:
            name = f"reply_{name}"
        taken.add(name.casefold())
        named.append(replace(column, name=name))
    return named[::-1]

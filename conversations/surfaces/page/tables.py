"""Rows, a page at a time: a result's, and a batch's."""

from dataclasses import dataclass
from itertools import islice
from typing import Any
from uuid import UUID

from django.http import HttpRequest

from conversations.sharing.showing import ShownCall
from conversations.surfaces.page.cards import exactly
from conversations.surfaces.page.outputs import of_result
from conversations.surfaces.page.parts import Json, number_in, part
from tools.common.errors import Refusal
from tools.common.users import User
from tools.common.values import leaves, shorten, to_json
from tools.executor import receipts
from tools.executor.batches import frozen_rows, left_out_rows
from tools.masking import vault
from tools.models import Execution, Status
from tools.presenting import present_execution
from tools.results import cells, paging
from tools.results.access import open_result
from tools.results.display import is_amount, readable_rows
from tools.results.models import Column, Result
from tools.results.screening import clear_for
from tools.results.store import iter_rows

PAGE_ROWS = 10
WHOLE_UP_TO = 60  # rows: a year by week, or by month and five channels
SAMPLE_ROWS = 200  # which settle how numbers are written, so that every page agrees
CELL_LENGTH = 500
SHORT_LABEL = 21  # bytes: a long id, or seven Chinese characters
MAX_MARKS = 120
LABELS = 3  # columns by which a person knows a row that a batch leaves out


@dataclass(frozen=True)
class Pager:
    offset: int
    total: int
    size: int

    @classmethod
    def at(cls, row: int | None, total: int, size: int = PAGE_ROWS) -> "Pager":
        return cls(max(0, min(row or 0, total - 1)) // size * size, total, size)

    @property
    def end(self) -> int:
        return min(self.offset + self.size, self.total)

    @property
    def previous(self) -> int:
        return self.offset - self.size

    @property
    def is_needed(self) -> bool:
        return self.total > self.size


@part("chat/result.html")
@of_result
def result(request: HttpRequest, user: User, result: Result) -> Json:
    """It opens at `row`. Each `mark` highlights cells, as "3,4:column"; "" stands for all."""
    first, offset = number_in(request, "row"), number_in(request, "offset")
    whole = first is None and result.row_count <= WHOLE_UP_TO
    size = WHOLE_UP_TO if whole else PAGE_ROWS
    pager = Pager.at(first if offset is None else offset, result.row_count, size)
    sort, descending = number_in(request, "sort"), bool(request.GET.get("descending"))
    rows = paging.page(result, user, pager.offset, size, sort, descending)
    sample = [] if whole else _numbers(result)
    texts = readable_rows(result.columns, [*rows, *sample])
    marks = [mark.partition(":")[::2] for mark in request.GET.getlist("mark")[:MAX_MARKS]]

    def is_marked(row: int, column: Column) -> bool:
        # Rows are numbered in the stored order.
        chosen = (rows for rows, name in marks if name in ("", column.name))
        return any(not rows or (sort is None and str(row) in rows.split(",")) for rows in chosen)

    return {
        "query": vault.reveal(result.query, owner_id=user.pk),
        "headings": [
            (column, is_amount(column), column.private and not is_clear)
            for column, is_clear in zip(result.columns, clear_for(user, result), strict=True)
        ],
        "short_labels": bool(rows) and all(len(row[0].encode()) <= SHORT_LABEL for row in texts),
        "sort": sort,
        "descending": descending,
        "pager": pager,
        "rows": [
            [
                _cell(column, value, text, is_marked(at, column))
                for column, value, text in zip(result.columns, row, shown, strict=True)
            ]
            for at, (row, shown) in enumerate(zip(rows, texts, strict=False), pager.offset)
        ],
    }


def _numbers(result: Result) -> list[list[Any]]:
    wanted = [column.numeric and not column.private for column in result.columns]
    return [
        [cell if is_wanted else None for cell, is_wanted in zip(row, wanted, strict=True)]
        for row in islice(iter_rows(result), SAMPLE_ROWS)
    ]


def _cell(column: Column, value: Any, text: str, marked: bool) -> Json:
    rounded = column.numeric and cells.as_number(text.replace(",", "")) != cells.as_number(value)
    return {
        "text": shorten(text, CELL_LENGTH),
        "unrounded": str(value) if rounded else "",
        "null": value is None,
        "numeric": is_amount(column),
        "marked": marked,
    }


@part("chat/batch_rows.html")
def batch_rows(request: HttpRequest, user: User, execution_id: UUID) -> Json:
    """The rows frozen for approval; once they have been started, the receipt."""
    shown = ShownCall(user, execution_id)
    batch = shown.call
    status, offset = request.GET.get("status"), number_in(request, "offset")
    rows: list[Any]
    if batch.attachment:
        calls = receipts.rows_of(batch).select_related("retried_by")
        if (
            status in Status.values and calls.filter(outcome=status).exists()
        ):  # until all are settled
            calls = calls.filter(outcome=status)
        pager = Pager.at(offset, calls.count())
        rows = [
            {"arguments": call.arguments, "call": present_execution(call.latest_attempt)}
            for call in calls[pager.offset : pager.end]
        ]
    else:
        frozen = frozen_rows(batch)
        pager = Pager.at(offset, len(frozen))
        rows = [{"arguments": arguments} for arguments in frozen[pager.offset : pager.end]]
    return _sheet(shown.reveal(rows)) | {"pager": pager, "receipt": bool(batch.attachment)}


@part("chat/left_out.html")
def left_out(request: HttpRequest, user: User, execution_id: UUID) -> Json:
    shown = ShownCall(user, execution_id)
    batch = shown.call
    omitted = sorted(left_out_rows(batch), key=lambda row: row["row"])
    chosen = batch.arguments.get("repeat")
    chosen = chosen if isinstance(chosen, list) else []
    pager = Pager.at(number_in(request, "offset"), len(omitted))
    rows = [
        {**row, "repeat": to_json([*chosen, row["row"]])}
        for row in omitted[pager.offset : pager.end]
    ]
    theirs = batch.user_id == user.pk and batch.status == Status.AWAITING_APPROVAL
    may_overrule = theirs and any("already_done" in row for row in omitted)
    sheet = _sheet(shown.reveal(rows))
    headings, labels = _labels(user, batch, [row["row"] for row in sheet["rows"]])
    for row, own in zip(sheet["rows"], labels, strict=False):
        row["values"] = own + row["values"]
    sheet["names"] = headings + sheet["names"]
    return sheet | {"pager": pager, "may_overrule": may_overrule}


def _labels(user: User, batch: Execution, numbers: list[int]) -> tuple[list[str], list[list[str]]]:
    """The first columns that no argument shows, and their cells, if the user may open them."""
    if not numbers:  # it may be no batch at all
        return [], []
    try:
        result = open_result(user, batch.arguments["result_id"])
    except Refusal:
        return [], []
    used = set(leaves(batch.arguments["arguments"]))
    places = [at for at, each in enumerate(result.columns) if each.name not in used][:LABELS]
    rows = [row for number in numbers for row in paging.page(result, user, number - 1, 1)]
    texts = readable_rows(result.columns, rows)
    headings = [result.columns[at].name for at in places]
    return headings, [[shorten(row[at], CELL_LENGTH) for at in places] for row in texts]


def _sheet(rows: list[Json]) -> Json:
    names = list(dict.fromkeys(name for row in rows for name in row["arguments"]))
    for row in rows:
        values = (row["arguments"].get(name, "") for name in names)
        row["values"] = ["–" if value is None else exactly(value) for value in values]
    return {"names": names, "rows": rows}

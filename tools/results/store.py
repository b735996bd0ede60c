"""Writing a result in bounded chunks, opening it, and reading its rows back."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import islice
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic_core import from_json, to_json

from tools.common.errors import Refusal, ToolError
from tools.common.fields import cipher
from tools.common.users import User
from tools.masking import patterns, vault
from tools.registry import Context
from tools.results import cells
from tools.results.models import Chunk, Column, Result

Row = list[Any]

MAX_ROWS = 1_000_000
MAX_BYTES = 1_000_000_000
CHUNK_ROWS = 2_000
CHUNK_BYTES = 500_000
HARMLESS = ("boolean", "date", "datetime", "time", "interval", "uuid", "float")  # as types

# Each raises Refusal if the user may no longer open the result.
access_rules: list[Callable[[User, Result], None]] = []
# Each says whether a user can have results, and so needs the tools that work on them.
producers: list[Callable[[User], bool]] = []


def store_result(
    context: Context,
    columns: Sequence[Column],
    rows: Iterable[Sequence[Any]],
    *,
    origin: str,
    query: dict[str, Any],
    max_rows: int = MAX_ROWS,
) -> Result:
    """Store a driver's rows. If more come than the limits allow, the result is `truncated`.

    Each chunk commits by itself, so no transaction waits on the source. Nobody learns the id
    before the last one is in.
    """
    result = Result.objects.create(
        user=context.user, execution_id=context.execution.pk, origin=origin, query=query
    )
    encode = cells.encoder(ZoneInfo(context.user.timezone))
    secrets = [i for i, column in enumerate(columns) if column.private == patterns.SECRET]
    shapes: set[tuple[type, ...]] = set()
    pending: list[bytes] = []
    size = flushed_size = 0
    try:
        for values in rows:
            if result.row_count >= max_rows or size >= MAX_BYTES:
                result.truncated = True
                break
            shapes.add(tuple(map(type, values)))
            row = list(map(encode, values))
            for index in secrets:  # shown to nobody, so not kept either
                row[index] = None if row[index] is None else f"[{patterns.SECRET}]"
            pending.append(to_json(row))
            size += len(pending[-1])
            result.row_count += 1
            if len(pending) >= CHUNK_ROWS or size - flushed_size >= CHUNK_BYTES:
                if context.cancelled.is_set():
                    raise ToolError("cancelled", "The query was stopped.")
                _write_chunk(result, pending)
                pending, flushed_size = [], size
        if pending:
            _write_chunk(result, pending)
    except BaseException:
        result.delete()
        raise
    result.layout = [
        asdict(replace(column, type=cells.type_name({shape[i] for shape in shapes}, column.type)))
        for i, column in enumerate(columns)
    ]
    result.save(update_fields=["layout", "row_count", "truncated"])
    return result


def _write_chunk(result: Result, rows: list[bytes]) -> None:
    data = cipher().encrypt(zlib.compress(b"[%b]" % b",".join(rows), level=1))
    end = result.row_count
    Chunk.objects.create(result=result, start=end - len(rows), end=end, data=data)


def open_result(user: User, result_id: UUID | str) -> Result:
    """The user's own result, if it has not expired and their rights still cover it."""
    try:
        result = Result.objects.get(pk=result_id, user=user)
    except (Result.DoesNotExist, ValidationError):
        detail = _("There is no such result, or it has expired. Run the query again.")
        raise Refusal("not_found", detail, 404) from None
    if result.expires_at <= timezone.now():
        raise _expired()
    for rule in access_rules:
        rule(user, result)
    return result


def iter_rows(result: Result, offset: int = 0) -> Iterator[Row]:
    """The real values, from row `offset` on. One chunk is in memory at a time."""
    while offset < result.row_count:
        chunk = result.chunks.filter(end__gt=offset).order_by("end").first()
        if chunk is None:
            raise _expired()
        rows = from_json(zlib.decompress(cipher().decrypt(bytes(chunk.data))))
        yield from rows[offset - chunk.start :]
        offset = chunk.end


def labelled_rows(result: Result, offset: int = 0, limit: int | None = None) -> list[Row]:
    """With placeholders for private values, which the owner's tool calls can resolve."""
    with vault.Masker(result.user, result.origin) as masker:
        return list(screened(result, islice(iter_rows(result, offset), limit), masker.label))


def visible_rows(
    result: Result, viewer: User | None, offset: int = 0, hide: patterns.StandIn = patterns.blank
) -> Iterator[Row]:
    """As `viewer` may see them. For None, as in a delivery, every private value is hidden."""
    return screened(result, iter_rows(result, offset), stand_in_for(result, viewer, hide))


def stand_in_for(result: Result, viewer: User | None, hide: patterns.StandIn) -> patterns.StandIn:
    if viewer and vault.may_unmask(viewer, result.origin):
        return lambda kind, value: hide(kind, value) if kind == patterns.SECRET else value
    return hide


def screened(result: Result, rows: Iterable[Row], stand_in: patterns.StandIn) -> Iterator[Row]:
    """The rows, with `stand_in` for private columns and for what looks private in the others."""
    suspects = [(i, c) for i, c in enumerate(result.columns) if c.private or c.type not in HARMLESS]
    for row in rows:
        for index, column in suspects:
            cell = row[index]
            if cell is None or cell == "":
                continue
            if column.private:
                text = cells.as_text(cell)
                if (shown := stand_in(column.private, text)) != text:
                    row[index] = shown
                    continue
            # A number is an amount, unless it is long enough to be a card's or an id's.
            if not column.numeric or (isinstance(cell, str) and len(cell) > 15):
                row[index] = patterns.replace_within(cell, stand_in)
        yield row


def _expired() -> Refusal:
    return Refusal("expired", _("This result has expired. Run the query again."), 410)

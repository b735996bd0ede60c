"""A result as a CSV file, or several as one workbook."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from types import NoneType
from typing import IO, Any
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from tools.common.errors import Refusal
from tools.common.users import User
from tools.masking import vault
from tools.results import cells
from tools.results.access import open_result
from tools.results.models import INCOMPLETE, Result
from tools.results.room import check_disk
from tools.results.screening import Cells
from tools.results.store import CHUNK_ROWS, visible_columns

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
BLOCK_SIZE = 256 * 1024
MAX_SHEETS = 100
NAME_PART_BYTES = 100  # two such parts and the words around them fit a file system's 255
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
FORMULA_AFTER_NUL = re.compile(f"\0(?:{FORMULA.pattern})")
QUOTED = frozenset(',"\r\n')
CHUNKS_PER_DISK_CHECK = 10
ROWS_IN_A_BLOCK = 200
NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f\x7f\\/:*?"<>|\u202a-\u202e]|\.(?:csv|xlsx)$')


def opened(viewer: User, result_ids: Iterable[UUID | str], format: str) -> list[Result]:
    """For one file: each once, and all or none, since a sheet left out would go unnoticed."""
    wanted = dict.fromkeys(map(str, result_ids))
    if len(wanted) > MAX_SHEETS:
        raise Refusal("invalid", _("A workbook takes at most %d results.") % MAX_SHEETS)
    if len(wanted) > 1 and format == "csv":
        raise Refusal("invalid", _("A CSV file holds one result. Take XLSX for several."))
    return [open_result(viewer, result_id) for result_id in wanted]


def write_export(
    results: Result | Sequence[Result], format: str, file: IO[bytes], viewer: User | None
) -> None:
    """A sheet for each. With no viewer, as in a delivery, private values are blanked.

    The caller has checked that the viewer may open them.
    """
    results = [results] if isinstance(results, Result) else results
    if format == "csv":
        [result] = results
        file.writelines(_csv([column.name for column in result.columns], _chunks(result, viewer)))
        return
    from tools.results.workbook import Sheet, write_workbook  # xlsxwriter is slow to load

    sheets = [
        Sheet(
            title_for(result, viewer),
            result.columns,
            result.row_count,
            _chunks(result, viewer),
            result.notes,
        )
        for result in results
    ]
    write_workbook(file, sheets)


def title_for(result: Result, viewer: User | None) -> str:
    """With the private values that the viewer may see, and blanks for the others."""
    title = vault.blanked(result.title, result.user_id)
    if viewer:
        title = vault.reveal(title, owner_id=result.user_id, viewer=viewer)
    return vault.LABEL.sub(lambda label: f"[{vault.kind_of(label[0])}]", title)


def drafts() -> Path:
    """Where files lie while they are written. What a kill leaves there is cleared away."""
    folder = settings.HOME / "exports" / "drafts"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _chunks(result: Result, viewer: User | None) -> Iterator[list[Cells]]:
    for count, columns in enumerate(visible_columns(result, viewer)):
        is_small = not count and result.row_count < CHUNK_ROWS  # then it is always written
        if count % CHUNKS_PER_DISK_CHECK == 0 and not is_small:
            check_disk()
        yield columns


def csv_blocks(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """Rows of JSON values as CSV that Excel reads as UTF-8 and runs no formula from."""
    rows = iter(rows)
    some_rows = iter(lambda: list(islice(rows, ROWS_IN_A_BLOCK)), [])
    return _csv(header, map(cells.by_column, some_rows))


def _csv(header: Sequence[str], chunks: Iterable[Sequence[Cells]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8 + _csv_lines([[name] for name in header])
    yield from map(_csv_lines, chunks)


def _csv_lines(columns: Sequence[Cells]) -> bytes:
    """The same as csv.writer gives, which tests each character and so takes far longer."""
    lines = map(",".join, zip(*map(_csv_column, columns), strict=True))
    return "".join([(line or '""') + "\r\n" for line in lines]).encode()


def _csv_column(values: Cells) -> Iterable[str]:
    """Most columns need no change, which their types or one search shows."""
    types = set(map(type, values))
    if not types <= {int, float, str, NoneType}:
        return map(_csv_cell, values)
    texts = values if types == {str} else ["" if cell is None else f"{cell}" for cell in values]
    joined = "\0" + "\0".join(texts) if str in types else ""
    if any(mark in joined for mark in QUOTED) or FORMULA_AFTER_NUL.search(joined):
        return map(_csv_cell, texts)
    return texts


def _csv_cell(cell: Any) -> str:
    if cell is None:
        return ""
    text = cells.as_text(cell) if isinstance(cell, bool | list | dict) else str(cell)
    if FORMULA.match(text) and not cells.NUMBER.fullmatch(text):
        text = f"'{text}"
    return text if QUOTED.isdisjoint(text) else '"' + text.replace('"', '""') + '"'


def file_name(results: Result | Sequence[Result], name: str, extension: str) -> str:
    """It says what is missing: the file travels without the page, and a CSV has no other place."""
    results = [results] if isinstance(results, Result) else results
    first = results[0]
    if not (stem := _in_file_name(name)):
        title = _in_file_name(title_for(first, None)) if len(results) == 1 else _("Results")
        stem = f"{title or _('Result')} {timezone.localtime(first.created_at):%Y-%m-%d %H%M}"
    if len(results) == 1 and first.truncated:
        stem = _("%(name)s (first %(rows)d rows)") % {"name": stem, "rows": first.row_count}
    elif any(result.truncated or INCOMPLETE in result.query for result in results):
        stem = _("%(name)s (rows missing)") % {"name": stem}
    if limits := "; ".join(dict.fromkeys(filter(None, (each.row_limits for each in results)))):
        stem = _("%(name)s (only %(limits)s)") % {"name": stem, "limits": _in_file_name(limits)}
    return f"{stem}.{extension}"


def _in_file_name(words: str) -> str:
    words = NOT_IN_FILE_NAMES.sub("", words).strip(" .")
    start = words.encode()[:NAME_PART_BYTES].decode(errors="ignore")
    return start if start == words else f"{start}…"

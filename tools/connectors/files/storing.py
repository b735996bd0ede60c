"""From a file's bytes to masked results, each with the execution that records it."""

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import count
from typing import Any
from uuid import UUID, uuid4

import structlog
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from tools.common import capped
from tools.common.errors import Problem, Refusal, ToolError
from tools.common.slots import ThreadSlots
from tools.common.threads import release_connection
from tools.common.users import User
from tools.common.values import storable, to_json
from tools.connectors.files import privacy, reading, rights, wording
from tools.connectors.files.models import ReadColumn, Reading
from tools.connectors.files.reading.shapes import Choices, Note, Table, text_of
from tools.connectors.sql.models import Private
from tools.context import Context
from tools.masking import vault
from tools.models import Execution, Status
from tools.results import provenance, total_rows
from tools.results.models import HAS_NO_TOTALS, Column, Result
from tools.results.preview import preview
from tools.results.store import store_result

log = structlog.get_logger()

READ = "read_file"
SECONDS = 180
LEAST_MB, GROWTH = 400, 200  # an honest file needs less than so many times its size
WAIT_SECONDS = 120
SMALL_BYTES = 200_000
NAME_LENGTH = 60
TITLE_LENGTH = 80
PREVIEW_ROWS, PREVIEW_LENGTH = 5, 1_500
DEFAULT_SHEET = re.compile(r"(?i)(sheet|工作表) ?\d*|")

# In each web process. A large file holds up no small one, and one user never holds all the slots.
_readers, _readers_of_a_user = ThreadSlots(2, ""), ThreadSlots(1, "")


@dataclass(frozen=True)
class File:
    user: User
    thread: UUID
    upload_id: UUID
    name: str
    data: bytes
    is_ours: bool = False  # written by us from a question, so it can be no bomb


@dataclass
class Stored:
    """A sheet whose rows are stored, and of which nobody knows yet."""

    execution: Execution  # not saved
    reading: Reading


def record(user: User, thread: UUID, scope: UUID, tool: str, **fields: Any) -> Execution:
    """For the audit, of something that a person did with no turn around it."""
    now = timezone.now()
    return Execution(
        execution_id=uuid4(),
        user=user,
        username=user.get_username(),
        trace_id=scope.hex,
        scope=scope,
        thread=thread,
        tool=tool,
        status=Status.SUCCEEDED,
        attempts=1,
        started_at=now,
        finished_at=now,
        **fields,
    )


@contextmanager
def stored(file: File, choices: Choices, only: int | None = None) -> Iterator[list[Stored]]:
    """The file's sheets, or only one. If the block fails, their rows are deleted again."""
    sheets: list[Stored] = []
    try:
        with _reader(file, choices, only) as parts:
            for table in parts:
                assert isinstance(table, Table)
                sheets.append(_store(file, table, parts, choices))
        if not sheets:
            raise wording.refusal("no_rows")
        yield sheets
    except BaseException:
        if not file.is_ours:  # which the question's own transaction takes back
            discard(sheets)
        raise


def discard(sheets: Iterable[Stored]) -> None:
    Result.objects.filter(pk__in=[sheet.execution.result_id for sheet in sheets]).delete()


@contextmanager
def _reader(file: File, choices: Choices, only: int | None) -> Iterator[Iterator[Any]]:
    is_small, never = len(file.data) < SMALL_BYTES, threading.Event()
    memory_mb = min(capped.MEMORY_MB, LEAST_MB + GROWTH * len(file.data) // 2**20)
    work = reading.read_alone, file.data, choices, only
    try:
        if file.is_ours:
            yield reading.read(file.data, choices, only)
            return
        release_connection()
        with (
            _readers_of_a_user.hold((file.user.pk, is_small), WAIT_SECONDS, never),
            _readers.hold(is_small, WAIT_SECONDS, never),
            closing(capped.stream(*work, seconds=SECONDS, memory_mb=memory_mb)) as parts,
        ):
            yield parts
    except capped.OverLimit as limit:
        raise wording.refusal(
            "file_too_slow" if limit.of_time else "file_unpacks_too_large"
        ) from None
    except capped.Crashed as crash:
        log.warning("file not read", error=str(crash))
        raise wording.refusal("file_broken") from None
    except ToolError:
        raise Refusal(
            "busy", _("Other files are still being read. Try again later."), 503
        ) from None
    except Refusal:
        raise
    except Problem as problem:
        raise wording.refusal(problem.code, **problem.data or {}) from None


def _store(file: File, table: Table, batches: Iterator[Any], choices: Choices) -> Stored:
    user, kinds = file.user, privacy.kinds_of(file.name, table, choices)
    execution = record(user, file.thread, file.upload_id, READ, position=table.position)
    context, learner = Context(execution, user), privacy.Learner(kinds, user.pk)
    # A phone is no amount, and must equal the text that a database holds.
    as_text = [
        at for at, f in enumerate(table.fields) if kinds[at] and int in map(type, f.sample[:1])
    ]

    def rows() -> Iterator[Any]:
        left = table.row_count
        while left:
            batch = next(batches)
            left -= len(batch)
            learner.see(batch)
            for row in map(list, batch) if as_text else batch:
                for at in as_text:
                    row[at] = None if row[at] is None else text_of(row[at])
                yield row

    # Without their labels, which can be masked only when the sheet's own names are known.
    columns = [Column(f.letter, private=kind) for f, kind in zip(table.fields, kinds, strict=True)]
    inputs = [rights.lineage_of(user, execution.pk)]
    about: dict[str, Any] = {total_rows.SUSPECTED: table.suspected_totals}
    if choices.get("total_rows") == "read":
        about = {HAS_NO_TOTALS: True}
    result = store_result(context, columns, rows(), inputs=inputs, query=about)
    learner.learn()
    has_own_name = not DEFAULT_SHEET.fullmatch(table.name)
    title = storable(f"{file.name} · {table.name}" if has_own_name else file.name)
    with vault.Masker(user, rights.origin_of(user)) as masker:
        masked_title = _cut(privacy.masked(title, masker), TITLE_LENGTH)
        headings = [privacy.masked(storable(f.heading[:300]), masker) for f in table.fields]
    names = _column_names(table, headings)
    _label(result, masked_title, names)
    sheet = Reading(
        file=file.name,
        position=table.position,
        title=title,
        is_delimited=table.is_delimited,
        choices=choices,
        header_row=table.header_row,
        row_count=result.row_count,
        columns=[
            ReadColumn(
                letter=f.letter,
                heading=f.heading[:300],
                name=c.name,
                type=c.type,
                private=c.private,
            )
            for f, c in zip(table.fields, result.columns, strict=True)
        ],
        notes=[note for note in table.notes if not _is_moot(note, columns)],
    )
    execution.arguments = {
        "file": masked_title,
        "bytes": len(file.data),
        "sha256": sha256(file.data).hexdigest(),
        **choices,
    }
    execution.output = to_json(_for_model(context, result, sheet, headings))
    execution.result_id, execution.drew_on = result.pk, provenance.stored(result.inputs)
    execution.finished_at = timezone.now()
    return Stored(execution, sheet)


def _is_moot(note: Note, columns: list[Column]) -> bool:
    """Whether phones are numbers is no question: they are text, however each is spelt."""
    asks_if_numbers = note["kind"] == "strays" and note["value"] == "number"
    return asks_if_numbers and any(
        c.name == note["column"] and c.private not in ("", Private.OTHER) for c in columns
    )


def _cut(text: str, length: int) -> str:
    """Never within a placeholder."""
    ends = (label.end() for label in vault.LABEL.finditer(text) if label.start() < length)
    return text[: max(length, *ends, 0)]


def _column_names(table: Table, headings: list[str]) -> list[str]:
    """Each distinct, and with no private value: the model writes them in its queries."""
    names: list[str] = []
    for field, heading in zip(table.fields, headings, strict=True):
        stand_in = f"column_{field.letter}"
        wanted = (
            vault.LABEL.sub(stand_in, heading).replace('"', "'")[:NAME_LENGTH].strip() or stand_in
        )
        taken = {name.casefold() for name in names}
        tries = (f"{wanted}_{n}" if n > 1 else wanted for n in count(1))
        names.append(next(name for name in tries if name.casefold() not in taken))
    return names


def _label(result: Result, title: str, names: list[str]) -> None:
    result.columns = [replace(c, name=n) for c, n in zip(result.columns, names, strict=True)]
    result.layout = [c | {"name": n} for c, n in zip(result.layout, names, strict=True)]
    result.query |= {"title": title}
    result.save(update_fields=["layout", "query"])


def _for_model(
    context: Context, result: Result, sheet: Reading, headings: list[str]
) -> dict[str, Any]:
    shown = preview(context, result)
    rows = shown["rows"][:PREVIEW_ROWS]
    while rows[1:] and len(to_json(rows)) > PREVIEW_LENGTH:
        rows.pop()
    with translation.override("en"):
        remarks = wording.remarks(sheet)
    told = {
        "result_id": str(result.pk),
        "title": result.title,
        "row_count": result.row_count,
        "columns": shown["columns"],
        "types": [column.type for column in result.columns[: len(shown["columns"])]],
        "headings": {
            column.name: heading
            for column, heading in zip(result.columns, headings, strict=True)
            if vault.labels_in(heading)
        },
        "rows": rows,
        "notes": [r["text"] for r in remarks if not r["options"]] + result.notes,
        "open_questions": [r["text"] for r in remarks if r["options"]],
    }
    return {key: value for key, value in told.items() if value}

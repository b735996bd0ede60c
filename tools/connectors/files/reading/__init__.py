"""Reading a file as people save it. It runs in a capped process, so it needs nothing of Django.

Its Problems have only a code: `wording` has the words.
"""

import gc
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tools.common.errors import Problem
from tools.connectors.files.reading import extras, headings, numbers
from tools.connectors.files.reading.columns import Column
from tools.connectors.files.reading.grids import grids
from tools.connectors.files.reading.shapes import (
    MAX_ROWS,
    Choices,
    Field,
    Grid,
    Line,
    Note,
    Table,
    letter_of,
    note_on,
    note_on_lines,
)

BATCH_ROWS = 5_000
SAMPLE_ROWS = 1_000
SAYS_ID = re.compile(r"(?i)((?<![a-z])(id|no|number|code)\.?|号|码)$")
UNITS = {
    "千元": "thousands",
    "万元": "ten thousands",
    "百万元": "millions",
    "亿元": "hundred millions",
    "in thousands": "thousands",
    "'000": "thousands",
    "in millions": "millions",
}

Batch = list[tuple[Any, ...]]


def read(data: bytes, choices: Choices, only: int | None = None) -> Iterator[Table | Batch]:
    """For each sheet that has rows: its Table, and then those rows in batches."""
    for position, grid in grids(data, choices.get("encoding", ""), only):
        if found := grid.lines and _table(position, grid, choices):
            table, columns = found
            yield table
            rows = zip(*columns, strict=True)
            while batch := list(islice(rows, BATCH_ROWS)):
                yield batch


def read_alone(data: bytes, choices: Choices, only: int | None = None) -> Iterator[Table | Batch]:
    """In a process that does nothing else."""
    gc.disable()  # it would walk millions of rows again and again, and find no garbage
    return read(data, choices, only)


def _table(position: int, grid: Grid, choices: Choices) -> tuple[Table, list[list[Any]]] | None:
    chosen = choices.get("header_row")
    header = headings.find(grid, headings.Body.of(grid.lines), chosen)
    if chosen and not header:
        raise Problem("no_such_row", "", {"row": chosen})
    top, bottom = (header[0][0], header[-1][0]) if header else (0, 0)
    titles = [line for line in grid.lines if line[0] < top]
    notes = [Note(kind="hidden")] if grid.hidden else []
    notes += [Note(kind="maybe_hidden")] if grid.may_hide_rows else []
    notes += [Note(kind="uncalculated")] if grid.is_uncalculated else []
    notes += note_on_lines("titles", titles) + _unit_in(titles)
    names = headings.names(grid, header) or [""] * len(grid.lines[0][1])
    lines, grid.lines = [line for line in grid.lines if line[0] > bottom], []
    lines, left_out, suspected = extras.records(lines, header, choices)
    if not lines:
        return None
    if len(lines) > MAX_ROWS:
        raise Problem("too_many_rows", "")
    notes += left_out + _fill_merged(grid, lines, names)
    lines = _as_chosen(lines, grid.hidden_rows, choices.get("hidden_rows"), notes)
    if not lines:
        return None
    if grid.is_delimited and header:
        notes += _overlong(lines, names)
    places = [number for number, _ in lines]
    cells = list(zip(*(row for _, row in lines), strict=True))
    del lines
    columns = [
        Column(letter_of(at), name, cells[at], places, choices)
        for at, name in enumerate(names)
        if name or cells[at].count(None) < len(places)
    ]
    values = [column.values(columns) for column in columns]
    step = len(places) // SAMPLE_ROWS + 1
    fields = [
        Field(column.letter, column.heading, _sample(each, step))
        for column, each in zip(columns, values, strict=True)
    ]
    notes += [note for column in columns for note in column.notes]
    table = Table(position, grid.name, bottom, fields, len(places), notes, grid.is_delimited)
    table.suspected_totals = [at for at, number in enumerate(places) if number in suspected]
    return table, values


def _as_chosen(
    lines: list[Line], hidden: set[int], choice: str | None, notes: list[Note]
) -> list[Line]:
    """Whoever attaches a filtered sheet may mean its visible rows, or all. Adds to `notes`."""
    unseen = [line for line in lines if line[0] in hidden] if hidden else []
    kind = {"skip": "hidden_skipped", "read": "hidden_read"}.get(choice or "", "hidden_rows")
    notes += note_on_lines(kind, unseen)
    if not unseen or choice != "skip":
        return lines
    for note in notes:
        if note["kind"] == "totals":
            note.pop("value", None)  # it was compared with all the rows
    return [line for line in lines if line[0] not in hidden]


def _sample(values: list[Any], step: int) -> list[Any]:
    """From all over the column, and in runs, so that values which repeat are seen to."""
    present = [value for value in values if value is not None]
    starts = range(0, len(present), step * 100) if len(present) > SAMPLE_ROWS else None
    return [v for at in starts for v in present[at : at + 100]] if starts else present


def _unit_in(titles: list[Line]) -> list[Note]:
    """The model reads no title, which may name somebody; but it must know the amounts' scale."""
    text = " ".join(str(cell).lower() for _, row in titles for cell in row)
    units = sorted((unit for unit in UNITS if unit in text), key=len)
    return [Note(kind="unit", value=UNITS[units[-1]])] if units else []


def _fill_merged(grid: Grid, lines: list[Line], names: list[str]) -> list[Note]:
    """A label that is merged over several rows holds for each. An amount must count only once."""
    rows, changed = dict(lines) if grid.merges else {}, set()
    for (first, column), (last, _) in grid.merges:
        cell = row[column] if (row := rows.get(first + 1)) and column < len(row) else None
        if cell is None or (column and _is_amount(cell, names[column])):
            continue
        for number in range(first + 2, min(last + 1, lines[-1][0]) + 1):
            if number in rows:
                rows[number][column] = cell
                changed.add(number)
    return [note_on("merged", sorted(changed))] if changed else []


def _is_amount(cell: Any, heading: str) -> bool:
    return bool(numbers.read(cell)) and not (numbers.is_code(cell) or SAYS_ID.search(heading))


def _overlong(lines: list[Line], names: list[str]) -> list[Note]:
    """An unquoted 1,200.50 moves every later cell of its row into the wrong column."""
    width = max((at + 1 for at, name in enumerate(names) if name), default=0)
    if width == len(names):
        return []
    overlong = [line for line in lines if any(cell is not None for cell in line[1][width:])]
    if overlong and len(overlong) < len(lines):
        raise Problem("uneven_rows", "", {"row": overlong[0][0]})
    return note_on_lines("overlong", overlong)

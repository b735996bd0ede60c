"""What goes into the reader and comes out of it."""

from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any, Literal

from typing_extensions import TypedDict

MAX_BYTES = 60 * 2**20
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_CELLS = 15_000_000
MAX_SHEETS = 50
ROWS_NAMED = 8  # in a note

Row = list[Any]  # None is an empty cell
Line = tuple[int, Row]  # with its number in the file, from 1
Area = tuple[tuple[int, int], tuple[int, int]]  # first and last (row, column), from 0

ColumnType = Literal["text", "number", "date", "private"]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]
RowChoice = Literal["read", "skip"]
Encoding = Literal["utf_8", "gb18030", "big5", "cp1252"]


class Choices(TypedDict, total=False):
    """A person's corrections. What is not given is worked out from the file."""

    header_row: int  # 0 for none
    types: dict[str, ColumnType]  # by the column's letter
    date_order: DateOrder
    decimal_mark: DecimalMark
    encoding: Encoding
    keep_totals: bool
    hidden_rows: RowChoice
    total_rows: RowChoice  # of those that may be totals or records


class Note(TypedDict, total=False):
    """Something that was left out, changed or not understood. `wording` has the kinds."""

    kind: str
    column: str  # its letter
    rows: list[int]  # the first few
    count: int
    example: str  # from the file, so for its owner's eyes only
    value: str  # one of our own words
    readings: dict[str, str]  # the example under each choice


@dataclass
class Grid:
    """A sheet's cells, in rows that are equally long. Blank rows are not among them."""

    name: str
    lines: list[Line]
    merges: list[Area] = field(default_factory=list)
    hidden: bool = False
    is_delimited: bool = False
    hidden_rows: set[int] = field(default_factory=set)  # by hand, or by a filter
    may_hide_rows: bool = False  # its cells could be read, but not which rows are hidden
    is_uncalculated: bool = False  # it has formulas, and none was saved with its value


@dataclass
class Field:
    letter: str
    heading: str
    sample: list[Any] = field(default_factory=list)  # by which it is judged private or not


@dataclass
class Table:
    """A sheet as it was read. Its rows follow it."""

    position: int
    name: str
    header_row: int
    fields: list[Field]
    row_count: int
    notes: list[Note]
    is_delimited: bool
    suspected_totals: list[int] = field(default_factory=list)  # places among its rows


def letter_of(index: int) -> str:
    before, last = divmod(index, len(ascii_uppercase))
    return (letter_of(before - 1) if before else "") + ascii_uppercase[last]


def note_on(kind: str, rows: list[int], example: str = "") -> Note:
    return Note(kind=kind, rows=rows[:ROWS_NAMED], count=len(rows), example=example[:120])


def filled(row: Row) -> int:
    return len(row) - row.count(None)


def text_of(cell: Any) -> str:
    """As a spreadsheet shows it: 88213 is kept as 88213.0, and 0.3 as 0.30000000000000004."""
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
    return "" if cell is None else str(cell)


def note_on_lines(kind: str, lines: list[Line]) -> list[Note]:
    if not lines:
        return []
    example = " ".join(text_of(cell) for cell in lines[0][1] if cell is not None)
    return [note_on(kind, [number for number, _ in lines], example)]

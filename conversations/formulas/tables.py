"""What a formula can name: a result's stored rows, or the records in another tool's reply."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any

from typing_extensions import TypedDict

from conversations.formulas import columns
from conversations.formulas.syntax import Unusable
from tools.results.models import Column
from tools.results.store import LONGEST_LABEL
from tools.results.total_rows import Total

Cell = Decimal | str | bool | None

FOLDED = str.maketrans("_–—−~", " ----", "*")
PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d+)?(?:e[+-]\d\d?)?")
ISO_DATE = re.compile(r"[12]\d{3}-(0[1-9]|1[0-2])(?:-(\d\d))?(?!\d)")
TIMES_100 = re.compile(r"\* *100\b|\b100(?:\.0*)? *\*")


class FigureSource(TypedDict):
    execution_id: str
    result_id: str | None
    row: int | None
    column: str | None


@dataclass(eq=False)
class Table:
    name: str  # r1, or t1.items
    execution_id: str
    result_id: str | None
    columns: list[Column]
    size: int
    read: Callable[[int], Iterable[Any]]  # a column's values, with placeholders for private ones
    complete: bool = True
    title: str = ""
    query: str = ""
    typed: frozenset[Decimal] = frozenset()  # the model's own numbers, which a cell may only echo
    parameters: dict[str, str] = field(default_factory=dict)  # of its query, such as today
    parts: dict[str, "Table"] = field(default_factory=dict)  # a reply's lists, by path
    places: list[int] = field(default_factory=list)  # of its rows, if it is a sample of a result
    totals: Callable[[], dict[int, Total]] = dict  # the rows that add up others
    _cells: dict[int, list[Cell]] = field(default_factory=dict)

    def cells(self, column: int) -> list[Cell]:
        if column not in self._cells:
            self._cells[column] = [as_cell(value) for value in self.read(column)]
        return self._cells[column]

    def has(self, path: str) -> bool:
        """Whether it is a column or a list, or the object that holds one."""
        names, start = [*self.parts, *(column.name for column in self.columns)], f"{fold(path)}."
        return any(f"{fold(name)}.".startswith(start) for name in names)

    def column(self, name: str) -> int:
        names = [column.name for column in self.columns]
        for spell in (str, fold):
            if len(found := [at for at, own in enumerate(names) if spell(own) == spell(name)]) == 1:
                return found[0]
        if not name and len(names) == 1:
            return 0
        known = ", ".join([*self.parts, *names][:30])
        raise Unusable(f"Name exactly one column of {self.name}: {known}.", "unknown_column")

    def source(self, row: int | None = None, column: int | None = None) -> FigureSource:
        name = None if column is None else self.columns[column].name
        row = self.places[row] if self.places and row is not None else row
        return FigureSource(
            execution_id=self.execution_id, result_id=self.result_id, row=row, column=name
        )

    def is_data(self, column: int, cell: Cell) -> bool:
        """As opposed to something that the model wrote into the query."""
        is_echo = isinstance(cell, Decimal) and abs(cell) in self.typed
        return not (self.columns[column].constant or is_echo)

    def percent_factors(self, column: int) -> set[int]:
        """What makes a percentage of its cells: 100 for 0.87, 1 for 87, and nothing for a count."""
        name = self.columns[column].name
        numbers = [abs(cell) for cell in self.cells(column) if isinstance(cell, Decimal)]
        says_percent, scaled = columns.PERCENTAGE.search(name), TIMES_100.search(self.query)
        if max(numbers, default=0) <= 1:
            return {1} if says_percent and scaled else {1, 100} if says_percent or scaled else {100}
        if says_percent:
            return {1}
        return {1, 100} if columns.RATIO.search(name) or any(n % 1 for n in numbers) else set()

    def labels(self, row: int, *, at_hand: bool = False) -> dict[int, str]:
        """By column, the cells by which a sentence may call the row. `at_hand` reads no more."""
        places = sorted(self._cells) if at_hand else range(len(self.columns))
        cells = {at: self.cells(at)[row] for at in places}
        return {
            at: str(cell)
            for at, cell in cells.items()
            if isinstance(cell, str)
            or (cell is not None and columns.hold_labels(self.columns[at].name, str(cell)))
        }


def as_cell(value: Any) -> Cell:
    if value is None or isinstance(value, bool):
        return value
    text = f"{value:.15g}" if isinstance(value, float) else str(value)  # without binary noise
    return Decimal(text) if PLAIN_NUMBER.fullmatch(text) else text


def exact(number: float | Decimal) -> Decimal:
    """Without binary noise, so that equal numbers compare equal."""
    return Decimal(f"{number:.15g}")


def fold(text: str) -> str:
    """One spelling for labels that people would call the same."""
    return _fold_label(text) if len(text) <= LONGEST_LABEL else _fold(text)


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(FOLDED).split())


_fold_label = lru_cache(maxsize=8192)(_fold)


def has_label(cell: Cell, label: str) -> bool:
    """`label` is folded. A day or a month also names the moments within it."""
    text = fold(str(cell))
    return text == label or bool(ISO_DATE.fullmatch(label) and text.startswith(label))

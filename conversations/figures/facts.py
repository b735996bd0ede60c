"""Numbers that an answer may rest on, in their rows and tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from conversations.figures import columns

Source = dict[str, Any]  # execution_id, result_id, row, column

WIDEST = 8  # columns that take part in arithmetic
LONGEST_RUN = 10  # terms of a sum that are spelled out


@dataclass(eq=False, slots=True)
class Fact:
    value: float
    source: Source | None = None  # None: the user's own words
    name: str = ""  # of its column or key; "%" for a percentage in running text
    percent: bool = False  # whether 12 can mean 12%
    form: str = ""  # how it was worked out, with {} for each operand
    operands: Sequence["Fact"] = ()
    row: "Row | None" = None  # the one that it is about

    @property
    def formula(self) -> str:
        shown = (f"{f.value:.12g}" + "%" * f.is_percentage for f in self.operands[:LONGEST_RUN])
        return self.form.format(*shown)

    @property
    def is_percentage(self) -> bool:
        return self.name == "%" or (1 < self.value <= 100 and columns.hold_percentages(self.name))

    @property
    def is_rate(self) -> bool:
        return 0 < abs(self.value) < 1 or self.is_percentage

    @property
    def amount(self) -> float:
        """The value, with 12% as 0.12."""
        return self.value / 100 if self.is_percentage else self.value


@dataclass(eq=False)
class Row:
    table: "Table"
    cells: dict[int | str, Fact] = field(default_factory=dict)
    mentions: list[Fact] = field(default_factory=list)  # numbers inside its text
    labels: list[str] = field(default_factory=list)  # what an answer may call it, folded
    dates: list[str] = field(default_factory=list)  # its dates, likewise

    @cached_property
    def facts(self) -> list[Fact]:
        return [*self.cells.values(), *self.mentions]


@dataclass(eq=False)
class Table:
    """The rows that were shown of a result, a JSON list, or one object."""

    rows: dict[int, Row] = field(default_factory=dict)
    size: int = 1
    source: Source | None = None

    @property
    def complete(self) -> bool:
        return len(self.rows) == self.size

    @cached_property
    def facts(self) -> list[Fact]:
        return [fact for row in self.rows.values() for fact in row.facts]

    @cached_property
    def extremes(self) -> list[Fact]:
        return [end(column, key=lambda f: f.value) for column in self.columns for end in (min, max)]

    @cached_property
    def columns(self) -> list[list[Fact]]:
        return columns_of(self.rows.values())

    @cached_property
    def totals(self) -> list[Fact]:
        """Only where every row was shown: the sum of a preview is no total."""
        return totals_of(list(self.rows.values())) if self.complete else []

    @cached_property
    def runs(self) -> list[Fact]:
        """The totals of the first two rows, the first three, and so on; and from the end."""
        rows = list(self.rows.values())
        ends = (rows, rows[::-1]) if self.complete else (rows,)
        counts = range(2, min(LONGEST_RUN, len(rows), self.size - 1) + 1)
        return [fact for end in ends for count in counts for fact in totals_of(end[:count])]


def columns_of(rows: Iterable[Row]) -> list[list[Fact]]:
    found: dict[int | str, list[Fact]] = {}
    for row in rows:
        for key, cell in row.cells.items():
            found.setdefault(key, []).append(cell)
    return list(found.values())


def totals_of(rows: Sequence[Row]) -> list[Fact]:
    """Each column's sum, as cells of one more row."""
    if len(rows) < 2:
        return []
    row = Row(rows[0].table)
    return [total(column, row) for column in columns_of(rows)[:WIDEST] if len(column) > 1]


def total(terms: Sequence[Fact], row: Row | None = None) -> Fact:
    first = terms[0]
    form = " + ".join("{}" for _ in terms[:LONGEST_RUN]) + " + …" * (len(terms) > LONGEST_RUN)
    source = first.source and first.source | {"row": None}
    value = sum(term.value for term in terms)
    return Fact(value, source, first.name, first.percent, form, terms, row)

"""As a table, a result has no rows of totals, unless the query asks for them by their label."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from sqlglot import exp

from tools.common.values import to_json
from tools.connectors.sql.guard import functions
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.inputs import Input
from tools.connectors.sql.guard.scopes import TableUse
from tools.connectors.sql.guard.syntax import function_name, refusal
from tools.results import total_rows
from tools.results.adding_up import says_total
from tools.results.store import labelled_rows
from tools.results.total_rows import Total

MOST_TOLD = 5


class Totals:
    """Make it before placeholders are filled in, which rewrites their comparisons."""

    def __init__(self, tree: exp.Expr, bound: Binder) -> None:
        self.uses = [(use, use.readable) for use in bound.uses if isinstance(use.readable, Input)]
        nodes = list(tree.walk()) if self.uses else []
        self.aggregates = any(function_name(node) in functions.AGGREGATES for node in nodes)
        self.tests = [
            (field, test, value)
            for test in nodes
            for column, value in _compared(test)
            if (field := bound.stored(column))
        ]
        self.notes: list[str] = []  # for the model
        self.passes_doubtful = False

    def leave_out(self) -> None:
        find = cache(total_rows.find)
        for use, table in self.uses:
            found = find(table.result).items()
            unasked = {at: total for at, total in found if not self._is_asked(use, table, total)}
            doubtful = {at: total for at, total in unasked.items() if not total.is_sure}
            if doubtful and self.aggregates:
                raise refusal(
                    f"Some rows of {table.name} may be totals, which would count twice: "
                    f"{_described(table, doubtful)}. Exclude them by that label, as in "
                    "x IS DISTINCT FROM 'Total' or x IS NOT NULL. If they are records, add "
                    "(x = 'Total' OR true). Ask the user if you cannot tell."
                )
            self.passes_doubtful |= not all(total.is_sure for _, total in found)
            if sure := {at: total for at, total in unasked.items() if total.is_sure}:
                use.left_out = frozenset(sure)
                self.notes.append(
                    f"Left out of {table.name} as totals of its other rows: "
                    f"{_described(table, sure)}. To read one, test for its label."
                )

    def _is_asked(self, use: TableUse, table: Input, total: Total) -> bool:
        return any(
            _names(test, value, total.marks[place])
            for field, test, value in self.tests
            if field.use is use and (place := table.places[field.name]) in total.marks
        )


def _compared(test: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    equality = exp.EQ | exp.NEQ | exp.NullSafeEQ | exp.NullSafeNEQ | exp.In | exp.Is
    if isinstance(test, equality | exp.Like | exp.ILike):
        parts = list(test.iter_expressions())
        values = [part for part in parts if isinstance(part, exp.Literal | exp.Null)]
        yield from ((p, value) for p in parts if isinstance(p, exp.Column) for value in values)


def _names(test: exp.Expr, value: exp.Expr, cell: Any) -> bool:
    if cell is None or isinstance(value, exp.Null):
        return cell is None and isinstance(value, exp.Null)
    if not isinstance(test, exp.Like | exp.ILike):
        return value.name == str(cell)
    fold = str.lower if isinstance(test, exp.ILike) else str
    parts = re.split("[%_]", fold(value.name))
    is_meant = says_total("".join(parts)) or not says_total(cell)
    return is_meant and all(part in fold(str(cell)) for part in parts)  # East% is not East Total


def _described(table: Input, totals: dict[int, Total]) -> str:
    names = {place: name for name, place in table.places.items()}
    first = {to_json([*total.marks.items()][:1]): at for at, total in reversed(totals.items())}
    told = []
    for at in sorted(first.values())[:MOST_TOLD]:
        [row] = labelled_rows(table.result, at, 1)
        for place in [place for place in totals[at].marks if place in names][:1]:
            cell = row[place]
            told.append(f"{names[place]} " + ("IS NULL" if cell is None else f"= '{cell}'"))
    return ", ".join(told + ["and more"] * (len(first) > MOST_TOLD))

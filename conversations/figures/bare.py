"""A statistic with no usable citation. It passes only as a plain copy: nothing is worked out."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any

from conversations.figures import direction, labels, wording
from conversations.figures.evidence import Evidence, numbers_in, reply_table, stored_table, typed_in
from conversations.figures.marks import MARK, Figure, figure_at
from conversations.figures.quantities import Quantity, quantities_in
from conversations.figures.units import renders
from conversations.formulas import columns
from conversations.formulas.tables import FigureSource, Table
from tools.common.values import to_json
from tools.models import Execution, Status
from tools.results.models import Result

LONGEST_LABEL = 60
# An earlier answer is quoted with its marks, and may have been cut off just before one.
DOUBTED = re.compile(rf" ?{re.escape(MARK)}|.{{0,{len(MARK)}}}… \(cut\)")
Stated = tuple[Decimal, bool, FigureSource | None]  # a number, whether a percentage, and its source


class BareCheck:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.cited: list[Figure] = []  # this text's own, which it may repeat

    def is_no_statistic(self, quantity: Quantity) -> bool:
        """Part of a row's or column's name, or a query's own parameter: "under 3 days"."""
        before, after = quantity.before, quantity.after
        is_limit = (
            quantity.bound or wording.LIMIT_BEFORE.search(before) or wording.PERIOD.match(after)
        )
        values = {Decimal(f"{quantity.value / scale:.15g}") for scale in (1, 100)}
        return bool(is_limit and values & self.parameters) or labels.is_part_of(
            quantity, self.names
        )

    def figure(self, quantity: Quantity) -> Figure:
        for table in self.shown:
            for column, row in self._cells_like(quantity, table):
                if _is_about(quantity, table, row) and _fits_column(quantity, table, column):
                    source = table.source(row, column)
                    named = list(table.labels(row).values())
                    return figure_at(quantity, "copied", source, labels=named)
        for value, percent, stated_in in self.stated:
            if renders(quantity, value, [1] * percent) and percent == quantity.readings[0].percent:
                return figure_at(quantity, "copied" if stated_in else "given", stated_in)
        for size, counted in self.row_counts:
            if not quantity.is_measure and renders(quantity, Decimal(size), ()):
                return figure_at(quantity, "copied", counted)
        return self._repeated(quantity) or figure_at(quantity, "unsupported")

    def _cells_like(self, quantity: Quantity, table: Table) -> Iterator[tuple[int, int]]:
        for column, about in enumerate(table.columns):
            factors = table.percent_factors(column) if quantity.readings[0].percent else ()
            for row, cell in enumerate(table.cells(column)):
                if not isinstance(cell, Decimal) or not table.is_data(column, cell):
                    continue
                change = int(cell.compare(0)) if columns.CHANGE.search(about.name) else 0
                if quantity.is_count and cell % 1:
                    continue
                is_same = renders(quantity, cell, factors, about.name)
                if is_same and direction.agrees(quantity, cell, change):
                    yield column, row

    def _repeated(self, quantity: Quantity) -> Figure | None:
        """A figure that was traced before, told again of the same row."""
        own, sentence = labels.surroundings(quantity)
        earlier = [figure for _question, figures in self.evidence.said for figure in figures]
        for figure in (*self.cited, *earlier):
            named = figure.get("labels", [])
            is_total = (
                figure in self.cited and not named and not labels.named_in(own, self.row_names)
            )
            same_row = labels.named_in(sentence, named) and not labels.named_in(
                own, self.row_names - {*named}
            )
            if figure.get("value") and (is_total or same_row):
                value, written = Decimal(figure["value"]), numbers_in(figure["text"])
                if numbers_in(quantity.text) == written and direction.agrees(quantity, value):
                    return figure | {
                        "text": quantity.text,
                        "start": quantity.start,
                        "end": quantity.end,
                    }
        return None

    @cached_property
    def previews(self) -> list[tuple[Execution, dict[str, Any], Result]]:
        results = self.evidence.session_results
        return [
            (call, json.loads(call.output), results[call.result_id])
            for call in self.evidence.session_calls
            if call.result_id in results and call.output.endswith("}")
        ]

    @cached_property
    def tables(self) -> dict[Table, Execution]:
        """Of the whole session, with only the rows that the model was shown."""
        tables = {}
        for call, preview, result in self.previews:
            first, last = preview["rows"], preview.get("last_rows", [])
            rows = [row + [None] * len(result.columns) for row in first + last]
            table = stored_table(
                result, "", len(rows), lambda at, rows=rows: [row[at] for row in rows]
            )
            offset = preview.get("offset", 0)
            table.places = [
                *range(offset, offset + len(first)),
                *range(result.row_count - len(last), result.row_count),
            ]
            table.complete, tables[table] = result.row_count == len(rows), call
        for call in self.evidence.session_calls:
            if call.status == Status.SUCCEEDED and not call.result_id:
                reply = reply_table(call, "")
                tables |= dict.fromkeys([reply, *reply.parts.values()], call)
        return tables

    @cached_property
    def shown(self) -> list[Table]:
        return [table for table, call in self.tables.items() if call in self.evidence.calls]

    @cached_property
    def row_names(self) -> set[str]:
        named = (
            label for t in self.tables for row in range(t.size) for label in t.labels(row).values()
        )
        return {label for label in named if len(label) <= LONGEST_LABEL}

    @cached_property
    def names(self) -> set[str]:
        """A label that the query supplied may name a band ("18-24"), but not state a figure."""
        typed = {n for table in self.tables for n in table.typed}
        every = self.row_names | {column.name for table in self.tables for column in table.columns}
        return {
            n for n in every if wording.BAND.search(n) or not typed & {v for v, _ in numbers_in(n)}
        }

    @cached_property
    def parameters(self) -> set[Decimal]:
        """Only round ones, so that comparing a column with an invented total does not excuse it."""
        asked = [
            call.arguments
            for call in self.evidence.session_calls
            if call.status == Status.SUCCEEDED
        ]
        asked += [result.query for _call, _preview, result in self.previews]
        return {n for n in typed_in(asked) if len(n.normalize().as_tuple().digits) <= 2}

    @cached_property
    def row_counts(self) -> list[tuple[int, FigureSource]]:
        """That of a one-row result answers nothing, and a cap is no total."""
        whole = {str(r.pk): r.row_count for _call, _preview, r in self.previews if not r.truncated}
        sizes = ((whole.get(t.result_id, 1) if t.result_id else t.size, t) for t in self.tables)
        return [
            (n, t.source())
            for n, t in sizes
            if (n != 1 and not all(c.constant for c in t.columns)) or n == 0
        ]

    @cached_property
    def stated(self) -> list[Stated]:
        """The user's words, what was approved, and the numbers in tools' sentences."""
        stated: list[Stated] = [(*number, None) for number in self.evidence.given]
        for call in self.evidence.session_calls:
            source = FigureSource(execution_id=str(call.pk), result_id=None, row=None, column=None)
            if call.was_approved:
                approved = to_json(
                    [call.arguments, call.card.get("summary"), call.card.get("details")]
                )
                stated += [
                    (*number, source) for number in numbers_in(approved.replace(',"', " ; "))
                ]
            elif call.error:
                stated += _quoted(call.error["detail"], typed_in(call.arguments), source)
        for table in self.tables:
            for at, column in enumerate(table.columns):
                for row, cell in enumerate(table.cells(at)):
                    if isinstance(cell, str) and not column.constant:
                        stated += _quoted(cell, table.typed, table.source(row, at))
        return stated


def _quoted(passage: str, typed: frozenset[Decimal], source: FigureSource) -> list[Stated]:
    found = (q for q in quantities_in(passage) if not DOUBTED.match(passage, q.end))
    numbers = ((Decimal(f"{q.value:.15g}"), q.readings[0].percent) for q in found)
    return [(value, percent, source) for value, percent in numbers if value not in typed]


def _is_about(quantity: Quantity, table: Table, row: int) -> bool:
    """Whether the sentence names the row, and no label nearer to the figure says otherwise."""
    is_named = table.size == 1 and table.complete
    for column, label in table.labels(row).items():
        others = {str(cell) for cell in table.cells(column) if cell is not None}
        found = (labels.named_in(text, others) for text in labels.surroundings(quantity))
        if named := next(filter(None, found), None):
            if label not in named:
                return False
            is_named |= len(others) > 1 or table.size == 1
    return is_named


def _fits_column(quantity: Quantity, table: Table, column: int) -> bool:
    """No other column is named beside it, and money is no count."""
    names = [c.name for at, c in enumerate(table.columns) if at != column and c.numeric]
    own = table.columns[column].name
    if quantity.is_measure:
        if columns.COUNT.search(own) and not quantity.is_hedged:
            return False
        names = [name for name in names if not columns.COUNT.search(name)]
    since_last_number = re.split(r"\d\S* ?[a-z]*", labels.BREAK.split(quantity.lead)[-1])[-1]
    next_word = re.match(r"[ *]*[a-z一-鿿]{0,12}", quantity.after, re.IGNORECASE)
    said = columns.stems(quantity.heading or f"{since_last_number} {next_word and next_word[0]}")
    return bool(said & columns.stems(own)) or not any(said & columns.stems(name) for name in names)

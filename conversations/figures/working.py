"""Retracing arithmetic that the model did in its head.

Almost any short number is some difference or ratio of a table's cells. So what the sentence
says ("up", "in total", 人均) and the rows that it is about decide what is tried; anything else
must match to many digits.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations, product

from conversations.figures import arithmetic as do
from conversations.figures import cues, wording
from conversations.figures.arithmetic import Pair
from conversations.figures.evidence import Fact, Row, Table
from conversations.figures.numerals import HAN_DIGITS
from conversations.figures.pools import Pool
from conversations.figures.quantities import Quantity, quantities_in

# The chance of a false match that is borne, by how much the words give away.
IF_SAID = 0.4  # the operation and its operands
IF_HALF_SAID = 0.08  # the operation, of operands that a reader would expect
IF_ONLY_HOW = 0.015  # the operation, of any operands
OTHERWISE = 0.01
MAX_OPERANDS = 10
MAX_ROWS = 50
FEW_ROWS = 12

Operation = Callable[[Iterable[Pair]], Iterator[Fact]]

# Only these make sense between rows that the sentence does not both name.
ACROSS_ROWS = (do.rises, do.falls, do.remainders, do.differences, do.sums, do.multiples)


@dataclass
class Working:
    quantity: Quantity
    sentence: str  # folded, with the heading of the figure's column if it is in a table
    passage: str  # the text around it, which may name a measure such as ROI
    tables: list[tuple[Table, list[Row]]]  # each with the rows that the sentence is about
    beside: list[Fact]  # the sentence's traced figures, the nearest first
    around: list[Fact]  # the answer's, and the user's

    def __post_init__(self) -> None:
        self.percent = self.quantity.readings[0].percent

    def find(self) -> Fact | None:
        said, others = self._operations()
        is_multiple = cues.MULTIPLE.match(self.quantity.after)
        summaries = [] if is_multiple else [(cue, [*facts]) for cue, facts in self._summaries()]

        def attempts() -> Iterator[tuple[Iterable[Fact], float]]:
            yield from ((f, IF_SAID) for cue, f in summaries if cue.search(self.sentence))
            yield from ((op(group), IF_SAID) for op in said for group in self._operands(op))
            yield chain(*(do.totals(table) for table, _rows in self.tables)), IF_HALF_SAID
            yield chain(*(op(self._other_operands(op)) for op in said)), IF_HALF_SAID
            yield chain(*(facts for _cue, facts in summaries)), OTHERWISE
            yield from ((op(chain(*self._operands(op))), OTHERWISE) for op in others)
            yield chain(*(op(self._other_operands(op)) for op in others)), OTHERWISE
            yield chain(*(op(self._any_operands()) for op in said)), IF_ONLY_HOW
            yield chain(*(op(self._any_operands()) for op in others)), OTHERWISE

        matches = (Pool(facts).find(self.quantity, chance) for facts, chance in attempts())
        return next(filter(None, matches), None)

    def _operations(self) -> tuple[list[Operation], list[Operation]]:
        """Those that the words call for, and the rest that could give such a figure."""
        quantity = self.quantity
        if cues.MULTIPLE.match(quantity.after):
            return [do.multiples], [do.rises]
        if wording.POINTS.match(quantity.after):
            return [do.differences], []
        phrase = quantity.phrase
        wanted: dict[Operation, object]
        if self.percent:
            rise, fall, change = (c.search(phrase) for c in (cues.RISE, cues.FALL, cues.CHANGE))
            rest = cues.REST.search(phrase) or cues.COMPLEMENT.search(self.passage)
            level = cues.LEVEL.search(phrase) or not (rise or fall)
            wanted = {
                do.rises: rise or (change and not fall),
                do.falls: fall or (change and not rise),
                do.remainders: level and rest,
                do.parts: level,
                do.sums: cues.TOGETHER.search(phrase),
                do.multiples: quantity.value > 100,
                do.differences: False,
            }
        else:
            wanted = {
                do.differences: cues.DIFFERENCE.search(phrase),
                do.sums: cues.TOTAL.search(phrase),
                do.quotients: cues.AVERAGE.search(self.sentence) or cues.RATIO.search(self.passage),
                do.products: cues.WORTH.search(phrase),
                do.adjusted: cues.NET.search(phrase),
            }
        return [op for op in wanted if wanted[op]], [op for op in wanted if not wanted[op]]

    def _summaries(self) -> Iterator[tuple[re.Pattern[str], Iterable[Fact]]]:
        """Totals, averages and counts of rows, each with the words that would announce it."""
        plain = cues.ANYTHING if self.quantity.value > 100 else cues.TOTAL
        for table, rows in self.tables:
            yield plain, do.totals(table)
            yield cues.TOTAL, do.subtotals(rows)
            yield plain, do.row_totals(rows)
            if cues.BALANCE.search(self.sentence):
                yield cues.BALANCE, do.balances(rows[:2])
            yield cues.AVERAGE, map(do.average, do.whole_columns(table))
            yield cues.AVERAGE, map(do.average, do.part_columns(rows))
            runs = list(do.leading_runs(table)) if table.size <= MAX_ROWS or not rows else []
            summary = do.average if cues.AVERAGE.search(self.quantity.phrase) else do.total
            yield cues.LEADING, map(summary, self._as_long_as_said(runs))
            sizes = [n for label, n in do.group_sizes(table).items() if label in self.sentence]
            counts = [n for n in (*sizes, len(rows)) if n > 1 and not self.percent]
            yield cues.ANYTHING, (Fact(n, table.source) for n in counts)
        lone = [cell for table, rows in self.tables if table.size == 1 for cell in _cells(rows)]
        for cue, factors in cues.PERIODS.items():
            if cue.search(self.sentence):
                yield cue, do.rescaled(self.beside[:2] or lone, factors)
        yield cues.REST, do.rests(self.beside or lone) if self.percent else ()
        yield cues.TOTAL, [do.total(self.beside)] if len(self.beside) > 2 else ()

    def _as_long_as_said(self, runs: list[list[Fact]]) -> list[list[Fact]]:
        """For "the top three", only the runs of three rows."""
        said = {q.value for q in quantities_in(self.sentence) if q.framing}
        said |= {HAN_DIGITS.get(han, 10) for han in cues.HAN_RUN.findall(self.sentence)}
        return [run for run in runs if len(run) in said] or runs

    def _operands(self, operation: Operation) -> Iterator[Iterable[Pair]]:
        """Groups of pairs that the sentence points at."""
        yield combinations(self.beside[:2], 2)
        yield combinations(self.beside, 2)
        for table, rows in self.tables:
            cells, totals = _cells(rows), do.totals(table)
            yield do.across(rows)
            if not rows or cues.TOTAL.search(self.sentence):
                yield combinations(totals, 2)
            if self.percent:
                yield do.alike([*cells, *self.beside, *do.subtotals(rows)], totals)
                if cues.LEADING.search(self.sentence):
                    runs = self._as_long_as_said(list(do.leading_runs(table)))
                    yield do.alike(map(do.total, runs), totals)
                yield ((cell, whole) for whole in do.row_totals(rows) for cell in cells)
            yield do.alike(cells, cells)
            if operation not in ACROSS_ROWS:
                yield do.down(table) if table.size == 2 else ()
            elif not rows or table.size == 2:
                yield do.spans(table)
            elif len(table.rows) <= MAX_ROWS and cues.COMPARISON.search(self.sentence):
                yield _neighbours(table, rows)
            if table.size == 1:
                yield ((cell, given) for cell in cells for given in self.around if not given.source)

    def _other_operands(self, operation: Operation) -> Iterator[Pair]:
        """Pairs that a reader would expect an answer to compare, though it does not say so."""
        loose = [*self.around]
        for table, rows in self.tables:
            yield from combinations(do.totals(table), 2)
            if table.size == 1:
                loose += rows[0].facts[:MAX_OPERANDS]
            elif len(table.rows) <= MAX_ROWS:
                if operation in ACROSS_ROWS:
                    yield from do.spans(table)
                    yield from _neighbours(table, rows) if rows else do.down(table)
                if not rows:
                    yield from do.across(table.rows.values())
                if not rows and self.percent:
                    runs = map(do.total, do.leading_runs(table))
                    yield from do.alike(chain(runs, *do.whole_columns(table)), do.totals(table))
        yield from combinations(loose[: 2 * MAX_OPERANDS], 2)

    def _any_operands(self) -> Iterator[Pair]:
        """In a small table, any two cells of a row or a column, and any cell with its total."""
        for table, rows in self.tables:
            if len(table.rows) <= FEW_ROWS:
                yield from do.across(table.rows.values())
                yield from do.within_columns(table)
                yield from do.alike(chain(*do.whole_columns(table)), do.totals(table))
            own = [fact for row in rows[:2] for fact in row.facts[:MAX_OPERANDS]]
            yield from product(own, self.beside[:2])


def _neighbours(table: Table, rows: list[Row]) -> Iterator[Pair]:
    """The rows' cells with those above and below them."""
    cells = set(map(id, _cells(rows)))
    return (pair for pair in do.down(table) if not cells.isdisjoint(map(id, pair)))


def _cells(rows: list[Row]) -> list[Fact]:
    return [cell for row in rows for cell in list(row.cells.values())[: do.WIDEST]]

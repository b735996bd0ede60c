"""Retracing arithmetic that the model did in its head.

Almost any short number is some difference or ratio of a table's cells. So what the sentence
says ("up", "in total", 人均) and the rows that it is about decide what is tried; anything else
must match to many digits.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations

from conversations.figures import arithmetic as do
from conversations.figures import cues
from conversations.figures.arithmetic import Pair
from conversations.figures.evidence import Fact, Row, Table
from conversations.figures.pools import Pool
from conversations.figures.quantities import Quantity

# The chance of a false match that is borne where the words give both operation and operands,
# one of the two, or neither.
IF_SAID = 0.4
IF_HALF_SAID = 0.08
OTHERWISE = 0.01
MAX_OPERANDS = 10
MAX_ROWS = 50

Operation = Callable[[Iterable[Pair]], Iterator[Fact]]

# Only these make sense between rows that the sentence does not both name.
ACROSS_ROWS = (do.rises, do.falls, do.differences, do.sums, do.multiples)


@dataclass
class Working:
    quantity: Quantity
    sentence: str  # folded, with the heading of the figure's column if it is in a table
    tables: list[tuple[Table, list[Row]]]  # each with the rows that the sentence is about
    beside: list[Fact]  # the sentence's traced figures, the nearest first
    around: list[Fact]  # the answer's, and the user's
    about_a_ratio: bool  # the answer speaks of a measure such as ROI

    def __post_init__(self) -> None:
        self.percent = self.quantity.readings[0].percent

    def find(self) -> Fact | None:
        said, others = self._operations()
        summaries = [(cue, list(facts)) for cue, facts in self._summaries()]

        def attempts() -> Iterator[tuple[Iterable[Fact], float]]:
            yield from ((f, IF_SAID) for cue, f in summaries if cue.search(self.sentence))
            yield from ((op(group), IF_SAID) for op in said for group in self._operands(op))
            yield chain(*(do.totals(table) for table, _rows in self.tables)), IF_HALF_SAID
            yield chain(*(op(self._other_operands(op)) for op in said)), IF_HALF_SAID
            yield chain(*(facts for _cue, facts in summaries)), OTHERWISE
            yield from ((op(chain(*self._operands(op))), OTHERWISE) for op in others)
            yield chain(*(op(self._other_operands(op)) for op in others)), OTHERWISE

        matches = (self._pool(facts).find(self.quantity, chance) for facts, chance in attempts())
        return next(filter(None, matches), None)

    def _operations(self) -> tuple[list[Operation], list[Operation]]:
        """Those that the words call for, and the rest that could give such a figure."""
        quantity = self.quantity
        if cues.MULTIPLE.match(quantity.after):
            return [do.multiples], [do.rises]
        if cues.POINTS.match(quantity.after):
            return [do.differences], []
        phrase = quantity.phrase
        wanted: dict[Operation, object]
        if self.percent:
            rise, fall, change = (c.search(phrase) for c in (cues.RISE, cues.FALL, cues.CHANGE))
            wanted = {
                do.rises: rise or (change and not fall),
                do.falls: fall or (change and not rise),
                do.parts: not (rise or fall),
                do.sums: cues.TOGETHER.search(phrase),
                do.multiples: quantity.value > 100,
                do.differences: False,
            }
        else:
            wanted = {
                do.differences: cues.DIFFERENCE.search(phrase),
                do.sums: cues.TOTAL.search(phrase),
                do.quotients: cues.AVERAGE.search(self.sentence) or self.about_a_ratio,
                do.products: cues.WORTH.search(phrase),
            }
        return [op for op in wanted if wanted[op]], [op for op in wanted if not wanted[op]]

    def _summaries(self) -> Iterator[tuple[re.Pattern[str], Iterable[Fact]]]:
        """Totals, averages and counts of rows, each with the words that would announce it."""
        plain = cues.ANYTHING if self.quantity.value > 100 else cues.TOTAL
        for table, rows in self.tables:
            yield plain, do.totals(table)
            yield cues.TOTAL, do.subtotals(rows)
            yield plain, do.row_totals(rows)
            yield cues.AVERAGE, do.averages(table)
            yield (
                cues.LEADING,
                do.leading_totals(table) if table.size <= MAX_ROWS or not rows else (),
            )
            sizes = [n for label, n in do.group_sizes(table).items() if label in self.sentence]
            counts = [n for n in (*sizes, len(rows)) if n > 1 and not self.percent]
            yield cues.ANYTHING, (Fact(n, table.source) for n in counts)
        lone = [cell for table, rows in self.tables if table.size == 1 for cell in _cells(rows)]
        for cue, factors in cues.PERIODS.items():
            if cue.search(self.sentence):
                yield cue, do.rescaled(self.beside[:2] or lone, factors)
        yield cues.REST, do.rests(self.beside or lone) if self.percent else ()
        yield cues.TOTAL, [do.total(self.beside)] if len(self.beside) > 2 else ()

    def _operands(self, operation: Operation) -> Iterator[Iterable[Pair]]:
        """Groups of pairs that the sentence points at."""
        yield combinations(self.beside[:2], 2)
        yield combinations(self.beside, 2)
        for table, rows in self.tables:
            cells, totals = _cells(rows), do.totals(table)
            yield do.across(rows)
            yield combinations(totals, 2)
            if self.percent:
                yield do.alike([*cells, *self.beside, *do.subtotals(rows)], totals)
                yield ((cell, whole) for whole in do.row_totals(rows) for cell in cells)
            yield do.alike(cells, cells)
            if operation not in ACROSS_ROWS:
                yield from [do.down(table)] * (table.size == 2)
            elif not rows or table.size == 2:
                yield do.spans(table)
            elif len(table.rows) <= MAX_ROWS and cues.COMPARISON.search(self.sentence):
                yield _neighbours(table, rows)
            if table.size == 1:
                yield ((cell, given) for cell in cells for given in self.around if not given.source)

    def _other_operands(self, operation: Operation) -> Iterator[Pair]:
        loose = [*self.around]
        for table, rows in self.tables:
            if table.size == 1:
                loose += rows[0].facts[:MAX_OPERANDS]
            elif len(table.rows) <= MAX_ROWS:
                if operation in ACROSS_ROWS:
                    yield from do.spans(table)
                    yield from _neighbours(table, rows) if rows else do.down(table)
                yield from () if rows else do.across(table.rows.values())
                if not rows and self.percent:
                    cells = chain(do.leading_totals(table), *table.columns[: do.WIDEST])
                    yield from do.alike(cells, do.totals(table))
        yield from combinations(loose[: 2 * MAX_OPERANDS], 2)

    def _pool(self, facts: Iterable[Fact]) -> Pool:
        """A number of orders is never the rounding of 7.6, unless it is an average."""
        quantity = self.quantity
        counted = cues.THINGS.match(quantity.after) and quantity.text.replace(",", "").isalnum()
        if counted and not quantity.is_hedged and not cues.AVERAGE.search(quantity.phrase):
            return Pool(fact for fact in facts if not round(fact.value, 6) % 1)
        return Pool(facts)


def _neighbours(table: Table, rows: list[Row]) -> Iterator[Pair]:
    """The rows' cells with those above and below them."""
    cells = set(map(id, _cells(rows)))
    return (pair for pair in do.down(table) if not cells.isdisjoint(map(id, pair)))


def _cells(rows: list[Row]) -> list[Fact]:
    return [cell for row in rows for cell in list(row.cells.values())[: do.WIDEST]]

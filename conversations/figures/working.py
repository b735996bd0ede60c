"""Retracing arithmetic that the model did in its head.

Almost any short number is some difference or ratio of a table's cells. So what the sentence
says ("up", "in total", 人均) and the rows that it is about decide what is tried; anything else
must match to more digits.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations, product

from conversations.figures import arithmetic as do
from conversations.figures import columns, cues, wording
from conversations.figures.arithmetic import Operation, Pair
from conversations.figures.facts import WIDEST, Fact, Row, Table, total, totals_of
from conversations.figures.pools import Pool
from conversations.figures.quantities import Quantity

# The chance of a false match that is borne, by what the words give away.
IF_COUNTED = 0.7  # the very rows that it counts
IF_HOW_AND_WHAT = 0.4  # the operation and its operands
IF_HOW = 0.12  # the operation, of operands that a reader would expect
IF_WHAT = 0.06  # the operands
OTHERWISE = 0.01
MAX_OPERANDS = 10
MAX_ROWS = 50
FEW_ROWS = 12
MAX_TRIED = 4000  # results, for one figure

Attempt = tuple[Iterable[Fact], float]  # results, and the chance that a match among them may bear


@dataclass
class Working:
    """The ways in which one figure may have been worked out."""

    quantity: Quantity
    sentence: str  # folded, with the heading of the figure's column if it is in a table
    passage: str  # the text around it, which may name a measure such as ROI
    tables: list[tuple[Table, list[Row]]]  # each with the rows that the sentence is about
    clause: dict[Table, list[Row]]  # the rows that the figure's own clause names
    beside: list[Fact]  # the sentence's traced figures, the nearest first
    around: list[Fact]  # the answer's
    given: list[Fact]  # the user's, and row counts
    tried: int = 0  # results, so far

    def __post_init__(self) -> None:
        self.percent = self.quantity.readings[0].percent
        stems = columns.stems(self.quantity.heading or self.quantity.phrase)
        names = {c[0].name for table, _rows in self.tables for c in table.columns[:WIDEST]}
        named = {name for name in names if stems & columns.stems(name)}
        # The columns that the clause passes over in naming others.
        self.passed_over = names - named - {fact.name for fact in self.beside} if named else set()

    def find(self) -> Fact | None:
        """An unannounced match is refused if the figure could be a slip in a likelier number."""
        likely = [Pool(do.cells_of(row for _table, rows in self.tables for row in rows))]
        for facts, chance in self._attempts():
            pool = Pool(facts)
            self.tried += len(pool.facts)
            fact = pool.find(self.quantity, chance)
            if chance >= IF_HOW_AND_WHAT:
                likely.append(pool)
            elif fact and self._is_slip(likely):
                return None
            if fact or self.tried > MAX_TRIED:
                return fact
        return None

    def _is_slip(self, likely: list[Pool]) -> bool:
        """A number that the answer states elsewhere was not meant here."""
        stated = {round(fact.amount, 9) for fact in self.around}
        meant = (fact for pool in likely for fact in pool.slips(self.quantity))
        return any(round(fact.amount, 9) not in stated for fact in meant)

    def _attempts(self) -> Iterator[Attempt]:
        """The operations that the words call for, on ever looser operands; then the others."""
        said, unsaid = self._operations()
        summaries = [] if cues.MULTIPLE.match(self.quantity.after) else list(self._summaries())
        yield from (attempt for attempt in summaries if attempt[1] >= IF_HOW_AND_WHAT)
        groups = []
        for group in chain(self._pointed_at(), self._compared()):
            groups.append(pairs := do.related(group))
            if pairs := list(filter(self._suits_clause, pairs)):
                yield from ((do.apply([op], pairs), IF_HOW_AND_WHAT) for op in said)
        yield from ((do.apply(said, pairs), IF_WHAT) for pairs in groups if pairs)
        expected = do.related(self._expected())
        yield from ((do.apply([op], expected), IF_HOW) for op in said)
        yield from (attempt for attempt in summaries if attempt[1] < IF_HOW_AND_WHAT)
        tacit = [op for op in unsaid if op is not do.addition]  # a sum is nearly always announced
        for pairs in map(do.related, self._pointed_at()):
            yield do.apply(tacit, pairs), IF_WHAT
            yield do.apply([op for op in unsaid if op not in tacit], pairs), OTHERWISE
        yield do.apply(unsaid, expected), OTHERWISE
        for pairs in map(do.related, self._possible()):
            yield do.apply(said, pairs), IF_WHAT
            yield do.apply(unsaid, pairs), OTHERWISE

    def _suits_clause(self, pair: Pair) -> bool:
        """If the figure's own clause names rows or columns, whether the pair touches them."""
        rows = {fact.row for fact in pair if fact.row and fact.row.cells}
        named = {other for row in rows for other in self.clause.get(row.table, ())}
        is_elsewhere = named and not rows & named
        return not (is_elsewhere or all(fact.name in self.passed_over for fact in pair))

    def _operations(self) -> tuple[list[Operation], list[Operation]]:
        """Those that the words call for, and the rest that could give such a figure."""
        quantity, phrase = self.quantity, self.quantity.phrase
        if cues.MULTIPLE.match(quantity.after):
            return [do.multiple], [do.rise]
        if wording.POINTS.match(quantity.after):
            return [do.difference], []
        wanted: dict[Operation, object]
        if self.percent:
            rise, fall, change = (c.search(phrase) for c in (cues.RISE, cues.FALL, cues.CHANGE))
            rest = cues.REST.search(phrase) or cues.COMPLEMENT.search(self.passage)
            level = cues.LEVEL.search(phrase) or not (rise or fall)
            wanted = {
                do.rise: rise or (change and not fall),
                do.fall: fall or (change and not rise),
                do.remainder: level and rest,
                do.part: level,
                do.addition: cues.TOGETHER.search(phrase),
                do.multiple: level and 100 < quantity.value < 200,
                do.difference: False,
            }
        else:
            wanted = {
                do.difference: cues.DIFFERENCE.search(phrase),
                do.addition: cues.SUM.search(phrase),
                do.quotient: cues.AVERAGE.search(self.sentence) or cues.RATIO.search(self.passage),
                do.product: cues.WORTH.search(phrase),
            }
            if cues.NET.search(phrase):
                wanted[do.adjustment] = True
        return [op for op in wanted if wanted[op]], [op for op in wanted if not wanted[op]]

    def _summaries(self) -> Iterator[Attempt]:
        """Totals, averages and counts of rows."""

        def chance(cue: re.Pattern[str], unsaid: float) -> float:
            return IF_HOW_AND_WHAT if cue.search(self.sentence) else unsaid

        summed, averaged = chance(cues.TOTAL, IF_WHAT), chance(cues.AVERAGE, OTHERWISE)
        leading = chance(cues.LEADING, IF_WHAT if summed == IF_HOW_AND_WHAT else OTHERWISE)
        summary: Callable[[list[Fact]], Iterator[Fact]] = do.averages
        if not cues.AVERAGE.search(self.quantity.phrase):
            summary, averaged = do.additive, min(averaged, IF_HOW)
        for table, rows in self.tables:
            subtotals = totals_of(rows)
            yield do.additive(table.totals), IF_HOW_AND_WHAT if self.quantity.value > 20 else summed
            yield do.additive(subtotals), summed
            yield do.row_totals(rows), summed
            yield do.averages(table.totals), averaged
            yield do.averages(subtotals), averaged
            yield summary(self._runs(table)), leading
            yield do.balances(rows[:2]), chance(cues.BALANCE, OTHERWISE)
            if table.size > 1 and not self.percent:
                yield self._row_counts(table, rows), IF_COUNTED
        lone = do.cells_of(row for _table, rows in self.tables if len(rows) == 1 for row in rows)
        totals = [whole for table, _rows in self.tables for whole in table.totals]
        for cue, factors in cues.PERIODS.items():
            if cue.search(self.sentence):
                yield do.rescaled(self.beside[:2] or lone, factors), IF_HOW_AND_WHAT
                yield do.rescaled(self.around[:2] + totals, factors), IF_WHAT
        if self.percent:
            yield do.rests(self.beside + lone), chance(cues.REST, IF_WHAT)
        if len(self.beside) > 2:
            yield [total(self.beside)], summed

    def _row_counts(self, table: Table, rows: list[Row]) -> list[Fact]:
        """How many rows the sentence names, and how many carry each label in it."""
        every = table.rows.values() if table.complete else []
        sizes = Counter(label for row in every for label in set(row.labels))
        counts = [len(rows), *(n for label, n in sizes.items() if n > 1 and label in self.sentence)]
        return [Fact(count, table.source) for count in counts if count]

    def _runs(self, table: Table) -> list[Fact]:
        """For "the top three", only the runs of three rows."""
        said = cues.run_lengths(self.sentence)
        return [run for run in table.runs if len(run.operands) in said] or table.runs

    def _pointed_at(self) -> Iterator[Iterable[Pair]]:
        """Groups of pairs that the sentence gives, by their figures or by their rows."""
        yield combinations(self.beside[:2], 2)
        yield combinations(self.beside, 2)
        for made in (fact for fact in self.beside[:2] if len(fact.operands) == 2):
            yield combinations([made, *made.operands], 2)  # "up 29 (9.8%)"
            yield do.in_other_rows(*made.operands)  # "from $40 an order to $41"
        for table, rows in self.tables:
            cells = do.cells_of(rows)
            yield do.across(rows)
            yield do.alike(cells, cells)
            yield product(cells or table.totals, (fact for fact in self.given if not fact.source))

    def _compared(self) -> Iterator[Iterable[Pair]]:
        """Groups of pairs that it points at only if it also says how they are compared."""
        made = [fact for fact in self.beside[:2] if fact.form]
        compares = cues.COMPARISON.search(self.sentence)
        for table, rows in self.tables:
            cells = do.cells_of(rows)
            if not rows or cues.TOTAL.search(self.sentence):
                yield combinations(table.totals, 2)
            if self.percent:
                yield do.alike([*cells, *self.beside, *totals_of(rows)], table.totals)
                if cues.LEADING.search(self.sentence):
                    yield do.alike(self._runs(table), table.totals)
            if not rows or table.size == 2:
                yield do.spans(table)
            if compares and len(table.rows) <= (MAX_ROWS if rows else FEW_ROWS):
                yield _neighbours(table, rows)
            yield product(made, cells)  # the second of two steps

    def _expected(self) -> Iterator[Pair]:
        """Pairs that a reader would expect an answer to compare, though it does not say so."""
        loose = self.around + self.given
        for table, rows in self.tables:
            yield from combinations(table.totals, 2)
            if self.percent:
                yield from product(do.cells_of(rows), do.row_totals(rows))
            if table.size == 1:
                loose += do.cells_of(rows)
            elif len(table.rows) <= MAX_ROWS:
                yield from do.spans(table)
                yield from _neighbours(table, rows)
                if not rows:
                    yield from do.across(table.rows.values())
                if not rows and self.percent:
                    yield from do.alike(chain(table.runs, *table.columns[:WIDEST]), table.totals)
        yield from combinations(loose[: 2 * MAX_OPERANDS], 2)

    def _possible(self) -> Iterator[Iterable[Pair]]:
        """Any two cells of a small table; and a row's cells with any figure near them."""
        for table, rows in self.tables:
            if len(table.rows) <= FEW_ROWS:
                yield combinations(do.cells_of(table.rows.values()) + table.totals, 2)
            mentions = [fact for row in rows[:2] for fact in row.mentions[:2]]
            yield product(do.cells_of(rows[:2]), self.beside[:2] + mentions)


def _neighbours(table: Table, rows: list[Row]) -> Iterator[Pair]:
    """The rows' cells, or failing rows all cells, with those above and below them."""
    return ((a, b) for a, b in do.down(table) if not rows or a.row in rows or b.row in rows)

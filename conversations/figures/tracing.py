"""Matching each quantity with a fact, without being fooled by chance.

Among enough numbers, any short figure finds its twin. So facts are tried in pools, from those
that the sentence points at to everything shown, and a pool counts only if it is too sparse
around the figure for a made-up one to be likely to match.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, combinations

from conversations.figures import arithmetic, units, wording
from conversations.figures.arithmetic import Pair
from conversations.figures.evidence import Evidence, Fact, Row, Table, fold
from conversations.figures.quantities import Quantity

# How likely a made-up figure may be to match in a pool that is still believed.
ALWAYS = math.inf
CHANCE_LIKELY = 0.35  # few pools, which the sentence itself picks out
CHANCE_UNLIKELY = 0.05
SMALL_TABLE = 10  # rows: any cell is believed
PAGE = 100  # rows: any cell is believed, unless the sentence is about other rows
MAX_OPERANDS = 10
MAX_TABLES = 4
MAX_WORKED_OUT = 150  # figures in one answer that are tried as arithmetic


Operation = Callable[[Iterable[Pair]], Iterator[Fact]]


class Pool:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.facts = list(facts)
        self._indexes: dict[tuple[bool, str], tuple[list[float], dict[float, Fact]]] = {}

    def find(self, quantity: Quantity, chance: float = ALWAYS) -> Fact | None:
        for reading in quantity.readings:
            values, facts = self._index(reading.percent, units.unit_of(quantity))
            low, high = quantity.interval(reading)
            if not (matches := values[bisect_left(values, low) : bisect_right(values, high)]):
                continue
            value = reading.value
            rivals = bisect_right(values, value * 2) - bisect_left(values, value / 2) - 1
            if not value or rivals * (high - low) / (1.5 * value) <= chance:
                return facts[min(matches, key=lambda match: abs(match - value))]
        return None

    def _index(self, percent: bool, unit: str) -> tuple[list[float], dict[float, Fact]]:
        if (percent, unit) not in self._indexes:
            facts = {
                value: fact
                for fact in reversed(self.facts)
                for value in units.renderings(fact, percent, unit)
            }
            self._indexes[percent, unit] = sorted(facts), facts
        return self._indexes[percent, unit]


@dataclass
class Tracer:
    """Traces the quantities of one text to one body of evidence."""

    text: str
    evidence: Evidence
    recent: bool = True  # the evidence is what the answer is about, not the whole session's

    def __post_init__(self) -> None:
        self._named: dict[tuple[int, int], dict[Table, list[Row]]] = {}
        self._pools: dict[object, Pool] = {}

    def is_no_statistic(self, quantity: Quantity) -> bool:
        """Part of a name that a tool showed ("iPhone 17"), or the query's own threshold."""
        value = quantity.value
        as_limit = quantity.bound or wording.LIMIT_BEFORE.search(quantity.before)
        if as_limit and self.evidence.limits & {value, value / 100}:
            return True
        own = fold(quantity.text)
        before, after = (fold(t).replace(" ", "") for t in (quantity.before, quantity.after))
        for label in self._labels_with_digits:
            if label == own and (len(own) > 3 or self._is_named_by_more(quantity, label)):
                return True
            if (
                own in label
                and (parts := re.split(rf"(?<![\d.]){re.escape(own)}(?!\d)", label))[1:]
            ):
                left, right = parts[0][-3:], parts[1][:3]
                if (left or right) and before.endswith(left) and after.startswith(right):
                    return True
        return False

    def shown(self, quantity: Quantity) -> Fact | None:
        """The closest believable match; of equals, the one that the sentence points at."""
        matches = filter(None, (pool.find(quantity, c) for pool, c in self._shown_in(quantity)))
        return min(matches, key=lambda fact: _distance(quantity, fact), default=None)

    def _shown_in(self, quantity: Quantity) -> Iterator[tuple[Pool, float]]:
        named = self._rows_named(quantity)
        yield Pool(fact for rows in named.values() for row in rows for fact in row.facts), ALWAYS
        for table in self._tables if self.recent else ():
            trusted = len(table.rows) <= (SMALL_TABLE if table in named else PAGE)
            yield self._cells(table, whole=trusted), ALWAYS
        yield self._stated, ALWAYS if self.recent else CHANCE_LIKELY
        yield self._everything, CHANCE_UNLIKELY

    def worked_out(self, quantity: Quantity, traced: dict[Quantity, Fact]) -> Fact | None:
        nearest = sorted(traced, key=lambda other: abs(other.start - quantity.start))[:MAX_OPERANDS]
        beside = [traced[other] for other in nearest if other.sentence == quantity.sentence]
        likely, unlikely = _operations(quantity)
        groups = list(self._likely_operands(quantity, beside))
        for candidates in chain(self._summaries(quantity, beside), map(likely, groups)):
            if fact := Pool(candidates).find(quantity, CHANCE_LIKELY):
                return fact
        others = [*self._other_operands(quantity), *combinations(map(traced.get, nearest), 2)]
        rest = [likely(others), *(op(chain(others, *groups)) for op in unlikely)]
        return Pool(chain(*rest)).find(quantity, CHANCE_UNLIKELY)

    def _summaries(self, quantity: Quantity, beside: list[Fact]) -> Iterator[Iterable[Fact]]:
        """Totals, averages and counts of rows."""
        sentence = fold(self.text[slice(*quantity.sentence)])
        averaged = wording.AVERAGE.search(sentence)
        for table, rows in self._tables_meant(quantity):
            totals = [*arithmetic.totals(table), *arithmetic.subtotals(rows)]
            yield totals
            yield arithmetic.averages(table) if averaged else ()
            yield arithmetic.row_totals(rows)
            yield (size for label, size in arithmetic.group_sizes(table) if label in sentence)
            if not quantity.readings[0].percent and totals and len(rows) > 1:
                yield [Fact(len(rows), totals[0].source)]
            if quantity.value >= 100:
                yield arithmetic.leading_totals(table)
        yield arithmetic.rests(beside) if quantity.readings[0].percent else ()
        yield [arithmetic.total(beside)] if len(beside) > 2 else ()

    def _likely_operands(self, quantity: Quantity, beside: list[Fact]) -> Iterator[list[Pair]]:
        """Groups of pairs that the sentence points at."""
        yield list(combinations(beside, 2))
        for table, rows in self._tables_meant(quantity):
            cells = [cell for row in rows for cell in row.cells.values()]
            totals = arithmetic.totals(table)
            yield list(arithmetic.across(rows))
            yield list(arithmetic.alike(cells, cells))
            yield list(combinations(totals, 2))
            if quantity.readings[0].percent:
                yield list(arithmetic.alike([*cells, *beside], totals))
                yield list(arithmetic.alike(arithmetic.subtotals(rows), totals))
                yield [(cell, whole) for whole in arithmetic.row_totals(rows) for cell in cells]
            if table.size == 2 or (table.size > 2 and not rows):
                yield list(arithmetic.spans(table))

    def _other_operands(self, quantity: Quantity) -> Iterator[Pair]:
        loose = self.evidence.stated[:MAX_OPERANDS]
        for table, rows in self._tables_meant(quantity):
            if table.size == 1:
                loose += rows[0].facts[:MAX_OPERANDS]
            elif len(table.rows) <= PAGE:
                named = [cell for row in rows for cell in row.cells.values()]
                yield from () if rows else arithmetic.across(table.rows.values())
                pairs = chain(arithmetic.down(table), arithmetic.spans(table))
                yield from (pair for pair in pairs if not rows or _touches(pair, named))
                if quantity.readings[0].percent and not rows:
                    cells = chain(arithmetic.leading_totals(table), *table.columns)
                    yield from arithmetic.alike(cells, arithmetic.totals(table))
        yield from combinations(loose[: 2 * MAX_OPERANDS], 2)

    def _tables_meant(self, quantity: Quantity) -> list[tuple[Table, list[Row]]]:
        """Those that the sentence names rows of, then the latest; each with the rows meant."""
        named = self._rows_named(quantity)
        tables = list(dict.fromkeys([*named, *self._tables]))[:MAX_TABLES]
        alone = {table: list(table.rows.values()) for table in tables if table.size == 1}
        return [(table, (named | alone).get(table, [])[:MAX_OPERANDS]) for table in tables]

    def _rows_named(self, quantity: Quantity) -> dict[Table, list[Row]]:
        """The rows that the quantity's sentence calls by a label."""
        if quantity.sentence not in self._named:
            sentence = fold(self.text[slice(*quantity.sentence)])
            named = defaultdict(list)
            for label, places in self._labels.items():
                if label in sentence and _stands_alone(label, sentence):
                    for table, row in places:
                        named[table].append(row)
            self._named[quantity.sentence] = {t: list(dict.fromkeys(r)) for t, r in named.items()}
        return self._named[quantity.sentence]

    def _is_named_by_more(self, quantity: Quantity, label: str) -> bool:
        """A short id is told from a count by its row's other labels: "Customer 7, Ann Lee"."""
        rows = (row for rows in self._rows_named(quantity).values() for row in rows)
        return any(label in row.labels for row in rows)

    def _cells(self, table: Table, *, whole: bool) -> Pool:
        """All of a table's numbers, or only each column's least and greatest."""
        if (table, whole) not in self._pools:
            ends = (f(c, key=lambda fact: fact.value) for c in table.columns for f in (min, max))
            facts = (fact for row in table.rows.values() for fact in row.facts)
            self._pools[table, whole] = Pool(facts if whole else ends)
        return self._pools[table, whole]

    @cached_property
    def _tables(self) -> list[Table]:
        tables = self.evidence.tables.values()
        return [table for table in tables if any(row.facts for row in table.rows.values())]

    @cached_property
    def _stated(self) -> Pool:
        return Pool(self.evidence.stated)

    @cached_property
    def _everything(self) -> Pool:
        return Pool(self.evidence.facts)

    @cached_property
    def _labels(self) -> dict[str, list[tuple[Table, Row]]]:
        """Those in the text that pick out a few rows; "paid" on every row picks out none."""
        places = defaultdict(list)
        for table in self.evidence.tables.values():
            for row in table.rows.values():
                for label in row.labels + row.dates:
                    places[label].append((table, row))
        text = fold(self.text)
        return {
            label: rows
            for label, rows in places.items()
            if label in text and len(rows) <= PAGE // 3 and len(label) > 3 * label.isdigit()
        }

    @cached_property
    def _labels_with_digits(self) -> set[str]:
        labels = {label.replace(" ", "") for row in self.evidence.rows for label in row.labels}
        return {label for label in labels if re.search(r"\d", label)}


def _operations(quantity: Quantity) -> tuple[Operation, list[Operation]]:
    """What the words around a figure say was done to get it, and what else might have been."""
    if wording.MULTIPLE.match(quantity.after):
        return arithmetic.quotients, [arithmetic.changes]
    if not quantity.readings[0].percent:
        return arithmetic.amounts, []
    if wording.POINTS.match(quantity.after):
        return arithmetic.points, [arithmetic.sums]
    if wording.CHANGE_BEFORE.search(quantity.before) or wording.CHANGE_AFTER.match(quantity.after):
        return arithmetic.changes, [arithmetic.parts, arithmetic.points]
    return arithmetic.parts, [arithmetic.changes, arithmetic.points, arithmetic.quotients]


def _distance(quantity: Quantity, fact: Fact) -> float:
    reading = quantity.readings[0]
    values = units.renderings(fact, reading.percent, units.unit_of(quantity))
    return min((round(abs(value - reading.value), 9) for value in values), default=math.inf)


def _touches(pair: Pair, facts: list[Fact]) -> bool:
    return pair[0] in facts or pair[1] in facts


def _stands_alone(label: str, sentence: str) -> bool:
    left = "(?<![a-z0-9])" if label[0].isascii() else ""
    right = "(?![a-z0-9])" if label[-1].isascii() else ""
    return bool(re.search(left + re.escape(label) + right, sentence))


def trace(quantities: list[Quantity], tracers: Iterable[Tracer]) -> dict[Quantity, Fact | None]:
    """Each statistic with its fact, if it has one. A tracer is made only if it is needed."""
    traced: dict[Quantity, Fact] = {}
    for tracer in tracers:
        quantities = [q for q in quantities if q in traced or not tracer.is_no_statistic(q)]
        for quantity in quantities:
            if quantity not in traced and (fact := tracer.shown(quantity)):
                traced[quantity] = _as_operand(fact, quantity)
        untraced = [quantity for quantity in quantities if quantity not in traced]
        for quantity in untraced[:MAX_WORKED_OUT]:
            if fact := tracer.worked_out(quantity, traced):
                traced[quantity] = _as_operand(fact, quantity)
        if len(traced) == len(quantities):
            break
    return {quantity: traced.get(quantity) for quantity in quantities}


def _as_operand(fact: Fact, quantity: Quantity) -> Fact:
    """A percentage takes part in further arithmetic as it was written."""
    if not quantity.readings[0].percent:
        return fact
    return replace(fact, value=quantity.value, name="%", percent=True)

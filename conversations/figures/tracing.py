"""Finding the fact behind each of an answer's quantities."""

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, product

from conversations.figures import cues, units, wording
from conversations.figures.arithmetic import WIDEST
from conversations.figures.evidence import Evidence, Fact, Row, Table, fold
from conversations.figures.labels import Labels
from conversations.figures.pools import ALWAYS, Pool
from conversations.figures.quantities import Quantity
from conversations.figures.working import MAX_OPERANDS, Working

SMALL_TABLE = 10  # rows: a sentence may well speak of one that it does not name
PAGE = 100  # rows: any cell is believed, unless the sentence is about other rows
CHANCE_IF_SPARSE = 0.7  # a lone 1 covers two thirds of the range around it
CHANCE_IN_A_CROWD = 0.05
CHANCE_IN_ANOTHER_ROW = 0.005
FEW_FACTS = 30
MAX_TABLES = 4
PASSAGE = 300  # characters either side
MAX_WORKED_OUT = 150  # figures of one answer


def trace(quantities: list[Quantity], tracers: Iterable["Tracer"]) -> dict[Quantity, Fact | None]:
    """Each statistic with its fact, if it has one. A tracer is made only if it is needed."""
    traced: dict[Quantity, Fact] = {}
    for tracer in tracers:
        cut_offs = tracer.cut_offs(quantities)
        quantities = [
            q for q in quantities if q in traced or not (q in cut_offs or tracer.is_no_statistic(q))
        ]
        for quantity in quantities:
            if quantity not in traced and (fact := tracer.shown(quantity)):
                traced[quantity] = fact
        budget = MAX_WORKED_OUT
        for _pass in range(2):  # a share may come before the total that it is a share of
            untraced = [quantity for quantity in quantities if quantity not in traced][:budget]
            for quantity in untraced:
                if fact := tracer.worked_out(quantity, traced):
                    traced[quantity] = fact
            budget = (budget - len(untraced)) * any(map(traced.get, untraced))
        if len(traced) == len(quantities):
            break
    return {quantity: traced.get(quantity) for quantity in quantities}


@dataclass
class Tracer:
    """Traces the quantities of one text to one body of evidence."""

    text: str
    evidence: Evidence
    recent: bool = True  # the evidence is this turn's, not the whole session's

    def __post_init__(self) -> None:
        self._named: dict[tuple[int, int], dict[Table, list[Row]]] = {}
        self._counted: dict[Quantity, Fact] = {}
        self._pools: dict[tuple[Table, bool], Pool] = {}

    def is_no_statistic(self, quantity: Quantity) -> bool:
        """Part of a name that a tool showed ("iPhone 17"), or the query's own threshold."""
        as_limit = quantity.bound or wording.LIMIT_BEFORE.search(quantity.before)
        if as_limit and self.evidence.limits & {quantity.value, quantity.value / 100}:
            return True
        # A short id is told from a count by its row's other labels: "Ann Lee (7)".
        named = (row for rows in self._rows_named(quantity).values() for row in rows)
        return self._labels.include(quantity) or any(quantity.text in row.labels for row in named)

    def cut_offs(self, quantities: list[Quantity]) -> set[Quantity]:
        """The 30 of "two are over 30 days late", if two are. The sentence is then about those."""
        found = set()
        for _sentence, group in groupby(quantities, lambda quantity: quantity.sentence):
            together = list(group)
            for limit, table in product(together, self._tables[:MAX_TABLES]):
                for rows in _rows_beyond(limit, table):
                    named = self._rows_named(limit)
                    counts = [q for q in together if q is not limit and q.value == len(rows)]
                    if counts or (len(rows) > 1 and {*rows} == {*named.get(table, ())}):
                        named[table] = list(dict.fromkeys(rows + named.get(table, [])))
                        self._counted |= dict.fromkeys(counts[:1], Fact(len(rows), table.source))
                        found.add(limit)
                        break
        return found

    def shown(self, quantity: Quantity) -> Fact | None:
        """The closest believable match; of equals, the one that the sentence points at."""
        if quantity in self._counted:
            return self._counted[quantity]
        is_money = cues.MONEY.search(f"{quantity.text}\0{quantity.after}")
        found = (pool.find(quantity, chance) for pool, chance in self._shown_in(quantity))
        matches = (f for f in found if f and not (is_money and cues.COUNT_NAME.search(f.name)))
        return min(matches, key=lambda fact: _distance(quantity, fact), default=None)

    def worked_out(self, quantity: Quantity, traced: dict[Quantity, Fact]) -> Fact | None:
        def remoteness(other: Quantity) -> int:  # operands mostly come before their result
            return max(quantity.start - other.start, 3 * (other.start - quantity.start))

        nearest = heapq.nsmallest(MAX_OPERANDS, traced, key=remoteness)
        beside = [other for other in nearest if other.start in range(*quantity.sentence)]
        meant = {table: rows.copy() for table, rows in self._rows_named(quantity).items()}
        for table, row in filter(None, (self._places.get(id(traced[other])) for other in beside)):
            if row not in meant.setdefault(table, []):
                meant[table].append(row)
        for table in self._tables[:MAX_TABLES]:
            meant.setdefault(table, list(table.rows.values()) if table.size == 1 else [])
        around = [_as_operand(other, traced[other]) for other in nearest]
        return Working(
            quantity,
            f"{fold(quantity.heading)} {self._sentence(quantity)}",
            self.text[max(0, quantity.start - PASSAGE) : quantity.end + PASSAGE],
            [(table, rows[:MAX_OPERANDS]) for table, rows in meant.items()][:MAX_TABLES],
            [_as_operand(other, traced[other]) for other in beside],
            around + self.evidence.stated[: MAX_OPERANDS // 2],
        ).find()

    def _shown_in(self, quantity: Quantity) -> Iterator[tuple[Pool, float]]:
        named = self._rows_named(quantity)
        yield Pool(fact for rows in named.values() for row in rows for fact in row.facts), ALWAYS
        for table in self._tables if self.recent else ():
            yield self._cells(table, whole=table not in named and len(table.rows) <= PAGE), ALWAYS
            if len(table.rows) <= SMALL_TABLE:
                yield self._cells(table, whole=True), CHANCE_IN_A_CROWD
        yield self._stated, ALWAYS if self.recent else CHANCE_IF_SPARSE
        if len(self._everything.facts) <= FEW_FACTS and not named:
            yield self._everything, CHANCE_IF_SPARSE
        yield self._everything, CHANCE_IN_ANOTHER_ROW if named else CHANCE_IN_A_CROWD

    def _sentence(self, quantity: Quantity) -> str:
        return fold(self.text[slice(*quantity.sentence)])

    def _rows_named(self, quantity: Quantity) -> dict[Table, list[Row]]:
        """The rows that the quantity's sentence calls by a label."""
        if quantity.sentence not in self._named:
            self._named[quantity.sentence] = self._labels.rows_in(self._sentence(quantity))
        return self._named[quantity.sentence]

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
    def _places(self) -> dict[int, tuple[Table, Row]]:
        return {id(cell): (t, row) for t, row in self.evidence.rows for cell in row.cells.values()}

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.evidence.rows)


def _rows_beyond(limit: Quantity, table: Table) -> Iterator[list[Row]]:
    """For each column that a round limit cuts in two, the rows on the side that is meant."""
    reading = limit.readings[0]
    is_round = f"{reading.value:e}".startswith(("00000", "50000"), 2)  # 30, 250 or 4.5
    if not (limit.bound and is_round and table.complete and table.size <= PAGE):
        return

    def is_beyond(cell: Fact) -> bool:
        value = cell.value * (100 if reading.percent and abs(cell.value) <= 1 else 1)
        return (value - reading.value) * limit.bound >= 0

    for column in table.columns[:WIDEST]:
        beyond = {id(cell) for cell in column if is_beyond(cell)}
        rows = [row for row in table.rows.values() if beyond & set(map(id, row.cells.values()))]
        if 0 < len(rows) < table.size:
            yield rows


def _distance(quantity: Quantity, fact: Fact) -> float:
    reading = quantity.readings[0]
    values = units.renderings(fact, reading.percent, units.unit_of(quantity))
    return min((round(abs(value - reading.value), 9) for value in values), default=math.inf)


def _as_operand(quantity: Quantity, fact: Fact) -> Fact:
    """A percentage takes part in further arithmetic as it was written."""
    if not quantity.readings[0].percent:
        return fact
    return replace(fact, value=quantity.value, name="%", percent=True)

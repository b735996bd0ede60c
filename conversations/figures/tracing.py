"""Finding the fact behind each of an answer's quantities."""

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby, product

from conversations.figures import columns, cues, units, wording
from conversations.figures.evidence import Evidence, fold
from conversations.figures.facts import WIDEST, Fact, Row, Table
from conversations.figures.labels import Labels
from conversations.figures.pools import ALWAYS, Pool
from conversations.figures.quantities import Quantity
from conversations.figures.working import MAX_OPERANDS, Working

SMALL_TABLE = 10  # rows: a sentence may well speak of one that it does not name
PAGE = 100  # rows: any cell is believed, unless the sentence is about other rows
CHANCE_IF_SPARSE = 0.7  # a lone 1 covers two thirds of the range around it
CHANCE_IN_A_SMALL_TABLE = 0.1
CHANCE_IN_A_CROWD = 0.05
CHANCE_IN_ANOTHER_ROW = 0.005
FEW_FACTS = 30
MAX_TABLES = 4
PASSAGE = 300  # characters either side
MAX_FIGURES = 1000  # of one answer; any more are marked
# Arithmetic stops once so many results have been tried for one answer, each figure counting extra.
MAX_EFFORT = 24_000
EFFORT_OF_A_FIGURE = 50


def trace(quantities: list[Quantity], tracers: Iterable["Tracer"]) -> dict[Quantity, Fact | None]:
    """Each statistic with its fact, if it has one. A tracer is made only if it is needed."""
    traced: dict[Quantity, Fact] = {}
    quantities, excess = quantities[:MAX_FIGURES], quantities[MAX_FIGURES:]
    for tracer in tracers:
        cut_offs = tracer.cut_offs(quantities)
        quantities = [
            q for q in quantities if q in traced or not (q in cut_offs or tracer.is_no_statistic(q))
        ]
        traced |= tracer.copied([q for q in quantities if q not in traced])
        for _pass in range(2):  # a share may come before the total that it is a share of
            known = len(traced)
            for quantity in quantities:
                if quantity in traced or tracer.effort_left <= 0:
                    continue
                if fact := tracer.worked_out(quantity, traced):
                    traced[quantity] = fact
            if len(traced) == known:
                break
        if len(traced) == len(quantities):
            break
    return {quantity: traced.get(quantity) for quantity in quantities + excess}


@dataclass
class Tracer:
    """Traces the quantities of one text to one body of evidence."""

    text: str
    evidence: Evidence
    recent: bool = True  # the evidence is this turn's, not the whole session's

    def __post_init__(self) -> None:
        self._named: dict[tuple[int, int], dict[Table, list[Row]]] = {}
        self._counted: dict[Quantity, Fact] = {}
        self._by_rows: dict[tuple[Row, ...], list[tuple[Pool, float]]] = {}
        self._by_tables: dict[tuple[Table, ...], list[tuple[Pool, float]]] = {}
        self.effort_left = MAX_EFFORT if self.recent else MAX_EFFORT // 3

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

    def copied(self, quantities: list[Quantity]) -> dict[Quantity, Fact]:
        """Those that a tool or the user gave, other than one row's figure told of another."""
        found = {quantity: fact for quantity in quantities if (fact := self._shown(quantity))}
        stated = {fact.value for fact in found.values()}
        return {q: fact for q, fact in found.items() if not self._displaces(q, fact, stated)}

    def _displaces(self, quantity: Quantity, fact: Fact, stated: set[float]) -> bool:
        """Whether its clause is about another row, whose own figure the answer never gives."""
        if not fact.row or cues.COMPARISON.search(quantity.phrase):
            return False
        rows = self._rows_in_clause(quantity).get(fact.row.table, [])
        own = [cell for row in rows for cell in row.cells.values() if cell.name == fact.name]
        return len(own) == 1 and own[0].value not in stated

    def _shown(self, quantity: Quantity) -> Fact | None:
        """The closest believable match; of equals, the one that the sentence points at."""
        if quantity in self._counted:
            return self._counted[quantity]
        found = (pool.find(quantity, chance) for pool, chance in self._shown_in(quantity))
        matches = (fact for fact in found if fact and not _is_count_for_measure(quantity, fact))
        return min(matches, key=lambda fact: _distance(quantity, fact), default=None)

    def worked_out(self, quantity: Quantity, traced: dict[Quantity, Fact]) -> Fact | None:
        def remoteness(other: Quantity) -> int:  # operands mostly come before their result
            return max(quantity.start - other.start, 3 * (other.start - quantity.start))

        nearest = heapq.nsmallest(MAX_OPERANDS, traced, key=remoteness)
        around = {other: _as_operand(other, traced[other]) for other in nearest}
        beside = [around[other] for other in nearest if other.start in range(*quantity.sentence)]
        meant = self._rows_meant(quantity, beside)
        others = [table for table in self._tables[:MAX_TABLES] if table not in dict(meant)]
        if not meant and nearest and nearest[0].start < quantity.start:  # "It", "Together they"
            meant = self._rows_meant(nearest[0], [])
        meant += [(table, [*table.rows.values()] if table.size == 1 else []) for table in others]
        working = Working(
            quantity,
            f"{fold(quantity.heading)} {self._sentence(quantity)}",
            self.text[max(0, quantity.start - PASSAGE) : quantity.end + PASSAGE],
            meant[:MAX_TABLES],
            self._rows_in_clause(quantity),
            beside,
            list(around.values()),
            self.evidence.stated[: MAX_OPERANDS // 2],
        )
        fact = working.find()
        self.effort_left -= working.tried + len(traced) // 10 + EFFORT_OF_A_FIGURE
        return fact

    def _rows_meant(self, quantity: Quantity, beside: list[Fact]) -> list[tuple[Table, list[Row]]]:
        """Those that its sentence names, and those from which the figures beside it come."""
        meant = {table: rows.copy() for table, rows in self._rows_named(quantity).items()}
        operands = (fact for made in beside if len(made.operands) < 3 for fact in made.operands)
        for row in (fact.row for fact in (*beside, *operands)):
            if row and row.facts and row not in meant.setdefault(row.table, []):
                meant[row.table].append(row)
        return [(table, rows[:MAX_OPERANDS]) for table, rows in meant.items()]

    def _shown_in(self, quantity: Quantity) -> list[tuple[Pool, float]]:
        """Where its figure may have been copied from, and the chance that each match may bear."""
        named = self._rows_named(quantity)
        rows = tuple(row for rows in named.values() for row in rows)
        if rows not in self._by_rows:
            is_sparse = len(self._everything.facts) <= FEW_FACTS and not named
            anywhere = CHANCE_IN_ANOTHER_ROW if named else CHANCE_IN_A_CROWD
            latest = tuple(table for table in self._tables[:MAX_TABLES] if table in named)
            self._by_rows[rows] = [
                (Pool(fact for row in rows for fact in row.facts), ALWAYS),
                *(self._in_tables(latest) if self.recent else ()),
                (self._stated, ALWAYS if self.recent else CHANCE_IF_SPARSE),
                (self._everything, CHANCE_IF_SPARSE if is_sparse else anywhere),
            ]
        return self._by_rows[rows]

    def _in_tables(self, named: tuple[Table, ...]) -> list[tuple[Pool, float]]:
        """Any cell of a page; but only the extremes of a table whose other rows are `named`."""
        if named not in self._by_tables:
            tables = self._tables
            cells = (t.extremes if t in named or len(t.rows) > PAGE else t.facts for t in tables)
            small = [table for table in named if len(table.rows) <= SMALL_TABLE]
            self._by_tables[named] = [
                (Pool(chain(*cells)), ALWAYS),
                *((Pool(table.facts), CHANCE_IN_A_SMALL_TABLE) for table in small),
            ]
        return self._by_tables[named]

    def _sentence(self, quantity: Quantity) -> str:
        return fold(self.text[slice(*quantity.sentence)])

    def _rows_named(self, quantity: Quantity) -> dict[Table, list[Row]]:
        """The rows that the quantity's sentence calls by a label."""
        if quantity.sentence not in self._named:
            self._named[quantity.sentence] = self._labels.rows_in(self._sentence(quantity))
        return self._named[quantity.sentence]

    def _rows_in_clause(self, quantity: Quantity) -> dict[Table, list[Row]]:
        return self._rows_named(quantity) and self._labels.rows_in(fold(quantity.phrase))

    @cached_property
    def _tables(self) -> list[Table]:
        return [table for table in self.evidence.tables.values() if table.facts]

    @cached_property
    def _stated(self) -> Pool:
        return Pool(self.evidence.stated)

    @cached_property
    def _everything(self) -> Pool:
        return Pool(self.evidence.facts)

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.evidence.tables.values())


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
        rows = [cell.row for cell in column if cell.row and is_beyond(cell)]
        if 0 < len(rows) < table.size:
            yield rows


def _is_count_for_measure(quantity: Quantity, fact: Fact) -> bool:
    return quantity.is_measure and not fact.percent and bool(columns.COUNT.search(fact.name))


def _distance(quantity: Quantity, fact: Fact) -> float:
    reading = quantity.readings[0]
    values = units.renderings(fact, reading.percent, quantity.unit)
    return min((round(abs(value - reading.value), 9) for value in values), default=math.inf)


def _as_operand(quantity: Quantity, fact: Fact) -> Fact:
    """A percentage takes part in further arithmetic as it was written."""
    if not quantity.readings[0].percent:
        return fact
    return replace(fact, value=quantity.value / 100, name=fact.name.strip("%"), percent=False)

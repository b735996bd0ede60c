"""The sums, differences and ratios that a reader would expect an answer to work out.

Arithmetic that means nothing is never tried, since each result is a chance for a wrong figure.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, pairwise

from conversations.figures import columns
from conversations.figures.facts import LONGEST_RUN, WIDEST, Fact, Row, Table, total

Pair = tuple[Fact, Fact]
Operation = Callable[[Fact, Fact], Iterator[Fact]]  # of the smaller and the larger

# Operations


def part(a: Fact, b: Fact) -> Iterator[Fact]:
    if not a.is_rate and not b.is_rate:
        yield _made(a.amount / b.amount, "{} / {}", a, b)


def remainder(a: Fact, b: Fact) -> Iterator[Fact]:
    if not a.is_rate and not b.is_rate:
        yield _made(1 - a.amount / b.amount, "1 - {} / {}", a, b)


def rise(a: Fact, b: Fact) -> Iterator[Fact]:
    if _comparable(a, b):
        yield _made(b.amount / a.amount - 1, "{} / {} - 1", b, a)


def fall(a: Fact, b: Fact) -> Iterator[Fact]:
    if _comparable(a, b):
        yield _made(1 - a.amount / b.amount, "1 - {} / {}", a, b)


def multiple(a: Fact, b: Fact) -> Iterator[Fact]:
    if a.is_rate == b.is_rate:
        yield _made(b.amount / a.amount, "{} / {}", b, a)


def difference(a: Fact, b: Fact) -> Iterator[Fact]:
    if _comparable(a, b):
        yield _like(a, b, _made(b.amount - a.amount, "{} - {}", b, a))


def addition(a: Fact, b: Fact) -> Iterator[Fact]:
    if _comparable(a, b) and not columns.hold_averages(a.name + b.name):
        yield _like(a, b, _made(b.amount + a.amount, "{} + {}", b, a))


def quotient(a: Fact, b: Fact) -> Iterator[Fact]:
    """So much of one thing for each of another."""
    if _unlike(a, b):
        for top, bottom in (b, a), (a, b):
            if not columns.hold_averages(top.name):
                yield _made(top.amount / bottom.amount, "{} / {}", top, bottom)


def product(a: Fact, b: Fact) -> Iterator[Fact]:
    if _unlike(a, b):
        yield _made(a.amount * b.amount, "{} × {}", b, a)


def adjustment(rate: Fact, whole: Fact) -> Iterator[Fact]:
    """An amount with a rate taken off or put on."""
    if rate.is_rate and not whole.is_rate:
        yield _made(whole.amount * (1 - rate.amount), "{} × (1 - {})", whole, rate)
        yield _made(whole.amount * (1 + rate.amount), "{} × (1 + {})", whole, rate)


def apply(operations: Sequence[Operation], pairs: Iterable[Pair]) -> Iterator[Fact]:
    return (fact for a, b in pairs for operation in operations for fact in operation(a, b))


# Summaries


def rests(facts: Iterable[Fact]) -> Iterator[Fact]:
    return (_made(1 - fact.amount, "100% - {}", fact) for fact in facts if fact.is_rate)


def rescaled(facts: Sequence[Fact], factors: Iterable[float]) -> Iterator[Fact]:
    for factor in factors:
        form = f"{{}} × {factor:g}" if factor > 1 else f"{{}} / {1 / factor:g}"
        yield from (_made(fact.value * factor, form, fact) for fact in facts)


def additive(totals: Iterable[Fact]) -> Iterator[Fact]:
    return (whole for whole in totals if not columns.hold_averages(whole.name))


def averages(totals: Iterable[Fact]) -> Iterator[Fact]:
    for whole in totals:
        count = len(whole.operands)
        form = f"{{}} / {count}"
        yield Fact(whole.value / count, whole.source, whole.name, whole.percent, form, [whole])


def row_totals(rows: Iterable[Row]) -> Iterator[Fact]:
    """Three or more cells together, as when each column counts one category."""
    for row in rows:
        for decimal in (False, True):
            run = [cell for cell in cells_of([row]) if cell.percent == decimal]
            if len(run) > 2 and (whole := total(run, row)).value != 2 * max(c.value for c in run):
                yield whole


def balances(rows: Iterable[Row]) -> Iterator[Fact]:
    """What there was, plus what came in, less what went out; or a sum less two deductions."""
    for row in rows:
        for a, b, c in combinations(cells_of([row]), 3):
            yield _made(a.value + b.value - c.value, "{} + {} - {}", a, b, c)
            yield _made(a.value - b.value - c.value, "{} - {} - {}", a, b, c)


# Pairs


def related(pairs: Iterable[Pair]) -> list[Pair]:
    """Smaller first, and without those that share neither a row nor a column of their table."""
    return [
        (a, b) if abs(a.amount) < abs(b.amount) else (b, a)
        for a, b in pairs
        if a.name == b.name or a.row is b.row or not (a.row and b.row) or a.row.table != b.row.table
        if a.value and b.value and not math.isclose(a.amount, b.amount)
    ]


def cells_of(rows: Iterable[Row]) -> list[Fact]:
    """For a row of nothing but text, the numbers in that."""
    return [fact for row in rows for fact in ([*row.cells.values()] or row.mentions)[:WIDEST]]


def across(rows: Iterable[Row]) -> Iterator[Pair]:
    return (pair for row in rows for pair in combinations(cells_of([row]), 2))


def down(table: Table) -> Iterator[Pair]:
    return (pair for column in table.columns[:WIDEST] for pair in pairwise(column))


def in_other_rows(a: Fact, b: Fact) -> Iterator[Pair]:
    """The same two columns, of each row of a short table."""
    if a.row and a.row is b.row and len(a.row.table.rows) <= LONGEST_RUN:
        for row in a.row.table.rows.values():
            cells = {cell.name: cell for cell in row.cells.values()}
            if a.name in cells and b.name in cells:
                yield cells[a.name], cells[b.name]


def spans(table: Table) -> Iterator[Pair]:
    """Each column's first with its last, and its least with its greatest."""
    for whole in table.totals:
        ranked = sorted(whole.operands, key=lambda fact: fact.value)
        yield from ((cells[0], cells[-1]) for cells in (whole.operands, ranked))


def alike(facts: Iterable[Fact], others: Sequence[Fact]) -> Iterator[Pair]:
    return ((a, b) for a in facts for b in others if a.name == b.name)


def _comparable(a: Fact, b: Fact) -> bool:
    """Revenue less the number of orders means nothing, and looks like a slip in the revenue."""
    if a.name == b.name != "":
        return True
    is_mixed = a.name and b.name and a.percent != b.percent  # a count and a sum of money
    return a.is_rate == b.is_rate and abs(b.amount) < (20 if is_mixed else 100) * abs(a.amount)


def _unlike(a: Fact, b: Fact) -> bool:
    """Cells of one column are other measures too, if they are of another size."""
    return a.value != 1 and (a.name != b.name or not a.name or b.value > 20 * a.value)


def _like(a: Fact, b: Fact, made: Fact) -> Fact:
    """A sum or difference keeps the unit of its terms."""
    if not a.is_percentage and not b.is_percentage:
        made.percent = a.percent and b.percent
        made.name = a.name if a.name == b.name else ""
    return made


def _made(value: float, form: str, *operands: Fact) -> Fact:
    first, last = operands[0], operands[-1]
    row = first.row if first.row is last.row else None
    return Fact(value, first.source or last.source, "", False, form, operands, row)

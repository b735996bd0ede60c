"""The sums, differences and ratios that a reader would expect an answer to work out."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from conversations.figures import cues
from conversations.figures.evidence import Fact, Row, Table

WIDEST = 8  # columns
LONGEST_RUN = 10

Pair = tuple[Fact, Fact]

# Operations on pairs


def parts(pairs: Iterable[Pair]) -> Iterator[Fact]:
    """The smaller as a share of the larger."""
    for part, whole in _ascending(pairs):
        if not _is_rate(part) and not _is_rate(whole):
            yield _made(part.value / whole.value, "{} / {}", part, whole)


def remainders(pairs: Iterable[Pair]) -> Iterator[Fact]:
    """The share that the smaller leaves of the larger."""
    return (replace(p, value=1 - p.value, formula=f"1 - {p.formula}") for p in parts(pairs))


def rises(pairs: Iterable[Pair]) -> Iterator[Fact]:
    for a, b in _comparable(pairs):
        yield _made(b.value / a.value - 1, "{} / {} - 1", b, a)


def falls(pairs: Iterable[Pair]) -> Iterator[Fact]:
    for a, b in _comparable(pairs):
        yield _made(1 - a.value / b.value, "1 - {} / {}", a, b)


def differences(pairs: Iterable[Pair]) -> Iterator[Fact]:
    for a, b in _comparable(pairs):
        yield _like(a, b, _made(b.value - a.value, "{} - {}", b, a))


def sums(pairs: Iterable[Pair]) -> Iterator[Fact]:
    for a, b in _comparable(pairs):
        yield _like(a, b, _made(b.value + a.value, "{} + {}", b, a))


def multiples(pairs: Iterable[Pair]) -> Iterator[Fact]:
    return (_made(b.value / a.value, "{} / {}", b, a) for a, b in _ascending(pairs))


def quotients(pairs: Iterable[Pair]) -> Iterator[Fact]:
    """So much of one thing for each of another."""
    for a, b in _unlike(pairs):
        yield _made(_fraction(b) / _fraction(a), "{} / {}", b, a)
        yield _made(_fraction(a) / _fraction(b), "{} / {}", a, b)


def products(pairs: Iterable[Pair]) -> Iterator[Fact]:
    return (_made(_fraction(a) * _fraction(b), "{} × {}", b, a) for a, b in _unlike(pairs))


def adjusted(pairs: Iterable[Pair]) -> Iterator[Fact]:
    """An amount with a rate taken off or put on."""
    for rate, amount in _ascending(pairs):
        if _is_rate(rate) and not _is_rate(amount):
            yield _made(amount.value * (1 - _fraction(rate)), "{} × (1 - {})", amount, rate)
            yield _made(amount.value * (1 + _fraction(rate)), "{} × (1 + {})", amount, rate)


def rests(facts: Iterable[Fact]) -> Iterator[Fact]:
    return (_made(1 - _fraction(fact), "100% - {}", fact) for fact in filter(_is_rate, facts))


def rescaled(facts: Iterable[Fact], factors: Iterable[float]) -> Iterator[Fact]:
    for fact, factor in ((fact, factor) for factor in factors for fact in facts):
        form = f"{{}} × {factor:g}" if factor > 1 else f"{{}} / {1 / factor:g}"
        yield _made(fact.value * factor, form, fact)


# Summaries of a table


def total(facts: Sequence[Fact]) -> Fact:
    first = facts[0]
    formula = " + ".join(map(_number, facts[:LONGEST_RUN])) + " + …" * (len(facts) > LONGEST_RUN)
    source = first.source and first.source | {"row": None}
    return replace(first, value=sum(fact.value for fact in facts), source=source, formula=formula)


def average(facts: Sequence[Fact]) -> Fact:
    whole = total(facts)
    return replace(
        whole, value=whole.value / len(facts), formula=f"{_number(whole)} / {len(facts)}"
    )


def whole_columns(table: Table) -> list[list[Fact]]:
    """Only where every row was shown: the sum of a preview is no total."""
    return table.columns[:WIDEST] if table.complete and table.size > 1 else []


def part_columns(rows: Sequence[Row]) -> list[list[Fact]]:
    return [column for column in Table(dict(enumerate(rows))).columns[:WIDEST] if len(column) > 1]


def totals(table: Table) -> list[Fact]:
    return list(map(total, whole_columns(table)))


def subtotals(rows: Sequence[Row]) -> list[Fact]:
    return list(map(total, part_columns(rows)))


def leading_runs(table: Table) -> Iterator[list[Fact]]:
    """Each column's first two cells, its first three, and so on; and likewise from the end."""
    for column in table.columns[:WIDEST]:
        for cells in (column, column[::-1]) if table.complete else (column,):
            longest = min(LONGEST_RUN, len(cells), table.size - 1)
            yield from (cells[:count] for count in range(2, longest + 1))


def row_totals(rows: Iterable[Row]) -> Iterator[Fact]:
    """Three or more cells together, as when each column counts one category."""
    for row in rows:
        cells = list(row.cells.values())[:WIDEST]
        for decimal in (False, True):
            run = [cell for cell in cells if cell.percent == decimal]
            if len(run) > 2 and (whole := total(run)).value != 2 * max(c.value for c in run):
                yield whole


def balances(rows: Iterable[Row]) -> Iterator[Fact]:
    """What there was, plus what came in, less what went out; or a sum less two deductions."""
    for row in rows:
        for a, b, c in combinations(list(row.cells.values())[:WIDEST], 3):
            yield _made(a.value + b.value - c.value, "{} + {} - {}", a, b, c)
            yield _made(a.value - b.value - c.value, "{} - {} - {}", a, b, c)


def group_sizes(table: Table) -> dict[str, int]:
    """How many rows carry each label."""
    rows = table.rows.values() if table.complete else []
    return Counter(label for row in rows for label in set(row.labels))


# Pairs of a table's cells


def across(rows: Iterable[Row]) -> Iterator[Pair]:
    for row in rows:
        yield from combinations(list(row.cells.values())[:WIDEST], 2)


def down(table: Table) -> Iterator[Pair]:
    return (pair for column in table.columns[:WIDEST] for pair in pairwise(column))


def within_columns(table: Table) -> Iterator[Pair]:
    """Without the column's name, since each row may hold another measure."""
    for column in table.columns[:WIDEST]:
        yield from combinations([replace(cell, name="") for cell in column], 2)


def spans(table: Table) -> Iterator[Pair]:
    """Each column's first with its last, and its least with its greatest."""
    for column in whole_columns(table):
        ranked = sorted(column, key=lambda fact: fact.value)
        yield from ((cells[0], cells[-1]) for cells in (column, ranked) if len(cells) > 1)


def alike(facts: Iterable[Fact], others: Sequence[Fact]) -> Iterator[Pair]:
    return ((a, b) for a in facts for b in others if a.name == b.name and a is not b)


def _ascending(pairs: Iterable[Pair]) -> Iterator[Pair]:
    for a, b in pairs:
        if a.value and b.value and not math.isclose(_fraction(a), _fraction(b)):
            yield (a, b) if abs(a.value) < abs(b.value) else (b, a)


def _comparable(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Revenue less the number of orders means nothing, and looks like a slip in the revenue."""
    for a, b in _ascending(pairs):
        similar = _is_rate(a) == _is_rate(b) and abs(b.value) < 100 * abs(a.value)
        mixed = a.name and b.name and a.percent != b.percent and abs(b.value) > 20 * abs(a.value)
        if (a.name and a.name == b.name) or (similar and not mixed):
            yield a, b


def _unlike(pairs: Iterable[Pair]) -> Iterator[Pair]:
    return (
        (a, b) for a, b in _ascending(pairs) if a.value != 1 and (a.name != b.name or not a.name)
    )


def _like(a: Fact, b: Fact, made: Fact) -> Fact:
    return replace(made, name=a.name if a.name == b.name else "", percent=a.percent and b.percent)


def _fraction(fact: Fact) -> float:
    return fact.value / 100 if _is_percentage(fact) else fact.value


def _is_rate(fact: Fact) -> bool:
    return _is_percentage(fact) or 0 < abs(fact.value) < 1


def _is_percentage(fact: Fact) -> bool:
    return fact.name == "%" or (
        1 < fact.value <= 100 and bool(cues.PERCENTAGE_NAME.search(fact.name))
    )


def _made(value: float, form: str, *operands: Fact) -> Fact:
    source = next((fact.source for fact in operands if fact.source), None)
    return Fact(value, source, formula=form.format(*map(_number, operands)))


def _number(fact: Fact) -> str:
    return f"{fact.value:.12g}" + "%" * _is_percentage(fact)

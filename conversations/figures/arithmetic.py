"""The sums, differences and ratios that a reader would expect an answer to work out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, combinations, pairwise

from conversations.figures.evidence import Fact, Row, Table

WIDEST = 8  # columns
LONGEST_RUN = 10

Pair = tuple[Fact, Fact]


def parts(pairs: Iterable[Pair]) -> Iterator[Fact]:
    """The smaller as a share of the larger."""
    for pair in pairs:
        part, whole = sorted(pair, key=lambda fact: abs(fact.value))
        if whole.value and not _is_rate(part) and not _is_rate(whole):
            yield _made(part.value / whole.value, "{} / {}", part, whole)


def changes(pairs: Iterable[Pair]) -> Iterator[Fact]:
    for a, b in _both_ways(pairs):
        if _is_rate(a) == _is_rate(b):
            yield _made(a.value / b.value - 1, "{} / {} - 1", a, b)


def points(pairs: Iterable[Pair]) -> Iterator[Fact]:
    """The gap between two rates, or both together."""
    for a, b in pairs:
        if (a.percent and b.percent) or (_is_rate(a) and _is_rate(b)):
            yield from (replace(fact, percent=True) for fact in sums([(a, b)]))


def rests(facts: Iterable[Fact]) -> Iterator[Fact]:
    for fact in filter(_is_rate, facts):
        yield _made(1 - _fraction(fact), "100% - {}", fact)


def quotients(pairs: Iterable[Pair]) -> Iterator[Fact]:
    return (_made(a.value / b.value, "{} / {}", a, b) for a, b in _both_ways(pairs))


def sums(pairs: Iterable[Pair]) -> Iterator[Fact]:
    for a, b in pairs:
        small, large = sorted((abs(a.value), abs(b.value)))
        # Revenue less the number of orders means nothing, and looks like a slip in the revenue.
        same = a.name and a.name == b.name
        if small and _is_rate(a) == _is_rate(b) and large < small * (10_000 if same else 100):
            for value, form in ((a.value - b.value, "{} - {}"), (a.value + b.value, "{} + {}")):
                yield replace(_made(value, form, a, b), name=a.name if same else "")


def amounts(pairs: Iterable[Pair]) -> Iterator[Fact]:
    """What any plain figure may be. Two cells of one column are not multiplied or divided."""
    for a, b in pairs:
        yield from sums([(a, b)])
        if _is_rate(a) != _is_rate(b):
            rate, base = (a, b) if _is_rate(a) else (b, a)
            yield _made(base.value * _fraction(rate), "{} × {}", base, rate)
        elif (a.name != b.name or not a.name) and 1 not in (a.value, b.value):
            yield _made(a.value * b.value, "{} × {}", a, b)
            yield from quotients([(a, b)])


def total(facts: Sequence[Fact]) -> Fact:
    first = facts[0]
    source = first.source and first.source | {"row": None}
    formula = " + ".join(_number(fact) for fact in facts[:LONGEST_RUN])
    formula += " + …" * (len(facts) > LONGEST_RUN)
    return Fact(sum(fact.value for fact in facts), source, first.name, first.percent, formula)


def totals(table: Table) -> list[Fact]:
    """Only where every row was shown: the sum of a preview is no total."""
    if not table.complete or table.size < 2:
        return []
    return [total(column) for column in table.columns[:WIDEST]]


def averages(table: Table) -> Iterator[Fact]:
    for whole, column in zip(totals(table), table.columns, strict=False):
        yield _made(
            whole.value / len(column), f"{{}} / {len(column)}", whole, percent=whole.percent
        )


def subtotals(rows: Sequence[Row]) -> list[Fact]:
    if len(rows) < 2:
        return []
    return [total(c) for c in Table(dict(enumerate(rows))).columns[:WIDEST] if len(c) > 1]


def leading_totals(table: Table) -> Iterator[Fact]:
    """The first two rows together, the first three, and so on; and likewise from the end."""
    for column in table.columns[:WIDEST]:
        for cells in (column, column[::-1]) if table.complete else (column,):
            runs = accumulate([cell] for cell in cells[: min(LONGEST_RUN, table.size - 1)])
            yield from (total(run) for run in runs if len(run) > 1)


def row_totals(rows: Iterable[Row]) -> Iterator[Fact]:
    """Three or more neighbouring cells together, as when each column counts one category."""
    for row in rows:
        cells = list(row.cells.values())[:WIDEST]
        for run in (cells, cells[1:], cells[:-1]):
            if len(run) > 2 and len({cell.percent for cell in run}) == 1:
                yield total(run)


def group_sizes(table: Table) -> Iterator[tuple[str, Fact]]:
    """How many rows carry each label that repeats."""
    if table.complete and table.columns:
        source = total(table.columns[0]).source
        counts = Counter(label for row in table.rows.values() for label in set(row.labels))
        yield from ((label, Fact(n, source)) for label, n in counts.items() if n > 1)


def across(rows: Iterable[Row]) -> Iterator[Pair]:
    for row in rows:
        yield from combinations(list(row.cells.values())[:WIDEST], 2)


def down(table: Table) -> Iterator[Pair]:
    return (pair for column in table.columns[:WIDEST] for pair in pairwise(column))


def spans(table: Table) -> Iterator[Pair]:
    """Each column's first with its last, and its least with its greatest."""
    for column in table.columns[:WIDEST] if table.complete else ():
        ranked = sorted(column, key=lambda fact: fact.value)
        yield from ((cells[0], cells[-1]) for cells in (column, ranked) if len(cells) > 1)


def alike(facts: Iterable[Fact], others: Sequence[Fact]) -> Iterator[Pair]:
    return ((a, b) for a in facts for b in others if a.name == b.name and a is not b)


def _both_ways(pairs: Iterable[Pair]) -> Iterator[Pair]:
    return (ordered for a, b in pairs if a.value and b.value for ordered in ((a, b), (b, a)))


def _fraction(rate: Fact) -> float:
    return rate.value / 100 if rate.name == "%" else rate.value


def _is_rate(fact: Fact) -> bool:
    return fact.name == "%" or 0 < abs(fact.value) < 1


def _made(value: float, form: str, *operands: Fact, percent: bool = False) -> Fact:
    source = next((fact.source for fact in operands if fact.source), None)
    return Fact(value, source, percent=percent, formula=form.format(*map(_number, operands)))


def _number(fact: Fact) -> str:
    return f"{fact.value:.12g}" + "%" * (fact.name == "%")

"""The sums of a result's amounts, so that the model need not add up a column in its head."""

import re
from decimal import Decimal
from typing import Any

from tools.common.values import leaves
from tools.results import cells, total_rows
from tools.results.adding_up import says_total
from tools.results.models import Column, Result
from tools.results.store import iter_rows

FEWEST_ROWS, MOST_ROWS = 6, 20_000
MOST_SUMS = 6

# Only a name that says so makes a sum mean something: prices, rates and ids add up to nothing.
ADDS_UP = re.compile(
    r"(?:^|[\W_])(?:amount|amt|total|sum|gmv|sales|revenue|turnover|qty|quantity|count|cnt|n"
    r"|orders|units|sold|cost|profit|refunds?|refunded|paid|fees?|spend|spent|tax|tickets)"
    r"(?:$|[\W_])|[金售易款]额|数量|[销单]量|[单件笔]数|收入|成本|利润|费用|合计"
)
DOES_NOT = re.compile(
    r"(?:^|[\W_])(?:id|no|code|rank|year|avg|average|mean|median|min|max|unit|per|rate|ratio|pct"
    r"|percent|share|margin|growth|change|cum\w*|running|ytd|grand|distinct|unique|at|days|hours)"
    r"(?:$|[\W_])|[%率比均]|累计|排名|最[大小高低]|单位"
)
# Such a query's rows may hold totals of their own, or count one thing in several rows.
OVERLAPS = re.compile(r"\b(?:rollup|cube|grouping|union|over)\b", re.IGNORECASE)
CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


def sums(result: Result) -> dict[str, Any]:
    """By column, over every row: what the citation sum(r1.column) gives."""
    if result.truncated or not FEWEST_ROWS <= result.row_count <= MOST_ROWS:
        return {}
    if OVERLAPS.search(" ".join(leaves([result.query.get("sql"), result.written]))):
        return {}
    if total_rows.SUSPECTED in result.query and total_rows.find(result):
        return {}
    names = [column.name for column in result.columns]
    chosen = [at for at, c in enumerate(result.columns) if _adds_up(c) and names.count(c.name) == 1]
    labels = [at for at, column in enumerate(result.columns) if column.type == "text"]
    amounts: dict[int, list[Decimal]] = {at: [] for at in chosen[:MOST_SUMS]}
    for row in iter_rows(result) if amounts else ():
        if any(says_total(row[at]) for at in labels):
            return {}
        for at, found in amounts.items():
            if (cell := row[at]) is not None:  # a float without its noise, as formulas read it
                found.append(Decimal(f"{cell:.15g}" if isinstance(cell, float) else cell))
    finite = {at: found for at, found in amounts.items() if all(map(Decimal.is_finite, found))}
    if any(map(_holds_its_total, finite.values())):
        return {}
    return {names[at]: _written(sum(found, Decimal(0))) for at, found in finite.items()}


def _holds_its_total(amounts: list[Decimal]) -> bool:
    """In its first or last row, under any label."""
    total = sum(amounts)
    return bool(total) and total in (2 * amounts[0], 2 * amounts[-1])


def _adds_up(column: Column) -> bool:
    words = CAMEL.sub("_", column.name).lower()
    is_data = column.numeric and not (column.private or column.constant)
    return is_data and bool(ADDS_UP.search(words)) and not DOES_NOT.search(words)


def _written(total: Decimal) -> int | str:
    return (
        int(total)
        if total == int(total) and abs(total) <= cells.MAX_EXACT_INTEGER
        else f"{total:f}"
    )

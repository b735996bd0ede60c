"""Whether a query's rows answer a question as the gold query's do."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from tools.common.values import to_json
from tools.results.models import Result
from tools.results.store import iter_rows

Table = list[list[str]]  # by column

DECIMALS = 4
MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[T ]00:00:00(?:Z|[+-]\d\d:\d\d)?$")


def table_of(result: Result) -> Table:
    table: Table = [[] for _ in result.columns]
    for row in iter_rows(result):
        for cells, column, value in zip(table, result.columns, row, strict=True):
            cells.append(_comparable(value, column.numeric))
    return table


def _comparable(value: Any, numeric: bool) -> str:
    if numeric and value is not None:
        return f"{Decimal(str(value)):z.{DECIMALS}f}"
    return to_json(MIDNIGHT.sub("", value) if isinstance(value, str) else value)


def matches(gold: Table, given: Table, *, ordered: bool) -> bool:
    """The same rows, whatever the columns' names and order. Extra columns do no harm."""

    def rows(columns: Table) -> Any:
        return (list if ordered else Counter)(zip(*columns, strict=True))

    def extend(chosen: list[int]) -> Iterator[bool]:
        if len(chosen) == len(gold):
            yield True
            return
        wanted, tried = rows(gold[: len(chosen) + 1]), []
        for index, column in enumerate(given):
            if index not in chosen and column not in tried:
                tried.append(column)
                if rows([*(given[at] for at in chosen), column]) == wanted:
                    yield from extend([*chosen, index])

    return any(extend([]))

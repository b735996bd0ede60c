"""What all the rows hold, where a query's meaning turns on it. Samples miss the rare and new."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, cast

from sqlglot import exp

from tools.connectors.sql import inner_times, numerals
from tools.connectors.sql.engines.base import Row
from tools.connectors.sql.guard import keys, parameters, syntax, tables
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.inputs import Input
from tools.connectors.sql.guard.scopes import Field, quoted
from tools.connectors.sql.guard.times.kinds import is_fixed
from tools.connectors.sql.models import Numerals

Probe = Callable[[str], list[Row] | None]  # a query of ours; None if the source did not answer

MOST_VALUES = 20_000
LONGEST_NUMBER = 60
DAY = "____-__-___"  # for LIKE, with the space or T that follows it


class Census:
    """A `value` is a mention of the field, or what takes a key out of its JSON."""

    def __init__(self, bound: Binder, probe: Probe, values: Mapping[str, parameters.Value]) -> None:
        self.dialect, self.probe, self.values = bound.catalog.dialect, probe, values
        self.only_sampled: list[str] = []  # the columns whose numerals could not be confirmed
        keeps = self.dialect == "sqlite"
        self.stored_numerals = cache(lambda f: numerals.by_key(_cells(f), keeps_numbers=keeps))
        self.stored_times = cache(lambda f: inner_times.by_key(_cells(f)))

    def numerals_of(self, field: Field, value: exp.Expr | None = None, key: str = "") -> str:
        assert field.column and field.use
        column = field.column
        if isinstance(field.use.readable, Input):
            return self.stored_numerals(field).get(key, "")
        sampled = column.inner_numerals.get(key) if value else column.numerals
        if sampled == Numerals.FORMATTED or not (sampled or value):
            return str(sampled)
        if (judged := self._numerals(field, value, sampled or "")) is not None:
            return judged
        if sampled != "" and not column.reviewed:
            self.only_sampled.append(field.name)
        return sampled or ""

    def _numerals(self, field: Field, value: exp.Expr | None, sampled: str) -> str | None:
        if not (rows := self._rows(field, value)):
            return None
        counted = (
            f"SELECT v, count(*) AS n FROM {rows} WHERE length(v) < {LONGEST_NUMBER} GROUP BY v"
        )
        point = "strpos" if self.dialect == "postgres" else "instr"
        number = keys.number_or(self.dialect, "NULL", decimals="+").replace("{0}", "v")
        form = f"length(v), substr(v, 1, 1), {point}(v, '.'), ({number}) IS NULL"
        forms = self.probe(f"SELECT min(v), max(v), sum(n) FROM ({counted}) c GROUP BY {form}")
        if forms is None:
            return None
        is_all = bool(field.column and field.column.type.endswith("(1)"))
        judged = numerals.revised(sampled, forms, is_all=is_all)
        if judged == Numerals.PLAIN and sampled != judged and numerals.may_be_a_tree(forms):
            if (codes := self.probe(f"{counted} LIMIT {MOST_VALUES}")) is None:
                return None
            every_form = [*forms, *((code, code, 0) for code, _count in codes)]
            return numerals.revised(sampled, every_form, is_all=is_all)
        return judged

    def times_in(self, field: Field, value: exp.Expr, key: str) -> str:
        """One of the kinds in `inner_times`, or nothing if it holds no times."""
        assert field.column and field.use
        if isinstance(field.use.readable, Input):  # noted, as DuckDB could not convert them
            kind = self.stored_times(field).get(key, "")
            return inner_times.MIXED if kind == inner_times.ZONED else kind
        sampled = str(field.column.inner_times.get(key, ""))
        if sampled == inner_times.DEEPER:
            return sampled
        if (found := self._times(field, value)) is None:
            was_seen = key in field.column.inner_numerals or field.column.reviewed
            return sampled or ("" if was_seen else inner_times.MIXED)
        further_in = inner_times.DEEPER if None in found else ""
        return inner_times.kind_of(filter(None, found)) or sampled or further_in

    def _times(self, field: Field, value: exp.Expr) -> list[str | None] | None:
        """A time of each form, and None among them if some are further in."""
        if not (rows := self._rows(field, value)):
            return None
        text = "CAST(v AS CHAR)" if self.dialect == "mysql" else "CAST(v AS text)"
        timed = f"""SELECT CASE WHEN {text} LIKE '{DAY}__:__%' THEN {text} END AS t FROM {rows}
            WHERE {text} LIKE '{DAY}__:__%' OR {text} LIKE '%"{DAY}__:__%'"""
        form = f"length(t), t LIKE '%Z', t LIKE '{DAY}00:00%', t LIKE '{DAY}00:00:00%'"
        found = self.probe(f"SELECT max(t) FROM ({timed}) c GROUP BY {form}")
        return None if found is None else [time for (time,) in found]

    def _rows(self, field: Field, value: exp.Expr | None) -> str:
        """Only the user's, as a refusal must tell nothing of others'. Empty if the key varies."""
        assert field.use
        read: exp.Expr = exp.Column(this=quoted(field.name))
        if value:
            column, read = read, exp.Paren(this=value.copy())
            cast(exp.Expr, read.find(exp.Column)).replace(mark := exp.Null())
            if not is_fixed(read):
                return ""
            mark.replace(column)
        table = ".".join(quoted(part).sql(self.dialect) for part in field.use.readable.table.path)
        rules = " AND ".join(tables.row_conditions(field.use, self.dialect, self.values)) or "1 = 1"
        return f"(SELECT {syntax.generate(read, self.dialect)} AS v FROM {table} WHERE {rules}) r"


def _cells(field: Field) -> Iterator[Any]:
    assert field.use and isinstance(field.use.readable, Input)
    return field.use.readable.cells(field.name)

"""Replacing each table with a subquery of just the columns used and the rows granted.

The server itself then knows of nothing else, whatever the checks before this may have missed.
"""

import re
from collections.abc import Iterator, Mapping
from secrets import token_hex

from sqlglot import exp

from tools.common.errors import ToolError
from tools.connectors.sql.guard import parameters, syntax
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.inputs import Input
from tools.connectors.sql.guard.scopes import TableUse, quoted
from tools.connectors.sql.guard.times.kinds import is_fixed

# Without one, the planner may try the query's conditions on withheld rows, and fail tellingly.
FENCE = {"postgres": "OFFSET 0", "mysql": f"LIMIT {2**64 - 1}", "sqlite": "LIMIT -1 OFFSET 0"}
INDEXES_SUBQUERIES = ("mysql", "sqlite")  # which they do only behind a fence
UNGROUPABLE = re.compile(r"(json|xml|point|line|lseg|box|path|polygon|circle)\b")


def restrict(bound: Binder, values: Mapping[str, parameters.Value]) -> dict[str, TableUse]:
    """A result's rows are too many for the tree. Returns the marks that stand for each."""
    marks = {}
    for use in bound.uses:
        if isinstance(use.readable, Input):
            marks[select := f"rows_{token_hex(16)}"] = use
        else:
            select = _subquery(use, bound, values)
        if bound.catalog.dialect == "postgres":
            _group_by_dependents(use, bound)
        subquery = exp.Subquery(
            this=exp.Var(this=select),
            alias=use.node.args["alias"],
            joins=use.node.args.get("joins"),
        )
        use.node.replace(subquery)
    return marks


def condition_sql(row_filter: str, dialect: str, values: Mapping[str, parameters.Value]) -> str:
    """An admin's condition. It is trusted, and may read what the user may not."""
    condition = exp.Paren(this=syntax.parse(row_filter, dialect))
    if not isinstance(condition.this, exp.Condition):
        raise syntax.refusal("A row rule must be a condition, as after WHERE.")
    parameters.fill(condition, values, dialect)
    return syntax.generate(condition, dialect)


def row_conditions(
    use: TableUse, dialect: str, values: Mapping[str, parameters.Value]
) -> list[str]:
    """A row is the user's if it meets them all."""
    try:
        return [
            f"({' OR '.join(condition_sql(one, dialect, values) for one in sorted(filters))})"
            for filters in use.readable.row_rule(use.columns)
        ]
    except ToolError:
        raise ToolError("not_permitted", "A row rule is broken. An admin must mend it.") from None


def _subquery(use: TableUse, bound: Binder, values: Mapping[str, parameters.Value]) -> str:
    dialect = bound.catalog.dialect
    schema, table = (quoted(part).sql(dialect) for part in use.readable.table.path)
    # Qualified, as SQLite takes the quoted name of a dropped column for a string.
    stored = {name: f"{table}.{quoted(name).sql(dialect)}" for name in use.columns}
    keys = {name: key.template.replace("{0}", stored[of]) for name, (of, key) in use.keys.items()}
    stored |= {name: sql.replace("{0}", stored[name]) for name, sql in use.readings.items()}
    outputs = [f"{value} AS {quoted(name).sql(dialect)}" for name, value in (stored | keys).items()]
    rules = row_conditions(use, dialect, values)
    select = f"SELECT {', '.join(outputs) or '1 AS one'} FROM {schema}.{table}"
    if not (rules or (keys and dialect in INDEXES_SUBQUERIES)):
        return select
    conditions = [*rules, *_index_conditions(use, stored, bound)] or ["1 = 1"]
    return f"{select} WHERE {' AND '.join(conditions)} {FENCE[dialect]}"


def _index_conditions(use: TableUse, stored: dict[str, str], bound: Binder) -> Iterator[str]:
    """Copies of the query's plain comparisons, which the fence keeps from an index.

    They compare a column with fixed values, so whether they fail says nothing of any row.
    """
    where = use.select.args.get("where") if use.select else None
    if where is None:
        return
    for test in where.this.walk(prune=lambda node: not isinstance(node, exp.And | exp.Paren)):
        if not isinstance(
            test, exp.EQ | exp.In | exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between
        ):
            continue
        subject, limits = test.this, [p for p in test.iter_expressions() if p is not test.this]
        targets = bound.targets(subject)
        if len(targets) != 1 or targets[0].use is not use or not all(map(is_fixed, limits)):
            continue
        if targets[0].name in use.readings:  # no index serves it, and it might fail on a value
            continue
        copy = test.copy()
        copy.set("this", exp.Var(this=stored[targets[0].name]))
        yield syntax.generate(copy, bound.catalog.dialect)


def _group_by_dependents(use: TableUse, bound: Binder) -> None:
    """PostgreSQL lets GROUP BY a primary key stand for the whole row, but not a subquery's."""
    group = use.select.args.get("group") if use.select else None
    key = use.readable.primary_key
    if not group or not key:
        return
    grouped = {f.name for term in group.expressions if (f := bound.stored(term)) and f.use is use}
    for name, column in use.columns.items():
        if key <= grouped and name not in grouped and not UNGROUPABLE.match(column.type):
            group.append("expressions", exp.Column(this=quoted(name), table=quoted(use.sql_name)))

"""Replacing each table with a subquery of just the columns used and the rows granted.

The server itself then knows of nothing else, whatever the checks before this may have missed.
"""

import re
from collections.abc import Iterator, Mapping

from sqlglot import exp

from tools.common.errors import ToolError
from tools.connectors.sql.guard import literals, syntax
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.scopes import TableUse, quoted
from tools.connectors.sql.guard.times import Mover

# Without one, the planner may try the query's conditions on withheld rows, and fail tellingly.
FENCE = {"postgres": "OFFSET 0", "mysql": f"LIMIT {2**64 - 1}", "sqlite": "LIMIT -1 OFFSET 0"}
# A bound moved outwards by more than any two zones differ, or `far` if it is no plain date.
WIDENED = {
    "postgres": "CAST({bound} AS timestamp) + INTERVAL '{days} days'",
    "mysql": "COALESCE(({bound}) + INTERVAL {days} DAY, '{far}')",
    "sqlite": "coalesce(CASE WHEN ({bound}) LIKE '____-__-__%'"
    " THEN date({bound}, '{days} days') END, '{far}')",
}
UNGROUPABLE = re.compile(r"(json|xml|point|line|lseg|box|path|polygon|circle)\b")


def restrict(bound: Binder, mover: Mover, values: Mapping[str, literals.Value]) -> None:
    for use in bound.uses:
        if mover.dialect == "postgres":
            _group_by_dependents(use, bound)
        subquery = exp.Subquery(
            this=exp.Var(this=_subquery(use, bound, mover, values)),
            alias=use.node.args["alias"],
            joins=use.node.args.get("joins"),
        )
        use.node.replace(subquery)


def condition_sql(row_filter: str, dialect: str, values: Mapping[str, literals.Value]) -> str:
    """An admin's condition. It is trusted, and may read what the user may not."""
    condition = exp.Paren(this=syntax.parse(row_filter, dialect))
    if not isinstance(condition.this, exp.Condition):
        raise syntax.refusal("A row rule must be a condition, as after WHERE.")
    literals.fill_parameters(condition, values, dialect)
    return syntax.generate(condition, dialect)


def _subquery(
    use: TableUse, bound: Binder, mover: Mover, values: Mapping[str, literals.Value]
) -> str:
    dialect = mover.dialect
    schema, table = (quoted(part).sql(dialect) for part in use.readable.table.path)
    # Qualified, as SQLite takes the quoted name of a dropped column for a string.
    stored = {name: f"{table}.{quoted(name).sql(dialect)}" for name in use.columns}
    outputs = []
    for name, column in use.columns.items():
        value = stored[name]
        if mover.moves(column):
            value = mover.sql(value, mover.stored_zone, mover.user_zone)
        outputs.append(f"{value} AS {quoted(name).sql(dialect)}")
    try:
        rules = [
            f"({' OR '.join(condition_sql(one, dialect, values) for one in sorted(filters))})"
            for filters in use.readable.row_rule(use.columns)
        ]
    except ToolError:
        raise ToolError("not_permitted", "A row rule is broken. An admin must mend it.") from None
    conditions = [*rules, *_index_conditions(use, stored, bound, mover, fenced=bool(rules))]
    where = f" WHERE {' AND '.join(conditions)}" if conditions else ""
    fence = f" {FENCE[dialect]}" if rules else ""
    return f"SELECT {', '.join(outputs) or '1 AS one'} FROM {schema}.{table}{where}{fence}"


def _index_conditions(
    use: TableUse, stored: dict[str, str], bound: Binder, mover: Mover, *, fenced: bool
) -> Iterator[str]:
    """Copies of the query's plain comparisons, which a fence or a moved time keeps from an index.

    They compare a column with fixed values, so whether they fail says nothing of any row.
    """
    where = use.select.args.get("where") if use.select else None
    if where is None:
        return
    tests = where.this.flatten() if isinstance(where.this, exp.And) else [where.this.unnest()]
    for test in tests:
        if not isinstance(
            test, exp.EQ | exp.In | exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between
        ):
            continue
        subject, limits = test.this, [p for p in test.iter_expressions() if p is not test.this]
        targets = bound.targets(subject)
        if len(targets) != 1 or targets[0].use is not use or not all(map(_is_fixed, limits)):
            continue
        name = targets[0].name
        if not mover.moves(use.columns[name]):
            if fenced:
                copy = test.copy()
                copy.set("this", exp.Var(this=stored[name]))
                yield syntax.generate(copy, mover.dialect)
        elif not (isinstance(test, exp.In) or test.args.get("symmetric")):
            template = WIDENED[mover.dialect]
            low, high = (syntax.generate(limits[at], mover.dialect) for at in (0, -1))
            if not isinstance(test, exp.LT | exp.LTE):
                yield f"{stored[name]} >= {template.format(bound=low, days=-2, far='0001-01-01')}"
            if not isinstance(test, exp.GT | exp.GTE):
                yield f"{stored[name]} <= {template.format(bound=high, days=3, far='9999-12-31')}"


def _is_fixed(value: exp.Expr) -> bool:
    return not any(
        isinstance(node, exp.Column | exp.Query | exp.Any | exp.All)
        or syntax.function_name(node) in ("rand", "random")
        for node in value.walk()
    )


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

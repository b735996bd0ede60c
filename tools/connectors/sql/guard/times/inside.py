"""Where a query reads times that are inside a column's values."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlglot import exp

from tools.connectors.sql import inner_times
from tools.connectors.sql.guard import functions
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.scopes import Field
from tools.connectors.sql.guard.syntax import function_name
from tools.connectors.sql.guard.times.kinds import known_time

TEXT_OPERATORS = exp.JSONExtractScalar | exp.JSONBExtractScalar
TEXT_CALLS = {"json_extract_path_text", "jsonb_extract_path_text", "json_unquote", "json_value"}
CALLS = TEXT_CALLS | {"json_extract", "json_query", "json_extract_path", "jsonb_extract_path"}
UNNESTING = {name for name in functions.ROW_SOURCES if "json" in name and "keys" not in name}
BY_FORM = {"str_to_date", "to_timestamp", "replace", "split_part", "substring_index"}
STORED_FORM = re.compile(r"\dT|Z$")

TimesIn = Callable[[Field, exp.Expr, str], str]  # from a value in the field, and its key


class Reading(NamedTuple):
    column: str
    node: exp.Expr
    kind: str  # as in `inner_times`
    is_text: bool  # not JSON, and read in a way that suits any form of a time


def readings(tree: exp.Expr, bound: Binder, times_in: TimesIn) -> Iterator[Reading]:
    for column in list(tree.find_all(exp.Column)):
        field = bound.stored(column)
        if not (field and field.column) or _is_handed_up(column):
            continue
        node, key, is_text = taken_from(column, bound.catalog.dialect)
        if _is_only_counted(node):
            continue
        is_opened = node.unnest() is not column or function_name(_reader_of(node)) in UNNESTING
        if is_opened and not _is_read_as_no_time(node):
            kind = times_in(field, node, key)
        else:
            kind = field.column.inner_times.get(key)
        if kind:
            yield Reading(field.name, node, kind, is_text and not _expects_its_form(node))


def taken_from(node: exp.Expr, dialect: str) -> tuple[exp.Expr, str, bool]:
    """The whole of `column -> 'a' ->> 'b'`, its last key, and whether it gives text."""
    key, is_text = inner_times.WHOLE, False
    while (step := node.parent) and not is_text:
        name, (first, *path) = function_name(step), step.iter_expressions()
        if isinstance(step, exp.Paren) or (
            isinstance(step, exp.Cast) and step.is_type("json", "jsonb")
        ):
            node = step
        elif first is node and (
            name in CALLS or isinstance(step, TEXT_OPERATORS | exp.JSONExtract | exp.JSONBExtract)
        ):
            node, key = step, inner_times.last_name(" ".join(p.sql() for p in path)) or key
            is_text = name in TEXT_CALLS or isinstance(step, TEXT_OPERATORS)
            is_text |= dialect == "sqlite" and name == "json_extract"
        else:
            break
    return node, key, is_text


def _is_handed_up(column: exp.Expr) -> bool:
    """To a query around it, whose use of it is what counts."""
    select = column.parent.parent if isinstance(column.parent, exp.Alias) else None
    holder = select.parent if select else None
    is_table = isinstance(holder, exp.Subquery) and isinstance(holder.parent, exp.From | exp.Join)
    return is_table or isinstance(holder, exp.CTE)


def _is_read_as_no_time(node: exp.Expr) -> bool:
    """Which spares asking the source, as an index may serve the query and not the question."""
    reader = _reader_of(node)
    if isinstance(reader, exp.Cast):
        return reader.is_type(*exp.DataType.NUMERIC_TYPES)
    if not isinstance(reader, exp.EQ | exp.NEQ | exp.In):
        return False
    others = [part for part in reader.iter_expressions() if part.unnest() is not node.unnest()]
    return all(isinstance(other, exp.Literal) and not known_time(other) for other in others)


def _expects_its_form(node: exp.Expr) -> bool:
    reader = _reader_of(node)
    texts = (part.name for part in reader.iter_expressions() if part.is_string) if reader else ()
    return function_name(reader) in BY_FORM or any(map(STORED_FORM.search, texts))


def _is_only_counted(node: exp.Expr) -> bool:
    reader = _reader_of(node)
    return isinstance(reader, exp.Is) or function_name(reader) == "count"


def _reader_of(node: exp.Expr) -> exp.Expr | None:
    # We put a COALESCE of one value around the document of a JSON_TABLE.
    while (parent := node.parent) and (
        isinstance(parent, exp.Paren)
        or (function_name(parent) == "coalesce" and len(parent.expressions) == 1)
    ):
        node = parent
    return node.parent

"""Putting values into a parsed query: for :parameters, and for placeholders such as [PHONE_a]."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal

from sqlglot import exp

from tools.connectors.sql.dates import named_dates
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.syntax import refusal
from tools.masking import phones, vault

Value = str | int | Decimal | date

MAX_DAYS = 10_000


def built_in(username: str, now: datetime) -> dict[str, Value]:
    return {**named_dates(now.date()), "now": now.replace(microsecond=0), "username": username}


def literal(value: Value, dialect: str) -> exp.Expr:
    if isinstance(value, str):
        return exp.Literal.string(value)
    if not isinstance(value, date):
        number = exp.Literal.number(f"{Decimal(value):f}")
        return exp.Paren(this=number) if value < 0 else number
    text, type_ = str(value), "DATE"
    if isinstance(value, datetime):
        zoned = dialect == "postgres"
        text, type_ = (text, "TIMESTAMPTZ") if zoned else (text[:19], "DATETIME")
    written = exp.Literal.string(text)
    return written if dialect == "sqlite" else exp.Cast(this=written, to=exp.DataType.build(type_))


def put(node: exp.Expr, value: Value, dialect: str) -> None:
    """`:today - 7` means days on every engine, where two of them would do sums on its digits."""
    step = node.parent
    if type(value) is date and isinstance(step, exp.Add | exp.Sub) and step.this is node:
        days = step.expression
        if days.is_int and abs(count := int(days.to_py())) <= MAX_DAYS:
            node, value = step, value + timedelta(count if step.key == "add" else -count)
    node.replace(literal(value, dialect))


def fill_parameters(tree: exp.Expr, values: Mapping[str, Value], dialect: str) -> dict[str, Value]:
    """Returns those that the query uses."""
    used = {}
    for node in list(tree.find_all(exp.Placeholder)):
        if node.name not in values:
            known = " ".join(f":{name}" for name in values)
            raise refusal(f"There is no parameter :{node.name}. Write a value, or one of {known}.")
        used[node.name] = values[node.name]
        put(node, values[node.name], dialect)
    return used


def placeholders_in(tree: exp.Expr) -> list[exp.Literal]:
    return [node for node in tree.find_all(exp.Literal) if vault.LABEL.search(node.name)]


def fill_placeholders(
    nodes: list[exp.Literal], resolve: Callable[[list[str]], list[str]], bound: Binder
) -> None:
    """Real values go in as literals of the tree, so no value is ever read as SQL."""
    compared: dict[int, tuple[exp.Expr, list[exp.Expr]]] = {}
    for node, real in zip(nodes, resolve([node.name for node in nodes]), strict=True):
        is_phone = vault.LABEL.fullmatch(node.name) and node.name.startswith(f"[{phones.PHONE}_")
        node.set("this", real)
        if is_phone and isinstance(node.parent, exp.EQ | exp.NEQ | exp.In):
            compared.setdefault(id(node.parent), (node.parent, []))[1].append(node)
    for comparison, values in compared.values():
        _match_any_spelling(comparison, values, bound)


def _match_any_spelling(comparison: exp.Expr, numbers: list[exp.Expr], bound: Binder) -> None:
    """People type 138 0000 0000 for what is stored as 13800000000, and the other way round."""
    sides = list(comparison.iter_expressions())
    subject = next(side for side in sides if not isinstance(side, exp.Literal))
    spellings = {text for number in numbers for text in phones.spellings(number.name)}
    stored = bound.stored(subject)
    column = stored.column if stored else None
    if column and re.search("int|numeric|decimal", column.type, re.I):
        spellings = {text for text in spellings if text.isdigit()} or {"-1"}
    values = [side for side in sides if not any(side is taken for taken in (subject, *numbers))]
    if column and column.punctuated and not values:  # this forgoes an index, so only where needed
        for mark in " -().+":
            arguments = [subject, exp.Literal.string(mark), exp.Literal.string("")]
            subject = exp.Anonymous(this="REPLACE", expressions=arguments)
    match = exp.In(this=subject, expressions=[*values, *map(exp.Literal.string, sorted(spellings))])
    comparison.replace(exp.Not(this=match) if isinstance(comparison, exp.NEQ) else match)

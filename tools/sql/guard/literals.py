"""Putting values into a parsed query: for :parameters, and for placeholders such as [PHONE_a]."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime
from decimal import Decimal

from sqlglot import exp

from tools.masking import vault
from tools.sql.dates import named_dates
from tools.sql.guard.binding import Binder
from tools.sql.guard.syntax import refusal
from tools.sql.models import Private

Value = str | int | Decimal | date

MAINLAND_MOBILE = re.compile(r"(?:0{0,2}86)?(1\d\d)(\d{4})(\d{4})")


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


def fill_parameters(tree: exp.Expr, values: Mapping[str, Value], dialect: str) -> dict[str, Value]:
    """Returns those that the query uses."""
    used = {}
    for node in list(tree.find_all(exp.Placeholder)):
        if node.name not in values:
            known = " ".join(f":{name}" for name in values)
            raise refusal(f"There is no parameter :{node.name}. Write a value, or one of {known}.")
        used[node.name] = values[node.name]
        node.replace(literal(values[node.name], dialect))
    return used


def placeholders_in(tree: exp.Expr) -> list[exp.Literal]:
    return [node for node in tree.find_all(exp.Literal) if vault.LABEL.search(node.name)]


def fill_placeholders(
    nodes: list[exp.Literal], resolve: Callable[[list[str]], list[str]], bound: Binder
) -> None:
    """Real values go in as literals of the tree, so no value is ever read as SQL."""
    phones: dict[int, tuple[exp.Expr, list[exp.Expr]]] = {}
    for node, real in zip(nodes, resolve([node.name for node in nodes]), strict=True):
        is_phone = vault.LABEL.fullmatch(node.name) and node.name.startswith(f"[{Private.PHONE}_")
        node.set("this", real)
        if is_phone and isinstance(node.parent, exp.EQ | exp.NEQ | exp.In):
            phones.setdefault(id(node.parent), (node.parent, []))[1].append(node)
    for comparison, values in phones.values():
        _match_any_spelling(comparison, values, bound)


def _match_any_spelling(comparison: exp.Expr, phones: list[exp.Expr], bound: Binder) -> None:
    """People type 138 0000 0000 for what is stored as 13800000000, and the other way round."""
    sides = list(comparison.iter_expressions())
    subject = next(side for side in sides if not isinstance(side, exp.Literal))
    spellings = {text for phone in phones for text in _spellings(phone.name)}
    stored = bound.stored(subject)
    column = stored.column if stored else None
    if column and re.search("int|numeric|decimal", column.type, re.I):
        spellings = {text for text in spellings if text.isdigit()} or {"-1"}
    values = [side for side in sides if not any(side is taken for taken in (subject, *phones))]
    if column and column.punctuated and not values:  # this forgoes an index, so only where needed
        for mark in " -().+":
            arguments = [subject, exp.Literal.string(mark), exp.Literal.string("")]
            subject = exp.Anonymous(this="REPLACE", expressions=arguments)
    match = exp.In(this=subject, expressions=[*values, *map(exp.Literal.string, sorted(spellings))])
    comparison.replace(exp.Not(this=match) if isinstance(comparison, exp.NEQ) else match)


def _spellings(phone: str) -> set[str]:
    digits = re.sub(r"\D", "", phone)
    spellings = {phone, digits, f"+{digits}"} if digits else {phone}
    if mobile := MAINLAND_MOBILE.fullmatch(digits):
        numbers = [gap.join(mobile.groups()) for gap in ("", " ", "-")]
        spellings |= {code + n for code in ("", "86", "+86", "+86 ", "+86-") for n in numbers}
    return spellings

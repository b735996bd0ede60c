"""Numbers that are kept as text are ordered and reckoned with as numbers, or not at all.

Left to itself, every engine puts '9' after '10'. SQLite also takes any text for larger than any
number, and it and MySQL take ¥1,200.50 for 0 and 1,200.50 for 1. None says so.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from sqlglot import exp

from tools.common.errors import ToolError
from tools.connectors.sql import numerals
from tools.connectors.sql.guard import keys
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.census import Census
from tools.connectors.sql.guard.exactness import Change
from tools.connectors.sql.guard.inputs import SAMPLE_ROWS, Input
from tools.connectors.sql.guard.scopes import Field
from tools.connectors.sql.guard.syntax import function_name, refusal
from tools.connectors.sql.guard.times.clock import operands
from tools.connectors.sql.guard.times.inside import taken_from
from tools.connectors.sql.guard.times.kinds import wrap
from tools.connectors.sql.guard.types import NUMBERS, TEXT, Types
from tools.connectors.sql.models import Numerals, Private
from tools.masking.spans import digits_of

BY_SIZE = exp.LT | exp.LTE | exp.GT | exp.GTE | exp.Between
LENIENT = ("sqlite", "mysql")
UNEVEN = (Numerals.PLAIN, Numerals.FORMATTED)
EXTREMES = ("min", "max", "greatest", "least")
RECKONING = ("sum", "total", "avg", "round", "abs")
DIGITS_ONLY = re.compile(r"(%[sYmdHMSjwW])+")  # as a format of times
LARGEST = "9" * 26
AS_NUMBER = "CAST({} AS DECIMAL(38, 6))"


class Ordering:
    def __init__(self, bound: Binder, typed: Types, census: Census) -> None:
        self.census = census
        self.bound, self.typed, self.dialect = bound, typed, bound.catalog.dialect
        self.known: dict[Field, str] = {}

    def plan(self, tree: exp.Expr) -> Iterator[Change]:
        """The changes are made after those of times, as they hide what a node was."""
        for node in list(tree.walk()):
            if isinstance(node, BY_SIZE):
                yield from self._compared(operands(node))
            elif isinstance(node, exp.Ordered):
                yield from self._sorted(node)
            elif isinstance(node, exp.EQ | exp.NEQ | exp.In) and self.dialect == "sqlite":
                if any(self.typed.of(s) in NUMBERS and not s.is_number for s in operands(node)[:2]):
                    self._unquote(operands(node))
            elif function_name(node) in EXTREMES:
                if uneven := [part for part in node.expressions if self.of(part) in UNEVEN]:
                    raise self._ambiguous(uneven[0])
            elif self.dialect in LENIENT:
                yield from self._reckoned(node)

    def of(self, node: exp.Expr) -> str:
        """The numerals of the column that it passes on."""
        if targets := self.bound.targets(node):
            return self._of_field(targets[0])
        if isinstance(node, exp.Paren | exp.Trim):
            return self.of(node.this)
        if self.dialect == "sqlite" and function_name(node) == "strftime" and node.expressions:
            return Numerals.EVEN if DIGITS_ONLY.fullmatch(node.expressions[0].name) else ""
        if kind := self._of_json(node):
            return kind
        passes = function_name(node) in ("coalesce", "ifnull", "nullif", "trim", "any_value")
        passes |= isinstance(node, exp.Distinct)
        return self.of(node.expressions[0]) if passes and node.expressions else ""

    def _of_json(self, node: exp.Expr) -> str:
        column = node.find(exp.Column)
        field = self.bound.stored(column) if column else None
        if not (column and field):
            return ""
        whole, key, is_text = taken_from(column, self.dialect)
        return self.census.numerals_of(field, node, key) if whole is node and is_text else ""

    def _of_field(self, field: Field) -> str:
        if field not in self.known:
            self.known[field] = ""  # to a CTE that reads itself
            if self.typed.of_field(field) == TEXT or not field.column:
                self.known[field] = self._of_text(field)
        return self.known[field]

    def _of_text(self, field: Field) -> str:
        if not (field.column and field.use):
            found = {*map(self.of, field.origins)}
            return "" if "" in found else max(found, key=[*Numerals].index)
        if field.column.private not in ("", Private.OTHER):  # a phone is no amount
            return ""
        if not isinstance(table := field.use.readable, Input):
            return self.census.numerals_of(field)
        is_worth_reading = numerals.judge(islice(table.cells(field.name), SAMPLE_ROWS))
        return is_worth_reading and numerals.judge(table.cells(field.name), is_all=True)

    def _compared(self, sides: list[exp.Expr]) -> Iterator[Change]:
        if self.dialect != "postgres":  # which reads '0.1' as the very type that it meets
            self._unquote(sides)
        texts = [side for side in sides if self._is_text(side)]
        if numbers := [side for side in sides if self.typed.of(side) in NUMBERS]:
            for text in texts:
                yield from self._beside_number(text, numbers)
        elif len(texts) == len(sides) and any(self.of(text) in UNEVEN for text in texts):
            words = [text.name for text in texts if text.is_string]
            if all(map(numerals.FORMATTED.fullmatch, words)):  # and not as in x > ''
                raise self._ambiguous(next(text for text in texts if self.of(text) in UNEVEN))

    def _is_text(self, node: exp.Expr) -> bool:
        is_text = self.typed.of(node) == TEXT or bool(self.of(node))
        return is_text and not node.is_number  # which it may have become

    def _unquote(self, sides: list[exp.Expr]) -> None:
        """To SQLite, sum(amount) > '100' is never true."""
        if any(self.typed.of(side) in NUMBERS for side in sides):
            for side in sides:
                if side.is_string and keys.NUMBER.fullmatch(side.name):
                    side.set("is_string", False)

    def _beside_number(self, text: exp.Expr, numbers: list[exp.Expr]) -> Iterator[Change]:
        kind = self.of(text)
        if kind in (Numerals.EVEN, Numerals.PLAIN) and not isinstance(text, exp.Any | exp.All):
            yield partial(self._read_as_number, text)
        elif kind == Numerals.FORMATTED:
            raise self._formatted(text)
        # The strict engines refuse it themselves. MySQL reads substr(code, 2) as it is meant, and
        # so does SQLite beside a column.
        elif self.dialect in LENIENT and (
            text.is_string
            or self.bound.stored(text)
            or (self.dialect == "sqlite" and not all(map(self.bound.stored, numbers)))
        ):
            raise refusal(
                f"{self._name(text)} is text, which is compared by size with a number. If it is "
                f"a number, write {AS_NUMBER.format('…')}. Otherwise compare it with text."
            )

    def _sorted(self, term: exp.Expr) -> Iterator[Change]:
        key = term.this
        query = term.parent.parent if term.parent else None
        distinct = query.args.get("distinct") if isinstance(query, exp.Select) else None
        if self.of(key) not in UNEVEN or (distinct and key in distinct.walk()):  # DISTINCT ON
            return
        if self.of(key) == Numerals.FORMATTED:
            raise self._formatted(key)
        # These can be sorted only by what they give.
        is_bound = isinstance(query, exp.SetOperation | exp.Subquery)
        is_bound |= isinstance(term.parent and term.parent.this, exp.Distinct)
        is_bound |= isinstance(query, exp.WithinGroup)
        value = self.bound.targets(key)[-1].origins[0] if _is_output(key) else key
        if is_bound or value.find(exp.Query):  # whose copy would escape its tables' rules
            raise self._ambiguous(key)
        yield partial(self._sort_by_size, term, value)
        if self.dialect == "postgres" and query and distinct and not distinct.args.get("on"):
            if not _sorts_by_outputs(query):
                raise self._ambiguous(key)
            yield partial(_allow_sorting, query)

    def _sort_by_size(self, term: exp.Expr, value: exp.Expr) -> None:
        """Words such as n/a or XL come last either way, in the order of text."""
        term.replace([term, term.copy()])
        if value is not term.this:
            term.set("this", value.copy())
        last = "-" * bool(term.args.get("desc")) + LARGEST
        wrap(term.this, keys.number_or(self.dialect, last, decimals="+"))

    def _reckoned(self, node: exp.Expr) -> Iterator[Change]:
        parts: list[exp.Expr] = []
        if isinstance(node, exp.Cast) and self.typed.of(node) in NUMBERS:
            parts = [node.this]
        elif function_name(node) in RECKONING:
            parts = node.expressions[:1]
        elif isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div):
            parts = list(node.iter_expressions())
            parts = [] if any(isinstance(part, exp.Interval) for part in parts) else parts
        for part in parts:
            if (kind := self.of(part)) == Numerals.FORMATTED or (not kind and self._is_mixed(part)):
                raise self._formatted(part)
            if kind and function_name(node) == "avg" and not isinstance(part, exp.Distinct):
                yield partial(self._read_as_number, part)  # or n/a would count as 0

    def _is_mixed(self, node: exp.Expr) -> bool:
        """Whether it is a result's text with figures in it, such as 1.200,50 or 12 pcs."""
        field = self.bound.stored(node)
        if not (field and field.use and isinstance(table := field.use.readable, Input)):
            return False
        texts = map(str, table.cells(field.name)) if self.typed.of(node) == TEXT else ()
        return any(digits_of(text) and not keys.NUMBER.fullmatch(text) for text in texts)

    def _read_as_number(self, text: exp.Expr) -> None:
        wrap(text, keys.number_or(self.dialect, "NULL", decimals="+"))

    def _name(self, node: exp.Expr) -> str:
        fields = (field for part in node.walk() for field in self.bound.targets(part))
        field = next(fields, None)
        if field and isinstance(node, exp.Column | exp.Literal):
            return field.name
        return f"The expression of {field.name}" if field else "A value in quotes"

    def _ambiguous(self, text: exp.Expr) -> ToolError:
        if self.of(text) == Numerals.FORMATTED:
            return self._formatted(text)
        return refusal(
            f"{self._name(text)} holds numbers as text, where '9' comes after '10'. Write "
            f"{AS_NUMBER.format('…')} to order them by size, or lower(…) for the order of text."
        )

    def _formatted(self, text: exp.Expr) -> ToolError:
        return refusal(
            f"{self._name(text)} is text, and not all of it is plain numbers. Remove signs and "
            f"separators first, as in {AS_NUMBER.format('replace(…)')}. If it is from a file, ask "
            "the user to set its type on the file's card. lower(…) gives the order of text."
        )


def _is_output(key: exp.Expr) -> bool:
    return isinstance(key, exp.Literal | exp.Column) and not key.text("table")


def _sorts_by_outputs(select: exp.Expr) -> bool:
    plain = [output.unalias() for output in select.expressions if not output.find(exp.Query)]
    return all(_is_output(t.this) or t.this in plain for t in select.args["order"].expressions)


def _allow_sorting(select: exp.Expr) -> None:
    """PostgreSQL sorts a plain DISTINCT only by its outputs. These are the same rows."""
    outputs = (exp.Literal.number(at + 1) for at in range(len(select.expressions)))
    terms = (term.this.copy() for term in select.args["order"].expressions)
    select.args["distinct"].set("on", exp.Tuple(expressions=[*terms, *outputs]))

"""The `calculate` tool: exact arithmetic that cannot turn an invented number into a source."""

import ast
import operator
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal, DecimalException
from functools import cached_property
from typing import Annotated, Any
from uuid import UUID

from django.utils.translation import gettext_lazy as _
from pydantic import Field

from conversations.figures.pools import Pool
from conversations.figures.quantities import Quantity, quantities_in
from conversations.figures.session import session_evidence
from tools import Context, Effect, ToolError
from tools.registry import built_in
from tools.results.access import open_result
from tools.results.store import iter_rows
from tools.traits import Placeholders

# Days, weeks, hours, percent, k, 万 and the like. They may only multiply or divide.
UNIT_CONSTANTS = {2, 4, 7, 12, 24, 30, 52, 60, 100, 365, 1024, 3600, 86400}
UNIT_CONSTANTS |= {10**3, 10**4, 10**6, 10**8, 10**9}
MAX_CONSTANTS = 2
MAX_EXPONENT = 366
MAX_DEPTH = 100

OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
AGGREGATES = ("sum", "avg", "min", "max")
USAGE = (
    "Use plain numbers (no separators or units), + - * / ** and brackets, abs, round, sum, avg, "
    'min and max. With result_id, sum("column") and the like cover all its rows.'
)


@built_in(
    effect=Effect.READ,
    title=_("Calculate"),
    granted=True,
    order=40,
    placeholders=Placeholders.REFUSE,
)
def calculate(
    context: Context,
    expression: Annotated[str, Field(max_length=1000)],
    result_id: UUID | None = None,
) -> dict[str, str]:
    """Arithmetic on numbers from tools or the user. With result_id also sum/avg("column")."""
    plain = unicodedata.normalize("NFKC", expression).strip().rstrip("= ")
    plain = plain.translate({ord("×"): "*", ord("÷"): "/", ord("−"): "-", ord("^"): "**"})
    plain = re.sub(r"(?<![\w.])([\d.]+) ?%(?! ?[\d(])", r"percent(\1)", plain)
    try:
        result = _Calculation(context, result_id).run(ast.parse(plain, mode="eval").body)
    except (SyntaxError, ValueError):
        raise ToolError("invalid_expression", USAGE) from None
    except DecimalException:
        raise ToolError("undefined", "It divides by zero, or has no finite value.") from None
    return {"result": f"{Decimal(f'{result:.15g}').normalize():f}"}


@dataclass
class _Calculation:
    context: Context
    result_id: UUID | None

    def __post_init__(self) -> None:
        self.constants = 0
        self.operands: dict[Decimal, Decimal] = {}  # each traced value, and what stands for it
        self.aggregates: dict[str, dict[str, Decimal]] = {}

    def run(self, root: ast.expr) -> Decimal:
        result = self.value(root)
        if self.constants > MAX_CONSTANTS:
            raise ToolError("untraced_operand", f"Use at most {MAX_CONSTANTS} unit constants.")
        if result and not -30 < result.adjusted() < 30:
            raise DecimalException
        # Nudge the operands. If nothing moves, as in x / x * 1000, the result was the model's own.
        self.operands = {n: n + Decimal(at).sqrt() / 97 for at, n in enumerate(self.operands, 2)}
        nudged = self.value(root, rounding=False)
        if result and abs(nudged - result) <= abs(result) * Decimal("1e-22"):
            raise ToolError("untraced_operand", "The result does not depend on any traced number.")
        return result

    def value(self, node: ast.expr, depth: int = 0, *, rounding: bool = True) -> Decimal:
        def inner(child: ast.expr) -> Decimal:
            return self.value(child, depth + 1, rounding=rounding)

        match node:
            case _ if depth > MAX_DEPTH:
                raise ValueError
            case ast.Constant() | ast.Call(func=ast.Name("percent"), args=[ast.Constant()]):
                return self._operand(node)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return -inner(operand) if isinstance(sign, ast.USub) else inner(operand)
            case ast.BinOp(left, ast.Pow(), right):
                return _power(inner(left), right)
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                if self._is_untraced(left):
                    second = inner(right)
                    first = self._constant(left, op, right, second)
                else:
                    first = inner(left)
                    untraced = self._is_untraced(right)
                    second = self._constant(right, op, left, first) if untraced else inner(right)
                return OPERATORS[type(op)](first, second)
            case ast.Call(ast.Name(name), [ast.Name(column) | ast.Constant(str(column))], []):
                return self._aggregate(name.lower(), column)
            case ast.Call(ast.Name("abs"), [operand], []):
                return abs(inner(operand))
            case ast.Call(ast.Name("round"), [operand, *places], []) if len(places) < 2:
                unit = Decimal(10) ** -int(_literal(places[0]) if places else 0)
                exact = inner(operand)
                return exact.quantize(unit, "ROUND_HALF_UP") if rounding else exact
            case ast.Call(ast.Name(name), [ast.List(items)] | items, []) if name in AGGREGATES:
                return _summarise(map(inner, items))[name]
        raise ValueError

    def _operand(self, node: ast.expr) -> Decimal:
        if self._is_untraced(node):
            raise _untraced(node)
        number = _literal(node)
        return self.operands.setdefault(number, number)

    def _constant(self, node: ast.expr, op: ast.operator, other: ast.expr, by: Decimal) -> Decimal:
        """An untraced number, allowed only where a unit or a formula calls for it."""
        number = _literal(node)
        if isinstance(op, ast.Div) and number == _terms(other) > 1:  # an average
            return number
        if isinstance(op, ast.Mult | ast.Div):
            allowed = number in UNIT_CONSTANTS
        else:  # a / b - 1, 1 + rate, 100 - percentage
            is_ratio = by % 1 != 0 or not isinstance(other, ast.Constant)
            allowed = is_ratio and number in (1, 100) and abs(by) < 100 * number
        if not allowed:
            raise _untraced(node)
        self.constants += 1
        return number

    def _is_untraced(self, node: ast.expr) -> bool:
        match node:
            case ast.Constant():
                written = f"${_literal(node):f}"  # as an amount, which 2025 would not otherwise be
            case ast.Call(ast.Name("percent"), [number]):
                written = f"{_literal(number):f}%"
            case _:
                return False
        return not any(map(self._is_shown, quantities_in(written)))

    def _is_shown(self, quantity: Quantity) -> bool:
        # A rate may be typed either way: 0.15 or 15, for 15%.
        forms = [f"{quantity.value:.12g}%", f"{quantity.value * 100:.12g}%"]
        rates = [] if quantity.readings[0].percent else quantities_in(" ; ".join(forms))
        return bool(self._shown.find(quantity)) or any(map(self._rates.find, rates))

    @cached_property
    def _shown(self) -> Pool:
        return Pool(session_evidence(self.context.execution.thread).facts)

    @cached_property
    def _rates(self) -> Pool:
        return Pool(fact for fact in self._shown.facts if fact.name == "%")

    def _aggregate(self, function: str, name: str) -> Decimal:
        if function not in AGGREGATES or not self.result_id:
            raise ValueError
        if name not in self.aggregates:
            self.aggregates[name] = _summarise(_column(self.context, self.result_id, name))
        number = self.aggregates[name][function]
        return self.operands.setdefault(number, number)


def _column(context: Context, result_id: UUID, name: str) -> Iterator[Decimal]:
    result = open_result(context.user, result_id)
    usable = {
        unicodedata.normalize("NFKC", column.name): at
        for at, column in enumerate(result.columns)
        if column.numeric and not column.private and not column.constant
    }
    if name not in usable:
        raise ToolError("unknown_column", f"Columns that can be used: {list(usable)}.")
    if result.truncated:
        raise ToolError("truncated", "That result lacks some rows. Aggregate in the query instead.")
    cells = (row[usable[name]] for row in iter_rows(result))
    return (Decimal(str(cell)) for cell in cells if cell is not None)


def _summarise(numbers: Iterator[Decimal]) -> dict[str, Decimal]:
    if (first := next(numbers, None)) is None:
        raise ToolError("undefined", "There are no values to work on.")
    count, total, least, greatest = 1, first, first, first
    for number in numbers:
        count, total = count + 1, total + number
        least, greatest = min(least, number), max(greatest, number)
    return {"sum": total, "avg": total / count, "min": least, "max": greatest}


def _power(base: Decimal, exponent: ast.expr) -> Decimal:
    """Compound growth, and its inverse: a ratio to the power n or 1 / n."""
    match exponent:
        case ast.BinOp(ast.Constant(1), ast.Div(), periods):
            power = 1 / _literal(periods)
        case _:
            power = _literal(exponent)
    if not (0 < base < 100 and 0 < power <= MAX_EXPONENT):
        raise ToolError("invalid_expression", "** is for growth: ratio ** n, or ratio ** (1 / n).")
    return base**power


def _literal(node: Any) -> Decimal:
    match node:
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
            if number < 1e30:
                return Decimal(str(number))
        case ast.Call(ast.Name("percent"), [number]):
            return _literal(number) / 100
    raise ValueError


def _terms(node: ast.expr) -> int:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return _terms(left) + _terms(right)
        case ast.Call(ast.Name("sum"), [ast.List(items)] | items):
            return len(items)
    return 1


def _untraced(node: ast.expr) -> ToolError:
    return ToolError(
        "untraced_operand",
        f"{_literal(node):f} is in no tool result, and the user did not say it. Query for it, or "
        "copy it exactly. Unit constants, such as 100 or 7, may only multiply or divide.",
    )

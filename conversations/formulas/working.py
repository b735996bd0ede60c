"""A formula that can stand as a source: it has a value, and no invented number went into it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from conversations.formulas import columns
from conversations.formulas.evaluation import Evaluation, Read, Scope
from conversations.formulas.syntax import Call, Field, Node, Pick, Unusable, parse
from conversations.formulas.tables import Cell, Table, as_cell

# A half; days in a fortnight, month, quarter or year; weeks, hours, minutes, seconds and bytes.
UNITS = {0.5, 14, 24, 28, 29, 30, 31, 52, 60, 90, 365, 366, 1024, 1440, 3600, 86400}
MAX_UNITS = 6  # with enough of them, any number could be built
FEW_ROWS = 50  # whose labels are looked at
DIGITS = re.compile(r"\d+(?:\.\d+)?", re.ASCII)


@dataclass(frozen=True)
class Worked:
    tree: Node
    value: Cell
    reads: list[Read]
    constants: list[Decimal]
    is_estimate: bool = False

    @property
    def percent_factors(self) -> set[int]:
        """What makes a percentage of the value: 100 for a ratio, 1 if it is one already."""
        if self.applies("*", Decimal(100)):
            return {1}
        is_ratio = self.applies("/") or not self.reads
        factors = {100} if is_ratio else set()
        for table, at, _rows in self.reads:
            # A ratio of two amounts is never in percent already, though a mean of rates may be.
            if at is not None and (not is_ratio or columns.is_rate(table.columns[at].name)):
                factors |= table.percent_factors(at)
        return factors

    def bounds(self) -> Iterator[tuple[Decimal, int]]:
        """Each size that a claim compares with: 1 if the data is beyond it, -1 within, 0 equal."""
        for call in calls_in(self.tree):
            way = {">": 1, "<": -1, "=": 0}.get(call.name[0])
            for side, operand in zip((-1, 1), call.arguments, strict=False):
                match operand:
                    case Decimal() if way is not None:
                        yield operand, way * side
                    case Call("negative", (Decimal() as size,)) if way is not None:
                        yield size, -way * side

    def applies(self, name: str, operand: Node | None = None) -> bool:
        calls = (call for call in calls_in(self.tree) if call.name == name)
        return any(operand is None or operand in call.arguments for call in calls)


def work_out(
    formula: str,
    scope: Scope,
    is_given: Callable[[Decimal], bool],
    within: Table | None = None,
    is_assumed: Callable[[Decimal], bool] = lambda _: False,
) -> Worked:
    """`is_given` knows the user's numbers, and `is_assumed` the model's. Raises Unusable."""
    tree, exact = parse(formula), Evaluation(scope, within)
    value = exact.value(tree)
    worked = Worked(tree, value, exact.reads, exact.constants)
    if isinstance(value, Decimal):
        if _assumptions(worked, is_given, is_assumed):
            worked = replace(worked, is_estimate=True)
        is_datum = (lambda n: not is_unit(n) and is_given(n)) if exact.reads else is_given
        if worked.is_estimate and not exact.reads and isinstance(tree, Call):
            return worked  # a sum on the model's own proposal is one more proposal
        nudged = Evaluation(scope, within, is_datum).value(tree)
        plain = _unrounded(tree)
        unrounded = value if plain == tree else Evaluation(scope, within).value(plain)
        rests_on_data = isinstance(nudged, Decimal) and _differ(nudged, unrounded)
    else:
        rests_on_data = any(
            at is None or not table.columns[at].constant for table, at, _rows in exact.reads
        )
    if not rests_on_data:
        raise Unusable("Its value does not depend on any data. Cite cells.", "untraced_operand")
    return worked


def calls_in(node: Node) -> list[Call]:
    """Outside square brackets."""
    if not isinstance(node, Call):
        return []
    return [node, *(call for argument in node.arguments for call in calls_in(argument))]


def numbers_of(node: Node) -> set[Decimal]:
    """All that are written in it, those in conditions too."""
    match node:
        case Decimal() | str() if isinstance(number := as_cell(node), Decimal):
            return {number}
        case Call(_, parts) | Pick(_, parts):
            inner = [node.of] if isinstance(node, Pick) else []
            return {number for part in (*parts, *inner) for number in numbers_of(part)}
        case Field(of):
            return numbers_of(of)
    return set()


def _assumptions(
    worked: Worked, is_given: Callable[[Decimal], bool], is_assumed: Callable[[Decimal], bool]
) -> list[Decimal]:
    if len([n for n in worked.constants if is_unit(n) and n != 1]) > MAX_UNITS:
        raise Unusable(f"Use at most {MAX_UNITS} constants.", "untraced_operand")
    unknown = [
        number
        for number in worked.constants
        if not (is_unit(number) or is_given(number) or _is_in_a_label(number, worked.reads))
    ]
    if typed := [number for number in unknown if not is_assumed(number)]:
        raise Unusable(
            f"{typed[0]:f} is typed into the formula or the query. Name the cell that it came from;"
            " or, if it is your own assumption, state it in the answer as [text](=advice).",
            "untraced_operand",
        )
    return unknown


def is_unit(number: Decimal) -> bool:
    return number in UNITS or number in range(13) or number.normalize().as_tuple().digits == (1,)


def _is_in_a_label(number: Decimal, reads: list[Read]) -> bool:
    labels = (
        label
        for table, _, rows in reads
        for row in rows[:FEW_ROWS]
        for label in table.labels(row).values()
    )
    return any(Decimal(digits) == number for label in labels for digits in DIGITS.findall(label))


def _unrounded(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    arguments = tuple(map(_unrounded, node.arguments))
    return arguments[0] if node.name in ("round", "ceil", "floor") else Call(node.name, arguments)


def _differ(nudged: Decimal, exact: Cell) -> bool:
    return isinstance(exact, Decimal) and abs(nudged - exact) > abs(exact) / 10**9

"""Following masked columns to a query's outputs, and limiting what is done with them on the way.

A value is *locked* if the user may not see it either. It may then only be passed on whole, counted,
grouped, tested for null or compared whole: filtering or sorting on it would spell it out.
"""

from dataclasses import dataclass, replace
from enum import IntEnum

from sqlglot import exp

from tools.common.errors import ToolError
from tools.connectors.sql.guard.binding import Binder, clauses
from tools.connectors.sql.guard.scopes import Field
from tools.connectors.sql.guard.syntax import function_name, refusal
from tools.connectors.sql.models import Private
from tools.masking import vault

MAX_PASSES = 20
EQUALITY = exp.EQ | exp.NEQ | exp.NullSafeEQ | exp.NullSafeNEQ
PLACEHOLDER_RULE = "A placeholder can only be compared with a plain column, by =, IN or LIKE."


class Shape(IntEnum):
    NOTHING = 0  # NULL
    STORED = 1  # a table's values, untouched
    JOINED = 2  # masked values side by side, with fixed text between them
    COMPUTED = 3  # anything else: the query chooses the value in at least some rows


@dataclass(frozen=True)
class Flow:
    shape: Shape = Shape.COMPUTED
    kind: str = ""
    locked: str = ""  # the name of a column that makes it so


CLEAN = Flow()


def check(bound: Binder, outputs: list[Field]) -> list[str]:
    """The kind of private value in each output, or "". Raises ToolError for a misuse."""
    tracer = Tracer(bound)
    tracer.settle()
    for query, fields in bound.queries:
        tracer.check_clauses(query, fields)
    return [tracer.of_field(output).kind for output in outputs]


class Tracer:
    def __init__(self, bound: Binder) -> None:
        self.bound = bound
        self.known: dict[Field, Flow] = {}
        self.traced: dict[int, Flow] = {}  # by node; without it, nested calls take exponential time

    def settle(self) -> None:
        """A recursive CTE can move a value one column along at each step, so we go round again."""
        for _ in range(MAX_PASSES):
            before, self.traced = dict(self.known), {}
            for field in self.bound.fields:
                self.known[field] = _either([self.of(origin) for origin in field.origins])
            if not self.bound.recursive or self.known == before:
                return
        raise refusal("The recursive query is too intricate. Simplify it.")

    def of_field(self, field: Field) -> Flow:
        if not (field.column and field.use):
            return self.known.get(field, Flow(Shape.NOTHING))
        locked = self.bound.catalog.is_locked(field.use.readable, field.column)
        return Flow(Shape.STORED, field.column.private, field.name if locked else "")

    def of(self, node: exp.Expr) -> Flow:
        if id(node) not in self.traced:
            self.traced[id(node)] = self._trace(node)
        return self.traced[id(node)]

    def _trace(self, node: exp.Expr) -> Flow:
        name = function_name(node)
        if targets := self.bound.targets(node):
            return _either([self.of_field(target) for target in targets])
        if isinstance(node, exp.Null):
            return Flow(Shape.NOTHING)
        if _is_placeholder(node):
            raise refusal(PLACEHOLDER_RULE)
        if isinstance(node, exp.Paren | exp.Any | exp.All):
            return self.of(node.this)
        if isinstance(node, exp.Exists):
            return CLEAN
        if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
            self.of(node.this)
            return CLEAN
        if name == "count":
            for argument in node.expressions:
                for value in (
                    argument.expressions if isinstance(argument, exp.Distinct) else [argument]
                ):
                    self.of(value)
            return CLEAN
        if isinstance(node, EQUALITY):
            return self.compare(node.this, [node.expression])
        if isinstance(node, exp.In):
            return self.compare(
                node.this, node.expressions or [*filter(None, [node.args.get("query")])]
            )
        if isinstance(node, exp.Like | exp.ILike) and _is_placeholder(node.expression):
            self.use(node.this)
            return self.compare(node.this, [node.expression])
        if isinstance(node, exp.DPipe) or name in ("concat", "concat_ws"):
            return self.concatenate(list(node.iter_expressions()))
        if name in ("coalesce", "ifnull"):
            return _either([self.of(argument) for argument in node.expressions])
        if name == "nullif" and len(node.expressions) == 2:
            value, unwanted = node.expressions
            return _either(
                [self.of(value), *filter(_is_private, [self.compare(value, [unwanted])])]
            )
        if isinstance(node, exp.Case) and not node.this:
            tests = [self.use(branch.this) for branch in node.args["ifs"]]
            values = [branch.args["true"] for branch in node.args["ifs"]]
            values += filter(None, [node.args.get("default")])
            return _either([*map(self.of, values), *filter(_is_private, tests)])
        if isinstance(node, exp.Window):
            for key in node.args.get("partition_by") or ():
                self.group_by(self.of(key))
            for part in filter(None, [node.args.get("order"), node.args.get("spec")]):
                self.use(part)
            return self.of(node.this)
        return _computed([self.use(part) for part in _operands(node)])

    def use(self, node: exp.Expr) -> Flow:
        """Its value decides something, or is taken apart."""
        flow = self.of(node)
        if flow.locked:
            raise _misuse(flow)
        return flow

    def group_by(self, flow: Flow) -> None:
        # Groups come out sorted, which would place a masked value among chosen ones.
        if flow.locked and flow.shape == Shape.COMPUTED:
            raise _misuse(flow, " Mixed with other values it cannot be grouped: try UNION ALL.")

    def concatenate(self, parts: list[exp.Expr]) -> Flow:
        flows = [self.of(part) for part in parts if not _is_plain_literal(part)]
        whole = flows and all(flow.kind and flow.shape <= Shape.JOINED for flow in flows)
        return replace(_computed(flows), shape=Shape.JOINED if whole else Shape.COMPUTED)

    def compare(self, left: exp.Expr, others: list[exp.Expr]) -> Flow:
        return _computed([self.compare_pair(left, right) for right in others])

    def compare_pair(self, left: exp.Expr, right: exp.Expr) -> Flow:
        """Against a computed value, a series could try every phone number in one query."""
        if isinstance(left, exp.Literal):
            left, right = right, left
        flow = self.of(left)
        if _is_placeholder(right):
            if flow.shape > Shape.STORED and not flow.kind:
                raise refusal(PLACEHOLDER_RULE)
            return CLEAN
        if _is_plain_literal(right):
            if flow.locked and right.is_number:  # to MySQL, '12 High St' equals 12
                right.set("is_string", True)
            return CLEAN if flow.locked or flow.shape <= Shape.JOINED else flow
        flows = [flow, self.of(right)]
        if all(flow.shape <= Shape.JOINED for flow in flows):
            return CLEAN
        if (both := _computed(flows)).locked:
            raise _misuse(both)
        return both

    def check_clauses(self, query: exp.Expr, outputs: list[Field]) -> None:
        distinct = query.args.get("distinct")
        if distinct or isinstance(query, exp.Intersect | exp.Except):
            for output in outputs:
                self.group_by(self.of_field(output))
        for key, clause in clauses(query):
            if key in ("group", "distinct"):
                for term in _terms(clause):
                    self.group_by(self.of(term))
            else:
                self.use(clause)
        if isinstance(query, exp.Select):
            for join in _joins(query):
                if condition := join.args.get("on"):
                    self.use(condition)


def _joins(select: exp.Select) -> list[exp.Join]:
    """With those in parentheses, but not those of subqueries."""
    nodes = select.walk(prune=lambda node: node is not select and isinstance(node, exp.Select))
    return [node for node in nodes if isinstance(node, exp.Join)]


def _terms(clause: exp.Expr) -> list[exp.Expr]:
    lists = exp.Group | exp.Distinct | exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple
    nodes = clause.walk(prune=lambda node: not isinstance(node, lists))
    return [node for node in nodes if not isinstance(node, lists)]


def _operands(node: exp.Expr) -> list[exp.Expr]:
    # A thousand conditions joined by OR are a tree a thousand deep.
    chained = isinstance(node, exp.Connector | exp.Add)
    return list(node.flatten(unnest=False) if chained else node.iter_expressions())


def _is_placeholder(node: exp.Expr) -> bool:
    return isinstance(node, exp.Literal) and bool(vault.LABEL.search(node.name))


def _is_plain_literal(node: exp.Expr) -> bool:
    return isinstance(node, exp.Literal) and not _is_placeholder(node)


def _is_private(flow: Flow) -> bool:
    return bool(flow.kind)


def _computed(flows: list[Flow]) -> Flow:
    kinds = {flow.kind for flow in flows} - {""}
    if Private.SECRET in kinds:
        kinds = {Private.SECRET.value}
    kind = Private.OTHER.value if len(kinds) > 1 else "".join(kinds)
    return Flow(Shape.COMPUTED, kind, max((flow.locked for flow in flows), default=""))


def _either(flows: list[Flow]) -> Flow:
    """A value that is one of these, row by row."""
    flows = [flow for flow in flows if flow.shape != Shape.NOTHING]
    if len(flows) <= 1:
        return flows[0] if flows else Flow(Shape.NOTHING)
    stored = all(f.shape == Shape.STORED and bool(f.kind) == bool(flows[0].kind) for f in flows)
    return replace(_computed(flows), shape=Shape.STORED if stored else Shape.COMPUTED)


def _misuse(flow: Flow, hint: str = "") -> ToolError:
    return ToolError(
        "masked_column",
        f"{flow.locked} is masked for this user. It can be selected, counted, grouped, tested for "
        "NULL, joined with =, or compared with a whole value by = or IN. It cannot be sorted, "
        f"searched with LIKE or given to a function.{hint}",
    )

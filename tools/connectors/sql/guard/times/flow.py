"""How times pass through a query, on any engine."""

from collections.abc import Sequence
from typing import ClassVar

from sqlglot import exp

from tools.connectors.sql import inner_times, zones
from tools.connectors.sql.guard import functions, types
from tools.connectors.sql.guard.dialects import Wrapped
from tools.connectors.sql.guard.scopes import Field
from tools.connectors.sql.guard.syntax import function_name
from tools.connectors.sql.guard.times import inside
from tools.connectors.sql.guard.times.clock import COMPARISONS, Clock, operands
from tools.connectors.sql.guard.times.kinds import (
    BLANK,
    NAIVE_TYPES,
    OTHER,
    UTC,
    WALL,
    ZONED,
    Type,
    inner,
    is_blank,
    is_fixed,
    is_instant,
    is_zone,
    known_time,
    wrap,
)
from tools.connectors.sql.models import Clock as Stored

# A time in text, and the offset after it. Markers such as 1970-01-01 and 9999-12-31 do not fit.
TEXT_TIME = (
    "^(?!1970-01-01)(?:19[7-9]|2[0-9]{2})[0-9]-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])"
    "[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]+)?)?"
)
TEXT_OFFSET = "(?:Z|[-+][01][0-9](?::?[0-5][0-9])?)"

PASSING = exp.Paren | exp.Alias | exp.Filter | exp.Ordered | exp.Order | exp.Limit | exp.Window
PASSING |= exp.IgnoreNulls | exp.RespectNulls | exp.Any | exp.All
# These hold values without reading them, or leave that to what holds them.
HOLDING = exp.Query | exp.From | exp.Join | exp.Table | exp.Lateral | exp.With | exp.CTE | exp.If
HOLDING |= exp.Values | exp.Group | exp.Rollup | exp.Cube | exp.GroupingSets | exp.Exists
# Functions that answer with one of these arguments.
CHOOSING = {
    **dict.fromkeys(("coalesce", "ifnull", "greatest", "least", "min", "max"), slice(None)),
    **dict.fromkeys(("any_value", "first_value", "last_value", "nth_value"), slice(1)),
    **dict.fromkeys(("lag", "lead"), slice(None, None, 2)),
    **dict.fromkeys(("if", "iif"), slice(1, None)),
}


class Times(Clock):
    wall_functions: ClassVar[frozenset[str]]  # those that give a day or a time without a zone

    def rule(self, node: exp.Expr, name: str) -> str | None:
        """The engine's own operations: converts their operands, and gives the kind."""
        raise NotImplementedError

    def text_reading(self) -> str:
        """SQL around a text column that holds times, which gives them as the user's, in text."""
        return ""

    def array_reading(self) -> str:
        """SQL around an array of times in the source's zone, which gives them with a zone."""
        return ""

    def read_zoned_text(self, node: exp.Expr) -> None:
        """It was taken out of JSON, and states its offset."""
        reader = node.find_ancestor(exp.Cast)
        if not (reader and reader.is_type(Type.TIMESTAMPTZ) and reader.this.unnest() is node):
            wrap(node, self.text_reading().replace("{0}", "({0})"))

    def rewrite(self, outputs: list[Field], times_in: inside.TimesIn) -> None:
        self.left_to_show: dict[int, str] = {}
        if self.as_written:
            return self.pin_as_written()
        self._read_texts()
        self._read_inner_times(times_in)
        self._note_days()
        self.of_fields: dict[Field, str] = {}
        self.reads_itself: set[Field] = set()
        # A UNION has one field for all its branches, besides those of the later branches.
        by_size = sorted(self.bound.fields, key=lambda field: len(field.origins))
        self.unions = {id(origin): union for union in by_size for origin in union.origins}
        for field in self.bound.fields:
            self.of_field(field)
        for node in reversed(list(self.tree.walk())):
            self.kind(node)
        for at, kind in enumerate(map(self.of_field, outputs)):
            if is_zone(kind) and not self.is_plain(kind):
                self.left_to_show[at] = kind
        return None

    def _read_texts(self) -> None:
        """They stay text, since queries cut and search it. So they are converted as it is read."""
        for use in self.bound.uses:
            for name, column in use.columns.items():
                is_text = column.clock and types.named(column.type) == types.TEXT
                differs = column.clock == Stored.OFFSET or self.stored != self.user
                if is_text and differs and (reading := self.text_reading()):
                    use.readings[name] = reading
                elif column.clock and column.type.endswith("]") and self.stored != self.user:
                    use.readings[name] = self.array_reading()

    def _read_inner_times(self, times_in: inside.TimesIn) -> None:
        """One that states no offset may be in any zone: another system often wrote the JSON."""
        for reading in list(inside.readings(self.tree, self.bound, times_in)):
            if reading.kind == inner_times.ZONED and reading.is_text:
                self.read_zoned_text(reading.node)
            elif reading.kind != inner_times.BARE or self.stored != self.user:
                self.left_as_stored.append(reading.column)

    def _note_days(self) -> None:
        """A nightly job's instants look just like days. Only in another zone does it matter."""
        for use in self.bound.uses if self.stored != self.user else ():
            for name, column in use.columns.items():
                if column.midnights and not (column.clock or column.reviewed):
                    self.taken_for_days.append(name)

    def shown(self, at: int, values: Sequence[object]) -> Sequence[object]:
        """A fetched column in the user's zone. Done here, it spares DISTINCT and ORDER BY."""
        zone = self.left_to_show.get(at)
        return zones.shown_column(values, zone, self.user) if zone else values

    def kind(self, node: exp.Expr) -> str:
        node = inner(node)
        if "kind" not in node.meta:
            # Operands first, and without recursion: a thousand ORs are a thousand deep.
            parts = node.walk(prune=lambda part: isinstance(part, exp.Query) or "kind" in part.meta)
            for part in reversed(list(parts)):
                if "kind" not in part.meta and not isinstance(part, Wrapped):
                    part.meta["kind"] = self._find_kind(part)
        return str(node.meta["kind"])

    def of_field(self, field: Field) -> str:
        if field.column:
            return self.of_column(field.column)
        if field.name == "ordinality":
            return OTHER
        field = self.unions[id(field.origins[0])]
        if field not in self.of_fields:
            # A CTE that reads itself keeps the kind of its first rows.
            self.of_fields[field] = OTHER
            may_step = self.bound.recursive and len(field.origins) > 1
            first = (self.steadied if may_step else self.kind)(field.origins[0])
            self.of_fields[field] = first
            self.reads_itself.discard(field)
            for origin in field.origins:
                self.kind(origin)
            if field in self.reads_itself:
                self.move_all(field.origins, first if is_instant(first) else WALL)
                self.same_form(field.origins)
            else:
                self.of_fields[field] = self.either(field.origins)
        self.reads_itself.add(field)
        return self.of_fields[field]

    def _find_kind(self, node: exp.Expr) -> str:
        name = function_name(node)
        if targets := self.bound.targets(node):
            return self.reference(node, targets)
        if (kind := self.pin(node)) is not None or (kind := self.rule(node, name)) is not None:
            return kind
        if isinstance(node, exp.Literal | exp.Null):
            return BLANK if is_blank(node) else WALL if known_time(node) else OTHER
        if (frame := node.args.get("spec")) and frame.text("kind").upper() == "RANGE":
            for key in getattr(node.args.get("order"), "expressions", ()):
                self.steadied(key.this)  # such a frame measures durations
        if isinstance(node, PASSING):
            return self.kind(node.this) if node.this else OTHER
        if isinstance(node, exp.Distinct):
            return self.kind(node.expressions[0]) if node.expressions else OTHER
        if isinstance(node, COMPARISONS):
            self._compare_rows(node)
        elif isinstance(node, exp.Case):
            branches = node.args["ifs"]
            if node.this:
                self.compare([node.this, *(branch.this for branch in branches)])
            values = [branch.args["true"] for branch in branches]
            return self.either([*values, *filter(None, [node.args.get("default")])])
        elif name in CHOOSING:
            return self.either(node.expressions[CHOOSING[name]])
        elif name == "nullif" and node.expressions:
            self.compare(node.expressions)
            return self.kind(node.expressions[0])
        elif isinstance(node, exp.Cast) and node.is_type(*NAIVE_TYPES):
            return kind if is_zone(kind := self.kind(node.this)) else WALL
        elif not _only_holds(node):
            self.label(list(node.iter_expressions()))
            is_day = isinstance(node, exp.Cast) and node.is_type(Type.DATE)
            return WALL if is_day or name in self.wall_functions else OTHER
        return OTHER

    def reference(self, node: exp.Expr, targets: list[Field]) -> str:
        if not isinstance(node, exp.Column):  # a subquery, or a position in ORDER BY
            return self.of_field(targets[0])
        # Where a name is both a column's and an output's, the column wins, but in MySQL's HAVING.
        clause = node.find_ancestor(exp.Having, exp.Select, exp.Anonymous)
        while isinstance(clause, exp.Anonymous):
            if function_name(clause) in functions.AGGREGATES:
                break
            clause = clause.find_ancestor(exp.Having, exp.Select, exp.Anonymous)
        is_output = isinstance(clause, exp.Having) and self.bound.catalog.dialect == "mysql"
        return self.of_field(targets[-1 if is_output else 0])

    def move(self, node: exp.Expr, target: str) -> None:
        node, kind = inner(node), self.kind(node)
        if isinstance(node, exp.Order | exp.Limit | exp.Distinct):  # within an aggregate
            parts = node.expressions if isinstance(node, exp.Distinct) else [node.this]
            if isinstance(node, exp.Order) and isinstance(node.this, exp.Distinct):
                parts += [key.this for key in node.expressions]  # which must be the same
            self.move_all([part for part in parts if is_instant(self.kind(part))], target)
        elif kind != BLANK and (is_instant(kind) or is_instant(target)):
            self.convert(node, kind, target)
            node.meta["kind"] = self.user if target == WALL else target

    def move_all(self, nodes: Sequence[exp.Expr], target: str) -> None:
        for node in list(nodes):
            self.move(node, target)

    def label(self, nodes: Sequence[exp.Expr]) -> None:
        """They are about to be read as the user's days and hours."""
        for node in nodes:
            if is_zone(kind := self.kind(node)) and isinstance(node, exp.Select):  # ARRAY(SELECT …)
                value = self.conversion(kind, self.user).replace("{0}", "v")
                wrap(node, f"SELECT {value} FROM ({{0}}) AS s(v)")
            elif is_zone(kind) and kind != self.user:
                self.move(node, WALL)

    def steadied(self, node: exp.Expr) -> str:
        """It is about to have hours added to it."""
        if is_zone(kind := self.kind(node)) and not zones.is_steady(kind):
            self.move(node, UTC)
        return self.kind(node)

    def measure(self, nodes: Sequence[exp.Expr]) -> None:
        """They are about to be subtracted. Days alone stay whole days apart."""
        instants = [kind for node in nodes if is_instant(kind := self.kind(node))]
        if instants:
            steady = is_zone(instants[0]) and zones.is_steady(instants[0])
            self.move_all(nodes, instants[0] if steady else UTC)

    def between_days(self, call: exp.Expr) -> bool:
        """Whether this Unix time is subtracted from another, and both are of calendar days."""
        if not isinstance(call.parent, exp.Sub):
            return False
        times = map(self.counted, call.parent.iter_expressions())
        return all(time and not is_instant(self.kind(time)) for time in times)

    def counted(self, node: exp.Expr) -> exp.Expr | None:
        """The time that this turns into Unix time, if it does."""
        raise NotImplementedError

    def either(self, nodes: Sequence[exp.Expr]) -> str:
        """A value that is one of these, row by row."""
        kinds = {self.kind(node) for node in nodes} - {BLANK}
        instants = set(filter(is_instant, kinds))
        if len(kinds) <= 1 or not instants:
            return kinds.pop() if len(kinds) == 1 else OTHER if kinds else BLANK
        if ZONED in kinds:
            target = ZONED
        elif OTHER in kinds and self.mixes_types:  # as in coalesce(shipped_at, 'not yet')
            self.label(nodes)
            return OTHER
        else:
            steady = len(instants) == 1 and zones.is_steady(min(instants))
            target = min(instants) if steady else UTC
        self.move_all(nodes, target)
        return target

    def _compare_rows(self, test: exp.Expr) -> None:
        rows = [self._cells(operand) for operand in operands(test)]
        for cells in zip(*rows, strict=False):
            values = [cell for cell in cells if isinstance(cell, exp.Expr)]
            if len(values) == len(cells):
                self.compare(values, test if len(rows[0]) == 1 else None)
            elif fields := [cell for cell in cells if isinstance(cell, Field)]:
                self.compare_with_rows(values, fields[0])
            else:
                self.label(values)

    def _cells(self, operand: exp.Expr) -> Sequence[exp.Expr | Field | None]:
        """The values of a row, the columns of a set of rows, or None for an array."""
        quantified = isinstance(operand, exp.Any | exp.All)
        fields = self.bound.targets(operand.this if quantified else operand)
        if quantified and not isinstance(operand.this, exp.Query):
            return [None]
        if isinstance(operand, exp.Query) and (operand.arg_key == "query" or len(fields) > 1):
            return fields
        is_row = isinstance(operand, exp.Tuple) or function_name(operand) == "row"
        return fields if quantified else list(operand.expressions) if is_row else [operand]

    def compare_with_rows(self, nodes: Sequence[exp.Expr], field: Field) -> None:
        kind = self.of_field(field)
        self.move_all(nodes, kind if is_instant(kind) else WALL)
        self.same_form([*nodes, *field.origins])

    def same_form(self, nodes: Sequence[exp.Expr]) -> None:
        """Where times are text, those that meet must be written alike."""

    def compare(self, nodes: Sequence[exp.Expr], test: exp.Expr | None = None) -> None:
        """The others are converted to suit a stored column, so that its index serves."""
        instants = [node for node in nodes if is_instant(self.kind(node))]
        if not instants:
            return
        varying = [node for node in instants if not is_fixed(node)]
        if stored := [node for node in varying if self.bound.stored(inner(node))]:
            self.move_all(nodes, self.kind(stored[0]))
        elif varying or all(map(is_fixed, nodes)):
            self.measure(nodes)
        else:
            self.label(nodes)


def _only_holds(node: exp.Expr) -> bool:
    if isinstance(node, exp.Tuple):
        return not isinstance(node.parent, exp.Alias)
    return isinstance(node, HOLDING) or function_name(node) in ("count", "grouping")

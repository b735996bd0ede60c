"""Where a result's values meet others by = or IN, they match as people mean them.

Text meets numbers exactly, and a phone or a name matches in any spelling. Each such comparison
reads a key in place of the column. The key is a column of the table's own subquery, and is handed
up through CTEs, because SQLite and MySQL can index that and could not index an expression.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import chain, takewhile
from operator import is_not
from secrets import token_hex

from sqlglot import exp

from tools.connectors.sql.guard import harmless, keys, types
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.census import Probe
from tools.connectors.sql.guard.exactness import Change
from tools.connectors.sql.guard.inputs import Input
from tools.connectors.sql.guard.privacy import EQUALITY
from tools.connectors.sql.guard.scopes import Field, Key, quoted
from tools.connectors.sql.guard.syntax import function_name, refusal
from tools.connectors.sql.guard.times.kinds import wrap
from tools.connectors.sql.guard.types import NUMBERS, TEXT, UNKNOWN, Types
from tools.connectors.sql.models import Private
from tools.connectors.sql.rights import SOURCE
from tools.results.cells import as_number

Side = list[exp.Expr]  # a value, or a subquery's output in each branch of its UNION

EXACT_IN_A_FLOAT = 10**15
EXACT_IN_SQLITE = 2**63
SPELLED = {
    **dict.fromkeys((Private.NAME, Private.EMAIL, Private.ADDRESS), keys.any_case),
    **dict.fromkeys((Private.ID, Private.CARD), keys.unspaced),
}


class Matcher:
    def __init__(self, bound: Binder, typed: Types, probe: Probe) -> None:
        self.probe = probe
        self.bound, self.typed, self.dialect = bound, typed, bound.catalog.dialect
        self.questions: dict[str, str] = {}  # by mark, a query whose answer is to replace it

    def rewrite(self, tree: exp.Expr) -> None:
        for test in list(tree.find_all(exp.Predicate)):
            for left, right in list(self._pairs(test)):
                if any(map(_input_of, self._drawn_on([*left, *right]))):
                    self._match(left, right)
            if isinstance(test, exp.In) and isinstance(test.parent, exp.Not):
                self._without_blanks(test)
        for operation in tree.find_all(exp.Intersect, exp.Except):
            self._check_sets(operation)

    def with_written_numbers(self, tree: exp.Expr) -> list[Change]:
        """In any query, `code = 731` finds 731 and 00731, and not 731-A. No engine does so itself.

        The changes are made after those of times, as they hide what a node was.
        """
        changes: list[Change] = []
        for test in tree.find_all(exp.Predicate):
            sides: dict[int, Side] = {}
            others: dict[int, Side] = defaultdict(list)
            for left, right in self._pairs(test):
                for side, other in ((left, right), (right, left)):
                    sides[id(side[0])] = side
                    others[id(side[0])] += other
            for key, side in sides.items():
                changes += self._text_with_written(side, others[key])
        return changes

    def _text_with_written(self, text: Side, others: Side) -> list[Change]:
        numbers = [other for other in others if other.is_number]
        if not numbers or _is_literal(text) or any(self.typed.of(part) != TEXT for part in text):
            return []
        whole = [n for n in numbers if isinstance(n, exp.Literal) and n.name.isdecimal()]
        is_exact = all(abs(Decimal(n.sql())) < EXACT_IN_SQLITE for n in numbers)
        is_mixed = len(numbers) < len(others)
        # A refusal must not tell which values the rows of others hold.
        sought = [] if is_mixed else [n.name for n in whole]
        is_read = len(whole) < len(numbers) or self._is_padded(text, sought)
        if is_read and is_mixed:
            raise refusal(
                "A list that mixes numbers and text could miss text such as 00731. Put every "
                "value in quotes as it is stored, or write x IN (731) OR x IN ('A1')."
            )
        for number in () if is_read and is_exact else whole:  # as text, which an index serves
            number.set("this", number.name.lstrip("0") or "0")
            number.set("is_string", True)
        key = (keys.as_number if is_exact else keys.unpadded)(self.dialect)
        return [partial(wrap, part, key.template) for part in text] if is_read else []

    def _is_padded(self, text: Side, numbers: Sequence[str]) -> bool:
        """Whether it may write these, or any number if none is given, as more than digits."""
        return any(
            not (field and field.column) or field.column.padded or self._finds(field, numbers)
            for field in map(self.bound.stored, text)
        )

    def _finds(self, field: Field, numbers: Sequence[str]) -> bool:
        """No sample was like 00731 or 731.0, but any other row may be. An index tells at once."""
        table, name = self._table_of(field), quoted(field.name).sql(self.dialect)
        test = keys.spelled_otherwise(self.dialect).format(name)
        if numbers:
            spans = (
                f"{name} > '{low}' AND {name} < '{high}'" for low, high in keys.spans_of(numbers)
            )
            test = f"({' OR '.join(spans)}) AND {test}"
        # If it is too slow to answer, the query has no index to lose.
        return self.probe(f"SELECT 1 FROM {table} WHERE {test} LIMIT 1") != []

    def _table_of(self, field: Field) -> str:
        assert field.use
        return ".".join(quoted(part).sql(self.dialect) for part in field.use.readable.table.path)

    def _check_sets(self, operation: exp.Expr) -> None:
        """They compare whole rows, where no key can stand in for a column."""
        outputs = self.bound.targets(operation), self.bound.targets(operation.expression)
        for both, second in zip(*outputs, strict=True):
            right = second.origins
            left = list(takewhile(partial(is_not, right[0]), both.origins))
            found = {types.either(map(self.typed.of, side)) for side in (left, right)}
            is_mixed = TEXT in found and not found.isdisjoint(NUMBERS)
            has_input = any(map(_input_of, self._drawn_on([*left, *right])))
            if has_input and (is_mixed or self._spelled_kinds(left, right)):
                raise refusal(
                    f"{operation.key.upper()} would miss rows that write {both.name} in another "
                    "way. Use IN, NOT IN or a join, which match them."
                )

    def _pairs(self, test: exp.Expr) -> Iterator[tuple[Side, Side]]:
        if isinstance(test, EQUALITY | exp.In):
            for other in test.iter_expressions():
                if other is not test.this:
                    yield from zip(self._row(test.this), self._row(other), strict=False)

    def _row(self, node: exp.Expr) -> list[Side]:
        node = node.this if isinstance(node, exp.Any | exp.All) else node
        if isinstance(node, exp.Query):
            return [list(field.origins) for field in self.bound.targets(node)]
        return [[part] for part in (node.expressions if isinstance(node, exp.Tuple) else [node])]

    def _match(self, left: Side, right: Side) -> None:
        if _is_literal(left) or _is_literal(right):
            return self._suit_literal(*((left, right) if _is_literal(left) else (right, left)))
        if self._in_any_spelling(left, right):
            return None
        (one, its), (other, theirs) = sorted(
            ((side, types.either(map(self.typed.of, side))) for side in (left, right)),
            key=lambda pair: pair[1] != TEXT,
        )
        if "float" in (its, theirs):
            self._check_digits([*left, *right])
        if its == TEXT and theirs in NUMBERS:
            self._text_with_number(one, other)
        elif its == theirs == TEXT and self.dialect == "mysql":
            for ours, stored in ((one, other), (other, one)):
                fields = self._plain(ours) or []
                is_untouched = len(ours) == 1 and fields == [self.bound.stored(ours[0])]
                if is_untouched and _input_of(fields[0]):
                    self._rekey(ours, self._collated_as(stored, keys.AS_TEXT))
        elif its == TEXT and theirs == UNKNOWN and (untyped := self._plain(other)):
            if any(f.column and f.column.type.lower() == "uuid" for f in untyped):
                if self._plain(one):
                    self._rekey([*one, *other], keys.any_case(self.dialect))
            elif self.dialect != "mysql" and not any(map(_input_of, untyped)):
                self._rekey(other, keys.as_written(self.dialect))
        return None

    def _suit_literal(self, written: Side, side: Side) -> None:
        """MySQL would compare '1234567890123456789' and a number as doubles."""
        [literal], type_ = written, types.either(map(self.typed.of, side))
        if type_ in NUMBERS and literal.is_string and keys.NUMBER.fullmatch(literal.name):
            literal.set("is_string", False)

    def _spelled_kinds(self, left: Side, right: Side) -> list[Private]:
        """Of values that people spell in several ways, if they are from different places."""
        drawn_on = [self._drawn_on(left), self._drawn_on(right)]
        if len(set(map(self._home, chain.from_iterable(drawn_on)))) == 1:
            return []
        kinds = [{field.column.private for field in side if field.column} for side in drawn_on]
        return [kind for kind in (Private.PHONE, *SPELLED) if {kind} in kinds]

    def _in_any_spelling(self, left: Side, right: Side) -> bool:
        """Says whether they are such values."""
        if not (kinds := self._spelled_kinds(left, right)):
            return False
        both = [*left, *right]
        if is_phone := kinds[0] == Private.PHONE:
            listed = (given.cells(f.name) for f in self._drawn_on(both) if (given := _input_of(f)))
            key = keys.phone(self.dialect, chain.from_iterable(listed))
        else:
            key = SPELLED[kinds[0]](self.dialect)
        if self._plain(both, loosely=is_phone):
            self._rekey(both, key)
        elif types.either(map(self.typed.of, both)) == TEXT:  # as well, but with no index
            for node in both:
                wrap(node, key.template)
        else:
            return False
        return True

    def _home(self, field: Field) -> object:
        """Values from one database are compared as that database would."""
        if not (given := _input_of(field)):
            return str(self.bound.catalog.source.pk)
        reads = {(each.kind, each.key) for each in given.result.inputs}
        if len(reads) == 1 and given.stored(field.name).made == "stored":
            [(kind, key)] = reads
            if kind == SOURCE:
                return key
        return given, field.name

    def _text_with_number(self, text: Side, number: Side) -> None:
        """The result's side gives way, so that the source's index serves, unless 00731 needs it."""
        if (fields := self._plain(text)) and all(map(_input_of, fields)):
            return self._rekey(text, keys.AS_NUMBER)
        fields = self._plain(number)
        if fields and all(map(_input_of, fields)) and not any(n % 1 for n in self._numbers(fields)):
            sought = {abs(n) for n in self._numbers(fields)}
            if self._plain(text) and self._is_padded(text, [f"{n:.0f}" for n in sought]):
                if all(n < EXACT_IN_SQLITE for n in sought):
                    return self._rekey(text, keys.as_number(self.dialect))
                return self._rekey([*text, *number], keys.unpadded(self.dialect))
            return self._rekey(number, self._collated_as(text, keys.DIGITS))
        raise refusal(
            "Text is compared with a number here, which could match the wrong rows. Compare the "
            "plain columns, or CAST one side: ids to text, amounts to a decimal."
        )

    def _collated_as(self, side: Side, key: Key) -> Key:
        """MySQL uses a column's index only for text in that column's own collation."""
        field = self.bound.stored(side[0])
        if not (self.dialect == "mysql" and field and field.use) or _input_of(field):
            return key
        table, value = self._table_of(field), f"MIN({quoted(field.name).sql('mysql')})"
        charset, collation = token_hex(16), token_hex(16)
        self.questions[charset] = f"SELECT CHARSET({value}) FROM {table} WHERE false"
        self.questions[collation] = f"SELECT COLLATION({value}) FROM {table} WHERE false"
        return replace(key, template=f"CONVERT({{0}} USING {charset}) COLLATE `{collation}`")

    def _check_digits(self, nodes: Side) -> None:
        if any(abs(number) >= EXACT_IN_A_FLOAT for number in self._numbers(self._drawn_on(nodes))):
            raise refusal(
                "Long ids are compared with floating-point numbers, which have lost their last "
                "digits, so wrong rows would match. Tell the user that the ids are needed as text."
            )

    def _numbers(self, fields: list[Field]) -> Iterator:
        cells = (cell for f in fields if (given := _input_of(f)) for cell in given.cells(f.name))
        return filter(None, map(as_number, cells))

    def _without_blanks(self, test: exp.In) -> None:
        """One empty cell in a list would make NOT IN reject every row."""
        for side in self._row(query) if (query := test.args.get("query")) else ():
            for value in side if any(map(_input_of, self._plain(side) or ())) else ():
                if select := value.parent_select:
                    filled = exp.Is(this=self._bare(value).copy(), expression=exp.Null())
                    select.where(exp.Not(this=filled), copy=False)

    def _drawn_on(self, nodes: Side) -> list[Field]:
        """The tables' columns that reach these values."""
        seen: dict[Field, None] = {}
        waiting = list(nodes)
        while waiting:
            for node in waiting.pop().walk(prune=lambda part: bool(self.bound.targets(part))):
                for field in self.bound.targets(node):
                    waiting += () if field in seen else field.origins
                    seen[field] = None
        return [field for field in seen if field.column]

    def _plain(self, nodes: Side, *, loosely: bool = False) -> list[Field] | None:
        """The tables' columns that these pass on, if a key can be handed up beside each."""
        seen: dict[Field, None] = {}
        waiting = list(nodes)
        while waiting:
            node = waiting.pop()
            column = self._bare(node, loosely=loosely)
            if not (isinstance(column, exp.Column) and column.table and self.bound.targets(column)):
                return None
            field = self.bound.targets(column)[0]
            if field not in seen and not all(map(self._can_carry, field.origins)):
                return None
            waiting += () if field in seen else field.origins
            seen[field] = None
        return [field for field in seen if field.column]

    def _can_carry(self, output: exp.Expr) -> bool:
        if not (isinstance(output.parent, exp.Alias) and (select := output.parent_select)):
            return False
        group = select.args.get("group")
        subtotals = group and group.find(exp.Rollup, exp.Cube, exp.GroupingSets)
        cte = select.find_ancestor(exp.CTE)
        recurs = cte and any(table.name == cte.alias for table in cte.find_all(exp.Table))
        return not (subtotals or recurs)

    def _bare(self, node: exp.Expr, *, loosely: bool = True) -> exp.Expr:
        """Without the tidying that a key does too. Only a phone's key drops separators."""
        while True:
            inner = harmless.kept_whole(node, self.dialect)
            recases = function_name(node) in harmless.RECASING or isinstance(node, exp.Trim)
            if isinstance(node, exp.Paren):
                node = node.this
            elif inner is not None and (loosely or recases):
                node = inner
            else:
                return node

    def _rekey(self, nodes: Side, key: Key) -> None:
        handed: dict[Field, str] = {}
        for node in nodes:
            column = self._bare(node)
            column.set("this", quoted(self._hand_up(self.bound.targets(column)[0], key, handed)))
            if column is not node:
                node.replace(column.pop())
            if isinstance(column.parent, exp.Alias):
                _group_by(column)

    def _hand_up(self, field: Field, key: Key, handed: dict[Field, str]) -> str:
        """Give the field's table or subquery one more column, and return its name."""
        if field in handed:
            return handed[field]
        handed[field] = name = f"key_{token_hex(6)}"  # or a query could name a column alike
        if field.use:
            field.use.keys[name] = field.name, key
            return name
        for output in field.origins:
            below = self._hand_up(self.bound.targets(self._bare(output))[0], key, handed)
            column = exp.Column(this=quoted(below), table=quoted(self._bare(output).text("table")))
            assert output.parent_select
            output.parent_select.append("expressions", exp.Alias(this=column, alias=quoted(name)))
            _group_by(column)
        holder: exp.Expr | None = field.origins[0].parent_select
        while holder and not holder.args.get("alias"):
            holder = holder.parent
        if holder and holder.args["alias"].columns:
            holder.args["alias"].append("columns", quoted(name))
        return name


def _group_by(output: exp.Expr) -> None:
    group = output.parent_select and output.parent_select.args.get("group")
    if group and group.expressions:
        group.append("expressions", output.copy())


def _input_of(field: Field) -> Input | None:
    readable = field.use.readable if field.use else None
    return readable if isinstance(readable, Input) else None


def _is_literal(side: Side) -> bool:
    return len(side) == 1 and isinstance(side[0], exp.Literal | exp.Null)

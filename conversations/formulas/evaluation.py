"""A formula's value over the stored rows, in decimal arithmetic, and the cells that it read."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from conversations.formulas.operations import AGGREGATES, ARITHMETIC, COMPARISONS, LOGIC
from conversations.formulas.syntax import Call, Field, Name, Node, Pick, Unusable
from conversations.formulas.tables import Cell, Table, fold, has_label

MAX_CELLS = 5_000_000  # visited for one answer, or one `calculate`
WORDS: dict[str, Cell] = {"true": True, "false": False, "null": None, "none": None}


class NoSuchRow(Unusable):
    pass


@dataclass(frozen=True)
class Selection:
    table: Table
    rows: range | list[int]
    path: str = ""  # a column, once it is whole
    by_label: bool = False


@dataclass(frozen=True)
class Series:
    table: Table
    cells: dict[int, Cell]  # by row


class Read(NamedTuple):
    table: Table
    column: int | None  # None where rows are only counted
    rows: range | list[int]


@dataclass
class Scope:
    """What the formulas of one text share."""

    table_named: Callable[[str], Table | None]
    now: datetime
    cells_left: int = MAX_CELLS


@dataclass
class Evaluation:
    scope: Scope
    within: Table | None = None  # whose columns need no prefix
    # With this, each datum is moved a little. A value that stays put does not rest on the data.
    nudged: Callable[[Decimal], bool] | None = None  # which constants count as data too
    reads: list[Read] = field(default_factory=list)
    constants: list[Decimal] = field(default_factory=list)

    def value(self, node: Node) -> Cell:
        try:
            found = self._cells(node)
        except ArithmeticError:
            found = None
        if isinstance(found, Series):
            cells = list(found.cells.values())
            if len(cells) > 1 and all(isinstance(cell, bool) for cell in cells):
                return all(self._all_of(found))
            if len(cells) != 1:
                raise Unusable(f"It names {len(cells)} rows. Pick one by its labels, or aggregate.")
            [found] = cells
        if found is None or (isinstance(found, Decimal) and found.adjusted() > 30):
            raise Unusable("It has no value: a cell is empty, or it divides by zero.", "undefined")
        return found

    def _cells(self, node: Node) -> Series | Cell:
        found = self._evaluate(node)
        if not isinstance(found, Selection):
            return found
        table, column = found.table, found.table.column(found.path)
        self._spend(len(found.rows))
        self.reads.append(Read(table, column, found.rows))
        stored = table.cells(column)
        cells = {row: stored[row] for row in found.rows}
        if table.columns[column].constant or len(cells) == 1:
            typed = {cell for cell in cells.values() if not table.is_data(column, cell)}
            self.constants += [abs(cell) for cell in typed if isinstance(cell, Decimal)]
        if self.nudged:
            salt = _salt(table.name, column)
            data = (row for row, cell in cells.items() if table.is_data(column, cell))
            cells |= {row: _nudge(cells[row], salt + row) for row in data}
        is_cell = len(cells) == 1 and (found.by_label or table.size == 1)
        return next(iter(cells.values())) if is_cell else Series(table, cells)

    def _evaluate(self, node: Node) -> Selection | Series | Cell:
        match node:
            case Decimal():
                self.constants.append(node)
                return _nudge(node, _salt(node)) if self.nudged and self.nudged(node) else node
            case Name(word):
                return self._named(word)
            case Field(of, name):
                return _field(self._evaluate(of), name)
            case Pick(of, keys):
                return self._pick(self._evaluate(of), keys)
            case Call(name, arguments) if name in AGGREGATES:
                return self._aggregate(node)
            case Call("in", (item, Call("list", options))):
                tests = (self._cells(Call("==", (item, option))) for option in options)
                return self._apply(lambda *found: any(found), list(tests))
            case Call("in", arguments):
                return self._evaluate(Call("==", arguments))
            case Call("round" | "ceil" | "floor", (exact, *_places)) if self.nudged:
                return self._evaluate(exact)
            case Call(name, arguments) if operation := (COMPARISONS | LOGIC).get(name):
                return self._apply(operation, [self._cells(each) for each in arguments])
            case Call(name, arguments) if name in ARITHMETIC:
                return self._arithmetic(node)
            case Call(name):
                raise Unusable(
                    f"There is no {name}. Use {', '.join(AGGREGATES)}, abs, round, days."
                )
        return node

    def _named(self, word: str) -> Selection | Cell:
        if table := self.scope.table_named(word.lower()):
            return Selection(table, range(table.size))
        if self.within and self.within.has(word):
            return Selection(self.within, range(self.within.size), word)
        now = self.scope.now.isoformat(timespec="seconds")
        return (WORDS | {"today": now[:10], "now": now}).get(word.lower(), word)

    def _arithmetic(self, call: Call) -> Series | Cell:
        def operate(*cells: Cell) -> Cell:
            value = None if None in cells else ARITHMETIC[call.name](*cells)
            from_dates = self.nudged and isinstance(cells[0], str) and len(self.reads) > earlier
            return _nudge(value, _salt(call)) if from_dates else value

        earlier = len(self.reads)
        return self._apply(operate, [self._cells(each) for each in call.arguments])

    def _apply(
        self, operation: Callable[..., Cell], operands: list[Series | Cell]
    ) -> Series | Cell:
        """Row by row. A single row serves every row of the other side."""
        series = [each for each in operands if isinstance(each, Series)]
        first = max(series, key=lambda each: len(each.cells) != 1, default=None)
        rows = list(first.cells) if first else [0]
        self._spend(len(rows))
        lined_up = (_lined_up(each, first, rows) for each in operands)
        try:
            cells = dict(zip(rows, map(operation, *lined_up), strict=True))
        except TypeError:
            raise Unusable("A function has the wrong number of arguments.") from None
        return Series(first.table, cells) if first else cells[0]

    def _aggregate(self, call: Call) -> Cell:
        cells: list[Cell] = []
        earlier = len(self.reads)
        for argument in call.arguments:
            if isinstance(argument, str) and self.within:
                argument = Name(argument)
            if call.name == "count" and (rows := self._whole_rows(argument)):
                self.reads.append(Read(rows.table, None, rows.rows))
                found: Series | Cell = Series(rows.table, dict.fromkeys(rows.rows, True))
            else:
                found = self._cells(argument)
            cells += self._all_of(found) if isinstance(found, Series) else [found]
        counts = call.name in ("count", "distinct") or any(type(cell) is bool for cell in cells)
        value = AGGREGATES[call.name]([cell for cell in cells if cell is not None])
        of_data = any(not c.constant for read in self.reads[earlier:] for c in read.table.columns)
        return _nudge(value, _salt(call)) if self.nudged and counts and of_data else value

    def _whole_rows(self, node: Node) -> Selection | None:
        found = None if isinstance(node, Call) else self._evaluate(node)
        return found if isinstance(found, Selection) and not found.path else None

    def _all_of(self, series: Series) -> list[Cell]:
        if not series.table.complete:
            detail = f"{series.table.name} lacks some rows. Aggregate in the query instead."
            raise Unusable(detail, "truncated")
        if not (left_out := _totals_among(series)):
            return list(series.cells.values())
        for at, (table, column, rows) in enumerate(self.reads):
            if table is series.table and list(rows) == list(series.cells):
                self.reads[at] = Read(table, column, [row for row in rows if row not in left_out])
        return [cell for row, cell in series.cells.items() if row not in left_out]

    def _pick(self, of: Selection | Series | Cell, keys: tuple[Node, ...]) -> Selection | Series:
        if not isinstance(of, Selection | Series):
            raise Unusable("Square brackets follow a result or a column, such as r1.sales[App].")
        table, first = of.table, keys[0]
        if isinstance(of, Selection) and isinstance(first, str) and table.has(_joined(of, first)):
            return self._pick(_field(of, first), keys[1:]) if keys[1:] else _field(of, first)
        rows, by_label = of.rows if isinstance(of, Selection) else list(of.cells), True
        for key in keys:
            # A condition only chooses rows: its numbers are free, and it is never nudged.
            found = Evaluation(self.scope, table)._cells(key)
            if isinstance(found, Series | bool):
                chosen = Series(table, dict.fromkeys(rows))
                tests = _lined_up(found, chosen, list(rows))
                rows, by_label = (
                    [r for r, met in zip(rows, tests, strict=True) if met is True],
                    False,
                )
            else:
                rows = self._labelled(table, rows, str(found))
        if isinstance(of, Series):
            return Series(table, {row: of.cells[row] for row in rows})
        return Selection(table, rows, of.path, by_label)

    def _labelled(self, table: Table, rows: range | list[int], label: str) -> list[int]:
        """In the first column that has the label, text before numbers."""
        folded = fold(label)
        for column in sorted(range(len(table.columns)), key=lambda at: table.columns[at].numeric):
            self._spend(len(rows))
            cells = table.cells(column)
            if found := [row for row in rows if has_label(cells[row], folded)]:
                return found
        raise NoSuchRow(f"No such row of {table.name} has the label {label}. Copy it from a cell.")

    def _spend(self, cells: int) -> None:
        self.scope.cells_left -= cells
        if self.scope.cells_left < 0:
            raise Unusable(
                "That is too many rows for formulas. Aggregate in the query.", "too_large"
            )


def _totals_among(series: Series) -> set[int]:
    """The rows that would count its other rows a second time."""
    table = series.table
    found = table.totals() if len(series.cells) > 1 else {}
    totals = {row: total for row, total in found.items() if row in series.cells}
    if len(totals) == len(series.cells):  # subtotals, which were picked as such
        grand = [row for row, total in totals.items() if total.is_grand]
        return set(grand[1:] if len(grand) == len(totals) else grand)
    for row, total in totals.items():
        if not total.is_sure:
            column = next(iter(total.marks), 0)
            cell, name = table.cells(column)[row], f'{table.name}["{table.columns[column].name}"]'
            label = "null" if cell is None else f'"{cell}"'
            raise Unusable(
                f"A row of {table.name} may be a total, which would count twice. Leave it out with "
                f"[{name} != {label}]. If it is a record, add it as a second argument. "
                "Ask the user if you cannot tell.",
                "may_hold_totals",
            )
    return set(totals)


def _joined(of: Selection, name: str) -> str:
    return f"{of.path}.{name}" if of.path else name


def _field(of: Selection | Series | Cell, name: str) -> Selection:
    if isinstance(of, Series):
        raise Unusable(f"Put .{name} right after a result's name.")
    if not isinstance(of, Selection):
        raise Unusable(f"No tool's reply has given the name {of} yet, so it has no {name}.")
    if part := of.table.parts.get(_joined(of, name)):
        return Selection(part, range(part.size))
    return Selection(of.table, of.rows, _joined(of, name), of.by_label)


def _lined_up(operand: Series | Cell, first: Series | None, rows: list[int]) -> list[Cell]:
    """The operand's cell for each of `first`'s rows: the same row, or the one with its labels."""
    if not isinstance(operand, Series) or first is None:
        return [operand] * len(rows)  # type: ignore[list-item]
    if operand.table is first.table and operand.cells.keys() >= set(rows):
        return [operand.cells[row] for row in rows]
    if len(operand.cells) == 1:
        return list(operand.cells.values()) * len(rows)
    ours, theirs = _label_columns(first), _label_columns(operand)
    shared = [name for name in ours if name in theirs]
    keys = list(zip(*(ours[name] for name in shared), strict=True))
    by_key = dict(
        zip(
            zip(*(theirs[name] for name in shared), strict=True),
            operand.cells.values(),
            strict=False,
        )
    )
    if len(by_key) != len(operand.cells) or len(keys) != len(rows) or by_key.keys() - set(keys):
        raise Unusable("The two sides do not have the same rows. Name single cells, or aggregate.")
    return [by_key.get(key) for key in keys]


def _label_columns(series: Series) -> dict[str, list[str]]:
    """By name, those that tell its rows apart."""
    labels = [series.table.labels(row) for row in series.cells]
    found = {
        c.name: [row.get(at, "") for row in labels] for at, c in enumerate(series.table.columns)
    }
    return {name: cells for name, cells in found.items() if len(set(cells)) > 1}


def _salt(*identity: object) -> int:
    return zlib.crc32(repr(identity).encode())


def _nudge(cell: Cell, salt: int) -> Cell:
    if not isinstance(cell, Decimal):
        return cell
    return cell + (abs(cell) + 1) * (salt * 7919 % 997 + 1) / 9973

"""From a stored result to the series of a chart. Nothing is summed or left out unsaid."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan, nan
from typing import Literal

from django.utils.translation import gettext as _

from tools.common.errors import Refusal
from tools.common.users import User
from tools.masking import vault
from tools.results import cells
from tools.results.models import Result
from tools.results.store import Row, visible_rows

Kind = Literal["line", "bar", "pie"]

MAX_ROWS = 5_000
MAX_BARS = 60
MAX_SERIES = 10
MAX_SLICES = 10


@dataclass(frozen=True)
class Chart:
    kind: Kind
    title: str
    labels: list[str]
    series: list[tuple[str, list[float]]]  # each has a value, or NaN, for each label
    same_unit: bool  # true where the series are parts of one column


def plan_chart(
    result: Result, viewer: User, kind: Kind, x: str = "", y: Sequence[str] = (), title: str = ""
) -> Chart:
    """Raises Refusal, with what to change, where the rows make no honest chart."""
    if not result.row_count:
        raise _refusal(_("There are no rows to draw."))
    if result.truncated or result.row_count > MAX_ROWS:
        raise _refusal(_("There are too many rows to draw. Group them in the query first."))
    across = _place(result, x) if x else _first_label_column(result)
    measures = _measures(result, viewer, y, across)
    hide = vault.Masker(viewer, result.origin).label  # unlike blanks, labels tell people apart
    rows = [_short(row) for row in visible_rows(result, viewer, hide=hide)]
    names = [result.columns[index].name for index in measures]
    by = None if across is None else _series_column(result, rows, across, measures)

    if across is None:  # one row of figures: its columns are the labels
        labels, series = names, [("", [_value(rows[0][index]) for index in measures])]
    elif by is not None:
        labels, series = _spread(rows, across, by, measures[0])
    else:
        labels = [_label(row[across]) for row in rows]
        series = [
            (n, [_value(row[i]) for row in rows]) for n, i in zip(names, measures, strict=True)
        ]

    if all(isnan(value) for _name, values in series for value in values):
        raise _refusal(_("There are no numbers to draw."))
    if len(series) > MAX_SERIES or (kind == "bar" and len(labels) > MAX_BARS):
        raise _refusal(_("That is too much for one chart. Draw the largest few, or use a line."))
    if kind != "bar" and len(set(labels)) < len(labels):
        raise _refusal(_("A label has several rows. Group by it in the query first."))
    if kind == "pie":
        if len(series) > 1:
            raise _refusal(_("A pie shows one column of numbers by one column of labels."))
        labels, series = _slices(labels, series[0])
    title = vault.reveal(title, owner_id=result.user_id, viewer=viewer)
    return Chart(kind, title, labels, series, same_unit=by is not None)


def _place(result: Result, name: str) -> int:
    names = [column.name for column in result.columns]
    if name not in names:
        raise _refusal(_("There is no such column. The columns are: %s.") % ", ".join(names))
    return names.index(name)


def _first_label_column(result: Result) -> int | None:
    default = None if result.row_count == 1 else 0
    return next((i for i, column in enumerate(result.columns) if not column.numeric), default)


def _measures(result: Result, viewer: User, y: Sequence[str], across: int | None) -> list[int]:
    hidden = not vault.may_unmask(viewer, result.origin)
    drawable = {
        index: column.name
        for index, column in enumerate(result.columns)
        if column.numeric and index != across and not (column.private and hidden)
    }
    chosen = [_place(result, name) for name in y] or [
        index for index, name in drawable.items() if not f"_{name}".endswith(("_id", "Id", "ID"))
    ]
    if not chosen or not drawable.keys() >= {*chosen}:
        detail = _("Only unmasked columns of numbers can be drawn. Here they are: %s.")
        raise _refusal(detail % (", ".join(drawable.values()) or "-"))
    return chosen


def _series_column(result: Result, rows: list[Row], across: int, measures: list[int]) -> int | None:
    """In rows such as (day, channel, sales), the column that tells a day's rows apart."""
    if len({_label(row[across]) for row in rows}) == len(rows):
        return None
    for index, column in enumerate(result.columns):
        pairs = {(_label(row[across]), _label(row[index])) for row in rows}
        if not column.numeric and len(pairs) == len(rows):
            if len(measures) > 1:
                raise _refusal(_("With a series for each %s, draw one column.") % column.name)
            return index
    return None


def _spread(
    rows: list[Row], across: int, by: int, measure: int
) -> tuple[list[str], list[tuple[str, list[float]]]]:
    values = {(_label(row[across]), _label(row[by])): _value(row[measure]) for row in rows}
    labels = list(dict.fromkeys(label for label, _name in values))
    names = list(dict.fromkeys(name for _label, name in values))[: MAX_SERIES + 1]
    return labels, [(name, [values.get((label, name), nan) for label in labels]) for name in names]


def _slices(
    labels: list[str], series: tuple[str, list[float]]
) -> tuple[list[str], list[tuple[str, list[float]]]]:
    name, values = series
    parts = sorted(((v, n) for v, n in zip(values, labels, strict=True) if v > 0), reverse=True)
    if not parts or any(value < 0 for value in values):
        raise _refusal(_("A pie needs positive numbers. Use a bar chart."))
    if len(parts) > MAX_SLICES:
        rest = parts[MAX_SLICES - 1 :]
        parts[MAX_SLICES - 1 :] = [(sum(v for v, _n in rest), _("%d others") % len(rest))]
    return [label for _v, label in parts], [(name, [value for value, _label in parts])]


def _short(row: Row) -> Row:
    return [cell if isinstance(cell, int | float | None) else _label(cell)[:200] for cell in row]


def _label(cell: object) -> str:
    return _("(empty)") if cell in (None, "") else cells.as_text(cell)


def _value(cell: object) -> float:
    number = cells.as_number(cell)
    return nan if number is None else float(number)


def _refusal(detail: str) -> Refusal:
    return Refusal("cannot_draw", detail)

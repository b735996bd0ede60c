"""A statistic with no usable citation. It passes only as a plain copy: nothing is worked out."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import chain

from conversations.figures import direction, labels, premises, quoted, wording
from conversations.figures.citations import Verdict
from conversations.figures.evidence import numbers_in, typed_in
from conversations.figures.marks import MARK, Figure, figure_at
from conversations.figures.quantities import REACH, Quantity, quantities_in
from conversations.figures.shown import Shown
from conversations.figures.units import renders
from conversations.formulas import columns
from conversations.formulas.tables import FigureSource, Table, exact
from tools.common.values import to_json

MAX_FIGURES = 1_000  # of one text; any more are marked
# An earlier answer is quoted with its marks, and may have been cut off just before one.
DOUBTED = re.compile(rf" ?{re.escape(MARK)}|.{{0,{len(MARK)}}}… \(cut\)")
REPEATABLE = ("cited", "copied", "advice")
Stated = tuple[Decimal, bool, FigureSource | None]  # a number, whether a percentage, and its source


class BareCheck:
    def __init__(self, shown: Shown, verdicts: list[Verdict]) -> None:
        self.shown, self.evidence = shown, shown.evidence
        self.cited = [verdict.figure for verdict in verdicts if verdict.figure]
        self.in_formulas = {number for verdict in verdicts for number in verdict.numbers}

    def figures(self, quantities: list[Quantity], *, in_claim: bool = False) -> list[Figure]:
        rules = {q for q in quantities if quoted.may_be_a_rule(q, self.evidence)}
        statistics, figures = [q for q in quantities if q in rules or not q.framing], []
        for quantity in statistics[:MAX_FIGURES]:
            if quantity in rules or not premises.is_premise(quantity, self.shown):
                figure = self._figure(quantity)
                may_be_aside = self.cited and not figure["supported"]
                if in_claim and not quantity.text.isalpha():
                    is_id = premises.is_an_id(quantity, self.shown, cites=True)
                    may_be_aside = may_be_aside and is_id
                if not (may_be_aside and premises.is_aside(quantity, self.shown, self.in_formulas)):
                    figures.append(figure)
        return figures + [figure_at(q, "unsupported") for q in statistics[MAX_FIGURES:]]

    def _figure(self, quantity: Quantity) -> Figure:
        for table, call in self.shown.tables.items():
            is_fresh = call in self.evidence.calls
            for column, row in self._cells_like(quantity, table) if is_fresh or self.cited else ():
                is_named = is_fresh and _is_about(quantity, table, row)
                is_named = is_named and _fits_column(quantity, table, column)
                if is_named or self._is_beside_its_row(quantity, table.source(row, column)):
                    named, cell = list(table.labels(row).values()), table.cells(column)[row]
                    figure = figure_at(quantity, "copied", table.source(row, column))
                    return figure | {"labels": named, "value": str(cell)}
        for value, percent, stated_in in chain(self.stated, self._in_passages(quantity)):
            if renders(quantity, value, [1] * percent) and percent == quantity.readings[0].percent:
                return figure_at(quantity, "copied" if stated_in else "given", stated_in)
        for size, is_capped, counted in self.row_counts:
            is_count = not quantity.is_measure and (quantity.bound > 0 or not is_capped)
            if is_count and renders(quantity, Decimal(size), ()):
                return figure_at(quantity, "copied", counted)
        if quantity.value % 1 and self.evidence.is_given(exact(quantity.value)):
            return figure_at(quantity, "given")  # the user's 8%, as 1.08
        repeated = self._repeated(quantity) or self._restated(quantity)
        return repeated or figure_at(quantity, "unsupported")

    def _in_passages(self, quantity: Quantity) -> Iterator[Stated]:
        for found, passage in self.passages:
            if quoted.units_agree(quantity, found):
                yield exact(found.value), found.readings[0].percent, passage

    def _is_beside_its_row(self, quantity: Quantity, cell: FigureSource) -> bool:
        """A citation in its sentence names the row, even if the words translate its label."""
        first, last = quantity.start - len(quantity.lead), quantity.end + len(quantity.trail)
        beside = [c for f in self.cited if first <= f["start"] < last for c in f.get("cells", [])]
        rows = {(c["result_id"], *c["rows"]) for c in beside if c["rows"]}
        return rows == {(cell["result_id"], cell["row"])}

    def _cells_like(self, quantity: Quantity, table: Table) -> Iterator[tuple[int, int]]:
        for column, about in enumerate(table.columns):
            factors = table.percent_factors(column) if quantity.readings[0].percent else ()
            for row, cell in enumerate(table.cells(column)):
                if not isinstance(cell, Decimal) or not table.is_data(column, cell):
                    continue
                change = int(cell.compare(0)) if columns.CHANGE.search(about.name) else 0
                if quantity.is_count and cell % 1:
                    continue
                is_same = renders(quantity, cell, factors, about.name)
                if is_same and direction.agrees(quantity, cell, change):
                    yield column, row

    def _repeated(self, quantity: Quantity) -> Figure | None:
        """A traced figure, told again of the same row. Its formula was not written for this one."""
        own, sentence = labels.surroundings(quantity)
        rows = labels.named_in(own, self.shown.row_names)
        earlier = [figure for _question, figures in self.evidence.said for figure in figures]
        for figure in (*self.cited, *earlier):
            if figure.get("kind") not in REPEATABLE or not _is_same(quantity, figure):
                continue
            if figure.get("kind") == "advice":
                return figure_at(quantity, "advice")
            named = figure.get("labels", [])
            is_total = not named and figure in self.cited and figure["kind"] == "cited"
            if (is_total or labels.named_in(sentence, named)) and rows <= {*named}:
                return _again(quantity, figure)
        return None

    def _restated(self, quantity: Quantity) -> Figure | None:
        """As in "16.7%, or about one in six"."""
        is_loose = quantity.is_hedged or not quantity.text.endswith("%")
        for figure in self.cited if is_loose and quantity.readings[0].percent else ():
            is_near = abs(figure["start"] - quantity.start) < REACH and figure["kind"] == "cited"
            value = Decimal(figure.get("value", 0))
            if is_near and "%" in figure["text"] and renders(quantity, value, (1, 100)):
                return _again(quantity, figure)
        return None

    @cached_property
    def row_counts(self) -> list[tuple[int, bool, FigureSource]]:
        """With whether it is only a cap. That of a one-row result answers nothing."""
        results = {str(result.pk): result for _call, _preview, result in self.shown.previews}
        counts = []
        for table in self.shown.tables:
            result = results.get(table.result_id or "")
            if not (result or table.complete):  # only the start of a reply's list
                continue
            size = result.row_count if result else table.size
            if size == 0 or (size > 1 and not all(column.constant for column in table.columns)):
                counts.append((size, bool(result and result.truncated), table.source()))
        for call, notes in self.shown.notes:  # such as the rows that a sheet hides
            source = FigureSource(execution_id=str(call.pk), result_id=None, row=None, column=None)
            noted = (q for q in quantities_in(notes) if wording.ROWS.match(q.after))
            counts += [(int(quantity.value), False, source) for quantity in noted]
        return counts

    @cached_property
    def passages(self) -> list[tuple[Quantity, FigureSource]]:
        return list(quoted.in_passages(self.evidence.session_calls))

    @cached_property
    def stated(self) -> list[Stated]:
        """The user's words, what was approved, and the numbers in tools' sentences."""
        stated: list[Stated] = [(*number, None) for number in self.evidence.given]
        for call in self.evidence.session_calls:
            source = FigureSource(execution_id=str(call.pk), result_id=None, row=None, column=None)
            if call.was_approved:
                card = [call.arguments, call.card.get("summary"), call.card.get("details")]
                approved = numbers_in(to_json(card).replace(',"', " ; "))
                stated += [(*number, source) for number in approved]
            elif call.error:
                stated += _quoted(call.error["detail"], typed_in(call.arguments), source)
        for table in self.shown.tables:
            for at, column in enumerate(table.columns):
                for row, cell in enumerate(table.cells(at)):
                    if isinstance(cell, str) and not column.constant:
                        stated += _quoted(cell, table.typed, table.source(row, at))
        return stated


def _again(quantity: Quantity, figure: Figure) -> Figure:
    return figure_at(quantity, "repeated", figure["source"], cells=figure.get("cells", []))


def _is_same(quantity: Quantity, figure: Figure) -> bool:
    if numbers_in(quantity.text) != numbers_in(figure["text"]):
        return False
    is_money = [bool(wording.CURRENCY.search(text)) for text in (quantity.text, figure["text"])]
    return is_money[0] == is_money[1] and direction.agrees(
        quantity, Decimal(figure.get("value", 0)), figure.get("change", 0)
    )


def _quoted(passage: str, typed: frozenset[Decimal], source: FigureSource) -> list[Stated]:
    found = (q for q in quantities_in(passage) if not DOUBTED.match(passage, q.end))
    numbers = ((exact(q.value), q.readings[0].percent) for q in found)
    return [(value, percent, source) for value, percent in numbers if value not in typed]


def _is_about(quantity: Quantity, table: Table, row: int) -> bool:
    """Whether the sentence names the row, and no label nearer to the figure says otherwise."""
    is_named = table.size == 1 and table.complete
    for column, label in table.labels(row).items():
        others = {str(cell) for cell in table.cells(column) if cell is not None}
        found = (labels.named_in(text, others) for text in labels.surroundings(quantity))
        if named := next(filter(None, found), None):
            if label not in named:
                return False
            is_named |= len(others) > 1 or table.size == 1
    return is_named


def _fits_column(quantity: Quantity, table: Table, column: int) -> bool:
    """No other column is named beside it, and money is no count."""
    names = [c.name for at, c in enumerate(table.columns) if at != column and c.numeric]
    own = table.columns[column].name
    if quantity.is_measure:
        if columns.COUNT.search(own) and not quantity.is_hedged:
            return False
        names = [name for name in names if not columns.COUNT.search(name)]
    since_last_number = re.split(r"\d\S* ?[a-z]*", labels.BREAK.split(quantity.lead)[-1])[-1]
    next_word = re.match(r"[ *]*[a-z一-鿿]{0,12}", quantity.after, re.IGNORECASE)
    said = columns.stems(quantity.heading or f"{since_last_number} {next_word and next_word[0]}")
    return bool(said & columns.stems(own)) or not any(said & columns.stems(name) for name in names)

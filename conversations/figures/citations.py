"""Comparing a citation's text with its formula's value."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

from conversations.figures import direction, labels, premises, wording
from conversations.figures.evidence import Evidence, numbers_in
from conversations.figures.marks import Cells, Figure, Kind, Span, figure_at
from conversations.figures.markup import Citation
from conversations.figures.quantities import REACH, Quantity, quantity_at
from conversations.figures.units import renders
from conversations.figures.wording import MONTHS
from conversations.formulas.operations import is_date
from conversations.formulas.syntax import Unusable
from conversations.formulas.tables import exact, fold
from conversations.formulas.working import FEW_ROWS, Worked, numbers_of, work_out

ADVICE = "advice"
WRONG_WAY = (
    "The word or sign beside it gives another direction. Write a change as new minus old, and "
    '"A is lower than B" as A minus B.'
)


@dataclass
class Verdict:
    figure: Figure | None = None  # none where the citation proves nothing either way
    fault: str = ""  # for the model
    bare: list[Quantity] = field(default_factory=list)  # in its text, and not proved by it
    numbers: set[Decimal] = field(default_factory=set)  # in a formula that holds


def judge(
    text: str,
    citation: Citation,
    inside: list[Quantity],
    evidence: Evidence,
    is_assumed: Callable[[Decimal], bool],
) -> Verdict:
    """`inside` are the quantities in its text, and `is_assumed` knows the model's own."""
    span, formula = Span.trimmed(text, citation.start, citation.end), citation.formula
    if formula.lower() == ADVICE:
        return Verdict(figure_at(span, "advice", formula=ADVICE))
    try:
        worked = work_out(formula, evidence.scope, evidence.is_given, is_assumed=is_assumed)
        if isinstance(worked.value, Decimal):
            inside = inside or quantity_at(text, span.start, span.end)
            return _judge_number(text, span, inside, worked, formula, evidence)
    except Unusable as problem:
        return Verdict(fault=problem.detail, bare=inside)
    if worked.value is False:
        return Verdict(_figure(span, worked, formula, holds=False), _why_false(worked))
    if worked.value is True:
        unproved = [quantity for quantity in inside if not _is_its_bound(quantity, worked)]
        if fault := _belied(text, span, worked, evidence):
            return Verdict(_figure(span, worked, formula, holds=False), fault)
        figure = _figure(span, worked, formula, holds=True)
        return Verdict(figure, bare=unproved, numbers=set() if inside else numbers_of(worked.tree))
    holds = _is_same_text(span.text, worked)
    if holds is None:
        return Verdict(bare=inside)
    fault = "" if holds else f"It is {worked.value}."
    return Verdict(_figure(span, worked, formula, holds=holds), fault)


def in_digits(value: Decimal) -> str:
    return f"{exact(value).normalize():f}"


def _judge_number(
    text: str, span: Span, inside: list[Quantity], worked: Worked, formula: str, evidence: Evidence
) -> Verdict:
    value = worked.value
    assert isinstance(value, Decimal)
    if not inside:  # words such as "flat"
        return Verdict()
    matching = next((quantity for quantity in inside if _renders(quantity, value, worked)), None)
    quantity = matching or next((each for each in inside if not each.framing), inside[0])
    fault = "" if matching else f"Its value is {in_digits(value)}."
    change = direction.change_of(worked, evidence.scope, quantity)
    if matching and not direction.agrees(matching, value, change):
        fault = f"Its value is {in_digits(value)}. {WRONG_WAY}"
    fault = fault or _of_another_row(text, quantity, worked)
    others = [each for each in inside if each is not quantity]
    if others or not span.holds(quantity):
        span = Span(quantity.start, quantity.end, quantity.text)
    figure = _figure(span, worked, formula, holds=not fault)
    if change:
        figure["change"] = change
    return Verdict(figure, fault, others, set() if fault else numbers_of(worked.tree))


def _belied(text: str, span: Span, claim: Worked, evidence: Evidence) -> str:
    """The fault of a true claim whose words say something else."""
    lead = wording.SENTENCE_END.split(text[max(0, span.start - REACH) : span.start])[-1]
    trail = wording.SENTENCE_END.split(text[span.end : span.end + REACH])[0]
    words = Quantity(*span, (), lead + span.text, trail)
    if wording.NEGATION.search(words.lead) or "n't" in words.lead:
        return ""
    fault = direction.against_claim(claim, evidence.scope, words)
    return fault or _of_another_row(text, words, claim)


def _of_another_row(text: str, quantity: Quantity, worked: Worked) -> str:
    """As in "Tmall made [¥25,083](=r1.gmv[Douyin])"."""
    reads = worked.reads
    if worked.value is True:  # of one row, against them all
        reads = [read for read in reads if len(read.rows) == 1]
    places = {(table, row) for table, _column, rows in reads for row in rows[:2]}
    if len(places) != 1:
        return ""
    [(table, row)] = places
    line = text[: quantity.start].rpartition("\n")[2] + text[quantity.start :].partition("\n")[0]
    other = labels.mistaken_for(
        quantity, line, table, row, projects=bool({*worked.constants} - {100})
    )
    return other and f"The words beside it name {other}, but it reads another row. Name its own."


def _is_its_bound(quantity: Quantity, claim: Worked) -> bool:
    """`min(…) > 0.7` proves "all over 70%", but neither "under 70%" nor "was 70%"."""
    numbers = premises.as_written_in_formulas(quantity)
    is_loose = quantity.is_hedged or quantity.in_range or wording.NEGATION.search(quantity.before)
    sides = (side for number, side in claim.bounds() if number in numbers)
    return any(is_loose or side in (0, quantity.bound) for side in sides)


def _renders(quantity: Quantity, value: Decimal, worked: Worked) -> bool:
    if quantity.text.isdecimal() and len(quantity.text) > 12:  # an id, too long for a float
        return Decimal(quantity.text) == value
    values, scale = [value], Decimal(quantity.scale)
    if scale in worked.constants:  # 14.3万, as gmv / 10000
        values.append(value * scale)
    if worked.applies("days") or worked.applies("hours"):  # 3.6 days ago is "3 days ago" too
        values.append(Decimal(math.floor(value)))
    names = {table.columns[at].name for table, at, _rows in worked.reads if at is not None}
    factors = worked.percent_factors if any(r.percent for r in quantity.readings) else ()
    columns = ["", *names] if worked.constants or len(names) != 1 else names
    return any(renders(quantity, each, factors, column) for each in values for column in columns)


def _is_same_text(text: str, worked: Worked) -> bool | None:
    """None where it cannot be told, as for a translation."""
    value, written = str(worked.value), fold(text)
    if is_date(value):
        months = {at for at, month in enumerate(MONTHS.split(), 1) if month[:3] in text}
        parts = [int(part) for part in re.findall(r"\d+", value[:19])]
        known = {*parts, parts[0] % 100, *(hour % 12 for hour in parts[3:4])}
        if said := set(map(int, re.findall(r"\d{1,9}", text))) | months:
            return said <= known and months <= {parts[1]}
        return True if labels.named_in(text, [value]) else None
    if quoted := numbers_in(text):
        return quoted <= numbers_in(value) or written in fold(value)
    if labels.named_in(text, [value]) or written in fold(value):
        return True
    table, column, _rows = worked.reads[0]
    others = map(str, table.cells(column or 0)[:FEW_ROWS])
    is_another = (re.search(r"\d", text) and not value.isalpha()) or written in map(fold, others)
    return False if is_another else None


def _why_false(worked: Worked) -> str:
    cells = {}
    for table, column, rows in worked.reads[:4]:
        if column is None:
            continue
        for row in rows[:8]:
            label = ", ".join([*table.labels(row).values()][:2])
            cells[f"{table.columns[column].name}[{label}]"] = table.cells(column)[row]
    return " ".join(["It is false.", *(f"{name} is {cell}." for name, cell in cells.items())])


def _figure(span: Span, worked: Worked, formula: str, *, holds: bool) -> Figure:
    if not holds:
        return figure_at(span, "unsupported", formula=formula)
    if not worked.reads:
        return figure_at(span, "advice" if worked.is_estimate else "given", formula=formula)
    cells = [
        Cells(
            name=table.name,
            **table.source(None, column),
            rows=None if len(rows) == table.size > 1 else list(rows[:FEW_ROWS]),
        )
        for table, column, rows in worked.reads
    ]
    table, column, rows = worked.reads[0]
    row = rows[0] if len(rows) == 1 else None
    kind: Kind = "claim" if worked.value is True else "estimate" if worked.is_estimate else "cited"
    figure = figure_at(span, kind, table.source(row, column), formula=formula)
    figure["cells"] = [each for at, each in enumerate(cells) if each not in cells[:at]]
    if row is not None and table.size <= 10_000:  # beyond that, every column would be read for it
        figure["labels"] = list(table.labels(row).values())
    if isinstance(worked.value, Decimal):
        figure["value"] = in_digits(worked.value)
    return figure

"""Rows below the header that are no records: totals, footers, and headings within the table."""

import re
from collections import Counter
from decimal import Decimal
from functools import cache, partial
from itertools import chain, islice
from typing import Any

from tools.connectors.files.reading import numbers
from tools.connectors.files.reading.headings import EXAMINED_ROWS, VALUE, Body, shape
from tools.connectors.files.reading.shapes import Choices, Line, Note, Row, filled, note_on_lines
from tools.results.adding_up import (
    LONGEST_LABEL,
    MAY_BE_A_NAME,
    MENTION,
    PLAIN_LABEL,
    Candidate,
    Sums,
    counts_rows,
    prove,
    says_total,
)

REMARK = re.compile(
    r"(?i)[#*=注—-]|```|.*[:：]|(page|end|note|source|generated|printed)\b|共 *\d|第 *\d"
)
UNIT = re.compile(
    rf"(?i)[(\[（]?({numbers.SIGN}|[%#件个单笔]|k?g|pcs|units?|days?|[ymd/.-]{{8,10}})[)\]）]?"
)
LAST_ROWS = 30  # among which a footer may be
SLACK = Decimal("0.011")


def records(
    lines: list[Line], header: list[Line], choices: Choices
) -> tuple[list[Line], list[Note], set[int]]:
    """Also the numbers of the lines that are kept, but may be totals."""
    notes = []
    if header:
        headings = [row for _, row in header]
        again = [line for line in lines if line[1] in headings]
        lines, notes = _without(lines, again), note_on_lines("repeated_header", again)
    if not lines:
        return lines, notes, set()
    body = Body.of(lines)
    choice = choices.get("total_rows")
    if choices.get("keep_totals"):
        kept = sorted(chain(*_totals(lines, body)))
        notes += note_on_lines("totals_read", kept) if choice == "read" else []
        return lines, notes, {number for number, _ in kept}
    if header and lines[1:] and _are_units(lines[0][1], body):
        lines, notes = lines[1:], notes + note_on_lines("units", lines[:1])
    other = _another_table(lines, body)
    lines = _without(lines, other)
    totals, doubtful = _totals(lines, body)
    if choice == "skip":
        totals, doubtful = sorted(totals + doubtful), []
    lines = _without(lines, totals)
    footers = _footers(lines, body)
    lines = _without(lines, footers)
    sections = [line for line in lines if filled(line[1]) == 1 and _is_section(line[1], body)]
    left_out = {"other_table": other, "totals": totals, "footers": footers, "sections": sections}
    in_doubt = {"totals_read" if choice else "maybe_totals": doubtful}
    for kind, some in (left_out | in_doubt).items():
        notes += note_on_lines(kind, some)
        if kind == "totals" and some and (verdict := _verdict(some, lines, body)):
            notes[-1]["value"] = verdict
    return _without(lines, sections), notes, {number for number, _ in doubtful}


def _without(lines: list[Line], some: list[Line]) -> list[Line]:
    gone = {number for number, _ in some}
    return [line for line in lines if line[0] not in gone] if gone else lines


def _are_units(row: Row, body: Body) -> bool:
    cells = [row[at] for at in body.shapes if shape(row[at])]
    are_dashes = filled(row) > 1 and not any(map(shape, row))
    return (bool(cells) or are_dashes) and all(UNIT.fullmatch(str(cell)) for cell in cells)


def _another_table(lines: list[Line], body: Body) -> list[Line]:
    """Headings after a blank row, or those of the summary that ends a WeChat bill."""
    for at in range(1, len(lines) - 1):
        number, row = lines[at]
        after_gap = number > lines[at - 1][0] + 1
        if not (after_gap or at == len(lines) - 2) or filled(row) < 2 or body.fits(row):
            continue
        if not body.clashes(row) or any(numbers.read(c) or REMARK.match(str(c)) for c in row):
            continue
        is_summary = sum(str(cell).startswith(("总", "Total")) for cell in row) > 1
        is_record = filled(row) >= body.width and body.clashes(row) < 2
        if is_summary or (after_gap and not is_record and _label_in(row) is None):
            return lines[at:]
    return []


def _label_in(row: Row) -> int | None:
    """The place of a total's word, among the row's first cells."""
    for cell in islice(filter(None, row), 2):
        if type(cell) is str and len(cell) < LONGEST_LABEL and MENTION.search(cell):
            return row.index(cell)
    return None


def _totals(lines: list[Line], body: Body) -> tuple[list[Line], list[Line]]:
    """The sure and the doubtful. In a sheet, a row that lacks a record's cells need not add up."""
    places = ((at, _label_in(row)) for at, (_, row) in enumerate(lines))
    labelled = {at: (place,) for at, place in places if place is not None}
    rows = [row for at, (_, row) in enumerate(lines[:EXAMINED_ROWS]) if at not in labelled]
    rows = [row for row in rows[: len(lines) - 1] if body.is_full(row)]
    always = [at for at, cells in enumerate(zip(*rows, strict=True)) if None not in cells]
    labels = [at for at in range(len(lines[0][1])) if body.shapes.get(at) != VALUE]

    def is_sparse(row: Row) -> bool:
        return any(row[at] is None for at in always)

    def has_own_key(each: Candidate) -> bool:
        """A day, or an id before the label and the amounts. A subtotal repeats its group's."""
        ids_end = each.marks[0] if max(body.shapes, default=0) > each.marks[0] else 0
        keys = (at for at in body.shapes if at < ids_end or not numbers.read(each.row[at]))
        return any(
            shape(each.row[at]) == body.shapes[at] and cells_in(at)[each.row[at]] == 1
            for at in keys
        )

    @cache
    def cells_in(column: int) -> Counter[Any]:
        return Counter(row[column] for _, row in lines)

    ends = (at for at in reversed(range(len(lines))) if body.fits(lines[at][1]))
    last = next(ends, len(lines) - 1)
    bare = {last: ()} if always and lines[last][1][always[0]] is None else {}  # under its column
    candidates, named_so = {}, set()
    for at, named in sorted((bare | labelled).items()):
        row = lines[at][1]
        candidates[at] = Candidate(row, (*named, *(c for c in labels if not shape(row[c]))))
        if not (is_sparse(row) or says_total(candidates[at].label)):
            named_so.add(at)  # Total Wine, or Total Q1
    amounts_of = partial(_amounts, _summed(lines, body))
    proofs = prove((row for _, row in lines), candidates, labels, amounts_of)
    if named_so - proofs.keys():  # records, which the real totals add up too
        candidates = {at: c for at, c in candidates.items() if at in proofs or at not in named_so}
        proofs = prove((row for _, row in lines), candidates, labels, amounts_of)
    totals, doubtful = list[Line](), list[Line]()
    for at, each in candidates.items():
        row, is_plain = lines[at][1], PLAIN_LABEL.fullmatch(each.label)
        is_keyed = bool(each.label) and has_own_key(each)
        if is_plain:
            alone = not body.fits(row) or body.width - len(body.shapes) <= 1
            closes = at >= last and alone and not is_keyed
            if closes and body.fits(row) and MAY_BE_A_NAME.fullmatch(each.label):
                # The vendor Total is often the last in its list.
                closes = _verdict([lines[at]], _without(lines[:at], totals), body) != "differs"
            stands_out = is_sparse(row) or each.marks[0] in body.shapes or closes
        else:
            is_half_empty = is_sparse(row) and 2 * filled(row) <= body.width + 1
            stands_out = is_half_empty and says_total(each.label)
        is_proven = at in proofs and not (proofs[at].may_be_chance or at in named_so)
        if is_proven and not is_sparse(row):  # it has all that a record has
            is_slight = proofs[at].is_slight or (len(proofs) == 1 and not is_plain)
            is_proven = not (is_slight or is_keyed)
        if stands_out or is_proven:
            totals.append(lines[at])
        elif is_plain or at in proofs:
            doubtful.append(lines[at])
    return totals, doubtful


def _summed(lines: list[Line], body: Body) -> list[int]:
    columns = [at for at, usual in body.shapes.items() if usual == VALUE]
    head = [row for _, row in lines[:EXAMINED_ROWS]]
    counting = [at for at in columns if counts_rows(_amounts([at], row)[0] for row in head)]
    return [at for at in columns if at not in counting] or columns


def _amounts(columns: list[int], row: Row) -> list[Decimal | None]:
    """Each under either decimal mark."""
    return [reading for at in columns for reading in numbers.read(row[at]) or (None, None)]


def _verdict(totals: list[Line], lines: list[Line], body: Body) -> str:
    """Whether a closing total is that of the records. The model reads no row that is left out."""
    number, row = totals[-1]
    if not lines or number < lines[-1][0]:
        return ""
    columns = [
        at for at, usual in body.shapes.items() if usual == VALUE and any(_amounts([at], row))
    ]
    sums = Sums()
    for _, record in lines if columns else ():
        sums.add(_amounts(columns, record))
    pairs = zip(_amounts(columns, row), sums.totals, strict=True)
    same = [own is not None and abs(own - total) < SLACK for own, total in pairs]
    agreeing = [any(same[at : at + 2]) for at in range(0, len(same), 2)]
    if agreeing and all(agreeing):
        return "agrees"
    # After other totals it may be the last group's, and beside a sum may stand an average.
    return "" if totals[1:] or any(agreeing) or not agreeing else "differs"


def _footers(lines: list[Line], body: Body) -> list[Line]:
    """What follows the last record, and has neither a record's cells nor its kinds of value."""
    end = len(lines)
    for at in reversed(range(max(1, end - LAST_ROWS), end)):
        number, row = lines[at]
        first = str(next(cell for cell in row if cell is not None))
        is_remark = (
            bool(REMARK.match(first)) and not numbers.read(first) and not _fits_first(row, body)
        )
        is_short = filled(row) < body.width
        after_gap = number > lines[at - 1][0] + 1
        if body.fits(row):
            is_footer = is_remark and is_short and bool(body.clashes(row) or after_gap)
        elif body.clashes(row):
            is_footer = is_remark or (not body.is_full(row) and filled(row) < 3)
        else:
            is_footer = is_short and (
                is_remark or (after_gap and filled(row) == 1 < body.width - 1)
            )
        if not is_footer:
            break
        end = at
    return lines[end:]


def _fits_first(row: Row, body: Body) -> bool:
    at = next(at for at, cell in enumerate(row) if cell is not None)
    return bool(body.fits([cell if i == at else None for i, cell in enumerate(row)]))


def _is_section(row: Row, body: Body) -> bool:
    return body.width > 2 and bool(body.clashes(row))

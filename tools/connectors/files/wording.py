"""The reader's refusals and notes in words. None quotes a cell, so the model may read them too."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from typing_extensions import TypedDict

from tools.common.errors import Refusal
from tools.connectors.files.models import Reading
from tools.connectors.files.reading import shapes
from tools.connectors.files.reading.shapes import Choices, Note

WARNINGS = {"rounded", "errors", "maybe_totals", "other_table", "swapped", "overlong", "hidden"}
WARNINGS |= {"currencies", "emptied", "unit", "not_that_type", "uncalculated", "maybe_hidden"}
WARNINGS |= {"totals_read"}


class Option(TypedDict):
    label: str
    choices: Choices  # to send as a correction


class Remark(TypedDict):
    """What was left out or not understood. With options, it is a question."""

    kind: str
    text: str
    example: str
    warning: bool
    options: list[Option]


def refusal(code: str, row: int = 0) -> Refusal:
    too_large = {
        "file_too_large": _("The file is larger than %(mb)s MB. Split it, or leave out columns."),
        "file_unpacks_too_large": _(
            "The file unpacks to more than can be read. Look for a stray cell far from the table, "
            "or copy only the table into a new file."
        ),
        "file_too_slow": _("Reading the file takes too long. Split it, or save it as CSV."),
        "too_many_rows": _(
            "A sheet may have %(rows)s rows and %(cells)s cells at most. Split it, and delete any "
            "stray cell far below the table."
        ),
        "too_many_columns": _(
            "A sheet may have %(columns)s columns at most. Delete those that you do not need, and "
            "any stray cell far to the right."
        ),
        "too_many_sheets": _("A file may have %(sheets)s sheets at most. Split it."),
    }
    unreadable = {
        "file_locked": _("The file has a password. Save a copy without one, and attach that."),
        "file_broken": _(
            "The file is damaged, or is no spreadsheet. Open it in Excel and save it as XLSX."
        ),
        "not_a_table": _(
            "This is not a spreadsheet or a text table. Attach XLSX, XLS, ODS, CSV or TSV. If "
            "Excel opens it, save it from there as XLSX."
        ),
        "wrong_encoding": _("The file is not in that encoding. Choose another."),
        "open_quote": _(
            "A quotation mark in row %(row)s or before it is never closed, so the rows run "
            "together. Mend it, or save the file as XLSX."
        ),
        "uneven_rows": _(
            "Row %(row)s has more cells than the header. A comma in an amount or a text may lack "
            "its quotation marks. Mend it, give that column a heading, or save the file as XLSX."
        ),
        "no_such_row": _("Row %(row)s is empty, so it cannot be the header."),
        "no_rows": _("There are no rows below the header, so there is nothing to read."),
    }
    limits = {
        "mb": shapes.MAX_BYTES >> 20,
        "rows": f"{shapes.MAX_ROWS:,}",
        "cells": f"{shapes.MAX_CELLS:,}",
        "columns": shapes.MAX_COLUMNS,
        "sheets": shapes.MAX_SHEETS,
        "row": row,
    }
    return Refusal(code, (too_large | unreadable)[code] % limits, 413 if code in too_large else 400)


def remarks(reading: Reading) -> list[Remark]:
    """Questions first."""
    names = {column["letter"]: column["name"] for column in reading["columns"]}
    worded = [
        Remark(
            kind=note["kind"],
            text=_sentence(note, names.get(note.get("column", ""), "")),
            example=note.get("example", ""),
            warning=note["kind"] in WARNINGS or note.get("value") == "differs",
            options=_options(note),
        )
        for note in reading["notes"]
    ]
    return sorted(worded, key=lambda remark: (not remark["options"], not remark["warning"]))


def _sentence(note: Note, column: str) -> str:
    sentences = {
        "hidden": _("This sheet is hidden in the workbook."),
        "hidden_rows": _(
            "The sheet hides or filters out %(rows)s. Should they count? Until you choose, they do."
        ),
        "maybe_hidden": _(
            "The file does not show whether it hides or filters out rows, so all are read. "
            "To choose, save it as XLSX."
        ),
        "hidden_read": _("Read, though the sheet hides them: %(rows)s."),
        "hidden_skipped": _("Left out as hidden: %(rows)s."),
        "uncalculated": _(
            "This sheet's formulas seem never to have been calculated, so they are read as empty "
            "or zero. Open the file in Excel, save it and attach it again."
        ),
        "titles": _("Left out above the header: %(rows)s."),
        "units": _("Left out as units: %(rows)s."),
        "unit": _("The title says that amounts are in %(unit)s. They are read as written."),
        "repeated_header": _("Left out as a repeated header: %(rows)s."),
        "totals": _("Left out as totals: %(rows)s."),
        "footers": _("Left out below the table: %(rows)s."),
        "sections": _("Left out as headings within the table: %(rows)s."),
        "other_table": _("Left out as another table: %(rows)s."),
        "maybe_totals": _(
            "Kept, but may be totals, which a sum would count twice: %(rows)s. Which are they?"
        ),
        "totals_read": _("Read as records, though they look like totals: %(rows)s."),
        "merged": _("A merged cell's label was repeated in %(rows)s."),
        "overlong": _(
            "The rows have more cells than the header, so values may be in the wrong columns."
        ),
        "errors": _("“%(column)s” has spreadsheet errors, which are read as empty: %(rows)s."),
        "rounded": _(
            "Excel has rounded long ids in “%(column)s”: %(rows)s. They are read as empty and "
            "match nothing. Export the file again with that column as text."
        ),
        "currency": _("“%(column)s” is in %(value)s."),
        "currencies": _("“%(column)s” mixes currencies (%(value)s), so it is kept as text."),
        "percents": _("The percentages in “%(column)s” are read as fractions of one."),
        "emptied": _("What does not fit the type of “%(column)s” is read as empty: %(rows)s."),
        "not_that_type": _("Nothing in “%(column)s” fits the chosen type, so it is kept as text."),
        "like_neighbours": _("“%(column)s” could be read two ways, and follows the other columns."),
        "swapped": _(
            "Excel turned only some of “%(column)s” into dates, and may have swapped their day "
            "and month: %(rows)s."
        ),
        "date_order": _("Which comes first in “%(column)s”? Until you choose, it is text."),
        "decimal_mark": _(
            "Which is the decimal mark in “%(column)s”? Until you choose, it is text."
        ),
        "serials": _("“%(column)s” holds numbers that may be Excel's dates. Are they?"),
        "strays": _(
            "Not all of “%(column)s” is of one type: see %(rows)s. Until you choose, it is text."
        ),
    }
    units = {
        "thousands": _("thousands"),
        "ten thousands": _("ten thousands"),
        "millions": _("millions"),
        "hundred millions": _("hundred millions"),
    }
    value = note.get("value", "")
    facts = {"column": column, "rows": _rows(note), "value": value, "unit": units.get(value)}
    verdicts = {
        "agrees": _("Left out as totals: %(rows)s. The closing total equals the sum of the rows."),
        "differs": _("Left out as totals: %(rows)s. It differs from the sum of the rows."),
    }
    return verdicts.get(value, sentences[note["kind"]]) % facts


def _rows(note: Note) -> str:
    rows, count = note.get("rows", []), note.get("count", 0)
    listed = ", ".join(map(str, rows))
    if count > len(rows):
        return _("%(count)s rows (%(rows)s…)") % {"count": f"{count:,}", "rows": listed}
    return ngettext("row %(rows)s", "rows %(rows)s", count) % {"rows": listed}


def conventions() -> dict[str, dict[str, str]]:
    return {
        "date_order": {"dmy": _("Day first"), "mdy": _("Month first"), "ymd": _("Year first")},
        "decimal_mark": {".": _("Decimal point"), ",": _("Decimal comma")},
    }


def row_choices() -> dict[str, dict[str, str]]:
    return {
        "hidden_rows": {"skip": _("Only the visible rows"), "read": _("Hidden rows too")},
        "total_rows": {"skip": _("Totals, to leave out"), "read": _("Records, to count")},
    }


def _options(note: Note) -> list[Option]:
    kind, letter = note["kind"], note.get("column", "")
    offers: list[tuple[str, dict]] = []
    if labels := conventions().get(kind):
        offers = [
            (f"{labels[key]}: {shown}", {kind: key}) for key, shown in note["readings"].items()
        ]
    elif choice := {"hidden_rows": "hidden_rows", "maybe_totals": "total_rows"}.get(kind):
        offers = [(label, {choice: key}) for key, label in row_choices()[choice].items()]
    elif kind == "serials":
        offers = [(_("Dates"), {"types": {letter: "date"}})]
        offers += [(_("Numbers"), {"types": {letter: "number"}})]
    elif kind == "strays":
        is_date = note["value"] == "date"
        typed = (
            _("Dates, with those cells empty") if is_date else _("Numbers, with those cells empty")
        )
        offers = [(typed, {"types": {letter: note["value"]}})]
        offers += [(_("Keep it as text"), {"types": {letter: "text"}})]
    return [Option(label=label, choices=choices) for label, choices in offers]  # type: ignore[typeddict-item]

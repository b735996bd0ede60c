"""What the model has been shown in a session: the rows of previews, and tools' replies."""

import json
import re
from decimal import Decimal
from functools import cached_property
from typing import Any

from conversations.figures import wording
from conversations.figures.evidence import Evidence, numbers_in, reply_table, typed_in
from conversations.formulas import columns
from conversations.formulas.tables import Table
from tools.common.values import to_json
from tools.models import Execution, Status
from tools.registry import quotes
from tools.results.models import Result
from tools.results.replies import is_listing
from tools.results.total_rows import SUSPECTED

LONGEST_LABEL = 60
DAY = re.compile(r"\d{4}-\d\d-\d\d")
ROWS_IN_A_NOTE = re.compile(r"\brows? (\d[\d, ]*)")


class Shown:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence

    @cached_property
    def previews(self) -> list[tuple[Execution, dict[str, Any], Result]]:
        results = self.evidence.session_results
        return [  # a listing's records are read with the rest of its reply
            (call, {"rows": []} if listed else json.loads(call.output), results[call.result_id])
            for call in self.evidence.session_calls
            if call.result_id in results
            and ((listed := is_listing(call.output)) or call.output.endswith("}"))
        ]

    @cached_property
    def tables(self) -> dict[Table, Execution]:
        """Of the whole session, with only the rows that the model was shown."""
        tables = {}
        for call, preview, result in self.previews:
            first, last = preview["rows"], preview.get("last_rows", [])
            rows = [row + [None] * len(result.columns) for row in first + last]
            table = self.evidence.table_of(
                result, "", len(rows), lambda at, rows=rows: [row[at] for row in rows]
            )
            offset = preview.get("offset", 0)
            table.places = [
                *range(offset, offset + len(first)),
                *range(result.row_count - len(last), result.row_count),
            ]
            table.complete, tables[table] = result.row_count == len(rows), call
        for call in self.evidence.session_calls:
            is_reply = not call.result_id or is_listing(call.output)
            if call.status == Status.SUCCEEDED and is_reply and not quotes(call.tool):
                reply = reply_table(call, "")
                tables |= dict.fromkeys([reply, *reply.parts.values()], call)
        return tables

    @cached_property
    def notes(self) -> list[tuple[Execution, str]]:
        return [
            (call, " ; ".join([*preview.get("notes", ()), *preview.get("open_questions", ())]))
            for call, preview, _result in self.previews
        ]

    @cached_property
    def noted_rows(self) -> set[str]:
        """The numbers of a sheet's rows that were left out or are in question."""
        lists = (each for _call, text in self.notes for each in ROWS_IN_A_NOTE.findall(text))
        return set(re.findall(r"\d+", " ".join(lists)))

    @cached_property
    def ids(self) -> list[tuple[str, set[str]]]:
        """Each column of ids, with its name."""
        return [
            (column.name, {*map(str, table.cells(at))})
            for table in self.tables
            for at, column in enumerate(table.columns)
            if columns.IDENTIFIER.search(column.name) and not columns.RANK.search(column.name)
        ]

    @cached_property
    def days(self) -> list[set[str]]:
        """For each query, the days that its text and its parameters name."""
        return [{*DAY.findall(to_json(result.query))} for _call, _preview, result in self.previews]

    @cached_property
    def row_names(self) -> set[str]:
        rows = (table.labels(row) for table in self.tables for row in range(table.size))
        return {label for row in rows for label in row.values() if len(label) <= LONGEST_LABEL}

    @cached_property
    def names(self) -> set[str]:
        """A label that the query supplied may name a band ("18-24"), but not state a figure."""
        typed = {n for table in self.tables for n in table.typed}
        every = self.row_names | {column.name for table in self.tables for column in table.columns}
        return {
            n for n in every if wording.BAND.search(n) or not typed & {v for v, _ in numbers_in(n)}
        }

    @cached_property
    def parameters(self) -> set[Decimal]:
        """Only round ones, so that comparing a column with an invented total does not excuse it."""
        calls = [call for call in self.evidence.session_calls if not quotes(call.tool)]
        asked = [call.arguments for call in calls if call.status == Status.SUCCEEDED]
        asked += [result.query | {SUSPECTED: None} for _call, _preview, result in self.previews]
        return {n for n in typed_in(asked) if _is_round(n) or _is_round(n + 1)}


def _is_round(number: Decimal) -> bool:
    return len(number.normalize().as_tuple().digits) <= 2

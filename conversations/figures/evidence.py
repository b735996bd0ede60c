"""What a session holds that a figure may rest on. Each part is read only when it is needed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import cache, cached_property, partial
from operator import itemgetter
from typing import Any
from uuid import UUID

from conversations.figures.marks import Figure
from conversations.figures.quantities import quantities_in
from conversations.formulas.evaluation import Scope
from conversations.formulas.syntax import Unusable
from conversations.formulas.tables import Table, exact
from conversations.models import Assistant, Instruction, Note, Turn, TurnStatus
from tools.common.errors import Refusal
from tools.common.users import User
from tools.common.values import CUT, leaves
from tools.masking import patterns
from tools.models import Execution
from tools.results import replies, store, total_rows
from tools.results.access import open_result
from tools.results.models import Column, Result
from tools.results.names import Names

# Far more than the model can still see, and little enough for a session of any length.
REMEMBERED_TURNS = 100
REMEMBERED_CALLS = 60
REMEMBERED_WORDS = 50_000  # characters
# Small numbers appear in honest queries and their results alike: LIMIT 5, and a count of 5.
LARGEST_COINCIDENCE = 1000
LITERAL = re.compile(r"(?<![\w.-])-?(\d{1,30}(?:\.\d+)?)(?![-:]\d)", re.ASCII)


class Evidence:
    def __init__(
        self,
        user: User | None,
        names: Names,
        now: datetime,
        calls: Sequence[Execution] = (),
        parent: Execution | None = None,
    ) -> None:
        """`calls` are the turn's own. With a `parent` call, a model wrote its question."""
        self.asked_in = parent.thread if parent else names.thread
        self.user, self.names, self.calls = user, names, calls
        self.scope = Scope(self.table_named, now)
        self._tables: dict[str, Table] = {}

    def table_named(self, name: str) -> Table | None:
        if name not in self._tables and (named := self.names.get(name)):
            if named.result_id:
                self._tables[name] = self.result_table(named.result_id, name)
            else:
                self._tables[name] = self._whole_reply(named.execution, name)
        return self._tables.get(name)

    def _whole_reply(self, call: Execution, name: str) -> Table:
        """Its stored list has every record, however few of them the model was shown."""
        reply = reply_table(call, name)
        if call.result_id:
            paths = replies.paths_of_stored(replies.records_in(call.output, headed=True)[0])
            with suppress(Unusable):  # once it has expired, what was shown is left
                stored = self.result_table(call.result_id, f"{name}.{paths[0]}")
                stored.typed = reply.typed
                reply.parts |= dict.fromkeys(paths, stored)
        return reply

    def result_table(self, result_id: UUID | str, name: str) -> Table:
        try:
            if self.user is None:
                raise Unusable("This user's account is gone.")
            result = open_result(self.user, result_id)
        except Refusal as refusal:
            raise Unusable(refusal.detail, refusal.code) from None
        return self.table_of(result, name, result.row_count, store.ColumnReader(result))

    def table_of(self, result: Result, name: str, size: int, read: Any) -> Table:
        """A query may work with the user's numbers, as a formula may."""
        table = stored_table(result, name, size, read)
        table.columns = [
            replace(column, constant=False)
            if column.terms and all(self.is_given(exact(term)) for term in column.terms)
            else column
            for column in table.columns
        ]
        return table

    @cached_property
    def session_calls(self) -> list[Execution]:
        """The latest first."""
        calls = _latest_calls(self.names.thread)
        # What child turns wrote is hearsay. What they were shown is evidence.
        children = [child for call in calls for child in call.child_sessions]
        return [c for c in calls if not c.child_sessions] + _latest_calls(*children)

    @cached_property
    def session_results(self) -> dict[UUID, Result]:
        return Result.objects.in_bulk({call.result_id for call in self.session_calls} - {None})

    @cached_property
    def said(self) -> list[tuple[str, list[Figure]]]:
        """Each question and its answer's figures, the latest first."""
        turns = Turn.objects.filter(session=self.asked_in).exclude(status=TurnStatus.QUEUED)
        return list(turns.order_by("-number").values_list("question", "figures")[:REMEMBERED_TURNS])

    @cached_property
    def given(self) -> set[tuple[Decimal, bool]]:
        """The numbers of the user and the company's instructions, and whether each is a percentage.

        A marked figure does not become the user's because they ask about it.
        """
        marked: set[tuple[Decimal, bool]] = set()
        given, room = numbers_in(self.instructions()), REMEMBERED_WORDS
        recent = [pair for pair in self.said if (room := room - len(pair[0])) >= 0]
        for question, figures in reversed(recent):
            given |= numbers_in(patterns.redact(question)) - marked
            marked |= numbers_in(" ; ".join(f["text"] for f in figures if not f["supported"]))
        return given

    def instructions(self) -> str:
        texts = Instruction.objects.filter(enabled=True).order_by().values_list("text", flat=True)
        notes = Note.objects.filter(user=self.user).order_by().values_list("text")
        own = Assistant.objects.filter(session=self.names.thread).order_by()
        return "\n".join(texts.union(notes, own.values_list("instructions"), all=True))

    def is_given(self, number: Decimal) -> bool:
        """As a formula would write it: 15% may be 15, 0.15, 0.85 or 1.15."""
        rates = (number, number * 100, abs(number - 1) * 100)
        return (number, False) in self.given or any((rate, True) in self.given for rate in rates)


def _latest_calls(*threads: UUID | str) -> list[Execution]:
    calls = Execution.objects.filter(thread__in=threads, batch=None).defer("references")
    return list(calls.order_by("-created_at", "-position")[:REMEMBERED_CALLS]) if threads else []


def numbers_in(text: str) -> set[tuple[Decimal, bool]]:
    readings = (quantity.readings[0] for quantity in quantities_in(text))
    return {(exact(reading.value), reading.percent) for reading in readings}


def typed_in(value: Any) -> frozenset[Decimal]:
    """The numbers in what the model wrote, such as a call's arguments."""
    text = " ; ".join(leaves(value))
    return frozenset([*map(Decimal, LITERAL.findall(text)), *map(itemgetter(0), numbers_in(text))])


def stored_table(result: Result, name: str, size: int, read: Any) -> Table:
    sql = " ".join(map(str, [*result.query.get("earlier", ()), result.query.get("sql", "")]))
    typed = frozenset(n for n in typed_in(result.written) if n > LARGEST_COINCIDENCE)
    identity = name, str(result.execution_id), str(result.pk)
    title = result.query.get("title", "")
    table = Table(*identity, result.columns, size, read, not result.truncated, title, sql, typed)
    table.parameters = result.query.get("parameters", {})
    if isinstance(read, store.ColumnReader):  # of all its rows, and not of a preview
        table.totals = cache(partial(total_rows.find, result, read.rows))
    return table


def reply_table(execution: Execution, name: str) -> Table:
    """A reply's own fields are one row. Each list in it is a part."""
    heading, lists = replies.records_in(execution.output, headed=bool(execution.result_id))
    complete = not execution.output.endswith(CUT)
    sampled = replies.paths_of_stored(heading) if "about_rows" in heading else ()
    # What a person approved is a fact, even where the reply only repeats it.
    typed = frozenset() if execution.was_approved else typed_in(execution.arguments)
    tables = {}
    for path, records in lists.items():
        fields = list(dict.fromkeys(field for record in records for field in record))
        identity = f"{name}.{path}".rstrip("."), str(execution.pk), None
        read = partial(_field_of, records, fields)
        columns = [*map(Column, fields)]
        is_whole = complete and not any(f"{path}.".startswith(f"{each}.") for each in sampled)
        tables[path] = Table(*identity, columns, len(records), read, is_whole, typed=typed)
    root = tables.pop("")
    root.parts = tables
    return root


def _field_of(records: list[dict[str, Any]], fields: list[str], column: int) -> list[Any]:
    return [record.get(fields[column]) for record in records]

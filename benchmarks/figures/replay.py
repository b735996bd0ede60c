"""Recorded chats, put before the real check without a database."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from uuid import UUID, uuid4

from conversations.figures import Checked, Evidence, check
from conversations.figures.evidence import stored_table
from conversations.formulas.tables import Table
from tools.models import Execution
from tools.results.models import Result, ShortName
from tools.results.names import Names


class Recorded(Evidence):
    """What a chat held when the model wrote one answer, or corrected it."""

    def __init__(self, now: str, calls: list[dict], said: list, earlier: "Recorded | None") -> None:
        names = Names(uuid4(), is_new=True)
        names.load().update(earlier.names.load() if earlier else {})
        self.rows: dict[UUID, list] = earlier.rows if earlier else {}
        self.session_results = earlier.session_results if earlier else {}
        own = [self._call(dict(fields), names) for fields in calls]
        super().__init__(None, names, datetime.fromisoformat(now), own)
        self.session_calls = [*reversed(own), *(earlier.session_calls if earlier else ())]
        self.said = said

    def _call(self, fields: dict, names: Names) -> Execution:
        name, stored = fields.pop("name"), fields.pop("result")
        call = Execution(uuid4(), **fields)
        if stored:
            rows = stored["rows"]
            about = {field: stored[field] for field in ("query", "layout", "truncated")}
            result = Result(row_count=len(rows), **about)
            call.result_id, self.rows[result.pk] = result.pk, rows
            self.session_results[result.pk] = result
        if name:
            names.load()[name] = ShortName(execution=call, result_id=call.result_id)
        return call

    def result_table(self, result_id: UUID, name: str) -> Table:
        rows, result = self.rows[result_id], self.session_results[result_id]
        return stored_table(result, name, len(rows), lambda at: [row[at] for row in rows])

    def instructions(self) -> str:
        return ""


@dataclass
class Answer:
    written: str
    evidence: Recorded
    mistake: str  # why it is not wholly right, if it is not

    def check(self, written: str | None = None) -> Checked:
        self.evidence.scope.cells_left = type(self.evidence.scope).cells_left
        return check(self.written if written is None else written, self.evidence)


def answers_in(path: Path) -> Iterator[Answer]:
    for line in path.read_text("utf-8").splitlines():
        earlier, said = None, []
        for turn in json.loads(line):
            now, calls, asked = turn["now"], turn["calls"], [(turn["question"], []), *said]
            first = Recorded(now, calls[: turn["calls_seen"]], asked, earlier)
            yield Answer(turn["answer"], first, turn.get("mistake", ""))
            earlier = Recorded(now, calls, asked, earlier)
            figures = check(turn["corrected"] or turn["answer"], earlier).figures
            said = [(turn["question"], figures), *said]

"""The numbers that the model was shown, read from tool outputs and the user's words."""

import calendar
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from conversations.figures import columns, wording
from conversations.figures.facts import Fact, Row, Source, Table
from conversations.figures.marks import MARK
from conversations.figures.quantities import quantities_in, statistics_in
from conversations.models import UNFINISHED
from tools.common.values import to_json
from tools.models import Execution, Status
from tools.results.models import Column, Result

FOLDED = str.maketrans("_–—～~", " ----", "*")
LONGEST_LABEL = 60
DEEPEST = 12
PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d+)?")
LITERAL = re.compile(r"(?<![\w.])\d{1,30}(?:\.\d+)?", re.ASCII)
# Only round numbers, so that comparing a column with an invented total does not excuse it.
THRESHOLD = re.compile(r"(?:[<>]=?|\bbetween|\band) *(\d\.\d\d?|\d\d?0{0,4})(?![\d.])", re.I)
AMOUNT = re.compile(r"[$¥€£]? ?[-+]?[\d,.]+ ?(?:[%元万亿]|万元|[A-Z]{3}|[a-z]+)?")
BUCKET = re.compile(r"\d\D? ?(?:[-–~～至到]|to) ?\D?\d|[<>≤≥+]|以[上下内]|under|over", re.I)
ISO_DATE = re.compile(r"[12]\d{3}-(0[1-9]|1[0-2])(?:-(\d\d))?(?!\d)")
DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
WEEKDAYS = {
    spelling: [day, day[:3], f"周{han}"]
    for day, han in zip(DAYS, "一二三四五六日", strict=True)
    for spelling in (day, day[:3])
}
# A quoted answer may have been cut off between a figure and its mark.
DOUBTED = re.compile(rf" ?{re.escape(MARK)}|.{{0,{len(MARK)}}}… \(cut\)")
# These say how the answer was fetched or cut, and nothing about the data.
BOOKKEEPING = {"arguments", "result_id", "offset", "page_size", "sql"}
# Small numbers appear in honest queries and their results alike: LIMIT 5, and a count of 5.
LARGEST_COINCIDENCE = 1000


@dataclass
class Evidence:
    tables: dict[object, Table] = field(default_factory=dict)
    stated: list[Fact] = field(default_factory=list)  # the user's words, row counts, writes
    limits: set[float] = field(default_factory=set)  # queries' thresholds, and caps on their rows

    @property
    def facts(self) -> list[Fact]:
        return [*self.stated, *(fact for table in self.tables.values() for fact in table.facts)]

    def add_words(self, text: str, source: Source | None = None) -> None:
        self.stated += _mentions(text, source)

    def add_execution(self, execution: Execution, results: Mapping[str, Result]) -> None:
        source = {"execution_id": str(execution.pk), "result_id": None, "row": None, "column": None}
        asked = " ; ".join(_leaves(execution.arguments))
        reader = _Reader(self, results, source, _numbers(asked))
        if execution.tool == "calculate":  # whose refusals quote numbers, and prove none
            if execution.output:
                result = float(json.loads(execution.output)["result"])
                self.stated.append(Fact(result, source, percent=True))
            return
        if _was_approved(execution):
            self.add_words(asked, source)
        if execution.status == Status.SUCCEEDED:
            self.limits.update(map(float, THRESHOLD.findall(asked)))
            reader.read(_parsed(execution.output))
        elif execution.error:
            reader.read(execution.error["detail"])


@dataclass(frozen=True)
class _Reader:
    """Reads one tool's output into the evidence."""

    evidence: Evidence
    results: Mapping[str, Result]
    source: Source
    echoes: frozenset[float]  # the model's own numbers, which the tool may only be repeating
    depth: int = 0

    def read(self, value: Any, name: str = "") -> None:
        if self.depth > DEEPEST:
            return
        if isinstance(value, dict) and _is_preview(value):
            self._read_preview(value)
            return
        items = value if isinstance(value, list) else [value]
        if len(items) > 1:
            place = self.source | {"column": name or None}
            self.evidence.stated.append(Fact(len(items), place, "count"))
        table = self.evidence.tables[object()] = Table({}, len(items), self.source)
        for at, item in enumerate(items):
            table.rows[at] = Row(table)
            if isinstance(item, list):  # a row of another system's table
                item = {f"{name}[{place}]": cell for place, cell in enumerate(item)}
            self._read_record(table.rows[at], item if isinstance(item, dict) else {"": item}, name)

    def _read_record(self, row: Row, record: dict[str, Any], within: str) -> None:
        """`within` is the record's own key, which may give the unit: {"latency_ms": {"p95": 9}}."""
        echoes = self.echoes | _numbers(" ; ".join(_leaves(record.get("arguments"))))
        reader = replace(self, echoes=echoes, depth=self.depth + 1)
        for key, value in record.items():
            unchecked = key == "answer" and record.get("status") in UNFINISHED  # still a draft
            if key in BOOKKEEPING or unchecked or (key, value) == ("row_count", 1):
                continue
            if PLAIN_NUMBER.fullmatch(key) and float(key) not in echoes:  # {"404": 17}
                self.evidence.stated.append(Fact(float(key), self.source))
            value = _parsed(value) if isinstance(value, str) else value
            if isinstance(value, dict | list):
                reader.read(value, key)
            else:
                place = self.source | {"column": key or within or None}
                name = f"{within} {key}".strip() if row.table.size == 1 else key or within
                reader._read_cell(row, key, name, value, place)

    def _read_preview(self, preview: dict[str, Any]) -> None:
        result_id, size = preview["result_id"], preview["row_count"]
        source = self.source | {"result_id": result_id}
        if result := self.results.get(result_id):
            # A saved query's text is the admin's, and read_result's arguments hold no query.
            own_sql = "" if result.query.get("saved_query") else result.query.get("sql", "")
            large = (n for n in self.echoes | _numbers(own_sql) if n > LARGEST_COINCIDENCE)
            reader, layout = replace(self, echoes=frozenset(large)), result.columns
        else:  # it has expired, or is another system's
            reader, layout = self, [Column(str(name)) for name in preview["columns"]]
        if all(column.constant for column in layout):
            return
        if result_id not in self.evidence.tables and size != 1 and size not in reader.echoes:
            if preview.get("truncated"):  # a cap is no total
                self.evidence.limits.add(size)
            else:
                self.evidence.stated.append(Fact(size, source, "count"))
        table = self.evidence.tables.setdefault(result_id, Table({}, size, source))
        for number, values in enumerate(preview["rows"], preview.get("offset", 0)):
            row = table.rows[number] = Row(table)
            for at, (column, value) in enumerate(zip(layout, values, strict=False)):
                if not column.constant:
                    place = source | {"row": number, "column": column.name}
                    reader._read_cell(row, at, column.name, value, place)
                elif size > 1 and isinstance(value, str) and _is_heading(value):
                    row.labels.append(fold(value))

    def _read_cell(self, row: Row, key: int | str, name: str, value: Any, source: Source) -> None:
        if value is None or isinstance(value, bool):
            return
        text = value if isinstance(value, str) else to_json(value)
        if isinstance(value, float) or PLAIN_NUMBER.fullmatch(text):
            if columns.hold_identifiers(name, text):
                row.labels.append(text)
            elif abs(number := float(text)) not in self.echoes:
                percent = "." in text or columns.hold_ratios(name)
                row.cells[key] = Fact(number, source, name, percent, row=row)
            return
        row.dates += WEEKDAYS.get(text.lower(), [])
        if date := ISO_DATE.match(text):
            row.dates += _date_labels(date)
            return
        mentioned = _mentions(text, source)
        facts = [fact for fact in mentioned if fact.value not in self.echoes]
        if AMOUNT.fullmatch(text) and len(facts) == 1:  # "$31,480.20", "12%"
            row.cells[key] = replace(facts[0], name=facts[0].name or name, row=row)
            return
        row.mentions += facts
        if len(text) <= LONGEST_LABEL and len(facts) == len(mentioned):
            row.labels.append(fold(text))


def fold(text: str) -> str:
    return " ".join(text.casefold().translate(FOLDED).split())


def _mentions(text: str, source: Source | None) -> list[Fact]:
    if text.startswith(('{"', "[[", "[{")):  # JSON that was cut short: commas part its numbers
        text = re.sub(r",(?=[\d-])", " ; ", text)
    return [
        Fact(reading.value, source, "%" if reading.percent else "", reading.percent)
        for quantity in quantities_in(text)
        if not DOUBTED.match(text, quantity.end)
        for reading in quantity.readings[:1]
    ]


def _numbers(text: str) -> frozenset[float]:
    written = (quantity.value for quantity in quantities_in(text))
    return frozenset([*written, *map(float, LITERAL.findall(wording.NOT_NUMBERS.sub(" ", text)))])


def _leaves(value: Any) -> Iterable[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text) if text.startswith(("{", "[")) else text
    except (ValueError, RecursionError):
        return text


def _is_preview(value: dict[str, Any]) -> bool:
    shape = {"result_id": str, "row_count": int, "columns": list, "rows": list}
    return (
        all(isinstance(value.get(key), kind) for key, kind in shape.items())
        and all(isinstance(row, list) for row in value["rows"])
        and isinstance(value.get("offset", 0), int)
    )


def _is_heading(text: str) -> bool:
    """Text that the query supplies may name a row ("VIP", "18-24"), but not state a figure."""
    return bool(BUCKET.search(text)) or not statistics_in(text)


def _was_approved(execution: Execution) -> bool:
    """By a person; or by the admin's policy, for a write that has gone through."""
    if execution.decided_by:
        return execution.status != Status.REJECTED
    return bool(execution.fingerprint) and execution.status == Status.SUCCEEDED


def _date_labels(date: re.Match[str]) -> list[str]:
    month = int(date[1])
    name = wording.MONTHS.lower().split()[month - 1]
    if not date[2]:
        return [date[0], f"{month}月", name, name[:3]]
    day = int(date[2])
    weekday = calendar.weekday(int(date[0][:4]), month, 1) + day - 1
    written = [f"{month}月{day}日", f"{month}/{day}", f"{name} {day}", f"{name[:3]} {day}"]
    written += [f"{day}日", f"{day}号", *(f"{day}{end}" for end in ("st", "nd", "rd", "th"))]
    written += WEEKDAYS[DAYS[weekday % 7]]
    return [date[0], date[0][5:], f"{day} {name}", f"{day} {name[:3]}", *written]

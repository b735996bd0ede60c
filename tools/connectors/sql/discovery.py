"""Reading what a source holds into Table and Column rows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from tools import revision
from tools.common.errors import Problem
from tools.connectors.sql import (
    engines,
    forms,
    inner_times,
    numerals,
    remasking,
    sensitive,
    views_behind,
)
from tools.connectors.sql.engines.base import Database, Fault, Found, Row
from tools.connectors.sql.models import Clock, Column, Private, Source, Table
from tools.connectors.sql.samples import Sample
from tools.models import Placeholder

SAMPLE_ROWS = 200  # from each end of a table
SAMPLE_CHARACTERS = 2_000_000
CHOICE_ROWS = 20_000
STATEMENT_SECONDS = 10
MAX_CHOICES = 8
AND_MORE = "…"
OUR_TABLES = {Placeholder._meta.db_table, Source._meta.db_table}
BINARY = re.compile(r"bytea|blob|binary", re.I)
UNZONED = re.compile(r"datetime|timestamp.* without", re.I)
TIME = re.compile(r"\d{4}-\d\d-\d\d[ T](?P<time>\d\d:\d\d[:.\d]*)(?P<offset>Z|[+-]\d\d:?\d\d)?")
PADDED = re.compile(r"[ +0][\d .]+|\d+(\.0*| +)")
OBSERVED = ["type", "position", "primary_key", "references", "choices", "punctuated", "present"]
OBSERVED += ["keys", "padded", "numerals", "inner_times", "inner_numerals", "midnights"]


@dataclass
class Survey:
    """What a source holds now, as unsaved rows."""

    zone: str
    tables: list[tuple[Table, list[Column]]]


@contextmanager
def opened(url: str, zone: str = "UTC", seconds: float = STATEMENT_SECONDS) -> Iterator[Database]:
    try:
        with engines.connect(url, zone, seconds) as database:
            # By what it holds, as no comparison of addresses sees through aliases, links and
            # proxies. A copy of our database is as private as the original.
            if {name for (name,) in database.fetch(database.all_tables_sql)} >= OUR_TABLES:
                detail = _("This is opsagent's own database, which cannot be a data source.")
                raise Problem("own_database", detail)
            yield database
    except Fault as fault:
        raise Problem("source_unavailable", fault.message) from None


def excess_rights(source: Source) -> list[str]:
    """What the login may do besides reading, such as INSERT or SUPERUSER."""
    with opened(source.url) as database:
        return sorted(database.excess_rights())


def refresh(source: Source) -> Survey:
    try:
        store(source, found := survey(source.url))
        return found
    except Problem as problem:
        Source.objects.filter(pk=source.pk).update(error=problem.detail)
        if problem.code == "own_database":
            store(source, Survey(source.timezone, []), problem.detail)
        raise


def survey(url: str) -> Survey:
    with opened(url) as database:
        listed: dict[tuple[str, str], list[Found]] = defaultdict(list)
        for found in database.columns():
            listed[found.schema, found.table].append(found)
        if not listed:
            raise Problem("no_tables", _("This login can read no table in that database."))
        sampled = [(columns, _samples(database, columns)) for columns in listed.values()]
        sensitive.judge([(c[0].table, c[0].table_comment or "", s) for c, s in sampled])
        tables = [_survey_table(database, *each) for each in sampled]
        drawn_on = views_behind.drawn_on(database, listed)
        for path, (table, _columns) in zip(listed, tables, strict=True):
            table.drawn_on = drawn_on[path]
        return Survey(database.zone(), tables)


def newest_first(database: Database, path: Sequence[str], key: Sequence[str]) -> str:
    """What follows FROM."""
    order = ", ".join(f"{database.quote(name)} DESC" for name in key)
    return ".".join(map(database.quote, path)) + (f" ORDER BY {order}" if key else "")


def _samples(database: Database, listed: list[Found]) -> list[Sample]:
    names = ", ".join("NULL" if BINARY.search(c.type) else database.quote(c.name) for c in listed)
    rows: list[Row] = []
    for key in ([], [c.name for c in listed if c.primary_key]):
        if not rows or (key and len(rows) == SAMPLE_ROWS):
            place = newest_first(database, listed[0][:2], key)
            rows += _sample(database, f"SELECT {names} FROM {place} LIMIT {SAMPLE_ROWS}")
    if len(rows) > SAMPLE_ROWS:  # the two ends may overlap, and then everything would repeat
        rows = list({repr(row): row for row in rows}.values())
    return [
        Sample(
            found.name,
            found.type,
            (found.comment or "")[:500],
            [row[at] for row in rows if row[at] is not None],
            is_key=bool(found.primary_key or found.references),
        )
        for at, found in enumerate(listed)
    ]


def _survey_table(
    database: Database, listed: list[Found], samples: list[Sample]
) -> tuple[Table, list[Column]]:
    schema, name = path = listed[0][:2]
    table = Table(
        name=name if schema == database.usual_schema else f"{schema}.{name}",
        path=list(path),
        description=listed[0].table_comment or "",
    )
    newest = newest_first(database, path, [c.name for c in listed if c.primary_key])
    columns = [_column(found, at, samples[at]) for at, found in enumerate(listed)]
    for column, sample in zip(columns, samples, strict=True):
        keeps_numbers = database.keeps_json_numbers
        by_key = numerals.by_key(sample.values, keeps_numbers=keeps_numbers)
        column.inner_numerals = dict([*by_key.items()][: inner_times.MOST_KEYS])
        if column.midnights and _has_mostly_times(database, path, column):
            column.midnights = False
        if column.midnights:  # calendar days, which are the same in every zone
            column.clock = ""
        if column.choices:
            column.choices = _all_choices(database, column, newest, sample.values)
    return table, columns


def _has_mostly_times(database: Database, path: Sequence[str], column: Column) -> bool:
    """The samples may be of an old import, which had only days. Too slow an answer is a no."""
    if column.type.endswith("[]"):
        return False
    text = f"CAST({database.quote(column.name)} AS char(19))"
    timed = f"CASE WHEN substr({text}, 12, 8) NOT IN ('00:00:00', '00:00', '') THEN 1 ELSE -1 END"
    rows = f"{newest_first(database, path, [])} WHERE {text} > '1970-01-02' AND {text} < '9999'"
    return any((lead or 0) > 0 for (lead,) in _sample(database, f"SELECT sum({timed}) FROM {rows}"))


def _all_choices(database: Database, column: Column, rows: str, sample: Sequence[Any]) -> list[str]:
    """With the rare values. A list that may lack some says so, or the model would trust it."""
    recent = f"SELECT {database.quote(column.name)} AS v FROM {rows} LIMIT {CHOICE_ROWS + 1}"
    # Room for NULL, for '' and for one value too many.
    counting = f"SELECT v, count(*) FROM ({recent}) r GROUP BY v LIMIT {MAX_CHOICES + 3}"
    counts = _sample(database, counting)
    choices = _choices([*sample, *(value for value, _count in counts if value is not None)])
    read_all = 0 < sum(count for _value, count in counts) <= CHOICE_ROWS
    return [*choices, AND_MORE] if choices and not read_all else choices


def _sample(database: Database, sql: str) -> list[Row]:
    """As much as comes. A slow or broken view is judged by its columns' names alone."""
    sample, size = list[Row](), 0
    with suppress(Fault), closing(database.rows(sql)) as rows:
        while size < SAMPLE_CHARACTERS and (row := next(rows, None)) is not None:
            sample.append(row)
            size += len(repr(row))
    return sample


def _column(found: Found, position: int, sample: Sample) -> Column:
    values = sample.values
    clock, midnights = _clock(found.type, values)
    return Column(
        name=found.name,
        type=found.type[:100],
        position=position,
        primary_key=bool(found.primary_key),
        references=found.references or "",
        description=sample.comment,
        private=sample.kind,
        prose=sample.prose,
        # If an admin masks a document in which we saw nothing private, every key is meant.
        keys={path: key.kind for path, key in sample.keys.items() if sample.kind},
        choices=[] if sample.kind else _choices(values),
        punctuated=any(re.fullmatch(r"[\d+(][\d ().-]*[ ().-][\d ]+", str(v)) for v in values),
        padded=not values or any(PADDED.fullmatch(v) for v in values if isinstance(v, str)),
        numerals=numerals.judge(values, is_all=found.type.endswith("(1)")),
        inner_times=inner_times.find(found.type, values),
        clock=clock,
        midnights=midnights,
    )


def _choices(sample: Sequence[Any]) -> list[str]:
    """The values of a column such as status, which the model would otherwise have to guess."""
    if not all(isinstance(v, str) and len(v) <= 24 and not v[:1].isdigit() for v in sample):
        return []
    values = sorted(set(sample) - {""})
    few = len(values) <= MAX_CHOICES and len(sample) >= 4 * len(values)
    return values if few and not any(map(forms.mentions_somebody, values)) else []


def _clock(type_: str, sample: Sequence[Any]) -> tuple[str, bool]:
    """Also whether most of its times are midnights of no stated zone."""
    if type_.endswith("[]") and UNZONED.match(type_):
        sample = [time for times in sample for time in times if time]
    if not sample:
        return Clock.SOURCE if UNZONED.match(type_) else "", False
    if isinstance(sample[0], datetime) and not UNZONED.match(type_):
        return "", False
    times = [match for value in sample if (match := TIME.fullmatch(str(value)))]
    if len(times) * 2 < len(sample):
        return "", False
    if any(time["offset"] for time in times):
        return Clock.OFFSET, False
    # Markers, such as the end of 9999, tell nothing.
    timed = [bool(time["time"].strip("0:.")) for time in times if "1970-01-02" < time[0] < "9999"]
    return Clock.SOURCE, 2 * sum(timed) < len(timed)


@transaction.atomic
def store(source: Source, found: Survey, error: str = "") -> None:
    """Bring the rows up to date. What admins wrote stays, and nothing is ever unmasked."""
    mine = Source.objects.filter(pk=source.pk)
    changed = mine.filter(refreshed_at=None).update(error=error)
    mine.update(refreshed_at=timezone.now(), error=error)  # which also takes turns with others
    changed += mine.filter(timezone="").update(timezone=found.zone)
    source.refresh_from_db()
    known = {table.name: table for table in source.tables.prefetch_related("columns")}
    for table, columns in found.tables:
        if old := known.pop(table.name, None):
            now = {"path": table.path, "drawn_on": table.drawn_on, "present": True}
            if any(getattr(old, name) != value for name, value in now.items()):
                changed += Table.objects.filter(pk=old.pk).update(**now)
            changed += _store_columns(old, {c.name: c for c in old.columns.all()}, columns)
        else:
            table.source = source
            changed += _store_columns(Table.objects.bulk_create([table])[0], {}, columns)
    gone = [table.pk for table in known.values() if table.present]
    if changed + Table.objects.filter(pk__in=gone).update(present=False):
        revision.bump()
        transaction.on_commit(partial(remasking.follow, source))


def _store_columns(table: Table, known: dict[str, Column], columns: list[Column]) -> int:
    new, changed = [], 0
    for column in columns:
        old = known.pop(column.name, None)
        if old is None:
            column.table = table
            new.append(column)
            continue
        values = {field: getattr(column, field) for field in OBSERVED}
        values["prose"] = old.prose or column.prose
        if not old.reviewed:
            stricter = not old.private or column.private == Private.SECRET
            values["private"] = column.private if stricter else old.private
            values["clock"] = "" if column.midnights else old.clock or column.clock
        elif old.midnights:  # its review saw days, and times may have come since
            values["clock"] = old.clock or column.clock
        if values := {name: new for name, new in values.items() if new != getattr(old, name)}:
            changed += Column.objects.filter(pk=old.pk, reviewed=old.reviewed).update(**values)
    gone = [column.pk for column in known.values() if column.present]
    changed += Column.objects.filter(pk__in=gone).update(present=False)
    return changed + len(Column.objects.bulk_create(new))

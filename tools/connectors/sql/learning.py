"""Hashing the values of a source's masked columns, so that they are known wherever they turn up."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import timedelta
from itertools import combinations, takewhile
from typing import Any

import structlog
from django.utils import timezone
from django.utils.translation import gettext as _

from tools.common.jobs import Job
from tools.connectors.sql import discovery, sensitive
from tools.connectors.sql.engines.base import Database, Fault, Row
from tools.connectors.sql.models import Column, Private, Source, Table, Tally
from tools.connectors.sql.samples import MOST
from tools.connectors.sql.sums import Sums
from tools.masking import known, words

log = structlog.get_logger()

Pairs = list[tuple[Column, Column]]

LEARN_NEW = Job("tools.sql.tasks.learn_new_values", queue="housekeeping")

MAX_ROWS = 10_000_000  # of each table, the newest first
HOURLY_ROWS = 50_000
LATEST_ROWS = 500
WHOLE_EVERY = timedelta(days=1)
STATEMENT_SECONDS = 1_800
# Looking for changes must not wear the source out, nor keep a worker's slot for long.
REST = 20  # times as long as the looking took
LOOK_SECONDS = 60

# By table: hashes of its newest row's key and of that row, when this process last read it.
_last_rows: dict[int, tuple[int, int]] = {}


def learn(source: Source, *, only_new: bool = False) -> None:
    """`only_new` is for just after an admin's change: columns that were masked or cleared."""
    tables = source.tables.filter(present=True).prefetch_related("columns")
    for column in (column for table in tables for column in table.columns.all()):
        if column.learnt_at and not _holds_values(column):
            forget(column)
    ordinary = _ordinary_words(tables)
    with discovery.opened(source.url, seconds=STATEMENT_SECONDS) as database:
        for table in tables:
            masked = [column for column in table.columns.all() if _holds_values(column)]
            if due := [column for column in masked if not (only_new and column.learnt_at)]:
                _learn_table(_Reader(database, table, ordinary), masked, due)


def learn_latest(source: Source) -> None:
    """Between refreshes: somebody who has just signed up is the likeliest to be asked about."""
    tables = source.tables.filter(present=True).prefetch_related("columns")
    watched = [
        (table, keys, masked)
        for table in tables
        if (keys := [c for c in table.columns.all() if c.primary_key and c.present])
        and (masked := [c for c in table.columns.all() if c.learnt_at and _holds_values(c)])
    ]
    if not watched:
        return
    ordinary = _ordinary_words(tables)
    with discovery.opened(source.url) as database:
        for table, keys, masked in watched:
            reader = _Reader(database, table, ordinary)
            for row in list(reader.rows([*keys, *masked], 1)):
                before, now = _last_rows.get(table.pk), (_hash(row[: len(keys)]), _hash(row))
                if now == before:
                    continue
                limit = max(LATEST_ROWS, reader.count_above(keys, before[0]) if before else 0)
                pairs = _halves_of_names(reader, masked)
                for column in masked:
                    reader.learn(column, reader.rows(_with_halves(column, pairs), limit))
                _last_rows[table.pk] = now


def learn_changes(source: Source) -> None:
    """Rows that no rising key gives away: edited ones, a view's, and those under random keys."""
    tallies = Tally.objects.filter(column__table__source=source, column__table__present=True)
    due = tallies.filter(due_at__lte=timezone.now()).order_by("due_at")
    if not (due_ids := list(due.values_list("pk", flat=True))):
        return
    tables = source.tables.filter(present=True).prefetch_related("columns")
    masked = {c.pk: c for table in tables for c in table.columns.all() if _holds_values(c)}
    ordinary, until = _ordinary_words(tables), time.monotonic() + LOOK_SECONDS / 2
    rest = REST * len(masked)
    with discovery.opened(source.url, seconds=LOOK_SECONDS) as database:
        for column in filter(None, map(masked.get, due_ids)):
            if time.monotonic() > until:
                break
            # This keeps other workers off it, and stands if the look runs out of time.
            at_worst = timezone.now() + timedelta(seconds=LOOK_SECONDS * rest)
            if due.filter(pk=column.pk).update(due_at=at_worst):
                with suppress(Fault):
                    _learn_changed(_Reader(database, column.table, ordinary), column, rest)


def _learn_changed(reader: "_Reader", column: Column, rest: int) -> None:
    started, tally = timezone.now(), Tally.objects.filter(pk=column.pk)
    masked = [each for each in reader.table.columns.all() if _holds_values(each)]
    read, sums = _with_halves(column, _halves_of_names(reader, masked)), _sums_of(column)
    deque(sums.adding(reader.stream(read, MAX_ROWS)), maxlen=0)
    for before in map(bytes, tally.values_list("sums", flat=True)):  # none if it was just cleared
        reader.learn(column, sums.changed_since(before, reader.stream(read, MAX_ROWS)))
        changed = {"sums": now} if (now := sums.packed()) != before else {}
        tally.update(due_at=started + (timezone.now() - started) * rest, **changed)


def _sums_of(column: Column) -> Sums:
    return Sums([column.pk, column.private, sorted(column.keys.items())])


def _hash(cells: Sequence[Any]) -> int:
    return hash(repr([*cells]))


def _ordinary_words(tables: Iterable[Table]) -> set[str]:
    """A nickname may well be Tmall or refunds, which questions must be free to say."""
    columns = (column for table in tables for column in table.columns.all())
    return {text.lower() for c in columns for text in (c.name, c.table.name, *c.choices)}


def forget(column: Column) -> None:
    known.forget(_holder(column))
    Tally.objects.filter(pk=column.pk).delete()
    Column.objects.filter(pk=column.pk).update(learnt_at=None)


def forget_deleted(instance: Column, **_: object) -> None:
    if instance.learnt_at:
        forget(instance)


def _holder(column: Column) -> str:
    return f"column:{column.pk}"


def _holds_values(column: Column) -> bool:
    is_named = column.private in known.KINDS and not column.prose
    return (is_named or bool(column.private and column.keys)) and column.present


class _Reader:
    def __init__(self, database: Database, table: Table, ordinary: set[str]) -> None:
        self.database, self.table, self.ordinary = database, table, ordinary
        key = [column.name for column in table.columns.all() if column.primary_key]
        self.place = discovery.newest_first(database, table.path, key)

    def stream(self, columns: Sequence[Column], limit: int) -> Generator[Row]:
        names = ", ".join(self.database.quote(column.name) for column in columns)
        with closing(self.database.rows(f"SELECT {names} FROM {self.place} LIMIT {limit}")) as rows:
            yield from rows

    def rows(self, columns: Sequence[Column], limit: int) -> Generator[Row]:
        try:
            yield from self.stream(columns, limit)
        except Fault as fault:  # what came so far is kept, and admins see that some is missing
            log.warning("values not learnt", table=self.table.name, error=fault.name)
            error = _("Not all the masked values of %(table)s could be read.")
            source = Source.objects.filter(pk=self.table.source_id)
            source.update(error=error % {"table": self.table.name})

    def count_above(self, keys: Sequence[Column], seen: int) -> int:
        """An import may add many rows at once."""
        with closing(self.rows(keys, HOURLY_ROWS)) as rows:
            return sum(1 for _row in takewhile(lambda row: _hash(row) != seen, rows))

    def learn(self, column: Column, rows: Iterable[Row]) -> None:
        known.learn(_holder(column), self.table.source.origin, self._values(column, rows))

    def _values(self, column: Column, rows: Iterable[Row]) -> Iterator[known.Value]:
        for cell, *halves in rows:
            for path, leaf in sensitive.leaves_of(cell):
                kind = column.keys.get(path, "") if path else column.private
                if isinstance(leaf, str) and leaf.lower() in self.ordinary:
                    continue
                # A masked number is a phone's or an id's by its kind. Any other is an amount.
                if isinstance(leaf, str) or kind != Private.OTHER:
                    yield known.Value(kind, str(leaf))
            for half in filter(None, halves if cell else ()):
                yield known.Value(Private.NAME.value, str(cell), str(half))


def _learn_table(reader: _Reader, masked: list[Column], due: list[Column]) -> None:
    pairs = _halves_of_names(reader, masked)
    for column in due:
        started = timezone.now()
        is_fresh = column.learnt_at and column.learnt_at > started - WHOLE_EVERY
        read, sums = _with_halves(column, pairs), _sums_of(column)
        if is_fresh:
            reader.learn(column, reader.rows(read, HOURLY_ROWS))
            continue
        reader.learn(column, sums.adding(reader.rows(read, MAX_ROWS)))
        if Column.objects.filter(pk=column.pk).update(learnt_at=started):
            # In bulk, as a save would count as a change of the configuration.
            Tally.objects.bulk_create(
                [Tally(column=column, sums=sums.packed(), due_at=started)],
                update_conflicts=True,
                unique_fields=["column"],
                update_fields=["sums"],
            )


def _with_halves(column: Column, pairs: Pairs) -> list[Column]:
    return [column, *(second for first, second in pairs if first is column)]


def _halves_of_names(reader: _Reader, masked: list[Column]) -> Pairs:
    """Neighbours that hold one word each, as first and last names do, whatever they are called."""
    named = [column for column in masked if column.private in (Private.NAME, Private.OTHER)]
    if len(named) < 2:
        return []
    rows, halves = list(reader.rows(named, discovery.SAMPLE_ROWS)), []
    for at, column in enumerate(named):
        texts = [row[at] for row in rows if isinstance(row[at], str) and row[at].strip()]
        if sum(map(_is_half_a_name, texts)) > MOST * len(texts):
            halves.append(column)
    return [(a, b) for a, b in combinations(halves, 2) if b.position - a.position <= 2]


def _is_half_a_name(text: str) -> bool:
    found = words.split(text[:100])
    most = 2 if words.IS_UNSPACED.match(text) else 1
    return len(found) <= most and "".join(found).isalpha()

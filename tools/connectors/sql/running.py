"""Running a guarded query and storing its rows."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache, partial
from threading import Event, Thread
from time import monotonic
from typing import TYPE_CHECKING, Any

import structlog
from django.conf import settings

from tools.common.errors import ToolError
from tools.common.slots import ThreadSlots
from tools.common.threads import release_connection
from tools.common.values import to_json
from tools.connectors.sql import engines, learning
from tools.connectors.sql.engines import duckdb
from tools.connectors.sql.engines.base import Database, Fault, Row, Unreachable
from tools.connectors.sql.rights import Catalog
from tools.context import Context
from tools.masking import vault
from tools.registry import Output
from tools.results import total_rows
from tools.results.models import (
    INCOMPLETE,
    ONLY_SAMPLED,
    TAKEN_FOR_DAYS,
    TIMES_AS_STORED,
    inherited,
)
from tools.results.preview import preview
from tools.results.store import store_result

if TYPE_CHECKING:
    from tools.connectors.sql.guard import Query

log = structlog.get_logger()

RECANCEL_SECONDS = 0.5
PROBE_SECONDS = 1
SLOW_PROBE_REST_SECONDS, MOST_SLOW_PROBES = 600, 500
TOLD_SQL_LENGTH = 2_000
SLOT_SECONDS = 20  # within what the tool's deadline allows beyond the query's own limit

source_slots = ThreadSlots(32, "The database is busy with other queries. Try again later.")
# Of those, so that neither kind can take them all.
board_slots, chat_slots = (ThreadSlots(most, source_slots.when_full) for most in (28, 16))
duckdb_slots = ThreadSlots(3, "Other queries over results are running. Try again later.")
too_slow: dict[tuple[Any, str], float] = {}  # until when a source is spared a probe


def run(
    context: Context,
    catalog: Catalog,
    sql: str,
    parameters: Mapping[str, Any] | None = None,
    **about: str,
) -> Output:
    """`about` is stored with the result, and shown to the model."""
    from tools.connectors.sql import guard

    source = catalog.source
    if source.pk and source.refreshed_at is None:  # after an upgrade, its masking is out of date
        learning.LEARN_NEW.send(source.pk)
        detail = f"The database {source.name} has to be read again first. Try in a minute."
        raise ToolError("source_unavailable", detail)
    asker = guard.Asker(context.user.get_username(), context.now)
    query = guard.Query(sql, catalog, asker, parameters)
    resolve = partial(vault.resolve, context.user, resolved=context.resolved)
    with _explained(query):
        probe = cache(partial(_probe, context, query))
        statement = query.render(resolve, partial(vault.typed_only, context.user), probe)
    told: dict[str, Any] = dict(about)
    if query.parameters:
        told["parameters"] = {name: str(value) for name, value in query.parameters.items()}
    record: dict[str, Any] = {"source": source.name} if source.pk else {}
    if query.totals.passes_doubtful:
        record[total_rows.SUSPECTED] = []
    record |= inherited(
        (table.result for table in query.inputs),
        times_as_stored=query.times.left_as_stored,
        taken_for_days=query.times.taken_for_days,
        only_sampled=query.only_sampled,
    )

    fetch = _on_source if source.pk else _in_duckdb
    with _explained(query), fetch(context, query, statement) as rows:
        result = store_result(
            context,
            query.columns,
            rows,
            convert=query.times.shown,
            inputs=query.lineage(),
            query={**record, "sql": sql, **told, **_written_before(query)},
        )

    # So that the model can say what was counted, and break it down in the same way. Next to a
    # masked column, a literal that an admin wrote may be a private value.
    has_room = len(sql) <= TOLD_SQL_LENGTH and not context.execution.profile.small_model
    if "saved_query" in about and has_room and not query.handles_private_values:
        told["saved_sql"] = sql.strip()
    if query.times.as_written:
        told["times"] = (
            f"The query names a zone, so nothing was converted for it: its stored times, days and "
            f"now() are in {query.times.stored}. Leave zones out to get the user's."
        )
    elif as_stored := record.get(TIMES_AS_STORED):
        told["times"] = (
            f"Times inside {', '.join(as_stored)} are as stored, and may not be in the user's "
            "zone. Say so. One that states its offset is converted if ->> takes it from its source."
        )
    if days := record.get(TAKEN_FOR_DAYS):
        told["days"] = f"The midnights in {', '.join(days)} are read as days, and not converted."
    if sampled := record.get(ONLY_SAMPLED):
        told["order"] = (
            f"How {', '.join(sampled)} writes numbers is known only from samples, so an unusual "
            "value may be misplaced or missed. Say so."
        )
    if INCOMPLETE in record:
        told["warning"] = "Some lookups behind this got no reply. Say that it may be incomplete."
    if notes := query.totals.notes:
        told["totals"] = " ".join(dict.fromkeys(notes))
    if limits := result.row_limits:
        told["restricted"] = f"This user sees only {limits}. Say so: other rows may exist."
    return Output(preview(context, result) | told, result_id=result.pk)


def _written_before(query: "Query") -> dict[str, list[Any]]:
    """What a model wrote into the queries behind its results. A figure from there is no data."""
    earlier = {to_json(each): each for table in query.inputs for each in table.result.written}
    return {"earlier": list(earlier.values())} if query.inputs else {}


@contextmanager
def _explained(query: "Query") -> Iterator[None]:
    try:
        yield
    except Unreachable as problem:
        name = query.catalog.source.name
        log.warning("source unreachable", source=name, reason=problem.detail)
        detail = f"The database {name} cannot be reached. An admin can test it."
        raise ToolError(problem.code, detail) from None
    except Fault as fault:
        raise explain(fault, query) from None


def _probe(context: Context, query: "Query", sql: str) -> list[Row] | None:
    if too_slow.get(question := (query.catalog.source.pk, sql), 0) > monotonic():
        return None
    try:
        with _connected(context, query, PROBE_SECONDS) as database:
            return database.fetch(sql)
    except Fault as fault:
        if fault.timed_out and not context.cancelled.is_set():
            if len(too_slow) > MOST_SLOW_PROBES:
                too_slow.clear()
            too_slow[question] = monotonic() + SLOW_PROBE_REST_SECONDS
        return None


@contextmanager
def _connected(context: Context, query: "Query", seconds: float) -> Iterator[Database]:
    source = query.catalog.source
    own_kind = board_slots if context.execution.profile.side_by_side else chat_slots
    release_connection()
    with (
        own_kind.hold(source.pk, SLOT_SECONDS, context.cancelled),
        source_slots.hold(source.pk, SLOT_SECONDS, context.cancelled),
        engines.connect(source.url, query.times.session_zone, seconds) as database,
        _cancellable(context, database),
    ):
        yield database


@contextmanager
def _on_source(context: Context, query: "Query", statement: str) -> Iterator[Iterator[Row]]:
    statement = query.with_rows(statement)
    with _connected(context, query, settings.QUERY_SECONDS) as database:
        for mark, question in query.questions.items():
            statement = statement.replace(mark, database.fetch(question)[0][0])
        with closing(database.rows(statement)) as rows:
            yield rows


@contextmanager
def _in_duckdb(context: Context, query: "Query", statement: str) -> Iterator[Iterator[Row]]:
    tables = [(mark, len(cargo.lanes), cargo.batches()) for mark, cargo in query.cargo.items()]
    complete, zone = partial(query.with_rows, statement), query.times.session_zone
    release_connection()
    with (
        duckdb_slots.hold("", SLOT_SECONDS, context.cancelled),
        closing(
            duckdb.rows(tables, complete, zone, settings.QUERY_SECONDS, context.on_cancel)
        ) as rows,
    ):
        yield rows


@contextmanager
def _cancellable(context: Context, database: Database) -> Iterator[None]:
    """A server forgets a cancel that comes just before the statement, so we repeat it."""
    ended = Event()

    def insist() -> None:
        while not ended.is_set():
            database.cancel()
            ended.wait(RECANCEL_SECONDS)

    context.on_cancel(lambda: Thread(target=insist, daemon=True).start())
    try:
        yield
    finally:
        ended.set()


def explain(fault: Fault, query: "Query") -> ToolError:
    if fault.timed_out:
        return ToolError(
            "query_timeout",
            f"Stopped after {settings.QUERY_SECONDS:g} seconds. Narrow the dates, aggregate, "
            "or check that each join has its condition.",
        )
    if fault.static or not query.handles_private_values:
        return ToolError("sql_error", fault.message)
    return ToolError(
        "sql_error",
        f"The database reported {fault.name}. Its message may quote a masked value: to read it, "
        "run the query without masked columns. Check casts, formats and divisions.",
    )

import re
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.conninfo import conninfo_to_dict
from psycopg.types import datetime as times

from tools.connectors.sql.engines.base import (
    CONNECT_SECONDS,
    Database,
    Fault,
    Row,
    Unreachable,
    malformed,
    unsupported,
)
from tools.results.cells import Interval

BATCH_ROWS = 100
UNKNOWN_OPTION = re.compile(r'invalid URI query parameter: "(\w+)"')
# Raised before any row is read. 42601 is not among them: parsers of values raise it too.
STATIC_STATES = {
    *("0A000", "42501", "42702", "42703", "42725", "42803", "42804", "42809", "42846", "42883"),
    *("42P01", "42P10", "42P18", "42P19", "42P20"),
}

# Local to the transaction, so that they are safe behind a connection pooler.
SETTINGS = """
SELECT set_config('TimeZone', %s, true), set_config('statement_timeout', %s, true),
    set_config('standard_conforming_strings', 'on', true), set_config('DateStyle', 'ISO', true),
    set_config('IntervalStyle', 'postgres', true)
"""


def or_text(loader: type[psycopg.adapt.Loader]) -> type[psycopg.adapt.Loader]:
    """Python's dates do not reach 'infinity', which tables use for "never"."""

    class Lenient(loader):  # type: ignore[valid-type,misc]
        def load(self, data: Buffer) -> object:
            try:
                return super().load(data)
            except psycopg.DataError:
                return bytes(data).decode()

    return Lenient


class IntervalLoader(psycopg.adapt.Loader):
    def load(self, data: Buffer) -> Interval:
        return Interval(bytes(data).decode())


ADAPTERS = psycopg.adapt.AdaptersMap(psycopg.adapters)
ADAPTERS.register_loader("interval", IntervalLoader)
ADAPTERS.register_loader("date", or_text(times.DateLoader))
ADAPTERS.register_loader("timestamp", or_text(times.TimestampLoader))
ADAPTERS.register_loader("timestamptz", or_text(times.TimestamptzLoader))


class Engine(Database):
    usual_schema = "public"
    columns_sql = """
        SELECT n.nspname, c.relname, a.attname, format_type(a.atttypid, a.atttypmod),
            EXISTS (SELECT FROM pg_constraint k
                WHERE k.conrelid = c.oid AND k.contype = 'p' AND a.attnum = ANY (k.conkey)),
            (SELECT min(r.relname::text) FROM pg_constraint k JOIN pg_class r ON r.oid = k.confrelid
                WHERE k.conrelid = c.oid AND k.contype = 'f' AND a.attnum = ANY (k.conkey)),
            col_description(c.oid, a.attnum), obj_description(c.oid, 'pg_class')
        FROM pg_class c
        JOIN pg_namespace n ON n.oid = c.relnamespace
        JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
            AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
            AND has_schema_privilege(n.oid, 'USAGE')
            AND has_column_privilege(c.oid, a.attnum, 'SELECT')
            AND NOT EXISTS (SELECT FROM pg_depend d  -- an extension's, as is pg_stat_statements
                WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
        ORDER BY 1, 2, a.attnum
    """
    all_tables_sql = "SELECT relname FROM pg_class WHERE relkind = 'r'"
    zone_sql = """
        SELECT reset_val,
            extract(epoch FROM timezone(reset_val, now()) - timezone('UTC', now())) / 60
        FROM pg_settings WHERE name = 'TimeZone'
    """
    excess_rights_sql = """
        SELECT unnest(array_remove(ARRAY[
            CASE WHEN rolsuper THEN 'SUPERUSER' END, CASE WHEN rolcreaterole THEN 'CREATEROLE' END,
            CASE WHEN rolcreatedb THEN 'CREATEDB' END, CASE WHEN rolbypassrls THEN 'BYPASSRLS' END
        ], NULL)) FROM pg_roles WHERE rolname = current_user
        UNION SELECT p FROM unnest(ARRAY['INSERT', 'UPDATE', 'DELETE', 'TRUNCATE']) p, pg_class c
        WHERE c.relkind IN ('r', 'p') AND has_table_privilege(c.oid, p)
            AND c.relnamespace::regnamespace::text !~ '^(pg_|information_schema$)'
        UNION SELECT rolname::text FROM pg_roles
        WHERE rolname ~ '^pg_(.*_server_|signal_)' AND pg_has_role(oid, 'MEMBER')
    """

    def __init__(self, address: str, zone: str, seconds: float) -> None:
        try:
            options: dict[str, Any] = conninfo_to_dict(f"postgresql://{address}")
        except (psycopg.Error, UnicodeError) as error:
            option = UNKNOWN_OPTION.match(str(error))
            raise (unsupported(option[1]) if option else malformed()) from None
        if "@" in str(options.get("host")) + str(options.get("dbname")):
            raise malformed()
        options = {"connect_timeout": CONNECT_SECONDS, "application_name": "opsagent", **options}
        options["client_encoding"] = "utf8"
        try:
            self.connection = psycopg.connect(context=ADAPTERS, **options)
        except psycopg.Error as error:
            raise Unreachable(error) from None
        self.connection.read_only = True
        self.settings = [zone, str(max(1, round(seconds * 1000)))]

    def stream(self, sql: str) -> Generator[Row]:
        try:
            with self.connection.transaction(force_rollback=True):
                self.connection.execute(SETTINGS, self.settings)
                # Unlike execute(), stream() refuses a second statement; unlike a named cursor,
                # it keeps one clock for statement_timeout. Leaving it early cancels the query.
                yield from self.connection.cursor().stream(sql, size=BATCH_ROWS)
        except psycopg.Error as error:
            said = filter(None, [error.diag.message_primary, error.diag.message_hint])
            raise Fault(
                type(error).__name__,
                ". ".join(said) or type(error).__name__,
                static=error.sqlstate in STATIC_STATES,
                timed_out=isinstance(error, psycopg.errors.QueryCanceled),
            ) from None

    def cancel(self) -> None:
        with suppress(psycopg.Error):  # it has ended already, or its time limit will end it
            self.connection.cancel_safe(timeout=CONNECT_SECONDS)

    def close(self) -> None:
        self.connection.close()

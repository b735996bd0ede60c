"""The statements that every turn makes, each run by one call to libpq.

psycopg's cursors let go of the interpreter eight times for a statement, and in a busy process
another thread may take it each time.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from types import SimpleNamespace
from typing import Any

import psycopg
from psycopg import generators
from psycopg.adapt import PyFormat, Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult

MAX_PREPARED = 200


class Connection(psycopg.Connection):
    prepared = 0  # how many the server holds

    @cached_property
    def statements(self) -> dict[str, "Statement"]:
        return {}

    def statement(self, sql: str) -> "Statement":
        if self.prepared >= MAX_PREPARED:
            self.checked(self.pgconn.exec_(b"DEALLOCATE ALL"))
            self.statements.clear()
            self.prepared = 0
        if sql not in self.statements:
            self.statements[sql] = Statement(self, sql)
        return self.statements[sql]

    def prepare(self, query: bytes, types: Sequence[int] | None) -> bytes:
        self.prepared += 1
        self.checked(self.pgconn.prepare(name := b"opsagent_%d" % self.prepared, query, types))
        return name

    def begin_if_due(self) -> None:
        if not self.autocommit and self.pgconn.transaction_status == TransactionStatus.IDLE:
            self.checked(self.pgconn.exec_(self._get_tx_start_command()))

    def commit(self) -> None:
        if self.pgconn.transaction_status != TransactionStatus.IDLE:
            self.checked(self.pgconn.exec_(b"COMMIT"))

    def send_commit(self) -> Callable[[], object]:
        """Gives what waits for its outcome, as often as it is called."""
        self.pgconn.send_query(b"COMMIT")
        results = cache(lambda: self.wait(generators.execute(self.pgconn)))
        return lambda: self.checked(results()[0])

    def checked(self, result: PGresult) -> PGresult:
        if result.status in (ExecStatus.COMMAND_OK, ExecStatus.TUPLES_OK):
            return result
        if self.closed:  # then no server has said what kind of error it is
            raise psycopg.OperationalError(result.get_error_message())
        raise error_from_result(result)


class Statement:
    """As much of a cursor as Django and `tools.common.statements` use."""

    def __init__(self, connection: Connection, sql: str) -> None:
        self.connection, self.adapter = connection, Transformer(connection)
        count = sql.replace("%%", "").count("%s")
        numbered = sql % tuple(f"${n + 1}" for n in range(count))
        self._query = SimpleNamespace(query=numbered.encode())  # Django's log reads it there
        self.formats = [PyFormat.AUTO] * count
        self.names: dict[Any, bytes] = {}  # by its values' types
        self.result: Any = None

    def execute(self, _sql: str, values: Sequence[Any]) -> None:
        connection, adapter = self.connection, self.adapter
        dumped: Any = adapter.dump_sequence(values, self.formats)
        connection.begin_if_due()
        if adapter.types not in self.names:
            self.names[adapter.types] = connection.prepare(self._query.query, adapter.types)
        result = connection.pgconn.exec_prepared(self.names[adapter.types], dumped, adapter.formats)
        self.result = connection.checked(result)

    @property
    def rowcount(self) -> int:
        return self.result.command_tuples

    def fetchall(self) -> list[Any]:
        self.adapter.set_pgresult(self.result)
        return self.adapter.load_rows(0, self.result.ntuples, tuple)

    def close(self) -> None:
        """Its connection keeps it, but should not keep its rows."""
        self.result = None
        self.adapter.set_pgresult(None, set_loaders=False)

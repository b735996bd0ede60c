"""Django's PostgreSQL backend, made to carry on when the server restarts.

Only a write or a transaction that the restart cuts still fails, as only its caller can repeat it.
"""

import select
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psycopg
from django.conf import settings
from django.db import OperationalError
from django.db.backends.postgresql import base

from opsagent.postgresql import prepared
from tools.common.commits import EarlyHook
from tools.common.outages import RETRY_SECONDS


class Prepared(str):
    """A statement, in place of a cursor's name."""


class PatientConnection(prepared.Connection):
    server_was_there = False  # until then a failure is a wrong setting, to be reported at once

    @classmethod
    def connect(cls, *args: Any, **kwargs: Any) -> Any:
        until = time.monotonic() + settings.LEASE_SECONDS
        while True:
            try:
                connection = super().connect(*args, **kwargs)
            except psycopg.OperationalError:
                if not cls.server_was_there or time.monotonic() > until:
                    raise
                time.sleep(RETRY_SECONDS)
            else:
                cls.server_was_there = True
                return connection


class Driver:
    """psycopg, as Django uses it."""

    connect = PatientConnection.connect

    def __getattr__(self, name: str) -> Any:
        return getattr(psycopg, name)


class DatabaseWrapper(base.DatabaseWrapper):
    Database: Any = Driver()
    pool: Any
    _cursor: Callable[[str], Any]
    run_on_commit: list[Any]
    _wait_for_commit: Callable[[], object] | None = None  # while one is under way

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._read_again)

    def prepared_cursor(self, sql: str) -> Any:
        """For `tools.common.statements`: planning one takes longer than running it."""
        return self._cursor(Prepared(sql))

    def create_cursor(self, name: str | None = None) -> Any:
        is_prepared = isinstance(name, Prepared)
        return self.connection.statement(name) if is_prepared else super().create_cursor(name)

    def get_new_connection(self, conn_params: Any) -> Any:
        while _was_dropped(connection := super().get_new_connection(conn_params)):
            connection.close()
            if self.pool:
                self.pool.putconn(connection)  # which replaces it
        return connection

    def close_if_health_check_failed(self) -> None:
        """Django calls this before each statement and transaction."""
        if self.connection and self.autocommit and _was_dropped(self.connection):
            self.connection.close()
            self.close()
        super().close_if_health_check_failed()

    def _commit(self) -> None:
        hooks = self.run_on_commit
        if not (early := [hook for _, hook, _ in hooks if isinstance(hook, EarlyHook)]):
            return super()._commit()  # type: ignore[misc]
        with self.wrap_database_errors:
            self._wait_for_commit = self.connection.send_commit()
        self.run_on_commit = []  # or a transaction of theirs would run these
        try:
            for hook in early:
                with suppress(Exception):  # it is tried again after the commit
                    hook.prepare()
            return self._settle()
        finally:
            self.run_on_commit, self._wait_for_commit = hooks, None

    def _settle(self) -> None:
        if self._wait_for_commit:
            with self.wrap_database_errors:
                self._wait_for_commit()
            self._wait_for_commit = None
            self.set_autocommit(True)

    def ensure_connection(self) -> None:
        self._settle()
        super().ensure_connection()

    def close(self) -> None:
        self._settle()
        super().close()

    def _read_again(
        self, execute: Callable[..., Any], sql: Any, params: Any, many: bool, context: Any
    ) -> Any:
        try:
            return execute(sql, params, many, context)
        except OperationalError:
            if not (self.autocommit and self.connection.closed and str(sql).startswith("SELECT")):
                raise
        context["cursor"].cursor = self.cursor().cursor
        return execute(sql, params, many, context)


def _was_dropped(connection: psycopg.Connection) -> bool:
    """With no round trip: all that a server says to an idle connection is goodbye."""
    if connection.closed:
        return True
    socket = select.poll()
    socket.register(connection.fileno(), select.POLLIN)
    return bool(socket.poll(0))

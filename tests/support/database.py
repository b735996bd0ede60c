"""Emptying the tests' own database, after a test that may have written to it."""

import threading
from functools import cache

from django.apps import apps
from django.db import DatabaseError, connection, transaction
from django.db.backends.signals import connection_created
from django.dispatch import receiver

KEPT_APPS = ("contenttypes", "django_celery_beat")

touched = threading.Event()


def _note(execute, *statement):
    touched.set()
    return execute(*statement)


@receiver(connection_created)
def _watch(connection, **_):
    if _note not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _note)


@cache
def _deletions():
    models = [m for m in apps.get_models(include_auto_created=True) if m._meta.managed]
    tables = {m._meta.db_table for m in models if m._meta.app_label not in KEPT_APPS}
    statements = [f'DELETE FROM "{table}"' for table in sorted(tables - {"auth_permission"})]
    # Beat's own entries stay, as it may be running.
    made_by_tests = "NOT enabled OR task = 'scheduling.tasks.start_schedule'"
    statements.append(f"DELETE FROM django_celery_beat_periodictask WHERE {made_by_tests}")
    return statements


def _delete(raw):
    if connection.vendor != "postgresql":
        for statement in _deletions():
            raw.execute(statement)
        return
    # As one prepared statement: planning them takes four times as long as running them.
    parts = ", ".join(f"d{n} AS ({each})" for n, each in enumerate(_deletions()))
    raw.statement(sql := f"WITH {parts} SELECT").execute(sql, [])


def empty():
    for attempts_left in reversed(range(10)):  # a live worker may be writing too
        try:
            with transaction.atomic(), connection.wrap_database_errors:
                _delete(connection.connection)
            break
        except DatabaseError:
            if not attempts_left:
                raise
    touched.clear()

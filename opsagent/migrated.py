"""Whether the database has every migration."""

from collections.abc import Iterator
from importlib.util import find_spec
from pkgutil import iter_modules

from django.apps import apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder


def is_up_to_date() -> bool:
    """The files' names usually tell, which spares a start the loading of them all."""
    if set(_on_disk()) <= MigrationRecorder(connection).applied_migrations().keys():
        return True
    executor = MigrationExecutor(connection)  # a squashed one may stand for others
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def _on_disk() -> Iterator[tuple[str, str]]:
    for app in apps.get_app_configs():
        package, _is_explicit = MigrationLoader.migrations_module(app.label)
        if package and (spec := find_spec(package)):
            for module in iter_modules(spec.submodule_search_locations or []):
                yield app.label, module.name

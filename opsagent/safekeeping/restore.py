"""A backup into an empty installation: under its own migrations and key, and then under today's.

A marker table keeps every process out from the first write to the last. After a kill it also says
that the database holds nothing but part of a backup, so the next restore may clear it.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import Group
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.migrations import RunPython, RunSQL
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from opsagent.monitoring.auditors import AUDITORS
from opsagent.safekeeping import (
    archive,
    gate,
    holding,
    key_files,
    leftovers,
    rotation,
    successor,
    tables,
)
from opsagent.safekeeping.backup import MIGRATIONS, Manifest, row_count
from opsagent.safekeeping.progress import progress

# The apps and models that `migrate` and idle processes fill by themselves.
BOOKKEEPING = {
    *("axes", "contenttypes", "django_celery_beat", "monitoring", "sessions"),
    *("auth.group_permissions", "auth.permission"),
    *("scheduling.heartbeat", "tools.keyring", "tools.revision"),
}


class Restored(NamedTuple):
    manifest: Manifest
    ended: leftovers.Ended
    held: Counter[str]
    since: successor.Comparison


def restore(
    path: Path, wants_hold: Callable[[successor.Comparison], bool] = lambda *_: False
) -> Restored:
    """`wants_hold` says, from the comparison, whether to hold all in doubt."""
    gate.pass_unchecked()
    archive.verify(path)
    if not (its_key := archive.key_of(path, [settings.SECRET_KEY, *key_files.old_keys()])):
        raise CommandError(
            f"The backup's secret key is not here. Put it in {key_files.CURRENT} or in "
            f"OPSAGENT_SECRET_KEY; or, to keep another key, on a line of {key_files.OLD}."
        )
    records = archive.read(path, its_key)
    manifest: Manifest = next(records)
    wanted = sorted((app, name) for app, name in manifest["migrations"])
    stored = _tables_of(manifest, wanted)

    _refuse_unless_empty()
    gate.shut()
    _refuse_unless_empty()  # it may have filled while we waited
    key_files.settle()
    own_key, settings.SECRET_KEY = settings.SECRET_KEY, its_key

    loader, resumed = MigrationLoader(connection), gate.is_restoring()
    tables.execute(f"CREATE TABLE IF NOT EXISTS {gate.RESTORING} (unused integer)")
    if resumed or tables.applied(loader) != wanted:
        todays = connection.introspection.django_table_names()
        tables.drop([MIGRATIONS, *tables.existing(loader), *stored, *todays])
        _migrate_to(wanted)
    _load(manifest, records, stored)
    made_at = datetime.fromisoformat(manifest["made_at"])
    since = successor.compare(manifest.get("made_from"), made_at)
    call_command("migrate", run_syncdb=True, verbosity=0)
    ended = leftovers.end_all(made_at)
    held = holding.hold_all(since, in_doubt=(hold := wants_hold(since)))
    if not hold:
        holding.tell_admins(since, made_at)
    if own_key != its_key:
        rotation.move_to(own_key)
        rotation.scrub()
    if connection.vendor == "postgresql":
        tables.execute("ANALYZE")
    tables.drop([gate.RESTORING])
    return Restored(manifest, ended, held, since)


def _executor(wanted: list[tables.Migration]) -> MigrationExecutor:
    executor = MigrationExecutor(connection)
    if set(wanted) - executor.loader.graph.nodes.keys():  # they may have been squashed since
        executor.loader.replace_migrations = False  # type: ignore[attr-defined]
        executor.loader.build_graph()
    return executor


def _tables_of(manifest: Manifest, wanted: list[tables.Migration]) -> dict[str, tables.Table]:
    loader = _executor(wanted).loader
    unknown = {f"{app}.{name}" for app, name in set(wanted) - loader.graph.nodes.keys()}
    known = {} if unknown else tables.tables_after(loader, wanted)
    if unknown := unknown or manifest["tables"].keys() - known.keys():
        raise CommandError(
            f"The backup holds {min(unknown)}, which is unknown here. Install the release that "
            "made it, or a later one, with the same OPSAGENT_APPS."
        )
    return {name: known[name] for name in manifest["tables"]}


def _refuse_unless_empty() -> None:
    if gate.is_restoring():
        return
    loader = MigrationLoader(connection)
    # A company's migration may have made its app's rows. With no user, nobody else has.
    seeding = {
        app
        for (app, _name), migration in loader.disk_migrations.items()
        if not _is_ours(apps.get_app_config(app).name)
        and any(isinstance(step, RunPython | RunSQL) for step in migration.operations)
    }
    for table in tables.existing(loader).values():
        rows, meta = table._base_manager.all(), table._meta
        if meta.label == Group._meta.label:
            rows = rows.exclude(name=AUDITORS)
        if not {meta.app_label, meta.label_lower} & (BOOKKEEPING | seeding) and rows.exists():
            raise CommandError(
                f"This installation is not empty: {meta.db_table} has rows. Nothing was changed. "
                "Restore into a new database, or in embedded mode a new OPSAGENT_HOME."
            )


def _is_ours(app: str) -> bool:
    return app.partition(".")[0] in ("conversations", "django", "opsagent", "scheduling", "tools")


def _migrate_to(wanted: list[tables.Migration]) -> None:
    executor = _executor(wanted)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if (step[0].app_label, step[0].name) in wanted]
    with progress("Making tables", len(plan), " migrations") as bar:

        def count(action: str, *_: Any, **__: Any) -> None:
            bar.update(action == "apply_success")

        executor.progress_callback = count
        executor.migrate([], plan)


def _load(manifest: Manifest, records: Iterator[Any], stored: dict[str, tables.Table]) -> None:
    with connection.schema_editor() as editor:  # those of an app that has no migrations
        for name in stored.keys() - connection.introspection.table_names():
            if not stored[name]._meta.auto_created:
                editor.create_model(stored[name])
    layouts, loaded = manifest["tables"], Counter[str]()
    with progress("Restoring", row_count(manifest)) as bar, transaction.atomic():
        for name in stored:
            tables.execute(f"DELETE FROM {tables.quoted(name)}")
        for name, rows in records:
            tables.insert(stored[name], layouts[name]["columns"], rows)
            loaded[name] += len(rows)
            bar.update(len(rows))
        for name, layout in layouts.items():
            if loaded[name] != layout["rows"]:
                raise CommandError(f"The backup lacks rows of {name}. Use another.")
            tables.set_last_id(stored[name], layout["last_id"])

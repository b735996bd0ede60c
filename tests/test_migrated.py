import pytest
from django.db import transaction
from django.db.migrations.recorder import MigrationRecorder

from opsagent import migrated


def test_a_missing_migration_is_noticed_and_a_complete_set_is_not_loaded(user, monkeypatch):
    with transaction.atomic():
        MigrationRecorder.Migration.objects.filter(app="scheduling", name__gte="0010").delete()
        assert not migrated.is_up_to_date()
        transaction.set_rollback(True)

    monkeypatch.setattr(migrated, "MigrationExecutor", lambda _: pytest.fail("They were loaded."))
    assert migrated.is_up_to_date()

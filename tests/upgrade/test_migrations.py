import inspect
import json
from hashlib import sha256
from pathlib import Path

import pytest
from django.db.migrations.loader import MigrationLoader

from tests.upgrade.formats import FORMATS


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_released_migrations_are_unchanged_wherever_they_have_moved(folder):
    released, loader = json.loads((folder / "migrations.json").read_text()), MigrationLoader(None)

    def digest(app, name):
        file = inspect.getfile(type(loader.get_migration(app, name)))
        return sha256(Path(file).read_bytes()).hexdigest()

    assert released
    assert {app: {n: digest(app, n) for n in names} for app, names in released.items()} == released

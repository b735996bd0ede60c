import argparse
import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from tests.support import servers
from tests.upgrade.formats import COMPANY_URL, DATABASES
from tests.upgrade.installation import Installation
from tests.upgrade.recorder import history, saving, setup

SECRET_KEY = "for-the-upgrade-test-only"


def record(checkout, database, folder):
    url = f"sqlite:///{folder}/db" if database == "sqlite" else servers.postgres().new_database()
    settings = {
        "DATABASE_URL": url,
        # For SQLite too: embedded mode would bring back each worker that the history kills.
        "REDIS_URL": servers.Redis().url,
        "OPSAGENT_SECRET_KEY": SECRET_KEY,
        "OPSAGENT_LEASE_SECONDS": "600",  # nothing is swept before the dump
    }
    with Installation(folder, checkout, **settings) as site:
        setup.by_commands(site)
        site.serve()
        setup.in_admin(site)
        names = history.live(site)
        recording = {
            "stopped_at": datetime.now(UTC).isoformat(),
            "secret_key": SECRET_KEY,
            "users": site.users,
            **names,
            "answers": saving.answers(site, names),
        }
        assert not site.model.objections
    return {
        f"{database}.sql": saving.dump(url).replace(site.company.url, COMPANY_URL),
        f"{database}.json": saving.as_lines(recording).replace(site.company.url, COMPANY_URL),
        "migrations.json": json.dumps(saving.migrations(site, checkout), indent=1) + "\n",
    }


def main():
    parser = argparse.ArgumentParser(description="Record a release's storage format.")
    parser.add_argument("checkout", type=Path)
    parser.add_argument("out", type=Path, help="a new folder, such as tests/upgrade/format_2")
    given = parser.parse_args()
    if given.out.exists():
        parser.error("A recorded format is never replaced.")
    files, checkout = {}, given.checkout.resolve()
    for database in DATABASES:
        with tempfile.TemporaryDirectory() as folder:
            files |= record(checkout, database, Path(folder))
            assert not any(path in "".join(files.values()) for path in (folder, str(checkout)))
    given.out.mkdir()
    for name, text in files.items():
        (given.out / name).write_text(text, "utf-8")


main()

"""An installation as text."""

import json
import re
import subprocess
from functools import partial
from hashlib import sha256
from pathlib import Path

from tests.support import servers
from tests.upgrade.formats import connect

LIST_MIGRATIONS = """
import inspect, json
from django.db.migrations.loader import MigrationLoader
found = MigrationLoader(None).disk_migrations
print(json.dumps([[*key, inspect.getfile(type(found[key]))] for key in sorted(found)]))
"""


def answers(site, names):
    """User → path → answer, for all but the work that goes on by itself after a start."""
    batch = names["turns"]["batch"]
    turns, sessions = {batch["id"]}, {batch["session"]}
    schedules = {names["schedules"][name] for name in ("prompt", "periodic")}
    turns |= {run["turn"] for s in schedules for run in site.runs(s) if not run["finished_at"]}
    sessions |= {site.api().get(f"/api/schedules/{s}/")["session"] for s in schedules}
    moving = {
        *(f"/api/turns/{turn}/" for turn in turns),
        *(f"/api/sessions/{session}/" for session in sessions),
        *(f"/api/schedules/{schedule}/runs/" for schedule in schedules),
    }
    return {
        user: {path: site.read(user, path) for path in _paths(site.api(user)) if path not in moving}
        for user in site.users
    }


def _paths(api):
    def listed(path, **filters):
        page = api.get(path, **filters)
        assert not page["next"]
        return page["results"]

    yield from ("/api/saved-queries/", "/api/schedules/")
    yield "/api/executions/?status=awaiting_approval"
    for schedule in listed("/api/schedules/"):
        yield "/api/notices/"  # only an owner's: an admin gets new ones at any time
        yield f"/api/schedules/{schedule['id']}/runs/"
    for session in listed("/api/sessions/") + listed("/api/sessions/", archived=True):
        yield f"/api/sessions/{session['id']}/"
        for turn in listed(f"/api/sessions/{session['id']}/turns/"):
            yield f"/api/turns/{turn['id']}/"
            for call in turn["executions"]:
                if result := call["result_id"]:
                    yield from (f"/api/results/{result}/", f"/api/results/{result}/export.csv")
                if call["tool"] == "for_each_row":
                    yield f"/api/executions/{call['execution_id']}/rows/"


def as_lines(value, depth=3):
    """JSON with one answer on each line."""
    text = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
    if not depth or not isinstance(value, dict):
        return text(value)
    indent = " " * (4 - depth)
    lines = (f"{indent}{text(key)}: {as_lines(each, depth - 1)}" for key, each in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent[1:]}}}" + "\n" * (depth == 3)


def dump(url):
    if url.startswith("sqlite"):
        with connect(url) as database:
            return "\n".join(database.iterdump()) + "\n"
    options = ["--rows-per-insert=1000", "--no-owner", "--no-privileges", "--encoding=UTF8"]
    text = subprocess.check_output([servers.program("pg_dump", "postgresql"), *options, url])
    comments, for_psql = r"\n*^--\n-- .*\n--\n+|^-- Dumped .*\n", r"^\\(un)?restrict .*\n"
    return re.sub(f"(?m){comments}|{for_psql}", "\n", text.decode()).strip() + "\n"


def migrations(site, checkout):
    hashes = {}
    listing = site.manage("shell", "--verbosity=0", "--command", LIST_MIGRATIONS).stdout
    for app, name, file in json.loads(listing):
        if (path := Path(file)).is_relative_to(checkout) and "site-packages" not in path.parts:
            hashes.setdefault(app, {})[name] = sha256(path.read_bytes()).hexdigest()
    return hashes

"""A format's stored files, and loading them as if the release had stopped a few hours ago."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg

FORMATS = sorted(Path(__file__).parent.glob("format_*"))
DATABASES = ["sqlite", "postgresql"]
COMPANY_URL = "http://company.invalid"  # stands for the mock's address in the stored files

HOUR = timedelta(hours=1)
# Leases have run out and an hourly task is due, while cards and a run's grace still hold.
DOWNTIME = 2 * HOUR
TIME = re.compile(r"\d{4}-\d\d-\d\d([ T])\d\d:\d\d:\d\d")


def load(folder, database, company_url):
    """The dump and the recording, with every time in both moved by the same whole hours."""
    texts = [(folder / f"{database}.{kind}").read_text("utf-8") for kind in ("sql", "json")]
    stopped_at = datetime.fromisoformat(json.loads(texts[1])["stopped_at"])
    shift = (datetime.now(UTC) - DOWNTIME - stopped_at) // HOUR * HOUR

    def moved(time):
        return (datetime.fromisoformat(time[0]) + shift).isoformat(time[1])

    dump, recording = (TIME.sub(moved, text).replace(COMPANY_URL, company_url) for text in texts)
    return dump, json.loads(recording)


def connect(url):
    if url.startswith("sqlite"):
        return closing(sqlite3.connect(url.removeprefix("sqlite:///"), timeout=30))
    return psycopg.connect(url)


def restore(dump, url):
    with connect(url) as database:
        (database.executescript if url.startswith("sqlite") else database.execute)(dump)

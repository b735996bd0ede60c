"""The sample shop's database. To the rest of opsagent it is an outside system like any other."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from django.conf import settings

ZONE = ZoneInfo("Asia/Shanghai")


def path() -> Path:
    return settings.HOME / "sample-shop.sqlite3"


def stamp(moment: datetime) -> str:
    """As the shop stores times: on its own clock, in the form of SQLite's date functions."""
    return moment.astimezone(ZONE).strftime("%Y-%m-%d %H:%M:%S")


@contextmanager
def connect() -> Iterator[sqlite3.Connection]:
    """Commits an open transaction on leaving the block, or rolls it back on an exception."""
    with closing(sqlite3.connect(path(), timeout=20, isolation_level=None)) as shop, shop:
        shop.row_factory = sqlite3.Row
        yield shop

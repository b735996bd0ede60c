"""Read-only connections to PostgreSQL, MySQL or MariaDB, and SQLite, behind one interface."""

import re
from contextlib import closing
from urllib.parse import quote

from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from tools.common.errors import Problem
from tools.connectors.sql.engines.base import Database

DIALECTS = {
    "postgresql": "postgres",
    "postgres": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
    "sqlite": "sqlite",
}
TITLES = {"postgres": "PostgreSQL", "mysql": "MySQL", "sqlite": "SQLite"}
# Up to the last @ before any options, since ?user=me@corp has one too.
LOGIN = re.compile(r"([^:/?\[]*):((?:(?!\?\w+=).)*)@")
STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


def dialect_of(url: str) -> str:
    scheme = url.partition("://")[0].lower().removeprefix("jdbc:")
    scheme = scheme.partition("+")[0]  # as in mysql+pymysql://
    if scheme not in DIALECTS:
        detail = _("The address must start with postgresql://, mysql:// or sqlite:///.")
        raise Problem("invalid_source", detail)
    return DIALECTS[scheme]


def connect(url: str, zone: str, seconds: float) -> closing[Database]:
    """A fresh connection, so that no lock or setting outlives the job that it is opened for."""
    engine = import_string(f"{__name__}.{dialect_of(url)}.Engine")
    return closing(engine(_with_login_escaped(url.partition("://")[2]), zone, seconds))


def _with_login_escaped(address: str) -> str:
    """People paste a password as it is, with its @, / or #. What is escaped already stays so."""
    if not (login := LOGIN.match(address)):
        return address
    user, password = (quote(STRAY_PERCENT.sub("%25", part), safe="%") for part in login.groups())
    return f"{user}:{password}@{address[login.end() :]}"

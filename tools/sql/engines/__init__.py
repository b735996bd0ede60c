"""Read-only connections to PostgreSQL, MySQL or MariaDB, and SQLite, behind one interface."""

from contextlib import closing

from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from tools.errors import Problem
from tools.sql.engines.base import Database

DIALECTS = {
    "postgresql": "postgres",
    "postgres": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
    "sqlite": "sqlite",
}
TITLES = {"postgres": "PostgreSQL", "mysql": "MySQL", "sqlite": "SQLite"}


def dialect_of(url: str) -> str:
    scheme = url.partition("://")[0].partition("+")[0].lower()  # as in mysql+pymysql://
    if scheme not in DIALECTS:
        detail = _("The address must start with postgresql://, mysql:// or sqlite:///.")
        raise Problem("invalid_source", detail)
    return DIALECTS[scheme]


def connect(url: str, zone: str, seconds: float) -> closing[Database]:
    """A fresh connection, so that no lock or setting outlives the job that it is opened for."""
    engine = import_string(f"{__name__}.{dialect_of(url)}.Engine")
    return closing(engine(url.partition("://")[2], zone, seconds))

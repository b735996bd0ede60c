"""A throwaway MariaDB server, and the same few operations on a database of each engine."""

import sqlite3
from contextlib import closing
from functools import cache
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg
import pymysql
from pymysql.constants import CLIENT

from tests.support import servers

ENGINES = ["postgres", "mysql", "sqlite"]


class MariaDB(servers.Server):
    def __init__(self):
        install = servers.program("mariadb-install-db", "mariadb")
        server = servers.program("mariadbd", "mariadb")
        super().__init__()
        options = ["--no-defaults", f"--datadir={self.folder}/data", "--innodb-log-file-size=8M"]
        options += ["--innodb-flush-log-at-trx-commit=0", "--debug-no-sync"]
        self.run(install, *options, "--auth-root-authentication-method=normal", "--skip-test-db")
        self.launch(
            server,
            *options,
            f"--port={self.port}",
            f"--socket={self.folder}/socket",
            "--bind-address=127.0.0.1",
            "--character-set-server=utf8mb4",
            "--default-time-zone=+00:00",
        )

    def new_database(self):
        """A superuser's login."""
        name = f"db_{uuid4().hex[:12]}"
        execute(f"mysql://root@127.0.0.1:{self.port}/mysql", f"CREATE DATABASE {name}")
        return f"mysql://root@127.0.0.1:{self.port}/{name}"


mariadb = cache(MariaDB.shared)


def new_database(engine, folder):
    if engine == "sqlite":
        return f"sqlite:///{folder}/{uuid4().hex}.db"
    return servers.needed({"postgres": servers.postgres, "mysql": mariadb}[engine]).new_database()


def connect(url):
    if url.startswith("sqlite"):
        return sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None)
    if url.startswith("postgres"):
        return psycopg.connect(url, autocommit=True)
    parts = urlsplit(url)
    return pymysql.connect(
        host=parts.hostname,
        port=parts.port,
        user=parts.username,
        database=parts.path[1:],
        autocommit=True,
        client_flag=CLIENT.MULTI_STATEMENTS,
    )


def execute(url, script):
    with closing(connect(url)) as connection, closing(connection.cursor()) as cursor:
        (cursor.executescript if url.startswith("sqlite") else cursor.execute)(script)


def fetch(url, sql):
    with closing(connect(url)) as connection, closing(connection.cursor()) as cursor:
        cursor.execute(sql)
        return [list(row) for row in cursor.fetchall()]

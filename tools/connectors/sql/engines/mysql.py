from collections.abc import Generator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import pymysql
from django.utils.translation import gettext as _
from pymysql.cursors import SSCursor

from tools.connectors.sql.dates import offset_of
from tools.connectors.sql.engines.base import (
    CONNECT_SECONDS,
    Database,
    Fault,
    Row,
    Unreachable,
    malformed,
    unsupported,
)

ADDRESS_OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key")
TIMEOUTS = {1317, 1969, 3024}
# Raised before any row is read.
STATIC_ERRORS = {1052, 1054, 1055, 1056, 1111, 1140, 1142, 1146, 1235, 1241, 1267, 1305, 1582, 3065}

# The mode is replaced because others, such as NO_BACKSLASH_ESCAPES, change how SQL is read.
# A server knows zones by name only once its zone tables are loaded.
SETTINGS = """
SET group_concat_max_len = 16777216,
    sql_mode = IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), 'ONLY_FULL_GROUP_BY', ''),
    time_zone = IF(CONVERT_TZ(NOW(), '+00:00', %(zone)s) IS NULL, %(offset)s, %(zone)s),
"""


class Engine(Database):
    quote_mark = "`"
    columns_sql = """
        SELECT c.table_schema, c.table_name, c.column_name, c.column_type, c.column_key = 'PRI',
            k.target, c.column_comment, IF(t.table_type = 'VIEW', '', t.table_comment)
        FROM information_schema.columns c
        JOIN information_schema.tables t
            ON t.table_schema = DATABASE() AND t.table_name = CAST(c.table_name AS BINARY)
        LEFT JOIN (
            SELECT table_name, column_name, MIN(referenced_table_name) AS target
            FROM information_schema.key_column_usage WHERE table_schema = DATABASE() GROUP BY 1, 2
        ) k ON k.table_name = c.table_name AND k.column_name = c.column_name
        WHERE c.table_schema = DATABASE()
        ORDER BY 2, c.ordinal_position
    """
    all_tables_sql = (
        "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE()"
    )
    zone_sql = """
        SELECT @@global.time_zone, TIMESTAMPDIFF(
            MINUTE, UTC_TIMESTAMP(), CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', @@global.time_zone))
    """
    excess_rights_sql = """
        SELECT DISTINCT privilege_type FROM (
            SELECT grantee, privilege_type FROM information_schema.user_privileges
            UNION SELECT grantee, privilege_type FROM information_schema.schema_privileges
            UNION SELECT grantee, privilege_type FROM information_schema.table_privileges
        ) p WHERE REPLACE(grantee, '''', '') = CURRENT_USER() AND privilege_type IN
            ('INSERT', 'UPDATE', 'DELETE', 'CREATE', 'DROP', 'ALTER', 'FILE', 'SUPER', 'EXECUTE')
    """

    def __init__(self, address: str, zone: str, seconds: float) -> None:
        self.options = self._options(address)
        self.usual_schema = self.options["database"]
        try:
            self.connection = pymysql.connect(
                **self.options, cursorclass=SSCursor, read_timeout=seconds + CONNECT_SECONDS
            )
            limit = f"max_execution_time = {max(1, round(seconds * 1000))}"
            if "MariaDB" in self.connection.get_server_info():
                limit = f"max_statement_time = {seconds}"
            with self.connection.cursor() as cursor:
                cursor.execute(SETTINGS + limit, {"zone": zone, "offset": offset_of(zone)})
                # For the session: a statement that commits would escape a read-only transaction.
                cursor.execute("SET SESSION TRANSACTION READ ONLY")
        except (pymysql.Error, OSError) as error:
            raise Unreachable(error.args[-1]) from None

    @staticmethod
    def _options(address: str) -> dict[str, Any]:
        try:
            parts = urlsplit(f"//{address}")
            port = parts.port or 3306
        except ValueError:
            raise malformed() from None
        if "@" in parts.path + parts.query + parts.fragment:
            raise malformed()
        if not parts.path.strip("/"):
            raise Unreachable(_("the address names no database"))
        extra = {name: value for name, value in parse_qsl(parts.query) if name != "charset"}
        if unknown := extra.keys() - ADDRESS_OPTIONS:
            raise unsupported(min(unknown))
        verify = {"ssl_verify_cert": True, "ssl_verify_identity": True} if "ssl_ca" in extra else {}
        return {
            "host": parts.hostname,
            "port": port,
            "user": unquote(parts.username or ""),
            "password": unquote(parts.password or "").encode(),
            "database": unquote(parts.path.strip("/")),
            "connect_timeout": CONNECT_SECONDS,
            "autocommit": True,
            **extra,
            **verify,
        }

    def stream(self, sql: str) -> Generator[Row]:
        try:
            with self.connection.cursor() as cursor:
                cursor.execute(sql)
                try:
                    yield from iter(cursor.fetchone, None)
                except GeneratorExit:
                    self.cancel()  # closing the cursor would otherwise read every row that is left
                    with suppress(pymysql.Error):
                        cursor.close()
                    raise
        except pymysql.Error as error:
            code, message = error.args[0], str(error.args[-1])
            static, timed_out = code in STATIC_ERRORS, code in TIMEOUTS
            raise Fault(f"error {code}", message, static=static, timed_out=timed_out) from None

    def cancel(self) -> None:
        # It has ended already, or its time limit will end it.
        with suppress(pymysql.Error), pymysql.connect(**self.options) as other:
            other.cursor().execute("KILL QUERY %s", [self.connection.thread_id()])

    def close(self) -> None:
        self.connection.close()

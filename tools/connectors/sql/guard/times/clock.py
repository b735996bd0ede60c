"""The zones of one query, its present, and the SQL that converts between zones."""

from datetime import date, datetime, time
from typing import ClassVar

from sqlglot import exp

from tools.connectors.sql import zones
from tools.connectors.sql.guard import parameters
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.syntax import function_name, generate
from tools.connectors.sql.guard.times.kinds import (
    OTHER,
    UTC,
    WALL,
    ZONED,
    is_fixed,
    is_instant,
    is_zone,
    known_time,
    wrap,
)
from tools.connectors.sql.models import Column

COMPARISONS = exp.EQ | exp.NEQ | exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between | exp.In
COMPARISONS |= exp.NullSafeEQ | exp.NullSafeNEQ | exp.Is
NOW = {"now", "sysdate", "current_timestamp", "localtimestamp", "clock_timestamp"}
NOW |= {"statement_timestamp", "transaction_timestamp"}
BARE_CALLS: dict[type[exp.Expr], str] = {
    exp.CurrentDate: "current_date",
    exp.CurrentTime: "current_time",
    exp.CurrentTimestamp: "now",
    exp.Localtime: "localtime",
    exp.Localtimestamp: "localtimestamp",
}


class Clock:
    mixes_types: ClassVar[bool] = True  # whether one expression can give both times and text

    def __init__(self, tree: exp.Expr, bound: Binder, now: datetime) -> None:
        self.tree, self.bound = tree, bound
        self.now = now.replace(microsecond=0)
        self.user = _usual_name(str(now.tzinfo))
        self.stored = _usual_name(bound.catalog.source.timezone or self.user)
        self.as_written = any(map(self.names_zone, tree.walk()))
        self.left_as_stored: list[str] = []  # the columns with times inside that it read so
        self.taken_for_days: list[str] = []  # the columns of midnights that nobody has reviewed
        self.local = zones.wall(self.now, UTC, self.stored if self.as_written else self.user)

    @property
    def session_zone(self) -> str:
        """What the connection must be set to."""
        return self.stored if self.as_written else self.user

    def names_zone(self, node: exp.Expr) -> bool:
        return False

    def of_column(self, column: Column) -> str:
        raise NotImplementedError

    def conversion(self, origin: str, target: str) -> str:
        """SQL around {0}, from a zone, ZONED or WALL to a zone or ZONED."""
        raise NotImplementedError

    def written(self, value: date | time) -> str:
        """A literal."""
        if isinstance(value, time):
            return f"CAST('{value}' AS TIME)"
        dialect = self.bound.catalog.dialect
        return generate(parameters.literal(value, dialect), dialect)

    def is_plain(self, kind: str) -> bool:
        """Whether its times are right both as labels and in sums."""
        return kind == self.user and zones.is_steady(kind)

    def convert(self, node: exp.Expr, kind: str, target: str) -> None:
        origin = kind if is_zone(kind) else self.user
        target = self.user if target == WALL else target
        value = known_time(node)
        if kind == target or (origin == target and kind != ZONED and not (value and value.tzinfo)):
            return
        if value and is_zone(target):
            node.meta["value"] = value = zones.wall(value, origin, target)
            wrap(node, self.written(value))
        else:
            wrap(node, self.conversion(kind if is_instant(kind) else WALL, target))

    def pin(self, node: exp.Expr) -> str | None:
        """The present is `now`, so that a late or repeated run reads the day it was due."""
        name = BARE_CALLS.get(type(node)) or function_name(node)
        if isinstance(node.meta.get("parameter"), datetime):
            name = "now"
        if name in NOW or (name == "localtime" and self.bound.catalog.dialect == "mysql"):
            if not self.mixes_types and name != "localtimestamp":
                wrap(node, self.written(self.now))
                return ZONED
            return self.pin_now(node)
        if name in ("curdate", "current_date"):
            step, day = parameters.with_days(node, self.local.date())
            wrap(step, self.written(day))
            step.meta.update(kind=WALL, value=day)
            return WALL
        if name in ("curtime", "localtime") or (name == "current_time" and self.mixes_types):
            wrap(node, self.written(self.local.time()))
            return OTHER
        return None

    def pin_now(self, node: exp.Expr) -> str:
        zone = self.stored if self.as_written else self.user if zones.is_steady(self.user) else UTC
        node.meta["value"] = zones.wall(self.now, zone, zone)
        wrap(node, self.written(node.meta["value"]))
        return zone

    def pin_as_written(self) -> None:
        """Parameters, which no server knows, still mean the user's days."""
        for node in reversed(list(self.tree.walk())):
            self.pin(node)
            if isinstance(node, COMPARISONS) and is_instant(kind := self.of_stored(node.this)):
                for limit in filter(self._is_users_day, operands(node)[1:]):
                    self.convert(limit, WALL, kind)

    def of_stored(self, node: exp.Expr) -> str:
        field = self.bound.stored(node)
        return self.of_column(field.column) if field and field.column else OTHER

    def _is_users_day(self, limit: exp.Expr) -> bool:
        parts = list(limit.walk())
        has_day = any(type(part.meta.get("parameter")) is date for part in parts)
        return has_day and is_fixed(limit) and not any(map(self.names_zone, parts))


def operands(test: exp.Expr) -> list[exp.Expr]:
    return [test.this, *(part for part in test.iter_expressions() if part is not test.this)]


def _usual_name(zone: str) -> str:
    return UTC if zone.removeprefix("Etc/") in ("UTC", "GMT") else zone

"""Making every time in a query the user's local time, whatever the server and the tables keep."""

from dataclasses import dataclass
from datetime import datetime

from sqlglot import exp

from tools.connectors.sql.dates import offset_of
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.literals import literal, put
from tools.connectors.sql.guard.syntax import function_name, generate, parse
from tools.connectors.sql.models import Clock, Column

MOVE = {
    "postgres": "(CAST({value} AS timestamp) AT TIME ZONE '{origin}' AT TIME ZONE '{target}')",
    # A server knows zones by name only once its zone tables are loaded.
    "mysql": "COALESCE(CONVERT_TZ({value}, '{origin}', '{target}'),"
    " CONVERT_TZ({value}, '{origin_offset}', '{target_offset}'))",
    "sqlite": "move_time({value}, '{origin}', '{target}')",
}
SQLITE_TIME_AT = {
    "date": 0,
    "time": 0,
    "datetime": 0,
    "julianday": 0,
    "unixepoch": 0,
    "strftime": 1,
}


@dataclass(frozen=True)
class Mover:
    dialect: str
    stored_zone: str
    user_zone: str

    def moves(self, column: Column) -> bool:
        if self.dialect != "sqlite" and "time" not in column.type.lower():
            return False
        differs = self.stored_zone.removeprefix("Etc/") != self.user_zone.removeprefix("Etc/")
        return column.clock == Clock.OFFSET or (column.clock == Clock.SOURCE and differs)

    def sql(self, value: str, origin: str, target: str) -> str:
        offsets = {"origin_offset": offset_of(origin), "target_offset": offset_of(target)}
        return MOVE[self.dialect].format(value=value, origin=origin, target=target, **offsets)


def localise(tree: exp.Expr, bound: Binder, mover: Mover, now: datetime) -> None:
    """The query's clock is `now`, so that a late or repeated run reads the day it was due."""
    now, dialect = now.replace(microsecond=0), mover.dialect
    for node in reversed(list(tree.walk())):  # inner calls first
        name = function_name(node)
        if isinstance(node, exp.CurrentDate) or name in ("curdate", "current_date"):
            put(node, now.date(), dialect)
        elif isinstance(node, exp.CurrentTimestamp) or name in (
            "now",
            "sysdate",
            "current_timestamp",
        ):
            put(node, now, dialect)
        elif dialect == "sqlite" and name in SQLITE_TIME_AT:
            _localise_sqlite_call(node, SQLITE_TIME_AT[name], mover.user_zone, now)
        elif isinstance(node, exp.AtTimeZone):
            _undo_move(node.this, bound, mover)
        elif name in ("convert_tz", "timezone") and node.expressions:
            _undo_move(node.expressions[-1 if name == "timezone" else 0], bound, mover)


def _undo_move(value: exp.Expr, bound: Binder, mover: Mover) -> None:
    """A query that converts a stored time by itself gets it as it is stored."""
    stored = bound.stored(value)
    if stored and stored.column and mover.moves(stored.column):
        moved = mover.sql(generate(value, mover.dialect), mover.user_zone, mover.stored_zone)
        value.replace(parse(moved, mover.dialect))


def _localise_sqlite_call(call: exp.Expr, at: int, zone: str, now: datetime) -> None:
    def is_word(node: exp.Expr, *words: str) -> bool:
        return node.is_string and node.name.lower() in words

    def moved(arguments: list[exp.Expr], origin: str, target: str) -> exp.Expr:
        time = exp.Anonymous(this="datetime", expressions=arguments)
        zones = map(exp.Literal.string, (origin, target))
        return exp.Anonymous(this="move_time", expressions=[time, *zones])

    head = call.expressions[:at]
    value, *modifiers = call.expressions[at:] or [exp.Literal.string("now")]
    modifiers = [modifier for modifier in modifiers if not is_word(modifier, "localtime", "utc")]
    if is_word(value, "now"):
        value = literal(now, "sqlite")
    elif modifiers and is_word(modifiers[0], "unixepoch"):
        value = moved([value, modifiers.pop(0)], "UTC", zone)
    if function_name(call) == "unixepoch" or any(part.name == "%s" for part in head):
        value, modifiers = moved([value, *modifiers], zone, "UTC"), []
    call.set("expressions", [*head, value, *modifiers])

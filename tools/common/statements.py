"""The statements that every turn makes, compiled once.

The ORM spends several times as long on building a small query as on running it. So these are
written with the ORM, built once around slots for their values, and from then on only filled in.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache, wraps
from itertools import count
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import (
    BooleanField,
    CharField,
    DateTimeField,
    Expression,
    Field,
    ForeignKey,
    Func,
    IntegerField,
    Lookup,
    Model,
    Q,
    QuerySet,
    TextField,
    UUIDField,
)
from django.db.models.constants import OnConflict
from django.db.models.expressions import Combinable, DatabaseDefault
from django.db.models.sql import Query, UpdateQuery

P = ParamSpec("P")
Row = TypeVar("Row")

MAX_SHAPES = 500
# Values that these fields would take ten calls to hand to the driver unchanged.
PLAIN: dict[type, type] = {CharField: str, TextField: str, BooleanField: bool}
PLAIN_IN_POSTGRESQL = PLAIN | {UUIDField: UUID, DateTimeField: datetime}


def compiled(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """For a function that gives a queryset of one model's instances, or a `values_list`.

    Its arguments may be keys, numbers, texts, times, lists of them and Q objects. It gets slots in
    their place, so all it may do with one is to compare a field with it.
    """

    @wraps(build)
    def rows(*arguments: Any) -> list[Row]:
        values: list[Any] = []
        return _select(build, _shape(arguments, values)).rows(values)

    return cast(Callable[P, list[Row]], rows)


def counted(rows: QuerySet[Any]) -> QuerySet[Any, tuple[int]]:
    """`count()` would run it at once."""
    return rows.order_by().values_list(Func(template="COUNT(*)", output_field=IntegerField()))


def update(model: type[Model], condition: Q, **changes: Any) -> int:
    """As `model.objects.filter(condition).update(**changes)`."""
    values: list[Any] = []
    new = [(name, _as_slot(value, values)) for name, value in changes.items()]
    sql, parameters = _update(model, tuple(new), _shape(condition, values))
    database = connections[DEFAULT_DB_ALIAS]
    with transaction.mark_for_rollback_on_error(), _cursor(database, sql) as cursor:
        cursor.execute(sql, _filled(parameters, values, database))
        return cursor.rowcount


def insert(rows: Sequence[Model], *, ignore_conflicts: bool = False) -> None:
    """As `bulk_create` of a few rows, but ids that the database gives are not read back."""
    if not rows:
        return
    database = connections[DEFAULT_DB_ALIAS]
    fields, sql = _insert(type(rows[0]), len(rows), ignore_conflicts)
    values = []
    for row in rows:
        for field, plain in fields:
            if isinstance(value := field.pre_save(row, True), DatabaseDefault):
                setattr(row, field.attname, value := field.db_default)
            is_plain = value is None or type(value) is plain
            values.append(value if is_plain else field.get_db_prep_save(value, database))
    with transaction.mark_for_rollback_on_error(), _cursor(database, sql) as cursor:
        cursor.execute(sql, values)
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def select(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    """For one that is written by hand."""
    with _cursor(connections[DEFAULT_DB_ALIAS], sql) as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def _cursor(database: Any, sql: str) -> Any:
    """SQLite's driver keeps its statements prepared by itself."""
    return database.cursor() if database.vendor == "sqlite" else database.prepared_cursor(sql)


def _plain_type(field: Field[Any, Any]) -> type | None:
    if isinstance(field, ForeignKey):
        return _plain_type(field.target_field)
    is_sqlite = connections[DEFAULT_DB_ALIAS].vendor == "sqlite"
    return (PLAIN if is_sqlite else PLAIN_IN_POSTGRESQL).get(type(field))


# Shapes: arguments without their values


class Slot(Expression):
    prepare: Callable[[Any, Any], Any]  # by the field that it is compared with, or stored in
    plain: type | None

    def __init__(self, index: int) -> None:
        super().__init__()
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class Condition(NamedTuple):
    connector: str
    negated: bool
    children: tuple[tuple[str, Hashable], ...]  # with no name for one that is not a look-up


def _shape(value: Any, values: list[Any]) -> Hashable:
    """The values that it leaves out go to `values`."""
    if isinstance(value, Q):
        named = (child if isinstance(child, tuple) else ("", child) for child in value.children)
        children = tuple([(name, _shape(each, values)) for name, each in named])
        return Condition(value.connector, value.negated, children)
    if isinstance(value, list | tuple):
        return tuple([_shape(item, values) for item in value])
    # The ORM writes other SQL for these.
    return value if value is None or isinstance(value, bool) else _as_slot(value, values)


def _as_slot(value: Any, values: list[Any]) -> Hashable:
    if isinstance(value, Combinable):
        return value
    values.append(value)
    return Slot


def _with_slots(shape: Any, indexes: Iterator[int]) -> Any:
    if isinstance(shape, Condition):
        named = [(name, _with_slots(each, indexes)) for name, each in shape.children]
        children = [(name, each) if name else each for name, each in named]
        return Q(*children, _connector=shape.connector, _negated=shape.negated)
    if isinstance(shape, tuple):
        return [_with_slots(item, indexes) for item in shape]
    return Slot(next(indexes)) if shape is Slot else shape


def _bind(node: Any, field: Field[Any, Any] | None = None) -> None:
    """Give each slot the field that it is compared with."""
    if isinstance(node, Slot):
        assert field, "A slot must be compared with a field."
        node.prepare, node.plain = field.get_db_prep_value, _plain_type(field)
    elif isinstance(node, Query):
        _bind([node.where, *node.annotations.values()])
    elif isinstance(node, Lookup):
        _bind([node.lhs, node.rhs], node.lhs.output_field)
    elif isinstance(node, list | tuple):
        for each in node:
            _bind(each, field)
    elif hasattr(node, "get_source_expressions"):
        _bind(node.get_source_expressions(), field)


def _filled(parameters: Sequence[Any], values: list[Any], database: Any) -> list[Any]:
    filled = list(parameters)
    for at, slot in enumerate(parameters):
        if type(slot) is Slot:
            value = values[slot.index]
            filled[at] = value if type(value) is slot.plain else slot.prepare(value, database)
    return filled


# Compiling


class Select:
    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        _bind(queryset.query)
        self.compiler = compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = compiler.as_sql()
        columns: list[Any] = [column for column, *_ in compiler.select]
        self.converters = compiler.get_converters(columns)
        self.model = queryset.model if queryset.query.default_cols else None
        self.annotations = compiler.annotation_col_map
        fields = columns[: len(columns) - len(self.annotations)] if self.model else []
        self.names = [column.target.attname for column in fields]

    def rows(self, values: list[Any]) -> list[Any]:
        database = connections[DEFAULT_DB_ALIAS]
        with _cursor(database, self.sql) as cursor:
            cursor.execute(self.sql, _filled(self.parameters, values, database))
            rows = self.compiler.apply_converters(cursor.fetchall(), self.converters)
        return [*map(self._instance if self.model else tuple, rows)]

    def _instance(self, row: Sequence[Any]) -> Any:
        assert self.model
        instance = self.model.from_db(DEFAULT_DB_ALIAS, self.names, row[: len(self.names)])
        vars(instance).update({name: row[at] for name, at in self.annotations.items()})
        return instance


@lru_cache(MAX_SHAPES)
def _select(build: Callable[..., QuerySet[Any, Any]], shape: Hashable) -> Select:
    return Select(build(*_with_slots(shape, count())))


@lru_cache(MAX_SHAPES)
def _update(
    model: type[Model], new: tuple[tuple[str, Hashable], ...], condition: Hashable
) -> tuple[str, Sequence[Any]]:
    indexes = count()
    changes = {name: _with_slots(shape, indexes) for name, shape in new}
    for name, value in changes.items():
        if isinstance(value, Slot):
            field = cast(Field, model._meta.get_field(name))
            value.prepare, value.plain = field.get_db_prep_save, _plain_type(field)
    rows = model._base_manager.filter(_with_slots(condition, indexes))
    query = cast(UpdateQuery, rows.query.chain(UpdateQuery))
    _bind(query)
    query.add_update_values(changes)
    return query.get_compiler(DEFAULT_DB_ALIAS).as_sql()


@lru_cache(MAX_SHAPES)
def _insert(
    model: type[Model], rows: int, ignore_conflicts: bool
) -> tuple[list[tuple[Field[Any, Any], type | None]], str]:
    ops: Any = connections[DEFAULT_DB_ALIAS].ops
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(ops.quote_name(str(field.column)) for field in fields)
    conflict = OnConflict.IGNORE if ignore_conflicts else None
    return [(field, _plain_type(field)) for field in fields], " ".join(
        [
            f"{ops.insert_statement(conflict)} {ops.quote_name(meta.db_table)} ({columns})",
            ops.bulk_insert_sql(fields, [["%s"] * len(fields)] * rows),
            ops.on_conflict_suffix_sql(fields, conflict, (), ()),
        ]
    )

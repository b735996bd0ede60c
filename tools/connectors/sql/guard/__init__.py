"""From the SQL that a model wrote to the SQL that we run, or a refusal that says what to change.

Importing this package loads sqlglot, so other modules import it where they first need it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from sqlglot import exp

from tools.common.errors import ToolError
from tools.connectors.sql.guard import (
    cargo,
    constants,
    exactness,
    literals,
    privacy,
    syntax,
    tables,
    times,
)
from tools.connectors.sql.guard import parameters as params
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.census import Census, Probe
from tools.connectors.sql.guard.dialects import DUCKDB
from tools.connectors.sql.guard.inputs import Input
from tools.connectors.sql.guard.matching import Matcher
from tools.connectors.sql.guard.ordering import Ordering
from tools.connectors.sql.guard.scopes import Field
from tools.connectors.sql.guard.senses import Senses
from tools.connectors.sql.guard.totals import Totals
from tools.connectors.sql.guard.types import NULL, TEXT, Types
from tools.connectors.sql.rights import Catalog, Reads
from tools.results.access import REAL_VALUES
from tools.results.models import Column, Lineage


@dataclass(frozen=True)
class Asker:
    username: str
    now: datetime  # in their zone


class Query:
    """A query that the catalog's user may run. Raises ToolError if it is not one."""

    def __init__(
        self,
        sql: str,
        catalog: Catalog,
        asker: Asker,
        parameters: Mapping[str, params.Value] | None = None,
    ) -> None:
        self.sql, self.catalog = sql, catalog
        self.asker = asker
        self.values = params.built_in(asker.username, asker.now) | dict(parameters or {})
        try:
            self.tree = syntax.parse_query(sql, catalog.dialect)
            readable = catalog.tables.values()
            syntax.check_casts(self.tree, (c.type for t in readable for c in t.columns.values()))
            self.parameters = params.fill(self.tree, self.values, catalog.dialect)
            self.placeholders = literals.placeholders_in(self.tree)
            self.bound = Binder(catalog)
            outputs = self.bound.query(self.tree)
            self._types = Types(self.bound)
            types = [self._types.of_field(output) for output in outputs]
            flows = privacy.check(self.bound, outputs)
            invented = constants.find(self.bound, outputs)
            sense_of = Senses(self.bound).of_field
            senses = {output: sense_of(output) for output in outputs}
        except RecursionError:
            raise syntax.too_deep() from None
        self._outputs = outputs
        self.times = times.BY_DIALECT[catalog.dialect](self.tree, self.bound, asker.now)
        self.columns = [
            Column(
                field.name,
                type=type_ if type_ and type_ != NULL else TEXT,
                private=flow.kind,
                constant=written.is_constant,
                terms=written.terms_beside_data,
                literals=flow.own_words,
                made=flow.made,
                sealed=flow.sealed,
                prose=flow.prose,
                sense=senses[field],
                origin=self._origin_of(field),
            )
            for field, type_, flow, written in zip(outputs, types, flows, invented, strict=True)
        ]
        readables = dict.fromkeys(use.readable for use in self.bound.uses)
        self.inputs = [table for table in readables if isinstance(table, Input)]
        self.totals = Totals(self.tree, self.bound)
        self.only_sampled: list[str] = []  # the columns whose order rests on their samples
        self.questions: dict[str, str] = {}  # by mark, a query whose answer is to replace it
        self.cargo: dict[
            str, cargo.Cargo
        ] = {}  # by the mark that stands for it in the rendered text

    def _origin_of(self, output: Field) -> str:
        """A column keeps an origin of its own where it is picked from the only table."""
        if len(self.bound.uses) == len(output.origins) == 1:
            node, table = output.origins[0], self.bound.uses[0].readable
            if isinstance(node, exp.Column) and isinstance(table, Input):
                [field, *others] = self.bound.targets(node) or [output]
                return table.stored(field.name).origin if field.column and not others else ""
        return ""

    @cached_property
    def reads(self) -> Reads:
        reads: Reads = {}
        for use in self.bound.uses:
            if not isinstance(use.readable, Input):
                reads.setdefault(use.readable.table.name, set()).update(use.columns)
        return reads

    def lineage(self) -> list[Lineage]:
        """The source's, if it ran on one, and all that its results drew on."""
        needs = self._needs_real_values()
        drawn_on = [each for table in self.inputs for each in table.result.inputs]
        if needs:
            drawn_on += [Lineage(kind=REAL_VALUES, origin=each.origin) for each in drawn_on]
        if self.catalog.source.pk:
            drawn_on.insert(0, self.catalog.lineage(self.reads, needs_real_values=needs))
        return list({repr((e.kind, e.key, e.terms, e.origin)): e for e in drawn_on}.values())

    def _needs_real_values(self) -> bool:
        """Whether it would be refused to somebody who gets its private columns masked."""
        used = (
            (use.readable, column) for use in self.bound.uses for column in use.columns.values()
        )
        if all(self.catalog.is_locked(*pair) for pair in used if pair[1].private):
            return False
        try:
            Query(self.sql, replace(self.catalog, locks_all=True), self.asker, self.values)
        except ToolError:
            return True
        return False

    @property
    def handles_private_values(self) -> bool:
        columns = (column for use in self.bound.uses for column in use.columns.values())
        if self.placeholders or any(column.private or column.prose for column in columns):
            return True
        uses = ((use.readable, name) for use in self.bound.uses for name in use.columns)
        return any(isinstance(table, Input) and table.is_prose(name) for table, name in uses)

    def render(
        self,
        resolve: Callable[[list[str]], list[str]],
        typed_only: Callable[[set[str]], set[str]] = set,
        probe: Probe = lambda _sql: None,
    ) -> str:
        """The text to run, with real values for its placeholders. Call it once."""
        try:
            literals.fill_placeholders(self.placeholders, resolve, typed_only, self.bound)
            self.totals.leave_out()
            matcher, exact = Matcher(self.bound, self._types, probe), []
            census = Census(self.bound, probe, values := params.built_in(**vars(self.asker)))
            as_numbers = list(Ordering(self.bound, self._types, census).plan(self.tree))
            self.only_sampled = census.only_sampled
            as_numbers += matcher.with_written_numbers(self.tree)
            if self.inputs:
                matcher.rewrite(self.tree)
                self.questions = matcher.questions
                exact = exactness.plan(self.tree, self.bound, self._types)
            self.times.rewrite(self._outputs, census.times_in)
            for change in as_numbers:
                change()
            marks = tables.restrict(self.bound, values)
            self.cargo = {mark: cargo.Cargo(use, self.times) for mark, use in marks.items()}
            for change in exact:
                change()
            return syntax.generate(self.tree, self.catalog.dialect)
        except RecursionError:
            raise syntax.too_deep() from None

    def with_rows(self, statement: str) -> str:
        """The rendered text with its results. In DuckDB each is now a table, under its mark."""
        room = cargo.MAX_BYTES
        for mark, rows in self.cargo.items():
            is_loaded = self.catalog.dialect == DUCKDB
            select = rows.select(mark) if is_loaded else rows.inline(room)
            room -= len(select.encode())
            statement = statement.replace(mark, select)
        return statement

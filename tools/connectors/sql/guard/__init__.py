"""From the SQL that a model wrote to the SQL that we run, or a refusal that says what to change.

Importing this package loads sqlglot, so other modules import it where they first need it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from tools.connectors.sql.guard import constants, literals, privacy, syntax, tables, times
from tools.connectors.sql.guard.binding import Binder
from tools.connectors.sql.guard.syntax import refusal
from tools.connectors.sql.rights import Catalog, Reads
from tools.results.models import Column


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
        parameters: Mapping[str, literals.Value] | None = None,
    ) -> None:
        self.catalog = catalog
        self.asker = asker
        self.values = literals.built_in(asker.username, asker.now) | dict(parameters or {})
        try:
            self.tree = syntax.parse_query(sql, catalog.dialect)
            self.parameters = literals.fill_parameters(self.tree, self.values, catalog.dialect)
            self.placeholders = literals.placeholders_in(self.tree)
            self.bound = Binder(catalog)
            outputs = self.bound.query(self.tree)
            kinds = privacy.check(self.bound, outputs)
            invented = constants.find(self.bound, outputs)
        except RecursionError:
            raise refusal("The query is nested too deeply. Simplify it.") from None
        self.columns = [
            Column(field.name, private=kind, constant=constant)
            for field, kind, constant in zip(outputs, kinds, invented, strict=True)
        ]

    @cached_property
    def reads(self) -> Reads:
        reads: Reads = {}
        for use in self.bound.uses:
            reads.setdefault(use.readable.table.name, set()).update(use.columns)
        return reads

    @property
    def handles_private_values(self) -> bool:
        columns = (column for use in self.bound.uses for column in use.columns.values())
        return bool(self.placeholders) or any(column.private for column in columns)

    def render(self, resolve: Callable[[list[str]], list[str]]) -> str:
        """The text to run, with real values for its placeholders. Call it once."""
        dialect, zone = self.catalog.dialect, str(self.asker.now.tzinfo)
        mover = times.Mover(dialect, self.catalog.source.timezone or zone, zone)
        try:
            literals.fill_placeholders(self.placeholders, resolve, self.bound)
            times.localise(self.tree, self.bound, mover, self.asker.now)
            tables.restrict(self.bound, mover, literals.built_in(**vars(self.asker)))
            return syntax.generate(self.tree, dialect)
        except RecursionError:
            raise refusal("The query is nested too deeply. Simplify it.") from None

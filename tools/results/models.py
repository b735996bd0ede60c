from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tools.common.fields import EncryptedBinaryField, EncryptedTextField

NUMERIC_TYPES = ("integer", "decimal", "float")
CODE, MONEY = "code", "money"
TIMES_AS_STORED = "times_as_stored"  # in a query: the columns with such times inside
TAKEN_FOR_DAYS = "taken_for_days"  # and those whose midnights were read as calendar days
ONLY_SAMPLED = "only_sampled"  # and those of numbers as text, too large to check in full
HAS_NO_TOTALS = "has_no_totals"  # a person said so of its sheet, whatever the rows are named
UNANSWERED = "unanswered"  # how many of a lookup's rows got no reply
INCOMPLETE = "incomplete"  # it was made from such a lookup
TITLE_COLUMNS, TITLE_LENGTH = 3, 100


class Holds(IntEnum):
    """The worst that the scan at storing found in a column's cells, by their form."""

    NOTHING = 0
    PRIVATE = 1
    SECRETS = 2


@dataclass(frozen=True)
class Column:
    name: str
    type: str = "text"  # the store sets it from the values; what is given stands if all are null
    private: str = ""  # the kind of private value that it holds, such as PHONE, NAME or SECRET
    constant: bool = False  # its values come from literals in the query, not from data
    # Those literals, if they are known and data reaches it too: 138200 in `sum(amount) - 138200`.
    terms: Sequence[float] = field(default=(), compare=False)
    literals: Sequence[str] = ()  # the query's own words among its private values, such as Total
    # As the SQL guard traced it, for when a later query reads it. See its `Flow`.
    made: str = ""  # stored, joined, computed or given; empty if no query made it
    sealed: bool = False
    prose: bool = False
    sense: str = field(default="", compare=False)  # CODE or MONEY, by the columns behind it
    origin: str = ""  # of its own private values, if that takes fewer rights than the result's
    # The store sets it. Rows from before the scan may hold anything.
    holds: Holds = field(default=Holds.SECRETS, compare=False)

    @property
    def numeric(self) -> bool:
        return self.type in NUMERIC_TYPES


class Result(models.Model):
    """The rows are in its chunks. Write and read them through `tools.results.store`."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("user")
    )
    execution_id = models.UUIDField(_("execution"))
    origin = models.TextField(_("origin"))  # its inputs', joined
    query = models.JSONField(_("query"), default=dict)
    layout = models.JSONField(_("columns"), default=list)
    row_count = models.PositiveIntegerField(_("rows"), default=0)
    truncated = models.BooleanField(_("cut at the limit"), default=False)
    created_at = models.DateTimeField(_("created at"), default=timezone.now, db_index=True)
    expires_at = models.DateTimeField(_("expires at"), db_index=True)

    class Meta:
        verbose_name = _("result")
        verbose_name_plural = _("results")

    def __str__(self) -> str:
        return str(self.pk)

    @cached_property
    def columns(self) -> list[Column]:
        return [Column(**column) for column in self.layout]

    @cached_property
    def inputs(self) -> "list[Lineage]":
        return list(self.lineage.order_by("pk"))

    @property
    def title(self) -> str:
        """What its producer put in `query`, or else its first columns. It may hold placeholders."""
        names = (column.name.replace("_", " ").strip() for column in self.columns[:TITLE_COLUMNS])
        more = "…" if len(self.columns) > TITLE_COLUMNS else ""
        return self.query.get("title") or Truncator(", ".join(names) + more).chars(TITLE_LENGTH)

    @property
    def notes(self) -> list[str]:
        """What its reader must be told, wherever the rows are shown or sent."""
        notes = []
        if self.truncated:
            words = gettext("These are only the first %(rows)s rows. More exist.")
            notes.append(words % {"rows": f"{self.row_count:,}"})
        notes += self.caveats
        if limits := self.row_limits:
            words = gettext("Read with rights that cover only %(limits)s. Other rows may exist.")
            notes.append(words % {"limits": limits})
        return notes

    @property
    def caveats(self) -> list[str]:
        """The notes on its values, which hold for whatever is made from it too."""
        caveats = []
        if unanswered := self.query.get(UNANSWERED):
            words = gettext("Rows that got no reply: %(rows)s. The last column says why.")
            caveats.append(words % {"rows": unanswered})
        if self.query.get(INCOMPLETE):
            caveats.append(
                gettext("Some lookups behind this got no reply, so it may be incomplete.")
            )
        if columns := self.query.get(TIMES_AS_STORED):
            words = gettext("Times inside %(columns)s are as stored, and may not be in your zone.")
            caveats.append(words % {"columns": ", ".join(columns)})
        if columns := self.query.get(TAKEN_FOR_DAYS):
            words = gettext(
                "The midnights in %(columns)s are read as calendar days, and not moved to your "
                "zone. An admin can confirm or change that under Columns."
            )
            caveats.append(words % {"columns": ", ".join(columns)})
        if columns := self.query.get(ONLY_SAMPLED):
            words = gettext(
                "The numbers in %(columns)s are kept as text, and only a sample could be checked. "
                "One that is written differently may be misplaced or missed."
            )
            caveats.append(words % {"columns": ", ".join(columns)})
        return caveats

    @property
    def written(self) -> list[Any]:
        """What a model wrote into the calls behind it. A saved query's text is the admin's."""
        query = self.query
        own = query.get("parameters") if query.get("saved_query") else query.get("sql", "")
        return [*query.get("earlier", ()), query.get("arguments", own)]

    @property
    def row_limits(self) -> str:
        """In words, the row rules under which it was read."""
        return "; ".join(dict.fromkeys(each.row_limits for each in self.inputs if each.row_limits))


def inherited(results: Iterable[Result], **own: Iterable[str]) -> dict[str, Any]:
    """For the `query` of a result that is made from these, so that it keeps their caveats."""
    queries = [result.query for result in results]

    def columns(fact: str) -> list[str]:
        return sorted({*own.get(fact, ())}.union(*(query.get(fact, ()) for query in queries)))

    facts = {
        TIMES_AS_STORED: columns(TIMES_AS_STORED),
        TAKEN_FOR_DAYS: columns(TAKEN_FOR_DAYS),
        ONLY_SAMPLED: columns(ONLY_SAMPLED),
        HAS_NO_TOTALS: any(query.get(HAS_NO_TOTALS) for query in queries),
        INCOMPLETE: any(query.get(UNANSWERED) or query.get(INCOMPLETE) for query in queries),
    }
    return {name: fact for name, fact in facts.items() if fact}


class Lineage(models.Model):
    """One thing that a result drew on. `access` opens the result only if each still allows it.

    A result made from others takes over their rows, so it outlives them and closes with them.
    """

    result = models.ForeignKey(Result, models.CASCADE, related_name="lineage")
    kind = models.CharField(max_length=20)  # names the rule that judges it
    key = models.CharField(max_length=100)  # which one of that kind, such as a source's id
    terms = models.JSONField(default=dict)  # the rights under which it was read
    origin = models.CharField(max_length=100)  # decides who sees its private values
    row_limits = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"


class Chunk(models.Model):
    """Rows `start` up to `end`, as compressed and encrypted JSON."""

    result = models.ForeignKey(Result, models.CASCADE, related_name="chunks", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    data = EncryptedBinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["result", "end"], name="chunks_in_order")]


class RowReply(models.Model):
    """What one row of a batch of reads was told, until the batch's result has it."""

    execution = models.OneToOneField(
        "tools.Execution", models.CASCADE, primary_key=True, related_name="+"
    )
    record = EncryptedTextField()  # a `records.Flat`, as JSON


class ShortName(models.Model):
    """What one conversation calls a result (r1), or another reply that holds figures (t1)."""

    thread = models.UUIDField()
    name = models.CharField(max_length=12)
    execution = models.ForeignKey("tools.Execution", models.CASCADE, related_name="+")
    result_id = models.UUIDField(null=True)  # the name outlives the rows, and is never reused

    class Meta:
        constraints = [models.UniqueConstraint(fields=["thread", "name"], name="named_once")]

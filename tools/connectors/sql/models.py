from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any, TypeVar

from django.conf import settings
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.common.fields import EncryptedTextField, validate_time_zone

T = TypeVar("T")

plain_name = RegexValidator(r"^[\w-]+\Z", _("Use only letters, digits, _ and -."))


class Renamable(models.Model):
    """Stored calls name it, and approvals cover those calls to the letter. So old names hold."""

    name: Any
    former_names = models.JSONField(default=list, editable=False)  # the oldest first

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        rows: Any = type(self)._default_manager
        stored = rows.filter(pk=self.pk).values_list("name", "former_names")
        for name, former in stored if self.pk else ():
            self.former_names = former if name in (self.name, *former) else [*former, name]
        super().save(*args, **kwargs)

    @property
    def names(self) -> list[str]:
        return [*self.former_names, self.name]

    def clean(self) -> None:
        for other in type(self)._default_manager.exclude(pk=self.pk):
            if self.name in other.former_names:
                said = _("That is a former name of “%s”, which schedules may still call it by.")
                raise ValidationError({"name": said % other.name})


class ByName(dict[str, T]):
    """It lists present names, and finds by former ones too."""

    def __init__(self, items: Iterable[tuple[Renamable, T]]) -> None:
        pairs = list(items)
        super().__init__((named.name, item) for named, item in pairs)
        self.former = {name: item for named, item in pairs for name in named.former_names}

    def __missing__(self, name: str) -> T:
        return self.former[name]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self.former

    def get(self, name: Any, default: Any = None) -> Any:
        return super().get(name, self.former.get(name, default))


class Source(Renamable):
    name = models.CharField(_("name"), max_length=50, unique=True, validators=[plain_name])
    url = EncryptedTextField(
        _("address"),
        help_text=_(
            "postgresql://user:password@host/database, mysql://… or sqlite:////absolute/file. "
            "Use a login that can only read."
        ),
    )
    description = models.CharField(_("description"), max_length=200, blank=True)
    timezone = models.CharField(
        _("time zone"),
        max_length=64,
        blank=True,
        validators=[validate_time_zone],
        help_text=_("The zone of times stored without one. Leave empty to ask the server."),
    )
    enabled = models.BooleanField(_("enabled"), default=True)
    refreshed_at = models.DateTimeField(_("tables read at"), null=True, editable=False)
    error = models.TextField(_("last error"), blank=True, editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = _("data source")
        verbose_name_plural = _("data sources")

    def __str__(self) -> str:
        return self.name

    @property
    def origin(self) -> str:
        """The vault's name for its values, which stays when it is renamed."""
        return f"source:{self.names[0]}"


ANY_TABLE = "*"  # for a view whose definition is withheld, or does not say what it reads


class Table(models.Model):
    source = models.ForeignKey(Source, models.CASCADE, "tables", verbose_name=_("data source"))
    name = models.CharField(_("name"), max_length=300)  # with its schema, unless that is the usual
    path = models.JSONField(editable=False)  # [schema, table]
    drawn_on = models.JSONField(default=list, editable=False)  # by a view: names, or ANY_TABLE
    description = models.TextField(_("description"), blank=True)
    confidential = models.BooleanField(
        _("confidential"),
        default=False,
        help_text=_(
            "Its very name is a secret. Those who may not read it see no shared answers "
            "of those who may."
        ),
    )
    # A table or column that disappears keeps its row, so that its rules hold if it comes back.
    present = models.BooleanField(_("exists"), default=True)

    class Meta:
        ordering = ["source_id", "name"]
        constraints = [models.UniqueConstraint(fields=["source", "name"], name="table_names")]
        verbose_name = _("table")
        verbose_name_plural = _("tables")

    def __str__(self) -> str:
        return self.name


class Private(models.TextChoices):
    NAME = "NAME", _("Person's name")
    PHONE = "PHONE", _("Phone number")
    EMAIL = "EMAIL", _("Mail address")
    ADDRESS = "ADDRESS", _("Address")
    ID = "ID", _("Identity number")
    CARD = "CARD", _("Card or account number")
    BIRTHDAY = "BIRTHDAY", _("Date of birth")
    OTHER = "PRIVATE", _("Other private value")
    SECRET = "SECRET", _("Secret, shown to nobody")


class Clock(models.TextChoices):
    """Times that we move into the user's zone. The server does that for its own zoned types."""

    SOURCE = "source", _("Times in the source's zone")
    OFFSET = "offset", _("Text that states its offset")


class Numerals(StrEnum):
    """How a column of text writes numbers, if that is what it holds."""

    EVEN = "even"  # all of one length, or a tree of codes: in order as text
    PLAIN = "plain"
    FORMATTED = "formatted"  # as ¥1,200.50, or with other text among them


PROPOSED_MASK = models.Q(reviewed=False, present=True) & ~models.Q(private="")


class Column(models.Model):
    table = models.ForeignKey(Table, models.CASCADE, "columns", verbose_name=_("table"))
    name = models.CharField(_("name"), max_length=300)
    type = models.CharField(_("type"), max_length=100)
    position = models.PositiveIntegerField(editable=False)
    primary_key = models.BooleanField(default=False, editable=False)
    references = models.CharField(max_length=300, blank=True, editable=False)  # a table's name
    choices = models.JSONField(_("values seen"), default=list, editable=False)
    punctuated = models.BooleanField(default=False, editable=False)  # phones, as in (12) 345-678
    padded = models.BooleanField(default=True, editable=False)  # may hold text like 00731 or 5.0
    midnights = models.BooleanField(default=False, editable=False)  # most of its times are
    numerals = models.CharField(max_length=10, blank=True, editable=False)  # one of Numerals
    prose = models.BooleanField(default=False, editable=False)  # free text, such as a note
    keys = models.JSONField(default=dict, editable=False)  # of its JSON: path → kind, "" if clear
    inner_times = models.JSONField(default=dict, editable=False)  # of its JSON: key → their kind
    inner_numerals = models.JSONField(default=dict, editable=False)  # likewise, their Numerals
    learnt_at = models.DateTimeField(null=True, editable=False)  # when all its values were hashed
    description = models.CharField(_("description"), max_length=500, blank=True)
    private = models.CharField(_("masked as"), max_length=10, blank=True, choices=Private)
    reviewed = models.BooleanField(
        _("reviewed"), default=False, help_text=_("Masking is no longer proposed for it.")
    )
    clock = models.CharField(_("time conversion"), max_length=10, blank=True, choices=Clock)
    present = models.BooleanField(_("exists"), default=True)

    class Meta:
        ordering = ["table_id", "position"]
        constraints = [models.UniqueConstraint(fields=["table", "name"], name="column_names")]
        indexes = [models.Index(fields=["table"], condition=PROPOSED_MASK, name="masks_to_review")]
        verbose_name = _("column")
        verbose_name_plural = _("columns")

    def __str__(self) -> str:
        return f"{self.table}.{self.name}"


class Tally(models.Model):
    """What a masked column held when it was last read, so that only its changes are learnt."""

    # `learning.forget` deletes it. A cascade would load every one, and list them in admin.
    column = models.OneToOneField(
        Column, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+"
    )
    sums = models.BinaryField()  # see `Sums`
    due_at = models.DateTimeField()


class Grant(models.Model):
    source = models.ForeignKey(Source, models.CASCADE, "grants", verbose_name=_("data source"))
    group = models.ForeignKey(Group, models.CASCADE, "source_grants", verbose_name=_("group"))
    all_tables = models.BooleanField(
        _("all tables"),
        default=True,
        help_text=_("Includes tables added later. If off, only tables with a rule are granted."),
    )
    unmask = models.BooleanField(
        _("sees real values"), default=False, help_text=_("The model still sees placeholders.")
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "group"], name="one_grant")]
        verbose_name = _("data right")
        verbose_name_plural = _("data rights")

    def __str__(self) -> str:
        return f"{self.group} → {self.source}"


class TableRule(models.Model):
    grant = models.ForeignKey(Grant, models.CASCADE, "rules", verbose_name=_("data right"))
    table = models.ForeignKey(Table, models.CASCADE, "+", verbose_name=_("table"))
    hidden = models.BooleanField(_("hide the whole table"), default=False)
    columns = models.ManyToManyField(
        Column,
        "+",
        blank=True,
        verbose_name=_("only these columns"),
        help_text=_("Tick none to grant them all."),
    )
    row_filter = models.TextField(
        _("only these rows"),
        blank=True,
        help_text=_("An SQL condition, such as region = 'EU' or owner = :username."),
    )
    row_note = models.CharField(
        _("in plain words"),
        max_length=200,
        blank=True,
        help_text=_("What users are told that they can see, such as “European orders”."),
    )

    empty_means_all = ("columns",)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["grant", "table"], name="one_table_rule")]
        verbose_name = _("table rule")
        verbose_name_plural = _("table rules")

    def __str__(self) -> str:
        return f"{self.grant}: {self.table}"

    @property
    def limits(self) -> bool:
        return bool(self.hidden or self.row_filter.strip() or self.columns.all())

    def widening(self, is_deleted: Callable[[models.Model], bool]) -> str:
        goes_alone = not any(map(is_deleted, [self.grant, self.table]))
        if self.limits and self.grant.all_tables and goes_alone:
            return str(_("The group would get the whole table. If it should, edit the rule first."))
        return ""


class Term(models.Model):
    source = models.ForeignKey(Source, models.CASCADE, "terms", verbose_name=_("data source"))
    name = models.CharField(_("term"), max_length=100, help_text=_("With its synonyms, if any."))
    definition = models.TextField(_("definition"), max_length=1000)
    approved = models.BooleanField(_("approved"), default=True)
    proposed_by = models.CharField(_("proposed by"), max_length=150, blank=True, editable=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["source", "name"], name="term_names")]
        verbose_name = _("glossary term")
        verbose_name_plural = _("glossary")

    def __str__(self) -> str:
        return self.name


class SavedQuery(Renamable):
    source = models.ForeignKey(
        Source, models.CASCADE, "saved_queries", verbose_name=_("data source")
    )
    name = models.CharField(_("name"), max_length=64, unique=True, validators=[plain_name])
    title = models.CharField(_("title"), max_length=200)
    description = models.TextField(_("description"), blank=True)
    sql = models.TextField(
        "SQL", help_text=_("Write a parameter as :name. Dates such as :yesterday are built in.")
    )
    approved = models.BooleanField(_("approved"), default=True)
    proposed_by = models.CharField(_("proposed by"), max_length=150, blank=True, editable=False)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("saved query")
        verbose_name_plural = _("saved queries")

    def __str__(self) -> str:
        return self.title


class Parameter(models.Model):
    class Type(models.TextChoices):
        TEXT = "text", _("Text")
        INTEGER = "integer", _("Whole number")
        NUMBER = "number", _("Number")
        DATE = "date", _("Date")

    query = models.ForeignKey(SavedQuery, models.CASCADE, "parameters")
    name = models.CharField(
        _("name"),
        max_length=40,
        validators=[RegexValidator(r"^[a-z][a-z0-9_]*\Z", _("Use only a-z, digits and _."))],
    )
    label = models.CharField(_("label"), max_length=100, blank=True)
    type = models.CharField(_("type"), max_length=10, choices=Type, default=Type.TEXT)
    default = models.CharField(
        _("default"),
        max_length=200,
        blank=True,
        help_text=_("Empty makes it required. A date may be relative: yesterday, today-7d."),
    )

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["query", "name"], name="parameter_names")]
        verbose_name = _("parameter")
        verbose_name_plural = _("parameters")

    def __str__(self) -> str:
        return self.name


class Starter(models.Model):
    source = models.ForeignKey(Source, models.CASCADE, "starters", verbose_name=_("data source"))
    question = models.CharField(_("question"), max_length=200)
    language = models.CharField(
        _("language"), max_length=10, blank=True, choices=settings.LANGUAGES
    )
    tables = models.ManyToManyField(
        Table,
        "+",
        blank=True,
        verbose_name=_("tables"),
        help_text=_("It is offered only to users who may read all of these."),
    )

    class Meta:
        ordering = ["pk"]
        verbose_name = _("starter question")
        verbose_name_plural = _("starter questions")

    def __str__(self) -> str:
        return self.question


class Outline(models.Model):
    """What some users' model was told of a source, stored once for all their turns."""

    digest = models.CharField(max_length=32, primary_key=True)
    source_id = models.BigIntegerField()  # it outlives the source
    groups = models.JSONField()
    words = models.JSONField()

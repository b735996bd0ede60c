"""A system that offers tools, as an admin has set it up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar
from uuid import UUID

import httpx2
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from tools import revision
from tools.common.fields import EncryptedTextField
from tools.common.users import User
from tools.common.values import map_strings, storable
from tools.connectors.remote import aliases
from tools.connectors.remote.arguments import labelled
from tools.connectors.remote.credentials import Credentials
from tools.connectors.remote.names import assign_names
from tools.connectors.remote.verdicts import Rule, Rules
from tools.context import Context
from tools.registry import Card, Provider, Tool, from_function
from tools.shapes import Arguments
from tools.signatures import SchemaSignature
from tools.toolbox import known_tools
from tools.traits import Placeholders, Readers

# One tool as it is stored: its `key` at the other end, our `name` for it, a `summary` for people,
# a `description` and `parameters` for the model, and whatever else a call needs.
Entry = dict[str, Any]

MAX_TOOLS = 3_000


def validate_address(text: str) -> None:
    """Django's own validator refuses hosts such as `billing` or `order_api`."""
    try:
        url = httpx2.URL(text)
        valid = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
    except (httpx2.InvalidURL, ValueError):
        valid = False
    if not valid or " " in text:
        raise ValidationError(_("Enter an address that starts with http:// or https://."))


def validate_credentials(text: str) -> None:
    Credentials.parse(text)


def validate_rule(text: str) -> None:
    Rule.parse(text)


class Remote(models.Model):
    name = models.CharField(
        _("name"), max_length=60, unique=True, help_text=_("Its tools' names start with this.")
    )
    url = models.CharField(_("address"), max_length=2000, validators=[validate_address])
    credentials = EncryptedTextField(
        _("credentials"),
        blank=True,
        validators=[validate_credentials],
        help_text=_(
            "A bearer token, a header as “X-Api-Key: value”, or a query as “?key=value”. "
            "Join several with “ | ”."
        ),
    )
    groups = models.ManyToManyField(
        "auth.Group",
        verbose_name=_("groups"),
        blank=True,
        related_name="+",
        help_text=_("Who may use all its tools. A tool policy grants a single one."),
    )
    enabled = models.BooleanField(_("enabled"), default=True)
    internal = models.BooleanField(
        _("internal"),
        default=False,
        help_text=_("It may receive private values, such as customers' phone numbers."),
    )
    personal = models.BooleanField(
        _("may answer each user differently"),
        default=True,
        help_text=_(
            "It is told who asks, so its replies never show in a shared chat. "
            "Untick this if it gives everyone who may use it the same reply."
        ),
    )
    deadline = models.PositiveSmallIntegerField(
        _("deadline in seconds"),
        default=30,
        validators=[MinValueValidator(10), MaxValueValidator(600)],
    )
    success_rule = models.CharField(
        _("a reply is a success when"),
        max_length=500,
        blank=True,
        validators=[validate_rule],
        help_text=_(
            "For a system that reports failures inside a normal reply. A field and its values, "
            "such as “code = 0, 200”. Any other value means that nothing was changed."
        ),
    )
    failure_rule = models.CharField(
        _("a reply is a failure when"),
        max_length=500,
        blank=True,
        validators=[validate_rule],
        help_text=_(
            "Such as “code = 1001, 1002” or “error = *”. Then only these mean that nothing was "
            "changed, and a person checks any other write that did not succeed."
        ),
    )
    catalogue = models.JSONField(default=list, editable=False)
    set_aside = models.JSONField(default=dict, editable=False)  # key → why it is not a tool

    objects: ClassVar[models.Manager[Any]] = models.Manager()
    sent_to = {"credentials": "url"}

    class Meta:
        abstract = True
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def rules(self) -> Rules:
        return Rules(Rule.parse(self.success_rule), Rule.parse(self.failure_rule))

    def clean(self) -> None:
        """A key typed into the address belongs with the credentials, where nobody sees it."""
        try:
            validate_address(self.url)
            credentials = Credentials.parse(self.credentials)
        except ValidationError:
            return  # the field's own validator says so
        self.url = credentials.take_from(self.url)
        self.credentials = credentials.as_text()

    def take_catalogue(self, entries: Sequence[Entry], set_aside: dict[str, str]) -> None:
        """Name the entries and put them in place of the current ones, without saving."""
        entries, self.set_aside = map_strings([entries, set_aside], storable)
        previous = {entry["key"]: entry["name"] for entry in self.catalogue}
        names = assign_names(self.name, [e["key"] for e in entries], previous, known_tools())
        self.catalogue = [entry | {"name": names[entry["key"]]} for entry in entries]

    def tool(
        self,
        entry: Entry,
        operation: str,
        run: Callable[[Context, Arguments], Any],
        validate: Callable[[Arguments], Arguments],
        **options: Any,
    ) -> Tool:
        def card(context: Context, arguments: Arguments) -> Card:
            where = (str(capfirst(self._meta.verbose_name)), f"{self.name} ({operation})")
            return Card(entry["summary"], [*labelled(entry["parameters"], arguments), where])

        full_name = f"{self.name} {entry['key']}"
        # Chinese is lost from a tool's name, so the model and the search get it here.
        lost = "" if full_name.isascii() else f"({full_name}) "
        return from_function(
            run,
            name=entry["name"],
            title=entry["summary"],
            description=lost + entry["description"],
            signature=SchemaSignature(aliases.offered(entry["parameters"]), validate),
            card=card,
            placeholders=Placeholders.RESOLVE if self.internal else Placeholders.REFUSE,
            is_remote=True,
            readers=Readers.OWNER if self.personal else Readers.USERS,
            **options,
        )


def provider_of(model: type[Remote], tools_of: Callable[[Any], Iterator[Tool]]) -> Provider:
    """Offers each row's tools to its groups. Users share the tools, which may be thousands."""

    @lru_cache(maxsize=1)
    def load(token: UUID | None) -> list[tuple[Remote, set[int], list[Tool]]]:
        remotes = model.objects.prefetch_related("groups")
        return [(r, {group.pk for group in r.groups.all()}, list(tools_of(r))) for r in remotes]

    def provide(user: User) -> Iterator[Tool]:
        remotes = load(revision.current().configuration)
        own_groups = set(user.groups.values_list("pk", flat=True)) if remotes else set()
        for remote, groups, tools in remotes:
            if remote.enabled:
                yield from (replace(tool, granted=bool(groups & own_groups)) for tool in tools)

    return provide

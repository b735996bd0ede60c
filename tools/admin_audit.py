"""Admin pages for audit records, which may hold private values.

Lists and exports mask those for everybody. A record's own page shows what its viewer may see.
"""

import json
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any, ClassVar
from uuid import UUID

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from tools.common.admin_kit import ReadOnlyAdmin, filter_names
from tools.common.fields import address_fields
from tools.common.values import CUT, map_strings, plain
from tools.masking import addresses, known, patterns, vault
from tools.results.downloads import Download
from tools.results.export import CONTENT_TYPES, csv_blocks
from tools.toolbox import known_tools

EXCERPT_LENGTH = 90
EXCERPT_MARGIN = 500  # masked with it, so that no value is cut in half
# What stands just before a cut that `values.shorten` made may be half of a value.
BEFORE_A_CUT = re.compile(f".{{1,60}}(?={re.escape(CUT)})")


class MaskedDownload(Download):
    """The only kind of file that admin gives to someone who sees masks."""


def sees_masks(request: Any) -> bool:
    return not request.user.has_perm("tools.unmask")


def hide_keys_in(request: Any, once_called: Iterable[str]) -> None:
    _called(request).update(once_called)


def _without_keys(request: Any, value: Any) -> Any:
    return addresses.without_keys(value, _called(request))


def _called(request: Any) -> set[str]:
    if "called" not in vars(request):
        request.called = {
            address
            for model, field in address_fields()
            for address in filter(None, model._base_manager.values_list(field, flat=True))
        }
    return request.called


def _blanked(request: Any, value: Any) -> Any:
    """For a list or an export, whoever reads it."""
    return vault.blanked(_without_keys(request, value), known.EVERYONE)


def masked_for(request: Any, value: Any) -> Any:
    """With masks for whatever looks private or is known to be, but for what was `revealed`."""
    if not sees_masks(request):
        return value
    allowed = vars(request).get("revealed", ())

    def stand_in(kind: str, real: str, _origin: str = "") -> str:
        return real if any(real in each for each in allowed) else patterns.blank(kind, real)

    value = patterns.replace_within(_without_keys(request, value), stand_in)
    value = known.replace_within(value, stand_in, known.EVERYONE)
    return map_strings(value, lambda text: BEFORE_A_CUT.sub("", text) if CUT in text else text)


def screened(request: Any, value: Any) -> Any:
    """Without the private values that stand in it as they were typed. Placeholders stay."""
    unmasked = not sees_masks(request)

    def stand_in(kind: str, real: str) -> str:
        return real if unmasked and kind != patterns.SECRET else patterns.blank(kind, real)

    return patterns.replace_within(value, stand_in)


def revealed(request: Any, value: Any, owner_id: int | None) -> Any:
    labels = sorted(vault.labels_in(value))
    both = [screened(request, value), labels]
    shown, reals = vault.reveal(both, owner_id=owner_id, viewer=request.user)
    vars(request).setdefault("revealed", set()).update(set(reals) - set(labels))
    return shown


def pretty(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def code_block(value: Any) -> str:
    return format_html("<pre>{}</pre>", pretty(value))


class Excerpts(admin.ModelAdmin):
    """For a list that shows the start of a text. A value cut in half is no longer recognised."""

    excerpted = ""  # the attribute, which is masked for the whole list at once

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing = super().get_changelist_instance(request)
        if name := self.excerpted:
            stored = [getattr(record, name) for record in listing.result_list]
            starts = map_strings(stored, lambda text: text[: EXCERPT_LENGTH + EXCERPT_MARGIN])
            shown = _blanked(request, starts)
            for record, start in zip(listing.result_list, shown, strict=True):
                setattr(record, name, start)
        return listing

    def excerpt(self, text: str) -> str:
        return Truncator(text).chars(EXCERPT_LENGTH)


class AuditAdmin(Excerpts, ReadOnlyAdmin):
    private_fields: tuple[str, ...] = ()
    csv_fields: tuple[str, ...] = ()
    link_lookups: tuple[str, ...] = ()  # filters that other pages link to

    actions = ["export_csv"]
    ordering = ["-created_at"]
    date_hierarchy: ClassVar[str | None] = "created_at"
    show_facets = admin.ShowFacets.NEVER

    class Media:
        css = {"all": ["monitoring/admin.css"]}

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        record = super().get_object(request, object_id, from_field)
        if record and self.private_fields:
            stored = {name: getattr(record, name) for name in self.private_fields}
            vars(record).update(revealed(request, stored, self.owner_of(record)))
        return record

    def owner_of(self, record: Any) -> int | None:
        return record.user_id

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django allows any field in the address, so a masked one could be guessed bit by bit."""
        allowed = [*filter_names(self.list_filter), *self.link_lookups, self.date_hierarchy]
        listed = any(lookup == name or lookup.startswith(f"{name}__") for name in allowed)
        return listed and super().lookup_allowed(lookup, value, request)

    def with_id(self, key: UUID) -> Q:
        """The records that belong to an id of any kind. A trace id is a UUID without dashes."""
        return Q(pk__in=[])

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        try:
            key = UUID(search_term.strip())
        except ValueError:
            return super().get_search_results(request, queryset, search_term)
        return queryset.filter(self.with_id(key)), False

    @admin.action(description=_("Export to CSV"), permissions=["view"])
    def export_csv(self, request: HttpRequest, queryset: QuerySet) -> Download:
        records = queryset.values_list(*self.csv_fields).iterator()
        batches = iter(lambda: plain(list(islice(records, 200))), [])
        rows = (row for batch in batches for row in _blanked(request, batch))
        header = [name.rpartition("__")[2] for name in self.csv_fields]
        name = f"{self.opts.model_name}s {timezone.localdate()}.csv"
        return MaskedDownload(csv_blocks(header, rows), name, CONTENT_TYPES["csv"])


class ToolFilter(admin.SimpleListFilter):
    title = _("tool")
    parameter_name = "tool"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterable[tuple[str, str]]:
        return [(name, name) for name in sorted(known_tools())]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(self.using(tool)) if (tool := self.value()) else queryset

    def using(self, tool: str) -> Q:
        return Q(tool=tool)

from itertools import chain
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.core.exceptions import FieldDoesNotExist, PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import path
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from opsagent.monitoring.changes import LOGGED
from opsagent.monitoring.dashboard import dashboard
from opsagent.monitoring.models import Change, Hour, Incident
from tools.admin_audit import AuditAdmin, hide_keys_in, sees_masks
from tools.common.admin_kit import ReadOnlyAdmin
from tools.common.values import to_json


@admin.register(Hour)
class DashboardAdmin(ReadOnlyAdmin):
    def get_urls(self) -> list:
        view = self.admin_site.admin_view(self.changelist_view)
        return [path("", view, name="monitoring_hour_changelist")]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> TemplateResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        context = self.admin_site.each_context(request) | dashboard(request.GET.get("period", ""))
        return TemplateResponse(
            request, "admin/dashboard.html", context | {"title": _("Dashboard")}
        )


class KindFilter(admin.SimpleListFilter):
    title, parameter_name = _("kind"), "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(kind, _in_words(kind)) for kind in LOGGED]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(kind=self.value()) if self.value() else queryset


@admin.register(Change)
class ChangeAdmin(AuditAdmin):
    list_display = ["created_at", "actor", "action", "kind_name", "name", "summary"]
    list_filter = ["created_at", "action", KindFilter, "actor"]
    search_fields = ["actor", "name", "values"]
    excerpted = "values"
    csv_fields = ("created_at", "actor", "action", "kind", "name", "values")
    fields = ["created_at", "actor", "action", "kind_name", "name", "comparison"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Change]:
        hide_keys_in(request, chain.from_iterable(Change.with_addresses().values()))
        return super().get_queryset(request)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        """A key that is masked could otherwise be guessed letter by letter."""
        if search_term and sees_masks(request):
            named = Q(actor__icontains=search_term) | Q(name__icontains=search_term)
            queryset = queryset.filter(named | ~Q(pk__in=Change.with_addresses()))
        return super().get_search_results(request, queryset, search_term)

    @admin.display(description=_("kind"), ordering="kind")
    def kind_name(self, change: Change) -> str:
        return _in_words(change.kind)

    @admin.display(description=_("old and new values"))
    def summary(self, change: Change) -> str:
        if change.action != Change.Action.CHANGED:
            return ""
        return self.excerpt("; ".join(f"{name}: {old} → {new}" for name, old, new in _rows(change)))

    @admin.display(description=_("old and new values"))
    def comparison(self, change: Change) -> str:
        rows = format_html_join("", "<tr><th>{}</th><td>{}</td><td>{}</td></tr>", _rows(change))
        table = "<table><thead><tr><th></th><th>{}</th><th>{}</th></tr></thead>{}</table>"
        return format_html(table, _("Old"), _("New"), rows)


def _rows(change: Change) -> list[tuple[str, str, str]]:
    pairs = change.values.items()
    return [
        (_in_words(change.kind, name), to_json(old), to_json(new)) for name, (old, new) in pairs
    ]


def _in_words(kind: str, field: str = "") -> str:
    try:
        meta = apps.get_model(kind)._meta
        return gettext(str((meta.get_field(field) if field else meta).verbose_name))
    except (LookupError, ValueError, FieldDoesNotExist):  # as an earlier release named it
        return field or kind


@admin.register(Incident)
class IncidentAdmin(ReadOnlyAdmin):
    list_display = fields = ("created_at", "kind", "__str__", "ended_at")
    list_filter = ["kind", "created_at"]
    ordering = ["-created_at"]

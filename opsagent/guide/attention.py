"""What waits for an admin. One condition gives both a count and the list that it links to."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.contrib import admin
from django.db.models import Count, Exists, Model, OuterRef, Q, QuerySet, Value
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from conversations.endpoints.models import Endpoint
from conversations.models import RATED_BAD, Turn
from opsagent.accounts.models import Hold, User, long_unseen
from scheduling.models import Schedule
from tools.connectors.documents.models import Document, State, Version
from tools.connectors.sql.models import PROPOSED_MASK, Column, SavedQuery, Source, Term
from tools.models import Execution, Status


class Concern(NamedTuple):
    label: StrOrPromise
    condition: Q | Callable[[], Q]
    remedy: StrOrPromise  # how a row leaves the list
    is_fault: bool = False

    @property
    def rows(self) -> Q:
        return self.condition() if callable(self.condition) else self.condition


def _may_have_left() -> Q:
    owners = Schedule.objects.filter(user__isnull=False, enabled=True).values("user")
    return long_unseen() & Q(is_active=True, pk__in=owners)


APPROVE_OR_DELETE = _("Approve each one, or delete it.")
CONCERNS: dict[type[Model], Concern] = {
    Execution: Concern(
        _("Unknown outcomes"),
        Q(status=Status.UNKNOWN, duplicate_of=None),
        _("Find out whether each was done, then settle it."),
        is_fault=True,
    ),
    Hold: Concern(
        _("Held after a restore"),
        Q(),
        _("Give back what still stands. Delete what was withdrawn after the backup."),
        is_fault=True,
    ),
    Endpoint: Concern(
        _("Models that are down"),
        Q(down_since__isnull=False),
        _("Each is tried again every minute, and when you test it."),
        is_fault=True,
    ),
    Source: Concern(
        _("Failing data sources"),
        Q(enabled=True) & ~Q(error=""),
        _("Mend each one and test it, or disable it."),
        is_fault=True,
    ),
    Schedule: Concern(
        _("Failing schedules"),
        Q(failures__gt=0),
        _("Mend each one and run or resume it, or delete it."),
        is_fault=True,
    ),
    Document: Concern(
        _("Documents not indexed"),
        Q(Exists(Version.objects.filter(document=OuterRef("pk"), state=State.FAILED))),
        _("Give each a new file, or delete it."),
        is_fault=True,
    ),
    User: Concern(
        _("Schedules' owners who may have left"),
        _may_have_left,
        _("Their runs stop if they stay away. Hand those over, and deactivate who has left."),
    ),
    Turn: Concern(_("Answers rated bad"), RATED_BAD, _("Read each one, then mark it as reviewed.")),
    Column: Concern(
        _("Columns to review"),
        PROPOSED_MASK,
        _("They were masked because they look private. Correct them, or mark them as reviewed."),
    ),
    SavedQuery: Concern(_("Saved queries to review"), Q(approved=False), APPROVE_OR_DELETE),
    Term: Concern(_("Glossary terms to review"), Q(approved=False), APPROVE_OR_DELETE),
}


class AttentionFilter(admin.SimpleListFilter):
    title = _("what needs attention")
    parameter_name = "attention"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", CONCERNS[model_admin.model].label)]

    def queryset(self, request: HttpRequest, rows: QuerySet) -> QuerySet:
        return rows.filter(CONCERNS[rows.model].rows) if self.value() else rows


def waiting(site: admin.AdminSite, request: HttpRequest) -> list[dict[str, Any]] | None:
    """In one query. None if the viewer may open none of the lists."""
    models = [m for m in CONCERNS if site.get_model_admin(m).has_view_permission(request)]
    if not models:
        return None
    first, *others = (
        model._base_manager.filter(CONCERNS[model].rows)
        .order_by()
        .values(at=Value(at))
        .annotate(count=Count("pk"))
        .values_list("at", "count")
        for at, model in enumerate(models)
    )
    counts = dict(first.union(*others, all=True))
    return [
        {"concern": CONCERNS[model], "count": counts[at], "url": _list_of(model)}
        for at, model in enumerate(models)
        if counts.get(at)
    ]


def _list_of(model: type[Model]) -> str:
    name = f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"
    return reverse(name, query={AttentionFilter.parameter_name: "yes"})

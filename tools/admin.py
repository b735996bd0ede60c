from typing import Any
from uuid import UUID

from django import forms
from django.apps import apps
from django.contrib import admin, messages
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from tools.admin_audit import AuditAdmin, ToolFilter
from tools.common.errors import Refusal
from tools.executor import decisions
from tools.models import Execution, ToolPolicy
from tools.toolbox import known_tools

# What an execution's scope may be: an alert's probe has no turn, nor has a step of a query.
SCOPES = {
    "conversations.turn": _("Timeline"),
    "scheduling.run": _("Scheduled run"),
    "tools.execution": _("Query"),
}


@admin.register(Execution)
class ExecutionAdmin(AuditAdmin):
    list_display = ["created_at", "tool", "username", "status", "decided_by", "attempts", "turn"]
    list_filter = ["status", "created_at", "effect", "username", ToolFilter]
    link_lookups = ("batch",)
    search_fields = ["tool", "username", "decided_by"]
    search_help_text = _("An execution, trace or turn id; a tool, user or approver.")
    actions = [*AuditAdmin.actions, "settle_as_done", "settle_as_not_done"]
    private_fields = ("tool", "arguments", "card", "output", "error", "references", "attachment")
    csv_fields = (
        *("execution_id", "created_at", "username", "tool", "arguments", "effect", "status"),
        *("error", "attempts", "approval", "decided_by", "decided_at", "settled_by"),
        *("started_at", "finished_at", "trace_id", "scope", "batch_id"),
    )
    fieldsets = [
        (None, {"fields": ["tool", "username", "turn", "arguments", "effect", "created_at"]}),
        (_("Approval"), {"fields": ["approval", "card", "decided_by", "decided_at"]}),
        (_("Outcome"), {"fields": ["status", "attempts", "in_doubt", "output", "error"]}),
        (None, {"fields": ["started_at", "finished_at", "settled_by", "settled_at"]}),
        (_("Ids"), {"fields": ["execution_id", "trace_id", "result_id", "batch", "duplicate_of"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        found = (
            When(Exists(apps.get_model(label).objects.filter(pk=OuterRef("scope"))), Value(label))
            for label in SCOPES
        )
        return super().get_queryset(request).annotate(part_of=Case(*found, default=Value("")))

    def with_id(self, key: UUID) -> Q:
        return Q(pk=key) | Q(trace_id=key.hex) | Q(scope=key)

    @admin.display(description=_("part of"))
    def turn(self, execution: Any) -> str:
        if not execution.part_of:
            return self.get_empty_value_display()
        page = execution.part_of.replace(".", "_")
        url = reverse(f"admin:{page}_change", args=[execution.scope])
        return format_html('<a href="{}#{}">{}</a>', url, execution.pk, SCOPES[execution.part_of])

    def has_settle_permission(self, request: Any) -> bool:
        return request.user.is_superuser

    @admin.action(description=_("Settle an unknown outcome: it was done"), permissions=["settle"])
    def settle_as_done(self, request: HttpRequest, queryset: QuerySet) -> None:
        self._settle(request, queryset, done=True)

    @admin.action(
        description=_("Settle an unknown outcome: it was not done"), permissions=["settle"]
    )
    def settle_as_not_done(self, request: HttpRequest, queryset: QuerySet) -> None:
        self._settle(request, queryset, done=False)

    def _settle(self, request: Any, executions: QuerySet, *, done: bool) -> None:
        counts = {"settled": 0, "known": 0}
        for execution in executions:
            try:
                decisions.settle(request.user, execution, done=done)
                counts["settled"] += 1
            except Refusal:
                counts["known"] += 1
        said = _("Settled: %(settled)d. Left as they are, as their outcome is known: %(known)d.")
        level = messages.WARNING if counts["known"] else messages.SUCCESS
        self.message_user(request, said % counts, level)


class ToolPolicyForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "name" in self.fields:
            # Its own name stays a choice when the service that offered the tool is gone.
            names = sorted({self.instance.name, *known_tools()})
            self.fields["name"] = forms.ChoiceField(
                label=_("Tool"), choices=[(name, name) for name in names]
            )


@admin.register(ToolPolicy)
class ToolPolicyAdmin(admin.ModelAdmin):
    form = ToolPolicyForm
    list_display = ["name", "enabled", "approval", "access"]
    list_filter = ["enabled", "approval"]
    search_fields = ["name"]
    ordering = ["name"]
    filter_horizontal = ["groups", "approvers"]

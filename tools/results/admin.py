from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from tools.common.admin_kit import ReadOnlyAdmin
from tools.common.values import to_json
from tools.masking import patterns
from tools.results.models import Result

LISTED = ("id", "created_at", "user", "origin", "row_count", "truncated")


@admin.register(Result)
class ResultAdmin(ReadOnlyAdmin):
    """Who read what. The rows themselves open only for the person who asked."""

    list_display = LISTED
    list_filter = ["created_at", "truncated", "origin"]
    list_select_related = ["user"]
    search_fields = ["=id", "=execution_id", "=user__username"]
    ordering = ["-created_at"]
    fields = [*LISTED, "expires_at", "execution_id", "column_names", "masked_query", "drew_on"]

    @admin.display(description=_("columns"))
    def column_names(self, result: Result) -> str:
        return ", ".join(f"{c.name} ({c.private or c.type})" for c in result.columns)

    @admin.display(description=_("query"))
    def masked_query(self, result: Result) -> str:
        return to_json(patterns.replace_within(result.query, patterns.blank))

    @admin.display(description=_("read from"))
    def drew_on(self, result: Result) -> str:
        inputs = result.lineage.values("kind", "key", "terms", "row_limits")
        return to_json(patterns.replace_within(list(inputs), patterns.blank))

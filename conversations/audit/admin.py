from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from conversations.audit.model_calls import request_as_sent
from conversations.audit.timeline import timeline
from conversations.endpoints.models import in_words
from conversations.models import RATED_BAD, Message, ModelCall, Session, ShareEvent, Turn
from tools.admin_audit import AuditAdmin, ToolFilter, code_block, screened, sees_masks
from tools.masking import known, vault
from tools.models import Execution


def turns_with_id(key: UUID) -> QuerySet:
    scope = Execution.objects.filter(pk=key).values_list("scope", flat=True).first()
    return Turn.objects.filter(Q(pk=scope or key) | Q(trace_id=key.hex) | Q(session=key))


@admin.register(Session)
class SessionAdmin(AuditAdmin):
    """Shows the first question, not the title: that may end in half a private value."""

    list_display = ["last_active_at", "username", "opening", "turns", "archived"]
    list_filter = ["last_active_at", "archived", "username"]
    ordering = ["-last_active_at"]
    search_fields = ["username"]
    search_help_text = _("A session, turn, trace or execution id; a user.")
    private_fields = ("summary", "ledger")
    excerpted = "first"
    csv_fields = ("id", "username", "created_at", "last_active_at", "turn_count", "archived")
    fields = ["username", "opening", "turns", "archived", "created_at", "summary", "ledger"]
    fields += ["readers", "reader_groups"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        turns = Turn.objects.filter(session=OuterRef("pk")).order_by("number")
        return super().get_queryset(request).annotate(first=Subquery(turns.values("question")[:1]))

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if session := super().get_object(request, object_id, from_field):
            session.first = vault.blanked(session.first, known.EVERYONE)
        return session

    def with_id(self, key: UUID) -> Q:
        return Q(pk__in=[key, *turns_with_id(key).values_list("session", flat=True)[:1]])

    @admin.display(description=_("first question"))
    def opening(self, session: Any) -> str:
        return self.excerpt(session.first or "")

    @admin.display(description=_("turns"), ordering="turn_count")
    def turns(self, session: Session) -> str:
        url = reverse("admin:conversations_turn_changelist", query={"session__id": str(session.pk)})
        return format_html('<a href="{}">{}</a>', url, session.turn_count)


KINDS = {"session": _("Chat"), "board": _("Board")}


class KindFilter(admin.AllValuesFieldListFilter):
    def named(self, value: str) -> Any:
        return KINDS.get(value, value)

    def choices(self, changelist: Any) -> Any:
        for choice in super().choices(changelist):
            yield choice | {"display": self.named(str(choice["display"]))}


class EndpointFilter(KindFilter):
    def named(self, value: str) -> str:
        return in_words(value)


@admin.register(ShareEvent)
class ShareEventAdmin(AuditAdmin):
    csv_fields = ("created_at", "username", "action", "kind", "key", "owner", "detail")
    list_display = ("created_at", "username", "action", "what", "key", "owner", "detail")
    list_filter = ["created_at", "action", ("kind", KindFilter)]
    search_fields = ["username", "owner", "key"]
    search_help_text = _("A chat's or a board's id; a user.")
    fields = list_display

    @admin.display(description=_("kind"), ordering="kind")
    def what(self, event: ShareEvent) -> str:
        return str(KINDS.get(event.kind, event.kind))

    def with_id(self, key: UUID) -> Q:
        return Q(key=str(key))


class UsedToolFilter(ToolFilter):
    def using(self, tool: str) -> Q:
        return Q(pk__in=Execution.objects.filter(tool=tool).values("scope"))


@admin.register(Turn)
class TurnAdmin(AuditAdmin):
    change_form_template = "admin/timeline.html"
    list_display = ["created_at", "asker", "asked", "status", "rounds", "total_ms", "rating"]
    list_display_links = ["created_at", "asked"]
    list_select_related = ["session"]
    list_filter = [
        *("status", "created_at", "rating", "origin", "session__username"),
        UsedToolFilter,
    ]
    link_lookups = ("session__id",)
    excerpted = "question"
    search_help_text = _("A trace, execution, turn or session id; a user; words that were said.")
    private_fields = ("question", "answer", "thinking", "comment", "error", "figures")
    csv_fields = (
        *("id", "created_at", "session__username", "question", "answer", "status", "error"),
        *("rounds", "first_response_ms", "total_ms", "rating", "comment", "trace_id", "session_id"),
        "reviewed_by",
    )
    fields = ["trace_id"]
    actions = [*AuditAdmin.actions, "review"]

    def has_review_permission(self, request: Any) -> bool:
        return request.user.has_perm("conversations.change_turn")

    @admin.action(description=_("Mark as reviewed"), permissions=["review"])
    def review(self, request: Any, turns: QuerySet) -> None:
        rated = Turn.objects.filter(RATED_BAD, pk__in=turns.values("pk"))
        count = rated.update(reviewed_by=request.user.get_username())
        self.message_user(request, _("Bad ratings marked as reviewed: %d.") % count)

    def with_id(self, key: UUID) -> Q:
        return Q(pk__in=turns_with_id(key))

    def get_search_fields(self, request: Any) -> list[str]:
        # Messages are as the model read them, with placeholders.
        said = ["messages__content"] if sees_masks(request) else ["question", "answer", "comment"]
        return ["session__username", *said]

    def render_change_form(self, request: Any, context: Any, *args: Any, **kwargs: Any) -> Any:
        context |= timeline(request, context["original"])
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description=_("user"), ordering="session__username")
    def asker(self, turn: Turn) -> str:
        return turn.session.username

    @admin.display(description=_("question"))
    def asked(self, turn: Turn) -> str:
        return self.excerpt(turn.question)


class TurnPartAdmin(AuditAdmin):
    ordering = ["-pk"]
    search_help_text = _("A trace, execution, turn or session id; a user.")

    def with_id(self, key: UUID) -> Q:
        return Q(turn__in=turns_with_id(key))


@admin.register(Message)
class MessageAdmin(TurnPartAdmin):
    list_display = ["created_at", "role", "beginning", "tool_name", "its_turn"]
    list_filter = ["role", "is_correction"]
    date_hierarchy = None  # it would read the whole of the largest table
    search_fields = ["content", "turn__session__username"]
    excerpted = "content"
    private_fields = ("content", "calls", "arguments")
    csv_fields = ("id", "turn_id", "created_at", "role", "content", "tool_call_id", "tool_name")
    fields = [
        *("turn", "position", "role", "content", "calls", "tool_call_id", "tool_name"),
        *("arguments", "is_correction", "model", "created_at"),
    ]

    def owner_of(self, record: Message) -> int | None:
        return record.turn.user_id

    @admin.display(description=_("turn"))
    def its_turn(self, message: Message) -> str:
        url = reverse("admin:conversations_turn_change", args=[message.turn_id])
        return format_html('<a href="{}">{}</a>', url, _("Timeline"))

    @admin.display(description=_("content"))
    def beginning(self, message: Message) -> str:
        return self.excerpt(message.content)


@admin.register(ModelCall)
class ModelCallAdmin(TurnPartAdmin):
    list_display = (
        *("created_at", "user", "purpose", "round", "model"),
        *("input_tokens", "output_tokens", "duration_ms"),
    )
    list_select_related = ["user"]
    list_filter = [
        *("created_at", "purpose"),
        *(("endpoint", EndpointFilter), ("stood_in_for", EndpointFilter), "user"),
    ]
    search_fields = ["model", "turn__session__username"]
    private_fields = ("error",)
    csv_fields = (
        *("id", "turn_id", "created_at", "turn__session__username", "purpose", "round", "model"),
        *("input_tokens", "output_tokens", "duration_ms", "error"),
        *("endpoint", "stood_in_for", "cost"),
    )
    fields = [
        "turn",
        *list_display,
        "endpoint_name",
        "meant_endpoint",
        "cost",
        "error",
        "sent",
        "received",
    ]

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if call := super().get_object(request, object_id, from_field):
            call.request, call.reply = screened(request, [request_as_sent(call), call.reply])
        return call

    @admin.display(description=_("endpoint"))
    def endpoint_name(self, call: ModelCall) -> str:
        return in_words(call.endpoint)

    @admin.display(description=_("in place of"))
    def meant_endpoint(self, call: ModelCall) -> str:
        return in_words(call.stood_in_for)

    @admin.display(description=_("request"))
    def sent(self, call: ModelCall) -> str:
        return code_block(call.request)

    @admin.display(description=_("raw reply"))
    def received(self, call: ModelCall) -> str:
        return code_block(call.reply)

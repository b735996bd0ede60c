from typing import Any

from allauth.account.admin import EmailAddress
from axes import admin as axes_admin
from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.apps import apps
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserChangeForm
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import path, reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from opsagent.accounts import holds
from opsagent.accounts.forms import WithPlace
from opsagent.accounts.models import Authenticator, Hold, Identity, Token, User
from opsagent.accounts.rights import rights_of
from opsagent.accounts.sso.admin import IdentityAdmin
from scheduling.handovers.admin import HandsOver
from tools.common.admin_kit import ReadOnlyAdmin

ISSUED = "forms that issued a token"


class UserForm(WithPlace, UserChangeForm):
    pass


class PasswordForm(AdminPasswordChangeForm):
    # Django's own is never translated. Its script shows the warning by this id.
    usable_password_help_text: Any = format_lazy(
        '{}<ul id="id_unusable_warning" class="messagelist"><li class="warning">{}</li></ul>',
        _("Without one, they can still use single sign-on."),
        _("Their present password will be lost."),
    )


@admin.register(User)
class UserAdmin(HandsOver, auth_admin.UserAdmin):
    actions = ["hand_over"]
    form = UserForm
    change_password_form = PasswordForm
    list_display = ["username", "group_names", "is_active", "is_superuser", "last_login", "rights"]
    readonly_fields = ["rights", "ways_in", "last_login", "date_joined"]
    add_fieldsets = (
        *auth_admin.UserAdmin.add_fieldsets,
        (None, {"fields": ["groups", "timezone", "language"]}),
    )
    fieldsets = (
        (None, {"fields": ["username", "password", "ways_in", "rights"]}),
        (None, {"fields": ["timezone", "country", "language"]}),
        *(auth_admin.UserAdmin.fieldsets or ())[1:],
    )

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("groups")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Audit records stay. Stored results go with their owner, though nobody may delete one."""
        note = _("Their tokens, stored results and placeholders go too. The audit records stay.")
        return [*map(str, objs), note], {self.opts.verbose_name_plural: len(objs)}, set(), []

    def get_urls(self) -> list:
        view = self.admin_site.admin_view(self.rights_view)
        return [path("<int:pk>/rights/", view, name="accounts_user_rights"), *super().get_urls()]

    def rights_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (user := self.get_object(request, str(pk))) is None:
            raise Http404
        context = self.admin_site.each_context(request) | rights_of(user)
        title = _("What %(user)s may do") % {"user": user}
        return TemplateResponse(request, "admin/rights.html", context | {"title": title})

    @admin.display(description=_("groups"))
    def group_names(self, user: User) -> str:
        return ", ".join(group.name for group in user.groups.all())

    @admin.display(description=_("signing in"))
    def ways_in(self, user: User) -> str:
        links = []
        for identity in user.identities.prefetch_related("groups"):
            groups = ", ".join(map(str, identity.groups.all())) or "-"
            text = _("Single sign-on, which gave the groups: %s") % groups
            links.append((reverse("admin:accounts_identity_change", args=[identity.pk]), text))
        for app in Authenticator.objects.filter(user=user).only("pk"):
            url = reverse("admin:accounts_authenticator_change", args=[app.pk])
            links.append((url, str(_("Authenticator app"))))
        return format_html_join("", '<div><a href="{}">{}</a></div>', links) or "-"

    @admin.display(description=_("rights"))
    def rights(self, user: User) -> str:
        url = reverse("admin:accounts_user_rights", args=[user.pk])
        return format_html('<a href="{}">{}</a>', url, _("What they may do"))


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin):
    """Adding issues a token; deleting revokes it."""

    list_display = ["__str__", "user", "created_at"]
    list_select_related = ["user"]
    search_fields = ["user__username", "hint"]
    autocomplete_fields = ["user"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Reloading sends the form again. Its CSRF token differs each time that it is shown."""
        sent = request.POST.get("csrfmiddlewaretoken")
        if sent and sent in request.session.get(ISSUED, ()):
            said = _("That token was issued already, and is shown only once.")
            self.message_user(request, said, messages.WARNING)
            return redirect("admin:accounts_token_changelist")
        return super().add_view(request, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        earlier = request.session.get(ISSUED, [])
        request.session[ISSUED] = [*earlier, request.POST.get("csrfmiddlewaretoken")]
        obj.key = Token.issue(obj.user)
        obj.pk = Token.objects.get(digest=Token.digest_of(obj.key)).pk
        obj.refresh_from_db()

    def response_add(self, request: HttpRequest, obj: Any, *args: Any, **kwargs: Any) -> Any:
        # A page, not a message: those pass through a cookie or the session table.
        context = self.admin_site.each_context(request) | {"title": _("API token"), "token": obj}
        return TemplateResponse(request, "admin/new_token.html", context)


@admin.register(Hold)
class HoldAdmin(admin.ModelAdmin):
    """Deleting one leaves it withdrawn."""

    list_display = ["name", "kind", "user", "why"]
    fields = ["name", "kind", "user", "why", "created_at"]
    list_filter = ["kind", "changed"]
    list_select_related = ["user"]
    search_fields = ["user__username"]
    actions = ["give_back"]

    @admin.display(description=_("held because"), ordering="changed")
    def why(self, hold: Hold) -> str:
        if hold.changed:
            return gettext("⚠ It was changed or withdrawn after the backup")
        return gettext("It may have been withdrawn after the backup")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_giving_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser  # it may be a superuser's account or token

    @admin.action(description=_("Give back, as it was in the backup"), permissions=["giving"])
    def give_back(self, request: HttpRequest, chosen: Any) -> None:
        count, refusals = holds.give_back(chosen)
        self.message_user(request, _("Given back: %d") % count)
        for refusal in refusals:
            self.message_user(request, refusal, messages.WARNING)


@admin.register(Authenticator)
class AuthenticatorAdmin(admin.ModelAdmin):
    """Only its user adds one. Deleting resets it."""

    list_display = ["user", "created_at", "failures", "locked_until"]
    fields = ["user", "created_at", "failures", "locked_until"]
    list_select_related = ["user"]
    search_fields = ["user__username"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


admin.site.register(Identity, IdentityAdmin)
admin.site.unregister([AccessAttempt, AccessFailureLog, AccessLog, EmailAddress])

# The library has no Chinese. It asks for these words, and so finds them in our catalogue.
apps.get_app_config("axes").verbose_name = _("Sign-ins")
AXES_WORDS = [
    *(_("access attempt"), _("access attempts"), _("access log"), _("access logs")),
    *(_("User Agent"), _("IP Address"), _("HTTP Accept"), _("Path"), _("Attempt Time")),
    *(_("Failed Logins"), _("Logout Time")),
    _("Meta Data"),
]
for record in (AccessAttempt, AccessLog):  # their own titles are English sentences
    record.__str__ = lambda row: row.username or "-"  # type: ignore[method-assign]


@admin.register(AccessAttempt)
class LockoutAdmin(axes_admin.AccessAttemptAdmin):
    """Deleting a row lifts its lockout."""

    actions: list[str] = []  # the library's own clears expiries, which are not in use
    list_display = ["attempt_time", "username", "ip_address", "failures_since_start", "locked"]
    list_filter = ["attempt_time"]
    fields = ["attempt_time", "username", "ip_address", "failures_since_start", "user_agent"]
    fieldsets = None  # type: ignore[assignment]

    @admin.display(description=_("locked out"), boolean=True)
    def locked(self, attempt: AccessAttempt) -> bool:
        return bool(attempt.failures_since_start >= settings.AXES_FAILURE_LIMIT)


@admin.register(AccessLog)
class SignInAdmin(ReadOnlyAdmin, axes_admin.AccessLogAdmin):
    pass

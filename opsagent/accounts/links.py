"""The way back in, for when the provider, the password or the phone is gone."""

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from opsagent.accounts.models import User
from opsagent.accounts.sessions import PASSWORDLESS, open_session


class Tokens(PasswordResetTokenGenerator):
    """One lasts for PASSWORD_RESET_TIMEOUT, or until its user signs in."""

    key_salt = "sign-in link"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        # Django's own drops the microseconds, so a link could be used twice in one second.
        return f"{user.pk} {user.password} {user.last_login} {timestamp}"


def link_for(user: User) -> str:
    query = urlencode({"user": str(user.pk), "token": Tokens().make_token(user)})
    return f"{reverse('sign_in_link')}?{query}"


@never_cache
def follow(request: HttpRequest) -> HttpResponse:
    pk = request.GET.get("user", "")[:20]
    user = User.objects.filter(pk=pk, is_active=True).first() if pk.isdecimal() else None
    if user is None or not Tokens().check_token(user, request.GET.get("token")):
        context = {"advice": _("This link was already used, or has expired.")}
        return render(request, "registration/refused.html", context, status=403)
    if request.method != "POST":  # a chat program's preview must not use it up
        return render(request, "registration/link.html", {"name": user.username})
    open_session(request, user)
    request.session[PASSWORDLESS] = True
    return redirect("admin:index" if user.is_staff else "/")

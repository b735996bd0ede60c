"""What opens a browser's session, and what it must have shown to stay open."""

from typing import Any

from django.conf import settings
from django.contrib import auth
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from opsagent.accounts.models import User

BACKEND = "django.contrib.auth.backends.ModelBackend"  # stored sessions name it
VOUCHED = "vouched"  # by more than a password
PASSWORDLESS = "passwordless"  # the provider or the shell opened it


class PasswordSwitch:
    """A backend that comes before the one which checks passwords, whichever page asks."""

    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> None:
        if not settings.PASSWORDS:
            raise PermissionDenied


def open_session(request: HttpRequest, user: User) -> None:
    """For someone whom a code, the provider or the shell vouches for."""
    auth.login(request, user, BACKEND)
    request.session[VOUCHED] = True


def must_have_authenticator(user: Any) -> bool:
    return settings.ADMINS_NEED_AUTHENTICATOR and (user.is_staff or user.is_superuser)


def falls_short(request: HttpRequest, user: Any) -> bool:
    """True of a session that a password opened, once that password would no longer open it."""
    if must_have_authenticator(user) and not request.session.get(VOUCHED):
        return True
    by_password = settings.OIDC_ISSUER and not request.session.get(PASSWORDLESS)
    return bool(by_password and user.is_authenticated and user.may_have_left())

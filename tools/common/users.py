"""The user model, as the apps below `opsagent` see it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, TypeAlias

from django.contrib.auth import get_user_model
from django.db.models import Q, Value
from django.db.models.functions import Concat
from django.utils import timezone, translation

if TYPE_CHECKING:
    from django.contrib.auth.models import _User  # the stubs' name for AUTH_USER_MODEL

    User: TypeAlias = _User
else:
    User = object


def people_called(name: str) -> list[User]:
    """At most two, among the active. People say "Wang Li" and mean the account wli."""
    name, active = " ".join(name.split()), get_user_model().objects.filter(is_active=True)
    people = active.alias(
        western=Concat("first_name", Value(" "), "last_name"),
        eastern=Concat("last_name", "first_name"),
    )
    fields = ("username", "email", "western", "eastern", "first_name")
    called = Q(*[(f"{field}__iexact", name) for field in fields], _connector=Q.OR)
    return list(active.filter(username=name) or people.filter(called)[:2]) if name else []


@contextmanager
def acting_as(user: User) -> Iterator[None]:
    """Write times and sentences in the user's zone and language."""
    with ExitStack() as changes:  # most often both are in force already
        if user.timezone != timezone.get_current_timezone_name():
            changes.enter_context(timezone.override(user.timezone))
        if user.language and user.language != translation.get_language():
            changes.enter_context(translation.override(user.language))
        yield

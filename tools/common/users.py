"""The user model, as the apps below `opsagent` see it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias

from django.utils import timezone, translation

if TYPE_CHECKING:
    from django.contrib.auth.models import _User  # the stubs' name for AUTH_USER_MODEL

    User: TypeAlias = _User
else:
    User = object


@contextmanager
def acting_as(user: User) -> Iterator[None]:
    """Write times and sentences in the user's zone and language."""
    language = user.language or translation.get_language()
    with timezone.override(user.timezone), translation.override(language):
        yield

"""Who may open a result. Whatever no rule vouches for is closed."""

from collections.abc import Callable
from uuid import UUID

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from tools.common.errors import Refusal
from tools.common.users import User
from tools.results.models import Lineage, Result

OWN = "own"  # rows that no connector guards; the key is their owner's id

# For each kind of input: whether this user may read it today, on the terms that it was read on.
rules: dict[str, Callable[[User, Lineage], bool]] = {OWN: lambda user, own: own.key == str(user.pk)}
# Each says whether a user can have results, and so needs the tools that work on them.
producers: list[Callable[[User], bool]] = []


def open_result(viewer: User, result_id: UUID | str) -> Result:
    try:
        return access_result(viewer, Result.objects.get(pk=result_id))
    except (Result.DoesNotExist, ValidationError):
        raise _not_found() from None


def access_result(viewer: User, result: Result) -> Result:
    """The result, if it is theirs, has not expired, and their rights cover all that it drew on."""
    if result.user_id != viewer.pk:
        raise _not_found()
    if result.expires_at <= timezone.now():
        raise expired()
    allowed = [each.kind in rules and rules[each.kind](viewer, each) for each in result.inputs]
    if not allowed or not all(allowed):
        detail = _("Your rights to this data have changed. Run the query again.")
        raise Refusal("not_permitted", detail, 403)
    return result


def expired() -> Refusal:
    return Refusal("expired", _("This result has expired. Run the query again."), 410)


def _not_found() -> Refusal:
    detail = _("There is no such result, or it has expired. Run the query again.")
    return Refusal("not_found", detail, 404)

from collections.abc import Callable, Iterable

from django.contrib.auth import get_user_model

from conversations.models import Notice
from tools.common.users import User, acting_as


def notify(users: Iterable[User], key: str, text: Callable[[], str], url: str = "") -> None:
    """Tell each user once per `key`. `text` is called in their language and time zone."""
    notices = []
    for user in users:
        with acting_as(user):
            notices.append(Notice(user=user, key=key, text=text(), url=url))
    Notice.objects.bulk_create(notices, ignore_conflicts=True)


def admins() -> Iterable[User]:
    return get_user_model().objects.filter(is_superuser=True, is_active=True)

from collections.abc import Callable, Iterable

from django.contrib.auth import get_user_model

from conversations.models import Notice
from tools.common.users import User, acting_as


def notify(users: Iterable[User], key: str, text: Callable[[], str], url: str = "") -> None:
    """Tell each user once per `key`; again, it only corrects the words.

    `text` is called in their language and time zone.
    """
    notices = {}
    for user in users:
        with acting_as(user):
            notices[user.pk] = Notice(user=user, key=key, text=text(), url=url)
    Notice.objects.bulk_create(
        notices.values(),
        update_conflicts=True,
        unique_fields=["user", "key"],
        update_fields=["text"],
    )


def clear(keys: Iterable[str]) -> None:
    """Dismiss the notices whose cause is gone."""
    Notice.objects.filter(key__in=list(keys)).update(read=True)


def clear_all(prefix: str, but: str = "") -> None:
    Notice.objects.filter(key__startswith=prefix).exclude(key=but).update(read=True)


def admins() -> Iterable[User]:
    return get_user_model().objects.filter(is_superuser=True, is_active=True)

"""The assistants that a user may pick for a chat. Each is a stored profile."""

from functools import lru_cache
from typing import NamedTuple

from django.utils.translation import gettext as _

from conversations.models import Assistant, Session
from tools import revision
from tools.common.errors import Refusal
from tools.common.users import User
from tools.reach import Reach
from tools.results.models import Lineage

INSTRUCTIONS = "assistant"  # as a kind of input to a turn


class Usable(NamedTuple):
    assistant: Assistant
    reach: Reach


def for_user(user_id: int | None, tokens: revision.Tokens | None = None) -> dict[int, Usable]:
    return _for_user(user_id or 0, tokens or revision.current(user_id))


def listed_for(user: User) -> list[Assistant]:
    return [each.assistant for each in for_user(user.pk).values()]


def named(user: User, name: str) -> Assistant:
    mine = listed_for(user)
    if found := next((each for each in mine if each.name.lower() == name.strip().lower()), None):
        return found
    detail = _("You have no assistant of that name. Yours are: %s.")
    raise Refusal("unknown_assistant", detail % (", ".join(map(str, mine)) or "–"))


def of(session: Session, tokens: revision.Tokens | None = None) -> Usable | None:
    """A chat whose assistant is gone does not go on without its limits."""
    if not session.assistant_name:
        return None
    if usable := for_user(session.user_id, tokens).get(session.assistant_id or 0):
        return usable
    detail = _("The assistant “%s” is no longer available to you. Start a new chat.")
    raise Refusal("assistant_unavailable", detail % session.assistant_name, 403)


def within(user: User) -> list[Assistant]:
    """Those of their assistants that reach nothing which this copy of the user does not."""
    mine = for_user(user.pk).values()
    return [assistant for assistant, reach in mine if reach & user.reach == reach]


def may_use(reader: User, told: Lineage) -> bool:
    return int(told.key) in for_user(reader.pk)


@lru_cache(maxsize=1024)
def _for_user(user_id: int, tokens: revision.Tokens) -> dict[int, Usable]:
    theirs = Assistant.objects.filter(enabled=True, groups__user=user_id).distinct()
    return {each.pk: Usable(each, _reach(each)) for each in theirs}


def _reach(assistant: Assistant) -> Reach:
    sources = assistant.sources.values_list("pk", flat=True)
    documents = assistant.documents.values_list("pk", flat=True)
    return Reach(
        None if assistant.all_tools else tuple(assistant.tools),
        None if assistant.all_sources else tuple(sources),
        None if assistant.all_documents else tuple(documents),
    )

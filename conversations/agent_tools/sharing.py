"""Sharing by asking. The card always needs the user's own click, whatever a policy waives."""

from typing import Any

from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.auth.models import Group
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.models import Session
from conversations.sharing import shares
from conversations.sharing.reading import hidden_from
from conversations.sharing.shares import Audience
from tools import Card, Context, Effect, Readers, ToolError
from tools.common.users import people_called
from tools.masking import vault
from tools.registry import Output, built_in
from tools.results.agent_tools import Names
from tools.traits import Approval, Placeholders

THEIR_RIGHTS = (
    "Readers are notified, and see only what their own rights allow. A board reruns with theirs, "
    "so its figures may differ."
)


def _card(context: Context, names: list[str], undo: bool, board: str) -> Card:
    thing, who = _thing(context, board), _audience(context, names)
    if board:
        summary = _("Stop sharing the board “%s”") if undo else _("Share the board “%s”")
        summary %= thing
    else:
        summary = (
            _("Stop sharing this chat") if undo else _("Share this chat, now and as it goes on")
        )
    found = who.names()
    details = [(_("Users"), ", ".join(found["users"])), (_("Groups"), ", ".join(found["groups"]))]
    if not undo:
        seen = _("Only what their own rights allow, and every row of the files that you used in it")
        details.append((_("They see"), seen))
    frozen = {"users": [u.pk for u in who.users], "groups": [g.pk for g in who.groups]}
    details = [pair for pair in details if pair[1]]
    return Card(summary, details, Approval.SELF, frozen=frozen | {"thing": str(thing.pk)})


@built_in(
    effect=Effect.DATABASE,
    title=gettext_lazy("Share"),
    card=_card,
    harmless=True,  # sharing twice is sharing once
    granted=True,
    order=85,
    placeholders=Placeholders.KEEP,
    attended_only=True,
    readers=Readers.ANYONE,
)
def share(context: Context, names: Names, undo: bool = False, board: str = "") -> Output:
    """Let users or groups read this chat, or a board."""
    thing, frozen = _thing(context, board), context.execution.card["frozen"]
    if str(thing.pk) != frozen["thing"]:
        raise ToolError("changed", "That name now means another board. Propose it again.")
    who = Audience(
        list(get_user_model().objects.filter(pk__in=frozen["users"])),
        list(Group.objects.filter(pk__in=frozen["groups"])),
    )
    add, remove = (Audience(), who) if undo else (who, Audience())
    now = shares.share(context.user, thing, add, remove)
    link = settings.PUBLIC_URL + thing.get_absolute_url()
    told = {"shared_with": now.names(), "link": link, "note": THEIR_RIGHTS}
    if not board and (hidden := hidden_from(add.users, thing)):
        told["tell_the_user"] = [
            f"{reader.get_username()} lacks the rights to see {count} of this chat's {total} turns."
            for reader, (count, total) in hidden.items()
        ]
    # Only a source becomes a link in the answer.
    return Output(told, references=[{"url": link, "title": _("Shared link"), "content": ""}])


def _thing(context: Context, board: str) -> Any:
    if board:
        return shares.finders["board"](context.user, board)
    return Session.objects.get(pk=context.execution.thread, user=context.user)


def _audience(context: Context, names: list[str]) -> Audience:
    who = Audience()
    if not 0 < len(names) <= shares.MAX_NAMES:
        raise ToolError("invalid_arguments", "Ask the user with whom to share it.")
    for given in names:
        name = vault.resolve(context.user, given).strip().removeprefix("@")
        users = people_called(name)
        groups = list(Group.objects.filter(name__iexact=name)[:2])
        if not name or len(users) + len(groups) != 1:
            detail = f"{given} is not exactly one user or group. Ask the user for the account name."
            raise ToolError("unknown_reader", f"{detail} The Share button lists them.")
        who.users.extend(users)
        who.groups.extend(groups)
    return who

"""The Share dialog, the list of what others have shared, and a shared chat's turns."""

from collections.abc import Callable, Iterable
from typing import Any
from uuid import UUID

from django.contrib.auth import get_user_model
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import Group
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from conversations.models import Session
from conversations.sharing import shares, showing
from conversations.sharing.reading import Reading, hidden_from
from conversations.sharing.shares import Audience
from conversations.surfaces.page.parts import Json, part
from tools.common.rest import user_of
from tools.common.users import User
from tools.common.values import storable

SUGGESTIONS = 6
LISTED_AT_ONCE = 20

# Each gives the other things that are shared with a user, as `title`, `url`, `owner` and `icon`.
listers: list[Callable[[User], Iterable[Json]]] = []


def dialog_for(request: HttpRequest, thing: Any) -> Json:
    """The context of chat/share.html, for its owner."""
    audience = Audience.of(thing)
    context = {
        "users": [{"user": user} for user in audience.users],
        "groups": audience.groups,
        "link": request.build_absolute_uri(thing.get_absolute_url()),
    }
    if "search" not in request.GET:
        return context
    typed = storable(request.GET["search"]).strip()[:150]
    fields = ("username", "first_name", "last_name")
    called = Q(*[(f"{field}__icontains", typed) for field in fields], _connector=Q.OR)
    users = get_user_model().objects.filter(called, is_active=True).order_by("username")
    users = users.exclude(pk__in=[thing.user_id, *(user.pk for user in audience.users)])
    groups = Group.objects.filter(name__icontains=typed).order_by("name")
    groups = groups.exclude(pk__in=[group.pk for group in audience.groups])
    return {"offered": Audience(list(users[:SUGGESTIONS]), list(groups[:SUGGESTIONS]))}


@part("chat/share.html")
def dialog(request: HttpRequest, user: User, session_id: UUID) -> Json:
    """It says how much each person sees, or the owner would learn that only from them."""
    session = get_object_or_404(Session, pk=session_id, user=user)
    context = dialog_for(request, session)
    rows = context.get("users", [])
    hidden = hidden_from([row["user"] for row in rows], session)
    for row in rows:
        row["withheld"], row["total"] = hidden.get(row["user"], (0, 0))
    return context


@login_required
@never_cache
def shared_with_me(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    chats = shares.shared_with(Session, user).order_by("-last_active_at")
    page = Paginator(chats, LISTED_AT_ONCE).get_page(request.GET.get("page"))
    items = [item for lister in listers for item in lister(user) if page.number == 1]
    items += [
        {
            "title": showing.title_for(Reading(user, chat)),
            "url": chat.get_absolute_url(),
            "owner": chat.username,
            "icon": "logo",
            "at": chat.last_active_at,
        }
        for chat in page
    ]
    return render(request, "chat/shared_with_me.html", {"page": page, "items": items})


@part("chat/shared_state.html")
def state(request: HttpRequest, user: User, session_id: UUID) -> Json:
    """A shared chat's page asks for this now and then."""
    session = get_object_or_404(shares.shared_with(Session, user), pk=session_id)
    return _state(Reading(user, session))


def turns_before(reader: User, session: Session, number: int, count: int) -> Json:
    """The latest that the reader may see. One line stands for all that are withheld."""
    reading = showing.read(reader, session)
    wanted = [turn.pk for turn in reading.turns if turn.number < number][-count:]
    turns = list(session.turns.filter(pk__in=wanted).order_by("number"))
    shown = [turn for turn in showing.turns_for(reader, session, turns) if not turn["withheld"]]
    return _state(reading) | {"session": session, "turns": shown}


def _state(reading: Reading) -> Json:
    changed = max((turn.changed_at for turn in reading.turns), default=None)
    return {"reading": reading, "changed": changed}

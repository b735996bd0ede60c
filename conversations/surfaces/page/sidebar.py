"""The list of a user's chats, and what waits for them."""

from itertools import groupby

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.models import Session, Turn
from conversations.surfaces.page.parts import Json, number_in
from tools.common.users import User
from tools.common.values import storable
from tools.executor import decisions
from tools.models import Execution, Status
from tools.registry import Approval

PAGE_SIZE = 50


def sidebar_for(request: HttpRequest, user: User) -> Json:
    search, archived = storable(request.GET.get("search", "")).strip(), request.GET.get("archived")
    limit = number_in(request, "limit") or PAGE_SIZE
    own = Session.objects.filter(user=user, turn_count__gt=0).defer("summary", "ledger")
    if search:  # archived chats too: they are the ones that people have to look for
        said = Q(question__icontains=search) | Q(answer__icontains=search)
        turns = Turn.objects.filter(said, session=OuterRef("pk"))
        wanted = own.filter(Q(title__icontains=search) | Exists(turns))
    else:
        wanted = own.filter(archived=bool(archived))
    sessions = list(wanted.order_by("-last_active_at")[: limit + 1])
    return {
        "user": user,
        "here": request.GET.get("here", request.path),
        "search": search,
        "archived": archived,
        "groups": [(age, list(group)) for age, group in groupby(sessions[:limit], _age)],
        "more": len(sessions) > limit and limit + PAGE_SIZE,
        "has_archived": own.filter(archived=True).exists(),
        "waiting": waiting_for(user).count(),
    }


def waiting_for(user: User) -> QuerySet[Execution]:
    """What this user can approve or settle now."""
    awaiting = Q(status=Status.AWAITING_APPROVAL, approval_expires_at__gt=timezone.now())
    theirs_to_approve = awaiting & ~Q(user=user, approval=Approval.SECOND)
    unknown = Execution.objects.filter(status=Status.UNKNOWN, user=user)
    # A batch stands for its rows.
    to_settle = Q(status=Status.UNKNOWN, user=user) | Q(pk__in=unknown.values("parent"))
    wanted = theirs_to_approve | to_settle
    return decisions.visible_to(user).filter(wanted, parent=None, duplicate_of=None)


def _age(session: Session) -> str:
    days = (timezone.localdate() - timezone.localdate(session.last_active_at)).days
    if days < 2:
        return _("Yesterday") if days == 1 else _("Today")
    return _("Past week") if days <= 7 else _("Earlier")

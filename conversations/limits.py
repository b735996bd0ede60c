"""What one user may ask for."""

from datetime import datetime, timedelta
from typing import Any, Protocol
from uuid import UUID

from django.conf import settings
from django.db.models import IntegerField, Subquery, Sum, Value
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.endpoints import budgets
from conversations.models import BY_A_PERSON, ModelCall, Turn
from tools import revision
from tools.common.errors import Refusal
from tools.common.statements import counted
from tools.common.users import User

MAX_QUESTION_LENGTH = 20_000


class Standing(Protocol):
    asked: int
    used_today: int | None
    configuration_token: UUID | None
    user_token: UUID | None


def check_question(text: str) -> None:
    if not text:
        raise Refusal("empty_question", _("Type a question first."))
    if len(text) > MAX_QUESTION_LENGTH:
        detail = _("The question is over %(limit)d characters long. Shorten it and send it again.")
        raise Refusal("question_too_long", detail % {"limit": MAX_QUESTION_LENGTH})


def periods(user: User) -> tuple[datetime, datetime | None]:
    """Since when their questions count, and their tokens, unless those need no sum now."""
    today = None if budgets.had_plenty(user) else budgets.TODAY.period(user)[0]
    return timezone.now() - timedelta(minutes=1), today


def as_columns(user_id: int, since: datetime, today: datetime | None) -> dict[str, Any]:
    """A Standing, for a query that is made anyway."""
    asked = Turn.objects.filter(user=user_id, created_at__gte=since, origin__in=BY_A_PERSON)
    configuration, own = revision.as_columns(user_id)
    used: Any = Cast(Value(None), IntegerField())
    if today:
        calls = ModelCall.objects.filter(user=user_id, created_at__gte=today).values("user")
        used = Coalesce(Subquery(calls.annotate(n=Sum(budgets.TOKENS)).values("n")), 0)
    return {
        "asked": Subquery(counted(asked)),
        "used_today": used,
        "configuration_token": configuration,
        "user_token": own,
    }


def check(
    user: User, standing: Standing, *, by_a_person: bool, asks_model: bool
) -> revision.Tokens:
    """Their rate and budgets. With no query, unless they have a limit besides tokens a day."""
    if by_a_person and (limit := settings.TURNS_PER_MINUTE) and standing.asked >= limit:
        detail = _("You can ask %(limit)d questions a minute. Wait a moment and ask again.")
        raise Refusal("rate_limited", detail % {"limit": limit}, 429)
    tokens = revision.Tokens(standing.configuration_token, standing.user_token)
    if asks_model:
        budgets.check(user, tokens, standing.used_today)
    return tokens

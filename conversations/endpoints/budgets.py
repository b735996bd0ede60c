"""How much of the models a user may use.

Each of the four limits is settled by itself: the user's own, else the most generous among their
groups that set it, else the default. Every shared budget of their groups holds besides.
"""

import time
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.models import Group
from django.db.models import F, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.endpoints.models import Budget
from conversations.models import ModelCall
from tools import revision
from tools.common.errors import Refusal
from tools.common.users import User

# The longer period first: a refusal names the limit that lasts longest.
KINDS = ("monthly_cost", "monthly_tokens", "daily_cost", "daily_tokens")
TOKENS = F("input_tokens") + F("output_tokens")
# A call counts only once it has ended, so a sum always lags. Far from the limit it may lag as long
# again, which spares a busy account the sum of its whole day for each question.
PLENTY_TOKENS, PLENTY_SECONDS = 1_000_000, 30

Terms = tuple[revision.Tokens | None, Decimal | int]  # the revision, and the limit
_plenty: dict[int, tuple[Terms, float]] = {}  # by user: on what terms, and until when


class Limit(NamedTuple):
    kind: str  # one of KINDS
    most: Decimal | int
    budget: Budget | None = None  # None: the default

    @property
    def shared_by(self) -> Group | None:
        return self.budget.group if self.budget and self.budget.shared else None

    @property
    def label(self) -> str:
        return str(Budget._meta.get_field(self.kind).verbose_name)  # type: ignore[union-attr]

    @property
    def in_money(self) -> bool:
        return self.kind.endswith("cost")

    def period(self, user: User | None) -> tuple[datetime, datetime]:
        """A group's days are the installation's, and a user's are their own."""
        own = user and (user.own_timezone or user.timezone)
        zone = own if own and not self.shared_by else settings.TIME_ZONE
        now = timezone.localtime(timezone=ZoneInfo(zone))
        start = now.replace(hour=0, minute=0, second=0, microsecond=0)
        if self.kind.startswith("daily"):
            return start, start + timedelta(days=1)
        return start.replace(day=1), (start.replace(day=28) + timedelta(days=4)).replace(day=1)

    def calls(self, user: User | None) -> QuerySet[ModelCall]:
        whose = Q(user__groups=self.shared_by) if self.shared_by else Q(user=user)
        return ModelCall.objects.filter(whose, created_at__gte=self.period(user)[0])

    def used(self, user: User | None) -> Decimal | int:
        return self.calls(user).aggregate(n=Sum("cost" if self.in_money else TOKENS))["n"] or 0


TODAY = Limit("daily_tokens", 0)


def limits_of(user: User, tokens: revision.Tokens | None = None) -> list[Limit]:
    limits = _limits(user.pk, tokens or revision.current(user.pk))
    if settings.DAILY_TOKENS and not any(map(_is_own_daily_tokens, limits)):
        return [*limits, TODAY._replace(most=settings.DAILY_TOKENS)]
    return limits


def check(user: User, tokens: revision.Tokens | None = None, used_today: int | None = None) -> None:
    """`tokens` and `used_today` are for a caller that has read them already."""
    for limit in limits_of(user, tokens):
        is_daily = _is_own_daily_tokens(limit)
        if is_daily and tokens and had_plenty(user) == (tokens, limit.most):
            continue
        used = used_today if is_daily and used_today is not None else limit.used(user)
        if used >= limit.most:
            raise Refusal("rate_limited", _refusal(limit, user), 429)
        if is_daily and limit.most - used >= PLENTY_TOKENS:
            _plenty[user.pk] = (tokens, limit.most), time.monotonic() + PLENTY_SECONDS


def had_plenty(user: User) -> Terms | None:
    """The terms on which they have just been found far from their tokens a day, if any."""
    terms, until = _plenty.get(user.pk, (None, 0))
    return terms if time.monotonic() < until else None


def renewal(user: User) -> datetime | None:
    """When a user who has used up an allowance may use the model again."""
    spent = [limit for limit in limits_of(user) if limit.used(user) >= limit.most]
    will_renew = spent and all(limit.most for limit in spent)
    return max(limit.period(user)[1] for limit in spent) if will_renew else None


def _is_own_daily_tokens(limit: Limit) -> bool:
    return limit.kind == TODAY.kind and not limit.shared_by


def _refusal(limit: Limit, user: User) -> str:
    if not limit.most:
        said = _("You have no allowance of the model. Ask an admin for one.")
    elif limit.shared_by:
        said = _("The group %(group)s has used its allowance of the model. It renews at %(time)s.")
    elif limit.kind.startswith("daily"):
        said = _("You have used today's allowance of the model. It renews at midnight.")
    else:
        said = _("You have used this month's allowance of the model. It renews at %(time)s.")
    renewal = limit.period(user)[1].astimezone(ZoneInfo(user.timezone))
    said %= {"group": limit.shared_by, "time": f"{renewal:%Y-%m-%d %H:%M}"}
    return " ".join([said, _("Boards and saved queries still work.")])


@lru_cache(maxsize=1024)
def _limits(user_id: int, tokens: revision.Tokens) -> list[Limit]:
    theirs = Budget.objects.filter(Q(user=user_id) | Q(group__user=user_id))
    budgets, limits = list(theirs.select_related("user", "group")), []
    for kind in KINDS:
        stated = [Limit(kind, n, b) for b in budgets if (n := getattr(b, kind)) is not None]
        own = [limit for limit in stated if limit.budget and limit.budget.user_id]
        for_each = own or [limit for limit in stated if not limit.shared_by]
        limits += sorted(for_each, key=lambda limit: limit.most)[-1:]
        limits += [limit for limit in stated if limit.shared_by]
    return limits

"""Keeping back what was withdrawn after the backup, and on request all that may have been."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.contrib.sessions.models import Session as SignIn
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import notices
from conversations.sharing.shares import Audience
from opsagent.accounts import holds
from opsagent.accounts.models import Hold, Token, User
from opsagent.safekeeping.successor import CONFIGURATION, SHAREABLE, Comparison
from scheduling import actions, alerts
from scheduling.handovers import offers
from scheduling.models import Handover, Schedule

IsHeld = Callable[..., bool]


@transaction.atomic
def hold_all(since: Comparison, *, in_doubt: bool) -> Counter[str]:
    """Gives the number of holds of each kind."""

    def is_held(*subject: Any) -> bool:
        is_certain = since.stands(*subject) and not since.recorded_at
        return not is_certain if in_doubt else since.changed(*subject)

    SignIn.objects.all().delete()
    held_owners = _hold_accounts(since, is_held, everyone=in_doubt and is_held(*CONFIGURATION))
    for token in Token.objects.select_related("user"):
        if is_held("token", token.digest):
            holds.token(token, since.changed("token", token.digest))
    _hold_shares(since, is_held)
    for offer in Handover.objects.filter(state=Handover.State.OFFERED):
        if is_held("offer", offer.pk):
            offers.lapse(offer)
    to_come = Schedule.objects.filter(Q(enabled=True) | Q(paused_until__isnull=False))
    for schedule in to_come.exclude(actions.FINISHED).exclude(user=None):
        if schedule.user_id in held_owners or is_held("schedule", schedule.pk):
            holds.schedule(schedule, since.changed("schedule", schedule.pk))
    for alert in Schedule.objects.filter(alert=Schedule.Alert.NEW_ROWS):
        if not since.stands("alert", alert.pk):
            alerts.doubt_memory(alert)
    return Counter(Hold.objects.values_list("kind", flat=True))


def tell_admins(since: Comparison, made_at: datetime) -> None:
    """Of what may have come back unheld. Whoever restores may be no admin, or be a script."""
    if not since.may_miss_withdrawals:
        return
    known_until = made_at if since.changed(*CONFIGURATION) else since.recorded_at or made_at

    def text() -> str:
        words = _(
            "A backup was restored. Accounts, tokens, rights and shares that were withdrawn after "
            "%s may work again. Withdraw them again."
        )
        return words % f"{timezone.localtime(known_until):%Y-%m-%d %H:%M %Z}"

    superusers = User.objects.filter(is_superuser=True)  # those who are held, too
    notices.notify(superusers, f"restored {timezone.now()}", text, "/admin/")


def _hold_accounts(since: Comparison, is_held: IsHeld, *, everyone: bool) -> set[int]:
    """Every right works through an account, so this holds them all."""
    held = set()
    for user in User.objects.filter(is_active=True):
        if everyone or is_held("account", user.pk):
            holds.account(user, since.changed("account", user.pk))
            held.add(user.pk)
    return held


def _hold_shares(since: Comparison, is_held: IsHeld) -> None:
    is_shared = Q(readers__isnull=False) | Q(reader_groups__isnull=False)
    for model in SHAREABLE:
        shared = model.objects.filter(is_shared).exclude(user=None)
        for thing in model.objects.filter(pk__in=shared.values("pk")):
            doubted = _readers_for_whom(is_held, thing)
            if doubted.users or doubted.groups:
                changed = _readers_for_whom(since.changed, thing)
                holds.readers(thing, doubted, changed=bool(changed.users or changed.groups))


def _readers_for_whom(is_true: IsHeld, thing: Any) -> Audience:
    label, all_of = thing._meta.label, Audience.of(thing)
    return Audience(
        [user for user in all_of.users if is_true(f"{label} readers", thing.pk, user.pk)],
        [each for each in all_of.groups if is_true(f"{label} reader_groups", thing.pk, each.pk)],
    )

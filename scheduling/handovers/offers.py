"""What people do with a handover. Chat, REST, the page and admin all come here."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib.auth import get_user_model
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import notices
from conversations.sharing.shares import Audience, dismiss_notice, share
from scheduling import actions, presenting, wording
from scheduling.boards.models import Board
from scheduling.handovers.transfer import (
    Item,
    Transfer,
    as_it_is,
    board_in,
    digest_of,
    is_paused_for_its_owner,
    schedules_in,
)
from scheduling.models import Handover, Schedule
from scheduling.rules import LATEST_YEAR
from tools.common.errors import Problem, Refusal
from tools.common.users import User, people_called
from tools.delivery.parts import blanked
from tools.masking import vault

State = Handover.State
ON_LOAN = Q(lent__isnull=False)


def involving(user: User) -> QuerySet[Handover]:
    theirs = Handover.objects.filter(Q(giver=user) | Q(receiver=user))
    return theirs.select_related("schedule", "board")


def given_away(user: User) -> QuerySet[Handover]:
    """What has left their lists, for good or on loan."""
    given = involving(user).filter(giver=user, state=State.ACCEPTED)
    return given.exclude(schedule__user=user).exclude(board__user=user)


def colleague_named(name: str) -> User:
    if len(found := people_called(name)) == 1:
        return found[0]
    detail = _("No one colleague is called “%s”. Give the name that they sign in with.")
    raise Refusal("unknown_user", detail % name)


def all_of(owner: User) -> list[Item]:
    schedules = actions.owned_by(owner).exclude(actions.FINISHED)
    return without_repeats([*Board.objects.filter(user=owner), *schedules])


def without_repeats(items: Iterable[Item]) -> list[Item]:
    """A schedule whose board is among them goes with that board."""
    items = list(dict.fromkeys(items))
    return [each for each in items if isinstance(each, Board) or each.board not in items]


def end_of_loan(lender: User, until: datetime | None) -> datetime | None:
    """A date or a time without a zone is the lender's own. Raises Refusal."""
    until = until and until.replace(tzinfo=until.tzinfo or ZoneInfo(lender.timezone))
    if until and (until.year > LATEST_YEAR or until <= timezone.now()):
        raise Refusal("invalid", _("It can only go back at a time that is still to come."))
    return until


def going_back(lender: object, until: datetime, viewer: User) -> tuple[str, str]:
    return _("Goes back to %s") % lender, end_in_words(until, viewer)


def end_in_words(until: datetime, viewer: User) -> str:
    """It stands beside the schedule's own times, which may be in another zone."""
    return f"{wording.moment(until, viewer.timezone)} ({viewer.timezone})"


def loans_of(item: Item) -> QuerySet[Handover]:
    boards = [item] if isinstance(item, Board) else []
    of_it = Q(schedule__in=schedules_in(item)) | Q(board__in=boards)
    return Handover.objects.filter(of_it, ON_LOAN)


def check(item: Item, receiver: User) -> None:
    """Raise Refusal unless it would work for them. Call this outside a transaction."""
    if receiver.pk == item.user_id:
        raise Refusal("invalid", _("It is theirs already."))
    Transfer(item, receiver).discard()


@transaction.atomic
def offer(item: Item, receiver: User, by: User, until: datetime | None = None) -> Handover:
    """After `check`. It replaces any other offer of the same thing."""
    giver_id, item = item.user_id, _locked(item)
    if item.user_id != giver_id:
        raise _no_longer_open()
    earlier = item.handovers.filter(state=State.OFFERED, until=until).first()
    if earlier and (earlier.receiver_id, earlier.giver_id) == (receiver.pk, giver_id):
        return earlier
    withdraw_offers_of(item)
    made = item.handovers.create(
        name=blanked(item.name),
        giver=item.user,
        giver_name=item.user.get_username() if item.user else "",
        receiver=receiver,
        receiver_name=receiver.get_username(),
        offered_by=by.get_username(),
        digest=digest_of(item),
        until=until,
    )

    def text() -> str:
        words = _("%(user)s asks you to take over “%(name)s”.")
        return words % {"user": made.offered_by, "name": made.name}

    notices.notify([receiver], _offer_notice(made), text, made.get_absolute_url())
    return made


def accept(handover: Handover, receiver: User) -> None:
    """Call this outside a transaction. Accepting again changes nothing."""
    if handover.state == State.ACCEPTED:
        return
    if not (handover.is_open and (item := handover.item)):
        raise _no_longer_open()
    try:
        transfer = Transfer(item, receiver)
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{refusal} ({refusal.__cause__})", refusal.status) from None
    try:
        carry_out(handover, transfer)
    except Problem:
        transfer.discard()
        if handover.state != State.ACCEPTED:  # by their other click
            raise


def carry_out(handover: Handover, transfer: Transfer) -> None:
    with transaction.atomic():
        digest = digest_of(item := _locked(transfer.item))
        handover.refresh_from_db()
        if not handover.is_open:
            raise _no_longer_open()
        if digest == handover.digest == transfer.digest:
            before = as_it_is(item)
            transfer.complete()
            _end_loans_by(transfer.receiver, item)
            if handover.until:
                lent, audience = _locked(item), _kept_as_reader(handover)
                if isinstance(lent, Board) and audience.users:
                    share(transfer.receiver, lent, add=audience, remove=Audience())
                    dismiss_notice(audience.users[0], lent)
                handover.lent = before | {"digest": digest_of(lent)}
            _end(handover, State.ACCEPTED)
            for each in {item, *schedules_in(item)}:
                withdraw_offers_of(each)
            return
        Handover.objects.filter(pk=handover.pk).update(digest=digest)
    detail = _("It has been changed since it was offered. Read it again, then decide.")
    raise Refusal("offer_changed", detail, 409)


def _kept_as_reader(handover: Handover) -> Audience:
    """The lender of a board. That of a schedule alone keeps their own."""
    lends_board = handover.until and handover.board_id
    return Audience([handover.giver] if lends_board and handover.giver else [])


def _end_loans_by(lender: User, item: Item) -> None:
    """It is theirs again, so those who had it from them can no longer expect it back."""
    if first := loans_of(item).filter(giver=lender).last():
        ended = loans_of(item).filter(pk__gte=first.pk)
        notices.clear(map(_ending_notice, ended))
        ended.update(lent=None)


def lapse(handover: Handover) -> None:
    with suppress(Refusal):  # it was decided meanwhile
        close(handover, State.WITHDRAWN)


@transaction.atomic
def close(handover: Handover, state: State) -> None:
    """Decline it or withdraw it. To withdraw a loan is to have it end now."""
    if item := handover.item:
        _locked(item)
    handover.refresh_from_db()
    if handover.state == State.OFFERED:
        _end(handover, state)
    elif state == State.WITHDRAWN and handover.lent:
        Handover.objects.filter(pk=handover.pk).update(until=timezone.now())
    elif handover.state != state:
        raise _no_longer_open()


def withdraw_offers_of(instance: Item, **_signal: Any) -> None:
    for handover in instance.handovers.filter(state=State.OFFERED):
        _end(handover, State.WITHDRAWN)


def details_for(viewer: User, handover: Handover) -> presenting.Details:
    """What it will do. Once the offer has ended, that is no longer both people's to read."""
    if not (handover.is_open and (item := handover.item)):
        return []
    details = presenting.board_contents(item) if isinstance(item, Board) else []
    for schedule in schedules_in(item):
        if schedule != item:
            details.append((_("Schedule"), schedule.name))
        details += presenting.timing(schedule, schedule.next_runs)
        details += presenting.contents(schedule, with_board=schedule == item)
        if not (schedule.enabled or schedule.paused_until or is_paused_for_its_owner(schedule)):
            details.append((_("Paused"), _("It stays so until you resume it.")))
    if isinstance(item, Board):
        audiences = Audience.of(item), _kept_as_reader(handover)
        if readers := ", ".join(filter(None, map(Audience.in_words, audiences))):
            details.append((_("Shared with"), readers))
    for loan in [*loans_of(item).exclude(giver=handover.receiver_id), handover]:
        details += [going_back(loan.giver_name, loan.until, viewer)] if loan.until else []
    if isinstance(item, Schedule) and item.board:
        details.append((_("Note"), _("A copy of the board goes with it.")))
    return vault.reveal(details, owner_id=handover.giver_id, viewer=viewer)


def _locked(item: Item) -> Item:
    """Afresh. The board first, then its schedules."""
    boards = Board.objects.select_for_update(no_key=True)
    board = (wanted := board_in(item)) and boards.filter(pk=wanted.pk).first()
    schedules = [actions.lock(each.pk) for each in schedules_in(item)]
    if locked := schedules[0] if isinstance(item, Schedule) else board:
        return locked
    raise _no_longer_open()


def _end(handover: Handover, state: State) -> None:
    handover.state, handover.ended_at = state, timezone.now()
    handover.save(update_fields=["state", "ended_at", "lent"])
    notices.clear([_offer_notice(handover)])

    def text() -> str:
        accepted = _("%(user)s has taken over “%(name)s”.")
        words = (
            accepted if state == State.ACCEPTED else _("%(user)s declined to take over “%(name)s”.")
        )
        return words % {"user": handover.receiver_name, "name": handover.name}

    if state != State.WITHDRAWN:
        concerned = Q(pk=handover.giver_id) | Q(username=handover.offered_by)
        people = get_user_model().objects.filter(concerned, is_active=True)
        notices.notify(people, _ending_notice(handover), text)


def _offer_notice(handover: Handover) -> str:
    return f"handover {handover.pk} offered"


def _ending_notice(handover: Handover) -> str:
    return f"handover {handover.pk} ended"


def _no_longer_open() -> Refusal:
    return Refusal("not_offered", _("This offer is no longer open."), 409)

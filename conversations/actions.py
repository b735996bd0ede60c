"""What can be done to a conversation. Socket, REST, commands and schedules all come here."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, TypeVar
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Exists, F, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import assistants, limits, pasting
from conversations.models import (
    BY_A_PERSON,
    UNFINISHED,
    Assistant,
    Origin,
    Session,
    Turn,
    TurnStatus,
)
from conversations.sharing import lending
from conversations.turns import queue
from conversations.turns.dispatcher import dispatcher
from conversations.turns.transcript import Transcript
from tools.common import statements
from tools.common.errors import Refusal, ToolError
from tools.common.users import User
from tools.common.values import storable
from tools.executor import decisions
from tools.models import Execution, Status
from tools.shapes import Plan
from tools.toolbox import toolbox_for
from tools.traits import Approval

Found = TypeVar("Found", bound=Session)

TITLE_LENGTH = 60
ONE_MORE = F("turn_count") + 1

retrying = Signal()  # with `turn`, in the transaction; a receiver may raise Refusal


def start_session(
    user: User, title: str = "", assistant: Assistant | None = None, **fields: Any
) -> Session:
    fields |= {"assistant": assistant, "assistant_name": assistant.name if assistant else ""}
    return Session.objects.create(user=user, username=user.get_username(), title=title, **fields)


def change_session(session: Session, **fields: Any) -> None:
    """Only the fields given: a turn may be changing the others."""
    Session.objects.filter(pk=session.pk).update(**fields)
    session.refresh_from_db()


@transaction.atomic
def ask(
    user: User,
    session_id: UUID,
    text: str,
    client_id: str = "",
    *,
    origin: Origin = Origin.CHAT,
    planned_call: Plan | None = None,
    as_of: datetime | None = None,
    withdraws_cards: bool = True,
) -> Turn:
    """Store a question and have it answered. The same `client_id` gives the same turn."""
    text, client_id = storable(text).strip(), storable(client_id) or uuid4().hex
    if not (lists := pasting.lists_in(text) if origin == Origin.CHAT else []):
        limits.check_question(text)
    by_a_person = origin in BY_A_PERSON
    changes = {"turn_count": ONE_MORE, "last_active_at": timezone.now(), "archived": False}
    changes |= {"listed": True} if by_a_person else {}
    statements.update(Session, Q(pk=session_id, user=user.pk), **changes)  # which locks it
    found = _with_standing(session_id, user.pk, client_id, *limits.periods(user))
    session = _usable(found, user, origin)
    relevant = list(_same_or_open(session_id, client_id)) if session.has_same_or_open else []
    if repeated := next((turn for turn in relevant if turn.client_id == client_id), None):
        transaction.set_rollback(True)
        return repeated
    tokens = limits.check(user, session, by_a_person=by_a_person, asks_model=not planned_call)
    if lists:
        limits.check_question(text := pasting.lift(user, session, text, lists))
    if not session.title:
        session.title = " ".join(text.split())[:TITLE_LENGTH]
        statements.update(Session, Q(pk=session_id), title=session.title)

    turn = Turn(
        session=session,
        user=user,
        number=session.turn_count,
        client_id=client_id,
        trace_id=uuid4().hex,
        question=text,
        planned_call=planned_call,
        origin=origin,
        as_of=as_of,
        zone=user.timezone if as_of else "",
    )
    turn.entered_under = tokens
    if by_a_person and withdraws_cards:
        for earlier in relevant:
            _withdraw_cards(user, earlier)
    queue.enter(turn, session_is_idle=all(earlier.status == "completed" for earlier in relevant))
    return turn


@statements.compiled
def _with_standing(
    session_id: UUID, user_id: int, client_id: str, since: datetime, today: datetime | None
) -> QuerySet[Any, Any]:
    """The session, with all else that decides whether a question may enter."""
    return Session.objects.filter(pk=session_id, user=user_id).annotate(
        has_same_or_open=Exists(_same_or_open(session_id, client_id)),
        **limits.as_columns(user_id, since, today),
    )


def _same_or_open(session_id: UUID, client_id: str) -> QuerySet[Turn]:
    return Turn.objects.filter(Q(client_id=client_id) | Q(closed=False), session=session_id)


@transaction.atomic
def stop(turn: Turn) -> None:
    if _halt(turn):
        decisions.cancel_scope(turn.pk, ToolError("cancelled", "The user stopped this call."))
        _end_unless_driven(turn)
        stop_children(session__delegated_by__scope=turn.pk)


def stop_children(**whose: Any) -> None:
    for child in Turn.objects.filter(closed=False, **whose):
        stop(child)


def stop_all(user: User, session_id: UUID, only: UUID | None = None) -> None:
    unfinished = Turn.objects.filter(user=user, session=session_id, status__in=UNFINISHED)
    # Latest first, or stopping one turn would start the next.
    for turn in unfinished.filter(Q(pk=only) if only else Q()).order_by("-number"):
        stop(turn)


@transaction.atomic
def retry(user: User, turn: Turn) -> None:
    """Resume a failed or stopped turn from its rows: what was done is not done again."""
    retrying.send(Turn, turn=turn)  # first, as a schedule is locked before its session
    lock_session(user, turn.session_id)
    [standing] = _with_standing(turn.session_id, user.pk, turn.client_id, *limits.periods(user))
    limits.check(user, standing, by_a_person=True, asks_model=not turn.planned_call)
    reopened = queue.move(
        turn,
        Q(status__in=[TurnStatus.FAILED, TurnStatus.STOPPED]),
        status=TurnStatus.QUEUED,
        closed=False,
        stop_requested=False,
        takeovers=0,
        retries=F("retries") + 1,
        error=None,
        total_ms=None,
    )
    if not reopened:
        raise Refusal("not_retryable", _("Only a failed or stopped answer can be retried."), 409)
    turn.refresh_from_db()
    queue.announce(turn)
    dispatcher.wake(turn)


def rate(turn: Turn, rating: int | None, comment: str) -> None:
    if (turn.rating, turn.comment) != (rating, comment):
        turn.rating, turn.comment, turn.reviewed_by = rating, comment, ""
        turn.save(update_fields=["rating", "comment", "reviewed_by"])


def lock_session(user: User, session_id: UUID) -> Session:
    """Until the commit, no other turn enters the session's queue."""
    locked = Session.objects.select_for_update(no_key=True).filter(pk=session_id, user=user)
    return _usable(locked, user, Origin.CHAT)


def _usable(found: Iterable[Found], user: User, origin: Origin) -> Found:
    if not (session := next(iter(found), None)):
        raise Refusal("not_found", _("This conversation does not exist."), 404)
    if session.delegated_by_id and origin != Origin.DELEGATION:
        detail = _("This is a delegated task. Go on in the chat that it came from.")
        raise Refusal("delegated", detail, 409)
    assistants.of(session)
    lending.check_open(user, session)
    return session


def _withdraw_cards(user: User, turn: Turn) -> None:
    """A new question replaces the cards that were waiting for the asker's own click."""
    if not turn.attended or turn.is_finished:
        return
    tools = toolbox_for(user.pk).tools
    lasting = [name for name, tool in tools.items() if tool.card_outlives_question]
    cards = Execution.objects.filter(
        scope=turn.pk, status=Status.AWAITING_APPROVAL, approval=Approval.SELF
    ).exclude(tool__in=lasting)
    reason = ToolError("withdrawn", "Not done: the user asked something else instead of approving.")
    withdrawn = [card for card in cards if decisions.withdraw(card, reason)]
    if withdrawn and _halt(turn):
        _end_unless_driven(turn)


def _halt(turn: Turn) -> bool:
    """From here on no driver can write to the turn, except to end it."""
    return queue.move(turn, Q(status__in=UNFINISHED), stop_requested=True)


def _end_unless_driven(turn: Turn) -> None:
    turn.refresh_from_db()
    if turn.status == TurnStatus.RUNNING:
        dispatcher.interrupt(turn.pk)
    else:
        Transcript.load(turn).end(TurnStatus.STOPPED)

"""The finished turns that this process has lately read or driven, as the model sees them.

Each would otherwise be loaded, and read by the gate, again for each of the next ten questions.
Only turns that can no longer change are kept, so nothing here is ever out of date.
"""

import threading
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from cachetools import TTLCache
from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from conversations.agent import history
from conversations.agent.history import PastTurn
from conversations.agent.profile import Profile
from conversations.audit import gate
from conversations.models import Origin, Turn, TurnStatus
from conversations.turns.transcript import Transcript
from tools.common.statements import compiled
from tools.models import Execution
from tools.results.names import Names
from tools.traits import Approval, Effect

MAX_BYTES = 30_000_000
SECONDS = 3600  # well under the day after which retention may remove a turn's fragments
ROW_BYTES, TRACE_BYTES = 3000, 100


def _size(past: PastTurn) -> int:
    """Roughly."""
    thinking = vars(past.turn).get("thinking", "")  # which is deferred, if it was read
    texts = [*past.traces, thinking, *(call.output for call in past.executions)]
    traces = sum(map(len, past.traces.values()))
    return ROW_BYTES * len(past.messages) + 2 * sum(map(len, texts)) + TRACE_BYTES * traces


_kept: TTLCache[Any, PastTurn] = TTLCache(MAX_BYTES, SECONDS, getsizeof=_size)
_lock = threading.Lock()


def before(turn: Turn, after: int, zone: str, profile: Profile, names: Names) -> list[PastTurn]:
    """The session's turns since number `after`, and any older one that is open, up to this one."""
    numbers = range(after + 1, turn.number)
    with _lock:
        kept = [_kept.get(_key(turn.session_id, number, zone, profile)) for number in numbers]
    found = {past.turn.number: past for past in kept if past}
    names.have_at_hand(call for past in found.values() for call in past.executions)
    # A turn that is driven as it enters has found no unfinished one.
    if turn.number > 1 and not (turn.entered_under and all(kept)):
        turns = _earlier_turns(turn.session_id, after, turn.number)
        found = {t.number: replace(found[t.number], turn=t) for t in turns if t.number in found}
        missing = [each for each in turns if each.number not in found]
        for past in history.load(missing, zone, profile, names.give, turn.number - 1):
            found[past.turn.number] = past
            # Until it is closed, its follow-ups are still to come.
            if past.turn.closed and _is_final(past.turn, past.executions):
                _keep(past, zone, profile)
    return [found[number] for number in sorted(found)]


@compiled
def _earlier_turns(session_id: UUID, after: int, before: int) -> QuerySet[Turn]:
    turns = Turn.objects.filter(session=session_id, number__lt=before).defer("thinking")
    return turns.filter(Q(number__gt=after) | Q(closed=False)).order_by("number")


def keep(transcript: Transcript, zone: str, profile: Profile, fragments: set[str]) -> None:
    """The turn that has just been answered."""
    calls = transcript.executions
    if _is_final(transcript.turn, calls.values()) and not transcript.names.lacking(calls.values()):
        names = transcript.names.of(calls.values())
        past = history.told(transcript.turn, transcript.messages, calls, names, zone, profile)
        _keep(replace(past, fragments=frozenset(fragments)), zone, profile)


def _keep(past: PastTurn, zone: str, profile: Profile) -> None:
    if not _expires_soon(past.turn):
        past.traces = gate.traces_of(past.messages)
        if _size(past) <= MAX_BYTES // 100:
            with _lock:
                _kept[_key(past.turn.session_id, past.turn.number, zone, profile)] = past


def _is_final(turn: Turn, calls: Iterable[Execution]) -> bool:
    """A failed turn may be retried, a write or a card settled, and a batch's rows tried again."""
    return (turn.status, turn.origin) == (TurnStatus.COMPLETED, Origin.CHAT) and all(
        (call.effect, call.approval) == (Effect.READ, Approval.NONE)
        and not (call.is_open or (call.attachment or {}).get("kind") == "batch")
        for call in calls
    )


def _expires_soon(turn: Turn) -> bool:
    end = turn.created_at + timedelta(days=settings.AUDIT_DAYS)
    return bool(settings.AUDIT_DAYS) and end < timezone.now() + timedelta(seconds=SECONDS)


def _key(session_id: UUID, number: int, zone: str, profile: Profile) -> Any:
    return session_id, number, zone, profile.author, profile.dates_questions

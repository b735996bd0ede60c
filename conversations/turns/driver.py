"""Drives one turn under its lease: keeps it alive, watches for Stop, and always ends it."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Protocol
from uuid import UUID

import structlog
from django.utils.translation import gettext as _

from conversations.models import Turn, TurnStatus
from conversations.turns import queue
from conversations.turns.dispatcher import dispatcher
from conversations.turns.draft import Draft
from conversations.turns.transcript import Interrupted, Transcript
from tools.common.errors import ErrorView, Problem
from tools.common.outages import OUTAGE, persistently
from tools.common.threads import in_database
from tools.common.users import User, acting_as
from tools.executor.transitions import renewal_seconds

log = structlog.get_logger()

MAX_TAKEOVERS = 5  # a turn that keeps killing its driver must end


class Agent(Protocol):
    """What works on a turn. It writes through the transcript and the draft that it was given."""

    user: User

    async def run(self) -> None:
        """Until the turn is completed or parked. A Problem fails the turn."""

    async def after_answer(self) -> None:
        """Side jobs. They must leave the turn closed."""

    def abandon(self) -> None:
        """After `run` has failed or was cancelled: store or release what it still held."""


MakeAgent = Callable[[Transcript, Draft], Agent]
Started = tuple[Agent, Transcript, Draft]


async def drive(make_agent: MakeAgent, session_id: UUID) -> None:
    def start_next() -> Started | None:
        turn = queue.claim_next(session_id)
        return _start(make_agent, Transcript.load(turn)) if turn else None

    await _carry_on(await in_database(start_next))


def begin(make_agent: MakeAgent, new: Turn) -> Coroutine[None, None, None]:
    """Start in the thread that has stored the turn, and give the rest for the event loop."""
    return _carry_on(_start(make_agent, Transcript(new, [], {})))


async def _carry_on(started: Started | None) -> None:
    if started:
        agent, transcript, draft = started
        queue.driven_turn.set(transcript.turn.pk)
        with (
            structlog.contextvars.bound_contextvars(trace_id=transcript.turn.trace_id),
            acting_as(agent.user),
        ):
            try:
                await _drive(agent, transcript, draft)
            except OUTAGE:
                # A step's transaction was cut, and only the rows know whether it landed.
                log.warning("turn resumes from its rows")
                await in_database(persistently, queue.hand_back, transcript.turn, transcript.held)


def _start(make_agent: MakeAgent, transcript: Transcript) -> Started | None:
    draft = Draft(turn := transcript.turn)
    try:
        if turn.stop_requested:
            raise Interrupted
        if turn.takeovers > MAX_TAKEOVERS:
            raise Problem("interrupted", _("The server kept failing on this turn. Tell an admin."))
        return make_agent(transcript, draft), transcript, draft
    except Interrupted:
        transcript.end(TurnStatus.STOPPED)
    except Problem as problem:
        transcript.end(TurnStatus.FAILED, error=problem.as_dict())
    except OUTAGE:
        raise
    except Exception:
        transcript.end(TurnStatus.FAILED, error=_crash())
    return None


def _crash() -> ErrorView:
    log.exception("turn crashed")
    detail = _("Something went wrong on our side. Retry; if it happens again, tell an admin.")
    return Problem("internal_error", detail).as_dict()


async def _drive(agent: Agent, transcript: Transcript, draft: Draft) -> None:
    turn, work = transcript.turn, asyncio.create_task(agent.run())
    status, error = TurnStatus.FAILED, None
    try:
        with dispatcher.driving(turn.pk) as interrupt:
            await _keep_alive(transcript, draft, work, interrupt)
        work.result()
    except Interrupted:
        status = TurnStatus.STOPPED
    except Problem as problem:
        error = problem.as_dict()
    except OUTAGE:
        raise
    except Exception:
        error = _crash()
    else:
        if turn.status == TurnStatus.COMPLETED:
            await agent.after_answer()
        return
    finally:
        work.cancel()  # closes the model's connection and cancels running tools
        await asyncio.gather(work, return_exceptions=True)
        draft.flush()
    await in_database(agent.abandon)
    await in_database(transcript.end, status, draft.last_words, error, **draft.fields())
    log.info("turn ended", status=status, error=error and error["code"])
    if turn.status == TurnStatus.COMPLETED:  # Stop came just too late
        await in_database(transcript.close, [])


async def _keep_alive(
    transcript: Transcript, draft: Draft, work: asyncio.Task[None], interrupt: asyncio.Event
) -> None:
    """Until the work ends: save the draft and renew the lease, which also notices Stop."""
    work.add_done_callback(lambda _: interrupt.set())
    while True:
        with suppress(TimeoutError):
            async with asyncio.timeout(renewal_seconds()):
                await interrupt.wait()
        if work.done():
            return
        if interrupt.is_set():
            raise Interrupted
        draft.publish_whole()
        save = partial(transcript.save_draft, **draft.fields())
        if transcript.is_due_for_renewal and not await in_database(persistently, save):
            raise Interrupted

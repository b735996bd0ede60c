"""Drives one turn under its lease: keeps it alive, watches for Stop, and always ends it."""

import asyncio
from contextlib import suppress
from uuid import UUID

import structlog
from django.utils.translation import gettext as _

from conversations import llm
from conversations.agent import summaries
from conversations.agent.context import Context
from conversations.agent.loop import Loop
from conversations.model_errors import explain
from conversations.models import Turn, TurnStatus
from conversations.surfaces.socket.hub import hub
from conversations.turns import queue
from conversations.turns.draft import Draft
from conversations.turns.transcript import Interrupted, Transcript
from tools.common.errors import Problem
from tools.common.threads import in_database
from tools.common.users import acting_as
from tools.executor import runner
from tools.executor.transitions import renewal_seconds

log = structlog.get_logger()

MAX_TAKEOVERS = 5  # a turn that keeps killing its driver must end


async def drive(session_id: UUID, new: Turn | None = None) -> None:
    """Drive a turn that was stored with our lease, or else the session's next, if it is free."""
    if started := await in_database(_start, session_id, new):
        transcript, context = started
        queue.driven_turn.set(transcript.turn.pk)
        with (
            structlog.contextvars.bound_contextvars(trace_id=transcript.turn.trace_id),
            acting_as(context.user),
        ):
            await _drive(Loop(transcript, context, Draft(transcript.turn)))


def _start(session_id: UUID, new: Turn | None) -> tuple[Transcript, Context] | None:
    if not (turn := new or queue.claim_next(session_id)):
        return None
    transcript = Transcript(new, [], {}) if new else Transcript.load(turn)
    try:
        if turn.stop_requested:
            raise Interrupted
        if turn.takeovers > MAX_TAKEOVERS:
            raise Problem("interrupted", _("The server kept failing on this turn. Tell an admin."))
        context = Context.load(turn)
        if not transcript.messages:
            transcript.open(context.user, context.system)
    except Interrupted:
        transcript.end(TurnStatus.STOPPED, turn.answer)
    except Problem as problem:
        transcript.end(TurnStatus.FAILED, "", problem.as_dict())
    else:
        return transcript, context
    return None


async def _drive(loop: Loop) -> None:
    work = asyncio.create_task(loop.run())
    status, error = TurnStatus.FAILED, None
    try:
        with hub.driving(loop.turn.pk) as interrupt:
            await _keep_alive(loop, work, interrupt)
        work.result()
    except Interrupted:
        status = TurnStatus.STOPPED
    except llm.ModelError as failure:
        error = explain(failure).as_dict()
    except Problem as problem:
        error = problem.as_dict()
    except Exception:
        log.exception("turn crashed")
        detail = _("Something went wrong on our side. Retry; if it happens again, tell an admin.")
        error = Problem("internal_error", detail).as_dict()
    else:
        if loop.turn.status == TurnStatus.COMPLETED:
            await summaries.after_answer(loop)
        return
    finally:
        work.cancel()  # closes the model's connection and cancels running tools
        await asyncio.gather(work, return_exceptions=True)
        loop.draft.flush()
    draft = loop.draft.fields()
    for claim in loop.claims.values():
        await in_database(runner.release, claim)
    await in_database(loop.recorder.save)
    await in_database(loop.transcript.end, status, draft.pop("answer"), error, **draft)
    log.info("turn ended", status=status, error=error and error["code"])
    if loop.turn.status == TurnStatus.COMPLETED:  # Stop came just too late
        await in_database(loop.transcript.close, [])


async def _keep_alive(loop: Loop, work: asyncio.Task[None], interrupt: asyncio.Event) -> None:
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
        loop.draft.publish_whole()
        if not await in_database(loop.transcript.save_draft, **loop.draft.fields()):
            raise Interrupted

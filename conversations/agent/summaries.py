"""The light model's side jobs: follow-up questions, titles and summaries. None delays an answer."""

import asyncio
import json
import re
from uuid import UUID

from django.conf import settings

from conversations import llm
from conversations.agent import history
from conversations.agent.context import WINDOW_MESSAGES
from conversations.agent.loop import Loop
from conversations.audit import model_calls
from conversations.models import ModelCall, Role, Session, Turn
from tools.common.threads import in_database
from tools.common.values import shorten, to_json
from tools.executor.transitions import enqueue
from tools.masking import vault

FOLLOW_UP_SECONDS = 8
SHORT_QUESTION = 30  # characters; such a question is its own title
KEPT_MESSAGES = WINDOW_MESSAGES // 2
MAX_TURNS_FOLDED = 30
SUMMARY_LENGTH = 2_000
LEDGER_LINES = 30

FOLLOW_UPS = (
    "Suggest three short follow-up questions that this user might ask next, in the user's own "
    "language. Reply with a JSON array of three strings and nothing else."
)
TITLE = "Write a title of at most six words for this question, in its language. Only the title."
SUMMARY = (
    "Write a summary of this conversation in under 250 words, for an assistant that will continue "
    "it. Keep the user's goals, definitions, decisions and open matters. Copy [LABELS] exactly."
)


async def after_answer(loop: Loop) -> None:
    turn = loop.turn
    if loop.wants_follow_ups:
        await in_database(loop.transcript.close, await _follow_ups(loop))
        await in_database(loop.recorder.save)
    past = loop.context.past
    unsummarised = turn.number - turn.session.summarised_through
    messages = sum(len(earlier.messages) for earlier in past) + len(loop.transcript.messages) - 1
    tokens = sum(earlier.tokens for earlier in past) + history.estimate_tokens(turn.answer)
    crowded = max(messages, 2 * unsummarised) > WINDOW_MESSAGES or tokens > _history_budget()
    if crowded and past and not turn.planned_call:
        await in_database(enqueue, "conversations.tasks.summarise", turn.pk, queue="turns")
    asked_in_chat = not turn.unattended and not turn.planned_call
    long_first = turn.number == 1 and len(turn.question) > SHORT_QUESTION
    if long_first and asked_in_chat and not settings.SMALL_MODEL:
        await in_database(enqueue, "conversations.tasks.give_title", turn.pk, queue="turns")


async def _follow_ups(loop: Loop) -> list[str]:
    earlier = [message for past in loop.context.past[-2:] for message in past.messages]
    question = llm.Message("user", loop.transcript.messages[1].content)
    latest = [*earlier, question, llm.Message("assistant", loop.turn.answer)]
    said = _script([message for message in latest if message.role != "tool"])
    seconds = min(FOLLOW_UP_SECONDS, settings.LEASE_SECONDS * 0.8)
    try:
        async with asyncio.timeout(seconds):
            text = await _ask(loop.recorder, ModelCall.Purpose.FOLLOW_UPS, FOLLOW_UPS, said)
    except TimeoutError:
        return []
    return [shorten(question, 200) for question in _listed(text)[:3]]


def _listed(text: str) -> list[str]:
    """The strings of a JSON array, or the lines of a list, as models write either."""
    try:
        items = json.loads(text[text.index("[") : text.rindex("]") + 1])
    except (ValueError, RecursionError):
        items = re.findall(r"(?m)^\s*(?:[-*•]|\d[.)、])?\s*(.+[?？])\s*$", text)
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def give_title(turn_id: UUID) -> None:
    turn = Turn.objects.select_related("session").get(pk=turn_id)
    provisional = turn.session.title
    if not " ".join(turn.question.split()).startswith(provisional):  # the user has named it
        return
    question = shorten(turn.messages.get(role=Role.USER, is_correction=False).content, 1000)
    if title := _ask_and_wait(turn, ModelCall.Purpose.TITLE, TITLE, question):
        title = vault.reveal(title.splitlines()[0].strip(' "“”*#'), owner_id=turn.user_id)
        Session.objects.filter(pk=turn.session_id, title=provisional).update(title=title[:100])


def summarise(turn_id: UUID) -> None:
    """Fold the older finished turns into the summary. If that fails, the window alone serves."""
    latest = Turn.objects.select_related("session", "user").get(pk=turn_id)
    session = latest.session
    if latest.user is None:
        return
    pending = session.turns.filter(number__gt=session.summarised_through).order_by("number")
    turns = list(pending.defer("thinking")[: MAX_TURNS_FOLDED + KEPT_MESSAGES])
    if not (folded := _foldable(history.load(turns, latest.user.timezone))):
        return
    said = _script([message for past in folded for message in past.messages])
    text = f"Summary so far: {session.summary}\n\n{said}" if session.summary else said
    if summary := _ask_and_wait(latest, ModelCall.Purpose.SUMMARY, SUMMARY, text):
        Session.objects.filter(pk=session.pk, summarised_through=session.summarised_through).update(
            summary=shorten(summary, SUMMARY_LENGTH),
            ledger=_ledger(session.ledger, folded),
            summarised_through=folded[-1].turn.number,
        )


def _foldable(past: list[history.PastTurn]) -> list[history.PastTurn]:
    """The oldest finished turns, leaving half a window, and no more than the model can read."""
    folded: list[history.PastTurn] = []
    for at, oldest in enumerate(past[:-1]):
        rest = past[at:]
        fits = sum(len(turn.messages) for turn in rest) <= KEPT_MESSAGES
        fits &= sum(turn.tokens for turn in rest) <= _history_budget() // 2
        unreadable = folded and sum(turn.tokens for turn in past[: at + 1]) > _history_budget()
        if fits or unreadable or not oldest.turn.is_finished:
            break
        folded.append(oldest)
    return folded


def _ledger(lines: list[str], folded: list[history.PastTurn]) -> list[str]:
    """Queries, result ids and actions, copied by us: a model's summary could drop or bend them."""
    lines = lines + [
        f"{'Query' if e.effect == 'read' else 'Action'} {e.tool} "
        f"{shorten(to_json(e.arguments), 600)}: {e.status}"
        + (f", result_id {e.result_id}" if e.result_id else "")
        for past in folded
        for e in past.executions
        if e.result_id or e.effect != "read"
    ]
    # Old queries go before old actions do: a query can be run again at no harm.
    while (
        len(lines) > LEDGER_LINES
        or history.estimate_tokens("".join(lines)) > _history_budget() // 3
    ):
        queries = (line for line in lines[:-3] if line.startswith("Query"))
        lines.remove(next(queries, lines[0]))
    return lines


def _history_budget() -> int:
    return settings.CONTEXT_TOKENS * 2 // 5


def _script(messages: list[llm.Message]) -> str:
    return "\n".join(f"{m.role}: {shorten(m.content, 1500)}" for m in messages if m.content)


def _ask_and_wait(turn: Turn, purpose: ModelCall.Purpose, task: str, text: str) -> str:
    recorder = model_calls.Recorder(turn)
    reply = llm.run(_ask(recorder, purpose, task, text))
    recorder.save()
    return reply


async def _ask(
    recorder: model_calls.Recorder, purpose: ModelCall.Purpose, task: str, text: str
) -> str:
    try:
        reply = await recorder.ask(
            purpose, [llm.Message("system", task), llm.Message("user", text)]
        )
    except llm.ModelError:
        return ""
    return reply.text.strip()

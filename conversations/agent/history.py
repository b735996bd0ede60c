"""Earlier turns as the model sees them: question, calls with stubs for results, and answer."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils import timezone

from conversations import llm
from conversations.agent.profile import Profile
from conversations.audit.gate import Traces
from conversations.figures import marks
from conversations.models import Message, Origin, Role, Turn, TurnStatus
from tools.common.statements import compiled
from tools.common.values import shorten, to_json
from tools.executor.outcomes import tool_message
from tools.models import Execution

Naming = Callable[[Iterable[Execution]], dict[UUID, str]]
Telling = Callable[[Execution, str], str]  # a call's outcome, under its name

SPEAKERS = [Role.USER, Role.ASSISTANT]
STUB_LENGTH = 400
STUB_KEYS = ("name", "cite_as", "title", "result_id", "columns", "row_count", "truncated")
NO_ANSWER = {
    TurnStatus.STOPPED: "(The user stopped this turn.)",
    TurnStatus.FAILED: "(This turn failed before it was answered.)",
}
OVERTAKEN = (
    "\n\n(Automatic; the user did not write this.) The question {} before this one was answered "
    "last, so its outcome is newer than the answers that stand after it."
)


def tokens_in(messages: Iterable[llm.ChatMessage]) -> int:
    return sum(
        llm.estimate_tokens(m.content + "".join(c.name + c.arguments for c in m.calls))
        + (llm.estimate_tokens(to_json(m.vendor["chat"])) if "chat" in m.vendor else 0)
        for m in messages
    )


@dataclass
class PastTurn:
    """Cut or kept whole, so that a call never loses its reply."""

    turn: Turn
    messages: list[llm.ChatMessage]
    executions: list[Execution]
    names: dict[UUID, str]  # of their results and replies
    traces: Traces = field(default_factory=dict)  # of its texts, once the gate has read them
    fragments: frozenset[str] = frozenset()  # that its requests are known to have stored

    @cached_property
    def tokens(self) -> int:
        return tokens_in(self.messages)


def load(
    turns: list[Turn],
    zone: str,
    profile: Profile,
    name: Naming = lambda _: {},
    latest: int = 0,
) -> list[PastTurn]:
    """Those of the turns that got as far as the model, in the order given.

    The model has not yet read what a button has fetched in turn number `latest`, by default the
    last of these: a board's block, say.
    """
    if not turns:
        return []
    rows = _said_in([turn.pk for turn in turns])
    said = defaultdict(list)
    for row in rows:
        said[row.turn_id].append(row)
    made = {UUID(call["execution_id"]) for row in rows for call in row.calls}
    calls = _calls_in([turn.pk for turn in turns]) if made else []
    executions = {call.pk: call for call in calls if call.pk in made}
    named = name(executions.values())

    def tell(turn: Turn) -> Telling:
        is_unread = turn.number == (latest or turns[-1].number) and turn.origin == Origin.BUTTON
        return tool_message if is_unread and not profile.tools.small_model else stub

    return [
        told(turn, said[turn.pk], executions, named, zone, profile, tell(turn))
        for turn in turns
        if said[turn.pk]
    ]


@compiled
def _said_in(turns: list[UUID]) -> QuerySet[Message]:
    return Message.objects.filter(turn__id__in=turns, role__in=SPEAKERS, is_correction=False)


@compiled
def _calls_in(turns: list[UUID]) -> QuerySet[Execution]:
    return Execution.objects.filter(scope__in=turns, batch=None)


def told(
    turn: Turn,
    rows: list[Message],
    executions: dict[UUID, Execution],
    names: dict[UUID, str],
    zone: str,
    profile: Profile,
    tell: Telling | None = None,
) -> PastTurn:
    question, *replies = [row for row in rows if row.role in SPEAKERS and not row.is_correction]
    past = PastTurn(turn, [dated(question.content, turn, zone, profile)], [], names)
    vendor = {}
    for row in replies:
        # Of vendor fields only DeepSeek's must come back after the turn that produced them.
        kept = row.vendor.get("chat", {}).get("reasoning_content") if is_own(row, profile) else None
        vendor = {} if kept is None else {"chat": {"reasoning_content": kept}}
        if not row.calls:
            continue
        calls = [llm.Call(call["id"], call["name"], call["arguments"]) for call in row.calls]
        # What it said beside its calls is in the answer.
        past.messages.append(llm.ChatMessage("assistant", "", calls, vendor=vendor))
        vendor = {}
        for call in row.calls:
            # From the execution, not the stored reply: it may be pending, or settled since.
            past.executions.append(execution := executions[UUID(call["execution_id"])])
            with timezone.override(zone):
                reply = (tell or stub)(execution, past.names.get(execution.pk, ""))
            past.messages.append(llm.ChatMessage("tool", reply, call_id=call["id"]))
    # With its citations: a model copies the manner of its own earlier answers.
    written = marks.as_written(turn.answer, turn.figures)
    note = NO_ANSWER.get(TurnStatus(turn.status), "")
    ending = f"{written}\n{note}".strip() if turn.is_finished else "(Still in progress.)"
    past.messages.append(llm.ChatMessage("assistant", ending, vendor=vendor))
    return past


def dated(question: str, turn: Turn, zone: str, profile: Profile) -> llm.ChatMessage:
    asked_at = (turn.as_of or turn.created_at).astimezone(ZoneInfo(zone))
    how = "Asked" if turn.attended else "Scheduled run, nobody is watching; due"
    note = f"\n\n({how} {asked_at:%a %Y-%m-%d %H:%M} {zone})" if profile.dates_questions else ""
    return llm.ChatMessage("user", question + note)


def note_on_order(past: list[PastTurn]) -> str:
    """Turns stand as they were asked, so a "not yet" may follow the answer that overtook it."""
    finished = [each.turn for each in past if each.turn.is_finished]
    last = max(finished, key=lambda turn: (turn.ended_at, turn.number), default=None)
    if last is None or last is finished[-1]:
        return ""
    return OVERTAKEN.format(sum(each.turn.number >= last.number for each in past))


def is_own(row: Message, profile: Profile) -> bool:
    return row.model == profile.author


def stub(execution: Execution, name: str = "") -> str:
    text = tool_message(execution, name)
    with suppress(ValueError, TypeError):
        if execution.child_sessions and execution.output:
            results = [each for task in json.loads(text)["tasks"] for each in task["results"]]
            return shorten(to_json([*map(_outline, results)]), STUB_LENGTH * 5)
        if len(text) > STUB_LENGTH and execution.result_id:
            reply = json.loads(text)
            text = to_json({"result_id": str(execution.result_id)} | _outline(reply))
            if "saved_sql" in reply:  # it stays in view, as the model's own SQL does
                return f"{shorten(text, STUB_LENGTH)}\n{reply['saved_sql']}"
    return shorten(text, STUB_LENGTH * (1 if execution.status == "succeeded" else 2))


def _outline(preview: dict[str, Any]) -> dict[str, Any]:
    return {key: preview[key] for key in STUB_KEYS if key in preview}

"""Earlier turns as the model sees them: question, calls with stubs for results, and answer."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID
from zoneinfo import ZoneInfo

from conversations import llm
from conversations.agent.profile import Profile
from conversations.models import Message, Role, Turn, TurnStatus
from tools.common.values import shorten, to_json
from tools.executor.outcomes import tool_message
from tools.models import Execution

STUB_LENGTH = 400
STUB_KEYS = ("result_id", "columns", "row_count", "truncated")
NO_ANSWER = {
    TurnStatus.STOPPED: "(The user stopped this turn.)",
    TurnStatus.FAILED: "(This turn failed before it was answered.)",
}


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

    @cached_property
    def tokens(self) -> int:
        return tokens_in(self.messages)


def load(turns: list[Turn], zone: str, profile: Profile) -> list[PastTurn]:
    """Those of the turns that got as far as the model, in the order given."""
    if not turns:
        return []
    rows = Message.objects.filter(
        turn__in=turns, role__in=[Role.USER, Role.ASSISTANT], is_correction=False
    )
    said = defaultdict(list)
    for row in rows:
        said[row.turn_id].append(row)
    ids = [call["execution_id"] for row in rows for call in row.calls]
    executions = Execution.objects.in_bulk(ids)
    return [
        _past_turn(turn, said[turn.pk], executions, zone, profile)
        for turn in turns
        if said[turn.pk]
    ]


def _past_turn(
    turn: Turn, rows: list[Message], executions: dict[UUID, Execution], zone: str, profile: Profile
) -> PastTurn:
    past = PastTurn(turn, [dated(rows[0], turn, zone, profile)], [])
    vendor = {}
    for row in rows[1:]:
        # Of vendor fields only DeepSeek's must come back after the turn that produced them.
        kept = row.vendor.get("chat", {}).get("reasoning_content") if is_own(row, profile) else None
        vendor = {} if kept is None else {"chat": {"reasoning_content": kept}}
        if not row.calls:
            continue
        calls = [llm.Call(call["id"], call["name"], call["arguments"]) for call in row.calls]
        past.messages.append(llm.ChatMessage("assistant", row.content, calls, vendor=vendor))
        vendor = {}
        for call in row.calls:
            # From the execution, not the stored reply: it may be pending, or settled since.
            past.executions.append(execution := executions[UUID(call["execution_id"])])
            past.messages.append(llm.ChatMessage("tool", stub(execution), call_id=call["id"]))
    note = NO_ANSWER.get(TurnStatus(turn.status), "")
    ending = f"{turn.answer}\n{note}".strip() if turn.is_finished else "(Still in progress.)"
    past.messages.append(llm.ChatMessage("assistant", ending, vendor=vendor))
    return past


def dated(question: Message, turn: Turn, zone: str, profile: Profile) -> llm.ChatMessage:
    asked_at = (turn.as_of or turn.created_at).astimezone(ZoneInfo(zone))
    how = "Asked" if turn.attended else "Scheduled run, nobody is watching; due"
    note = f"\n\n({how} {asked_at:%a %Y-%m-%d %H:%M} {zone})" if profile.dates_questions else ""
    return llm.ChatMessage("user", question.content + note)


def is_own(row: Message, profile: Profile) -> bool:
    return row.model == profile.endpoint.model


def stub(execution: Execution) -> str:
    text = tool_message(execution)
    if len(text) > STUB_LENGTH and execution.result_id:
        with suppress(ValueError, TypeError):
            output = json.loads(text)
            kept = {key: output[key] for key in STUB_KEYS if key in output}
            text = to_json({"result_id": str(execution.result_id)} | kept)
    return shorten(text, STUB_LENGTH * (1 if execution.status == "succeeded" else 2))

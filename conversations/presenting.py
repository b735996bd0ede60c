"""A turn as a person or a program sees it, over REST, on the socket and in the terminal."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from conversations.models import Turn
from tools.masking import vault
from tools.models import Execution
from tools.presenting import present_execution


def present_turn(turn: Turn, executions: Sequence[Execution] | None = None) -> dict[str, Any]:
    """With placeholders still in place."""
    if executions is None:
        executions = _executions([turn])[turn.pk]
    return {
        "id": str(turn.pk),
        "session": str(turn.session_id),
        "number": turn.number,
        "client_id": turn.client_id,
        "status": str(turn.status),
        "closed": turn.closed,
        "question": turn.question,
        "answer": turn.answer,
        "thinking": turn.thinking,
        "error": turn.error,
        "executions": [present_execution(execution) for execution in executions],
        "references": turn.references,
        "recommendations": turn.recommendations,
        "figures": turn.figures,
        "trace_id": turn.trace_id,
        "first_response_ms": turn.first_response_ms,
        "total_ms": turn.total_ms,
        "rating": turn.rating,
        "comment": turn.comment,
        "unattended": turn.unattended,
        "planned": turn.planned_call is not None,
        "retries": turn.retries,
        "epoch": turn.epoch,
        "created_at": turn.created_at.isoformat(),
        "changed_at": turn.changed_at.isoformat(),
    }


def reveal_turn(state: dict[str, Any], owner_id: int | None) -> dict[str, Any]:
    """Real values where the owner may see them. A draft stays as streamed: offsets count in it."""
    finished = state["status"] not in ("queued", "running", "waiting")
    fields = ["executions", *(("answer", "error", "recommendations") if finished else ())]
    return state | vault.reveal({field: state[field] for field in fields}, owner_id=owner_id)


def turns_for_owner(turns: Sequence[Turn]) -> list[dict[str, Any]]:
    executions = _executions(turns)
    return [reveal_turn(present_turn(turn, executions[turn.pk]), turn.user_id) for turn in turns]


def _executions(turns: Sequence[Turn]) -> dict[Any, list[Execution]]:
    by_turn = defaultdict(list)
    rows = Execution.objects.filter(scope__in=[turn.pk for turn in turns], parent=None)
    for execution in rows.defer("output", "references").order_by("created_at", "position"):
        by_turn[execution.scope].append(execution)
    return by_turn

"""An execution as a person or a program sees it, over REST and on the socket."""

from typing import Any

from tools import registry
from tools.common.users import User
from tools.masking import vault
from tools.models import Execution


def present_execution(execution: Execution) -> dict[str, Any]:
    """With placeholders still in place: pass it through `vault.reveal` for a viewer."""
    declared = registry.declared.get(execution.tool)
    card = {key: value for key, value in execution.card.items() if key != "frozen"}
    expires_at = execution.approval_expires_at
    return {
        "execution_id": str(execution.pk),
        "tool": execution.tool,
        "title": str(declared.title if declared else "") or execution.tool,
        "arguments": execution.arguments,
        "status": str(execution.status),
        "version": execution.version,
        "attempts": execution.attempts,
        "error": execution.error,
        "result_id": _text(execution.result_id),
        "attachment": execution.attachment,
        "effect": str(execution.effect),
        "user": execution.username,
        "card": card,
        "approval": str(execution.approval),
        "approval_expires_at": expires_at and expires_at.isoformat(),
        "decided_by": execution.decided_by,
        "settled_by": execution.settled_by,
        "parent": _text(execution.parent_id),
        "duplicate_of": _text(execution.duplicate_of_id),
        "created_at": execution.created_at.isoformat(),
        "duration_ms": execution.duration_ms,
    }


def execution_for(viewer: User, execution: Execution) -> dict[str, Any]:
    return vault.reveal(present_execution(execution), owner_id=execution.user_id, viewer=viewer)


def _text(value: object) -> str | None:
    return None if value is None else str(value)

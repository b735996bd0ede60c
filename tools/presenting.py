"""An execution as a person or a program sees it, over REST and on the socket."""

from typing import Annotated, cast

from pydantic import WithJsonSchema
from typing_extensions import TypedDict

from tools import registry
from tools.common.errors import ErrorView
from tools.common.rest import Id, Moment
from tools.common.users import User
from tools.masking import vault
from tools.models import Execution, Status
from tools.shapes import Arguments, Attachment, CardView
from tools.traits import Approval, Effect

SHOWN_STATUSES = [status for status in Status.values if status != Status.DEFERRED]


class ExecutionView(TypedDict):
    """One tool call."""

    execution_id: Id
    tool: str
    title: str
    arguments: Arguments
    status: Annotated[str, WithJsonSchema({"type": "string", "enum": SHOWN_STATUSES})]
    version: int
    attempts: int
    error: ErrorView | None
    result_id: Id | None
    attachment: Attachment | None
    effect: Effect
    user: str
    card: CardView
    approval: Approval
    approval_expires_at: Moment | None
    decided_by: str
    settled_by: str
    parent: Id | None  # a row's batch
    duplicate_of: Id | None
    created_at: Moment
    duration_ms: int | None


def present_execution(execution: Execution) -> ExecutionView:
    """With placeholders still in place."""
    declared = registry.declared.get(execution.tool)
    card = {key: value for key, value in execution.card.items() if key != "frozen"}
    expires_at = execution.approval_expires_at
    return {
        "execution_id": str(execution.pk),
        "tool": execution.tool,
        "title": str(declared.title if declared else "") or execution.tool,
        "arguments": execution.arguments,
        "status": execution.shown_status.value,
        "version": execution.version,
        "attempts": execution.attempts,
        "error": execution.error,
        "result_id": _text(execution.result_id),
        "attachment": execution.attachment,
        "effect": Effect(execution.effect),
        "user": execution.username,
        "card": cast(CardView, card),
        "approval": Approval(execution.approval),
        "approval_expires_at": expires_at.isoformat() if expires_at else None,
        "decided_by": execution.decided_by,
        "settled_by": execution.settled_by,
        "parent": _text(execution.batch_id),
        "duplicate_of": _text(execution.duplicate_of_id),
        "created_at": execution.created_at.isoformat(),
        "duration_ms": execution.duration_ms,
    }


def execution_for(viewer: User | None, execution: Execution) -> ExecutionView:
    """With the real values that the viewer, by default its owner, may see."""
    return vault.reveal(present_execution(execution), owner_id=execution.user_id, viewer=viewer)


def _text(value: object) -> str | None:
    return None if value is None else str(value)

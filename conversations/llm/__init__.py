"""Model access: plain values in, a stream of plain values out."""

from conversations.llm.client import complete, prepare, request_body, run
from conversations.llm.errors import ContextOverflow, ModelError
from conversations.llm.reading import give_usable_ids
from conversations.llm.values import Call, Endpoint, Message, Piece, Reply, ToolSpec

__all__ = [
    "Call",
    "ContextOverflow",
    "Endpoint",
    "Message",
    "ModelError",
    "Piece",
    "Reply",
    "ToolSpec",
    "complete",
    "give_usable_ids",
    "prepare",
    "request_body",
    "run",
]

"""Model access: plain values in, a stream of plain values out."""

from conversations.llm.client import complete, prepare, request_body, run
from conversations.llm.errors import ContextOverflow, ModelError
from conversations.llm.reading import give_usable_ids
from conversations.llm.values import (
    Call,
    ChatMessage,
    Endpoint,
    Piece,
    Reply,
    ToolSpec,
    estimate_tokens,
)

__all__ = [
    "Call",
    "ChatMessage",
    "ContextOverflow",
    "Endpoint",
    "ModelError",
    "Piece",
    "Reply",
    "ToolSpec",
    "complete",
    "estimate_tokens",
    "give_usable_ids",
    "prepare",
    "request_body",
    "run",
]

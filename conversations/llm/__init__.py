"""Model access: plain values in, a stream of plain values out."""

from conversations.llm.client import complete, request_body, run
from conversations.llm.encoding import encoded
from conversations.llm.errors import ModelError
from conversations.llm.reading import give_usable_ids
from conversations.llm.streams import is_rush, prepare
from conversations.llm.tokens import calibrate, estimate_tokens, room_for
from conversations.llm.values import Call, ChatMessage, Endpoint, Piece, Prices, Reply, ToolSpec

__all__ = [
    "Call",
    "ChatMessage",
    "Endpoint",
    "ModelError",
    "Piece",
    "Prices",
    "Reply",
    "ToolSpec",
    "calibrate",
    "complete",
    "encoded",
    "estimate_tokens",
    "give_usable_ids",
    "is_rush",
    "prepare",
    "request_body",
    "room_for",
    "run",
]

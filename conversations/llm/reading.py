"""What the two APIs' stream readers share."""

import json
import secrets
from abc import ABC, abstractmethod
from typing import Literal

from conversations.llm.errors import ModelError
from conversations.llm.values import Call, Json, Listener, Piece, Reply

MAX_REPLY_LENGTH = 300_000  # characters; only a model stuck in a loop writes more
MAX_CALL_ID_LENGTH = 40


class Reader(ABC):
    """Builds one Reply from a stream's events, passing text on as it comes."""

    def __init__(self, listener: Listener) -> None:
        self.listener = listener
        self.reply = Reply()
        self.length = 0
        self.parts: dict[str, list[str]] = {"text": [], "thinking": []}

    @abstractmethod
    def feed(self, event: Json) -> None: ...

    @property
    def pieces(self) -> int:
        return len(self.parts["text"]) + len(self.parts["thinking"])

    def emit(self, kind: Literal["text", "thinking"], text: str) -> None:
        if text:
            self.count(text)
            self.parts[kind].append(text)
            self.listener(Piece(kind, text))

    def count(self, text: str) -> None:
        self.length += len(text)
        if self.length > MAX_REPLY_LENGTH:
            raise ModelError("model_runaway", "The reply did not end.")

    def result(self) -> Reply:
        reply = self.reply
        reply.text, reply.thinking = "".join(self.parts["text"]), "".join(self.parts["thinking"])
        return reply


def give_usable_ids(calls: list[Call], taken: set[str]) -> None:
    """Providers omit ids, share them between parallel calls and repeat them across turns."""
    for call in calls:
        if not call.id or call.id in taken or len(call.id) > MAX_CALL_ID_LENGTH:
            call.id = f"call_{secrets.token_hex(12)}"
        taken.add(call.id)


def replayable(arguments: str) -> str:
    """Ollama refuses a history in which arguments are not a JSON object."""
    try:
        return arguments if isinstance(json.loads(arguments), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"

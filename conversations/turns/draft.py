"""A turn's text and thinking so far. The first piece goes at once, the rest in batches."""

import asyncio
from typing import Any

from conversations.llm import Piece
from conversations.models import Turn
from conversations.turns.bus import bus
from conversations.turns.events import DraftGrew, DraftKind
from conversations.turns.transcript import milliseconds_since_asked
from tools.common.values import storable

BATCH_SECONDS = 0.05
MAX_THINKING_LENGTH = 150_000  # so that a turn always fits in a frame; the audit keeps all of it


class Draft:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self.epoch = turn.epoch
        self.first_response_ms = turn.first_response_ms
        self.published: dict[DraftKind, str] = {"thinking": turn.thinking, "text": turn.answer}
        self.pending: dict[DraftKind, list[str]] = {"thinking": [], "text": []}
        self.earlier_thinking = turn.thinking
        self.timer: asyncio.TimerHandle | None = None

    def begin_round(self) -> None:
        self.flush()
        self.earlier_thinking = self.published["thinking"]
        self._take_back()

    def add(self, piece: Piece) -> None:
        if piece.kind == "restart":
            self._take_back()
            return
        self.pending[piece.kind].append(piece.text)
        if self.first_response_ms is None:
            self.first_response_ms = milliseconds_since_asked(self.turn)
        if self.timer is None:
            self._send_batch()

    def flush(self) -> None:
        if self.timer:
            self.timer.cancel()
            self.timer = None
        for kind, pieces in self.pending.items():
            offset = len(self.published[kind])
            if pieces and (kind == "text" or offset < MAX_THINKING_LENGTH):
                new_round = kind == "thinking" and 0 < offset == len(self.earlier_thinking)
                text = "\n\n" * new_round + storable("".join(pieces))
                self.published[kind] += text
                self._publish(kind, offset, text)
            pieces.clear()

    def publish_whole(self) -> None:
        """For sockets that joined late, or lost a piece."""
        for kind, text in self.published.items():
            if text:
                self._publish(kind, 0, text)

    def fields(self) -> dict[str, Any]:
        return {
            "answer": self.published["text"],
            "thinking": self.published["thinking"],
            "epoch": self.epoch,
            "first_response_ms": self.first_response_ms,
        }

    def _send_batch(self) -> None:
        busy = any(self.pending.values())
        self.flush()
        if busy:
            self.timer = asyncio.get_running_loop().call_later(BATCH_SECONDS, self._send_batch)

    def _take_back(self) -> None:
        """Drop this round's pieces. What earlier rounds thought stays."""
        self.epoch += 1
        before, self.published = self.published, {"thinking": self.earlier_thinking, "text": ""}
        for kind, pieces in self.pending.items():
            pieces.clear()
            if before[kind]:
                self._publish(kind, 0, self.published[kind])

    def _publish(self, kind: DraftKind, offset: int, text: str) -> None:
        turn = self.turn
        event = DraftGrew(type=kind, turn=str(turn.pk), epoch=self.epoch, offset=offset, text=text)
        bus.publish(turn.session_id, event)

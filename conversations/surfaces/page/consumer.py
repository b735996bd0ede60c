"""The page's own socket. It sends the session's frames as HTML, which programs need not pay for."""

import re
from typing import Any

from django.template.loader import render_to_string

from conversations.rendering import markdown
from conversations.surfaces.socket.consumer import SessionConsumer
from conversations.surfaces.socket.follower import Json, frame
from conversations.surfaces.socket.hub import Event
from tools.common.threads import in_database
from tools.common.users import acting_as

# An open block is rendered again as it grows. A long one waits until it has grown by this share,
# which keeps the work linear in its length.
LONG_BLOCK = 2_000
GROWTH = 1.03
HALF_A_LINK = re.compile(r"\[([^\[\]\n]*)\]\([^()\s]*\Z")


class Blocks:
    """A streaming answer: each block is rendered once as it closes, the open one meanwhile."""

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.closed = self.rendered = 0

    def add(self, offset: int, piece: str) -> Json | None:
        if offset < len(self.text):  # text was taken back
            self.closed = self.rendered = 0
        self.text = self.text[:offset] + piece
        rest = self.text[self.closed :]
        if len(rest) > LONG_BLOCK and len(rest) < (self.rendered - self.closed) * GROWTH:
            return None
        restart, length = self.closed == 0, markdown.closed_length(rest)
        self.closed, self.rendered = self.closed + length, len(self.text)
        return {
            "restart": restart,
            "closed": markdown.render(rest[:length]) if length else "",
            "open": markdown.render(_tidy(rest[length:])),
        }


def _tidy(block: str) -> str:
    """Without the marks of a link or a bold phrase whose end has not come yet."""
    block = HALF_A_LINK.sub(r"\1", block).rstrip("* \n")
    in_bold = block.rpartition("\n")[2].count("**") % 2 and "```" not in block
    return f"{block}**" if in_bold else block


class PageConsumer(SessionConsumer):
    def __init__(self) -> None:
        super().__init__()
        self.drafts: dict[str, Blocks] = {}
        self.event: Event = {}

    async def send_event(self, event: Event) -> None:
        self.event = event
        await super().send_event(event)

    async def send_frame(self, content: Json) -> None:
        match content:
            case {"type": "snapshot", "content": turns}:
                self.drafts = {t["id"]: Blocks(t["answer"]) for t in turns if not t["closed"]}
                await self.send_html("snapshot", None, "chat/turns.html", turns=turns)
            case {"type": "accepted" | "answer" | "done" as kind, "turn": turn}:
                if kind == "done":
                    self.drafts.pop(turn, None)
                if state := self.event.get("state"):
                    await self.send_html("turn", turn, "chat/turn.html", turn=state)
            case {"type": "tool", "turn": turn, "content": execution}:
                await self.send_html("tool", turn, "chat/card.html", execution=execution)
            case {"type": "text", "turn": turn, "offset": offset, "content": piece}:
                with acting_as(self.user):
                    blocks = self.drafts.setdefault(turn, Blocks()).add(offset, piece)
                if blocks:
                    await super().send_frame(frame("text", turn, blocks))
            case {"type": "thinking"} | {"type": "error", "turn": None}:
                await super().send_frame(content)

    async def send_html(
        self, kind: str, turn: str | None, template: str, /, **context: Any
    ) -> None:
        with acting_as(self.user):
            html = await in_database(render_to_string, template, context | {"user": self.user})
        await super().send_frame(frame(kind, turn, html))

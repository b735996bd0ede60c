"""The page's own socket. It sends the session's frames as HTML, which programs need not pay for."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from django.core.exceptions import SynchronousOnlyOperation
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from typing_extensions import TypedDict

from conversations import llm
from conversations.presenting import TurnView
from conversations.rendering import markdown
from conversations.surfaces.socket.consumer import News, SessionConsumer
from conversations.surfaces.socket.frames import ServerFrame
from conversations.turns.events import ExecutionChanged, SessionEvent
from tools.common.threads import in_database, in_tool_thread
from tools.common.users import acting_as
from tools.common.values import to_json
from tools.masking import vault
from tools.presenting import ExecutionView

# An open block is rendered again as it grows. A long one waits until it has grown by this share,
# which keeps the work linear in its length, and is rendered off the event loop.
LONG_BLOCK, GROWTH = 2_000, 1.03
DOUBLING_BLOCK = 100_000  # the share rises with the length, and here it is the whole
LONG_ANSWERS = 10_000
CARD_SECONDS = 0.1  # a quick call's card is drawn once, when it has ended
RUSH_CARD_SECONDS = 3  # questions go first. A turn that parks or ends shows its cards at once
WHOLE_TURN = ("accepted", "checking", "answer", "done")  # frames that go as the turn's HTML
HALF_A_LINK = re.compile(r"\[([^\[\]\n]*)\]\([^()\s]*\Z")


class RenderedBlocks(TypedDict):
    restart: bool
    closed: str
    open: str


class Blocks:
    """A streaming answer: each block is rendered once as it closes, the open one meanwhile."""

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.closed = self.rendered = 0
        self.values: dict[str, str] = {}  # for each placeholder, what its reader may see

    def add(self, offset: int, piece: str) -> bool:
        """Says whether it is time to render."""
        if offset < len(self.text):  # text was taken back
            self.closed = self.rendered = 0
        self.text = self.text[:offset] + piece
        shown = self.rendered - self.closed
        grown = self.open_length >= shown * max(GROWTH, 1 + shown / DOUBLING_BLOCK)
        return grown or self.open_length <= LONG_BLOCK

    @property
    def open_length(self) -> int:
        return len(self.text) - self.closed

    def new_labels(self) -> list[str]:
        return [*{*vault.LABEL.findall(self.text, self.closed)} - self.values.keys()]

    def _html(self, text: str) -> str:
        return markdown.render(vault.LABEL.sub(lambda m: self.values.get(m[0], m[0]), text))

    def render(self) -> RenderedBlocks:
        rest = self.text[self.closed :]
        restart, length = self.closed == 0, markdown.closed_length(rest)
        self.closed, self.rendered = self.closed + length, len(self.text)
        return {
            "restart": restart,
            "closed": self._html(rest[:length]) if length else "",
            "open": self._html(_tidy(rest[length:])),
        }


def _tidy(block: str) -> str:
    """Without the marks of a link or a bold phrase whose end has not come yet."""
    block = HALF_A_LINK.sub(r"\1", block).rstrip("* \n")
    in_bold = block.rpartition("\n")[2].count("**") % 2 and "```" not in block
    return f"{block}**" if in_bold else block


async def _here_if_possible(render: Callable[[], SafeString]) -> SafeString:
    """Most cards and answers make no query, and a visit to a thread costs half as much again."""
    try:
        return render()
    except SynchronousOnlyOperation:
        return await in_database(render)


class PageConsumer(SessionConsumer):
    def __init__(self) -> None:
        super().__init__()
        self.drafts: dict[str, Blocks] = {}
        self.changed: TurnView | None = None  # the turn whose frames are going out
        self.held: dict[str, ExecutionChanged] = {}  # by execution
        self.drawn: dict[str, list[ExecutionView]] = {}  # by turn, the cards that the page has

    def deliver(self, event: News) -> None:
        if event["type"] != "tool":
            super().deliver(event)
            return
        if not self.held:
            wait = RUSH_CARD_SECONDS if llm.is_rush() else CARD_SECONDS
            self.loop.call_later(wait, self.deliver_held)
        latest = self.held.setdefault(call := event["state"]["execution_id"], event)
        if event["state"]["version"] >= latest["state"]["version"]:
            self.held[call] = event

    def deliver_held(self) -> None:
        for event in self.held.values():
            super().deliver(event)
        self.held.clear()

    def frames_for(self, event: SessionEvent) -> list[ServerFrame]:
        self.changed = event["state"] if event["type"] == "turn" else None
        frames = super().frames_for(event)
        whole = [frame for frame in frames if frame["type"] in WHOLE_TURN]
        return whole[-1:] or frames  # its HTML has all that the others say

    async def send_frame(self, frame: ServerFrame) -> None:
        if frame["type"] == "snapshot":
            turns = frame["content"]
            self.drafts = {t["id"]: Blocks(t["answer"]) for t in turns if not t["closed"]}
            self.drawn.clear()
            await self.send_html("snapshot", None, "chat/turns.html", turns=turns)
        elif frame["type"] == "tool":
            self.drawn.setdefault(frame["turn"], []).append(frame["content"])
            await self.send_html(
                "tool", frame["turn"], "chat/card.html", execution=frame["content"]
            )
        elif frame["type"] == "text":
            draft = self.drafts.setdefault(frame["turn"], Blocks())
            if draft.add(frame["offset"], frame["content"]):
                if labels := draft.new_labels():
                    real = await in_database(partial(vault.reveal, labels, owner_id=self.user.pk))
                    draft.values |= dict(zip(labels, real, strict=True))
                with acting_as(self.user):
                    is_long = draft.open_length > LONG_BLOCK
                    blocks = await in_tool_thread(draft.render) if is_long else draft.render()
                await self.send(to_json({"type": "text", "turn": frame["turn"], "content": blocks}))
        elif frame["type"] == "thinking" or frame["turn"] is None:
            await super().send_frame(frame)
        elif frame["type"] in WHOLE_TURN and self.changed:
            self.drafts[frame["turn"]] = Blocks(self.changed["answer"])
            if frame["type"] == "done":
                self.drafts.pop(frame["turn"], None)
            drawn = self.drawn.pop(frame["turn"], [])
            await self.send_html(
                "turn", frame["turn"], "chat/turn.html", turn=self.changed, drawn=drawn
            )

    async def send_html(
        self, kind: str, turn: str | None, template: str, /, **context: Any
    ) -> None:
        context |= {"user": self.user, "tokens": self.tokens}
        with acting_as(self.user):
            render = partial(render_to_string, template, context)
            turns = context.get("turns") or [context.get("turn", {})]
            # A long answer takes a second, which the few database threads cannot spare.
            if sum(len(each.get("answer", "")) for each in turns) > LONG_ANSWERS:
                html = await in_tool_thread(render)
            else:
                html = await (in_database if kind == "snapshot" else _here_if_possible)(render)
        await self.send(to_json({"type": kind, "turn": turn, "content": html}))

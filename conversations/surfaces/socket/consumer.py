"""The socket of one session; docs/api.md lists its frames."""

import asyncio
import json
import random
from contextlib import nullcontext, suppress
from typing import Any, Literal
from uuid import UUID

import structlog
from channels.consumer import get_handler_name
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from conversations import actions
from conversations.models import Session, Turn
from conversations.presenting import TurnView, present_turn, turns_for_owner
from conversations.sharing import lending
from conversations.surfaces.socket.follower import Follower, NeedsSnapshot, accepted
from conversations.surfaces.socket.frames import Ask, ClientFrame, ErrorFrame, ServerFrame, Stop
from conversations.surfaces.socket.hub import hub
from conversations.turns.events import AccessChanged, SessionEvent
from tools.common.errors import Refusal
from tools.common.outages import OUTAGE, unavailable
from tools.common.statements import compiled
from tools.common.threads import Places, in_database
from tools.common.users import User, acting_as
from tools.common.values import map_strings, storable, to_json
from tools.revision import Tokens

log = structlog.get_logger()

MAX_FRAME_LENGTH = 250_000
SNAPSHOT_TURNS = 20
SNAPSHOT_BYTES = 900_000  # clients commonly refuse a frame over 1 MiB
SIGNED_OUT = 4401
RECHECK_SECONDS = 5  # how long a socket may go on receiving after its user has lost access
IDLE_RECHECK_SECONDS = 300
HEAD_START_SECONDS = 0.002  # in which the loop sends the question on, before it draws anything


REQUEST: TypeAdapter[Ask | Stop] = TypeAdapter(ClientFrame)
# Narrow, so that in a burst the turns that have begun reach their text before more come in.
_entrance = Places(2)


class Reply(TypedDict):
    """To this socket's own request. It queues with the events, to keep its place among them."""

    type: Literal["reply"]
    frame: ServerFrame


News = SessionEvent | AccessChanged | Reply


class SessionConsumer(AsyncWebsocketConsumer):
    user: User

    def __init__(self) -> None:
        super().__init__()
        self.follower = Follower()
        self.events: asyncio.Queue[News] = asyncio.Queue()
        self.writer: asyncio.Task[None] | None = None
        # Frames wait for it, so that a question goes to the model before it is drawn.
        self.acting = asyncio.Lock()
        self.loop = asyncio.get_running_loop()
        self.checked_at = 0.0
        self.tokens: Tokens | None = None  # the user's revision, if that check has read it
        self.recheck_seconds = RECHECK_SECONDS

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """Channels would take a channel, which the bus holds for the whole process, and for each
        message a task and a thread, to tidy connections that `in_database` looks after."""
        self.scope, self.base_send = scope, send
        with suppress(StopConsumer):
            while message := await receive():
                await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        scope: Any = self.scope
        self.session_id: UUID = scope["url_route"]["kwargs"]["session_id"]
        self.identify = scope["identify"]
        if not await self.still_allowed():
            await self.close()
            return
        # Watch first: a change between reading the snapshot and watching would never arrive.
        hub.watch(self.session_id, self)
        await self.accept()
        self.writer = asyncio.create_task(self.write_frames())
        self.recheck_later()

    async def disconnect(self, code: int) -> None:
        hub.unwatch(self.session_id, self)
        if self.writer:
            self.writer.cancel()
            self.idle.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        request = None
        try:
            with acting_as(self.user):
                request = _parse(text_data or "")
                try:
                    async with self.acting:
                        with await _entrance.take() if isinstance(request, Ask) else nullcontext():
                            await in_database(self.act, request)
                        await asyncio.sleep(HEAD_START_SECONDS)
                except OUTAGE:
                    raise unavailable() from None
        except Refusal as refusal:
            error = ErrorFrame(type="error", turn=None, content=refusal.as_dict())
            if isinstance(request, Ask):
                error["client_id"] = request.client_id
            self.deliver(Reply(type="reply", frame=error))
        except PermissionError:
            await self.close(SIGNED_OUT)

    def act(self, request: Ask | Stop) -> None:
        began, user = self.loop.time(), self.identify()
        if user is None or user != self.user:
            raise PermissionError
        if isinstance(request, Ask):
            known = self.follower.turns.copy()
            turn = actions.ask(user, self.session_id, request.text, request.client_id)
            # That took all that `still_allowed` asks. A burst of questions is not checked as one.
            self.user, self.checked_at = user, began - random.uniform(0, RECHECK_SECONDS / 2)
            self.tokens = turn.entered_under
            if str(turn.pk) in known or turn.number <= self.follower.latest_in_snapshot:
                repeated = Reply(type="reply", frame=accepted(present_turn(turn, [])))
                self.loop.call_soon_threadsafe(self.deliver, repeated)
            return
        actions.stop_all(user, self.session_id, only=request.turn)

    def deliver(self, event: News) -> None:
        self.events.put_nowait(event)

    def is_up_to_date(self, turn: str, changed_at: str) -> bool:
        return self.follower.is_up_to_date(turn, changed_at)

    async def write_frames(self) -> None:
        try:
            await self.send_snapshot()
            while True:
                event = await self.events.get()
                async with self.acting:
                    stale = self.loop.time() - self.checked_at >= self.recheck_seconds
                if (stale or event["type"] == "access") and not await self.still_allowed():
                    await self.close(SIGNED_OUT)
                    return
                if event["type"] == "reply":
                    await self.send_frame(event["frame"])
                elif event["type"] != "access":
                    await self.send_event(event)
        except Exception:
            log.exception("socket failed")
            await self.close(4500)  # the client reconnects, and starts from a snapshot

    def recheck_later(self) -> None:
        """Even if no event comes."""
        self.idle = self.loop.call_later(IDLE_RECHECK_SECONDS, self.recheck)

    def recheck(self) -> None:
        self.deliver({"type": "access", "user": self.user.pk})
        self.recheck_later()

    async def send_event(self, event: SessionEvent) -> None:
        try:
            for each in self.frames_for(event):
                await self.send_frame(each)
        except NeedsSnapshot:
            await self.send_snapshot()

    def frames_for(self, event: SessionEvent) -> list[ServerFrame]:
        return list(self.follower.frames(event))

    async def send_snapshot(self) -> None:
        await self.send_frame(self.follower.snapshot(await in_database(self.recent_turns)))

    async def send_frame(self, frame: ServerFrame) -> None:
        await self.send(to_json(frame))

    async def still_allowed(self) -> bool:
        def check() -> bool:
            if (user := self.identify()) is None:
                return False
            self.user = user
            session = next(iter(_own_session(self.session_id, user.pk)), None)
            if session and session.continues:  # a share can end at any moment, with no event
                self.recheck_seconds = 0
            return session is not None and not lending.is_closed(user, session)

        self.checked_at, self.tokens = self.loop.time(), None
        return await in_database(check)

    def recent_turns(self) -> list[TurnView]:
        turns = Turn.objects.filter(session=self.session_id).order_by("-number")
        latest = list(turns[:SNAPSHOT_TURNS])
        if len(latest) == SNAPSHOT_TURNS:
            latest += turns.filter(closed=False, number__lt=latest[-1].number)
        states: list[TurnView] = []
        size = 0
        with acting_as(self.user):
            for state in turns_for_owner(latest):
                size += len(to_json(state).encode())
                if size < SNAPSHOT_BYTES or not states or not state["closed"]:
                    states.append(state)
        return states[::-1]


@compiled
def _own_session(session_id: UUID, user_id: int) -> QuerySet[Session]:
    return Session.objects.filter(pk=session_id, user=user_id).only("continues")


def _parse(text: str) -> Ask | Stop:
    if len(text) > MAX_FRAME_LENGTH:
        raise Refusal("frame_too_long", _("The message is too long. Shorten it and send it again."))
    try:
        return REQUEST.validate_python(map_strings(json.loads(text), storable))
    except (ValueError, RecursionError):
        raise Refusal("bad_frame", _("The message is not a valid ask or stop frame.")) from None

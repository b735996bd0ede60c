"""The socket of one session; docs/api.md lists its frames."""

import asyncio
import json
from typing import Annotated, Any, Literal
from uuid import UUID

import structlog
from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db.models import Q
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, TypeAdapter

from conversations import actions
from conversations.models import UNFINISHED, Session, Turn
from conversations.presenting import present_turn, turns_for_owner
from conversations.surfaces.socket.follower import Follower, Json, NeedsSnapshot, accepted, frame
from conversations.surfaces.socket.hub import RECHECK, Event, hub
from tools.common.errors import Refusal
from tools.common.threads import in_database
from tools.common.users import User, acting_as
from tools.common.values import map_strings, storable, to_json

log = structlog.get_logger()

MAX_FRAME_LENGTH = 250_000
SNAPSHOT_TURNS = 20
SNAPSHOT_BYTES = 900_000  # clients commonly refuse a frame over 1 MiB
SIGNED_OUT = 4401
RECHECK_SECONDS = 5  # how long a socket may go on receiving after its user has lost access
IDLE_RECHECK_SECONDS = 300


class Ask(BaseModel):
    type: Literal["ask"]
    text: str
    client_id: Annotated[str, Field(max_length=100, coerce_numbers_to_str=True)] = ""


class Stop(BaseModel):
    type: Literal["stop"]
    turn: UUID | None = None


REQUEST: TypeAdapter[Ask | Stop] = TypeAdapter(Annotated[Ask | Stop, Field(discriminator="type")])


class SessionConsumer(AsyncWebsocketConsumer):
    channel_layer_alias = ""  # the hub holds the process's one channel
    user: User

    def __init__(self) -> None:
        super().__init__()
        self.follower = Follower()
        self.events: asyncio.Queue[Event] = asyncio.Queue()
        self.writer: asyncio.Task[None] | None = None
        self.loop = asyncio.get_running_loop()
        self.checked_at = 0.0

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first visit a thread, to tidy connections that `in_database` looks after.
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

    async def disconnect(self, code: int) -> None:
        hub.unwatch(self.session_id, self)
        if self.writer:
            self.writer.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        request = None
        try:
            with acting_as(self.user):
                request = _parse(text_data or "")
                await in_database(self.act, request)
        except Refusal as refusal:
            about = {"client_id": request.client_id} if isinstance(request, Ask) else {}
            self.deliver(
                {"type": "frame", "frame": frame("error", None, refusal.as_dict(), **about)}
            )
        except PermissionError:
            await self.close(SIGNED_OUT)

    def act(self, request: Ask | Stop) -> None:
        user = self.identify()
        if user is None or user != self.user:
            raise PermissionError
        if isinstance(request, Ask):
            known = self.follower.turns.copy()
            turn = actions.ask(user, self.session_id, request.text, request.client_id)
            if str(turn.pk) in known or turn.number <= self.follower.latest_in_snapshot:
                repeated = {"type": "frame", "frame": accepted(present_turn(turn, []))}
                self.loop.call_soon_threadsafe(self.deliver, repeated)
            return
        unfinished = Turn.objects.filter(session=self.session_id, status__in=UNFINISHED)
        # Latest first, or stopping one turn would start the next.
        for turn in unfinished.filter(Q(pk=request.turn) if request.turn else Q()).order_by(
            "-number"
        ):
            actions.stop(turn)

    def deliver(self, event: Event) -> None:
        self.events.put_nowait(event)

    def is_up_to_date(self, turn: str, changed_at: str) -> bool:
        return self.follower.is_up_to_date(turn, changed_at)

    async def write_frames(self) -> None:
        try:
            await self.send_snapshot()
            while True:
                event = await self.next_event()
                stale = self.loop.time() - self.checked_at > RECHECK_SECONDS
                if (stale or event is RECHECK) and not await self.still_allowed():
                    await self.close(SIGNED_OUT)
                    return
                if event is not RECHECK:
                    await self.send_event(event)
        except Exception:
            log.exception("socket failed")
            await self.close(4500)  # the client reconnects, and starts from a snapshot

    async def next_event(self) -> Event:
        try:
            async with asyncio.timeout(IDLE_RECHECK_SECONDS):
                return await self.events.get()
        except TimeoutError:
            return RECHECK

    async def send_event(self, event: Event) -> None:
        if event["type"] == "frame":
            await self.send_frame(event["frame"])
        else:
            try:
                for each in self.follower.frames(event):
                    await self.send_frame(each)
            except NeedsSnapshot:
                await self.send_snapshot()

    async def send_snapshot(self) -> None:
        await self.send_frame(self.follower.snapshot(await in_database(self.recent_turns)))

    async def send_frame(self, content: Json) -> None:
        await self.send(to_json(content))

    async def still_allowed(self) -> bool:
        def check() -> bool:
            if (user := self.identify()) is None:
                return False
            self.user = user
            return Session.objects.filter(pk=self.session_id, user=user).exists()

        self.checked_at = self.loop.time()
        return await in_database(check)

    def recent_turns(self) -> list[Json]:
        turns = Turn.objects.filter(session=self.session_id).order_by("-number")
        latest = list(turns[:SNAPSHOT_TURNS])
        if len(latest) == SNAPSHOT_TURNS:
            latest += turns.filter(closed=False, number__lt=latest[-1].number)
        states: list[Json] = []
        size = 0
        with acting_as(self.user):
            for state in turns_for_owner(latest):
                size += len(to_json(state).encode())
                if size < SNAPSHOT_BYTES or not states or not state["closed"]:
                    states.append(state)
        return states[::-1]


def _parse(text: str) -> Ask | Stop:
    if len(text) > MAX_FRAME_LENGTH:
        raise Refusal("frame_too_long", _("The message is too long. Shorten it and send it again."))
    try:
        return REQUEST.validate_python(map_strings(json.loads(text), storable))
    except (ValueError, RecursionError):
        raise Refusal("bad_frame", _("The message is not a valid ask or stop frame.")) from None

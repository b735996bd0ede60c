"""daphne, made to wait for a slow reader. By itself it buffers a whole download in memory."""

import asyncio
from typing import Any

from daphne.server import Server  # importing it installs Twisted's reactor

# More than any page or API reply, which should not hold their database connection for a reader.
UNPACED_BYTES = 20_000_000


class Room(asyncio.Event):
    """Set while the socket can take more. To Twisted it is a producer."""

    def pauseProducing(self) -> None:
        self.clear()

    def resumeProducing(self) -> None:
        self.set()

    stopProducing = resumeProducing


class PacedServer(Server):
    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if not (message.get("more_body") and _is_long_and_open(protocol)):
            return await super().handle_reply(protocol, message)
        room = Room()
        room.set()
        protocol.registerProducer(room, streaming=True)
        try:
            await super().handle_reply(protocol, message)
            await room.wait()
        finally:
            if _is_long_and_open(protocol):
                protocol.unregisterProducer()


def _is_long_and_open(request: Any) -> bool:
    return request.sentLength > UNPACED_BYTES and not request.finished and bool(request.channel)

# ruff: noqa: E402
from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

http = get_asgi_application()  # sets Django up, so it comes before our own imports

from conversations.agent import loop
from conversations.surfaces.page.consumer import PageConsumer
from conversations.surfaces.socket.consumer import SessionConsumer
from conversations.surfaces.socket.hub import hub
from conversations.turns.dispatcher import dispatcher
from opsagent.accounts.sockets import refuse, signed_in

sockets: list[Any] = [
    path("ws/sessions/<uuid:session_id>/", SessionConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/page/<uuid:session_id>/", PageConsumer.as_asgi()),  # type: ignore[arg-type]
    re_path("", refuse),  # type: ignore[arg-type]
]
router = ProtocolTypeRouter({"http": http, "websocket": signed_in(URLRouter(sockets))})


async def application(scope: Any, receive: Any, send: Any) -> None:
    # daphne has no lifespan event, so the first request starts it.
    dispatcher.start(loop.drive, loop.begin, hub.catch_up)
    await router(scope, receive, send)

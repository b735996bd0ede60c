from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

http = get_asgi_application()  # sets Django up, so it comes before our own imports

from opsagent.accounts.sockets import refuse, signed_in  # noqa: E402

from conversations.live.consumer import SessionConsumer  # noqa: E402  # isort: skip
from conversations.live.hub import hub  # noqa: E402  # isort: skip

sockets: list[Any] = [
    path("ws/sessions/<uuid:session_id>/", SessionConsumer.as_asgi()),  # type: ignore[arg-type]
    re_path("", refuse),  # type: ignore[arg-type]
]
router = ProtocolTypeRouter({"http": http, "websocket": signed_in(URLRouter(sockets))})


async def application(scope: Any, receive: Any, send: Any) -> None:
    hub.start()  # daphne has no lifespan event, so the first request starts it
    await router(scope, receive, send)

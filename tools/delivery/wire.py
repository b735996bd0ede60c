"""What the other side answered.

Apprise reports only True or False. It says True when DingTalk, WeCom or a webhook puts an error in
a 200, and the same False for "refused" as for "no reply". It has no hook for this, so the two calls
through which it sends are wrapped. Outside `listening` the wrappers only pass calls on.
"""

import smtplib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

import requests

_heard: ContextVar[list[Any]] = ContextVar("heard")


@contextmanager
def listening() -> Iterator[list[Any]]:
    """For each request or mail: its Response, its SMTP (code, text), or its exception."""
    token = _heard.set([])
    try:
        yield _heard.get()
    finally:
        _heard.reset(token)


def _overheard(send: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(send)
    def call(*args: Any, **kwargs: Any) -> Any:
        heard = _heard.get([])
        try:
            heard.append(send(*args, **kwargs))
        except Exception as error:
            heard.append(error)
            raise
        return heard[-1]

    return call


requests.Session.send = _overheard(requests.Session.send)  # type: ignore[method-assign]
smtplib.SMTP.data = _overheard(smtplib.SMTP.data)  # type: ignore[method-assign]

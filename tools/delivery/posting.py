"""One HTTP request to a target, and what its reply means. Errors never quote the request."""

import json
import os
import ssl
from collections.abc import Callable
from functools import cache
from typing import Any

import httpx2
from apprise import NotifyBase
from django.utils.translation import gettext as _

from tools.common.errors import PassingFault
from tools.common.http import NEVER_SENT
from tools.delivery.outcomes import Refused, unanswered

LIMIT_SECONDS = 60


def post(
    plugin: NotifyBase,
    url: str | httpx2.URL,
    *,
    method: str = "POST",
    confirms: Callable[[httpx2.Response], bool] = lambda reply: True,
    is_limited: Callable[[httpx2.Response], bool] = lambda reply: False,
    **request: Any,
) -> httpx2.Response:
    """The reply, if it is a success that holds no error and `confirms` the message.

    `is_limited` recognises a chat service's rate limit, which lasts a minute unless it says.
    """
    plugin.throttle()
    try:
        with httpx2.Client(
            headers={"User-Agent": plugin.app_id},
            verify=plugin.verify_certificate and _certificates(),
            timeout=httpx2.Timeout(
                plugin.socket_read_timeout, connect=plugin.socket_connect_timeout
            ),
            follow_redirects=plugin.redirects,
        ) as client:
            reply = client.request(method, url, **request)
    except NEVER_SENT:
        # With ?redirect=yes, the connection that failed may not have been the first.
        raise PassingFault(_("No connection could be made."), sent=plugin.redirects) from None
    except (httpx2.RequestError, httpx2.InvalidURL):
        raise unanswered() from None
    if (by_the_minute := is_limited(reply)) or reply.status_code == 429:
        asked = reply.headers.get("retry-after", "")
        wait = max(1, int(asked)) if asked.isdecimal() else LIMIT_SECONDS * by_the_minute
        raise PassingFault(_("The service is limiting messages."), sent=False, retry_after=wait)
    if reply.status_code == 504:
        raise unanswered()
    complaint = _complaint(json_of(reply))
    if complaint and reply.is_success:
        raise Refused(complaint)  # "HTTP 200" would only puzzle the reader
    if not (reply.is_success and confirms(reply)):
        raise Refused(f"HTTP {reply.status_code} {complaint or _bare_reason(reply)}")
    return reply


def json_of(reply: httpx2.Response) -> dict[str, Any]:
    """Empty unless the body is a JSON object."""
    try:
        body = json.loads(reply.text.removeprefix("\ufeff"))  # the text, as it may be in GBK
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _complaint(body: dict[str, Any]) -> str:
    """The error in a body, in the ways that services commonly report one."""
    code = str(body.get("errcode", body.get("code", 0)))
    failed = (
        (code.lstrip("-").isdigit() and int(code) != 0 and not 200 <= int(code) < 300)
        or body.get("ok") is False
        or body.get("success") is False
        or str(body.get("status")).lower() in ("error", "fail", "failed", "failure")
        or body.get("error")
        or body.get("errors")
    )
    said = (body.get(key) for key in ("errmsg", "msg", "message", "error", "errors"))
    return str(next(filter(None, said), body)) if failed else ""


def _bare_reason(reply: httpx2.Response) -> str:
    """Slack's webhooks answer with one word, such as channel_is_archived."""
    return reply.text if reply.text.isidentifier() else ""


@cache  # slow to load
def _certificates() -> ssl.SSLContext:
    """Apprise trusts the authorities that these variables name, so every target does."""
    if not (path := os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")):
        return httpx2.create_ssl_context()
    if os.path.isdir(path):
        return ssl.create_default_context(capath=path)
    return ssl.create_default_context(cafile=path)

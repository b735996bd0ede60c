"""Sending one message through Apprise, and saying truly whether it arrived."""

import logging
import re
import smtplib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import requests
from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, OverflowMode
from django.utils.translation import gettext as _
from urllib3.exceptions import MaxRetryError

from tools.common.errors import PassingFault, Problem, ToolError
from tools.delivery import wire
from tools.delivery.letter import Letter
from tools.delivery.models import Target
from tools.results.export import write_export

logging.getLogger("apprise").setLevel(logging.WARNING)  # below that it logs URLs and recipients

TIMEOUT_SECONDS = 20
MAX_FILE_ROWS = 200_000
MAX_FILE_BYTES = 10_000_000  # what mail servers commonly take, once it is encoded
# For these Apprise takes any 200 as success.
BODY_UNREAD = {"NotifyJSON", "NotifyForm", "NotifyXML", "NotifyDingTalk", "NotifyWeComBot"}


def check(target: Target) -> str:
    """Read the URL without sending anything, and name its service."""
    return str(_plugin(target).service_name)


def send(target: Target, letter: Letter) -> None:
    """Raises ToolError when it was refused, PassingFault when it was unsent or is in doubt."""
    plugin = _plugin(target)
    with TemporaryDirectory() as folder:
        file = _write_file(letter, Path(folder)) if _takes_files(plugin) else None
        letter.attached = file is not None
        if _is_mail(plugin) and plugin.resolve_format(NotifyFormat.HTML) == NotifyFormat.HTML:
            body, form = letter.html(), NotifyFormat.HTML
        else:
            body, form = letter.plain(plugin.body_maxlen), NotifyFormat.TEXT
        with wire.listening() as heard:
            accepted = plugin.notify(
                title=letter.title,
                body=body,
                body_format=form,
                attach=file and str(file),
                overflow=OverflowMode.UPSTREAM,  # one message, which either arrives or does not
            )
    last = heard[-1] if heard else None
    if not accepted or (type(plugin).__name__ in BODY_UNREAD and _complaint(last)):
        raise _failure(target, plugin, heard)


def _plugin(target: Target) -> NotifyBase:
    # A redirect would turn the POST into a GET, and a login page's 200 into a success.
    asset = AppriseAsset(app_id="opsagent", app_desc="opsagent", http_redirects=False)
    plugin = Apprise.instantiate(target.url.strip(), asset)
    if plugin is None:
        detail = _(
            "This is not a URL that Apprise can send to. A plain webhook starts with json:// or "
            "jsons://, and mail with mailto:// or mailtos://."
        )
        raise ToolError("bad_target", detail)
    if _is_mail(plugin) and not getattr(plugin, "targets", None):
        raise ToolError("bad_target", _("The URL names no recipient. Add ?to=name@example.com."))
    plugin.socket_connect_timeout = max(plugin.socket_connect_timeout, TIMEOUT_SECONDS)
    plugin.socket_read_timeout = max(plugin.socket_read_timeout, TIMEOUT_SECONDS)
    return plugin


def _is_mail(plugin: NotifyBase) -> bool:
    return type(plugin).__name__ == "NotifyEmail"


def _takes_files(plugin: NotifyBase) -> bool:
    is_slack_hook = type(plugin).__name__ == "NotifySlack" and getattr(plugin, "mode", "") != "bot"
    return plugin.attachment_support and not is_slack_hook


def _write_file(letter: Letter, folder: Path) -> Path | None:
    if letter.result is None or not 0 < letter.result.row_count <= MAX_FILE_ROWS:
        return None
    name = re.sub(r"\W+", "-", letter.title).strip("-")[:60] or "result"
    path = folder / f"{name}.xlsx"
    with path.open("wb") as file:
        write_export(letter.result, "xlsx", file, None)
    return path if path.stat().st_size <= MAX_FILE_BYTES else None


def _failure(target: Target, plugin: NotifyBase, heard: list[Any]) -> Problem | PassingFault:
    if not heard:
        if _is_mail(plugin):
            detail = _("The mail server could not be reached, or refused the login or addresses.")
            return PassingFault(detail, sent=False)
        return PassingFault(_("The service did not confirm the message."))
    # With several recipients, channels or a file, an earlier part may have arrived.
    *earlier, last = heard
    if not all(map(_was_refused, earlier)) or (isinstance(last, tuple) and last[0] == 250):
        return PassingFault(_("Only part of it was accepted."))
    match last:
        case requests.exceptions.SSLError() if "CERTIFICATE_VERIFY_FAILED" not in str(last):
            return PassingFault(_("The secure connection broke."))
        case requests.ConnectionError(args=(MaxRetryError(), *_rest)):
            return PassingFault(_("No connection could be made."), sent=False)
        case requests.Response(status_code=429):
            return PassingFault(_("The service is limiting messages (HTTP 429)."), sent=False)
        case requests.Response() as reply if reply.status_code != 504:
            answer = f"HTTP {reply.status_code} {_complaint(reply)}"
        case smtplib.SMTPResponseException(smtp_code=code) | (int(code), bytes()):
            answer = f"SMTP {code}"
        case _:
            return PassingFault(_("It was sent, but no reply came."))
    for secret in re.findall(r"[\w-]{8,}", target.url):  # an error may quote the address
        answer = answer.replace(secret, "…")
    return ToolError("delivery_refused", _("The target answered: %s") % answer[:200].strip())


def _was_refused(reply: Any) -> bool:
    if isinstance(reply, requests.Response):
        return not reply.ok or bool(_complaint(reply))
    return isinstance(reply, tuple) and reply[0] != 250


def _complaint(reply: Any) -> str:
    """The error in a JSON body, in the ways that services commonly report one."""
    body = None
    with suppress(AttributeError, ValueError):
        body = reply.json()
    if not isinstance(body, dict):
        return ""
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

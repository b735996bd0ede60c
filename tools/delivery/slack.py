"""Slack's webhooks, workflows and bots. Unlike the other robots, it has channels and files."""

import time
from html import escape
from pathlib import Path
from typing import Any

from apprise import NotifyFormat, NotifyType
from apprise.plugins.slack import CHANNEL_RE, NotifySlack

from tools.common.errors import PassingFault
from tools.delivery.letter import Parcel
from tools.delivery.outcomes import Refused, partly_accepted, send_to_each
from tools.delivery.posting import json_of, post


def is_plain(plugin: NotifySlack) -> bool:
    """Blocks, templates and people named by their mail address are left to Apprise."""
    return not plugin.use_blocks and all(map(CHANNEL_RE.match, filter(None, plugin.channels)))


def send(plugin: NotifySlack, parcel: Parcel) -> None:
    text = plugin.dialect_convert(parcel.body, NotifyFormat(parcel.form))
    if plugin.workflow_path:
        base = plugin.workflow_url if plugin.mode == "workflow" else plugin.workflow_trigger_url
        text = f"{parcel.title}: {text}" if parcel.title else text
        post(plugin, "/".join([base, *plugin.workflow_path]), json={"text": text})
        return
    message = _message(plugin, parcel.title, text) | {"mrkdwn": parcel.form == "markdown"}
    reached = []

    def send_to(channel: str | None) -> None:
        addressed = message | _place(channel)
        if plugin.mode == "bot":
            reached.append(_call(plugin, "chat.postMessage", json=addressed).get("channel"))
            return
        base = plugin.webhook_url if plugin.mode == "hook" else plugin.webhook_gov_url
        url = f"{base}/{plugin.token_a}/{plugin.token_b}/{plugin.token_c}"
        post(plugin, url, json=addressed, confirms=lambda reply: reply.content == b"ok")

    try:
        send_to_each(plugin.channels, send_to)
    finally:  # the message promises the file, wherever it arrived
        if parcel.file and reached:
            _share(plugin, parcel.file, reached)


def _message(plugin: NotifySlack, title: str, text: str) -> dict[str, Any]:
    icon = plugin.include_image and plugin.image_url(NotifyType.INFO)
    footer = {
        "footer": plugin.app_id,
        "footer_icon": icon,
        "ts": plugin.include_timestamp and time.time(),
    }
    attachment = {
        "title": escape(title, quote=False),
        "text": text,
        "color": plugin.color(NotifyType.INFO),
        **(_given(footer) if plugin.include_footer else {}),
    }
    return _given({"attachments": [attachment], "icon_url": icon, "username": plugin.user})


def _place(channel: str | None) -> dict[str, Any]:
    """From #name, name, @user or +ID, each with an optional :thread. A webhook has its own."""
    if channel is None:
        return {}
    name, _, thread = channel.partition(":")
    name = name.removeprefix("+") if name[0] in "+@#" else f"#{name}"
    return _given({"channel": name, "thread_ts": thread})


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _share(plugin: NotifySlack, file: Path, channels: list[Any]) -> None:
    try:
        about = {"filename": file.name, "length": file.stat().st_size}
        slot = _call(plugin, "files.getUploadURLExternal", method="GET", params=about)
        content = {"file": (file.name, file.read_bytes())}
        post(plugin, slot["upload_url"], files=content, headers=_bearer(plugin))
        for channel in channels:
            shared = {"files": [{"id": slot["file_id"], "title": file.name}], "channel_id": channel}
            _call(plugin, "files.completeUploadExternal", json=shared)
    except (Refused, PassingFault, KeyError):
        raise partly_accepted() from None


def _call(plugin: NotifySlack, name: str, **request: Any) -> dict[str, Any]:
    reply = post(
        plugin,
        plugin.api_url.format(name),
        headers=_bearer(plugin),
        confirms=lambda reply: bool(json_of(reply).get("ok")),
        **request,
    )
    return json_of(reply)


def _bearer(plugin: NotifySlack) -> dict[str, str]:
    return {"Authorization": f"Bearer {plugin.access_token}"}

"""The group robots of Feishu, Lark, DingTalk and WeCom: one JSON request each."""

import base64
import hmac
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import httpx2
from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.feishu import NotifyFeishu
from apprise.plugins.lark import NotifyLark
from apprise.plugins.wecombot import NotifyWeComBot

from tools.delivery.letter import Parcel
from tools.delivery.posting import post

Json = dict[str, Any]


class Robot(NamedTuple):
    address: Callable[[Any], str | httpx2.URL]
    message: Callable[[Any, Parcel], Json]


def send(plugin: Any, parcel: Parcel) -> None:
    robot = ROBOTS[type(plugin)]
    post(plugin, robot.address(plugin), json=robot.message(plugin, parcel))


def _text(parcel: Parcel, newline: str = "\r\n") -> str:
    return newline.join(filter(None, [parcel.title, parcel.body]))


def _feishu_message(plugin: NotifyFeishu | NotifyLark, parcel: Parcel) -> Json:
    if parcel.form != "markdown":
        newline = "\n" if isinstance(plugin, NotifyLark) else "\r\n"
        return {"msg_type": "text", "content": {"text": _text(parcel, newline)}}
    title = {"tag": "plain_text", "content": parcel.title or plugin.app_desc}
    card = {
        "config": {"wide_screen_mode": True},
        "header": {"title": title, "template": "blue"},
        "elements": [{"tag": "div", "text": {"tag": "lark_md", "content": parcel.body}}],
    }
    return {"msg_type": "interactive", "card": card}


def _dingtalk_address(plugin: NotifyDingTalk) -> httpx2.URL:
    url = httpx2.URL(plugin.notify_url.format(token=plugin.token))
    if not plugin.secret:
        return url
    now = round(time.time() * 1000)
    digest = hmac.digest(plugin.secret.encode(), f"{now}\n{plugin.secret}".encode(), "sha256")
    # Percent-encoded once, here. Apprise does it twice.
    return url.copy_merge_params({"timestamp": now, "sign": base64.b64encode(digest).decode()})


def _dingtalk_message(plugin: NotifyDingTalk, parcel: Parcel) -> Json:
    at = {"atMobiles": plugin.targets, "isAtAll": False}
    if parcel.form != "markdown":
        return {"msgtype": "text", "text": {"content": _text(parcel)}, "at": at}
    title = parcel.title.lstrip("#- ") or plugin.app_desc
    markdown = {"title": title, "text": f"# {title}\n{parcel.body}"}
    return {"msgtype": "markdown", "markdown": markdown, "at": at}


def _wecom_message(_plugin: NotifyWeComBot, parcel: Parcel) -> Json:
    return {"msgtype": "text", "text": {"content": _text(parcel)}}


ROBOTS: dict[type, Robot] = {
    NotifyFeishu: Robot(lambda robot: robot.notify_url.format(token=robot.token), _feishu_message),
    NotifyLark: Robot(lambda robot: robot.webhook_url, _feishu_message),
    NotifyDingTalk: Robot(_dingtalk_address, _dingtalk_message),
    NotifyWeComBot: Robot(lambda robot: robot.api_url, _wecom_message),
}

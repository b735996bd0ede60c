"""Keys in the path of a web address, where some servers hand them out."""

import re
from collections.abc import Iterable
from typing import Any

from tools.common.values import map_strings
from tools.masking.credentials import SECRET

MASK = f"[{SECRET}]"
ADDRESS = re.compile(r"(https?://[^/\s]+)(/[^\s?#\"']{0,2000})", re.I)
# Too long for a word, and with digits among its letters.
KEY = re.compile(r"(?<=/)(?=[^/]{20})[^/]*?(?:[a-z]\d+[a-z]|\d[a-z]+\d)[^/]*", re.I)
# Nothing tells a short key from a word. So in an address that we call, any other step may be one.
UNUSUAL_STEP = re.compile(r"(?<=/)(?!(?:api|mcp|openai|rest|v\d\d?(?:beta)?)(?:/|$))[^/]+", re.I)
# What may stand before a quoted path: its host; that or no host, as in "GET /…"; anything.
HOSTED, OWN, ANYWHERE = "(?<={host})", r"(?:(?<={host})|(?<![a-z0-9/]))", ""


def without_keys(value: Any, called: Iterable[str] = ()) -> Any:
    """In any address, what has the form of a key. In those that are `called`, all that may be."""
    for address in sorted(called, key=len, reverse=True):
        value = without_path(value, address)
    return map_strings(value, lambda text: ADDRESS.sub(lambda m: m[1] + KEY.sub(MASK, m[2]), text))


def doubtful_steps(path: str, public: str = "") -> list[str]:
    return [step for step in UNUSUAL_STEP.findall(path) if step.lower() not in public.lower()]


def without_path(value: Any, address: str, *, public: str = "", where: str = HOSTED) -> Any:
    """Where that address is quoted. A step that is part of `public` stays."""
    host, slash, steps = address.partition("://")[2].rstrip("/").partition("/")
    if not (doubtful := doubtful_steps(path := slash + steps, public)):
        return value
    shown = "/".join(MASK if step in doubtful else step for step in path.split("/"))
    before = where.format(host=re.escape(host))
    quoted = re.compile(rf"{before}{re.escape(path)}(?![\w-])", re.I)
    return map_strings(value, lambda text: quoted.sub(shown, text) if "/" in text else text)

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


def without_keys(value: Any, called: Iterable[str] = ()) -> Any:
    """In any address, what has the form of a key. In those that are `called`, all that may be."""
    for address in sorted(called, key=len, reverse=True):
        value = without_path(value, address)
    return map_strings(value, lambda text: ADDRESS.sub(lambda m: m[1] + KEY.sub(MASK, m[2]), text))


def without_path(value: Any, address: str, *, also_bare: bool = False) -> Any:
    """Where that address is quoted. `also_bare`: even without its host, as in "Cannot GET /…"."""
    host, slash, steps = address.partition("://")[2].rstrip("/").partition("/")
    if (shown := UNUSUAL_STEP.sub(MASK, path := slash + steps)) == path:
        return value
    before = "" if also_bare else f"(?<={re.escape(host)})"
    quoted = re.compile(rf"{before}{re.escape(path)}(?![\w-])", re.I)
    return map_strings(value, lambda text: quoted.sub(shown, text))

"""Small helpers for the plain JSON values that pass between models, tools and storage."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import from_json, to_jsonable_python

UNVERIFIED = "[unverified]"  # stands by a figure in any text that nothing supports
CUT = "… (cut)"
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and UTF-8 refuses half a surrogate pair."""
    return UNSTORABLE.sub("\ufffd", text)


def map_leaves(value: Any, change: Callable[[Any], Any], in_keys: bool = True) -> Any:
    if isinstance(value, dict):
        return {
            change(key) if in_keys else key: map_leaves(item, change, in_keys)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [map_leaves(item, change, in_keys) for item in value]
    return change(value)


def map_strings(value: Any, change: Callable[[str], Any], *, in_keys: bool = True) -> Any:
    return map_leaves(value, lambda leaf: change(leaf) if isinstance(leaf, str) else leaf, in_keys)


def leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    elif value is not None:
        yield str(value)


def plain(value: Any) -> Any:
    """Dates, decimals, dataclasses and the like, as JSON values."""
    return to_jsonable_python(value, inf_nan_mode="strings", bytes_mode="base64", fallback=str)


to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value)


def json_in(text: str) -> dict[str, Any] | list[Any] | None:
    """The object or list that the whole text is, if it is one."""
    if text[:1] + text[-1:] in ("{}", "[]"):
        with suppress(ValueError):
            return from_json(text, allow_inf_nan=False)
    return None


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + CUT

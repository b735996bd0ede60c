"""A request as bytes. Its tools are most of it and seldom change, so they are encoded once."""

from functools import cached_property
from typing import Any

from pydantic_core import to_json

from conversations.llm.values import Json


class ToolList(list[Json]):
    """Requests share it, so it must not be changed."""

    @cached_property
    def data(self) -> bytes:
        return to_json(self)


def encoded(part: Any) -> bytes:
    """Of a request's body, or the whole."""
    if isinstance(part, ToolList):
        return part.data
    if isinstance(part, dict) and isinstance(tools := part.get("tools"), ToolList):
        rest = to_json({key: value for key, value in part.items() if value is not tools})
        return b'%b,"tools":%b}' % (rest[:-1], tools.data)
    return to_json(part)

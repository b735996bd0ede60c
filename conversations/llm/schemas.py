"""A tool's schema in the form that every provider takes. Calls are checked against the original."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from conversations.llm.values import Json, ToolSpec

# Keywords that Gemini refuses beside any other type.
ONLY_FOR = {"items": "array"} | dict.fromkeys(("properties", "required"), "object")


@lru_cache(maxsize=512)
def offered(tool: ToolSpec) -> Json:
    return tool._asdict() | {"parameters": _with_plain_parts(json.loads(tool.parameters))}


def _with_plain_parts(schema: Mapping[str, Any]) -> Json:
    plain = dict(schema)
    for key in schema.keys() & {"properties", "$defs"}:
        plain[key] = {name: _plain(part) for name, part in schema[key].items()}
    for key in schema.keys() & {"items", "additionalProperties"}:
        plain[key] = _plain(schema[key])
    return plain


def _plain(schema: Any) -> Any:
    """One type, no null among the choices, and no object that looks as if it must be empty."""
    if not isinstance(schema, dict):
        return schema
    if "anyOf" in schema or isinstance(schema.get("type"), list):
        return _one_of(schema)
    plain = _with_plain_parts(schema)
    choices = [plain.pop("const")] if "const" in plain else plain.pop("enum", ())
    if choices := [choice for choice in choices if choice is not None]:
        plain["enum"] = choices
    if plain.get("type") == "object" and not plain.get("properties"):
        plain.pop("properties", None)
        plain.setdefault("additionalProperties", True)
    return plain


def _one_of(schema: Json) -> Json:
    shared = {key: value for key, value in schema.items() if key not in ("anyOf", "description")}
    options = [shared | option for option in schema.get("anyOf", ())] or [
        {k: v for k, v in shared.items() if ONLY_FOR.get(k, kind) == kind} | {"type": kind}
        for kind in schema["type"]
    ]
    real = [_plain(option) for option in options if option.get("type") != "null"]
    plain = real[0] if len(real) == 1 else {"anyOf": real} if real else {}
    words: list[Any] = [schema.get("description") or plain.get("description")]
    words.append("(or null)" if len(real) < len(options) else None)
    return plain | ({"description": " ".join(filter(None, words))} if any(words) else {})

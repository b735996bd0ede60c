"""From an operation and its arguments to an HTTP request that goes nowhere else."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, unquote, urlencode

import httpx2

from tools.common.errors import ToolError
from tools.common.values import to_json
from tools.connectors.remote.credentials import Credentials
from tools.connectors.remote.models import Entry
from tools.connectors.services.operations import FORM, MULTIPART, VARIABLE, header_key
from tools.shapes import Arguments

# Many servers decode %2F before routing, and some twice, so encoding a slash is not enough.
LEAVES_SEGMENT = re.compile(r"[/\\\x00-\x1f\x7f]|\A[.\s]*(;|\Z)")
MAX_URL_LENGTH = 16_000


def without_ours(entry: Entry, credentials: Credentials) -> Entry:
    """The entry without the arguments that the credentials fill in."""
    ours = {("header", header_key(name)) for name in credentials.headers}
    ours |= {("query", header_key(name)) for name in credentials.query}
    filled = {
        place["argument"]
        for place in entry["places"]
        if (place["in"], header_key(place["name"])) in ours
        or (place["in"] == "cookie" and "cookie" in credentials.headers)
    }
    if not filled:
        return entry
    schema = entry["parameters"]
    remaining = {
        "properties": {n: p for n, p in schema["properties"].items() if n not in filled},
        "required": [name for name in schema.get("required", []) if name not in filled],
    }
    places = [place for place in entry["places"] if place["argument"] not in filled]
    return entry | {"parameters": schema | remaining, "places": places}


def build(
    base_url: str, credentials: Credentials, entry: Entry, arguments: Arguments
) -> dict[str, Any]:
    """The keyword arguments of `http.exchange`. Raises ToolError for a value that cannot go."""
    headers = {"accept": "application/json, */*;q=0.5"}
    query: list[tuple[str, str]] = []
    cookies = []
    for place, value in _given(entry, arguments, "query"):
        query += [pair for pair in _pairs(place, value) if pair[0] not in credentials.query]
    for place, value in _given(entry, arguments, "cookie"):
        cookies.append(f"{place['name']}={quote(_joined(place, value), safe='')}")
    for place, value in _given(entry, arguments, "header"):
        text = _joined(place, value).strip()
        if not (text.isascii() and text.isprintable()):
            raise _refused(place, "goes in a header, so it must be one line of ASCII")
        headers[place["name"].lower()] = text
    if cookies:
        headers["cookie"] = "; ".join(cookies)

    address = base_url.rstrip("/") + path_of(entry, arguments)
    if query := [*query, *credentials.query.items()]:
        address += ("&" if "?" in address else "?") + urlencode(query, quote_via=quote)
    if len(address) > MAX_URL_LENGTH:
        raise ToolError("invalid_arguments", "The arguments are too long for an address.")
    body = _body(entry, arguments)
    if "content" in body:
        headers["content-type"] = entry["media_type"]
    request = {"method": entry["method"], "url": httpx2.URL(address)}
    return request | body | {"headers": headers | credentials.headers}


def path_of(entry: Entry, arguments: Arguments) -> str:
    values = {}
    for place in (place for place in entry["places"] if place["in"] == "path"):
        value = arguments.get(place["argument"])
        text = "" if value is None else _joined(place, value)
        if LEAVES_SEGMENT.search(text) or LEAVES_SEGMENT.search(unquote(unquote(text))):
            raise _refused(
                place, "goes in the path, so it cannot be empty or dots, or hold a slash"
            )
        values[place["name"]] = quote(text, safe=",")
    return VARIABLE.sub(lambda variable: values[variable[1]], entry["path"])


def check_is_own_path(entry: Entry, arguments: Arguments, catalogue: Iterable[Entry]) -> None:
    """With the name "logout", GET /user/{name} would be another operation, with other rights."""
    path = unquote(path_of(entry, arguments)).rstrip("/")
    own = len(VARIABLE.sub("", entry["path"].rstrip("/")))
    for other in catalogue if "{" in entry["path"] else ():
        template = other["path"].rstrip("/")
        if other["method"] != entry["method"] or template.count("/") != path.count("/"):
            continue
        fixed = VARIABLE.split(template)[::2]
        pattern = "[^/]+".join(map(re.escape, fixed))
        if sum(map(len, fixed)) > own and re.fullmatch(pattern, path, re.IGNORECASE):
            raise ToolError("invalid_arguments", f"That path belongs to the tool {other['name']}.")


def _body(entry: Entry, arguments: Arguments) -> dict[str, Any]:
    media_type, places = entry["media_type"], entry["places"]
    if whole := next((place for place in places if place["in"] == "body"), None):
        if (body := arguments.get(whole["argument"])) is None:
            return {}
    else:
        placed = {place["argument"] for place in places}
        body = {name: value for name, value in arguments.items() if name not in placed}
        for place in (place for place in places if place["in"] == "field"):
            for argument in (place.get("otherwise"), place["argument"]):
                if argument in arguments:
                    body[place["name"]] = arguments[argument]
        if not media_type or (not body and entry["method"] == "GET"):
            return {}
    if media_type == FORM:
        pairs = [pair for name, value in body.items() for pair in _nested(name, value)]
        return {"content": urlencode(pairs)}
    if media_type == MULTIPART:
        fields = entry["parameters"]["properties"]
        files = {name for name, field in fields.items() if field.get("format") == "binary"}
        parts = [(name, _text(item)) for name, value in body.items() for item in _items(value)]
        return {"files": [(n, (n if n in files else None, text.encode())) for n, text in parts]}
    return {"content": to_json(body) if "json" in media_type else body}


def _given(entry: Entry, arguments: Arguments, where: str) -> Iterator[tuple[Entry, Any]]:
    for place in entry["places"]:
        if place["in"] == where and arguments.get(place["argument"]) is not None:
            yield place, arguments[place["argument"]]


def _pairs(place: Entry, value: Any) -> list[tuple[str, str]]:
    if place.get("deep"):
        return _nested(place["name"], value)
    if place.get("json") or place["separator"]:
        return [(place["name"], _joined(place, value))]
    exploded = value if isinstance(value, dict) else {place["name"]: value}
    return [pair for name, item in exploded.items() for pair in _nested(name, item)]


def _nested(name: str, value: Any) -> list[tuple[str, str]]:
    """A list repeats the name; an object gives `name[key]`."""
    if isinstance(value, dict):
        return [pair for key, item in value.items() for pair in _nested(f"{name}[{key}]", item)]
    return [(name, _text(item)) for item in _items(value)]


def _joined(place: Entry, value: Any) -> str:
    if place.get("json"):
        return to_json(value)
    if isinstance(value, dict) and not place["separator"]:
        return ",".join(f"{key}={_text(item)}" for key, item in value.items())
    if isinstance(value, dict):
        value = [part for pair in value.items() for part in pair]
    return (place["separator"] or ",").join(map(_text, _items(value)))


def _items(value: Any) -> list[Any]:
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value)


def _refused(place: Entry, reason: str) -> ToolError:
    return ToolError("invalid_arguments", f"{place['argument']} {reason}.")

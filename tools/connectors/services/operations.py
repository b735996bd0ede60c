"""From an OpenAPI 3 or Swagger 2 document to one catalogue entry for each operation.

An entry's `places` say where each argument goes in the request, and how it is written there.
"""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from tools.common.errors import Problem
from tools.connectors.remote.models import MAX_TOOLS, Entry
from tools.connectors.remote.schemas import (
    MAX_HOPS,
    Schema,
    brief,
    keyword,
    look_up,
    repair,
    types_of,
)
from tools.connectors.services.documents import unreadable

Node = dict[str, Any]

METHODS = ("get", "head", "post", "put", "patch", "delete", "options")
JSON, FORM, MULTIPART = (
    "application/json",
    "application/x-www-form-urlencoded",
    "multipart/form-data",
)
VARIABLE = re.compile(r"\{([^{}]*)\}")
PLAIN_PATH = re.compile(r"(?!.*/(?:\.|%2e){1,2}(?:/|$))/[^\x00-\x1f\x7f\\]{0,2000}", re.IGNORECASE)
# Swagger 2's collection formats and OpenAPI 3's styles. None repeats the name for each item.
SEPARATORS = {"multi": None, "ssv": " ", "tsv": "\t", "pipes": "|"}
SEPARATORS |= {"spaceDelimited": " ", "pipeDelimited": "|"}
HEADER_NAME = re.compile(r"[A-Za-z0-9_.-]+")
# Those that we set, and those that would steer a request elsewhere or speak for someone else.
RESERVED_HEADER = re.compile(
    r"host|authorization|cookie|accept|(accept|transfer)-encoding|connection|upgrade|expect|te"
    r"|forwarded|(content|proxy|x-forwarded|x-original|x-rewrite|x-http-method|x-method)(-.*)?"
    r"|idempotency-key|x-trace-id|x-acting-user"
)


def header_key(name: str) -> str:
    return name.lower().replace("_", "-")  # to many servers, X_Key is X-Key


def read_operations(document: Node) -> tuple[list[Entry], dict[str, str]]:
    """The entries, and for each operation that cannot be a tool, the reason."""
    entries: dict[str, Entry] = {}
    set_aside: dict[str, str] = {}
    for path, item in _mapping(document.get("paths")).items():
        try:
            item = {} if path.startswith("x-") else _followed(document, item)
        except Problem as problem:
            set_aside[path] = problem.detail
            continue
        item = {keyword(key): value for key, value in item.items()}
        for method in (method for method in METHODS if isinstance(item.get(method), dict)):
            label = f"{method.upper()} {path}"
            if len(entries) + len(set_aside) >= MAX_TOOLS:
                raise unreadable(_("The document has over %s operations.") % MAX_TOOLS)
            try:
                entry = _entry(document, method, path, item)
            except Problem as problem:
                set_aside[label] = problem.detail
                continue
            if entry["key"] in entries:
                entry["key"] += f" {label}"
            entries[entry["key"]] = entry
    if not entries:
        reasons = (f"{label}: {reason}" for label, reason in list(set_aside.items())[:3])
        raise unreadable(" ".join([_("The document has no usable operation."), *reasons]))
    return list(entries.values()), set_aside


def base_path(document: Node) -> str:
    """Where the document says its paths start, such as /api/v2. Its host is never used."""
    server = next(_mappings(document.get("servers")), {})
    variables = _mapping(server.get("variables"))
    address = VARIABLE.sub(
        lambda found: str(_mapping(variables.get(found[1])).get("default", "")),
        str(document.get("basePath") or server.get("url") or ""),
    )
    try:
        path = urlsplit(address).path.rstrip("/")
    except ValueError:
        return ""
    return path if PLAIN_PATH.fullmatch(path) else ""


def _entry(document: Node, method: str, path: str, item: Node) -> Entry:
    operation, path = item[method], path.partition("#")[0]
    if not PLAIN_PATH.fullmatch(path):
        raise unreadable(_("Its path must start with “/” and hold no “..”."))
    listed = [*_mappings(item.get("parameters")), *_mappings(operation.get("parameters"))]
    followed = (_followed(document, parameter) for parameter in listed)
    declared = {(keyword(p.get("in")), str(p.get("name"))): p for p in followed}
    variables = VARIABLE.findall(path)
    for name in variables:
        declared.setdefault(("path", name), {"type": "string"})

    key = brief(operation.get("operationId"), 200) or re.sub(r"\W+", "_", method + path).strip("_")
    summary, description = (brief(operation.get(k), 300) for k in ("summary", "description"))
    told = [text for text in (summary, description) if text]
    entry: Entry = {
        "key": key,
        "summary": brief(told[0] if told else _in_words(key), 120),
        "description": " ".join(told[-1:] if summary.rstrip(".") in description else told)
        or f"{method.upper()} {path}",
        "method": method.upper(),
        "path": path,
        "places": [],
        "media_type": "",
    }
    wanted: Schema = {"type": "object", "properties": {}, "required": []}
    for (where, name), parameter in declared.items():
        if where not in ("path", "query", "header", "cookie", "body", "formdata"):
            raise unreadable(_("Its parameter “%s” has no valid “in”.") % name)
        unused = where == "path" and name not in variables
        ours = where == "header" and RESERVED_HEADER.fullmatch(header_key(name))
        if unused or ours or where in ("body", "formdata"):
            continue
        if where in ("header", "cookie") and not HEADER_NAME.fullmatch(name):
            raise unreadable(_("“%s” is not a legal name for a header.") % name)
        argument = _free_name(name, where, wanted["properties"])
        content = _mapping(next(iter(_mapping(parameter.get("content")).values()), None))
        schema = (content or parameter).get("schema", parameter)
        # An id that is read-only in a body still has to be given in a path.
        own = {"readOnly": False, "description": parameter.get("description")}
        wanted["properties"][argument] = {"allOf": [schema], **own}
        if where == "path" or parameter.get("required") is True:
            wanted["required"].append(argument)
        place = {"argument": argument, "in": where, "name": name}
        entry["places"].append(place | _style(document, where, parameter))
    entry["parameters"] = repair(wanted, document)
    if method != "head" and (body := _body(document, operation, declared)):
        _add_body(entry, document, *body)
    return entry


def _style(document: Node, where: str, parameter: Node) -> Node:
    if "content" in parameter:
        return {"json": True}
    style = str(parameter.get("collectionFormat") or parameter.get("style") or "")
    if style in ("label", "matrix"):
        raise unreadable(_("Parameters in the style “%s” are not supported.") % style)
    by_default = "swagger" not in document and where == "query" and style in ("", "form")
    explode = parameter.get("explode", by_default) is True
    separator = None if explode else SEPARATORS.get(style, ",")
    return {"separator": separator, "deep": style == "deepObject"}


def _body(
    document: Node, operation: Node, declared: dict[tuple[str, str], Node]
) -> tuple[str, object, bool] | None:
    """The media type that we will send, its schema, and whether a body is required."""
    consumes = operation.get("consumes") or document.get("consumes")
    consumes = list(map(str, consumes)) if isinstance(consumes, list) else [JSON]
    if fields := {name: p for (where, name), p in declared.items() if where == "formdata"}:
        required = [name for name, field in fields.items() if field.get("required") is True]
        files = any(field.get("type") == "file" for field in fields.values())
        multipart = files or (MULTIPART in consumes and FORM not in consumes)
        properties = {
            name: field | {"type": "string", "format": "binary"}
            if field.get("type") == "file"
            else field
            for name, field in fields.items()
        }
        schema = {"type": "object", "properties": properties, "required": required}
        return MULTIPART if multipart else FORM, schema, bool(required)
    if body := next((p for (where, _name), p in declared.items() if where == "body"), None):
        content = dict.fromkeys(consumes, body)
    else:
        body = _followed(document, operation.get("requestBody", {}))
        content = _mapping(body.get("content"))
    if not content:
        return None
    preferred = (JSON, "json", "*/*", FORM, MULTIPART, "")
    chosen = next(kind for part in preferred for kind in content if part in kind)
    media_type = JSON if "*" in chosen else chosen.partition(";")[0].strip().lower()
    if not re.fullmatch(r"[\w.+-]+/[\w.+-]+", media_type, re.ASCII):
        raise unreadable(_("“%s” is not a media type.") % chosen)
    described = _mapping(content[chosen]).get("schema", {"type": "object"})
    if "json" not in media_type and media_type not in (FORM, MULTIPART):
        described = {"type": "string", "description": f"The content, as {media_type}"}
    elif "json" not in media_type:
        described = {"allOf": [described], "type": "object"}
    return media_type, described, body.get("required") is True


def _add_body(
    entry: Entry, document: Node, media_type: str, described: object, required: bool
) -> None:
    """An object's properties stand beside the parameters; any other body is one argument."""
    schema, parameters, places = repair(described, document), entry["parameters"], entry["places"]
    entry["media_type"] = media_type
    if "object" not in types_of(schema) or "anyOf" in schema:
        argument = _free_name("body", "request", parameters["properties"])
        parameters["properties"][argument] = schema
        places.append({"argument": argument, "in": "body", "name": ""})
        if required:
            parameters.setdefault("required", []).append(argument)
        return
    if schema.get("additionalProperties", not schema["properties"]):
        parameters["additionalProperties"] = schema.get("additionalProperties", True)
    own_path = {place["name"] for place in places if place["in"] == "path"}
    names = {*parameters["properties"], *schema["properties"]}
    for name, field in schema["properties"].items():
        argument = _free_name(name, "body", names) if name in parameters["properties"] else name
        parameters["properties"][argument] = field
        place = {"argument": argument, "in": "field", "name": name}
        # In PUT /users/{name}, the body is that same user unless the call renames it.
        replaces = entry["method"] in ("PUT", "PATCH") and entry["path"].endswith(f"/{{{name}}}")
        if replaces and name in own_path:
            place["otherwise"] = name
            field["description"] = f"Only if it is to differ from {name}"
        elif name in schema.get("required", []):
            parameters.setdefault("required", []).append(argument)
        places.append(place)


def _free_name(name: str, prefix: str, taken: Any) -> str:
    while name in taken:
        name = f"{prefix}_{name}"
    return name


def _followed(document: Node, node: object) -> Node:
    for _hop in range(MAX_HOPS):
        if not isinstance(node, dict) or "$ref" not in node:
            return _mapping(node)
        reference = node["$ref"]
        if (node := look_up(document, reference)) is None:
            break
    raise unreadable(
        _("%s is not in this document. Bundle the document into one file.") % brief(reference, 200)
    )


def _in_words(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]+", " ", key).capitalize()


def _mapping(value: object) -> Node:
    return value if isinstance(value, dict) else {}


def _mappings(value: object) -> Iterator[Node]:
    return (
        (item for item in value if isinstance(item, dict)) if isinstance(value, list) else iter(())
    )

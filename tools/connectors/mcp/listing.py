"""Keeping each server's stored tool list up to date."""

from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from tools.common.errors import PassingFault, Problem
from tools.connectors.mcp.models import McpServer
from tools.connectors.remote.models import Entry
from tools.connectors.remote.schemas import brief, repair

STORED = ["catalogue", "set_aside"]


def refresh(server: McpServer) -> str:
    """Says what was found. If the server fails, this raises a Problem and its tools stay."""
    from tools.connectors.mcp.client import Connection  # slow to import

    row = McpServer.objects.filter(pk=server.pk)  # its health is no change of configuration
    try:
        connection = Connection.to(server)
        listed = connection.credentials.hide(connection.list_tools())
    except (Problem, PassingFault) as fault:
        advice = _("Check that the server runs, and its address and credentials.")
        server.problem = brief(f"{fault.detail.rstrip('.')}. {advice}", 1000)
        row.update(problem=server.problem)
        raise Problem("unavailable", server.problem) from None
    before = (server.catalogue, server.set_aside)
    server.take_catalogue(*_entries(listed))
    server.listed_at, server.problem = timezone.now(), ""
    # Saving empties every process's cache of tools, so it waits for a real change.
    still_there = row.update(listed_at=server.listed_at, problem="")
    if still_there and (server.catalogue, server.set_aside) != before:
        server.save(update_fields=STORED)
    return _("Tools: %s.") % len(server.catalogue)


def _entries(listed: list[Any]) -> tuple[list[Entry], dict[str, str]]:
    entries, set_aside = {}, {}
    for position, tool in enumerate(listed, 1):
        key = tool.get("name") if isinstance(tool, dict) else None
        if not isinstance(key, str) or not 0 < len(key) <= 200:
            set_aside[f"#{position}"] = _("It has no usable name.")
            continue
        try:
            parameters = _parameters(tool.get("inputSchema"))
        except Problem as problem:
            set_aside[key] = problem.detail
            continue
        description = brief(tool.get("description"), 1000)
        first_sentence = description.split(". ")[0].split("。")[0]
        entries[key] = {
            "key": key,
            "summary": brief(tool.get("title"), 120) or brief(first_sentence, 120) or key,
            "description": description or key,
            "parameters": parameters,
        }
    return sorted(entries.values(), key=lambda entry: entry["key"]), set_aside


def _parameters(described: object) -> dict[str, Any]:
    """Providers want a plain object at the top, so alternatives there are pooled."""
    schema = repair(described, described)
    options = [*schema.get("anyOf", []), schema]
    properties = {n: p for option in options for n, p in option.get("properties", {}).items()}
    for name in properties:  # alternatives that disagree on a property leave it open
        forms = [o["properties"][name] for o in options if name in o.get("properties", {})]
        if any(form != forms[0] for form in forms):
            properties[name] = {"anyOf": forms}
    parameters = {"type": "object", "properties": properties}
    if "required" in schema:
        parameters["required"] = schema["required"]
    undescribed = not isinstance(described, dict) or "properties" not in described
    if others := schema.get("additionalProperties", undescribed and not properties):
        parameters["additionalProperties"] = others
    return parameters

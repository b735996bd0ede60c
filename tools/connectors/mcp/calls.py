"""One call of an MCP tool, and its result as the model reads it."""

from typing import Any

from tools.common.http import parsed
from tools.connectors.mcp.models import McpServer
from tools.connectors.remote import verdicts
from tools.context import Context
from tools.shapes import Arguments


def call(
    context: Context,
    server: McpServer,
    tool: str,
    arguments: Arguments,
    headers: dict[str, str] | None = None,
) -> Any:
    from tools.connectors.mcp.client import Connection  # slow to import

    connection = Connection.to(server, headers)
    result = connection.call(context, tool, arguments)
    credentials = connection.credentials
    hide = credentials.hide_in_error if result.is_error else credentials.hide
    content = hide(_content(result.model_dump(mode="json")))
    verdicts.check(context, server.rules, content, arguments, flagged=result.is_error)
    return content


def _content(result: dict[str, Any]) -> Any:
    parts = [_part(block) for block in result["content"]]
    structured = result["structured_content"]
    # Servers usually repeat it as text, and wrap what is no object as {"result": …}.
    wrapped = isinstance(structured, dict) and structured.keys() == {"result"}
    if structured is not None and structured not in parts and not (wrapped and parts):
        parts.append(structured)
    return parts[0] if len(parts) == 1 else parts or ""


def _part(block: dict[str, Any]) -> Any:
    if block["type"] == "text":
        return parsed(block["text"])
    resource = block.get("resource", block)
    if "uri" in resource:
        shown = ("uri", "title", "name", "description", "text")
        link = {key: resource[key] for key in shown if resource.get(key)}
        return link | ({"text": parsed(link["text"])} if "text" in link else {})
    return f"({block['type']} content, which cannot be shown)"

from collections.abc import Iterator
from typing import Any

from tools.common import http
from tools.common.errors import PassingFault, ToolError
from tools.connectors.remote import arguments as checks
from tools.connectors.remote.credentials import Credentials
from tools.connectors.remote.headers import call_headers
from tools.connectors.remote.models import Entry, provider_of
from tools.connectors.services import replies, requests
from tools.connectors.services.models import Service
from tools.context import Context
from tools.registry import Tool, provider
from tools.shapes import Arguments
from tools.traits import Effect


def operation_tool(service: Service, credentials: Credentials, entry: Entry) -> Tool:
    def validate(arguments: Arguments) -> Arguments:
        arguments = checks.validate(entry["parameters"], arguments)
        requests.build(service.url, credentials, entry, arguments)  # before anyone approves it
        requests.check_is_own_path(entry, arguments, service.catalogue)
        return arguments

    async def run(context: Context, arguments: Arguments) -> Any:
        try:  # again, as values that were behind placeholders come as text
            request = requests.build(service.url, credentials, entry, validate(arguments))
        except ToolError as error:
            if context.execution.in_doubt:  # this says nothing of the attempt before
                raise PassingFault(error.detail, sent=False) from None
            raise
        request["headers"] |= call_headers(context)
        return replies.outcome(context.execution, await http.exchange(**request), credentials)

    writing = Effect.IDEMPOTENT if service.idempotent else Effect.EXTERNAL
    effect = Effect.READ if entry["method"] in ("GET", "HEAD") else writing
    operation = f"{entry['method']} {entry['path']}"
    return service.tool(entry, operation, run, validate, effect=effect, deadline=service.deadline)


def tools_of(service: Service) -> Iterator[Tool]:
    credentials = Credentials.parse(service.credentials)
    for entry in service.catalogue:
        yield operation_tool(service, credentials, requests.without_ours(entry, credentials))


provider(provider_of(Service, tools_of))

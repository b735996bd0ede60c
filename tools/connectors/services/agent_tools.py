from collections.abc import Iterator
from typing import Any

from tools.common import http
from tools.common.errors import PassingFault, ToolError
from tools.connectors.remote import arguments as checks
from tools.connectors.remote.credentials import Credentials
from tools.connectors.remote.headers import call_headers
from tools.connectors.remote.models import Entry, provider_of
from tools.connectors.services import paths, replies, requests
from tools.connectors.services.models import Service
from tools.context import Context
from tools.registry import Tool, provider
from tools.shapes import Arguments
from tools.traits import Effect


def operation_tool(
    service: Service, credentials: Credentials, routes: list[paths.Route], entry: Entry
) -> Tool:
    def validate(arguments: Arguments) -> Arguments:
        given = {n: value for n, value in arguments.items() if n not in entry["constants"]}
        arguments = checks.validate(entry["parameters"], given)
        requests.build(service.url, credentials, entry, arguments)  # before anyone approves it
        paths.check_is_own(entry, arguments, routes)
        return arguments

    async def run(context: Context, arguments: Arguments) -> Any:
        try:  # again, as values that were behind placeholders come as text
            arguments = validate(arguments)
            request = requests.build(service.url, credentials, entry, arguments)
        except ToolError as error:
            if context.execution.in_doubt:  # this says nothing of the attempt before
                raise PassingFault(error.detail, sent=False) from None
            raise
        request["headers"] |= call_headers(context)
        reply = await http.exchange(**request)
        hide = credentials.hide if reply.succeeded else credentials.hide_in_error
        return replies.outcome(context, service, entry, reply, hide(reply.content), arguments)

    writing = Effect.IDEMPOTENT if service.idempotent else Effect.EXTERNAL
    effect = Effect.READ if entry["method"] in ("GET", "HEAD") else writing
    operation = f"{entry['method']} {entry['path']}"
    return service.tool(entry, operation, run, validate, effect=effect, deadline=service.deadline)


def tools_of(service: Service) -> Iterator[Tool]:
    credentials = Credentials.parse(service.credentials, service.url, service.name)
    routes = [(entry["method"], entry["path"], entry["name"]) for entry in service.catalogue]
    for label in service.set_aside:  # no tool, but the service has it all the same
        method, _space, path = label.rpartition(" ")
        routes.append((method, path, label))
    for entry in service.catalogue:
        yield operation_tool(service, credentials, routes, requests.as_offered(entry, credentials))


provider(provider_of(Service, tools_of))

"""What a service's reply means. A write that may have been applied is never called failed."""

from typing import Any

from tools.common.errors import PassingFault, ToolError
from tools.common.http import Reply
from tools.common.values import to_json
from tools.connectors.remote import verdicts
from tools.connectors.remote.credentials import Credentials
from tools.connectors.remote.models import Entry
from tools.connectors.services import pages
from tools.connectors.services.models import Service
from tools.context import Context
from tools.executor.listings import ONLY_THE_START
from tools.executor.outcomes import MAX_OUTPUT_LENGTH
from tools.registry import Output
from tools.results import records
from tools.shapes import Arguments
from tools.traits import Effect

CREATED, NO_CONTENT = 201, 204  # unlike 200, no wrapper of errors sends these
NOT_NOW = (425, 429)  # turned away untouched
GAVE_UP = (408, 499)  # gateways also say these when the service behind them is slow
NOT_IMPLEMENTED = (501, 505)
ASK_ELSEWHERE = (307, 308)  # other redirects are also how a form says "done"
# The service's own verdict on a key. Any other refusal may come from a gateway, or mean that
# the first attempt is still running (409) or has worked (404, to a DELETE).
VERDICTS = (400, 402, 422)
A_PAGE = "A web page came in place of the reply, perhaps to sign in. Tell an admin."


def outcome(
    context: Context,
    service: Service,
    entry: Entry,
    reply: Reply,
    content: Any,
    arguments: Arguments,
) -> Any:
    """What the model reads of a success. Anything else is raised."""
    execution = context.execution
    writes, status = execution.effect != Effect.READ, reply.status
    if reply.succeeded:
        if reply.broken and not writes:
            raise PassingFault("The reply broke off.")
        has_rule = bool(service.success_rule or service.failure_rule)
        heading = pages.stands_in(reply, expects_data=has_rule or entry.get("gives_data", False))
        if heading is not None:
            said = Credentials.parse(service.credentials, service.url).hide_in_error(heading)
            raise PassingFault(A_PAGE, said) if writes else ToolError("tool_failed", A_PAGE, said)
        if reply.broken and (has_rule or status not in (CREATED, NO_CONTENT)):
            raise PassingFault("The reply broke off before it said how the call ended.")
        rules = service.rules._replace(documented=entry.get("successes", {}).get(str(status)))
        verdicts.check(context, rules, content, arguments)
        context.is_unconfirmed &= status not in (CREATED, NO_CONTENT)
        return _with_caveats(reply, content, is_a_row=bool(execution.batch_id) and not writes)

    detail = f"HTTP {status}."
    # A redirect's body quotes its target, which may hold a login ticket.
    said = "A redirect, which is never followed. Tell an admin." if status < 400 else content
    if status in NOT_NOW:
        raise PassingFault(detail, said, sent=False)
    if (
        status in GAVE_UP
        or (status >= 500 and status not in NOT_IMPLEMENTED)
        or (status < 400 and writes and status not in ASK_ELSEWHERE)
        or (execution.in_doubt and status not in VERDICTS)
    ):
        raise PassingFault(detail, said)
    raise ToolError("service_refused", detail, said)


def _with_caveats(reply: Reply, content: Any, *, is_a_row: bool) -> Any:
    """Caveats come first, as a long output loses its end."""
    caveats: dict[str, Any] = {}
    if reply.broken:
        return {"http_status": reply.status, "note": "It was done, but the reply was lost."}
    if reply.status == 202:
        caveats["note"] = "Accepted. The service may not have finished it yet."
    elif records.list_in(content):  # it will be stored, however long
        return Output(content, is_cut=reply.too_long)
    elif reply.too_long or len(to_json(content)) > MAX_OUTPUT_LENGTH:
        if is_a_row and not reply.too_long:  # so will this
            return content
        caveats["note"] = ONLY_THE_START
        if isinstance(content, list) and not reply.too_long:
            caveats["items_in_whole_reply"] = len(content)
    elif content != "":
        return content
    return {"http_status": reply.status, **caveats} | ({"reply": content} if content else {})

from urllib.parse import quote

from tools.context import Context


def call_headers(context: Context) -> dict[str, str]:
    return {
        "idempotency-key": context.idempotency_key,
        "x-trace-id": context.execution.trace_id,
        "x-acting-user": quote(context.user.get_username(), safe="@+"),
    }

"""Checks and records around every call, in the order of settings.TOOL_INTERCEPTORS."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, lru_cache
from typing import Any

import structlog
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from tools.common.errors import Problem, ToolError
from tools.common.statements import compiled, counted
from tools.common.values import map_strings, to_json
from tools.context import Context
from tools.masking import own_secrets, patterns, vault
from tools.models import Execution
from tools.registry import Output, Tool

log = structlog.get_logger()


class Interceptor:
    def before(self, context: Context, tool: Tool) -> None:
        """Raise ToolError to refuse the call. Its arguments are valid; nobody has approved yet."""

    def after(self, context: Context, tool: Tool, output: Output | None) -> Output | None:
        """See or replace the output before it is stored. It is None when the call has failed."""
        return output


class Audit(Interceptor):
    """A log line for each outcome. The Execution row is the durable record."""

    def after(self, context: Context, tool: Tool, output: Output | None) -> Output | None:
        execution = context.execution
        elapsed = timezone.now() - (execution.started_at or execution.created_at)
        declared = tool.parameters.get("properties", ())
        log.info(
            "tool finished",
            tool=tool.name,
            user=execution.username,
            execution_id=execution.pk,
            arguments=to_json(vault.blanked(execution.arguments, context.user.pk, declared)),
            outcome="succeeded" if output else execution.status,
            attempts=execution.attempts,
            duration_ms=round(elapsed.total_seconds() * 1000),
        )
        return output


class RateLimit(Interceptor):
    def before(self, context: Context, tool: Tool) -> None:
        limit, execution = settings.TOOL_CALLS_PER_MINUTE, context.execution
        counts = execution.profile.rate_limited and not execution.batch_id  # a batch counts once
        if not (limit and counts):
            return
        earlier = _calls_in_the_minute_before(execution.created_at, context.user.pk)
        if earlier + execution.position >= limit:
            raise ToolError("rate_limited", f"Over {limit} tool calls a minute. Wait a minute.")


@lru_cache(maxsize=64)  # the calls of one round share their time
def _calls_in_the_minute_before(moment: datetime, user_id: int) -> int:
    return _calls_since(moment - timedelta(minutes=1), user_id)[0][0]


@compiled
def _calls_since(since: datetime, user_id: int) -> QuerySet[Any, tuple[int]]:
    calls = Execution.objects.filter(user=user_id, created_at__gte=since, batch=None)
    return counted(calls.filter(profile_fields__rate_limited=True))


class SecretScreen(Interceptor):
    """No key or password goes into a tool, and none of our own comes out of one."""

    def before(self, context: Context, tool: Tool) -> None:
        arguments = context.execution.arguments
        context.execution.arguments = map_strings(arguments, own_secrets.hidden)
        screened = map_strings(context.execution.arguments, patterns.redact)
        if f"[{patterns.SECRET}" in to_json(screened):
            raise ToolError("secret_in_arguments", "Keys and passwords may not go to a tool.")

    def after(self, context: Context, tool: Tool, output: Output | None) -> Output | None:
        return output and replace(output, data=map_strings(output.data, own_secrets.hidden))


def before(context: Context, tool: Tool) -> None:
    for interceptor in _load(*settings.TOOL_INTERCEPTORS):
        interceptor.before(context, tool)


def after(context: Context, tool: Tool, output: Output | None) -> Any:
    for interceptor in reversed(_load(*settings.TOOL_INTERCEPTORS)):
        try:
            output = interceptor.after(context, tool, output) or output
        except Problem as problem:  # the work is done, whatever is thought of its output
            output = output and Output(f"Done, but its output is withheld: {problem.detail}")
    return output


@cache
def _load(*paths: str) -> list[Interceptor]:
    return [import_string(path)() for path in paths]

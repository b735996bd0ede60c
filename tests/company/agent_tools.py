"""Tools as a company would write them. The tests' processes install this app."""

import os
import time
from pathlib import Path

import httpx2
from django.contrib.auth.models import Group

from tools import Card, Context, Effect, PassingFault, ToolError, tool

_http = httpx2.Client(verify=False, timeout=60)  # loopback only; skips loading certificates


def _post(context, url, body):
    try:
        reply = _http.post(url, json=body, headers={"Idempotency-Key": context.idempotency_key})
    except httpx2.TransportError as error:
        raise PassingFault(repr(error), sent=not isinstance(error, httpx2.ConnectError)) from error
    if reply.status_code >= 500:
        raise PassingFault(f"HTTP {reply.status_code}")
    if reply.status_code >= 400:
        raise ToolError("refused", reply.text)
    return reply.json()


def _refund_card(context, url, order, amount=10):
    return Card(f"Refund {amount} on order {order}")


@tool(effect=Effect.READ)
def echo(context: Context, text: str):
    """Say it back."""
    return text


@tool(effect=Effect.READ)
def fetch(context: Context, url: str):
    """Read from a service."""
    return _post(context, url, {})


@tool(effect=Effect.READ, slow=True)
def slow_fetch(context: Context, url: str):
    """Read from a slow service."""
    return _post(context, url, {})


@tool(effect=Effect.EXTERNAL, card=_refund_card)
def refund(context: Context, url: str, order: str, amount: float = 10):
    """Refund an order, at a service that ignores idempotency keys."""
    return _post(context, url, {"order": order, "amount": amount})


@tool(effect=Effect.IDEMPOTENT, card=_refund_card)
def keyed_refund(context: Context, url: str, order: str, amount: float = 10):
    """Refund an order, at a service that honours idempotency keys."""
    return _post(context, url, {"order": order, "amount": amount})


@tool(effect=Effect.DATABASE)
def add_team(context: Context, name: str, url: str = ""):
    """Write to our own database, then call `url` before the commit."""
    Group.objects.create(name=f"{name} {time.monotonic_ns()}")
    return _post(context, url, {"order": name}) if url else "added"


@tool(effect=Effect.EXTERNAL, deadline=1)
def spin(context: Context, trace_file: str):
    """Ignore the deadline, leaving the process id behind."""
    Path(trace_file).write_text(str(os.getpid()))
    while True:
        time.sleep(0.1)

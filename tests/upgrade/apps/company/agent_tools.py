"""Uses every name and option that docs/tools.md has promised."""

import os
import sys
import threading
from decimal import Decimal
from typing import Annotated, Literal

import httpx2
from pydantic import Field

import tools.registry
from tools import Card, Context, Effect, Output, PassingFault, ToolError, tool

_http = httpx2.Client(verify=False, timeout=600)  # loopback only; skips loading certificates
_tried = set()


def _post(context, path, **body):
    """The address is no argument, as stored calls outlive the mock that they were made for."""
    key = {"Idempotency-Key": context.idempotency_key}
    try:
        return _http.post(os.environ["COMPANY_URL"] + path, json=body, headers=key).json()
    except httpx2.TransportError as error:
        raise PassingFault("No reply.") from error


def _refund_card(context, order, amount):
    if amount > 1000:
        raise ToolError("too_much", "Refund less.")
    return Card(f"Refund ¥{amount} on order {order}")


@tool(effect=Effect.EXTERNAL, title="Refund an order", card=_refund_card)
def refund(context: Context, order: str, amount: Annotated[Decimal, Field(gt=0)]):
    """Refund an order."""
    return _post(context, "/refund", order=order, amount=str(amount))


@tool(effect=Effect.IDEMPOTENT)
def credit(context: Context, order: str):
    """Give store credit."""
    return _post(context, "/credit", order=order)


@tool(effect=Effect.EXTERNAL, deadline=600)
def notify(context: Context, order: str, phone: str):
    """Text a customer."""
    return _post(context, "/notify", order=order, phone=phone)


@tool(effect=Effect.DATABASE, harmless=True, attended_only=True)
def set_name(context: Context, name: Literal["Mei", "May"]):
    """Set the user's first name."""
    context.user.first_name = name
    context.user.save(update_fields=["first_name"])
    return name


@tool(effect=Effect.READ, slow=True)
def whoami(context: Context):
    """Who asks, when and where."""
    user, now = context.user.get_username(), context.now.isoformat()
    return Output({"user": user, "now": now, "in_worker": "worker" in sys.argv})


@tool(effect=Effect.READ, placeholders=tools.registry.Placeholders.REFUSE)
async def translate(context: Context, text: str):
    """Ask a third party."""
    if context.idempotency_key not in _tried:
        _tried.add(context.idempotency_key)
        raise PassingFault("Not connected yet.", sent=False)
    return text.upper()


@tool(effect=Effect.EXTERNAL, harmless=True, deadline=0.2)
def dawdle(context: Context):
    """Wait to be cancelled."""
    told = threading.Event()
    context.on_cancel(told.set)
    if told.wait(30):
        _post(context, "/cancelled", cancelled=context.cancelled.is_set())

"""Asking a model, with the request and its reply kept for the audit.

Each request repeats most of the one before it. So a stored request only lists the digests of its
messages and tools, and each of those is stored once per session, as a Fragment.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from hashlib import blake2b
from typing import Any, NamedTuple

import structlog
from django.utils import timezone

from conversations import llm
from conversations.audit.gate import Gate
from conversations.llm.values import Listener
from conversations.model_errors import explain
from conversations.models import Fragment, ModelCall, Turn
from tools.common import statements
from tools.common.values import UNSTORABLE, map_strings, storable, to_json

log = structlog.get_logger()

HISTORY_KEYS = ("messages", "input")
INTERRUPTED = {"code": "interrupted", "detail": "The reply was not read to its end."}


class Request(NamedTuple):
    """It has passed the gate."""

    endpoint: llm.Endpoint
    body: dict[str, Any]


class Recorder:
    """Asks on behalf of one turn. Records wait in memory for `save`, off the streaming path."""

    def __init__(self, turn: Turn, keys: Sequence[str]) -> None:
        self.turn = turn
        self.gate = Gate(turn.user_id, keys)
        self.unsaved: list[tuple[ModelCall, dict[str, Any], llm.Prices | None]] = []
        self.stored_digests: set[str] = set()
        self.used_digests: set[str] = set()

    def request(
        self,
        endpoint: llm.Endpoint,
        messages: Sequence[llm.ChatMessage],
        tools: Sequence[llm.ToolSpec] = (),
    ) -> Request:
        target = replace(endpoint, headers={"X-Trace-Id": self.turn.trace_id})
        return Request(target, llm.request_body(target, self.gate.cleared(messages), tools))

    async def ask(
        self, request: Request, purpose: ModelCall.Purpose, listener: Listener = lambda _: None
    ) -> llm.Reply:
        (target, body), is_round = request, purpose == ModelCall.Purpose.ROUND
        outcome: dict[str, Any] = {"error": INTERRUPTED}
        asked_at, started = timezone.now(), time.monotonic()
        try:
            reply = _storable(await llm.complete(target, body, listener))
            taken, given = reply.tokens
            outcome = {"reply": _fields(reply), "input_tokens": taken, "output_tokens": given}
            return reply
        except llm.ModelError as error:
            outcome = {"error": explain(error, target).as_dict()}
            raise
        finally:
            call = ModelCall(
                turn=self.turn,
                user_id=self.turn.user_id,
                purpose=purpose,
                round=self.turn.rounds + 1 if is_round else None,
                model=target.model,
                endpoint=target.name,
                stood_in_for=target.stands_in_for,
                created_at=asked_at,
                duration_ms=round((time.monotonic() - started) * 1000),
                **outcome,
            )
            self.unsaved.append((call, body, target.prices))
            log.info(
                "model call",
                purpose=purpose,
                round=call.round,
                endpoint=call.endpoint,
                outcome=call.error["code"] if call.error else "ok",
                duration_ms=call.duration_ms,
            )

    def save(self) -> None:
        fragments: dict[str, str] = {}

        def refer(value: Any) -> str:
            data = llm.encoded(value)
            digest = blake2b(data, digest_size=12).hexdigest()
            self.used_digests.add(digest)
            if digest not in self.stored_digests:
                fragments[digest] = data.decode()
            return digest

        unsaved, self.unsaved = self.unsaved, []
        for call, body, prices in unsaved:
            call.request = body | {k: [*map(refer, body[k])] for k in HISTORY_KEYS if k in body}
            if "tools" in body:
                call.request["tools"] = refer(body["tools"])
            # No usage came, or Stop cut it off; the budget still has to count the call.
            spent = call.reply or (call.error or {}).get("code") == "interrupted"
            if spent and not call.input_tokens:
                call.input_tokens = llm.estimate_tokens(to_json(body))
                call.output_tokens = llm.estimate_tokens(to_json(call.reply))
            if prices:
                cached = llm.Reply(usage=(call.reply or {}).get("usage")).cached_tokens
                call.cost = prices.cost(call.input_tokens, call.output_tokens, cached)
        session_id = self.turn.session_id
        rows = [Fragment(session_id=session_id, digest=d, body=b) for d, b in fragments.items()]
        statements.insert(rows, ignore_conflicts=True)
        statements.insert([call for call, *_ in unsaved])
        self.stored_digests.update(fragments)


def request_as_sent(call: ModelCall) -> dict[str, Any] | None:
    """None once retention has removed it."""
    if call.request is None or call.turn is None:
        return call.request
    request = dict(call.request)
    digests = [request.get("tools"), *(d for key in HISTORY_KEYS for d in request.get(key, ()))]
    rows = Fragment.objects.filter(session=call.turn.session_id, digest__in=digests)
    bodies = {row.digest: json.loads(row.body) for row in rows}
    if "tools" in request:
        request["tools"] = bodies.get(request["tools"])
    return request | {k: [*map(bodies.get, request[k])] for k in HISTORY_KEYS if k in request}


def _fields(reply: llm.Reply) -> dict[str, Any]:
    """The calls are copied, as the loop goes on to change their ids."""
    return vars(reply) | {"calls": [*map(asdict, reply.calls)]}


def _storable(reply: llm.Reply) -> llm.Reply:
    fields = _fields(reply)
    if "\\u0000" not in (text := to_json(fields)) and not UNSTORABLE.search(text):
        return reply
    fields = map_strings(fields, storable)
    return llm.Reply(**fields | {"calls": [llm.Call(**call) for call in fields["calls"]]})

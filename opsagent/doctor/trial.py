"""A small trial of the model, with a made-up tool that nothing runs."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from cryptography.fernet import InvalidToken
from django.db import DatabaseError
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from conversations import llm
from conversations.agent.history import tokens_in
from conversations.agent.profile import profile_on
from conversations.endpoints import choosing
from conversations.endpoints.models import Endpoint
from conversations.figures import markup
from conversations.formulas.evaluation import Scope
from conversations.formulas.syntax import Unusable
from conversations.formulas.tables import Table
from conversations.formulas.working import work_out
from conversations.llm.values import Listener
from conversations.model_errors import explain
from opsagent.doctor.findings import Finding
from opsagent.safekeeping.gate import Barred
from tools.results.models import Column

STOCK = llm.ToolSpec(
    "stock_level",
    "Units in stock for one product code.",
    json.dumps(
        {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]}
    ),
)
PROMPT = "You are an operations assistant. Use a tool for any figure."
HOW_MANY = "How many units of product K-7 are in stock?"
UNITS = "731"
STOCK_ROWS = '{"name":"r1","columns":["code","units"],"rows":[["K-7",731],["M-2",148]]}'
STOCK_COLUMNS: list[list[Any]] = [["K-7", "M-2"], [731, 148]]
TOWN = "Ravenna"
FILLER = "Stock by shelf: " + ", ".join(f"shelf {n} holds {n * 37 % 500} units" for n in range(40))
LONGEST_TRIAL = 64_000  # tokens, which are paid for

CONTAINER_MARKS = [Path("/.dockerenv"), Path("/run/.containerenv")]
IN_CONTAINER = _("In a container, localhost is the container. The host is host.docker.internal.")
STRONGER_MODEL = _("Choose a model trained for tool calls, and turn them on in its server.")
# Each names fields of an endpoint, or the variables that the environment's has in their place.
REMEDIES = {
    "context_overflow": _(
        "Widen the server's window (OLLAMA_CONTEXT_LENGTH for Ollama), or lower "
        "%(context_tokens)s to it."
    ),
    "model_not_configured": _(
        "Add an endpoint in admin, or set %(model)s, %(base_url)s and %(api_key)s."
    ),
    "model_unauthorized": _("Set %(api_key)s to a key that this provider accepts."),
    "model_quota": _("Add credit to the account with the provider."),
    "model_rate_limited": _("Wait a minute, or raise the account's rate limit."),
    "model_unavailable": _(
        "Check %(base_url)s (it usually ends in /v1) and that the server is running."
    ),
    "model_stalled": _("For a slow model, raise %(stall_seconds)s."),
    "model_refused": _("Check %(model)s, %(api)s and %(options)s."),
    "light": _("Correct %(light_model)s, or leave it empty."),
}
VARIABLES = {
    "base_url": "OPENAI_BASE_URL",
    "api_key": "OPENAI_API_KEY",
    "model": "OPSAGENT_MODEL",
    "light_model": "OPSAGENT_LIGHT_MODEL",
    "api": "OPSAGENT_MODEL_API",
    "options": "OPSAGENT_MODEL_OPTIONS",
    "context_tokens": "OPSAGENT_CONTEXT_TOKENS",
    "stall_seconds": "OPSAGENT_MODEL_STALL_SECONDS",
}


def check_model() -> Iterator[Finding]:
    try:
        endpoints = choosing.in_use()
    except (Barred, DatabaseError, InvalidToken):  # the check of the database has said why
        endpoints = [choosing.completed(Endpoint(from_environment=True))]
    for endpoint in endpoints:
        yield from Trial(endpoint).run()


class Trial:
    def __init__(self, endpoint: Endpoint, seconds: float = math.inf) -> None:
        self.endpoint, self.profile = endpoint, profile_on(endpoint)
        self.ends_at = time.monotonic() + seconds
        self.subject = ""
        self.has_answered = False

    def run(self) -> Iterator[Finding]:
        """Ends at the first request that fails."""
        parts = [
            (_("streaming"), self.streaming),
            (_("arguments"), self.arguments),
            (_("parallel calls"), self.parallel_calls),
            (_("use of a result"), self.use_of_a_result),
            (_("citations"), self.citations),
            (_("long prompt"), self.long_prompt),
        ]
        if self.profile.light_endpoint.model != self.endpoint.model:
            parts.append((_("light model"), self.light_model))
        name = "model" if self.endpoint.from_environment else self.endpoint.name
        for title, part in parts:
            self.subject = f"{name}: {title}"
            try:
                yield part()
            except llm.ModelError as error:
                yield self.failure(error, "light" if part == self.light_model else error.code)
                return

    def failure(self, error: llm.ModelError, kind: str) -> Finding:
        if self.is_out_of_time(error):
            whole = _("“opsagent doctor” makes the whole trial, however long it takes.")
            said = _("It was too slow to finish the trial here.")
            return self.found("warn" if self.has_answered else "FAIL", said, whole)
        remedy = self.remedy(kind)
        is_local = urlsplit(self.endpoint.base_url).hostname in ("localhost", "127.0.0.1", "::1")
        if kind == "model_unavailable" and is_local and any(map(Path.exists, CONTAINER_MARKS)):
            remedy = f"{IN_CONTAINER} {remedy}"
        return self.found("FAIL", explain(error, self.profile.endpoint).detail, remedy)

    def is_out_of_time(self, error: llm.ModelError) -> bool:
        return error.code == "model_stalled" and time.monotonic() >= self.ends_at - 0.1

    def remedy(self, kind: str) -> Any:
        labels = {
            field.name: f"“{capfirst(field.verbose_name)}”" for field in Endpoint._meta.fields
        }
        return REMEDIES.get(kind, STRONGER_MODEL) % (
            VARIABLES if self.endpoint.from_environment else labels
        )

    def found(self, level: Literal["ok", "warn", "FAIL"], text: Any, remedy: Any = "") -> Finding:
        return Finding(level, self.subject, str(text), str(remedy))

    def streaming(self) -> Finding:
        pieces: list[llm.Piece] = []
        started = time.monotonic()
        self.ask([llm.ChatMessage("user", "Count from one to ten, in words.")], [], pieces.append)
        count, seconds = sum(bool(piece.text) for piece in pieces), time.monotonic() - started
        if count > 1:
            facts = {"model": self.endpoint.model, "count": count, "seconds": seconds}
            return self.found(
                "ok", _("%(model)s sent %(count)d pieces in %(seconds).1f s.") % facts
            )
        remedy = _("Turn streaming on in the model's server or gateway.")
        return self.found("warn", _("The reply came in one piece."), remedy)

    def arguments(self) -> Finding:
        reply = self.ask([llm.ChatMessage("user", HOW_MANY)], [STOCK])
        if _codes(reply) == ["K-7"]:
            return self.found("ok", _("It called the tool with valid arguments."))
        made = ", ".join(f"{call.name}({call.arguments})" for call in reply.calls)
        got = made or (_("a call written as text") if reply.markup else _("no call"))
        return self.found("FAIL", _("Expected a call for K-7, got %s.") % got, STRONGER_MODEL)

    def parallel_calls(self) -> Finding:
        question = "Look up the stock of product K-7 and of product M-2, both at once."
        if _codes(self.ask([llm.ChatMessage("user", question)], [STOCK])) == ["K-7", "M-2"]:
            return self.found("ok", _("It made two calls in one round."))
        remedy = _(
            "It will work, in more rounds. Raise OPSAGENT_MAX_ROUNDS or choose a stronger model."
        )
        return self.found("warn", _("It did not make two calls in one round."), remedy)

    def use_of_a_result(self) -> Finding:
        # The model's own call, because some providers refuse one that lacks their signature.
        question = llm.ChatMessage("user", HOW_MANY)
        first = self.ask([question], [STOCK])
        llm.give_usable_ids(first.calls, set())
        results = [
            llm.ChatMessage("tool", f'{{"units":{UNITS}}}', call_id=c.id) for c in first.calls
        ]
        made = llm.ChatMessage("assistant", first.text, first.calls, vendor=first.vendor)
        if _codes(first) and UNITS in self.ask([question, made, *results], [STOCK]).text:
            return self.found("ok", _("It answered with the tool's figure."))
        return self.found("FAIL", _("It did not answer with the tool's figure."), STRONGER_MODEL)

    def citations(self) -> Finding:
        if self.endpoint.is_small:
            return self.found("ok", _("A small model is not asked to cite. Its plain copies pass."))
        question = "How many units of K-7 and M-2 are in stock, in total?"
        messages = [llm.ChatMessage("user", f"{question}\n\nA query has returned: {STOCK_ROWS}")]
        citations = markup.split(self.ask(messages, [], prompt=self.profile.prompt).text)[1]
        table = Table(
            "r1", "", None, [Column("code"), Column("units")], 2, STOCK_COLUMNS.__getitem__
        )
        for citation in citations:
            with suppress(Unusable):
                scope = Scope({"r1": table}.get, timezone.now())
                if work_out(citation.formula, scope, lambda _: False).value == sum(
                    STOCK_COLUMNS[1]
                ):
                    return self.found("ok", _("It cited the total as %s.") % citation.formula)
        remedy = _(
            "Figures that it works out will be marked as unverified. Choose a stronger model."
        )
        return self.found("warn", _("It did not cite a total with a usable formula."), remedy)

    def long_prompt(self) -> Finding:
        """Ollama drops the oldest messages of a request that overflows, and says nothing."""
        size = min(self.profile.request_tokens, LONGEST_TRIAL)
        filler = [llm.ChatMessage("user", FILLER), llm.ChatMessage("assistant", "Noted.")]
        opening = llm.ChatMessage("user", f"Remember: the warehouse is in {TOWN}.")
        question = llm.ChatMessage("user", "Which town is the warehouse in?")
        messages = [opening, filler[1], *filler * (size // tokens_in(filler)), question]
        sent, widen = tokens_in(messages), self.remedy("context_overflow")
        try:
            reply = self.ask(messages, [])
        except llm.ModelError as error:
            if error.code not in ("context_overflow", "model_stalled") or self.is_out_of_time(
                error
            ):
                raise
            said = _("It did not take about %s tokens.") % f"{sent:,}"
            cause = explain(error, self.profile.endpoint).detail
            return self.found("warn", f"{said} {cause}", self.remedy(error.code))
        read = reply.tokens[0]
        if TOWN.lower() in reply.text.lower():
            return self.found("ok", _("It recalled the start of %s tokens.") % f"{read or sent:,}")
        if 0 < read < sent // 2:
            kept = _("The server kept only %(read)s of about %(sent)s tokens, and gave no error.")
            return self.found("FAIL", kept % {"read": f"{read:,}", "sent": f"{sent:,}"}, widen)
        return self.found("warn", _("It forgot the start of about %s tokens.") % f"{sent:,}", widen)

    def light_model(self) -> Finding:
        self.ask([llm.ChatMessage("user", "Say OK.")], [], light=True)
        return self.found("ok", _("%s answers.") % self.endpoint.light_model)

    def ask(
        self,
        messages: list[llm.ChatMessage],
        tools: list[llm.ToolSpec],
        listener: Listener = lambda _: None,
        *,
        light: bool = False,
        prompt: str = PROMPT,
    ) -> llm.Reply:
        target = self.profile.light_endpoint if light else self.profile.endpoint
        seconds = min(target.deadline_seconds, self.ends_at - time.monotonic())
        target = replace(target, attempts=2, deadline_seconds=seconds)
        body = llm.request_body(target, [llm.ChatMessage("system", prompt), *messages], tools)
        reply = llm.run(llm.complete(target, body, listener))
        self.has_answered = True
        return reply


def _codes(reply: llm.Reply) -> list[str]:
    """What the reply looks up; nothing, if any of its calls is malformed."""
    with suppress(ValueError, KeyError, TypeError):
        if all(call.name == STOCK.name for call in reply.calls):
            return sorted(json.loads(call.arguments)["code"] for call in reply.calls)
    return []

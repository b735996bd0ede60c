"""The agent loop. Resuming after a crash or an approval is this same loop, reading stored rows."""

import asyncio
from dataclasses import dataclass, field
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _
from structlog.contextvars import bind_contextvars

from conversations import figures, limits, llm
from conversations.agent.context import Context
from conversations.audit import model_calls
from conversations.models import ModelCall
from conversations.turns.draft import Draft
from conversations.turns.transcript import Transcript, assistant_message
from tools.common.errors import Problem, ToolError
from tools.common.threads import in_database, in_tool_thread
from tools.common.values import to_json
from tools.executor import admission, runner
from tools.models import Status
from tools.registry import LEGAL_NAME


@dataclass
class Loop:
    transcript: Transcript
    context: Context
    draft: Draft
    recorder: model_calls.Recorder = field(init=False)
    claims: dict[UUID, runner.Claim] = field(default_factory=dict)  # stored as running, not yet run

    def __post_init__(self) -> None:
        self.turn = self.transcript.turn
        self.recorder = model_calls.Recorder(self.turn)

    async def run(self) -> None:
        """Returns when the turn is completed or parked."""
        while True:
            if self.transcript.unanswered and not await self.run_calls():
                return
            bind_contextvars(round=self.turn.rounds + 1)
            reply = self.planned_reply() if self.turn.planned_call else await self.ask_model()
            if reply.calls:
                await self.record_calls(reply)
            elif await in_database(self.accept_answer, reply):
                return

    @property
    def rounds_left(self) -> int:
        return settings.MAX_ROUNDS + self.transcript.corrected - self.turn.rounds

    @property
    def wants_follow_ups(self) -> bool:
        asked_in_chat = not self.turn.unattended and not self.turn.planned_call
        return settings.FOLLOW_UPS and asked_in_chat and not settings.SMALL_MODEL

    async def run_calls(self) -> bool:
        """Run the round's fast calls side by side. Says whether all its calls have now ended."""
        fast = [execution for _, execution in self.transcript.unanswered if not execution.in_worker]
        async with asyncio.TaskGroup() as group:
            for execution in fast:
                group.create_task(runner.run(execution, self.claims.pop(execution.pk, None)))
        return self.transcript.answer_calls() or await in_database(
            self.transcript.answer_calls_or_park, **self.draft.fields()
        )

    async def ask_model(self) -> llm.Reply:
        if self.turn.rounds > 1:  # it was checked with the question, and most turns end by now
            await in_database(limits.check_daily_tokens, self.context.user)
        # With no tools on offer, the last round has to end in an answer.
        tools = self.context.tools(self.transcript) if self.rounds_left > 1 else []
        while True:
            self.draft.begin_round()
            messages = self.context.messages(self.transcript, tools)
            try:
                reply = await self.recorder.ask(
                    ModelCall.Purpose.ROUND, messages, tools, self.draft.add
                )
            except llm.ContextOverflow:
                if self.context.shrink():
                    continue
                raise
            self.draft.flush()
            return reply

    def planned_reply(self) -> llm.Reply:
        """In place of the model: make the planned call, then say how it went."""
        plan = self.turn.planned_call
        assert plan is not None
        latest = next(reversed(self.transcript.executions.values()), None)
        unsent = latest and latest.status in (Status.FAILED, Status.CANCELLED)
        if latest is None or (unsent and self.turn.rounds <= self.turn.retries):
            return llm.Reply(calls=[llm.Call("", plan["tool"], to_json(plan["arguments"]))])
        if latest.status != Status.SUCCEEDED:
            raise Problem(**latest.error or {})
        return llm.Reply(text=_("Done. The result is shown above."))

    async def record_calls(self, reply: llm.Reply) -> None:
        out_of_rounds = self.rounds_left <= 1 and not self.turn.planned_call
        refusal = None
        if out_of_rounds:
            refusal = ToolError("no_rounds_left", "No more tools. Answer from what you have.")
        elif reply.truncated:
            refusal = ToolError("truncated", "The reply was cut off. Make fewer or shorter calls.")
        approved_by = (self.turn.planned_call or {}).get("approved_by", "")
        requests = [
            admission.Request(f"{self.turn.rounds}.{at}", c.name, c.arguments, approved_by, refusal)
            for at, c in enumerate(reply.calls)
        ]
        llm.give_usable_ids(reply.calls, self.context.call_ids(self.transcript))
        for call in reply.calls:  # a provider refuses a history that holds an illegal name
            call.name = call.name if LEGAL_NAME.fullmatch(call.name) else "unknown_tool"

        def record() -> None:
            caller = self.context.caller()
            executions = admission.admit(caller, requests)
            self.claims = runner.claim_unstored(executions, caller.toolbox)
            with transaction.atomic():
                self.transcript.record_calls(reply, settings.MODEL, executions)
                self.recorder.save()

        await in_tool_thread(record)  # a card may wait on another system
        if out_of_rounds:
            detail = _("The model kept calling tools and gave no answer. Retry, or ask for less.")
            raise Problem("too_many_rounds", detail)

    def accept_answer(self, reply: llm.Reply) -> bool:
        """Complete the turn; or, once, send an answer with untraced figures back."""
        text = reply.text.strip()
        if reply.truncated:
            text += "\n\n" + _("(The answer was cut off here. Ask me to continue.)")
        answer = figures.check_answer(self.turn, text, self.transcript.executions.values())
        accepted = not answer.complaint or self.transcript.corrected
        with transaction.atomic():
            if accepted:
                last, close = assistant_message(reply, settings.MODEL), not self.wants_follow_ups
                self.transcript.complete(last, answer, close=close, **self.draft.fields())
            else:
                self.transcript.record_correction(reply, settings.MODEL, answer.complaint)
            self.recorder.save()
        return accepted

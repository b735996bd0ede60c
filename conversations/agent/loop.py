"""The agent loop. Resuming after a crash or an approval is this same loop, reading stored rows."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _
from structlog.contextvars import bind_contextvars

from conversations import figures, llm
from conversations.agent import follow_ups, memory, summaries, titles
from conversations.agent.context import ModelContext
from conversations.agent.planned import planned_reply, terms_of
from conversations.agent.profile import profile_for
from conversations.audit.model_calls import Recorder, Request
from conversations.endpoints import budgets, health
from conversations.model_errors import explain
from conversations.models import ModelCall, Role, Turn
from conversations.turns import answer, driver
from conversations.turns.draft import Draft
from conversations.turns.transcript import Transcript, assistant_message
from tools.common.errors import Problem, ToolError
from tools.common.threads import in_database, in_tool_thread
from tools.common.users import acting_as
from tools.executor import admission, runner, waiting
from tools.executor.claims import Claim, claim_unstored
from tools.models import Execution
from tools.registry import LEGAL_NAME

ANSWER_NOW = (
    "(Automatic; the user did not write this.) No more tools can be called. Answer now from what "
    "you have, in the user's language, and say what you could not find out."
)
CALL_OR_ANSWER = (
    "(Automatic; the user did not write this.) A call that is written as text does nothing. "
    "Make a real tool call, or answer in words."
)


async def drive(session_id: UUID) -> None:
    """Answer the session's next turn, if it is free."""
    await driver.drive(Loop, session_id)


def begin(new: Turn) -> Coroutine[None, None, None]:
    """Answer a turn that was stored with our lease."""
    return driver.begin(Loop, new)


class Loop:
    def __init__(self, transcript: Transcript, draft: Draft) -> None:
        self.transcript, self.draft, self.turn = transcript, draft, transcript.turn
        self.profile = profile_for(self.turn, tokens=self.turn.entered_under)
        self.context = ModelContext.load(self.turn, self.profile, transcript.names)
        self.user = self.context.user
        self.recorder = Recorder(self.turn, self.profile.keys)
        for past in self.context.past:
            self.recorder.gate.traces |= past.traces
            self.recorder.stored_digests |= past.fragments
        self.failed: list[int] = []  # endpoints
        self.first_request: Request | None = None  # made here, which spares a visit to a thread
        self.claims: dict[UUID, Claim] = {}  # stored as running, not yet run
        if not transcript.messages:
            self.open()

    def open(self) -> None:
        suggested = [each for past in self.context.past for each in past.turn.recommendations]
        with acting_as(self.user), self.recorder.gate.expecting(self.context.unmasked_opening()):
            self.transcript.open(self.user, self.context.system, suggested)
            if not self.profile.plan:
                self.first_request = self.prepare(self.note)

    async def run(self) -> None:
        """Returns when the turn is completed or parked."""
        while True:
            if self.transcript.unanswered and not await self.run_calls():
                return
            bind_contextvars(round=self.turn.rounds + 1)
            reply = await self.next_reply()
            if reply.calls:
                await self.record_calls(reply)
            # A formula may read many rows, which must not hold up the database threads.
            elif await in_tool_thread(partial(self.accept_answer, reply)):
                return

    async def next_reply(self) -> llm.Reply:
        if self.profile.plan:
            return planned_reply(self.profile.plan, self.transcript)
        asked = self.transcript.question_back
        if asked and self.transcript.messages[-1].role == Role.TOOL:  # and not yet sent back
            return llm.Reply(text=asked["question"])
        return await self.ask_model()

    @property
    def suggests(self) -> bool:
        return self.profile.follow_ups and not self.transcript.question_back

    @property
    def rounds_left(self) -> int:
        return self.profile.max_rounds + self.turn.sent_back - self.turn.rounds

    @property
    def note(self) -> str:
        return ANSWER_NOW if self.rounds_left <= 1 else ""

    async def run_calls(self) -> bool:
        """Run the round's fast calls side by side. Says whether all its calls have now ended."""
        calls = [execution for _, execution in self.transcript.unanswered]
        later = list(filter(waiting.waits, calls))
        await self.run_fast([call for call in calls if call not in later])
        if later:
            await in_database(waiting.settle, later, calls, self.transcript.names)
            await self.run_fast(later)
        return self.transcript.answer_calls() or await in_database(
            self.transcript.answer_calls_or_park, **self.draft.fields()
        )

    async def run_fast(self, calls: list[Execution]) -> None:
        async with asyncio.TaskGroup() as group:
            for call in calls:
                if not call.in_worker:
                    group.create_task(runner.run(call, self.claims.pop(call.pk, None)))

    async def ask_model(self) -> llm.Reply:
        last = self.note == ANSWER_NOW
        reply = await self.ask(self.note)
        if last and (reply.calls or reply.markup):  # not every server obeys `tool_choice`
            reply = await self.ask(ANSWER_NOW, offers_tools=False)
        elif reply.markup and not reply.calls:
            reply = await self.ask(CALL_OR_ANSWER)
        if reply.markup and not reply.calls:
            error = llm.ModelError("model_markup", "It was asked twice.")
            raise explain(error, self.profile.endpoint)
        return reply

    def prepare(self, note: str, offers_tools: bool = True) -> Request:
        if self.turn.rounds > 1:  # it was checked with the question, and most turns end by now
            budgets.check(self.user, self.context.toolbox.revision)
        self.transcript.names.give(self.transcript.executions.values())
        endpoint = self.profile.endpoint
        endpoint = endpoint.without_calls() if note == ANSWER_NOW else endpoint
        tools = self.context.tools(self.transcript) if offers_tools else []
        messages = self.context.messages(self.transcript, tools, note)
        return self.recorder.request(endpoint, messages, tools)

    async def ask(self, note: str, *, offers_tools: bool = True) -> llm.Reply:
        while True:
            request = self.first_request or await in_database(self.prepare, note, offers_tools)
            endpoint, self.first_request = request.endpoint, None
            self.draft.begin_round(answer.said_before_calls(self.transcript.messages))
            try:
                reply = await self.recorder.ask(request, ModelCall.Purpose.ROUND, self.draft.add)
            except llm.ModelError as error:
                if error.code == "context_overflow" and self.context.shrink():
                    continue
                if error.is_outage and len(self.profile.line) > 1:
                    await in_database(self.fall_back, explain(error, endpoint))
                    continue
                raise explain(error, endpoint) from None
            self.draft.end_round()
            llm.calibrate(endpoint, self.context.last_size, reply.tokens[0])
            return reply

    def fall_back(self, fault: Problem) -> None:
        """The request is built anew, for the next endpoint's context and vendor fields."""
        health.mark_down(down := self.profile.line[0], fault.detail)
        self.failed.append(down.pk)
        self.profile = profile_for(self.turn, self.failed)
        self.context = ModelContext.load(self.turn, self.profile, self.transcript.names)

    async def record_calls(self, reply: llm.Reply) -> None:
        plan = self.profile.plan
        out_of_rounds = self.rounds_left <= 1 and not plan
        refusal = None
        if out_of_rounds:
            refusal = ToolError("no_rounds_left", "No more tools. Answer from what you have.")
        elif reply.truncated:
            refusal = ToolError("truncated", "The reply was cut off. Make fewer or shorter calls.")
        requests = []
        for at, c in enumerate(reply.calls):
            terms = terms_of(plan, at, retried=bool(self.turn.retries)) if plan else ("", refusal)
            requests.append(
                admission.Request(f"{self.turn.rounds}.{at}", c.name, c.arguments, *terms)
            )
        llm.give_usable_ids(reply.calls, self.context.call_ids(self.transcript))
        for call in reply.calls:  # a provider refuses a history that holds an illegal name
            call.name = call.name if LEGAL_NAME.fullmatch(call.name) else "unknown_tool"

        def record() -> None:
            caller = self.context.caller(str if plan else self.proofread)
            executions = admission.admit(caller, requests)
            ready = (call for call in executions if not waiting.waits(call))
            self.claims = claim_unstored(ready, caller.toolbox)
            with transaction.atomic():
                self.transcript.record_calls(reply, self.profile.author, executions)
                self.recorder.save()

        await in_tool_thread(record)  # a card may wait on another system
        if out_of_rounds:
            detail = _("The model kept calling tools and gave no answer. Retry, or ask for less.")
            raise Problem("too_many_rounds", detail)

    def proofread(self, written: str) -> str:
        """A title or a message for others. Its readers cannot click a figure, so none is marked."""
        checked = figures.check(written, self.transcript.evidence(self.user))
        if checked.faults:
            detail = " ".join(["Correct, cite or drop these figures.", *checked.faults[:10]])
            raise ToolError("untraced_figures", detail)
        return figures.for_delivery(checked.text, checked.figures)

    def accept_answer(self, reply: llm.Reply) -> bool:
        """Complete the turn; or, once, send an answer with untraced figures back."""
        text, transcript = reply.text.strip(), self.transcript
        if reply.truncated:
            text += "\n\n" + _("(The answer was cut off here. Ask me to continue.)")
        checked = transcript.checked(text, self.user)
        accepted = not checked.faults or self.turn.sent_back
        last = assistant_message(reply, self.profile.author)
        if not accepted:
            earlier_too = bool(transcript.checked("", self.user).faults)
            request = answer.complaint(checked.faults, replaces_all=earlier_too)
        with transaction.atomic():
            if accepted:
                transcript.complete(last, checked, close=not self.suggests, **self.draft.fields())
            else:
                transcript.record_correction(
                    last, checked, request, **self.draft.fields_after_rewrite()
                )
            self.recorder.save()
        if accepted:
            memory.keep(transcript, self.user.timezone, self.profile, self.recorder.used_digests)
        return accepted

    async def after_answer(self) -> None:
        messages = self.transcript.messages
        if self.suggests:
            questions = await follow_ups.suggest(self.context, self.recorder, messages[1].content)
            await in_database(self.transcript.close, questions)
            await in_database(self.recorder.save)
        if summaries.is_due(self.context, len(messages) - 1):
            await in_database(summaries.SUMMARISE.send, self.turn.pk)
        if self.profile.titles and titles.is_due(self.turn):
            await in_database(titles.GIVE_TITLE.send, self.turn.pk)

    def abandon(self) -> None:
        for claim in self.claims.values():
            runner.release(claim)
        self.recorder.save()

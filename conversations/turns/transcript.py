"""One turn's rows, and every write to them.

Messages that follow from stored rows (the opening two, and tool messages) wait for the next write.
After a crash, whoever resumes the turn makes them again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from conversations import figures, llm
from conversations.figures import marks
from conversations.models import Message, Role, Session, Turn, TurnStatus
from conversations.references import collect_references
from conversations.turns import answer, queue, replacing, retelling
from tools.common import statements
from tools.common.errors import ErrorView
from tools.common.users import User
from tools.executor import admission
from tools.executor.outcomes import tool_message
from tools.executor.transitions import lease_end
from tools.masking import vault
from tools.models import Execution, Status
from tools.results.names import Names
from tools.shapes import QuestionBack


class Interrupted(Exception):
    """The user asked for Stop, or another process has taken the turn over."""


@dataclass
class Transcript:
    turn: Turn
    messages: list[Message]
    executions: dict[UUID, Execution]

    def __post_init__(self) -> None:
        self.held = Q(lease_token=self.turn.lease_token, closed=False)
        self.stored = len(self.messages)
        session = self.turn.session
        has_names = session.has_files or session.continues or session.delegated_by_id
        is_new = self.turn.number == 1 and not (self.messages or has_names)
        self.names = Names(session.pk, is_new=is_new)

    @classmethod
    def load(cls, turn: Turn) -> "Transcript":
        messages = list(turn.messages.all())
        transcript = cls(turn, messages, {})
        if any(message.calls for message in messages):
            transcript.reload_executions()
        return transcript

    def reload_executions(self) -> None:
        rows = Execution.objects.filter(scope=self.turn.pk, batch=None)
        rows = rows.select_related("retried_by").order_by("created_at", "position")
        self.executions = {row.pk: row for row in rows}

    @property
    def unanswered(self) -> list[tuple[dict[str, Any], Execution]]:
        """The latest round's calls, until their tool messages are written."""
        calls = self.messages[-1].calls if self.messages else []
        return [(call, self.executions[UUID(call["execution_id"])]) for call in calls]

    @property
    def question_back(self) -> QuestionBack | None:
        """If the latest round of calls has asked the user one."""
        rounds = [message.calls for message in self.messages if message.calls]
        for call in rounds[-1] if rounds else ():
            shown = self.executions[UUID(call["execution_id"])].attachment
            if shown and shown["kind"] == "question":
                return shown
        return None

    def write(self, *messages: Message, **changes: Any) -> None:
        """Renew the lease and append messages, unless the turn is no longer ours to continue."""
        with transaction.atomic(savepoint=False):
            kept = {"lease_expires_at": queue.lease_until(), "drew_on": self.turn.drew_on}
            unstopped = Q(self.held, stop_requested=False)
            if queue.move(self.turn, unstopped, **kept | changes):
                self._append(*messages)
                return
        raise Interrupted

    @property
    def is_due_for_renewal(self) -> bool:
        return not self.turn.lease_expires_at or self.turn.lease_expires_at < lease_end()

    def save_draft(self, **draft: Any) -> bool:
        """Renew the lease. False means Stop, or that the turn was taken over."""
        running = Q(self.held, pk=self.turn.pk, status=TurnStatus.RUNNING, stop_requested=False)
        draft |= {"drew_on": self.turn.drew_on, "changed_at": timezone.now()}
        until = queue.lease_until()
        if saved := statements.update(Turn, running, lease_expires_at=until, **draft):
            self.turn.lease_expires_at = until
        return bool(saved) or self.turn.status != TurnStatus.RUNNING  # we have just let go

    def open(self, user: User, system: str, suggested: Sequence[str] = ()) -> None:
        """A clicked follow-up gets its placeholders back, even for a name such as May."""
        question = self.turn.question
        if suggested := [each for each in suggested if vault.labels_in(each)]:
            shown = vault.reveal(suggested, owner_id=user.pk, viewer=user)
            question = dict(zip(shown, suggested, strict=True)).get(question, question)
        question = vault.mask(user, question, vault.OWN_WORDS)
        self.messages = [
            Message(role=Role.SYSTEM, content=system),
            Message(role=Role.USER, content=question),
        ]

    def record_calls(self, reply: llm.Reply, model: str, executions: list[Execution]) -> None:
        """A round's message and its executions are stored together or not at all."""
        message = assistant_message(reply, model)
        message.calls = [
            vars(call) | {"execution_id": str(execution.pk)}
            for call, execution in zip(reply.calls, executions, strict=True)
        ]
        with transaction.atomic(savepoint=False):
            self.write(message, rounds=self.turn.rounds + 1)
            admission.store_new(executions)
            replacing.replace_earlier_cards(self.turn, executions)
        self.executions |= {execution.pk: execution for execution in executions}

    def record_correction(
        self, draft: Message, checked: figures.Checked, request: Message, **fields: Any
    ) -> None:
        """The reader keeps the text, with its marks, while the model is asked to mend it."""
        draft.is_correction = True
        shown = {"answer": checked.text, "figures": checked.figures, "sent_back": True}
        self.write(draft, request, rounds=self.turn.rounds + 1, **fields | shown)
        queue.announce(self.turn, list(self.executions.values()))

    def evidence(self, user: User | None) -> figures.Evidence:
        calls, parent = list(self.executions.values()), self.turn.session.delegated_by
        zone = self.turn.zone or (user and user.timezone)
        now = (self.turn.as_of or timezone.now()).astimezone(ZoneInfo(zone) if zone else None)
        return figures.Evidence(user, self.names, now, calls, parent)

    def checked(self, last_words: str, user: User | None) -> figures.Checked:
        """The whole answer, if the model were to end with these words."""
        written = answer.joined([*answer.said_before_calls(self.messages), last_words.strip()])
        return figures.check(written, self.evidence(user))

    def with_notes(self, checked: figures.Checked) -> figures.Checked:
        return answer.with_notes(checked, self.turn.question, list(self.executions.values()))

    def answer_calls(self) -> bool:
        """Add the round's tool messages, unless a call is still open."""
        if any(execution.is_open for _, execution in self.unanswered):
            return False
        self.messages += self._tool_messages()
        return True

    def answer_calls_or_park(self, **draft: Any) -> bool:
        """Look again at the calls that others run; if one is still open, let go of the turn."""
        self.reload_executions()
        if self.answer_calls():
            self.names.reload()  # a worker may have given some
            return True
        draft["answer"] = self.with_notes(
            figures.Checked(answer.without_notes(draft["answer"]))
        ).text
        waits = any(call.status == Status.AWAITING_APPROVAL for call in self.executions.values())
        if waits and draft["first_response_ms"] is None:  # the rest is the approver's time
            draft["first_response_ms"] = milliseconds_since_asked(self.turn)
        self.write(status=TurnStatus.WAITING, lease_token=None, lease_expires_at=None, **draft)
        queue.announce(self.turn)
        queue.advance(self.turn.session_id)  # the call may have ended while we were parking
        return False

    def complete(
        self, last: Message, checked: figures.Checked, *, close: bool, **draft: Any
    ) -> None:
        """Store the answer and free the session. Unless it closes now, follow-ups will come."""
        changes = draft | self._ending(TurnStatus.COMPLETED, checked)
        if asked := self.question_back:
            changes["recommendations"] = asked["choices"]
        with transaction.atomic(savepoint=False):
            self.write(last, rounds=self.turn.rounds + 1, **changes, **(CLOSED if close else {}))
            self._ended(list(self.executions.values()))

    def close(self, recommendations: list[str]) -> None:
        if queue.move(self.turn, self.held, recommendations=recommendations, **CLOSED):
            queue.announce(self.turn)

    def end(
        self,
        status: TurnStatus,
        last_words: str = "",
        error: ErrorView | None = None,
        **draft: Any,
    ) -> None:
        """Stop or fail, keeping the text so far and leaving no finished call unanswered."""
        # Afresh: Stop may have come while a write was in flight, or rolled it back.
        stored = Transcript.load(self.turn)
        self.messages = stored.messages or self.messages[:2]
        self.stored, self.executions = stored.stored, stored.executions
        checked = self.checked(last_words, self.turn.user)
        # With nothing new, what the reader had stays: from before a correction, retry or crash.
        had = answer.without_notes(self.turn.answer)
        if not last_words.strip() and len(had) > len(checked.text):
            written = marks.as_written(had, self.turn.figures)
            checked = figures.check(written, self.evidence(self.turn.user))
        changes = draft | self._ending(status, checked) | {"drew_on": self.turn.drew_on}
        with transaction.atomic():
            unfinished = self.held & ~Q(status=TurnStatus.COMPLETED)
            if queue.move(self.turn, unfinished, error=error, **changes, **CLOSED):
                self.answer_calls()
                self._append()
                self._ended()

    def _ending(self, status: TurnStatus, checked: figures.Checked) -> dict[str, Any]:
        return {
            "status": status,
            "answer": self.with_notes(checked).text,
            "figures": checked.figures,
            "references": collect_references(self.executions.values()),
            "total_ms": milliseconds_since_asked(self.turn),
        }

    def _ended(self, executions: list[Execution] | None = None) -> None:
        if not self.turn.attended:
            Session.objects.filter(pk=self.turn.session_id).update(unread=True)
        queue.announce(self.turn, executions)
        if answer.NOTE in self.turn.answer:  # a write may have ended since we read it
            transaction.on_commit(lambda: retelling.retell(self.turn.pk), robust=True)
        # After the commit, or a question asked meanwhile would find us still running, unseen.
        transaction.on_commit(lambda: queue.advance(self.turn.session_id), robust=True)

    def _tool_messages(self) -> list[Message]:
        return [
            Message(
                role=Role.TOOL,
                content=tool_message(execution),
                tool_call_id=call["id"],
                tool_name=execution.tool,
                arguments=execution.arguments,
            )
            for call, execution in self.unanswered
        ]

    def _append(self, *messages: Message) -> None:
        self.messages += messages
        unstored = self.messages[self.stored :]
        for position, message in enumerate(unstored, self.stored):
            message.turn, message.position = self.turn, position
        statements.insert(unstored)
        self.stored += len(unstored)


CLOSED = {"closed": True, "lease_token": None, "lease_expires_at": None}


def assistant_message(reply: llm.Reply, model: str) -> Message:
    return Message(role=Role.ASSISTANT, content=reply.text, vendor=reply.vendor, model=model)


def milliseconds_since_asked(turn: Turn) -> int:
    return max(0, round((timezone.now() - turn.created_at).total_seconds() * 1000))

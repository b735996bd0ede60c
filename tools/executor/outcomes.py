"""An outcome as it is stored, masked and bounded, and as the model reads it."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Q
from django.utils import timezone

from tools.common.errors import Problem
from tools.common.values import (
    CUT,
    as_text,
    json_in,
    map_strings,
    plain,
    shorten,
    storable,
    to_json,
)
from tools.context import Context
from tools.executor.transitions import finish
from tools.masking import own_secrets, patterns, vault
from tools.models import Execution, Status
from tools.registry import Output
from tools.results.replies import LIST
from tools.traits import Approval

MAX_OUTPUT_LENGTH = 12_000
MAX_ERROR_LENGTH = 2_000
RECORD_FIELDS = 100
REPLY_ON_CARD = 600
UNCONFIRMED = (
    "The service took the request, and may report a failure in this reply. "
    "Say that it was done only if the reply says so."
)
UNTITLED = (
    "Its title was dropped, for a figure that no result backs. The rows stand, so do not run it "
    "again. Leave such figures out of titles."
)

ADVICE = {
    Status.AWAITING_APPROVAL: "Not done yet: as of now, it is waiting for approval.",
    Status.QUEUED: "Not done yet: it is queued.",
    Status.RUNNING: "It is still running.",
    Status.UNKNOWN: "It may or may not have taken effect. Do not repeat it. Tell the user that "
    "someone must check, then mark it as done or not done on its card.",
}


def record_success(context: Context, held: Q, output: Output) -> bool:
    if output.is_masked:
        text = shorten(as_text(output.data), max(output.room, MAX_OUTPUT_LENGTH))
    else:
        text = _masked(context, output.data, MAX_OUTPUT_LENGTH)
    changes = {}
    if context.is_unconfirmed:
        reply = "" if output.attachment else shorten(text, REPLY_ON_CARD)
        changes["card"] = context.execution.card | {"reply": reply}
    return finish(
        context.execution,
        held,
        Status.SUCCEEDED,
        output=text,
        result_id=output.result_id,
        references=map_strings(output.references, storable),
        attachment=output.attachment,
        drew_on=context.execution.drew_on,
        in_doubt=False,
        **changes,
    )


def record_failure(context: Context, held: Q, status: Status, problem: Problem) -> bool:
    detail, data = map_strings([problem.detail, problem.data], own_secrets.hidden)
    detail = _masked(context, detail, MAX_ERROR_LENGTH)
    if data:
        detail += f" {_masked(context, data, MAX_ERROR_LENGTH)}"
    detail = shorten(detail, MAX_ERROR_LENGTH)
    execution = context.execution
    changes = {"in_doubt": execution.in_doubt, "drew_on": execution.drew_on}
    return finish(execution, held, status, Problem(problem.code, detail), **changes)


def _masked(context: Context, value: Any, limit: int) -> str:
    """Masked while it is still structure, in which a field's name tells what it holds."""
    beginning = _Beginning(limit)
    value = vault.hide_resolved(beginning.of(value), context.resolved)
    text = as_text(vault.mask(context.user, value, vault.TOOL_OUTPUT))
    return text[:limit] + CUT if beginning.lacks_some else shorten(text, limit)


class _Beginning:
    """Well more of a value than can be shown, as plain JSON. A record keeps all its fields."""

    def __init__(self, limit: int) -> None:
        self.longest = limit + vault.MASKING_MARGIN
        self.room = 2 * self.longest
        self.lacks_some = False

    def of(self, value: Any) -> Any:
        if isinstance(value, dict):
            fields = self._while_room(value.items(), at_least=RECORD_FIELDS)
            return {self._text(str(key)): self.of(item) for key, item in fields}
        if isinstance(value, list | tuple):
            return [self.of(item) for item in self._while_room(value)]
        if isinstance(value, str):
            inner = json_in(value) if len(value) > self.longest else None
            return self._text(value) if inner is None else self.of(inner)
        self.room -= 2
        return value if isinstance(value, int | None) else self._converted(plain(value))

    def _converted(self, value: Any) -> Any:
        return value if isinstance(value, int | float) else self.of(value)

    def _text(self, text: str) -> str:
        self.lacks_some |= len(text) > self.longest
        self.room -= min(len(text), self.longest) + 3
        return storable(text[: self.longest])

    def _while_room(self, items: Iterable[Any], at_least: int = 0) -> Iterator[Any]:
        at_least = at_least if self.room > 0 else 0
        for count, item in enumerate(items):
            if self.room <= 0 and count >= at_least:
                self.lacks_some = True
                return
            self.room -= 1
            yield item


def tool_message(execution: Execution, name: str = "") -> str:
    """`name` is what the conversation calls the call's result, its reply, or both."""
    if execution.status == Status.SUCCEEDED:
        repeat = "This call was already made, and was not repeated. Its outcome: "
        told = (repeat if execution.duplicate_of_id else "") + _named(execution, name)
        # A scheduled call may rest on an approval of long ago, whose time it does not hold.
        if execution.decided_by not in ("", execution.username) and execution.profile.attended:
            at = timezone.localtime(execution.decided_at).isoformat(timespec="minutes")
            note = f"Approved by {decider(execution.decided_by)} at {at}."
            told = _with_note(told, "approval", note)
        if execution.card.get("untitled"):
            told = _with_note(told, "untitled", UNTITLED)
        return _with_note(told, "unconfirmed", UNCONFIRMED) if "reply" in execution.card else told
    report: dict[str, Any] = {"status": execution.shown_status}
    if execution.error:
        report["error"] = execution.error
    if advice := ADVICE.get(execution.shown_status):
        report["note"] = advice
    if execution.status == Status.AWAITING_APPROVAL:
        is_own = execution.approval == Approval.SELF
        report["approver"] = "the user, on its card" if is_own else "a colleague, under Approvals"
    return to_json(report)


def decider(username: str) -> str:
    """As the model reads it: a user name may be a mail address."""
    return patterns.redact(username)


def _with_note(told: str, key: str, note: str) -> str:
    """First in an object, as later turns get only the start of a long reply."""
    if told.startswith('{"'):
        return f'{{"{key}":{to_json(note)},{told[1:]}'
    return f"{told}\n({note})"


def _named(execution: Execution, name: str) -> str:
    output = execution.output or "Done."
    if not name:
        return output
    # Another system's reply may well have a `name` of its own.
    keys = ("name", "cite_as") if execution.result_id else ("cite_as",)
    opening = "{" + "".join(f'"{k}":"{n}",' for k, n in zip(keys, name.split(), strict=False))
    return opening + (output[1:] if output.startswith("{") else f'"{LIST}":{output}}}')

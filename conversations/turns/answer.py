"""A turn's answer: all that the model wrote for the reader, checked, with what was not done."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from django.utils import translation
from django.utils.translation import gettext as _

from conversations.figures import Checked
from conversations.models import Message, Role
from tools import registry
from tools.common.errors import Problem, ToolError
from tools.common.values import shorten, to_json
from tools.executor import subjects
from tools.models import Execution, Status
from tools.toolbox import toolbox_for
from tools.traits import Effect

NOTE = "\n\n⚠ "
MAX_FAULTS_NAMED = 30
COMPLAINT = (
    "Figure check (automatic; the user did not write this). These failed:\n{faults}\n"
    "Correct each and cite it as [text](=formula); or query for it; or leave it out. Then give "
    "{what} again, without mentioning this check."
)
# The call was malformed, so a later one to the same tool is the same request, mended.
SLIPS = ("invalid_arguments", "invalid_json", "truncated", "untraced_figures")


def said_before_calls(messages: Sequence[Message]) -> list[str]:
    said: list[str] = []
    for message in messages:
        if message.calls and message.content.strip():
            said.append(message.content.strip())
        elif message.role == Role.USER and (message.arguments or {}).get("replaces") == "all":
            said = []
    return said


def joined(parts: Sequence[str]) -> str:
    """Without a part that the model went on to repeat."""
    kept = [
        p for at, p in enumerate(parts) if p and not any(p in later for later in parts[at + 1 :])
    ]
    return "\n\n".join(kept)


def complaint(faults: Sequence[str], *, replaces_all: bool) -> Message:
    what = "your last message"
    if replaces_all:
        what = "the whole answer, with what you wrote before your tool calls,"
    listed = "\n".join(f"- {fault}" for fault in faults[:MAX_FAULTS_NAMED])
    return Message(
        role=Role.USER,
        content=COMPLAINT.format(faults=listed, what=what),
        arguments={"replaces": "all" if replaces_all else "last"},
        is_correction=True,
    )


def with_notes(checked: Checked, question: str, calls: Sequence[Execution]) -> Checked:
    """Whatever the model claims, code says what failed or waits, in the question's language."""
    if not checked.text:
        return checked
    with translation.override("zh-hans" if re.search("[一-鿿]", question) else "en"):
        notes = [*_failed_queries(checked.text, calls), *dict.fromkeys(_undone_writes(calls))]
    return replace(checked, text=checked.text + "".join(NOTE + note for note in notes))


def without_notes(answer: str) -> str:
    return answer.partition(NOTE)[0]


def check_planned(call: Execution, *, attended: bool) -> None:
    """A planned turn fails with its call. A person who rejects it has only made a choice."""
    latest = call.latest_attempt
    if latest.status != Status.SUCCEEDED and not (attended and latest.status == Status.REJECTED):
        raise Problem(**latest.error or {})


def planned_words(calls: Sequence[Execution]) -> str:
    """The answer of a turn that no model writes. The notes under it give the particulars."""
    if not any(_undone(calls)):
        if any("reply" in call.latest_attempt.card for call in calls):
            return _("It was sent. The service's reply, on its card, says whether it was done.")
        return _("Done. The result is shown above.")
    done = (call for call in calls if call.latest_attempt.status == Status.SUCCEEDED)
    if any((call.attachment or {}).get("succeeded", 1) for call in done):
        return _("Only part of this was done.")
    if any((call.attachment or {}).get("unknown") for call in calls):
        return _("It is not known whether any of this was done.")
    return _("Nothing was done.")


def _failed_queries(text: str, calls: Sequence[Execution]) -> Iterator[str]:
    outcomes = {call.status for call in calls if registry.is_query(call.tool)}
    if Status.FAILED not in outcomes or Status.SUCCEEDED in outcomes:
        return
    done = [call for call in calls if call.status == Status.SUCCEEDED]
    questions = [asked for call in done if (asked := (call.attachment or {}).get("question"))]
    if text in questions:
        return
    if questions or any(call.result_id or call.references for call in done):
        yield _("A query failed, so its data is missing here.")
    else:
        yield _("This answer rests on a failed query: no data came back.")


def _undone(calls: Sequence[Execution]) -> Iterator[Execution]:
    for call in calls:
        if call.effect == Effect.READ or call.duplicate_of_id or _was_mended(call, calls):
            continue
        rows = call.attachment or {}
        ended_well = call.latest_attempt.status == Status.SUCCEEDED
        if not ended_well or rows.get("succeeded") != rows.get("total"):
            yield call


def _undone_writes(calls: Sequence[Execution]) -> Iterator[str]:
    for call in _undone(calls):
        action, status = _in_words(call), call.latest_attempt.status
        if status == Status.AWAITING_APPROVAL:
            yield _("Not done yet, as it is waiting for approval: %s") % action
        elif call.is_open:
            yield _("Not finished yet: %s") % action
        elif status == Status.UNKNOWN:
            yield _("It is not known whether this was done. See its card: %s") % action
        elif status != Status.SUCCEEDED:
            yield _("Not done: %s") % action
        else:
            rows = call.attachment or {}
            words = _("Only %(succeeded)d of %(total)d rows were done: %(action)s")
            if rows["unknown"]:
                words = _(
                    "It is not known whether %(unknown)d of %(total)d rows were done. "
                    "Confirmed done: %(succeeded)d. See its card: %(action)s"
                )
            yield words % {**rows, "action": action}


def _was_mended(call: Execution, calls: Sequence[Execution]) -> bool:
    """Whether a later round made the same request again, whose own outcome is then the news."""
    if call.status not in (Status.FAILED, Status.CANCELLED) and not call.attachment:
        return False
    is_slip = not call.card and (call.error or {}).get("code") in SLIPS
    for later in calls:
        if later.tool == call.tool and later.created_at > call.created_at:
            same_subject = not call.card and _subject(later) == _subject(call)
            if is_slip or same_subject or later.arguments == call.arguments:
                return True
    return False


def _subject(call: Execution) -> list[object]:
    named = sorted(call.arguments.items())
    ids = [value for name, value in named if subjects.kind_of(name) is not None or name == "name"]
    return ids or [call.pk]


def _in_words(call: Execution) -> str:
    """From the arguments, not the card: that may hold private values, and the model reads this."""
    if call.tool == "for_each_row" and isinstance(each := call.arguments.get("tool"), str):
        return f"{_title(call, call.tool)} ({_title(call, each)})"
    shown = (
        f"{name}: {shorten(value if isinstance(value, str) else to_json(value), 40)}"
        for name, value in call.arguments.items()
        if name != "result_id" and not isinstance(value, dict)
    )
    arguments = " ".join(", ".join(shown).split())
    return _title(call, call.tool) + f" ({arguments})" * bool(arguments)


def _title(call: Execution, tool: str) -> str:
    with suppress(ToolError, KeyError):  # the user or the tool is gone
        return str(toolbox_for(call.user_id).tools[tool].title) or tool
    return shorten(tool, 64)

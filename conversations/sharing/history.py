"""What each turn of a chat drew on: all that was, or could have been, in its model's context."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.fields.json import KT

from conversations import assistants
from conversations.models import Message, Session, Turn
from tools.common.errors import ToolError
from tools.common.values import leaves
from tools.connectors.files.rights import UPLOAD
from tools.models import Execution, Status
from tools.results import provenance
from tools.results.models import Lineage
from tools.results.provenance import Inputs
from tools.toolbox import Toolbox, toolbox_for

UNKNOWN: Inputs = [{"kind": "unknown"}]  # no rule vouches for it
# Said of a call before any of its tool's code has run.
TURNED_AWAY = {"unknown_tool", "not_permitted", "invalid_json", "truncated", "no_rounds_left"}
# Kept among a turn's inputs once they are narrowed: all the names that its model was told.
TOLD = "told"
PLEASANTRY_BYTES = 160
OF_TABLES = re.compile(r"(?i)\b(tables?|columns?|schemas?)\b|表(?![示现达明扬])|字段", re.ASCII)


@dataclass
class Step:
    """A turn with its calls; or a call outside any turn, such as an upload."""

    id: UUID
    turn: Turn | None
    began: datetime | None
    inputs: Inputs
    calls: list[UUID] = field(default_factory=list)
    # No comparison of words finds a name that was translated or paraphrased. So text that is free
    # to range over the names needs the right to all of them. Later turns have their own copy.
    told: Inputs = field(default_factory=list)
    answers_from_told: bool = False
    asks_back: bool = False  # its choices are drawn from all that there is to ask about

    @property
    def own_inputs(self) -> Inputs:
        is_free = self.asks_back or (self.answers_from_told and not self.calls)
        return self.told if is_free else []

    def reaches(self, turn: Turn) -> bool:
        """A turn that was retried, or that waited, has also seen what came after it."""
        earlier = self.turn is not None and self.turn.number <= turn.number
        return earlier or (self.began is not None and self.began < turn.ended_at)


def told_by(toolbox: Toolbox) -> Inputs:
    return [each for tool in toolbox.granted for each in tool.tells_of()]


def note_tools(turn: Turn, toolbox: Toolbox) -> None:
    """Before its model is offered them. The turn's next write stores this."""
    told = [] if turn.planned_call else told_by(toolbox)
    if turn.session.assistant_id and not turn.planned_call:
        instructed = Lineage(kind=assistants.INSTRUCTIONS, key=str(turn.session.assistant_id))
        told += provenance.stored([instructed])
    turn.drew_on = provenance.merged(turn.drew_on or [], told)


class History:
    """Three queries however long the chat is, once each turn has been read."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.opening = [*session.once_drew_on, *filter(None, [session.continues])]
        facts = ("number", "status", "drew_on", "planned_call", "created_at", "changed_at")
        self.turns = list(session.turns.only("session", "total_ms", *facts).order_by("number"))
        opened = Message.objects.filter(turn__session=session, position=0)
        began = dict(opened.values_list("turn", "created_at"))
        steps = {t.pk: self._step(t, began.get(t.pk)) for t in self.turns}
        calls = Execution.objects.filter(thread=session.pk, batch=None)
        facts = ("scope", "tool", "governed_by", "status", "attempts", "error")
        calls = calls.only("drew_on", "created_at", *facts)
        for call in calls.annotate(shows=KT("attachment__kind")):
            step = steps.setdefault(call.scope, Step(call.scope, None, call.created_at, []))
            step.began = min(step.began or call.created_at, call.created_at)
            # A person's own act on their file, in which no tool ran.
            is_upload = not step.turn and {each["kind"] for each in call.drew_on} == {UPLOAD}
            step.inputs += call.drew_on if is_upload else _inputs_of(call)
            step.calls.append(call.pk)
            step.asks_back |= call.shows == "question"
        self.steps = list(steps.values())

    def behind(self, turns: Iterable[Turn]) -> Inputs:
        """All that these turns drew on."""
        turns = list(turns)
        ids = {turn.pk for turn in turns}
        own = (step.own_inputs for step in self.steps if step.id in ids)
        return provenance.merged(self.passed_on_by(turns), *own)

    def passed_on_by(self, turns: Iterable[Turn]) -> Inputs:
        """What later turns draw on through them."""
        if not (turns := list(turns)):
            return self.opening
        last = [max(turns, key=attrgetter("ended_at")), max(turns, key=lambda turn: turn.number)]
        steps = (step for step in self.steps if any(map(step.reaches, last)))
        return provenance.merged(self.opening, *(step.inputs for step in steps))

    def _step(self, turn: Turn, began: datetime | None) -> Step:
        step = Step(turn.pk, turn, began, [])
        for each in self._told(turn):
            if each["kind"] == TOLD:
                step.told += each["terms"]["inputs"]
                step.answers_from_told |= each["terms"]["answers_from"]
            else:
                step.inputs.append(each)
        return step

    def _told(self, turn: Turn) -> Inputs:
        """Narrowed by the first reader to come, so that the owner never pays for it."""
        told = turn.drew_on
        if told is None:
            told = [] if turn.planned_call else self._told_today
        if not any(each["kind"] in provenance.narrowers for each in told):
            return list(told)
        words, narrowers = _words_of(turn), provenance.narrowers
        inputs = [Lineage(**each) for each in told]
        whole = provenance.stored(narrowers[i.kind](i, None) for i in inputs if i.kind in narrowers)
        inputs = [narrowers[i.kind](i, words) if i.kind in narrowers else i for i in inputs]
        terms = {"inputs": whole, "answers_from": _is_free_talk(turn)}
        told = provenance.stored([*inputs, Lineage(kind=TOLD, terms=terms)])
        at_rest = Turn.objects.filter(pk=turn.pk, closed=True, changed_at=turn.changed_at)
        at_rest.update(drew_on=told)
        return told

    @cached_property
    def _told_today(self) -> Inputs:
        """It stands in for what older releases did not record."""
        try:
            return told_by(toolbox_for(self.session.user_id))
        except ToolError:
            return UNKNOWN


def _words_of(turn: Turn) -> str:
    """All that a reader is shown of what its model wrote, or was answered by an error."""
    said = Turn.objects.filter(pk=turn.pk).values_list("answer", "thinking", "recommendations")
    calls = Execution.objects.filter(scope=turn.pk, batch=None)
    return "\n".join(leaves([*said, *calls.values_list("arguments", "error__detail")]))


def _is_free_talk(turn: Turn) -> bool:
    """Its answer cites no result, and is about tables or is more than a pleasantry."""
    said = Turn.objects.filter(pk=turn.pk).values_list("question", "answer", "figures")
    return any(
        not any(figure["supported"] and figure["source"] for figure in figures)
        and (len(answer.encode()) > PLEASANTRY_BYTES or OF_TABLES.search(f"{question} {answer}"))
        for question, answer, figures in said
    )


def _inputs_of(call: Execution) -> Inputs:
    if not call.attempts and call.error and call.error["code"] in TURNED_AWAY:
        return call.drew_on
    silent = call.status == Status.SUCCEEDED and not call.drew_on
    names = {call.tool, call.governed_by} - {""}
    tools = [Lineage(kind=provenance.TOOL, key=name, terms={"silent": silent}) for name in names]
    return [*provenance.stored(tools), *call.drew_on]


def behind(turns: Iterable[Turn]) -> Iterator[Lineage]:
    """All that these turns, of any chats, drew on."""
    by_chat: dict[UUID, list[Turn]] = {}
    for turn in turns:
        by_chat.setdefault(turn.session_id, []).append(turn)
    for session in Session.objects.filter(pk__in=by_chat):
        yield from (Lineage(**each) for each in History(session).behind(by_chat[session.pk]))


def keep_inputs(turns: QuerySet[Turn]) -> None:
    """Before these turns are removed. What they drew on lives on in summaries and later answers."""
    for session in Session.objects.filter(pk__in=turns.values("session")).iterator():
        removed = turns.filter(session=session).defer("thinking", "answer")
        inputs = History(session).passed_on_by(removed)
        Session.objects.filter(pk=session.pk).update(once_drew_on=inputs)

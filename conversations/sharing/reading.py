"""A shared chat as one reader may have it at this moment."""

import re
from collections.abc import Collection
from functools import cache, cached_property, partial
from typing import Any, TypeVar
from urllib.parse import quote, unquote
from uuid import UUID

from django.db.models import Q, QuerySet

from conversations.models import Session, Turn, TurnStatus
from conversations.sharing.history import History
from tools.common.users import User
from tools.common.values import as_text, map_strings, to_json
from tools.masking import patterns, vault
from tools.models import Execution, Placeholder, Status
from tools.results import access
from tools.results.models import Lineage
from tools.results.provenance import Inputs
from tools.toolbox import toolbox_for
from tools.traits import Readers

T = TypeVar("T")

LABEL = re.compile(rf"{vault.LABEL.pattern}|%5B[A-Z]+_[a-z]+%5D")  # also in a chart's address
AT_WORK = (TurnStatus.QUEUED, TurnStatus.RUNNING)
COUNTED_READERS = 10


def within(chats: Any) -> Q:
    """The calls of these chats, by id, and of the child turns that they delegated to."""
    children = Session.objects.filter(delegated_by__thread__in=chats)
    return Q(thread__in=chats) | Q(thread__in=children.values("pk"))


def holding(chats: QuerySet[Session], threads: Collection[Any]) -> QuerySet[Session]:
    """Those of the chats that are one of these threads, or delegated to one."""
    parents = Session.objects.filter(pk__in=threads).values("delegated_by__thread")
    return chats.filter(Q(pk__in=threads) | Q(pk__in=parents))


class Reading:
    """Make it after loading what is to be shown: a turn only ever comes to draw on more."""

    def __init__(self, reader: User, session: Session) -> None:
        delegated = _delegated_in(session)
        self.reader, self.session, self.history = reader, session, History(session)
        self._verdicts: dict[str, bool] = {}
        self._labels: dict[str, str] = {}
        barred = [step for step in self.history.steps if not self.allows(step.inputs)]
        # The first by number and the first by time reach every turn that any of them does.
        first = [
            *sorted((s for s in barred if s.turn), key=lambda s: s.turn.number if s.turn else 0)[
                :1
            ],
            *sorted((s for s in barred if s.began), key=lambda s: s.began or session.created_at)[
                :1
            ],
        ]
        turns = self.history.turns if self.allows(self.history.opening) else []
        allowed = [turn for turn in turns if not any(step.reaches(turn) for step in first)]
        self._steps = {step.id: step for step in self.history.steps}
        allowed = [turn for turn in allowed if self.allows(self._steps[turn.pk].own_inputs)]
        self.withheld = len(self.history.turns) - len(allowed)
        # A turn at work has not yet stored what it is drawing on.
        self.turns = [turn for turn in allowed if turn.status not in AT_WORK]
        self.visible = {turn.pk for turn in self.turns}  # turns and calls
        until = max((turn.ended_at for turn in self.turns), default=None)
        for step in self.history.steps:
            led_up = not step.turn and until and step.began and step.began < until
            if led_up or step.id in self.visible:
                self.visible.update(step.calls)
        self.visible |= {call for call, parent in delegated.items() if parent in self.visible}

    def allows(self, inputs: Inputs) -> bool:
        return all(map(self._allows, inputs))

    def knows_all_told(self, turn: Turn) -> bool:
        return self.allows(self._steps[turn.pk].told)

    def _allows(self, stored: dict[str, Any]) -> bool:
        if (key := to_json(stored)) not in self._verdicts:
            self._verdicts[key] = access.may_be_shown(self.reader, Lineage(**stored))
        return self._verdicts[key]

    def reveal(self, value: T) -> T:
        return vault.reveal(self.relabel(value), owner_id=self.reader.pk, viewer=self.reader)

    def relabel(self, value: T) -> T:
        """The reader's own placeholder where they may see the value, and else only its kind."""
        if new := set(map(unquote, LABEL.findall(as_text(value)))) - self._labels.keys():
            self._labels |= {label: patterns.blank(vault.kind_of(label), "") for label in new}
            self._take_over(new)

        def replace(found: re.Match[str]) -> str:
            label = self._labels[unquote(found[0])]
            return quote(label) if found[0].startswith("%") else label

        return map_strings(value, partial(LABEL.sub, replace))

    def blanked(self, value: T) -> T:
        """For text that was stored as somebody typed it."""
        return vault.blanked(value, self.session.user_id)

    def _take_over(self, labels: set[str]) -> None:
        """The right to a source's real values is not enough: the owner may have typed one from a
        row that is not the reader's. So it must also have come in a reply that they may read."""
        may_unmask = cache(partial(vault.may_unmask, self.reader))
        sees_all = self.reader.has_perm("tools.unmask")
        by_origin: dict[str, dict[str, str]] = {}
        stored = Placeholder.objects.filter(user=self.session.user_id, label__in=labels)
        for label, value, origin in stored.values_list("label", "value", "origin"):
            if may_unmask(origin) and (sees_all or label in self._replied):
                by_origin.setdefault(origin or vault.TOOL_OUTPUT, {})[label] = value
        for origin, values in by_origin.items():
            with vault.Masker(self.reader, origin) as masker:
                self._labels |= {a: masker.label(vault.kind_of(a), b) for a, b in values.items()}

    @cached_property
    def _replied(self) -> set[str]:
        calls = Execution.objects.filter(within([self.session.pk]), batch=None).exclude(output="")
        labels: set[str] = set()
        for call in calls.only("tool", "arguments", "output", "result_id").iterator():
            if call.pk in self.visible and self.may_read_reply(call):
                labels |= vault.labels_in(call.output) - vault.labels_in(call.arguments)
        return labels

    def may_read_reply(self, call: Execution) -> bool:
        """Whether they could have had the same. Other replies may quote the owner's other chats."""
        tool = self._tools.get(call.tool)
        return bool(call.result_id or (tool and tool.readers is Readers.USERS))

    @cached_property
    def _tools(self) -> Any:
        return toolbox_for(self.reader.pk).tools


def hidden_from(readers: list[User], session: Session) -> dict[User, tuple[int, int]]:
    """For the first few: how many of its turns, and of how many. The owner cannot tell."""
    readings = (Reading(user, session) for user in readers[:COUNTED_READERS] if user.is_active)
    return {r.reader: (r.withheld, len(r.history.turns)) for r in readings if r.withheld}


def _delegated_in(session: Session) -> dict[UUID, UUID]:
    """Each call of a child turn, with the call that reported it and noted all that it drew on."""
    reported = Q(delegated_by__thread=session.pk, delegated_by__status=Status.SUCCEEDED)
    children = dict(Session.objects.filter(reported).values_list("pk", "delegated_by"))
    calls = Execution.objects.filter(thread__in=children, batch=None)
    return {call: children[child] for call, child in calls.values_list("pk", "thread")}


def may_read_calls(reader: User, call: Lineage) -> bool:
    tool = toolbox_for(reader.pk).tools.get(call.key)
    match tool and tool.readers:
        case Readers.ANYONE | Readers.PEERS:  # the groups are an input of their own
            return True
        case Readers.INPUTS:
            return not call.terms.get("silent")
        case Readers.USERS:
            return bool(tool and tool.granted)
    return False

"""Short names, by which a model cites results and passes them on."""

import re
from collections.abc import Iterable
from contextlib import nullcontext
from operator import attrgetter
from uuid import UUID

from django.db import IntegrityError, connection, transaction
from django.db.models import QuerySet

from tools.common import statements
from tools.common.errors import ToolError
from tools.models import Execution, Status
from tools.registry import quotes
from tools.results.models import ShortName
from tools.results.replies import is_listing

RESULT, REPLY = "r", "t"
NAME_OF_RESULT = re.compile(rf"{RESULT}\d{{1,9}}", re.IGNORECASE)
NAME_IN_TEXT = re.compile(rf"(?<![\w.])[{RESULT}{REPLY}]\d{{1,9}}\b", re.ASCII)
HOLDS_FIGURES = re.compile(r'[{\[](?:.*?[:\[,])?(?:"?-?\d|\[\{|\{")', re.DOTALL)


class Names:
    """One conversation's. A turn and an upload may race for a name: the loser takes the next."""

    def __init__(self, thread: UUID, *, is_new: bool = False) -> None:
        self.thread = thread
        self._by_name: dict[str, ShortName] | None = {} if is_new else None
        self._at_hand: dict[UUID, Execution] = {}

    def load(self) -> dict[str, ShortName]:
        if self._by_name is None:
            self._by_name = {row.name: row for row in _names_in(self.thread)}
        return self._by_name

    def reload(self) -> None:
        self._by_name = None
        self.load()

    def get(self, name: str) -> ShortName | None:
        if (row := self.load().get(name)) and row.execution_id in self._at_hand:
            row.execution = self._at_hand[row.execution_id]
        return row

    def have_at_hand(self, executions: Iterable[Execution]) -> None:
        """A formula that names one of these then needs no query for it."""
        self._at_hand |= {call.pk: call for call in executions}

    def lacking(self, executions: Iterable[Execution]) -> list[Execution]:
        """Those that need a name, in the order of the calls."""
        calls = sorted(executions, key=attrgetter("created_at", "position"))
        named = self._by_subject() if calls else {}
        due: dict[UUID, Execution] = {}
        for call in calls:
            for subject in _subjects(call) if call.status == Status.SUCCEEDED else ():
                if subject not in named:
                    due.setdefault(subject, call)
        return list(due.values())

    def give(self, executions: Iterable[Execution]) -> dict[UUID, str]:
        """As `of`, but those that lack a name get one, which is stored before anybody reads it."""
        self.have_at_hand(calls := list(executions))
        while due := self.lacking(calls):
            self._add(due)
        return self.of(calls)

    def of(self, executions: Iterable[Execution]) -> dict[UUID, str]:
        """By call, the name of its result or reply. A list that was stored has both: "r1 t1"."""
        calls = list(executions)
        named = self._by_subject() if calls else {}
        names = {c.pk: [named[s] for s in _subjects(c) if s in named] for c in calls}
        return {call: " ".join(own) for call, own in names.items() if own}

    def _by_subject(self) -> dict[UUID, str]:
        return {row.result_id or row.execution_id: name for name, row in self.load().items()}

    def _add(self, calls: list[Execution]) -> None:
        new: dict[str, ShortName] = {}
        named = set(self._by_subject())
        for call in calls:
            for subject in [each for each in _subjects(call) if each not in named]:
                named.add(subject)
                result_id = None if subject == call.pk else subject
                series = RESULT if result_id else REPLY
                taken = (int(name[1:]) for name in (*self.load(), *new) if name[0] == series)
                name = f"{series}{max(taken, default=0) + 1}"
                new[name] = ShortName(
                    thread=self.thread, name=name, execution=call, result_id=result_id
                )
        try:
            with transaction.atomic() if connection.in_atomic_block else nullcontext():
                statements.insert(list(new.values()))
            self.load().update(new)
        except IntegrityError:
            self.reload()
            if new.keys().isdisjoint(self.load()):  # then it was not a lost race
                raise


@statements.compiled
def _names_in(thread: UUID) -> QuerySet[ShortName]:
    return ShortName.objects.filter(thread=thread)


def _subjects(call: Execution) -> list[UUID]:
    """What of it gets a name. Reading more of a result gives it no second one."""
    if call.result_id:
        return [call.result_id, call.pk] if is_listing(call.output) else [call.result_id]
    is_citable = HOLDS_FIGURES.match(call.output) and not (call.child_sessions or quotes(call.tool))
    return [call.pk] if is_citable else []


def result_id_of(thread: UUID, name_or_id: str) -> str:
    if not NAME_OF_RESULT.fullmatch(name := name_or_id.strip().lower()):
        return name_or_id
    if row := ShortName.objects.filter(thread=thread, name=name).first():
        return str(row.result_id)
    results = ShortName.objects.filter(thread=thread, name__startswith=RESULT).order_by("pk")
    known = ", ".join([*results.values_list("name", flat=True)][-20:]) or "none"
    hint = "A new result is named in its call's reply. For another chat's, give its result_id."
    raise ToolError("not_found", f"No result of this chat is named {name}. It has: {known}. {hint}")

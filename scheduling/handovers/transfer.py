"""Whether a schedule or a board would work for a colleague, and making it theirs.

A board takes its schedules along. A schedule that goes alone takes a copy of its board.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any, TypedDict
from uuid import uuid4

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from conversations import actions as conversations
from conversations import assistants, showing
from conversations.models import Origin
from conversations.sharing.shares import Audience
from scheduling import actions, calls, consent
from scheduling.boards import actions as boards
from scheduling.boards import headline, planning
from scheduling.boards.models import Block, Board
from scheduling.models import UNFINISHED, RunStatus, Schedule
from tools.common.errors import Problem, Refusal
from tools.common.users import User
from tools.connectors.sql.rights import catalogs_for
from tools.delivery.targets import target_named
from tools.masking import vault
from tools.models import Status
from tools.registry import is_query
from tools.results import keeping
from tools.results.models import Result
from tools.shapes import PlannedCall
from tools.toolbox import toolbox_for
from tools.traits import Approval

Item = Schedule | Board


class Lent(TypedDict, total=False):
    """What it takes to give something back as it was."""

    digest: str  # as its borrower got it
    board: str  # the lender's own: its id, name and readers
    name: str
    readers: list[int]


def as_it_is(item: Item) -> Lent:
    if not (board := board_in(item)):
        return {}
    readers = list(board.readers.values_list("pk", flat=True))
    return {"board": str(board.pk), "name": board.name, "readers": readers}


def schedules_in(item: Item) -> list[Schedule]:
    if isinstance(item, Schedule):
        return [item]
    return list(item.schedules.select_related("target").order_by("pk"))


def board_in(item: Item) -> Board | None:
    return item.board if isinstance(item, Schedule) else item


def digest_of(item: Item) -> str:
    board = board_in(item)
    parts: list[Any] = [item.user_id, board and board.name, consent.board_digest(board)]
    if isinstance(item, Board):
        parts.append(Audience.of(item).names())
    return consent.digest([*parts, *map(actions.definition, schedules_in(item))])


class Transfer:
    """Made outside a transaction, as a rehearsal may use the network. Raises Refusal."""

    def __init__(self, item: Item, receiver: User, lent: Lent | None = None) -> None:
        self.item, self.receiver, self.giver_id = item, receiver, item.user_id
        self.digest, self.toolbox = digest_of(item), toolbox_for(receiver.pk)
        self.copies: list[Result] = []
        self.needs_second: list[Schedule] = []
        self.as_lent = lent if lent and lent["digest"] == self.digest else None
        self.own_board = self._left_behind()
        try:
            board = None if self.own_board else board_in(item)
            self.board = self._their_board(board) if board else None
            self.blocks = [self._their_block(b) for b in board.blocks.all()] if board else []
            self.schedules = [self._their_schedule(each) for each in schedules_in(item)]
        except Problem:
            self.discard()
            raise

    def _left_behind(self) -> Board | None:
        """A lent schedule goes back to the board that it was copied from."""
        if not (self.as_lent and "board" in self.as_lent and isinstance(self.item, Schedule)):
            return None
        return Board.objects.filter(pk=self.as_lent["board"], user=self.receiver).first()

    def discard(self) -> None:
        for result in self.copies:
            result.delete()

    def complete(self) -> None:
        """In a transaction that has locked the item, and found it unchanged."""
        if self.board:
            self._store_board(self.board)
        for schedule in self.schedules:
            self._store_schedule(schedule)
        for schedule in self.needs_second:
            self._ask_second_person(schedule)
        if self.own_board and (spare := board_in(self.item)) and spare.user:
            with suppress(Refusal):  # another schedule sends it
                boards.delete(spare.user, spare)

    @contextmanager
    def _or_else(self, words: str, name: object) -> Iterator[None]:
        """The cause may name what only the receiver may see, so it stays out of the words."""
        try:
            yield
        except Problem as problem:
            detail = words % {"user": self.receiver, "name": name}
            raise Refusal("cannot_take_over", detail, 409) from problem

    def _theirs(self, value: Any, name: str) -> Any:
        with self._or_else(_("“%(name)s” uses a private value that is no longer stored."), name):
            return vault.carry_over(value, self.giver_id, self.receiver)

    def _their_call(self, call: PlannedCall, name: str) -> PlannedCall:
        call = self._theirs(call, name)
        with self._or_else(_("“%(name)s” rests on rows that %(user)s cannot be given."), name):
            for result in keeping.copy_kept(call, self.giver_id, self.receiver):
                self.copies.append(result)
        return call

    def _check_tool(self, tool: str) -> None:
        with self._or_else(_("%(user)s may not use the tool %(name)s."), tool):
            self.toolbox.get(tool, calls.UNATTENDED)

    def _reading(self, name: str) -> Any:
        return self._or_else(_("%(user)s may not read all the data that “%(name)s” reads."), name)

    def _their_board(self, board: Board) -> Board:
        theirs = copy(board)
        theirs.user, theirs.name = self.receiver, self._theirs(board.name, board.name)
        return theirs

    def _their_block(self, block: Block) -> Block:
        assert self.board
        name, theirs = block.title, copy(block)
        theirs.board, theirs.call = self.board, self._their_call(block.call, name)
        theirs.title, theirs.look = self._theirs([block.title, block.look], name)
        with self._reading(name):
            *_words, call = planning.as_theirs(theirs, self.receiver)
            for each in planning.calls_in(call):
                self.toolbox.get(each["tool"], calls.UNATTENDED)
                if is_query(each["tool"]) and each["tool"] != headline.TOOL:
                    calls.rehearse(self.receiver, calls.action_call(each), [])
        return theirs

    def _their_schedule(self, schedule: Schedule) -> Schedule:
        name, theirs, rehearsal = schedule.name, copy(schedule), None
        theirs.user = self.receiver
        words = [schedule.name, schedule.prompt, schedule.greeting]
        theirs.name, theirs.prompt, theirs.greeting = self._theirs(words, name)
        if assistant := schedule.assistant:
            with self._or_else(_("%(user)s may not use the assistant “%(name)s”."), assistant):
                assistants.named(self.receiver, assistant.name)
        if schedule.target:
            with self._or_else(_("%(user)s may not send to “%(name)s”."), schedule.target):
                target_named(self.receiver, schedule.target.name)
            self._check_tool(consent.SENDER)
        if schedule.call:
            theirs.call = self._their_call(schedule.call, name)
            refused = self._or_else(_("%(user)s could not do what “%(name)s” does."), name)
            if schedule.kind == Schedule.Kind.ACTION:
                self._check_tool(schedule.call["tool"])
            with refused if schedule.kind == Schedule.Kind.ACTION else self._reading(name):
                rehearsal = calls.rehearse(self.receiver, theirs.call, schedule.key)
        elif schedule.prompt:
            self._check_like_last_time(schedule)
        # Nobody's approval for the former owner counts for this one.
        theirs.approved = consent.Consent(
            by=self.receiver.get_username(),
            level=Approval.SELF,
            governed_by=rehearsal.governed_by if rehearsal else "",
        )
        if consent.needed(self.toolbox, theirs, rehearsal).level == Approval.SECOND:
            self.needs_second.append(theirs)
        return theirs

    def _check_like_last_time(self, schedule: Schedule) -> None:
        """What a prompt needs is known only by what it has used."""
        last = schedule.runs.filter(status=RunStatus.SUCCEEDED).exclude(turn=None).first()
        made = showing.calls_of(last.turn) if last and last.turn else []
        done = [call for call in made if call.status == Status.SUCCEEDED]
        results = Result.objects.filter(pk__in=[call.result_id for call in done if call.result_id])
        sources = {query.get("source") for query in results.values_list("query", flat=True)}
        with self._reading(schedule.name):
            theirs = catalogs_for(self.receiver)
            if missing := [name for name in sources if name and name not in theirs]:
                raise Problem("not_permitted", ", ".join(sorted(missing)))
        for tool in sorted({call.tool for call in done} - {consent.SENDER}):
            self._check_tool(tool)

    def _store_board(self, board: Board) -> None:
        board.name = boards.place_for(self.receiver, (self.as_lent or {}).get("name", board.name))
        if isinstance(self.item, Schedule):
            for row in (board, *self.blocks):
                row.pk, row._state.adding = uuid4(), True
        board.save()
        board.readers.remove(self.receiver.pk)
        if self.as_lent and self.giver_id in self.as_lent["readers"]:
            board.readers.add(self.giver_id)
        for block in self.blocks:
            block.board = board
            block.save()

    def _store_schedule(self, schedule: Schedule) -> None:
        stored = actions.lock(schedule.pk)
        if not (stored.user and stored.user.is_active):  # nobody is left to approve or stop it
            actions.stop_runs(stored, "The schedule was handed over.")
            stopped = Problem("stopped", _("It was stopped.")).as_dict()
            stored.runs.filter(status__in=UNFINISHED).update(
                status=RunStatus.SKIPPED, error=stopped
            )
        schedule.board = self.own_board or self.board
        actions.save(schedule)
        if schedule.target:  # its readers have heard of those rows. With none, nobody here has
            stored.save(update_fields=["seen"])
        if is_paused_for_its_owner(stored):
            try:
                actions.resume(schedule.pk)
            except Refusal as refusal:  # its one time has passed
                actions.pause(schedule.pk, refusal.detail)
        else:  # the reason may quote a run that is not theirs to read
            Schedule.objects.filter(pk=schedule.pk).update(paused_because="")

    def _ask_second_person(self, schedule: Schedule) -> None:
        """Until one agrees, each run waits for approval."""
        again = {"id": schedule.pk, "do": "edit", "changes": {"name": schedule.name}}
        conversations.ask(
            self.receiver,
            conversations.start_session(self.receiver).pk,
            _("Have a second person approve “%s”") % schedule.name,
            origin=Origin.BUTTON,
            planned_call=PlannedCall(tool="change_schedule", arguments=again),
        )


def is_paused_for_its_owner(schedule: Schedule) -> bool:
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            if schedule.paused_because == str(actions.OWNER_INACTIVE):
                return True
    return False

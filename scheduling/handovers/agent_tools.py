from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from scheduling import actions
from scheduling.boards.access import own_named
from scheduling.handovers import offers
from scheduling.handovers.transfer import Item, schedules_in
from scheduling.models import Schedule
from scheduling.proposals import Id, Time
from tools import Card, Context, Effect, ToolError
from tools.masking import vault
from tools.registry import built_in
from tools.shapes import Arguments
from tools.traits import Approval, Placeholders, Readers

MAX_ITEMS = 100


def _items(context: Context, ids: list[int] | None, names: list[str] | None) -> list[Item]:
    ids, names = ids or [], names or []
    if not 0 < len(ids) + len(names) <= MAX_ITEMS:
        raise ToolError("invalid_arguments", f"Give up to {MAX_ITEMS} schedules and boards.")
    boards = [own_named(context.user, name) for name in names]
    return offers.without_repeats([*boards, *(actions.own(context.user, id) for id in ids)])


def _offer_card(
    context: Context,
    to: str,
    schedules: list[int] | None,
    boards: list[str] | None,
    until: datetime | None,
) -> Card:
    receiver, details = offers.colleague_named(vault.resolve(context.user, to)), []
    for item in _items(context, schedules, boards):
        offers.check(item, receiver)
        details += [] if isinstance(item, Schedule) else [(_("Board"), item.name)]
        details += [(_("Schedule"), schedule.name) for schedule in schedules_in(item)]
    if until := offers.end_of_loan(context.user, until):
        details.append(offers.going_back(context.user.get_username(), until, context.user))
    details.append(
        (_("Note"), _("It stays yours until they accept, and then runs with their rights."))
    )
    summary = _("Ask %s to take over") % receiver.get_username()
    return Card(summary, details, Approval.SELF, frozen={"to": receiver.get_username()})


@built_in(
    effect=Effect.DATABASE,
    title=gettext_lazy("Hand over"),
    card=_offer_card,
    harmless=True,  # its card asks for approval, and the same offer is made only once
    granted=True,
    order=72,
    readers=Readers.PEERS,
    placeholders=Placeholders.KEEP,
    attended_only=True,
)
def hand_over(
    context: Context,
    to: str,
    schedules: list[Id] | None = None,
    boards: list[str] | None = None,
    until: Time | None = None,
) -> Arguments:
    """Give schedules (ids) and boards (names) to a colleague, by user name. A board takes its
    schedules along. until: the date they come back, if any. To only show them, use share."""
    receiver = offers.colleague_named(context.execution.card["frozen"]["to"])
    items, until = _items(context, schedules, boards), offers.end_of_loan(context.user, until)
    for item in items:
        offers.offer(item, receiver, context.user, until)
    note = "Not theirs yet: they were notified, and must accept. Until then it runs as before."
    boards = [item.name for item in items if not isinstance(item, Schedule)]
    going = [schedule.name for item in items for schedule in schedules_in(item)]
    told: Arguments = {"offered": {"boards": boards, "schedules": going}, "note": note}
    return told | ({"comes_back": offers.end_in_words(until, context.user)} if until else {})

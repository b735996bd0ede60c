"""Lets a new chat draw on the user's earlier ones, scheduled runs included."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django.utils.translation import gettext_lazy as _

from conversations import assistants
from conversations.agent import history
from conversations.agent.profile import chat_profile
from conversations.models import Origin, Turn
from conversations.sharing.history import behind
from conversations.sharing.lending import closed_chats
from tools import Context, Effect
from tools.common.ranking import best_matches
from tools.common.values import shorten, to_json
from tools.models import Execution
from tools.reach import WHOLE
from tools.registry import built_in
from tools.results import provenance
from tools.results.models import Lineage
from tools.traits import Placeholders, Readers

SEARCHED_TURNS = 500
FOUND_TURNS = 6
SHOWN_CALLS = 2


@built_in(
    effect=Effect.READ,
    title=_("Search earlier conversations"),
    granted=True,
    order=80,
    placeholders=Placeholders.KEEP,
    readers=Readers.INPUTS,
)
def search_history(context: Context, search: str = "", day: date | None = None) -> dict[str, Any]:
    """The user's earlier questions, actions and scheduled runs, by keywords or day."""
    zone = context.now.tzinfo
    turns = Turn.objects.filter(user=context.user).exclude(pk=context.execution.scope)
    turns = turns.exclude(session__in=closed_chats(context.user))
    turns = turns.exclude(origin=Origin.DELEGATION)
    if context.user.reach != WHOLE:  # other chats' answers and rows may lie beyond them
        turns = turns.filter(session__assistant__in=assistants.within(context.user))
    if day:
        start = datetime.combine(day, time.min, zone)
        turns = turns.filter(created_at__gte=start, created_at__lt=start + timedelta(days=1))
    latest = list(turns.defer("thinking").order_by("-created_at")[:SEARCHED_TURNS])
    # "No, make it 30" says nothing of coupons, but its approval card does.
    said = {turn.pk: f"{turn.question[:500]} {turn.answer[:500]}" for turn in latest}
    actions = Execution.objects.filter(scope__in=said, batch=None).exclude(effect=Effect.READ)
    for scope, name, summary in actions.values_list("scope", "governed_by", "card__summary"):
        said[scope] += f" {name} {summary}"
    texts = [(turn, said[turn.pk]) for turn in latest]
    matches = best_matches(search, texts, FOUND_TURNS + 1)
    found = history.load((matches or latest)[:FOUND_TURNS], context.user.timezone, chat_profile())
    # The first note is so that a search which found nothing does not count as unrecorded.
    provenance.note(Lineage(kind=provenance.GROUPS, terms={"groups": []}))
    provenance.note(*behind(past.turn for past in found))
    report: dict[str, Any] = {"turns": [_describe(past) for past in found]}
    if search and not matches:
        report["note"] = "Nothing matches those words. These are the latest turns instead."
    if len(matches or latest) > FOUND_TURNS:
        report["more"] = "There are more turns than these. Other words or a day may find them."
    return report


def _describe(past: history.PastTurn) -> dict[str, Any]:
    unlisted = len(past.executions) - SHOWN_CALLS
    # The question comes from the stored message, where private values are placeholders.
    return {
        "question": shorten(past.messages[0].content, 400),
        "status": past.turn.status,
        "answer": shorten(past.turn.answer, 500),
        **({"earlier_calls_not_listed": unlisted} if unlisted > 0 else {}),
        "calls": [
            {
                "tool": execution.tool,
                "arguments": shorten(to_json(execution.arguments), 250),
                "outcome": shorten(history.stub(execution), 300),
                **({"decided_by": execution.decided_by} if execution.decided_by else {}),
            }
            for execution in past.executions[-SHOWN_CALLS:]
        ],
    }

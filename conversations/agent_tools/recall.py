"""Lets a new chat draw on the user's earlier ones, scheduled runs included."""

import re
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from conversations import assistants
from conversations.agent import history
from conversations.agent.profile import chat_profile
from conversations.models import Origin, Turn
from conversations.sharing.history import behind
from conversations.sharing.lending import closed_chats
from tools import Context, Effect
from tools.common.ranking import best_matches, terms
from tools.common.values import shorten, to_json
from tools.masking import vault
from tools.models import Execution, Status
from tools.reach import WHOLE
from tools.registry import built_in
from tools.results import provenance
from tools.results.models import Lineage
from tools.traits import Placeholders, Readers

# A search ranks the latest turns, and for each of its terms the latest that hold it, however old.
LATEST_TURNS, TURNS_FOR_A_TERM = 500, 100
MAX_TERMS = 30
OPENING_LENGTH = 500
FOUND_TURNS = 6
# Talk of an action, and cards that were withdrawn, often rank above the turn that did it.
RANKED_TURNS, FURTHER_ACTIONS = 40, 4
SHOWN_CALLS = 2
NUMBER = re.compile(r"\d[\d,.]{1,30}\d[kKmM万亿]?")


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
    turns = turns.defer("thinking").order_by("-created_at")
    latest = list(turns[:LATEST_TURNS])
    # An answer stores a name's placeholder, and a question the name as it was typed.
    words = f"{search} {vault.reveal(search, owner_id=context.user.pk)}"
    matches = best_matches(words, _candidates(context, turns, latest, words), RANKED_TURNS)
    chosen = (matches or latest)[:FOUND_TURNS] + _that_acted(matches[FOUND_TURNS:])
    found = history.load(chosen, context.user.timezone, chat_profile())
    # The first note is so that a search which found nothing does not count as unrecorded.
    provenance.note(Lineage(kind=provenance.GROUPS, terms={"groups": []}))
    provenance.note(*behind(past.turn for past in found))
    report: dict[str, Any] = {"turns": [_describe(past) for past in found]}
    if search and latest and not matches:
        report["note"] = "Nothing matches those words. These are the latest turns instead."
    elif lacking := _numbers_lacking(search, found):
        report["note"] = f"These only resemble the search: none holds {', '.join(lacking)}."
    if len(matches or latest) > len(chosen):
        report["more"] = "There are more turns than these. Other words or a day may find them."
    return report


def _that_acted(turns: list[Turn]) -> list[Turn]:
    writes = Execution.objects.filter(scope__in=[turn.pk for turn in turns], batch=None)
    done = writes.filter(status__in=[Status.SUCCEEDED, Status.UNKNOWN]).exclude(effect=Effect.READ)
    acted = set(done.values_list("scope", flat=True))
    return [turn for turn in turns if turn.pk in acted][:FURTHER_ACTIONS]


def _candidates(
    context: Context, turns: QuerySet[Turn], latest: list[Turn], words: str
) -> list[tuple[Turn, str]]:
    """Each with the text to rank it by, the latest first."""
    if not (wanted := sorted(terms(words), key=len, reverse=True)[:MAX_TERMS]):
        return []
    # "No, make it 30" says nothing of coupons, but its card or the question before it does.
    actions = Execution.objects.filter(user=context.user, batch=None).exclude(effect=Effect.READ)
    found = set(latest)
    for term in wanted if len(latest) == LATEST_TURNS else ():
        cards = actions.filter(Q(governed_by__icontains=term) | Q(card__summary__icontains=term))
        holds = Q(question__icontains=term) | Q(answer__icontains=term)
        found.update(turns.filter(holds | Q(pk__in=cards.values("scope")))[:TURNS_FOR_A_TERM])
    nearby = re.compile(rf"\w{{0,20}}(?:{'|'.join(wanted)})\w{{0,20}}", re.IGNORECASE)

    def gist(text: str) -> str:
        return " ".join([text[:OPENING_LENGTH], *nearby.findall(text, OPENING_LENGTH)])

    said = {turn.pk: f"{gist(turn.question)} {gist(turn.answer)}" for turn in found}
    of_them = actions.filter(scope__in=said).values_list("scope", "governed_by", "card__summary")
    asked = {(turn.session_id, turn.number): turn.question for turn in found}
    before = {turn.pk: asked.get((turn.session_id, turn.number - 1), "") for turn in found}
    for scope, name, summary in of_them:
        said[scope] += f" {name} {summary} {gist(before.pop(scope, ''))}"
    return [(t, said[t.pk]) for t in sorted(found, key=lambda t: t.created_at, reverse=True)]


def _numbers_lacking(search: str, found: list[history.PastTurn]) -> list[str]:
    """Ranking splits words, so 1.28M matches any 1. A figure or an id is wanted whole."""
    said = [text for past in found for text in (past.turn.question, past.turn.answer)]
    said += [to_json(call.arguments) + call.output for past in found for call in past.executions]
    held = " ".join(said).replace(",", "").lower()
    return [each for each in NUMBER.findall(search) if each.replace(",", "").lower() not in held]


def _describe(past: history.PastTurn) -> dict[str, Any]:
    unlisted = len(past.executions) - SHOWN_CALLS
    writes_last = sorted(past.executions, key=lambda call: call.effect != Effect.READ)
    # The question comes from the stored message, where private values are placeholders.
    return {
        "question": shorten(past.messages[0].content, 400),
        "status": past.turn.status,
        "answer": shorten(past.turn.answer, 500),
        **({"other_calls_not_listed": unlisted} if unlisted > 0 else {}),
        "calls": [
            {
                "tool": execution.tool,
                "arguments": shorten(to_json(execution.arguments), 250),
                "outcome": shorten(history.stub(execution), 300),
                **({"decided_by": execution.decided_by} if execution.decided_by else {}),
            }
            for execution in past.executions
            if execution in writes_last[-SHOWN_CALLS:]
        ],
    }

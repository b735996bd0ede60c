"""Gathering a session's evidence from its stored rows, in a fixed number of queries."""

import re
from collections.abc import Iterable, Sequence
from uuid import UUID

from conversations.figures.evidence import Evidence
from conversations.figures.facts import Fact
from conversations.figures.quantities import statistics_in
from conversations.models import Turn, TurnStatus
from tools.models import Execution
from tools.results.models import Result

# Far more than the model can still see, and little enough for a session of any length.
REMEMBERED_TURNS = 100
REMEMBERED_CALLS = 60
REMEMBERED_FIGURES = 300
REMEMBERED_WORDS = 50_000  # characters

RESULT_ID = re.compile(r'result_id\\?": ?\\?"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})')


def evidence_from(question: str, executions: Sequence[Execution]) -> Evidence:
    """`executions` come latest first, as the latest is the likeliest source."""
    ids = {found for execution in executions for found in RESULT_ID.findall(execution.output)}
    results = {str(result.pk): result for result in Result.objects.filter(pk__in=ids)}
    evidence = Evidence()
    evidence.add_words(question)
    for execution in executions:
        evidence.add_execution(execution, results)
    return evidence


def session_evidence(session_id: UUID) -> Evidence:
    turns = Turn.objects.filter(session=session_id).exclude(status=TurnStatus.QUEUED)
    said = turns.order_by("-number").values_list("question", "figures")[:REMEMBERED_TURNS]
    calls = Execution.objects.filter(thread=session_id, batch=None).defer("references", "card")
    questions = "\n\n".join(question for question, _figures in said)[:REMEMBERED_WORDS]
    latest = calls.order_by("-created_at", "-position")[:REMEMBERED_CALLS]
    evidence = evidence_from(questions, list(latest))
    figures = [figure for _question, figures in said for figure in figures]
    evidence.stated += _traced_before(figures[:REMEMBERED_FIGURES])
    return evidence


def _traced_before(figures: Iterable[dict]) -> Iterable[Fact]:
    """An earlier answer's traced figures may be repeated, worked-out ones included."""
    for figure in figures:
        if figure["supported"]:
            for quantity in statistics_in(figure["text"]):
                percent = quantity.readings[0].percent
                name, formula = "%" * percent, figure.get("formula", "")
                yield Fact(quantity.value, figure["source"], name, percent, formula)

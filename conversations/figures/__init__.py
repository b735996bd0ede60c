"""The figure check: every quantity in an answer is traced to its source, or marked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from django.utils import translation
from django.utils.translation import gettext as _

from conversations.figures.facts import Fact
from conversations.figures.marks import MARK, Figure, FigureSource, for_delivery, write_marks
from conversations.figures.quantities import Quantity, statistics_in
from conversations.figures.session import evidence_from, session_evidence
from conversations.figures.tracing import Tracer, trace
from conversations.models import Turn
from tools.models import Execution, Status
from tools.registry import is_query

__all__ = ["MARK", "CheckedAnswer", "Figure", "check_answer", "for_delivery"]

MAX_NAMED = 10
COMPLAINT = (
    "Figure check (automatic; the user did not write this). No tool result supports: {}. "
    "Copy each figure exactly, beside the name of its row; or get it from a query or calculate; "
    "or leave it out. Then give the whole answer again, without mentioning this check."
)


@dataclass(frozen=True)
class CheckedAnswer:
    text: str  # with its marks
    figures: list[Figure] = field(default_factory=list)
    complaint: str = ""  # what to tell the model, if a corrective round could help


def check_answer(turn: Turn, text: str, executions: Iterable[Execution]) -> CheckedAnswer:
    """`executions` are the turn's own, in order. A text with no quantity costs no query."""
    calls = list(executions)[::-1]

    def tracers() -> Iterator[Tracer]:
        yield Tracer(text, evidence_from(turn.question, calls))
        if turn.number > 1:
            yield Tracer(text, session_evidence(turn.session_id), recent=False)

    quantities = statistics_in(text)
    traced = trace(quantities, tracers()) if quantities else {}
    untraced = list(dict.fromkeys(quantity.text for quantity, fact in traced.items() if not fact))
    marked, figures = write_marks(
        text,
        [_figure(quantity, fact) for quantity, fact in traced.items()],
        hide=bool(untraced) and not _has_any_result(turn),
    )
    if text and _every_query_failed(calls):
        marked += f"\n\n{_failure_note(turn)}"
    complaint = COMPLAINT.format("; ".join(untraced[:MAX_NAMED])) if untraced else ""
    return CheckedAnswer(marked, figures, complaint)


def _figure(quantity: Quantity, fact: Fact | None) -> Figure:
    figure: Figure = {
        "text": quantity.text,
        "supported": fact is not None,
        "source": cast(FigureSource | None, fact and fact.source),
        "start": quantity.start,
        "end": quantity.end,
    }
    if fact and fact.formula:
        figure["formula"] = fact.formula
    return figure


def _has_any_result(turn: Turn) -> bool:
    return Execution.objects.filter(thread=turn.session_id, status=Status.SUCCEEDED).exists()


def _every_query_failed(calls: Sequence[Execution]) -> bool:
    outcomes = {call.status for call in calls if is_query(call.tool)}
    return Status.FAILED in outcomes and Status.SUCCEEDED not in outcomes


def _failure_note(turn: Turn) -> str:
    """In the language of the question, as the rest of the answer is."""
    with translation.override("zh-hans" if re.search("[一-鿿]", turn.question) else "en"):
        return "⚠ " + _("This answer rests on a failed query: no data came back.")

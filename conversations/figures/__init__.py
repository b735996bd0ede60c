"""The figure check. A model cites each statistic with a formula, which is evaluated here.

markup                            takes citations out of a text, whole or streaming
citations, direction, units       compare a formula's value with its text
bare, labels                      what may pass without a citation
quantities, numerals, wording     read the numbers in a text
evidence, marks                   what a session holds; what is stored and shown
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from conversations.figures import markup
from conversations.figures.bare import BareCheck
from conversations.figures.citations import Verdict, judge
from conversations.figures.evidence import Evidence
from conversations.figures.marks import MARK, Figure, figure_at, for_delivery, write_marks
from conversations.figures.quantities import Quantity, quantities_in
from tools.models import Status

__all__ = ["MARK", "Checked", "Evidence", "Figure", "check", "for_delivery"]

MAX_FIGURES = 1_000  # of one text; any more are marked
NOT_CITED = "It has no citation, and is no plain copy of a cell of the row that its sentence names."


@dataclass(frozen=True)
class Checked:
    text: str  # without markup, and with its marks
    figures: list[Figure] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # for the model: one for each mark


def check(written: str, evidence: Evidence) -> Checked:
    """A text with no quantity and no citation costs no query."""
    text, citations = markup.split(written)
    quantities = quantities_in(text)
    ends, uncited = [quantity.end for quantity in quantities], dict.fromkeys(quantities)
    bare, verdicts = BareCheck(evidence), []
    for citation in citations[:MAX_FIGURES]:
        following = quantities[bisect_left(ends, citation.start + 1) :][:50]
        inside = [q for q in following if q.start < citation.end and q in uncited]
        for quantity in inside:
            del uncited[quantity]
        verdicts.append((citation.formula, judge(text, citation, inside, evidence)))
    bare.cited = [verdict.figure for _formula, verdict in verdicts if verdict.figure]
    verdicts.append(("", Verdict(bare=list(uncited))))
    found = [pair for formula, verdict in verdicts for pair in _figures(formula, verdict, bare)]
    found.sort(key=lambda pair: pair[0]["start"])
    faults = list(dict.fromkeys(fault for figure, fault in found if not figure["supported"]))
    hide = bool(faults) and not any(c.status == Status.SUCCEEDED for c in evidence.session_calls)
    return Checked(*write_marks(text, [figure for figure, _fault in found], hide=hide), faults)


def _figures(formula: str, verdict: Verdict, bare: BareCheck) -> Iterator[tuple[Figure, str]]:
    """With what to tell the model of each."""
    own = verdict.figure
    statistics = [quantity for quantity in verdict.bare if not quantity.framing]
    loose = [_bare(quantity, bare) for quantity in statistics[:MAX_FIGURES]]
    loose += [figure_at(quantity, "unsupported") for quantity in statistics[MAX_FIGURES:]]
    figures = list(filter(None, loose))
    if own and own.get("kind") == "claim":  # it covers the numbers in its text, so one must go
        figures, own = ([], own) if all(f["supported"] for f in figures) else (figures, None)
    if own:
        yield own, f"[{own['text']}](={formula}): {verdict.fault}"
    for figure in figures:
        unusable = verdict.fault and not verdict.figure
        said = f"[{figure['text']}](={formula}): {verdict.fault}"
        yield figure, said if unusable else f"{figure['text']}: {NOT_CITED}"


def _bare(quantity: Quantity, bare: BareCheck) -> Figure | None:
    return None if bare.is_no_statistic(quantity) else bare.figure(quantity)

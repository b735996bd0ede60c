from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from benchmarks.figures.replay import Answer
from benchmarks.figures.spoiling import Spoilt, spoilt_answers
from conversations.figures import MARK, Checked, Figure


@dataclass
class Score:
    right: int = 0
    challenged: list[str] = field(default_factory=list)  # right answers that drew a correction
    wrong: int = 0
    wrong_caught: int = 0
    spoilt: Counter[str] = field(default_factory=Counter)  # by kind
    caught: Counter[str] = field(default_factory=Counter)
    missed: list[str] = field(default_factory=list)
    caught_when_stripped: int = 0
    given_a_formula: list[str] = field(default_factory=list)  # though it was spoilt and stripped


def score(answers: Iterable[Answer], *, spoil_every: int = 1) -> Score:
    total = Score()
    for number, answer in enumerate(answers):
        checked = answer.check()
        if answer.mistake:
            total.wrong += 1
            total.wrong_caught += bool(checked.faults)
            continue
        total.right += 1
        if checked.faults:
            total.challenged.append(f"{answer.evidence.said[0][0]}: {checked.faults}")
        if number % spoil_every == 0:
            for spoilt in spoilt_answers(answer.written, _in_plain_text(checked)):
                _add(total, answer, spoilt)
    return total


def _add(total: Score, answer: Answer, spoilt: Spoilt) -> None:
    at, text = spoilt.place, spoilt.stripped
    quoted = f"{spoilt.kind}: {text[max(0, at - 40) : at]}→{text[at : at + 30]}".replace("\n", " ")
    cited, stripped = (_at(at, answer.check(each)) for each in (spoilt.written, text))
    total.spoilt[spoilt.kind] += 1
    if cited and not cited["supported"]:
        total.caught[spoilt.kind] += 1
    else:
        total.missed.append(f"{quoted} (={cited and cited['formula']})")
    total.caught_when_stripped += bool(stripped and not stripped["supported"])
    if stripped and stripped["formula"]:
        total.given_a_formula.append(f"{quoted} (={stripped['formula']})")


def _at(place: int, checked: Checked) -> Figure | None:
    return next((f for f in _in_plain_text(checked) if f["start"] <= place < f["end"]), None)


def _in_plain_text(checked: Checked) -> list[Figure]:
    """The figures at the places they had before any mark was written."""
    figures, shift = [], 0
    for figure in checked.figures:
        start = figure["start"] - shift
        figures.append(figure | {"start": start, "end": start + len(figure["text"])})
        if figure.get("hidden"):
            shift += len(MARK) - len(figure["text"])
        elif not figure["supported"]:
            shift += len(f" {MARK}") + checked.text.startswith(f" {MARK} (", figure["end"])
    return figures

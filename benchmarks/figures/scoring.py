import operator
from dataclasses import astuple, dataclass, field

from benchmarks.figures.cases import Scenario, altered_answers, right_answer
from conversations.figures.evidence import Evidence
from conversations.figures.quantities import Quantity, statistics_in
from conversations.figures.tracing import Tracer, trace


@dataclass
class Score:
    answers: int = 0
    altered: int = 0
    marked: list[str] = field(default_factory=list)  # right answers that got a mark
    missed: list[str] = field(default_factory=list)  # altered figures that got none

    def __add__(self, other: "Score") -> "Score":
        return Score(*map(operator.add, astuple(self), astuple(other)))

    def __str__(self) -> str:
        caught, marked = self.altered - len(self.missed), len(self.marked)
        return (
            f"caught {caught}/{self.altered} altered figures ({caught / self.altered:.1%}), "
            f"marked {marked}/{self.answers} right answers ({marked / self.answers:.1%})"
        )


def score(scenario: Scenario, *, alter: bool = True) -> Score:
    result = Score()
    evidence = Evidence()
    evidence.add_words(scenario.question)
    for execution in scenario.executions:
        evidence.add_execution(execution, scenario.results)
    for labelled in scenario.answers:
        result.answers += 1
        if marks := _untraced(right := right_answer(labelled), evidence):
            result.marked.append(f"{[mark.text for mark in marks]} in {right!r}")
        for text, start in altered_answers(labelled) if alter else ():
            result.altered += 1
            if not any(mark.start <= start < mark.end for mark in _untraced(text, evidence)):
                result.missed.append(f"{text[:start] + '→' + text[start:]!r}")
    return result


def _untraced(text: str, evidence: Evidence) -> list[Quantity]:
    traced = trace(statistics_in(text), [Tracer(text, evidence)])
    return [quantity for quantity, fact in traced.items() if not fact]

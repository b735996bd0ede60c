"""The labelled answers, of which docs/figures.md gives the scores."""

from benchmarks.figures.cases import files, scenarios
from benchmarks.figures.scoring import Score, score


def test_the_development_half_keeps_its_score():
    # Not the held-out half: mending a failing test would be tuning on it.
    total = sum((score(each) for path in files("development") for each in scenarios(path)), Score())

    assert total.answers > 300
    assert len(total.missed) <= 0.02 * total.altered, total.missed
    assert len(total.marked) <= 0.02 * total.answers, total.marked

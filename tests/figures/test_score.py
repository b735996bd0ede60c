"""The labelled answers, of which docs/figures.md gives the scores."""

from benchmarks.figures.cases import Scenario, scenarios
from benchmarks.figures.scoring import Score, score
from conversations.figures.evidence import Evidence
from conversations.figures.quantities import statistics_in
from conversations.figures.tracing import Tracer, trace
from conversations.figures.working import Working


def test_the_development_part_keeps_its_score():
    # Not the held-out part: mending a failing test would be tuning on it.
    every = scenarios("development")

    # Altered answers are the slow ones, so a quarter of the scenarios stand for all.
    total = sum((score(each, alter=at % 4 == 0) for at, each in enumerate(every)), Score())

    assert total.answers > 900
    assert total.altered > 600
    assert len(total.missed) <= 0.02 * total.altered, total.missed
    assert len(total.marked) <= 0.02 * total.answers, total.marked


def shops(count):
    scenario = Scenario("How are the shops doing?")
    rows = [f"S-{n},{1000 + 37 * n},{300 + n * n % 401}" for n in range(count)]
    scenario.add_result("", "; ".join(["shop,visits,orders", *rows]))
    evidence = Evidence()
    evidence.add_execution(scenario.executions[0], scenario.results)
    return evidence


def test_every_rate_of_a_long_table_is_retraced():
    evidence = shops(20)
    rates = [(n, (300 + n * n % 401) / (1000 + 37 * n)) for n in range(20)] * 8
    text = "\n".join(f"- S-{n} converts {rate:.1%}" for n, rate in rates)

    traced = trace(statistics_in(text), [Tracer(text, evidence)])

    assert len(traced) == 160
    assert all(traced.values())


def test_thousands_of_wrong_figures_are_marked_without_arithmetic_for_each(monkeypatch):
    searches, find = [], Working.find
    monkeypatch.setattr(Working, "find", lambda self: searches.append(self) or find(self))
    text = "In total, sales are " + ", ".join(f"up {n}.4321%" for n in range(3000))

    traced = trace(statistics_in(text), [Tracer(text, shops(12))])

    assert list(traced.values()) == [None] * 3000
    assert len(searches) < 100

"""Looking a quantity up among facts, without being fooled by chance.

Among enough numbers, any short figure finds its twin. So a match counts only if the pool is too
sparse around the figure for a made-up one to be likely to match as well.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from conversations.figures import units
from conversations.figures.evidence import Fact
from conversations.figures.quantities import Quantity

ALWAYS = math.inf


class Pool:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.facts = list(facts)
        self._indexes: dict[tuple[bool, str], tuple[list[float], dict[float, Fact]]] = {}

    def find(self, quantity: Quantity, chance: float = ALWAYS) -> Fact | None:
        """`chance` is the most that the facts within a factor of two may cover of that range."""
        for reading in quantity.readings if self.facts else ():
            values, facts = self._index(reading.percent, units.unit_of(quantity))
            low, high = quantity.interval(reading)
            if not (matches := values[bisect_left(values, low) : bisect_right(values, high)]):
                continue
            value = reading.value
            near = bisect_right(values, value * 2) - bisect_left(values, value / 2)
            if not value or near * (high - low) / (1.5 * value) <= chance:
                return facts[min(matches, key=lambda match: abs(match - value))]
        return None

    def _index(self, percent: bool, unit: str) -> tuple[list[float], dict[float, Fact]]:
        if (percent, unit) not in self._indexes:
            facts = {
                round(value, 10): fact
                for fact in reversed(self.facts)
                for value in units.renderings(fact, percent, unit)
            }
            self._indexes[percent, unit] = sorted(facts), facts
        return self._indexes[percent, unit]

"""Looking a quantity up among facts, without being fooled by chance.

Among enough numbers, any short figure finds its twin. So a match counts only if the pool is too
sparse around the figure for a made-up one to be likely to match as well.
"""

import math
import operator
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from conversations.figures import units
from conversations.figures.facts import Fact
from conversations.figures.quantities import Quantity

ALWAYS = math.inf
FEW = 20


class Pool:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.facts = list(facts)
        self._indexes: dict[tuple[bool, str], tuple[list[float], dict[float, Fact]]] = {}

    def find(self, quantity: Quantity, chance: float = ALWAYS) -> Fact | None:
        """`chance` is the most that the facts within a factor of two may cover of that range."""
        for reading in quantity.readings if self.facts else ():
            values, facts = self._index(reading.percent, quantity.unit)
            low, high = quantity.interval(reading)
            matches = values[bisect_left(values, low) : bisect_right(values, high)]
            if quantity.is_count:
                matches = [match for match in matches if not round(match, 6) % 1]
            if not matches:
                continue
            value = reading.value
            best = min(matches, key=lambda match: abs(match - value))
            # 6,300 may be a rounding, but a match to its last digit is less likely to be luck.
            width = reading.step if abs(best - value) <= reading.step / 2 else high - low
            if chance == ALWAYS or not best or _covered(values, value or 1, width) <= chance:
                return facts[best]
        return None

    def slips(self, quantity: Quantity) -> Iterator[Fact]:
        """The facts of which it could be a miscopy: a digit changed, two swapped, a zero added."""
        reading = quantity.readings[0]
        written = quantity.digits
        for value, fact in self._index(reading.percent, quantity.unit)[1].items():
            right = f"{value / reading.step:.0f}"
            changed = sum(map(operator.ne, right, written)) if len(right) == len(written) else 0
            swapped = changed == 2 and sorted(right) == sorted(written)
            if changed == 1 or swapped or written == f"{right}0":
                yield fact

    def _index(self, percent: bool, unit: str) -> tuple[list[float], dict[float, Fact]]:
        if (percent, unit) not in self._indexes:
            facts = {
                round(value, 10): fact
                for fact in reversed(self.facts)
                for value in units.renderings(fact, percent, unit)
            }
            self._indexes[percent, unit] = sorted(facts), facts
        return self._indexes[percent, unit]


def _covered(values: list[float], around: float, width: float) -> float:
    """The share of the figures from half to twice this one that would find a match too."""
    first, last = bisect_left(values, around / 2), bisect_right(values, around * 2)
    count = last - first
    if count <= FEW:  # values that round alike give a guess only one chance
        count = len({round(value / width) for value in values[first:last]})
    return count * width / (1.5 * around)

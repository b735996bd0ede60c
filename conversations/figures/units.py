"""Whether a written quantity is an honest rendering of a value: rounded, scaled or converted."""

import re
from collections.abc import Collection
from decimal import Decimal
from functools import lru_cache

from conversations.figures.quantities import Quantity

# Each unit's spellings, and its size in seconds or bytes.
MEASURES: dict[str, float] = {
    "ms|millis(?:econds?)?|毫秒": 0.001,
    "s|secs?|seconds?|秒": 1,
    "mins?|minutes?|分钟": 60,
    "h|hrs?|hours?|个?小时": 3600,
    "days?|天": 86400,
    "bytes|字节": 1,
    "kb": 1e3,
    "mb": 1e6,
    "gb": 1e9,
    "tb": 1e12,
    "mib": 2**20,
    "gib": 2**30,
}
# What a column's name can say that its values are counted in.
COLUMN_SCALES = {
    "cents?|fen": 0.01,
    "k|thousands?": 1e3,
    "wan|万": 1e4,
    "m|millions?": 1e6,
    "亿": 1e8,
}


def _word(spellings: str) -> str:
    return rf"(?<![a-z])(?:{spellings})(?![a-z])"


UNIT_AFTER = re.compile("[ *-]*(?:" + "|".join(f"({_word(s)})" for s in MEASURES) + ")", re.I)


def renders(
    quantity: Quantity, value: Decimal, percent_factors: Collection[int], column: str = ""
) -> bool:
    """Without the sign. A column that is named for its unit may be restated in another."""
    after = UNIT_AFTER.match(quantity.after)
    unit = list(MEASURES)[after.lastindex - 1] if after and after.lastindex else ""
    for reading, (low, high) in zip(quantity.readings, quantity.intervals, strict=True):
        factors = percent_factors if reading.percent else _factors(column, unit)
        if any(low <= abs(float(value)) * factor <= high for factor in factors):
            return True
    return False


@lru_cache(maxsize=1024)
def _factors(name: str, unit: str) -> list[float]:
    sizes = {s: size / MEASURES[unit] for s, size in MEASURES.items()} if unit else COLUMN_SCALES
    factors = [factor for s, factor in sizes.items() if re.search(_word(s), name, re.I)]
    return factors if unit and factors else [1, *factors]  # 214 hours are not 214 days

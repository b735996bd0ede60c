"""The forms in which a fact may be stated: as a percentage, or in another unit."""

import re
from collections.abc import Iterator
from functools import lru_cache

from conversations.figures import columns
from conversations.figures.facts import Fact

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


def unit_at(text: str) -> str:
    match = UNIT_AFTER.match(text)
    return list(MEASURES)[match.lastindex - 1] if match and match.lastindex else ""


def renderings(fact: Fact, percent: bool, unit: str) -> Iterator[float]:
    """Without its sign, which answers put in words: "fell by", "亏损"."""
    value = abs(fact.value)
    if percent:
        is_ratio = columns.hold_ratios(fact.name)
        if fact.percent and (is_ratio or not columns.hold_averages(fact.name)):
            yield value
        is_fraction = value % 1 and (value < 2 or is_ratio or not fact.name)
        if fact.name != "%" and (is_fraction or value <= 1 or "/" in fact.form):
            yield value * 100
    elif fact.name != "%":
        yield from (value * factor for factor in _factors(fact.name, unit))


@lru_cache(maxsize=1024)
def _factors(name: str, unit: str) -> list[float]:
    sizes = {s: size / MEASURES[unit] for s, size in MEASURES.items()} if unit else COLUMN_SCALES
    factors = [factor for s, factor in sizes.items() if re.search(_word(s), name, re.I)]
    return factors if unit and factors else [1, *factors]  # 214 hours are not 214 days

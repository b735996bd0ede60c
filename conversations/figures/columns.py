"""What the name of a column, or a table's heading, says about its values."""

import re
from functools import lru_cache

from conversations.figures.wording import YEAR, any_of

IDENTIFIER = any_of(
    r"(?:\A|[_ ])(?:id|no|sku|code|zip|rank|#)\Z|(?-i:[a-z]I[dD])\Z",
    r"(?:[号码]|排名|名次|[^\x00-\x7f]ID)\Z",
)
YEARS = any_of(r"(?:year|年[份度]?)\Z")
DATE = any_of(r"\A(?:date|day|week|month|hour|日期|时间|时段|月份?|周次?)\Z")
COUNT = any_of(r"\A(?:n|(?:\w+_)?count|cnt|qty|quantity|orders|customers|users)\Z|[数量]\Z")
SHARE = any_of(r"share|% of|mix|\A%\Z|占比|比[例重]")
_RATIO = any_of(
    r"rate|pct|perc|ratio|share|margin|growth|change|yoy|mom|wow|roi|roas|100|[%率比幅]",
    r"usage|utili|cpu|progress|occupancy|humidity|csat|[意进湿]度",
)
_PERCENTAGE = any_of(r"pct|percent|(?<!exchange)(?<!fx)(?<!ly)_rate\Z|%|(?<![汇频])率")
_AVERAGE = any_of(r"avg|average|mean|median|rating|score|oldest|平均|评分|满意度|客单价")
_STEM = re.compile(r"(?<![a-z])([a-z]{3,4})|(?=([一-鿿]{2}))")


def hold_identifiers(name: str, number: str) -> bool:
    """`number` tells a column of years from one such as `sales_last_year`."""
    return bool(IDENTIFIER.search(name) or (YEARS.search(name) and YEAR.fullmatch(number)))


@lru_cache(maxsize=1024)
def hold_ratios(name: str) -> bool:
    """Their 12 may be 12%."""
    return bool(_RATIO.search(name))


@lru_cache(maxsize=1024)
def hold_percentages(name: str) -> bool:
    """Their 12 is 12%."""
    return bool(_PERCENTAGE.search(name))


@lru_cache(maxsize=1024)
def hold_averages(name: str) -> bool:
    """Their sum means nothing."""
    return bool(_AVERAGE.search(name))


def stems(text: str) -> set[str]:
    """What a name shares with a sentence about it: words' openings, and pairs of characters."""
    return {latin or han for latin, han in _STEM.findall(text.lower())}

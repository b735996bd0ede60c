"""What the name of a column, or a table's heading, says about its values."""

import re


def any_of(*patterns: str) -> re.Pattern[str]:
    # ASCII, so that a word ends where Chinese begins.
    return re.compile("|".join(patterns), re.ASCII | re.IGNORECASE | re.MULTILINE)


YEAR = re.compile(r"199\d|20[0-3]\d")
IDENTIFIER = any_of(
    r"(?:\A|[_ ])(?:id|no|sku|code|zip|rank|#)\Z|(?-i:[a-z]I[dD])\Z",
    r"(?:[号码]|排名|名次|[^\x00-\x7f]ID)\Z",
)
RANK = any_of(r"rank|排名|名次")
YEARS = any_of(r"(?:year|年[份度]?)\Z")
DATE = any_of(r"\A(?:date|day|week|month|hour|日期|时间|时段|月份?|周次?)\Z")
COUNT = any_of(r"\A(?:n|(?:\w+_)?count|cnt|qty|quantity|orders|customers|users)\Z|[数量]\Z")
SHARE = any_of(r"share|% of|mix|\A%\Z|占比|比[例重]")
CHANGE = any_of(r"change|\bchg|growth|delta|\b(?:yoy|mom|wow)\b|[环同]比|增[长幅速]|变[化动]")
RATIO = any_of(
    CHANGE.pattern,
    r"rate|ratio|share|margin|roi|roas|usage|utili|cpu|progress|occupancy|csat|[率比]|[意进]度",
)
PERCENTAGE = any_of(r"pct|percent|%|百分")
DIFFERENCE = any_of(CHANGE.pattern, r"diff|差[额值]|增[量减]")
_STEM = re.compile(r"(?<![a-z])([a-z]{3,4})|(?=([一-鿿]{2}))")


def hold_labels(name: str, number: str) -> bool:
    """Ids, years and months. `number` tells a column of years from `sales_last_year`."""
    is_year = YEARS.search(name) and YEAR.fullmatch(number)
    return bool(IDENTIFIER.search(name) or DATE.search(name) or is_year)


def is_rate(name: str) -> bool:
    return bool(RATIO.search(name) or PERCENTAGE.search(name))


def stems(text: str) -> set[str]:
    """What a name shares with a sentence about it: words' openings, and pairs of characters."""
    return {latin or han for latin, han in _STEM.findall(text.lower())}

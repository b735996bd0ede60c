"""Whether a column of text holds numbers, which a database would put in the order 10, 100, 9."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from tools.connectors.sql.inner_times import WHOLE, documents, last_name
from tools.connectors.sql.models import Numerals

PLAIN = re.compile(r"[+-]?\d{1,26}(\.\d+)?", re.ASCII)
FORMATTED = re.compile(r"[(+-]?[¥￥$€£]? ?-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)? ?[%元万€]?\)?")
SHORTEST_CODE = 4
NEARLY_ALL = 0.9
BLANKS = {"", "-", "--", "n/a", "na", "null", "none", "无"}


def judge(sample: Iterable[Any], *, is_all: bool = False) -> str:
    """Words such as n/a stand for empty cells. `is_all`: no value of another length can come."""
    texts = [text for value in sample if isinstance(value, str) and (text := value.strip())]
    figures = [text for text in texts if any(map(str.isdecimal, text))]
    if all(map(_is_blank, texts)):
        return Numerals.EVEN
    if 2 * len(figures) < len(texts):
        return ""
    if all(map(PLAIN.fullmatch, figures)):
        is_even = _are_codes({*figures}, is_all and figures == texts)
        return Numerals.EVEN if is_even else Numerals.PLAIN
    numbers = list(filter(FORMATTED.fullmatch, figures))
    if len(numbers) < NEARLY_ALL * len(figures) or _are_codes({*numbers}):  # and 10001-1234
        return ""
    return Numerals.FORMATTED


def revised(sampled: str, forms: Sequence[Sequence[Any]], *, is_all: bool = False) -> str:
    """`forms` are all that a column has: of each, its least and greatest value, and its count."""
    filled = [form for form in forms if not _is_blank(str(form[0]))]
    if not filled:
        return sampled
    figures = [form for form in filled if any(map(str.isdecimal, str(form[0])))]
    values = [value for form in figures for value in form[:2]]
    judged = judge(map(str, values), is_all=is_all)
    if sampled == Numerals.PLAIN:
        return Numerals.PLAIN if judged in (Numerals.EVEN, Numerals.PLAIN) else Numerals.FORMATTED
    are_most = 2 * sum(form[2] for form in figures) >= sum(form[2] for form in filled)
    # SQLite's JSON may hold real numbers, which need no help.
    return judged if are_most and any(isinstance(value, str) for value in values) else ""


def may_be_a_tree(forms: Sequence[Sequence[Any]]) -> bool:
    """Which only its codes themselves can show."""
    return _are_levels({len(code) for form in forms if (code := str(form[0])).isdecimal()})


def _are_levels(sizes: set[int]) -> bool:
    return len(sizes) > 1 and all(b - a > 1 for a, b in pairwise([0, *sorted(sizes)]))


def _is_blank(text: str) -> bool:
    return text.strip().lower() in BLANKS


def _are_codes(numbers: set[str], is_all: bool = False) -> bool:
    """Whether the order of text suits them: 00731, 2026.01, or 1001 with 100101 under it."""
    if not all(PLAIN.fullmatch(number) and number[0].isdecimal() for number in numbers):
        return False
    if len({(len(number), number.find(".")) for number in numbers}) == 1:
        whole = min(numbers).partition(".")[0]
        return is_all or len(whole) >= SHORTEST_CODE or (whole in numbers and whole[0] == "0")
    sizes = sorted({*map(len, numbers)})
    if not all(map(str.isdecimal, numbers)) or not _are_levels({*sizes}):
        return False
    under = [
        any(number[:size] in numbers and number[size:].strip("0") for size in sizes)
        for number in numbers
        if len(number) > sizes[0]
    ]
    return 2 * sum(under) > len(under)


def by_key(sample: Iterable[Any], *, keeps_numbers: bool) -> dict[str, str]:
    """Of a column's JSON, whose numbers become text as a query takes them out, but in SQLite.

    Every key that has a value is there, and those with numerals come first.
    """
    texts: dict[str, list[str]] = defaultdict(list)
    seen = set()
    for document in documents(sample):
        waiting: list[tuple[str, Any]] = [(WHOLE, document)]
        while waiting:
            key, value = waiting.pop()
            if value in (None, "", [], {}):
                continue
            seen.add(key)
            if isinstance(value, dict):
                waiting += ((last_name(name), item) for name, item in value.items())
            elif isinstance(value, list):
                waiting += ((key, item) for item in value)
            elif isinstance(value, str) or not keeps_numbers:
                texts[key].append(str(value))
    judged = ((key, judge(texts[key]) if key in texts else "") for key in sorted(seen))
    return dict(sorted(judged, key=lambda pair: not pair[1]))

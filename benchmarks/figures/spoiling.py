"""Making one figure of a right answer wrong, while its citation stays as the model wrote it."""

import random
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from conversations.figures import Figure, markup

NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
PAIRS = """up/down rose/fell risen/fallen rising/falling grew/shrank increase/decrease
increased/decreased more/less more/fewer higher/lower above/below ahead/behind gain/drop
gained/dropped gained/lost 增长/下降 上升/下降 上涨/下跌 增加/减少 提升/下滑 涨/跌 增/减 升/降
多/少 高/低 +/- +/−"""
OPPOSITE = {a: b for pair in PAIRS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}
_WORD = "|".join(map(re.escape, sorted(OPPOSITE, key=len, reverse=True)))
# "Make up 40%", 至少 and a list's dash give no direction.
_IDIOM = r"(?<![a-z\d%最至])(?<!make )(?<!makes )(?<!made )(?<!tying )(?<!ties )"
BEFORE = re.compile(
    rf"{_IDIOM}({_WORD})(?<![-+−](?= ))(?: by| of| about| only|[了出约 *¥$])*\Z", re.I
)
AFTER = re.compile(r"[%km万 *]* (more|less|fewer|higher|lower|above|below|ahead|behind)\b")


class Spoilt(NamedTuple):
    kind: str
    written: str  # with its citations
    stripped: str
    place: int  # of the figure's digits in `stripped`


def spoilt_answers(written: str, figures: list[Figure]) -> Iterator[Spoilt]:
    """For each figure that is written in digits, up to three. `figures` are in the plain text."""
    chance, (text, citations) = random.Random(written), markup.split(written)
    data = [f for f in figures if f["kind"] in ("cited", "copied") and NUMBER.search(f["text"])]
    numbers = [(f, NUMBER.search(text, f["start"], f["end"])) for f in data]

    def replaced(kind: str, start: int, end: int, new: str, place: int) -> Spoilt:
        stripped, shift = text[:start] + new + text[end:], len(new) - (end - start)
        cited = stripped
        for first, last, formula in reversed(citations):
            first, last = first + shift * (first >= end), last + shift * (last >= end)
            cited = f"{cited[:first]}[{cited[first:last]}](={formula}){cited[last:]}"
        return Spoilt(kind, cited, stripped, place + shift * (place >= end))

    for figure, number in numbers:
        start, end = number.span()
        yield replaced("a digit", start, end, _altered(number[0], chance), start)
        others = [
            other[0]
            for each, other in numbers
            if _result(each) == _result(figure) and _differ(number[0], other[0])
        ]
        if others:
            yield replaced("another cell", start, end, chance.choice(others), start)
        word = BEFORE.search(text, max(0, start - 25), start) or AFTER.match(text, end)
        if word and _value(number[0]):
            yield replaced("the direction", *word.span(1), OPPOSITE[word[1].lower()], start)


def _result(figure: Figure) -> str:
    return figure["source"]["execution_id"]


def _value(written: str) -> Decimal:
    return Decimal(written.replace(",", ""))


def _differ(right: str, wrong: str) -> bool:
    """One unit off in a last decimal place may be the same value, rounded the other way."""
    places = min(-_value(each).as_tuple().exponent for each in (right, wrong))
    return abs(_value(right) - _value(wrong)).scaleb(places) > 1


def _altered(written: str, chance: random.Random) -> str:
    """Two digits swapped, one digit changed, or one too many."""
    places = -_value(written).as_tuple().exponent
    while True:
        digits = list(str(int(_value(written).scaleb(places))))
        at = chance.randrange(len(digits))
        match chance.choice(["swap", "change", "add"]):
            case "swap":
                digits[at : at + 2] = digits[at : at + 2][::-1]
            case "change":
                digits[at] = chance.choice("0123456789")
            case _:
                digits.append("0")
        wrong = f"{Decimal(''.join(digits)).scaleb(-places):{',' * (',' in written)}.{places}f}"
        if _differ(written, wrong):
            return wrong

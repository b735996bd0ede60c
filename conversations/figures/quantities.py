"""Finding the quantities in a Markdown text."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from conversations.figures import numerals, wording
from conversations.figures.numerals import DIGITS, ENGLISH, HAN, MIXED, PARTS, SCALES
from conversations.formulas import columns

NEARBY = 40  # characters either side that can bear on a number
REACH = 200  # and that count as its sentence, should that run on
LONGEST_NUMBER = 40
HALF_WIDTH = str.maketrans("０１２３４５６７８９％．＄￥＋－，", "0123456789%.$¥+-,")
FULL_WIDTH = re.compile("[０-９％．＄￥＋－](?:(?<=[０-９])，(?=[０-９]{3}))?")

_SCALE = (
    r"万亿|[十百千]万|[万萬亿億]|千(?![克米瓦卡])|(?:hundred|thousand|[mb]illion|trillion|[mb]n)\b"
)
NUMBER = re.compile(
    rf"{wording.AT_A_START}(?:百分之(?P<percent>{HAN}|{DIGITS})|(?P<parts>{HAN})分之(?P<taken>{HAN})"
    rf"|(?P<tenths>[1-9一二两三四五六七八九])成(?![本功交员为])(?P<hundredths>[一二三四五六七八九半])?"
    rf"|\b(?P<count>one|two|three|four|nine|a)[ -](?P<part>{'|'.join(PARTS)})s?"
    r"(?:(?= of\b)|(?<=s)(?=[.,;*)]))|(?P<price>[1-9]\d?|[一二三四五六七八九]{1,2})(?= ?折)"
    r"|\b(?P<some>[1-9]|one|two|three|four|nine) (?:in|out of every) (?:every )?"
    r"(?P<every>[2-9]|[1-9]\d\d?|three|four|five|six|eight|ten)\b"
    r"(?![.,]\d| (?:day|week|month|hour|min))"
    r"|\b(?P<hours>\d{1,3}) ?(?:hours?|h|个?小时) ?(?:and )?(?P<minutes>[1-5]?\d)"
    r"(?= ?(?:min|m\b|分))"
    rf"|(?:[$€£¥] ?)?(?:(?P<mixed>{MIXED})|(?P<digits>{DIGITS}|(?<![\w.])(?<=[ $])\.\d+)"
    rf"(?:(?P<gap>\**[ 多余]?)(?P<scale>{_SCALE}|(?<=\d)[kmbw]\b))?)(?: ?%)?"
    rf"|(?P<han>{HAN})|(?P<english>{ENGLISH}))",
    re.ASCII | re.IGNORECASE,
)
HEADING_SCALE = re.compile(
    r"[(（/] ?[$¥€£]?(万|亿|千|百万|k|m|thousand|million)(?:s|美?元|[人件单次])? ?(?:[)）]|$)", re.I
)
TABLE_RULE = re.compile(r"(?=.*\|)[ |:]*-[ |:-]*")


@dataclass(frozen=True)
class Reading:
    """One thing that a written number can mean."""

    value: float
    step: float  # the unit of its last digit
    percent: bool = False

    def times(self, scale: float) -> "Reading":
        return replace(self, value=self.value * scale, step=self.step * scale)


@dataclass(frozen=True, eq=False)
class Quantity:
    start: int
    end: int
    text: str
    readings: tuple[Reading, ...]  # the likeliest first
    lead: str  # the rest of its sentence, on either side
    trail: str
    heading: str = ""  # of its column, in a table
    scale: float = 1  # of its k or 万
    in_range: bool = False
    framing: bool = False  # "top 5", "3 options": it states nothing about the data

    @property
    def value(self) -> float:
        return self.readings[0].value

    @property
    def before(self) -> str:
        return self.lead[-NEARBY:]

    @property
    def after(self) -> str:
        return self.trail[:NEARBY]

    @cached_property
    def bound(self) -> int:
        """1 for "over 500", -1 for "under 500", otherwise 0."""
        if wording.UNDER_BEFORE.search(self.before) or wording.UNDER_AFTER.match(self.after):
            return -1
        over = wording.OVER_BEFORE.search(self.before) or wording.OVER_AFTER.match(self.after)
        return int(bool(over or "多" in self.text or "余" in self.text))

    @cached_property
    def is_hedged(self) -> bool:
        return bool(
            wording.ABOUT_BEFORE.search(self.before) or wording.ABOUT_AFTER.match(self.after)
        )

    @cached_property
    def is_count(self) -> bool:
        """A number of orders is never the rounding of 7.6, unless it is an average."""
        is_whole = self.text.replace(",", "").isalnum() and self.readings[0].step == 1
        exact = (
            is_whole and not self.is_hedged and not wording.AVERAGE.search(self.before + self.after)
        )
        return bool(exact and wording.THINGS.match(self.after))

    @cached_property
    def is_measure(self) -> bool:
        """Money or a decimal, which no count of things can be the source of."""
        is_decimal = self.readings[0].step < 1
        return bool(is_decimal or wording.MONEY.search(f"{self.text}\0{self.after}"))

    @cached_property
    def intervals(self) -> list[tuple[float, float]]:
        """For each reading, the true values of which it would be an honest rendering."""
        return [*map(self._interval, self.readings)]

    def _interval(self, reading: Reading) -> tuple[float, float]:
        value, step, bound = reading.value, reading.step, self.bound
        digits = str(round(value / step))
        zeros = step * 10 ** (len(digits) - len(digits.rstrip("0")))  # 100 for 7,200
        zeros = step if "." in self.text else zeros  # those of 27.0 are meant
        margin = step / 2
        if self.is_hedged:
            margin = max(margin, min(zeros / 2, value / 10), min(step, value / 100))
        elif value / step >= 1000 and step >= 1 and 100 * step <= zeros < value / 10:
            margin = min(zeros, step * 10 ** (len(digits) - 2)) / 2
        reach = max(margin, min(zeros, value / 4))
        low = value - (reach if bound < 0 else step / 2 if bound else margin)
        high = value + (reach if bound > 0 else step / 2 if bound else margin)
        return low - value * 1e-12, high + value * 1e-12


def quantities_in(text: str) -> list[Quantity]:
    """In order. Dates, times, list numbers, identifiers, code and addresses are left out."""
    plain = _half_width(text)
    if not NUMBER.search(plain):
        return []
    numbers = wording.NOT_NUMBERS.sub(lambda match: "\0" * len(match[0]), plain)
    stops = [0, *(match.end() for match in wording.SENTENCE_END.finditer(plain)), len(plain)]
    headings = dict(_headings(plain))
    cells = list(headings)
    found = []
    for match in NUMBER.finditer(numbers):
        start, end = match.span()
        if "*" in (match["gap"] or ""):  # a mark must not swallow half of the emphasis
            end = match.end("digits")
        at = bisect_left(stops, start + 1)
        block = start - start % REACH  # so that neighbours in a run-on sentence share one
        first, last = max(stops[at - 1], block - REACH), min(stops[at], block + 2 * REACH)
        before = plain[max(first, start - NEARBY) : start]
        after = plain[match.end() : min(last, end + NEARBY)]
        cell = bisect_left(cells, start + 1)
        heading = headings[cells[cell - 1]] if cell else ""
        if readings := _readings(match, before, after, heading):
            lead, trail = plain[first:start], plain[match.end() : last]
            quantity = Quantity(start, end, text[start:end], readings, lead, trail, heading)
            unit = match["scale"] or "".join(HEADING_SCALE.findall(heading)[:1])
            scale = SCALES.get(unit.lower(), 1)
            found.append(replace(quantity, scale=scale, framing=_frames(quantity, match, plain)))
    for at, (low, high) in enumerate(pairwise(found.copy())):
        gap = plain[low.end : high.start]
        if (
            gap.strip("$ ") == "and" and "between" in low.before.lower()
        ) or wording.RANGE.fullmatch(gap):
            found[at : at + 2] = _as_range(found[at], high)
    return found


def quantity_at(text: str, start: int, end: int) -> list[Quantity]:
    """The number in a cited span, even if it looks like a year, an id or an ordinal."""
    if not (match := NUMBER.search(_half_width(text[start:end]).replace("一半", "五成"))):
        return []
    readings = _readings(match, "共有", "个", "", is_cited=True)  # as if it were counted
    start, end = start + match.start(), start + match.end()
    around = text[max(0, start - NEARBY) : start], text[end : end + NEARBY]
    return [Quantity(start, end, text[start:end], readings, *around)] if readings else []


def _half_width(text: str) -> str:
    return FULL_WIDTH.sub(lambda found: found[0].translate(HALF_WIDTH), text)


def _headings(text: str) -> Iterator[tuple[int, str]]:
    """Where each table cell starts, with its column's heading; and "" where a row ends."""
    names: list[str] = []
    previous, position = "", 0
    for line in text.split("\n") if "|" in text else ():
        if TABLE_RULE.fullmatch(line):
            names = [name.strip(" *") for name in previous.split("|")]
        elif "|" not in line:
            names = []
        elif names:
            starts = [0, *(bar.end() for bar in re.finditer(r"\|", line))]
            yield from zip((position + start for start in starts), names, strict=False)
            yield position + len(line), ""
        previous, position = line, position + len(line) + 1


def _readings(
    match: re.Match[str], before: str, after: str, heading: str, *, is_cited: bool = False
) -> tuple[Reading, ...]:
    if len(match[0]) > LONGEST_NUMBER * (3 if match["english"] else 1):
        return ()
    if share := _share(match):
        return (share, Reading(100 / share.value, 1)) if match["every"] else (share,)  # 1 in [5]
    if match["hours"]:
        return (Reading(60 * int(match["hours"]) + int(match["minutes"]), 1),)
    percent = match[0].endswith("%") or bool(wording.PERCENT.match(after))
    if match["english"]:
        reading = Reading(*numerals.read_english(match[0]), percent)
        counted = is_cited or percent or wording.JUST_BEFORE.search(before)
        return (reading,) if match[0].lower() != "one" or counted else ()
    if match["han"] or match["mixed"]:
        reading = Reading(*numerals.read_han(match["han"] or match["mixed"]), percent)
        return (reading,) if match["mixed"] or _counts(match[0], before, after) else ()
    reading = Reading(*numerals.read_digits(match["digits"]), percent)
    if wording.AND_A_HALF.match(after):
        return (Reading(reading.value + 0.5, 0.5),)
    if scale := (match["scale"] or "").lower():
        scaled = reading.times(SCALES[scale])
        return (scaled, reading) if match["scale"] in "mW" else (scaled,)  # metres, watts
    if match[0].isdigit() and _names_something(match[0], before, after, heading):
        return ()
    if percent:  # "points" are not always percentage points
        plain = replace(reading, percent=False)
        return (reading, plain) if wording.POINTS.match(after) else (reading,)
    if "%" in heading and not wording.CURRENCY.search(match[0] + before[-5:]):
        return replace(reading, percent=True), reading
    if unit := HEADING_SCALE.search(heading):
        return (reading.times(SCALES[unit[1].lower()]),)
    return (reading,)


def _share(match: re.Match[str]) -> Reading | None:
    """百分之二十七, 四分之一, 七成, "two thirds" or "2 in 5", as a percentage."""
    if written := match["percent"]:
        read = numerals.read_digits if written[0].isdigit() else numerals.read_han
        return Reading(*read(written), percent=True)
    if price := match["price"]:  # 八折 and 85 折
        digits = "".join(str(numerals.HAN_DIGITS.get(each, each)) for each in price)
        return Reading(int(digits.ljust(2, "0")), 1, percent=True)
    if match["tenths"]:
        tenths, more = numerals.read_han(match["tenths"])[0], match["hundredths"]
        value = 10 * tenths + numerals.HAN_DIGITS.get(more, 5 if more else 0)
        return Reading(value, 2 if more else 10, percent=True)
    if match["parts"]:
        taken, parts = numerals.read_han(match["taken"])[0], numerals.read_han(match["parts"])[0]
    elif match["part"]:
        taken, parts = numerals.WORDS.get(match["count"].lower(), 1), PARTS[match["part"].lower()]
    elif match["every"]:
        said = match["some"].lower(), match["every"].lower()
        taken, parts = (numerals.WORDS.get(word) or int(word) for word in said)
    else:
        return None
    return Reading(100 * taken / parts, min(4, 20 / parts), percent=True) if parts else None


def _counts(written: str, before: str, after: str) -> bool:
    """Chinese numerals are mostly parts of words: 一下, 十分, 三亚, 两者."""
    counted = wording.COUNTED_AFTER.match(after.lstrip("多余")) or wording.PERCENT.match(after)
    if len(written) > 1:
        large = written[-1] in "万亿" or (len(written) > 2 and wording.STATED_BEFORE.search(before))
        is_number = any(char in SCALES or char == "点" for char in written)
        return is_number and bool(counted or large)
    stated = counted and wording.STATED_BEFORE.search(before)
    return bool(stated) and (written != "一" or before.endswith(("只有", "仅有", "共有", "共")))


def _names_something(digits: str, before: str, after: str, heading: str) -> bool:
    """A year, or a cell in a column of identifiers or dates."""
    if columns.hold_labels(heading, digits):
        return True
    if not columns.YEAR.fullmatch(digits) or wording.COUNTED_AFTER.match(after):
        return False
    if before.endswith(("(", "（")) and after.startswith((")", "）")):  # "Thursday (2010)"
        return False
    if wording.DONE_BEFORE.search(before) and wording.THINGS.match(after):  # "shipped 2019 parcels"
        return False
    in_later_column = heading and before.strip(" |*") and after.lstrip(" *").startswith("|")
    return not (in_later_column or wording.COUNTED_BEFORE.search(before))


def _frames(quantity: Quantity, match: re.Match[str], text: str) -> bool:
    value, before, after = quantity.value, quantity.before, quantity.after
    if value > 1000 or value % 1:
        return False
    is_round = value <= 10 or value % 5 == 0 or value % 12 == 0 or value == 14
    definite = wording.DEFINITE_BEFORE.search(before)
    proposed = (
        wording.QUESTION_AFTER.match(text, quantity.end, quantity.end + 3 * NEARBY)
        or wording.ADVICE_BEFORE.search(before)
        or (quantity.bound and wording.EXAMPLE_BEFORE.search(before))
    )
    if is_round and proposed and not definite:
        return True
    if quantity.readings[0].percent:
        is_whole = value == 100 and columns.SHARE.search(quantity.heading)
        is_total = is_whole and wording.TOTAL.search(quantity.lead)
        return bool(is_total or (value in (90, 95, 99) and wording.CONFIDENCE_AFTER.match(after)))
    if value in (1, 100, 1000) and wording.PER_BEFORE.search(before):
        return True
    if not quantity.text[0].isalnum():
        return False
    return any(
        (
            wording.PERIOD.match(after) and wording.PERIOD_BEFORE.search(before),
            value <= 100 and wording.SELECTION_BEFORE.search(before),
            is_round and wording.ATTRIBUTE_AFTER.match(after),
            wording.AGE_AFTER.match(after) and not wording.AVERAGE.search(before),
            value <= 12 and definite and not match["digits"],
            value <= 10 and wording.DISCOURSE_AFTER.match(after),
            value == 1 and wording.EXCHANGE_AFTER.match(after),
            value <= 5 and wording.FEW_BEFORE.search(before),
        )
    )


def _as_range(low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
    """In "10~20万" and "5-9%" the second number's scale or sign may serve both."""
    own, other = low.readings[0], high.readings[0]
    readings = low.readings
    if low.text[-1].isdigit():
        shared = replace(own.times(high.scale), percent=other.percent)
        if shared != own:
            readings = (shared, own) if shared.value <= other.value else (own, shared)
    framing = (low.framing or high.framing) and max(own.value, other.value) <= 100
    low = replace(low, readings=readings, in_range=True, framing=low.framing or framing)
    return low, replace(high, lead=low.lead, in_range=True, framing=high.framing or framing)

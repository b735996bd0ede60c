"""The names by which a sentence calls a row, and the numbers that are only parts of names."""

import calendar
import re
from collections.abc import Iterable
from functools import lru_cache

from conversations.figures import wording
from conversations.figures.quantities import Quantity
from conversations.formulas import columns
from conversations.formulas.tables import ISO_DATE, Table, fold
from tools.results.store import CHUNK_ROWS

DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
BREAK = re.compile(r"[，、]|, | (?:and|while|but|vs\.?|versus) |[和而]")
HAN = re.compile("[一-鿿]")
# A label that is written in one way only: EU or SKU-0042, but no period such as Q3.
CODE = re.compile(r"[A-Z]{2}|(?!(?:[QHMW]|FY)\d)[A-Z]+[-_]?\d[A-Z\d_-]*")
NUMBERS = re.compile(r"\d[\d,.]*")
ASIDE = re.compile(r"[(（][^()（）\0]*(?:[)）]|(?= \0[^\0]*\Z))")
SHORT = re.compile(r"\d{1,3}")
NO_DATE = re.compile(r"\b(?:may|march|sat|sun|mar)\b|\b\d+(?:st|nd|rd|th)(?=[ -](?!of |was |had ))")
MOST_DAYS = 800  # each needs a pattern
COMPARES = columns.any_of(
    r"\b(?:than|vs|versus|from|against|compar\w+|beats?|ahead|behind|above|below|since|after|"
    r"before|until|end\w+|next|following|previous|prior|earlier|later|last|ago|yesterday|today)\b",
    r"[比较于超从前后昨今去上次起至到赢倍→]|不如|领先",
)


def named_in(text: str, labels: Iterable[str]) -> set[str]:
    folded = fold(text)
    return {label for label in labels if _spellings(label).search(folded)}


def surroundings(quantity: Quantity) -> tuple[str, str]:
    """Its own part of the sentence, with its column's heading in a table; and the whole."""
    before, after = BREAK.split(quantity.lead), BREAK.split(quantity.trail)
    own = before[-1], after[0], quantity.heading
    if "respectively" in quantity.trail or "分别" in quantity.lead:  # A and B had 1 and 2
        count = len(NUMBERS.findall(f"{quantity.lead} 0 {quantity.trail}"))
        own = "".join(before[-count:][:1]), "", ""
    return " \0 ".join(own), f"{quantity.lead} \0 {quantity.trail}"


def mistaken_for(quantity: Quantity, line: str, table: Table, row: int, *, projects: bool) -> str:
    """Another row's name in the figure's own clause, while its whole line lacks this row's.

    A formula that `projects` may work out one year from another.
    """
    for column, label in table.labels(row, at_hand=table.size > CHUNK_ROWS).items():
        if not _is_missing(label, f"{line} {quantity.heading}"):
            continue
        clause, sentence = surroundings(quantity)
        # Such a row may go by words that we do not know, beside another that it is compared with.
        has_other_names = not CODE.fullmatch(label) and (
            NUMBERS.search(label) or bool(HAN.search(label)) != bool(HAN.search(line))
        )
        if has_other_names and (projects or COMPARES.search(sentence)):
            continue
        if has_other_names:  # as in "4.9% (November: 3.8%)"
            clause = ASIDE.sub("", clause)
        others = {str(cell) for cell in table.cells(column) if cell is not None}
        if named := _named_outright(clause, label, others):
            return min(named)
    return ""


def _is_missing(label: str, line: str) -> bool:
    if named_in(line, [label]):
        return False
    if date := ISO_DATE.match(label):  # as in "21–27 Dec"
        return int(date[2] or date[1]) not in _whole_numbers(line)
    if NUMBERS.search(label):
        return bool(CODE.fullmatch(label)) or not _whole_numbers(label) <= _whole_numbers(line)
    # By its words' openings: "Damage in transit" names "Damaged in transit".
    return bool(CODE.fullmatch(label)) or not columns.stems(label) <= columns.stems(line)


def _named_outright(clause: str, label: str, others: set[str]) -> set[str]:
    """Not by chance: US is not "us", May is not "may", and hour 3 is not "top 3"."""
    if CODE.fullmatch(label):
        return named_in(clause, (o for o in others if CODE.fullmatch(o) and o in clause))
    if ISO_DATE.match(label):
        days = {other[:10] for other in others if ISO_DATE.match(other)}
        if all(day.endswith("-01") for day in days):  # months, each by its first day
            days, label = {day[:7] for day in days}, label[:7]
        clause = NO_DATE.sub("", clause)
        return set() if named_in(clause, [label]) else named_in(clause, sorted(days)[-MOST_DAYS:])
    folded = fold(clause)  # so that few need a pattern
    return named_in(clause, (o for o in others if fold(o) in folded and not SHORT.fullmatch(o)))


def _whole_numbers(text: str) -> set[int]:
    return {int(digits) for digits in re.findall(r"(?<![\d.])\d{1,30}(?![.,]?\d|%)", text)}


def is_part_of(quantity: Quantity, labels: Iterable[str]) -> bool:
    """Whether it is a long id, or stands as it does in a name: "iPhone 17", 满99减10."""
    own, before, after = (
        fold(text).replace(" ", "") for text in (quantity.text, quantity.before, quantity.after)
    )
    for label in (fold(label).replace(" ", "") for label in labels):
        if label == own and len(own) > 3 and own.isdigit():
            return True
        for found in (
            re.finditer(rf"(?<![\d.]){re.escape(own)}(?!\d)", label) if own in label else ()
        ):
            left, right = label[: found.start()][-3:], label[found.end() :][:3]
            if (left or right) and before.endswith(left) and after.startswith(right):
                return True
    return False


@lru_cache(maxsize=4096)
def _spellings(label: str) -> re.Pattern[str]:
    date = ISO_DATE.match(label)
    forms = "|".join(map(re.escape, _date_forms(date) if date else [fold(label) or "\1"]))
    return re.compile(rf"(?<![a-z\d])(?:{forms})s?(?![a-z\d]|(?<=\d)[.,]\d)|(?=[^\0-~])(?:{forms})")


def _date_forms(date: re.Match[str]) -> list[str]:
    month = int(date[1])
    name = wording.MONTHS.lower().split()[month - 1]
    if not date[2]:
        return [date[0], f"{month}月", name, name[:3]]
    day = int(date[2])
    weekday = (calendar.weekday(int(date[0][:4]), month, 1) + day - 1) % 7
    forms = [date[0], date[0][5:], f"{month}/{day}", f"周{'一二三四五六日'[weekday]}"]
    forms += [f"{day}{ending}" for ending in ("st", "nd", "rd", "th", "日", "号")]
    forms += [form for m in (name, name[:3]) for form in (f"{m} {day}", f"{day} {m}")]
    return [*forms, DAYS[weekday], DAYS[weekday][:3]]

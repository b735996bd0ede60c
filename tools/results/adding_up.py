"""What shows a row to be a total of others, in a sheet or a result. It needs nothing of Django.

A label is not enough, as Total is also a company, and nor is arithmetic, as 3 is 1 + 2 by chance.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import zip_longest
from typing import Any, NamedTuple

LONGEST_LABEL = 60
MOST_LEVELS = 16
ROUNDING = Decimal("0.0001")  # of a total, whose parts were each rounded
TELLING = 4  # so many digits do not agree by chance

_CHINESE = r"(?:[合总小共累總]\s*[计計]|汇\s*总)"
_WORD = rf"(?:(?:grand|sub|page)[ -]?)?totals?|sum|summe|gesamt|(?:本[页月年期日])?{_CHINESE}"
_PLAIN = rf"\W*(?:{_WORD})(?:金额)?\s*(?:[:：(（].*|共?\d+ *[笔条单].*|\W*)"
MENTION = re.compile(rf"(?i){_CHINESE}|totals?\b|^(sum|summe|gesamt)\b")
PLAIN_LABEL = re.compile(f"(?i){_PLAIN}")
LABEL = re.compile(  # 综合计划部 is a department
    rf"(?i){_PLAIN}|\W*(?:.+(?:\btotals?|{_CHINESE})|(?:sub-?total|total (?:for|of) ).+|all|全部"
    r"|.*[合总小][计計](?![划劃算]).*)\W*"
)
MAY_BE_A_NAME = re.compile(r"(?i)\W*(?:total|sum|all|全部)\W*")

Row = Sequence[Any]
Amounts = Sequence[Decimal | None]


class Candidate(NamedTuple):
    row: Row
    marks: tuple[int, ...]  # the columns in which it has a total's label, and then its blanks

    @property
    def label(self) -> str:
        return str(self.row[self.marks[0]] or "") if self.marks else ""

    @property
    def cells(self) -> dict[int, Any]:
        return {at: self.row[at] for at in self.marks}


class Proof(NamedTuple):
    size: int  # of the rows that it adds up
    digits: int  # that agree
    is_grand: bool = False
    may_be_chance: bool = False  # few digits agree, and its label may be a name
    is_slight: bool = False  # few digits agree, and no other total bears it out


@dataclass
class Sums:
    size: int = 0
    totals: list[Decimal] = field(default_factory=list)

    def add(self, amounts: Amounts) -> None:
        self.size += 1
        pairs = zip_longest(self.totals, amounts, fillvalue=Decimal(0))
        self.totals = [total + amount if amount else total for total, amount in pairs]

    def digits_shared(self, amounts: Amounts) -> int:
        """In any column, as rates do not add up. The total of one row repeats them all."""
        pairs = [(own, total) for own, total in zip(amounts, self.totals, strict=False) if own]
        if self.size < 2 and any(own != total for own, total in pairs):
            return 0
        agreeing = {
            own
            for own, total in pairs
            if own == total or (own != int(own) and abs(own - total) <= abs(own) * ROUNDING)
        }
        return sum(len(own.normalize().as_tuple().digits) for own in agreeing)


def says_total(cell: Any) -> bool:
    return isinstance(cell, str) and len(cell) < LONGEST_LABEL and bool(LABEL.fullmatch(cell))


def counts_rows(numbers: Iterable[Any]) -> bool:
    """Places add up by chance."""
    return all(own == place for place, own in enumerate(numbers, 1))


def prove(
    rows: Iterable[Row],
    candidates: dict[int, Candidate],
    labels: Sequence[int],
    amounts_of: Callable[[Row], Amounts],
    *,
    expects_totals: bool = False,
) -> dict[int, Proof]:
    """By row, the candidates that add up all that share their other labels, or those next to them.

    `candidates` are in the order of the rows, which are read once and not kept.
    """
    shared = {
        at: tuple(c for c in labels if c not in each.marks) for at, each in candidates.items()
    }
    levels = {(), *dict(Counter(shared.values()).most_common(MOST_LEVELS))}
    groups, records = _group_sums(rows, candidates, shared, levels, amounts_of)
    proofs = {}
    for run, (at, each) in enumerate(candidates.items()):
        own, is_a_word = amounts_of(each.row), is_only_a_totals_word(each.label)
        for level in dict.fromkeys(((), shared[at])):
            least = 1 if level == shared[at] or is_a_word else TELLING
            by_run = groups.get(_key(each.row, level), {})
            for sums in filter(None, map(by_run.get, (run + 1, run, None))):
                if (digits := sums.digits_shared(own)) >= least:
                    proofs[at] = Proof(sums.size, digits, sums.size == records)
    if not expects_totals:
        proofs = _without_coincidences(proofs, candidates, records)
    return proofs if any(proof.size >= min(2, records) for proof in proofs.values()) else {}


def is_only_a_totals_word(label: str) -> bool:
    return bool(PLAIN_LABEL.fullmatch(label) and not MAY_BE_A_NAME.fullmatch(label))


def _key(row: Row, level: tuple[int, ...]) -> str:
    return repr([(at, row[at]) for at in level])


def _group_sums(
    rows: Iterable[Row],
    candidates: dict[int, Candidate],
    shared: dict[int, tuple[int, ...]],
    levels: set[tuple[int, ...]],
    amounts_of: Callable[[Row], Amounts],
) -> tuple[dict[str, dict[int | None, Sums]], int]:
    """By labels, the sums of each run between candidates and of all; and how many rows went in."""
    groups: dict[str, dict[int | None, Sums]] = {
        _key(each.row, level): defaultdict(Sums)
        for at, each in candidates.items()
        for level in ((), shared[at])
    }
    run = records = 0
    for at, row in enumerate(rows if candidates else ()):
        if at in candidates:
            run += 1
            continue
        records, amounts = records + 1, amounts_of(row)
        for level in levels:
            if (by_run := groups.get(_key(row, level))) is not None:
                by_run[run].add(amounts)
                by_run[None].add(amounts)
    return groups, records


def _without_coincidences(
    proofs: dict[int, Proof], candidates: dict[int, Candidate], records: int
) -> dict[int, Proof]:
    used = Counter(each.label for each in candidates.values())
    adding = Counter(candidates[at].label for at in proofs)
    kept = {}
    for at, proof in proofs.items():
        label = candidates[at].label
        closes = proof.is_grand and at in (0, records + len(candidates) - 1)
        is_weak = proof.digits < TELLING and adding[label] == 1 and not closes
        if 2 * adding[label] >= used[label]:  # a word that mostly does not is an ordinary value
            may_be_chance = is_weak and bool(MAY_BE_A_NAME.fullmatch(label))
            is_slight = is_weak and len(proofs) == 1
            kept[at] = proof._replace(may_be_chance=may_be_chance, is_slight=is_slight)
    return kept

"""What is private in a sheet: its columns, by a source's rules, and what its labels name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import PurePath

from tools.connectors.files.reading.headings import USUAL
from tools.connectors.files.reading.shapes import Choices, Field, Table
from tools.connectors.sql import sensitive
from tools.connectors.sql.models import Private
from tools.connectors.sql.samples import Sample
from tools.masking import known, vault, words

LEARNT_KINDS = (Private.NAME, Private.ADDRESS, Private.ID, Private.CARD)
HELD_VALUES = 100_000  # before they are written
TWO_WORDS = re.compile(r"(?<![^\W_])(?=(([^\W\d_]{2,})[ _.-]([^\W\d_]{2,})))")
RUN_TOGETHER = re.compile(r"(?=(([A-Z][a-z]+)([A-Z][a-z]+)))")
CAPITALISED = re.compile(r"(?<![A-Za-z])[A-Z][a-z\u00df-\u024f]{3,}")
TITLED = re.compile(r"(?<![A-Za-z])(?:Mrs?|Ms|Miss|Dr)[ _.]{1,2}([A-Z][a-z\u00df-\u024f]+)")
ALSO_WORDS = {"april", "may", "june", "august", "jan", "max", "min", "bill", "mark", "grant"}
NAME_SIZES = (3, 2)
SURNAMES_ONLY = "王李张刘陈杨赵吴徐孙朱胡郭何罗郑梁谢宋唐许韩冯邓曹彭曾肖董袁潘蒋蔡杜魏吕丁沈姚卢"


def kinds_of(file: str, table: Table, choices: Choices) -> list[str]:
    """The kind of private value in each column, or ""."""
    samples = [_sample(field) for field in table.fields]
    sensitive.judge([(PurePath(file).stem, table.name, samples)])
    # Words that do not repeat, under no heading, may be anybody's name or address.
    unknown = [s for s in samples if not (s.kind or s.name) and s.share(_has_words) > 0.5]
    sensitive.judge([("people", "", unknown)])
    chosen = choices.get("types", {})
    return [
        str(sample.kind or (Private.OTHER if chosen.get(field.letter) == "private" else ""))
        for field, sample in zip(table.fields, samples, strict=True)
    ]


def _sample(field: Field) -> Sample:
    is_time = bool(field.sample) and isinstance(field.sample[0], date)
    return Sample(field.heading, "date" if is_time else "", "", field.sample)


def _has_words(text: str) -> bool:
    return any(word.isalpha() and (word[2:] or not word.isascii()) for word in words.split(text))


class Learner:
    """So that a name from the sheet is masked in its notes, its title and a later question too."""

    def __init__(self, kinds: Sequence[str], user_id: int) -> None:
        self.holder = f"{known.USER}{user_id}"
        self.kinds = [(at, kind) for at, kind in enumerate(kinds) if kind in LEARNT_KINDS]
        self.values: set[known.Value] = set()

    def see(self, rows: Iterable[Sequence[object]]) -> None:
        self.values.update(
            known.Value(kind, str(row[at])) for row in rows for at, kind in self.kinds if row[at]
        )
        if len(self.values) >= HELD_VALUES:
            self.learn()

    def learn(self) -> None:
        known.learn(self.holder, "", self.values)
        self.values.clear()


def masked(label: str, masker: vault.Masker) -> str:
    """A heading, or a file's or sheet's name. Nothing says what it holds, so a likely name goes."""
    label = masker.mask(label)
    for name in sorted(set(_names_in(vault.LABEL.sub("|", label))), key=len, reverse=True):
        label = label.replace(name, masker.label(Private.NAME.value, name))
    return label


def _names_in(text: str) -> Iterator[str]:
    yield from TITLED.findall(text)
    for both, first, last in [*TWO_WORDS.findall(text), *RUN_TOGETHER.findall(text)]:
        is_plain = first.lower() in ALSO_WORDS or USUAL.search(f"{first} {last}")
        if not (is_plain or words.IS_UNSPACED.search(both)) and _is_full_name(first, last):
            yield both
    for word in CAPITALISED.findall(text):
        if words.is_name(plain := words.plain(word)) and not words.is_listed(plain):
            yield word
    for run in words.IS_UNSPACED.findall(text):
        for size in NAME_SIZES:
            for at in range(len(run) - size + 1):
                name, before, after = run[at : at + size], run[:at][-3:], run[at + size :][:3]
                if _is_meant(before, name, after):
                    yield name


def _is_full_name(first: str, last: str) -> bool:
    """Two usual names; or, in capitals, a rare word beside a name or another rare word."""
    if words.is_first_name(first) and words.is_first_and_last(f"{first} {last}"):
        return True
    if not (CAPITALISED.fullmatch(first) and CAPITALISED.fullmatch(last)):
        return False
    first, last = words.plain(first), words.plain(last)
    if words.is_listed(first):
        return words.is_first_name(first) and not words.is_listed(last)
    return not words.is_listed(last) or (words.is_name(last) and not words.is_everyday(last))


def _is_meant(before: str, name: str, after: str) -> bool:
    """Many a heading starts with a surname, as 金额 and 应收 do, so that is not enough."""
    odds = words.chinese_odds(before, name, after) if words.is_chinese_name(name) else None
    if odds is None:
        return False
    return words.is_first_name(name[1:]) or (odds > 0 and name[0] in SURNAMES_ONLY)

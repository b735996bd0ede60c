"""Where a column's values have times inside them: under which keys of its JSON."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from tools.common.values import json_in

TIME = re.compile(r"\d{4}-\d\d-\d\d[ T](?P<time>\d\d:\d\d[:.\d]*)(?P<offset>Z|[+-]\d\d:?\d\d)?")
# As in 2026/3/9 16:30 or 09 Mar 2026 4:30 PM.
ANY_TIME = re.compile(r"(?=.*\d{4})(\w{3}, )?\w{1,11}([ ,./-]+\w{1,9}){0,3}[ T]\d\d?:\d\d.{0,16}")
NAME = re.compile(r"[^\W\d]\w*")
# A key's values are times that state their offset, or some that do not, or hold times further in.
ZONED, BARE, DEEPER = "zoned", "bare", "deeper"
MIDNIGHT = "midnight"  # nothing else: calendar days, as JavaScript writes them, so not converted
MIXED = "mixed"  # some may state an offset and some not, so they are only noted
WHOLE = ""  # as the key of the column itself
MOST_KEYS = 100


def find(type_: str, sample: Sequence[Any]) -> dict[str, str]:
    texts = (value for value in sample if isinstance(value, str) and not TIME.fullmatch(value))
    in_another_form = sum(bool(ANY_TIME.fullmatch(text[:80])) for text in texts)
    if type_ in ("tsrange", "tsmultirange") or 2 * in_another_form > len(sample):
        return {WHOLE: BARE}
    return dict(sorted(by_key(sample).items())[:MOST_KEYS])


def by_key(values: Iterable[Any]) -> dict[str, str]:
    found: dict[str, set[str]] = defaultdict(set)
    for document in documents(values):
        with suppress(RecursionError):
            for key, kind in _times(WHOLE, document):
                found[key].add(kind)
    return {key: _together(kinds) for key, kinds in found.items()}


def kind_of(texts: Iterable[str]) -> str:
    return _together({kind for text in texts for _key, kind in _times(WHOLE, text)})


def _together(kinds: set[str]) -> str:
    if BARE in kinds and DEEPER not in kinds and len(kinds) > 1:
        return MIXED
    return next((kind for kind in (DEEPER, BARE, ZONED, MIDNIGHT) if kind in kinds), "")


def documents(sample: Iterable[Any]) -> Iterator[dict[str, Any] | list[Any]]:
    for value in sample:
        document = json_in(value.strip()) if isinstance(value, str) else value
        if isinstance(document, dict | list):
            yield document


def last_name(path: str) -> str:
    """By which a key is known, however a query writes the way to it."""
    return str([WHOLE, *NAME.findall(path)][-1])


def _times(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and (time := TIME.fullmatch(value)):
        zoned = ZONED if time["time"].strip("0:.") else MIDNIGHT
        yield key, zoned if time["offset"] else BARE
    elif isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else ((key, item) for item in value)
        if within := [each for name, item in items for each in _times(last_name(name), item)]:
            yield key, DEEPER
            yield from within

"""Finding, in any text, the values that masked columns hold and that placeholders stand for.

The database keeps only keyed hashes of their words. A text's words are hashed the same way and
looked up, so the cost follows the text's length, however many values are known.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from hashlib import blake2b
from itertools import groupby, islice, pairwise
from typing import Any, NamedTuple

from django.db import connection

from tools.common import statements
from tools.common.keys import hashing_key
from tools.common.values import map_leaves
from tools.masking import patterns, words
from tools.masking.spans import digits_of, fold, unescaped
from tools.models import KnownValue

StandIn = Callable[[str, str, str], str]  # (kind, value, origin) → what to show in its place

NAME, ADDRESS = "NAME", "ADDRESS"
# A birthday is anybody's date, and nothing is kept of a secret.
KINDS = (NAME, ADDRESS, "PHONE", "EMAIL", "ID", "CARD", "PRIVATE")
USER = "user:"  # starts the holder of a user's placeholders, which count for that user alone
EVERYONE = -1  # as a user's id: for an auditor, who reads what any of them wrote
TABLE = KnownValue._meta.db_table
# A list as one parameter, so that one prepared statement serves for any length.
AMONG = {
    "postgresql": ("= ANY(%s::bigint[])", "{%s}"),
    "sqlite": ("IN (SELECT value FROM json_each(%s))", "[%s]"),
}

MAX_WORDS = 60
MAX_GAP = 4  # characters between two words of one value
SHORTEST_WORD = 5  # that can be a value by itself
LONG_NUMBER = 10**9  # in JSON, a smaller one is an amount or an id
ROWS_IN_A_STATEMENT = 4_000
ROWS_SORTED = 2_000_000  # in order, they touch each page of the index once
NUMBER = re.compile(
    r"(?<!\d\.)(?<![0-9A-Za-z$¥￥€£])\d(?>(?:[ ().-]{0,2}\d){6,})(?!\.\d|[A-Za-z元])", re.ASCII
)
WHOLE_NUMBER = re.compile(r"[+(]*\d[\d ().-]{5,30}\d", re.ASCII)
DATE_OR_AMOUNT = re.compile(r"(?:19|20)\d\d([-.]?)[01]\d\1[0-3]\d(?: \d\d)?|\d+\.\d+")
WITHIN_A_NAME = re.compile(r"[\w\s\u0300-\u036f.,'’·•+-]+")
WITHIN_A_CHINESE_NAME = re.compile(r"[\w ·•\u3000]+")
ADDRESS_BREAK = re.compile(r"^.{0,20}[省市区县](?=.*[路街道巷])|[,\n]")
ASIDE = re.compile(r"[(（<].*|, [A-Z]{2,4}\Z", re.S)  # as in Ann Lee (partner), or Ann Lee, MD
CHINESE_BEFORE = re.compile(f"[{words.HAN}]{{0,3}}\\Z")
CHINESE_AFTER = re.compile(f"[{words.HAN}]{{0,3}}")

_unknown: ContextVar[Set[int]] = ContextVar("unknown", default=frozenset())  # see `looked_up`


class Value(NamedTuple):
    kind: str
    text: str
    rest: str = ""  # the other half of a name that is kept in two columns


class Found(NamedTuple):
    start: int
    end: int
    kind: str
    origin: str


class Entry(NamedTuple):
    size: int
    kind: str
    origin: str
    split: int


def learn(holder: str, origin: str, values: Iterable[Value]) -> None:
    digest = _hasher()
    rows = (row for value in values if value.kind in KINDS for row in _rows(value, digest))
    while packed := sorted(islice(rows, ROWS_SORTED)):
        _unknown.set(frozenset())
        distinct = (next(same) for _, same in groupby(packed, lambda row: row >> 16))
        while batch := list(islice(distinct, ROWS_IN_A_STATEMENT)):
            # By hand, as the ORM would spend twenty times as long on a million rows.
            with connection.cursor() as cursor:
                cursor.execute(
                    f"INSERT INTO {TABLE} (digest, size, kind, split, holder, origin) "
                    f"SELECT v.*, %s, %s FROM (VALUES {', '.join(map(_as_sql, batch))}) v "
                    "WHERE true ON CONFLICT (digest, size, holder) DO UPDATE "
                    f"SET origin = excluded.origin WHERE {TABLE}.origin <> excluded.origin",
                    [holder, origin],
                )


def _row(digest: int, size: int, kind: str, split: int = 0) -> int:
    """Packed in one number, which takes a third of a tuple's memory."""
    return digest << 24 | size << 16 | (KINDS.index(kind) + 1 if kind else 0) << 8 | split


def _as_sql(row: int) -> str:
    return str((row >> 24, row >> 16 & 255, ("", *KINDS)[row >> 8 & 255], row & 255))


def forget(holder: str) -> None:
    """With what users' placeholders taught of the same values, or those would stay masked."""
    held = KnownValue.objects.filter(holder=holder)
    wholes = held.exclude(kind="").values("digest")
    KnownValue.objects.filter(holder__startswith=USER, digest__in=wholes).exclude(kind="").delete()
    held.delete()


def edition() -> int | None:
    """It changes when a value of a masked column is learnt."""
    learnt = KnownValue.objects.exclude(holder__startswith=USER)
    return learnt.order_by("-pk").values_list("pk", flat=True).first()


def _rows(value: Value, digest: Callable[[Sequence[str]], int]) -> Iterator[int]:
    if not value.rest and WHOLE_NUMBER.fullmatch(text := fold(value.text).strip()):
        if len(set(digits := digits_of(text))) >= 4:  # 0000000 is nobody's
            # A country's code takes the place of a leading zero.
            for number in {digits, digits[-9:] if text[0] == "+" else digits}:
                yield _row(digest(_number(number)), 1, value.kind)
        return
    if patterns.EMAIL.fullmatch(value.text):  # its form gives it away
        return
    for form, split in _forms(value):
        if len(form) > MAX_WORDS or not form or (len(form) == 1 and len(form[0]) < SHORTEST_WORD):
            continue
        yield _row(digest(form), len(form), value.kind, split)
        if len(form) > 2:
            yield _row(digest(form[:2]), len(form), "")


def _forms(value: Value) -> Iterator[tuple[list[str], int]]:
    """The value's words, and those of the shorter forms by which people write it."""
    first, rest = words.split(value.text), words.split(value.rest)
    yield first + rest, len(first) if rest else 0
    if rest:
        yield rest + first, len(rest)
    elif value.kind == ADDRESS:
        lines = ADDRESS_BREAK.split(value.text)
        yield from ((words.split(line), 0) for line in lines if lines[1:] and digits_of(line))
    elif (head := ASIDE.sub("", value.text)) != value.text:
        yield from _forms(Value(value.kind, head))
    elif value.kind == NAME and 2 < len(first) < 6 and first[0].isascii():
        yield [first[0], first[-1]], 0  # without a middle name
        yield first[-2:], 0  # without a title


def _number(digits: str) -> list[str]:
    """Its last ten digits tell a phone, whatever is dialled before them."""
    return ["#" + (digits if len(digits) > 15 else digits.lstrip("0")[-10:])]


def _hasher() -> Callable[[Sequence[str]], int]:
    keyed = blake2b(key=hashing_key("known values"), digest_size=8)

    def digest(form: Sequence[str]) -> int:
        if len(form) == 2 and form[0] > form[1] and form[0].isascii():
            form = form[::-1]  # Smith, Mary
        state = keyed.copy()
        state.update(" ".join(form).encode(errors="replace"))
        return int.from_bytes(state.digest(), signed=True)

    return digest


def find(texts: Collection[str], user_id: int | None = None) -> dict[str, list[Found]]:
    """For each text that holds known values, where they stand. At most two queries."""
    read = _read(texts)
    known = _look_up({d for each in read.values() for d in each.traces}, user_id)
    read = {text: each for text, each in read.items() if not known.keys().isdisjoint(each.traces)}
    if not read:
        return {}
    known |= _look_up({d for each in read.values() for d in each.read_on(known)}, user_id)
    return {text: found for text, each in read.items() if (found := each.found(known))}


def traces_of(texts: Iterable[str]) -> frozenset[int]:
    """The hashes that `find` looks up first. They depend on no value that is known."""
    return frozenset(d for each in _read(texts).values() for d in each.traces)


def _read(texts: Iterable[str]) -> dict[str, "_Reading"]:
    digest = _hasher()
    return {text: _Reading(text, digest) for text in texts if len(text) > 1}


def known_among(traces: set[int], user_id: int | None) -> set[int]:
    """A text that has none of these holds no known value."""
    return set(_look_up(traces, user_id))


@contextmanager
def looked_up(traces: set[int], user_id: int | None) -> Iterator[None]:
    """For a moment's work on this user's texts: those that are unknown are not asked for again."""
    token = _unknown.set(traces - known_among(traces, user_id))
    try:
        yield
    finally:
        _unknown.reset(token)


def is_whole(text: str) -> bool:
    """Whether the text is a masked column's value from end to end."""
    found = find([text]).get(text, [])
    return bool(found) and (found[0].start, found[-1].end) == (0, len(text))


def replace_within(
    value: Any, stand_in: StandIn, user_id: int | None = None, ours: Iterable[str] = ()
) -> Any:
    """A JSON value with `stand_in` in place of each known value, in its keys and numbers too.

    `ours` are texts that need no look-up, such as the names of a tool's parameters.
    """
    texts: set[str] = set()
    map_leaves(value, lambda leaf: texts.add(_as_text(leaf)))
    if not (found := find(texts.difference(ours), user_id)):
        return value

    def shown(leaf: Any) -> Any:
        return replace(text, found[text], stand_in) if (text := _as_text(leaf)) in found else leaf

    return map_leaves(value, shown)


def replace(text: str, found: list[Found], stand_in: StandIn) -> str:
    pieces, position = [], 0
    for start, end, kind, origin in found:
        pieces += [text[position:start], stand_in(kind, text[start:end], origin)]
        position = end
    return "".join([*pieces, text[position:]])


def _as_text(leaf: Any) -> str:
    is_searched = isinstance(leaf, str) or (type(leaf) is int and leaf >= LONG_NUMBER)
    return str(leaf) if is_searched else ""


def _look_up(digests: set[int], user_id: int | None) -> dict[int, list[Entry]]:
    if not (digests := digests - _unknown.get()):
        return {}
    known = defaultdict(list)
    among, listed = AMONG[connection.vendor]
    rows = statements.select(
        f"SELECT digest, size, kind, origin, split FROM {TABLE} "
        f"WHERE digest {among} AND (holder = %s OR holder NOT LIKE %s)",
        listed % ",".join(map(str, digests)),
        f"{USER}{user_id}",
        "" if user_id == EVERYONE else f"{USER}%",
    )
    for digest, *entry in set(rows):
        known[digest].append(Entry(*entry))
    return dict(known)


class _Reading:
    """One text, and the runs of its words that may be known values."""

    def __init__(self, text: str, digest: Callable[[Sequence[str]], int]) -> None:
        text, self.places = unescaped(text)
        self.text, self.digest = fold(text), digest
        self.words = words.split(self.text)
        self.numbers = [(span, digest(_number(digits))) for span, digits in self._numbers()]
        alone = {(w,) for w in set(self.words) if len(w) >= SHORTEST_WORD and not w.isdigit()}
        # 12-14 High Street may be one, but not a date.
        threes = set(zip(self.words, self.words[1:], [*self.words[2:], ""], strict=False))
        pairs = {three[:2] for three in threes if not "".join(three).isdigit()}
        self.starts: dict[tuple[str, ...], int] = {run: digest(run) for run in alone | pairs}

    @property
    def traces(self) -> list[int]:
        return [*self.starts.values(), *(digest for _span, digest in self.numbers)]

    # The rest is needed only where a trace is known, which is rare.

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return [match.span() for match in words.WORD.finditer(self.text) if match[1]]

    @cached_property
    def runs(self) -> list[tuple[int, int, int]]:
        """First word, size and digest."""
        return [
            (at, size, self.starts[run])
            for at in range(len(self.words))
            for size in (1, 2)
            if len(run := tuple(self.words[at : at + size])) == size and run in self.starts
        ]

    def _numbers(self) -> Iterator[tuple[tuple[int, int], str]]:
        """A run of digits; or, as another number may stand beside it, a part between spaces."""
        for run in NUMBER.finditer(self.text):
            parts = re.finditer(r"[^ ]{7,}", run[0]) if " " in run[0] else ()
            for start, end in [(0, len(run[0])), *(part.span() for part in parts)]:
                if not DATE_OR_AMOUNT.fullmatch(number := run[0][start:end]):
                    start += run.start()
                    opened = number.count(")") > number.count("(") and self.text[start - 1] == "("
                    yield (start - opened, run.start() + end), digits_of(number)

    def read_on(self, known: dict[int, list[Entry]]) -> list[int]:
        """Add the longer runs that begin as a known value does, and give their digests."""
        longer = [
            (at, size, self.digest(self.words[at : at + size]))
            for at, _, digest in self.runs
            for size in {entry.size for entry in known.get(digest, ()) if not entry.kind}
            if at + size <= len(self.words)
        ]
        self.runs += longer
        return [digest for *_, digest in longer]

    def found(self, known: dict[int, list[Entry]]) -> list[Found]:
        """From left to right; of those that start together, the likeliest."""
        ranked: list[tuple[int, float, list[Found]]] = []
        for (start, end), digest in self.numbers:
            for entry in known.get(digest, ()):
                ranked.append((start, start - end, [Found(start, end, entry.kind, entry.origin)]))
        for at, size, digest in self.runs:
            entries = [entry for entry in known.get(digest, ()) if entry.kind]
            best = max(entries, key=lambda e: (e.kind == NAME, e.split, e.origin), default=None)
            if best and (odds := self._odds(at, size, best.kind)) is not None:
                halves = [(at, at + best.split), (at + best.split, at + size)]
                parts = [
                    Found(self.spans[first][0], self.spans[last - 1][1], best.kind, best.origin)
                    for first, last in halves
                    if first < last
                ]
                ranked.append((parts[0].start, -odds, parts))
        found: list[Found] = []
        for start, _rank, parts in sorted(ranked):
            if not found or start >= found[-1].end:
                found += parts
        return [f._replace(start=self.places[f.start], end=self.places[f.end]) for f in found]

    def _odds(self, at: int, size: int, kind: str) -> float | None:
        """None where the words are more likely meant as words."""
        spans, run = self.spans[at : at + size], self.words[at : at + size]
        if any(b[0] - a[1] > MAX_GAP for a, b in pairwise(spans)):
            return None
        start, end = spans[0][0], spans[-1][1]
        written = self.text[start:end]
        if kind != ADDRESS and words.IS_UNSPACED.fullmatch(name := "".join(run)):
            if not WITHIN_A_CHINESE_NAME.fullmatch(written):
                return None
            before = CHINESE_BEFORE.search(self.text, max(0, start - 3), start)
            after = CHINESE_AFTER.match(self.text, end)
            assert before and after
            return words.chinese_odds(before[0], name, after[0])
        if kind == NAME and not WITHIN_A_NAME.fullmatch(written):
            return None
        is_meant = words.is_distinctive(run) or (
            kind != ADDRESS and _is_full_name(written, run, kind)
        )
        return len(written) if is_meant else None


def _is_full_name(written: str, run: list[str], kind: str) -> bool:
    """Common words all, as in Mark Price; but not "May sales" or `max_price`."""
    if len(run) < 2 or "_" in written or any(word.isdigit() for word in run):
        return False
    if kind != NAME and not any(map(words.is_name, run)):
        return False
    capitalised = all(word[0].isupper() for word in re.findall(r"[^\W_]{2,}", written))
    if capitalised or (kind == NAME and len(run) > 2):
        return True
    may_be_names = written.islower()
    return all(not words.is_everyday(w) or (may_be_names and words.is_name(w)) for w in run[1:])

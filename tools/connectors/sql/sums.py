"""Telling which rows are new or edited, in a fixed space, whatever their keys or their order."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from tools.common.keys import hashing_key
from tools.connectors.sql.engines.base import Row

BUCKETS = 2**16


class Sums:
    """A row's keyed hash chooses a bucket and is added to it, so a new row changes one sum."""

    def __init__(self, salt: object) -> None:
        self.keyed = blake2b(repr(salt).encode(), key=hashing_key("sums of rows"), digest_size=8)
        self.totals: dict[int, int] = defaultdict(int)

    def adding(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            amount, bucket = self._hash(row)
            self.totals[bucket] += amount
            yield row

    def packed(self) -> bytes:
        marks = ((total * BUCKETS + bucket) % 2**64 for bucket, total in self.totals.items())
        return array("Q", sorted(marks)).tobytes()

    def changed_since(self, packed: bytes, rows: Iterable[Row]) -> Iterator[Row]:
        """With those that share their buckets. If no sum has changed, no row is asked for."""
        marks = set(array("Q", self.packed())).difference(array("Q", packed))
        if buckets := {mark % BUCKETS for mark in marks}:
            yield from (row for row in rows if self._hash(row)[1] in buckets)

    def _hash(self, row: Row) -> tuple[int, int]:
        state = self.keyed.copy()
        state.update(repr(row).encode())
        return divmod(int.from_bytes(state.digest()), BUCKETS)

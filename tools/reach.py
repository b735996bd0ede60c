"""The part of a user's rights that one chat may use."""

from collections.abc import Hashable
from dataclasses import astuple, dataclass
from typing import Any

Only = tuple[Hashable, ...] | None  # None: all that the user has


@dataclass(frozen=True)
class Reach:
    """It can only take away."""

    tools: Only = None  # by name
    sources: Only = None  # by id, as are documents
    documents: Only = None

    def __and__(self, other: "Reach") -> "Reach":
        return Reach(*map(_in_both, astuple(self), astuple(other)))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Reach":
        kinds = (stored.get(kind) for kind in ("tools", "sources", "documents"))
        return cls(*(only if only is None else tuple(only) for only in kinds))


WHOLE = Reach()


def allows(only: Only, key: Hashable) -> bool:
    return only is None or key in only


def _in_both(first: Only, second: Only) -> Only:
    return second if first is None else tuple(key for key in first if allows(second, key))

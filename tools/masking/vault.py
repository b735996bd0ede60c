"""Placeholders: stable labels that the model sees in place of private values."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

from django.contrib.auth import get_user_model
from django.utils.translation import gettext as _

from tools.common.errors import ToolError
from tools.common.keys import hashing_key
from tools.common.users import User
from tools.common.values import as_text, map_strings
from tools.masking import identifiers, known, patterns, phones
from tools.masking.spans import fold
from tools.models import Placeholder

T = TypeVar("T")

LABEL = re.compile(r"\[[A-Z]+_[a-z]+\]")
LETTERS = bytes(ord("a") + byte % 26 for byte in range(256))
SHORT_VALUE = 8  # a shorter one, such as "Li" or "5000", also turns up inside other words
# Masking looks this far past a cut, so that no value is cut in half and left unrecognised.
MASKING_MARGIN = 2_000
OWN_WORDS = ""
TOOL_OUTPUT = "tools"

# Each rule names the origins, such as a data source, whose values a user may see.
unmask_rules: list[Callable[[User], Iterable[str]]] = []


class Masker:
    """Hands out labels for one user and origin. Leaving the `with` block stores them."""

    def __init__(self, user: User | int, origin: str) -> None:
        self.user_id = user if isinstance(user, int) else user.pk
        self.origin = origin
        self.values: dict[str, str] = {}
        self.origins: dict[str, str] = {}  # where it is not the masker's own

    def __enter__(self) -> "Masker":
        return self

    def __exit__(self, *_error: object) -> None:
        if not self.values:
            return
        rows = [
            Placeholder(
                user_id=self.user_id,
                label=label,
                value=value,
                origin=self.origins.get(label, self.origin),
            )
            # In one order, or calls that store the same values side by side would deadlock.
            for label, value in sorted(self.values.items())
        ]
        Placeholder.objects.bulk_create(rows, ignore_conflicts=True)
        learn(self.user_id, {a: b for a, b in self.values.items() if a not in self.origins})

    @cached_property
    def _key(self) -> bytes:
        return hashing_key("placeholder", str(self.user_id))

    def label(self, kind: str, value: str) -> str:
        if kind == patterns.SECRET:
            return patterns.blank(kind, value)
        if self.origin == OWN_WORDS:  # stored values stay exact, or they could not be found again
            value = _tidy(kind, value)
        # A keyed hash needs no counter, and a mistyped label resolves to nobody, not a neighbour.
        digest = hashlib.blake2b(value.encode(), key=self._key, digest_size=10).digest()
        label = f"[{kind}_{digest.translate(LETTERS).decode()}]"
        self.values[label] = value
        return label

    def mask(self, value: Any) -> Any:
        """A JSON value with labels in place of whatever looks private."""
        value = patterns.replace_within(value, self.label)
        return known.replace_within(value, self.label_known, self.user_id)

    def label_known(self, kind: str, value: str, origin: str) -> str:
        label = self.label(kind, value)
        # Whoever may see a customer's name in its column may see it in a tool's reply.
        self.origins[label] = origin if origin and self.origin == TOOL_OUTPUT else self.origin
        return label

    def keep_only(self, shown: Any) -> None:
        """Forget the labels that were cut from `shown`, which nobody can ever use."""
        self.values = {label: self.values[label] for label in labels_in(shown) & self.values.keys()}


def _tidy(kind: str, typed: str) -> str:
    """One spelling, and so one label, however a person typed the value."""
    text = fold(typed)
    if kind == phones.PHONE:
        return phones.tidy(text)
    if kind in (identifiers.ID, identifiers.CARD):
        return text.upper() if len(text) < 15 else re.sub("[ -]", "", text).upper()  # not an SSN
    return text


def mask(user: User, value: Any, origin: str) -> Any:
    with Masker(user, origin) as masker:
        return masker.mask(value)


def learn(user_id: int, placeholders: dict[str, str]) -> None:
    """So that their values are found wherever they turn up again."""
    values = (known.Value(kind_of(label), real) for label, real in placeholders.items())
    known.learn(f"{known.USER}{user_id}", "", values)


def blanked(value: Any, user_id: int | None = None, ours: Iterable[str] = ()) -> Any:
    """For logs and deliveries, where nothing needs to get the values back."""
    value = patterns.replace_within(value, patterns.blank)
    return known.replace_within(
        value, lambda kind, real, _origin: patterns.blank(kind, real), user_id, ours
    )


def without_labels(text: str) -> str:
    """With only its kind in place of each placeholder."""
    return LABEL.sub(lambda label: patterns.blank(kind_of(label[0]), ""), text)


def kind_of(label: str) -> str:
    return label[1:].partition("_")[0]


def labels_in(value: Any) -> set[str]:
    return set(LABEL.findall(as_text(value)))


def resolve(user: User, value: Any, resolved: dict[str, str] | None = None) -> Any:
    """For a trusted tool: the real values, which are also noted in `resolved`."""
    if not (labels := labels_in(value)):
        return value
    stored = dict(
        Placeholder.objects.filter(user=user, label__in=labels).values_list("label", "value")
    )
    if missing := labels - stored.keys():
        raise ToolError(
            "unknown_placeholder",
            f"{min(missing)} stands for nothing usable. Copy placeholders exactly as shown.",
        )
    if resolved is not None:
        resolved.update((real, label) for label, real in stored.items())
    return _substitute(value, stored)


def carry_over(value: T, owner_id: int | None, to_user: User) -> T:
    """With `to_user`'s placeholders in place of the owner's. It shows them no value."""
    labels = labels_in(value)
    stored = Placeholder.objects.filter(user=owner_id or 0, label__in=labels)
    theirs = {}
    for old in stored:
        # What the owner typed is not the other's own word.
        with Masker(to_user, old.origin or TOOL_OUTPUT) as masker:
            theirs[old.label] = masker.label(kind_of(old.label), old.value)
    if missing := labels - theirs.keys():
        raise ToolError("unknown_placeholder", _("%s stands for nothing any more.") % min(missing))
    return _substitute(value, theirs)


def typed_only(user: User, labels: set[str]) -> set[str]:
    """Those that no column gave, so that a column may spell their values differently."""
    stored = Placeholder.objects.filter(user=user, label__in=labels)
    exact = stored.exclude(origin__in=[OWN_WORDS, TOOL_OUTPUT])
    return labels - set(exact.values_list("label", flat=True))


def hide_resolved(value: Any, resolved: dict[str, str]) -> Any:
    """A tool may echo a value that it was given; the model must get the placeholder back."""
    reals = sorted(filter(None, resolved), key=len, reverse=True)
    if not reals:
        return value
    forms = [
        rf"({re.escape(real)})"
        if len(real) >= SHORT_VALUE or not real.isascii()
        else rf"(?<![\w.-])({re.escape(real)})(?![\w-])"
        for real in reals
    ]
    echo = re.compile("|".join([LABEL.pattern, *(f"(?i:{form})" for form in forms)]), re.ASCII)

    def hide(item: Any) -> Any:
        if isinstance(item, dict):
            return {hide(name): hide(part) for name, part in item.items()}
        if isinstance(item, list | tuple):
            return [hide(part) for part in item]
        if isinstance(item, str):
            return echo.sub(
                lambda m: resolved[reals[m.lastindex - 1]] if m.lastindex else m[0], item
            )
        rare_number = type(item) in (int, float) and abs(item) >= 1000  # not any row_count of 1
        return resolved.get(str(item), item) if rare_number else item

    return hide(value)


def joint_origin(origins: Iterable[str]) -> str:
    """For values that may have come from any of these. Seeing them takes the right to all."""
    return " ".join(sorted(set(origins)))


def may_unmask(viewer: User, origin: str) -> bool:
    return _clear_origins(viewer).issuperset(origin.split(" ")) or viewer.has_perm("tools.unmask")


def reveal(value: T, *, owner_id: int | None, viewer: User | None = None) -> T:
    """For a person (by default the owner): the values that they have the right to see."""
    if owner_id is None or not (labels := labels_in(value)):
        return value
    viewer = viewer or get_user_model().objects.get(pk=owner_id)
    stored = Placeholder.objects.filter(user=owner_id, label__in=labels)
    rows = list(stored.values_list("label", "value", "origin"))
    if not viewer.has_perm("tools.unmask"):
        clear = _clear_origins(viewer) | ({OWN_WORDS} if viewer.pk == owner_id else set())
        rows = [row for row in rows if clear.issuperset(row[2].split(" "))]
    return _substitute(value, {label: real for label, real, _origin in rows})


def _clear_origins(viewer: User) -> set[str]:
    return {origin for rule in unmask_rules for origin in rule(viewer)}


def _substitute(value: Any, reals: dict[str, str]) -> Any:
    return map_strings(value, lambda text: LABEL.sub(lambda m: reals.get(m[0], m[0]), text))

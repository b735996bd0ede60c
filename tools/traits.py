"""The words in which a tool describes itself, and a turn says what its tools may do."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from tools.reach import WHOLE, Reach


class Effect(TextChoices):
    """What a tool changes, which decides what may happen after a timeout or crash."""

    READ = "read", _("Reads")
    DATABASE = "database", _("Writes opsagent's database")
    IDEMPOTENT = "idempotent", _("Writes elsewhere, with an idempotency key")
    EXTERNAL = "external", _("Writes elsewhere")

    @property
    def writes_elsewhere(self) -> bool:
        return self in (Effect.IDEMPOTENT, Effect.EXTERNAL)


class Approval(TextChoices):
    """Who must agree before a call runs, from least to most."""

    NONE = "none", _("Nobody")
    SELF = "self", _("The person who asked")
    SECOND = "second", _("A second person")

    @classmethod
    def strictest(cls, *levels: Approval) -> Approval:
        return max(levels, key=list(cls).index)

    def covers(self, needed: Approval) -> bool:
        return self == Approval.strictest(self, needed)

    def for_repeat(self) -> Approval:
        """A write that was already done needs a person's word, even where that is waived."""
        return Approval.strictest(self, Approval.SELF)


class Placeholders(Enum):
    """What a tool receives where the model wrote a placeholder such as [PHONE_a]."""

    RESOLVE = "the real value"
    KEEP = "the placeholder; the tool resolves it where that is safe"
    REFUSE = "nothing: the call is refused"


class Readers(Enum):
    """Who, in a shared chat, may read a call. They must also have the right to all its inputs."""

    OWNER = "nobody else"
    PEERS = "whoever is in all of the caller's groups"
    USERS = "whoever may use the tool, as it answers them all alike"
    INPUTS = "anyone, but only if the call has noted what it drew on"
    ANYONE = "anyone"


class Offer(Enum):
    """When a request lists a tool. Each one listed costs tokens in every round."""

    ALWAYS = "always"
    IF_ROOM = "while such tools are few; otherwise when it fits the question"
    WITH_OTHERS = "when the user has any IF_ROOM tool"
    WHEN_CROWDED = "when some IF_ROOM tools are left out"
    NEVER = "it is only for calls that were planned"


@dataclass(frozen=True)
class ToolProfile:
    """The part of a turn's profile that its calls carry, to whichever process runs them."""

    attended: bool = True  # somebody is there to answer
    read_only: bool = False
    rate_limited: bool = True
    context_tokens: int = 32_000
    small_model: bool = False  # it can follow only a few tools and short texts
    side_by_side: bool = False  # a board's reads, which have more of the user's slots
    retried: bool = False  # a person had the turn go on after it had ended
    reach: Reach = WHOLE
    zone: str = ""  # in which a schedule counts its days, in place of the user's own
    delegated_by: str = ""  # the call that waits for this turn

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> ToolProfile:
        return replace(cls(**stored), reach=Reach.from_json(stored.get("reach", {})))

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"reach": vars(self.reach)}

    @property
    def repeats_by_design(self) -> bool:
        """Doing the same from run to run is what a schedule is for, but not its Retry."""
        return not (self.attended or self.retried)

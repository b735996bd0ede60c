"""What a tool is, and the two ways to offer one: a decorated function, or a provider."""

from __future__ import annotations

import inspect
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tools.common.users import User
from tools.signatures import Signature

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from tools.models import Execution

Arguments = dict[str, Any]
Function = TypeVar("Function", bound=Callable[..., Any])

LEGAL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")  # the strictest provider's rule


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


class Placeholders(Enum):
    """What a tool receives where the model wrote a placeholder such as [PHONE_a]."""

    RESOLVE = "the real value"
    KEEP = "the placeholder; the tool calls Context.resolve where that is safe"
    REFUSE = "nothing: the call is refused"


@dataclass(frozen=True)
class Card:
    """What a call will do, in plain words, for the person who approves it."""

    summary: str
    details: list[tuple[str, str]] = field(default_factory=list)
    approval: Approval = Approval.NONE  # can raise the tool's own level, never lower it
    governed_by: str = ""  # the tool that this call will run, whose approvers then decide
    frozen: Arguments = field(default_factory=dict)  # decided now, read by the run; not shown


@dataclass(frozen=True)
class Output:
    """A tool's return value, when there is more to it than what the model reads."""

    data: Any
    result_id: UUID | None = None
    references: list[dict[str, str]] = field(default_factory=list)  # url, title, content
    attachment: Arguments | None = None  # for the page alone, such as a file or a chart


class Context:
    """Who is calling. Identity comes from here, never from the model's arguments."""

    def __init__(self, execution: Execution, user: User) -> None:
        self.execution = execution
        self.user = user
        self.cancelled = threading.Event()
        self.resolved: dict[str, str] = {}  # real value → placeholder, to mask any echo of it
        self._cancellers: list[Callable[[], object]] = []

    @property
    def idempotency_key(self) -> str:
        return str(self.execution.execution_id)

    @property
    def now(self) -> datetime:
        """The user's local time; for a scheduled run, the time at which it was due."""
        return (self.execution.as_of or timezone.now()).astimezone(ZoneInfo(self.user.timezone))

    def resolve(self, value: Any) -> Any:
        """`value` with the real values behind its placeholders."""
        from tools.masking import vault  # needs models, which need this module

        return vault.resolve(self.user, value, self.resolved)

    def on_cancel(self, stop: Callable[[], object]) -> None:
        """Have `stop` called, from another thread, on Stop or at the deadline."""
        self._cancellers.append(stop)
        if self.cancelled.is_set():
            stop()

    def cancel(self) -> None:
        self.cancelled.set()
        for stop in self._cancellers:
            threading.Thread(target=stop, daemon=True).start()  # it may wait on a network


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]  # JSON Schema
    validate: Callable[[Arguments], Arguments]  # returns them normalised, or raises ToolError
    run: Callable[[Context, Arguments], Any]  # plain or async
    effect: Effect
    title: StrOrPromise = ""  # what the page calls it
    card: Callable[[Context, Arguments], Card] | None = None  # may refuse, with ToolError
    slow: bool = False
    deadline: float = 30  # seconds, for each attempt
    harmless: bool = False  # a write that needs no approval and may be repeated
    placeholders: Placeholders = Placeholders.RESOLVE
    granted: bool = False  # whether this user has it, before the tool's policy adds groups
    rank: int | None = None  # place among the tools always offered; None: offered as space allows
    attended_only: bool = False  # not for scheduled runs
    card_outlives_question: bool = False  # the next question does not withdraw its card
    approval: Approval = Approval.NONE  # the least that it needs, unless its policy says otherwise

    @property
    def runs_in_worker(self) -> bool:
        # A thread cannot be killed; a worker process can.
        return self.slow or self.effect.writes_elsewhere

    @property
    def once_only(self) -> bool:
        return self.effect != Effect.READ and not self.harmless


Provider = Callable[[User], Iterable[Tool]]

declared: dict[str, Tool] = {}
providers: list[Provider] = []


def from_function(
    function: Callable[..., Any],
    *,
    effect: Effect,
    card: Callable[..., Card] | None = None,
    **options: Any,
) -> Tool:
    """The function's docstring and signature are what the model sees.

    `card` takes the same arguments as the function; `options` are the other fields of Tool.
    """
    name = function.__name__
    if not LEGAL_NAME.fullmatch(name):
        raise ValueError(
            f"A tool's name has at most 64 ASCII letters, digits and _, unlike {name}."
        )
    if effect == Effect.DATABASE and inspect.iscoroutinefunction(function):
        raise ValueError(f"{name} writes in a transaction, so it cannot be async.")
    signature = Signature(function)
    return Tool(
        name=name,
        description=" ".join((function.__doc__ or "").split()),
        parameters=signature.schema,
        validate=signature.validate,
        run=signature.adapt(function),
        card=signature.adapt(card) if card else None,
        effect=effect,
        **options,
    )


def tool(*, effect: Effect, **options: Any) -> Callable[[Function], Function]:
    """Register a typed function; see `from_function`."""

    def register(function: Function) -> Function:
        if function.__name__ in declared:
            raise ValueError(f"There is already a tool named {function.__name__}.")
        declared[function.__name__] = from_function(function, effect=effect, **options)
        return function

    return register


def provider(function: Provider) -> Provider:
    """Register a source of tools that depend on the user or on rows that admins edit.

    It returns every tool it knows, with `granted` set for those that the user may use. One with
    a declared tool's name replaces it. Answers are cached until `tools.revision` changes.
    """
    providers.append(function)
    return function

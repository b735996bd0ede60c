"""What a tool is, and the two ways to offer one: a decorated function, or a provider."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar
from uuid import UUID

from django_stubs_ext import StrOrPromise
from pydantic_core import to_json

from tools.common.users import User
from tools.context import Context
from tools.shapes import Arguments, Attachment, Reference
from tools.signatures import SchemaSignature, Signature
from tools.traits import Approval, Effect, Offer, Placeholders, Readers, ToolProfile

Function = TypeVar("Function", bound=Callable[..., Any])

LEGAL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")  # the strictest provider's rule


@dataclass(frozen=True)
class Card:
    """What a call will do, in plain words, for the person who approves it."""

    summary: StrOrPromise
    details: Sequence[tuple[StrOrPromise, str]] = ()
    approval: Approval = Approval.NONE  # can raise the tool's own level, never lower it
    governed_by: str = ""  # the tool that this call will run, whose approvers then decide
    frozen: Arguments = field(default_factory=dict)  # decided now, read by the run; not shown
    # Where the arguments do not show it: JSON values, any of which a correction would share.
    subjects: Sequence[Any] = ()
    row_subjects: Sequence[frozenset[tuple[str, str]]] = ()  # of the calls that a batch will make


@dataclass(frozen=True)
class Output:
    """A tool's return value, when there is more to it than what the model reads."""

    data: Any
    result_id: UUID | None = None
    references: list[Reference] = field(default_factory=list)
    attachment: Attachment | None = None  # for the page alone
    is_masked: bool = False  # `data` was made from masked values alone
    room: int = 0  # for a masked one that needs more characters than most
    is_cut: bool = False  # `data` is only the start of what was sent


@dataclass(frozen=True)
class Deferred:
    """Returned in place of an outcome by a tool whose parts have not all ended.

    The call gives up its worker and its lease. The tool is called again, and must carry on from
    stored rows: at once if it `can_go_on`, and otherwise on `transitions.dispatch`, on Stop, or by
    the sweeper.
    """

    can_go_on: Callable[[], bool]
    attachment: Attachment | None = None


@dataclass(frozen=True, kw_only=True)
class Tool:
    """Made by `from_function`, whose options are the fields that have a default."""

    name: str
    description: str
    parameters: Mapping[str, Any]  # JSON Schema
    validate: Callable[[Arguments], Arguments]  # returns them normalised, or raises ToolError
    run: Callable[[Context, Arguments], Any]  # plain or async
    effect: Effect

    # How it is offered
    # The description, fitted to a model. It runs on the event loop, so it may not query.
    describe_for: Callable[[ToolProfile], str] | None = None
    offer: Offer = Offer.IF_ROOM
    order: int = 100  # a small model gets only the first few
    granted: bool = False  # whether this user has it, before the tool's policy adds groups
    works_on_results: bool = False  # so it is also granted to whoever has a tool that gives tables
    attended_only: bool = False  # not for scheduled runs
    asks_others: bool = False  # the user, or child turns; a read-only turn must manage by itself
    presents: bool = False  # it makes something for a person, so a delegated task has no use for it

    # How it is approved
    title: StrOrPromise = ""  # what the page calls it
    card: Callable[[Context, Arguments], Card] | None = None  # may refuse, with ToolError
    card_says_all: bool = False  # so the page may fold the exact arguments away
    card_can_age: bool = True  # so it is written again, and compared, when it is approved
    subject: tuple[str, ...] | None = None  # the arguments that say what it is about; else its ids
    card_outlives_question: bool = False  # the next question does not withdraw its card
    approval: Approval = Approval.NONE  # the least that it needs, unless its policy says otherwise
    harmless: bool = False  # a write that needs no approval and may be repeated

    # How it runs
    slow: bool = False
    deadline: float = 30  # seconds, for each attempt
    placeholders: Placeholders = Placeholders.RESOLVE
    batchable: bool = True  # `for_each_row` may run it
    is_remote: bool = False  # a service's or an MCP server's; even a write's list is stored
    runs_another: bool = False  # the one named by its argument `tool`; it reads if that one does
    takes_result: bool = False  # its `result_id` is one of ours, and may be a short name
    prose: tuple[str, ...] = ()  # arguments that people will read, so they are checked like answers
    is_query: bool = False  # it fetches rows afresh, so it can be a report or an alert
    quotes: bool = False  # its reply's `passages` are stored text, one for each of its references

    # Who else may read a turn that it took part in; see `results.provenance`
    readers: Readers = Readers.OWNER
    # What its description tells the model of, as stored inputs. It may query.
    tells_of: Callable[[], list[dict[str, Any]]] = list

    @property
    def runs_in_worker(self) -> bool:
        # A thread cannot be killed; a worker process can.
        return self.slow or self.effect.writes_elsewhere

    @property
    def once_only(self) -> bool:
        return self.effect != Effect.READ and not self.harmless

    @property
    def gives_tables(self) -> bool:
        """Whether a list of records in its reply is stored as a result."""
        return self.batchable and (self.effect == Effect.READ or self.is_remote)

    @cached_property
    def parameters_json(self) -> str:
        return to_json(self.parameters).decode()

    def described(self, profile: ToolProfile) -> str:
        return self.describe_for(profile) if self.describe_for else self.description


Provider = Callable[[User], Iterable[Tool]]

declared: dict[str, Tool] = {}
providers: list[Provider] = []


def from_function(
    function: Callable[..., Any],
    *,
    effect: Effect,
    name: str = "",
    description: str = "",
    signature: SchemaSignature | None = None,
    card: Callable[..., Card] | None = None,
    **options: Any,
) -> Tool:
    """The model sees the function's name, docstring and signature, unless others are given.

    `card` takes the same arguments as the function.
    """
    name = name or function.__name__
    if not LEGAL_NAME.fullmatch(name):
        raise ValueError(
            f"A tool's name has at most 64 ASCII letters, digits and _, unlike {name}."
        )
    if effect == Effect.DATABASE and inspect.iscoroutinefunction(function):
        raise ValueError(f"{name} writes in a transaction, so it cannot be async.")
    takes = signature or Signature(function)
    return Tool(
        name=name,
        description=description or " ".join((function.__doc__ or "").split()),
        parameters=takes.schema,
        validate=takes.validate,
        run=takes.adapt(function),
        card=takes.adapt(card) if card else None,
        effect=effect,
        **options,
    )


def tool(*, effect: Effect, **options: Any) -> Callable[[Function], Function]:
    """Register a typed function; see `from_function`."""

    def register(function: Function) -> Function:
        made = from_function(function, effect=effect, **options)
        if made.name in declared:
            raise ValueError(f"There is already a tool named {made.name}.")
        declared[made.name] = made
        return function

    return register


# The product's own tools, as opposed to a company's.
built_in = partial(
    tool,
    offer=Offer.ALWAYS,
    batchable=False,
    card_says_all=True,
    card_can_age=False,
    takes_result=True,
    subject=(),
)


def provider(function: Provider) -> Provider:
    """Register a source of tools that depend on the user or on rows that admins edit.

    It returns every tool it knows, with `granted` set for those that the user may use. One with
    a declared tool's name replaces it. Answers are cached until `tools.revision` changes.
    """
    providers.append(function)
    return function


def quotes(name: str) -> bool:
    return name in declared and declared[name].quotes


def is_query(name: str) -> bool:
    return name in declared and declared[name].is_query

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from conversations.llm.providers import CUT, ENDINGS, UNAVAILABLE, Habits, habits_of

Json = dict[str, Any]


class Prices(NamedTuple):
    """For a million tokens."""

    read: Decimal
    written: Decimal
    cached: Decimal

    @classmethod
    def of(
        cls, read: Decimal | None, written: Decimal | None, cached: Decimal | None = None
    ) -> "Prices | None":
        if read is None or written is None:
            return None
        return cls(read, written, read if cached is None else cached)

    def cost(self, read: int, written: int, cached: int) -> Decimal:
        """`cached` is a part of `read`."""
        cached = min(cached, read)
        return ((read - cached) * self.read + cached * self.cached + written * self.written) / 10**6


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    api_key: str = field(repr=False)
    model: str
    api: str = ""  # "chat" or "responses", in place of the provider's own
    options: Mapping[str, Any] = field(default_factory=dict)  # added to every request
    headers: Mapping[str, str] = field(default_factory=dict)
    stall_seconds: float = 90  # the longest silence
    deadline_seconds: float = 600  # for all attempts together
    backoff_seconds: float = 1
    attempts: int = 4
    patient: bool = True  # otherwise another can take over, which is better than a long wait
    name: str = ""
    stands_in_for: str = ""  # the name of one that is down
    prices: Prices | None = None

    @property
    def habits(self) -> Habits:
        habits = habits_of(self.base_url, self.model)
        return replace(habits, api=self.api) if self.api else habits

    def without_calls(self) -> "Endpoint":
        """The tools stay on offer: some gateways refuse a history of calls without them."""
        return replace(self, options={**self.options, "tool_choice": "none"})


class ToolSpec(NamedTuple):
    name: str
    description: str
    parameters: str  # JSON Schema


@dataclass
class Call:
    id: str
    name: str
    arguments: str  # JSON, unless the model got it wrong
    vendor: Json = field(default_factory=dict)


@dataclass
class ChatMessage:
    role: str  # system, user, assistant or tool
    content: str
    calls: list[Call] = field(default_factory=list)
    call_id: str = ""
    vendor: Json = field(default_factory=dict)  # only for the model that produced it


class Piece(NamedTuple):
    """More text or thinking; or `restart`, which takes back all of this reply's pieces."""

    kind: Literal["text", "thinking", "restart"]
    text: str = ""


Listener = Callable[[Piece], None]


@dataclass
class Reply:
    text: str = ""
    thinking: str = ""
    calls: list[Call] = field(default_factory=list)
    vendor: Json = field(default_factory=dict)
    finish_reason: str | None = None
    usage: Json | None = None
    markup: str = ""  # a call that the model wrote as text. It is never run, and never shown

    @property
    def ending(self) -> str:
        """What the finish reason means. One that we do not know is never a whole reply."""
        return ENDINGS.get(str(self.finish_reason).lower(), UNAVAILABLE)

    @property
    def truncated(self) -> bool:
        return self.ending == CUT

    @property
    def tokens(self) -> tuple[int, int]:
        """Read and written, under either API's names."""
        usage = self.usage or {}
        return (
            usage.get("prompt_tokens") or usage.get("input_tokens") or 0,
            usage.get("completion_tokens") or usage.get("output_tokens") or 0,
        )

    @property
    def cached_tokens(self) -> int:
        usage = self.usage or {}
        details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details") or {}
        return details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0

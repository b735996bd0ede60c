from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    api_key: str = field(repr=False)
    model: str
    api: str = "chat"  # or "responses"
    options: Mapping[str, Any] = field(default_factory=dict)  # added to every request
    headers: Mapping[str, str] = field(default_factory=dict)
    stall_seconds: float = 90  # the longest silence
    deadline_seconds: float = 600  # for all attempts together
    backoff_seconds: float = 1
    attempts: int = 4


class ToolSpec(NamedTuple):
    name: str
    description: str
    parameters: Mapping[str, Any]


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

    @property
    def truncated(self) -> bool:
        return self.finish_reason == "length"

    @property
    def tokens(self) -> tuple[int, int]:
        """Read and written, under either API's names."""
        usage = self.usage or {}
        return (
            usage.get("prompt_tokens") or usage.get("input_tokens") or 0,
            usage.get("completion_tokens") or usage.get("output_tokens") or 0,
        )


def estimate_tokens(text: str) -> int:
    """On the high side for English; about one per character for Chinese."""
    return len(text.encode()) // 3 + 4

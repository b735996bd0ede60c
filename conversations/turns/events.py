"""What happens to turns. An event may be lost, late or repeated: the stored rows are the truth."""

from typing import Literal

from typing_extensions import TypedDict

from conversations.presenting import TurnView
from tools.presenting import ExecutionView

DraftKind = Literal["thinking", "text"]


class TurnChanged(TypedDict):
    type: Literal["turn"]
    turn: str
    state: TurnView


class ExecutionChanged(TypedDict):
    type: Literal["tool"]
    turn: str
    state: ExecutionView


class DraftGrew(TypedDict):
    type: DraftKind
    turn: str
    epoch: int
    offset: int
    text: str


class StopAsked(TypedDict):
    type: Literal["stop"]
    turn: str


class AccessChanged(TypedDict):
    """The user may have been signed out."""

    type: Literal["access"]
    user: int


SessionEvent = TurnChanged | ExecutionChanged | DraftGrew  # for those who watch the session
Broadcast = StopAsked | AccessChanged  # for every process
Event = SessionEvent | Broadcast

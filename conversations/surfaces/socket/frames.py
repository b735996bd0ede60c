"""What travels on a session's socket. docs/api.md says when each frame comes."""

from typing import Annotated, Literal, NotRequired
from uuid import UUID

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from conversations.figures import Figure
from conversations.presenting import TurnView
from tools.common.errors import ErrorView
from tools.common.rest import Id, Moment
from tools.presenting import ExecutionView
from tools.shapes import Reference


class Ask(BaseModel):
    type: Literal["ask"]
    text: str
    client_id: Annotated[str, Field(max_length=100, coerce_numbers_to_str=True)] = ""


class Stop(BaseModel):
    type: Literal["stop"]
    turn: UUID | None = None


class SnapshotFrame(TypedDict):
    type: Literal["snapshot"]
    turn: None
    content: list[TurnView]


class AcceptedFrame(TypedDict):
    type: Literal["accepted"]
    turn: Id
    content: str  # the client_id
    question: str
    number: int
    unattended: bool
    created_at: Moment


class DraftFrame(TypedDict):
    type: Literal["thinking", "text"]
    turn: Id
    content: str
    offset: int


class CheckingFrame(TypedDict):
    type: Literal["checking"]
    turn: Id
    content: None


class ToolFrame(TypedDict):
    type: Literal["tool"]
    turn: Id
    content: ExecutionView


class AnswerFrame(TypedDict):
    type: Literal["answer"]
    turn: Id
    content: str
    figures: list[Figure]
    references: list[Reference]


class ReferenceFrame(TypedDict):
    type: Literal["reference"]
    turn: Id
    content: list[Reference]
    count: int


class RecommendFrame(TypedDict):
    type: Literal["recommend"]
    turn: Id
    content: list[str]


class ErrorFrame(TypedDict):
    type: Literal["error"]
    turn: Id | None
    content: ErrorView
    client_id: NotRequired[str]  # of a question that was refused


class DoneFrame(TypedDict):
    type: Literal["done"]
    turn: Id
    content: TurnView


ClientFrame = Annotated[Ask | Stop, Field(discriminator="type")]
ServerFrame = (
    SnapshotFrame
    | AcceptedFrame
    | DraftFrame
    | CheckingFrame
    | ToolFrame
    | AnswerFrame
    | ReferenceFrame
    | RecommendFrame
    | ErrorFrame
    | DoneFrame
)

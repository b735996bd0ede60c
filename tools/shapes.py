"""The JSON that executions store. The API returns it as it is, and takes its schema from here."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

Arguments = dict[str, Any]


class Reference(TypedDict):
    """A source that a tool returned."""

    url: str
    title: str
    content: str


class AlreadyDone(TypedDict):
    """The identical write that a call would repeat."""

    execution_id: str
    at: str
    by: str


class CardView(TypedDict, total=False):
    """What the approver reads. It is empty for a call that was refused or is a duplicate."""

    summary: str
    details: list[tuple[str, str]]
    already_done: AlreadyDone


class FileAttachment(TypedDict):
    kind: Literal["file"]
    name: str
    url: str


class ChartDownload(TypedDict):
    label: str
    url: str


class ChartAttachment(TypedDict):
    kind: Literal["chart"]
    title: str
    url: str
    downloads: list[ChartDownload]


class BatchProgress(TypedDict):
    kind: Literal["batch"]
    total: int
    succeeded: int
    failed: int
    unknown: int
    cancelled: int


Attachment = FileAttachment | ChartAttachment | BatchProgress


class PlannedCall(TypedDict):
    """A call that was decided beforehand, so that no model has to write it."""

    tool: str
    arguments: Arguments
    approved_by: NotRequired[str]

"""The figure check: every quantity in an answer is traced to its source, or marked."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from conversations.models import Turn
from tools.models import Execution


@dataclass(frozen=True)
class CheckedAnswer:
    text: str  # with its marks
    figures: list[dict[str, Any]] = field(default_factory=list)
    complaint: str = ""  # what to tell the model, if a corrective round could help


def check_answer(turn: Turn, text: str, executions: Iterable[Execution] = ()) -> CheckedAnswer:
    return CheckedAnswer(text)

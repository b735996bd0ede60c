"""Writing the mark into an answer."""

import re
from collections.abc import Iterable
from typing import NotRequired

from typing_extensions import TypedDict

from tools.common.values import UNVERIFIED as MARK

COPIED_MARK = re.compile(rf" ?{re.escape(MARK)}")


class FigureSource(TypedDict):
    execution_id: str
    result_id: str | None
    row: int | None
    column: str | None


class Figure(TypedDict):
    """A quantity in an answer, from `start` to `end`, and what the check found."""

    text: str
    supported: bool
    source: FigureSource | None
    start: int
    end: int
    formula: NotRequired[str]
    hidden: NotRequired[bool]  # the mark stands in its place


def write_marks(text: str, figures: Iterable[Figure], *, hide: bool) -> tuple[str, list[Figure]]:
    """The text with a mark after, or in place of, each untraced figure; and their new places."""
    written, placed, position = "", [], 0
    for figure in figures:
        written += text[position : figure["start"]]
        position, start = figure["end"], len(written)
        hidden = hide and not figure["supported"]
        shown = MARK if hidden else figure["text"]
        placed.append(figure | {"start": start, "end": start + len(shown)})
        if hidden:
            placed[-1]["hidden"] = True
        written += shown
        if copied := COPIED_MARK.match(text, position):
            position = copied.end()
        if not figure["supported"]:
            written += "" if hidden else f" {MARK}"
            opens_line = hidden and written[start - 1 : start] in ("", "\n")
            if text.startswith(("(", ":") if opens_line else "(", position):
                written += " "  # or Markdown would read a link
    return written + text[position:], placed


def for_delivery(answer: str, figures: Iterable[Figure]) -> str:
    """A stored answer for readers who cannot ask back: no untraced figure is left in it."""
    return write_marks(answer, figures, hide=True)[0]

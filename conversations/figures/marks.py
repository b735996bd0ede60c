"""Writing the mark into an answer."""

import re
from collections.abc import Iterable
from typing import Any

from tools.common.values import UNVERIFIED as MARK

COPIED_MARK = re.compile(rf" ?{re.escape(MARK)}")

Figure = dict[str, Any]


def write_marks(text: str, figures: Iterable[Figure], *, hide: bool) -> tuple[str, list[Figure]]:
    """The text with a mark after, or in place of, each untraced figure; and their new places."""
    written, placed, position = "", [], 0
    for figure in figures:
        written += text[position : figure["start"]]
        position, start = figure["end"], len(written)
        hidden = hide and not figure["supported"]
        shown = MARK if hidden else figure["text"]
        place = {"start": start, "end": start + len(shown)}
        placed.append(figure | place | ({"hidden": True} if hidden else {}))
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

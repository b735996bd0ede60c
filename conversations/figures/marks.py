"""A checked figure as it is stored, and the marks that the check writes into a text."""

import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, NotRequired, cast

from django.utils.translation import gettext as _
from typing_extensions import TypedDict

from conversations.figures.quantities import Quantity
from conversations.formulas.tables import FigureSource
from tools.common.values import UNVERIFIED as MARK

COPIED_MARK = re.compile(rf" ?{re.escape(MARK)}")

Kind = Literal[
    "cited",
    "claim",
    "estimate",  # cited, but the formula holds one of the model's own assumptions
    "advice",
    "copied",  # from a tool, with no citation
    "repeated",  # a cited figure, again
    "given",  # by the user
    "unsupported",
]


class Cells(FigureSource):
    """What a formula read of one column."""

    name: str
    rows: list[int] | None  # None: all of them


class Figure(TypedDict):
    """A part of an answer, from `start` to `end`, and what the check found."""

    text: str
    supported: bool
    source: FigureSource | None
    start: int
    end: int
    formula: str | None
    kind: NotRequired[Kind]  # answers from before citations have none
    value: NotRequired[str]
    change: NotRequired[int]  # -1 for a fall and 1 for a rise, where that is known
    cells: NotRequired[list[Cells]]
    labels: NotRequired[list[str]]  # of its row
    hidden: NotRequired[bool]  # the mark stands in its place


class Span(NamedTuple):
    start: int
    end: int
    text: str

    @classmethod
    def trimmed(cls, text: str, start: int, end: int) -> "Span":
        """Without the spaces and emphasis at its ends."""
        inner = text[start:end].strip(" *_`")
        start = text.index(inner, start)
        return cls(start, start + len(inner), inner)

    def holds(self, quantity: Quantity) -> bool:
        return self.start <= quantity.start and quantity.end <= self.end and "*" not in self.text


def figure_at(
    place: Span | Quantity, kind: Kind, source: FigureSource | None = None, **more: Any
) -> Figure:
    figure = {"text": place.text, "start": place.start, "end": place.end, "formula": None}
    figure |= {"kind": kind, "supported": kind != "unsupported", "source": source}
    return cast(Figure, figure | more)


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
    """For readers who cannot ask back: no untraced figure is left, and advice says what it is."""
    return with_advice_in_words(*write_marks(answer, figures, hide=True))


def with_advice_in_words(answer: str, figures: list[Figure]) -> str:
    """The page shows advice by its looks, which plain text cannot."""
    words = {"advice": _(" (suggested)"), "estimate": _(" (estimated)")}
    for figure in reversed(figures):
        if answer.endswith(figure["text"], 0, end := figure["end"]):
            answer = answer[:end] + words.get(figure.get("kind", ""), "") + answer[end:]
    return answer


def as_written(answer: str, figures: list[Figure]) -> str:
    """A stored answer with its citations back in, and the figures that its marks hide."""
    for figure in reversed(figures):
        start, end, text = figure["start"], figure["end"], figure["text"]
        if answer[start:end] == (MARK if figure.get("hidden") else text):
            cited = figure.get("kind") and figure["formula"]
            written = f"[{text}](={figure['formula']})" if cited else text
            mark = f" {MARK}" if figure.get("hidden") else ""
            answer = answer[:start] + written + mark + answer[end:]
    return answer

"""What calamine does not tell of an ODS sheet: merged cells, hidden rows and a format's zeros."""

import io
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from xml.parsers import expat

from tools.common.errors import Problem
from tools.connectors.files.reading import looks
from tools.connectors.files.reading.shapes import Area, Grid

CONTENT = "content.xml"
TABLE = "urn:oasis:names:tc:opendocument:xmlns:table:1.0 "
CELLS = (f"{TABLE}table-cell", f"{TABLE}covered-table-cell")
WITH_ZEROS = re.compile("0[0-9-]{1,38}")
LONGEST = 40  # of a cell's text, enough to tell that it is no such number


@dataclass
class Layout:
    """Rows and columns count from 0, and come in runs: a million empty rows may be one element."""

    merges: list[Area] = field(default_factory=list)
    hidden: list[range] = field(default_factory=list)
    padded: list[tuple[range, range, int]] = field(default_factory=list)  # with the digits shown


def add_to(grid: Grid, data: bytes) -> None:
    layout, rows = _layouts(data)[grid.name], dict(grid.lines)
    height, width = grid.lines[-1][0], len(grid.lines[0][1])
    grid.merges = layout.merges
    grid.hidden_rows = {at + 1 for run in layout.hidden for at in _below(height, run)}
    for down, across, digits in layout.padded:
        for at, column in product(_below(height, down), _below(width, across)):
            if row := rows.get(at + 1):
                looks.pad(row, column, digits)


def _below(limit: int, run: range) -> range:
    return range(run.start, min(run.stop, limit))


@lru_cache(maxsize=1)
def _layouts(data: bytes) -> dict[str, Layout]:
    """A cell is saved with the text that it shows, so no style has to be looked up."""
    layouts: dict[str, Layout] = defaultdict(Layout)
    layout, down, across, shown = Layout(), range(0), range(0), ""

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal layout, down, across, shown

        def count(what: str) -> int:
            return int(attributes.get(f"{TABLE}number-{what}", 1))

        if tag == f"{TABLE}table":
            layout, down = layouts[attributes.get(f"{TABLE}name", "")], range(0)
        elif tag == f"{TABLE}table-row":
            down, across = range(down.stop, down.stop + count("rows-repeated")), range(0)
            if attributes.get(f"{TABLE}visibility", "visible") != "visible":
                layout.hidden.append(down)
        elif tag in CELLS:
            across, shown = range(across.stop, across.stop + count("columns-repeated")), ""
            first = row, column = down.start, across.start
            last = row + count("rows-spanned") - 1, column + count("columns-spanned") - 1
            if last != first:
                layout.merges.append((first, last))

    def text(characters: str) -> None:
        nonlocal shown
        shown = (shown + characters.strip())[:LONGEST]

    def end(tag: str) -> None:
        nonlocal shown
        if tag.endswith(" annotation"):  # a comment comes before the cell's own text
            shown = ""
        elif tag in CELLS and WITH_ZEROS.fullmatch(shown):
            layout.padded.append((down, across, len(shown) - shown.count("-")))

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = text
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        try:
            parser.ParseFile(parts.open(CONTENT))
        except (expat.ExpatError, ValueError):
            raise Problem("file_broken", "") from None
    return layouts

"""From a file's bytes to its sheets' cells."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from tools.common.encodings import USUAL, decoded
from tools.common.errors import Problem
from tools.connectors.files.reading import binary, looks, numbers, ods
from tools.connectors.files.reading.shapes import (
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_SHEETS,
    MAX_UNPACKED_BYTES,
    Grid,
    Line,
)

ZIP, OLE = b"PK", b"\xd0\xcf\x11\xe0"
NO_TABLE = re.compile(r"%PDF|\s*(<[?!a-zA-Z][^>]*>\s*<|\{\\rtf|(\[\s*)?\{\s*\")|[^\x00]*\x00")
SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)
DELIMITERS = "\t;|,"  # a comma may also be a decimal mark, so it loses a tie
PADDING = re.compile(r"\t+(?=,)|(?<=,)\t+")  # Alipay puts tabs around ids
EXAMINED_LINES = 200
END = "\x00"  # a last line of ours, which a quote that is never closed swallows
BLANK = " \t\r\n\xa0\u2007\u202f\u3000\u200b\u200e\u200f\u202a\u202c\u202d\ufeff"
# How exports keep Excel from rounding an id or running a formula.
SHIELDED = re.compile(r'="(.*)"|`([^`]*)|\'([\d=+@-].*)', re.DOTALL)


def grids(data: bytes, encoding: str = "", only: int | None = None) -> Iterator[tuple[int, Grid]]:
    """Each with its place in the file. The content decides the format: names often lie."""
    if data.startswith(OLE) or (data.startswith(ZIP) and data[2:3] < b"\t"):
        yield from _sheets(data, only)
    else:
        yield 0, _delimited(data, encoding)


def _sheets(data: bytes, only: int | None) -> Iterator[tuple[int, Grid]]:
    import python_calamine as calamine

    try:
        if data.startswith(ZIP):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if any(part.flag_bits & 1 for part in parts):
                raise Problem("file_locked", "")
            if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
                raise Problem("file_unpacks_too_large", "")
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if len(book.sheets_metadata) > MAX_SHEETS:
            raise Problem("too_many_sheets", "")
        for position, about in enumerate(book.sheets_metadata):
            if about.typ != calamine.SheetTypeEnum.WorkSheet or only not in (None, position):
                continue
            try:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                merges = sheet.merged_cell_ranges
            except calamine.MergedCellsNotSupported:  # in ODS
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                merges = []
            if not sheet.start:
                continue
            _check_size(sheet.height, sheet.width)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            del sheet
            hidden = about.visible != calamine.SheetVisibleEnum.Visible
            lines = _lines(_emptying(rows), calamine.CellError)
            grid = Grid(about.name, lines, merges, hidden)
            if lines:
                _add_looks(grid, data)
            del lines
            yield position, grid
    except (calamine.CalamineError, zipfile.BadZipFile, NotImplementedError) as error:
        if "Cell limit" in str(error):
            raise Problem("file_unpacks_too_large", "") from None
        is_locked = isinstance(error, calamine.PasswordError) or _looks_encrypted(data)
        raise Problem("file_locked" if is_locked else "file_broken", "") from None


def _add_looks(grid: Grid, data: bytes) -> None:
    if data.startswith(OLE):
        binary.add_to_xls(grid, data)
    elif binary.WORKBOOK in (parts := zipfile.ZipFile(io.BytesIO(data))).namelist():
        binary.add_to_xlsb(grid, parts)
    elif ods.CONTENT in parts.namelist():
        ods.add_to(grid, data)
    else:
        looks.add_to(grid, parts)


def _looks_encrypted(data: bytes) -> bool:
    return data.startswith(OLE) and "EncryptedPackage".encode("utf-16-le") in data


def _emptying(rows: list[Any]) -> Iterator[Any]:
    """So that a large sheet is not held twice."""
    rows.reverse()
    while rows:
        yield rows.pop()


def _delimited(data: bytes, encoding: str) -> Grid:
    text = decoded(data, [encoding] if encoding else USUAL)
    if text is None or NO_TABLE.match(text):
        raise Problem("wrong_encoding" if encoding else "not_a_table", "")
    if declared := SEP_LINE.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text)
    source = io.TextIOWrapper(io.BytesIO(text.rstrip("\x1a").encode()), "utf-8", newline="")
    del text
    reader = csv.reader(chain(source, [END]), delimiter=delimiter, skipinitialspace=True)
    try:
        lines = _lines(reader)
    except csv.Error:  # a cell of more than 128 kB
        raise Problem("open_quote", "", {"row": reader.line_num}) from None
    number, last = lines.pop()
    if last[0] != END:
        raise Problem("open_quote", "", {"row": number})
    return Grid("", lines, is_delimited=True)


def _delimiter(text: str) -> str:
    """The one that gives the most rows the same number of cells."""
    head = [line for line in text[:200_000].splitlines()[:EXAMINED_LINES] if line.strip()]
    if head[1:] and "," not in head[0] and all(numbers.read(n.strip()) for n in head[1:]):
        return "\t"  # one column of amounts, such as 1,200.50

    def agreement(delimiter: str) -> int:
        lines = (PADDING.sub("", line) for line in head)
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if row[1:])
        count = max(widths.values(), default=0)
        return count if 3 * count > len(head) or (count > 1 and delimiter in head[-1]) else 0

    try:
        return max(DELIMITERS, key=agreement)
    except csv.Error:
        return ","


def _lines(rows: Iterable[list[Any]], error: Any = None) -> list[Line]:
    lines, width = [], 0
    for number, cells in enumerate(rows, 1):
        row = [_text(c) if type(c) is str else c.value if type(c) is error else c for c in cells]
        while row and row[-1] is None:
            row.pop()
        if row:
            lines.append((number, row))
            if len(row) > width or not len(lines) % 10_000:
                width = max(width, len(row))
                _check_size(len(lines), width)
    for _, row in lines:
        row += [None] * (width - len(row))
    return lines


def _text(cell: str) -> str | None:
    text = cell.strip(BLANK)
    if text[:1] in "=`'" and (shielded := SHIELDED.fullmatch(text)):
        text = shielded[shielded.lastindex or 0].strip(BLANK)
    return text or None


def _check_size(height: int, width: int) -> None:
    if width > MAX_COLUMNS:
        raise Problem("too_many_columns", "")
    if height > MAX_ROWS + EXAMINED_LINES or height * width > MAX_CELLS:
        raise Problem("too_many_rows", "")

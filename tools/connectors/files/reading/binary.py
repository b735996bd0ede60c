"""What `looks` finds in XLSX, for the binary formats: hidden rows, and the zeros of a format."""

import io
import struct
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile
from typing import Any

from tools.connectors.files.reading import looks
from tools.connectors.files.reading.shapes import Grid

WORKBOOK = "xl/workbook.bin"
# The kinds of record in [MS-XLSB]. A short cell has no column, and follows the one before it.
ROW, FORMAT, STYLE, SHEET, CELL_STYLES = 0, 44, 47, 156, 617
CELLS, SHORT_CELLS = {*range(1, 12), 62}, range(12, 19)
HIDDEN = 0x10


def add_to_xls(grid: Grid, data: bytes) -> None:
    try:
        book = _xls(data)
        sheet = book.sheet_by_name(grid.name)
    except Exception:  # xlrd is stricter than calamine, and fails in many ways
        grid.may_hide_rows = True
        return
    grid.hidden_rows = {at + 1 for at, row in sheet.rowinfo_map.items() if row.hidden}
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    widths = [looks.padded_width(codes.get(style.format_key, "")) for style in book.xf_list]
    for number, row in grid.lines if any(widths) else ():
        for at in range(min(len(row), sheet.ncols) if number <= sheet.nrows else 0):
            if (style := sheet.cell_xf_index(number - 1, at)) < len(widths):
                looks.pad(row, at, widths[style])
    book.unload_sheet(grid.name)


@lru_cache(maxsize=1)
def _xls(data: bytes) -> Any:
    import xlrd

    return xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        formatting_info=True,
        on_demand=True,
        ignore_workbook_corruption=True,
    )


def add_to_xlsb(grid: Grid, parts: zipfile.ZipFile) -> None:
    """No library tells these of XLSB."""
    try:
        widths = _padding_styles(parts)
        rows, number, at = dict(grid.lines) if widths else {}, 0, 0
        for kind, body in _records(parts, _part_of(grid.name, parts)):
            if kind == ROW:
                index, flags = struct.unpack_from("<I7xB", body)
                number, at = index + 1, -1
                if flags & HIDDEN:
                    grid.hidden_rows.add(number)
            elif widths and (kind in CELLS or kind in SHORT_CELLS):
                at, rest = (_number(body[:4]), body[4:]) if kind in CELLS else (at + 1, body)
                width = widths.get(_number(rest[:3]))
                if width and at < len(row := rows.get(number, [])):
                    looks.pad(row, at, width)
    except (KeyError, IndexError, struct.error):
        grid.may_hide_rows = True


def _part_of(sheet: str, parts: zipfile.ZipFile) -> str:
    links = {}
    for kind, body in _records(parts, WORKBOOK):
        if kind == SHEET:
            link, rest = _text(body[8:])
            links[_text(rest)[0]] = link
    return looks.linked(parts, "workbook.bin", links[sheet])


def _padding_styles(parts: zipfile.ZipFile) -> dict[int, int]:
    if "xl/styles.bin" not in parts.namelist():
        return {}
    records = list(_records(parts, "xl/styles.bin"))
    codes = {body[:2]: _text(body[2:])[0] for kind, body in records if kind == FORMAT}
    of_cells = dropwhile(lambda record: record[0] != CELL_STYLES, records)
    used = (codes.get(body[2:4], "") for kind, body in of_cells if kind == STYLE)
    return {style: width for style, width in enumerate(map(looks.padded_width, used)) if width}


def _number(field: bytes) -> int:
    return int.from_bytes(field, "little")


def _text(body: bytes) -> tuple[str, bytes]:
    """The one that it starts with, and what follows."""
    end = 4 + 2 * _number(body[:4])
    return body[4:end].decode("utf-16-le", "replace"), body[end:]


def _records(parts: zipfile.ZipFile, name: str) -> Iterator[tuple[int, bytes]]:
    with io.BufferedReader(parts.open(name)) as part:  # type: ignore[type-var]

        def varint() -> int:
            """Seven bits to a byte, the lowest first."""
            value = 0
            for shift in (0, 7, 14, 21):
                byte = part.read(1)[0]
                value |= (byte & 127) << shift
                if byte < 128:
                    break
            return value

        while part.peek(1):
            yield varint(), part.read(varint())

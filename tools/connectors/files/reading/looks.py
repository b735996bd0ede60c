"""What calamine does not tell of an XLSX sheet, though it changes what its owner sees there."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from xml.etree import ElementTree

from tools.connectors.files.reading.shapes import Grid, Row, letter_of, text_of

BLOCK = 2**20
_TAG = rb"<(?:\w+:)?"
HIDDEN_ROW = re.compile(_TAG + rb'row (?=[^>]*\bhidden="[1t])[^>]*\br="(\d{1,9})"')
FORMULA = re.compile(rb"</(?:\w+:)?f>")
# A program that cannot calculate saves none, or a zero.
SAVED_VALUE = re.compile(FORMULA.pattern + rb"\s*" + _TAG + rb"v\b[^>/]*>(?!0?<)")
PADS = re.compile("0{2,30}")
BESIDE_DIGITS = re.compile(r';.*|\[[^]]*]|_.|[\\"-]')  # as in [$-409]00000\-0000_);@


def add_to(grid: Grid, parts: zipfile.ZipFile) -> None:
    """Its hidden rows, whether its formulas were calculated, and the zeros that a format adds."""
    with suppress(KeyError, ElementTree.ParseError):  # another format, or an unusual layout
        widths, has_formulas, has_values = _padding_styles(parts), False, False
        styles = b"|".join(widths)
        padded = re.compile(_TAG + rb'c (?=[^>]*\bs="(%b)")[^>]*\br="([A-Z]+)(\d{1,9})"' % styles)
        rows = dict(grid.lines) if widths else {}
        places = {letter_of(at).encode(): at for at in range(len(grid.lines[0][1]))}
        for block in _blocks(parts, _part_of(grid.name, parts)):
            if b'hidden="1' in block or b'hidden="t' in block:
                grid.hidden_rows.update(map(int, HIDDEN_ROW.findall(block)))
            if not has_values and b"f>" in block and FORMULA.search(block):
                has_formulas, has_values = True, bool(SAVED_VALUE.search(block))
            for style, letter, number in padded.findall(block) if widths else ():
                row, at = rows.get(int(number)), places.get(letter)
                if row and at is not None:
                    pad(row, at, widths[style])
        grid.is_uncalculated = has_formulas and not has_values


def padded_width(format_code: str) -> int:
    digits = BESIDE_DIGITS.sub("", format_code).strip()
    return len(digits) if PADS.fullmatch(digits) else 0


def pad(row: Row, at: int, width: int) -> None:
    if type(row[at]) in (int, float) and (text := text_of(row[at])).isdigit() and len(text) < width:
        row[at] = text.zfill(width)


def _elements(parts: zipfile.ZipFile, name: str, path: str) -> list[dict[str, str]]:
    found = ElementTree.fromstring(parts.read(name)).iterfind(path)
    return [{key.rpartition("}")[2]: value for key, value in each.items()} for each in found]


def _part_of(sheet: str, parts: zipfile.ZipFile) -> str:
    ids = {s["name"]: s["id"] for s in _elements(parts, "xl/workbook.xml", "{*}sheets/{*}sheet")}
    return linked(parts, "workbook.xml", ids[sheet])


def linked(parts: zipfile.ZipFile, workbook: str, link: str) -> str:
    links = {e["Id"]: e["Target"] for e in _elements(parts, f"xl/_rels/{workbook}.rels", "*")}
    return str(PurePosixPath("/xl", links[link]))[1:]


def _padding_styles(parts: zipfile.ZipFile) -> dict[bytes, int]:
    """The width of each style such as 00000."""
    if "xl/styles.xml" not in parts.namelist():
        return {}
    formats = _elements(parts, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    widths = {f["numFmtId"]: width for f in formats if (width := padded_width(f["formatCode"]))}
    styles = _elements(parts, "xl/styles.xml", "{*}cellXfs/{*}xf") if widths else []
    used = ((b"%d" % at, style.get("numFmtId", "")) for at, style in enumerate(styles))
    return {style: widths[format_] for style, format_ in used if format_ in widths}


def _blocks(parts: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """Each ends with a row. Parsing a large sheet again would take as long as reading it."""
    rest = b""
    with parts.open(name) as part:
        while more := part.read(BLOCK):
            block, end, rest = (rest[-BLOCK:] + more).rpartition(b"row>")
            yield block + end
    yield rest

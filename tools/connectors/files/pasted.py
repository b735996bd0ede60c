"""Finding the long lists and tables in a question. What is not clearly one stays as it is."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from io import StringIO
from itertools import groupby, pairwise
from typing import NamedTuple

from tools.connectors.files.reading.headings import USUAL, WORDS, shape
from tools.masking import fields, patterns, vault, words

Rows = list[list[str]]

FEWEST = 10  # rows
FEWEST_OF_WORDS = 20  # lines with no id or name among them, which may as well be notes
MOST = 0.8
LONGEST_CELL, LONGEST_LINE = 60, 120
BULLET = re.compile(
    r"\s*(?:>+\s*)?(?:[-*•·]\s+|\(?\d{1,4}(?:[.)]\s+|[、）]\s*|\.(?=[^\x00-\x7f])))?"
)
RULE = re.compile(r"[\s|:+=-]*[-=]{3}[\s|:+=-]*")
SENTENCE = re.compile(r"[。！？!?{}=]|[.:：]$|\. \w+ \w+ |-->|\w\(.*\)")
LOG_LINE = re.compile(r"\b(INFO|DEBUG|WARN|WARNING|ERROR|SELECT|FROM|WHERE|AND|AS|WHEN)\b")
POLITE = re.compile(
    r"(?i)(hi|hello|dear|thanks|thank you|(best|kind) \w+|regards|cheers)\b|[你您]好|谢谢|感谢"
)
COMMAS = re.compile(r"[,，;；、]")
ID = r"(?:[\w.+-]++@[\w-]++(?>(?:\.[\w-]++)+)|(?=[A-Za-z#_-]{0,12}\+?\d{3})[\w#+-]{4,}+(?:\.\d++)?)"
SPACED_PHONE = r"(?:\+\d{1,3} )?\(?\d{3}\)? \d{3,4}[ -]\d{4}\b"
ITEM = re.compile(rf"{SPACED_PHONE}|{ID}", re.ASCII)
NAME = rf"(?:[{words.HAN}]{{2,4}}+|[A-Z][^\W\d_]++(?:[ '-][A-Z][^\W\d_]++){{1,2}})"
NEXT_ITEM = rf"""['"]?[ ,，;；、\t\n]++['"]?(?:{ITEM.pattern})"""
RUN_OF_IDS = re.compile(rf"(?<![\w#@.+-])(?:{ITEM.pattern})(?:{NEXT_ITEM}){{{FEWEST - 1},}}", re.A)
RUN_OF_NAMES = re.compile(rf"(?<!\w){NAME}(?:(?:[,，;；、] ?| ){NAME}){{{FEWEST - 1},}}(?!\w)")
LEADS_IN = re.compile(r"(?:[给把查看为向帮是有跟对]|一下|客户|会员|用户|通知|联系)\Z")
LAST_LINK = re.compile(r"[,，;；、] ?")
FOLLOWS = re.compile(
    r"[的都这各每是在买退补送打]|发[券优短消货一个放送邮红 \d]|有[几多哪没什]|最近|一共|分别"
)
ITEM_AFTER = re.compile(
    rf"[ ,，;；、]*(?:(?:and|or|和|与|以?及|还有) *)?({ITEM.pattern}|\d++)(?![\w@])", re.ASCII
)
ITEM_BEFORE = re.compile(rf"(?<![\w#@.+-])({ITEM.pattern})[ ,，;；、]*\r?\n\Z", re.ASCII)


class Found(NamedTuple):
    start: int
    end: int
    rows: Rows

    @property
    def as_file(self) -> bytes:
        file = StringIO()
        file.write("sep=\t\n")
        csv.writer(file, delimiter="\t").writerows(self.rows)
        return file.getvalue().encode("utf-8-sig")


class Line(NamedTuple):
    start: int
    end: int
    text: str


def find(text: str) -> list[Found]:
    """In their order. A list of placeholders is none: only the model's calls resolve those."""
    if len(text) < 3 * FEWEST:
        return []
    found: list[Found] = []
    for finder in (_tables, _lists, _runs):
        for each in finder(text):
            overlaps = any(each.start < other.end and other.start < each.end for other in found)
            if not overlaps and not vault.LABEL.search(text, each.start, each.end):
                found.append(each)
    found.sort()
    for at, each in enumerate(found):
        start = found[at - 1].end if at else 0
        end = found[at + 1].start if found[at + 1 :] else len(text)
        found[at] = _widened(text, each, start, end)
    return found


def _widened(text: str, found: Found, start: int, end: int) -> Found:
    """With the ids that share a line with the question: after its words, or after "and"."""
    if any(row[1:] for row in found.rows):
        return found
    first, last, rows = found
    looks, doubtful = {_look(item) for [item] in rows}, []
    before = ITEM_BEFORE.search(text, max(start, first - LONGEST_LINE), first)
    if before and _look(before[1]) in looks:
        first, rows = before.start(), [[before[1]], *rows]
    position = last
    while after := ITEM_AFTER.match(text, position, end):
        position = after.end()
        doubtful.append([after[1]])  # a short number is an id only between others
        if _look(after[1]) in looks:
            rows += doubtful
            last, doubtful = position, []
    return Found(first, last, rows)


def _look(item: str) -> str:
    return "@" if "@" in item else item[:1] + re.sub(r"\d", "0", item[1:])


def _blocks(text: str, belongs: Callable[[str], object]) -> Iterator[list[Line]]:
    """Runs of such lines. Mail often puts a blank line between every two."""
    lines = [Line(*m.span(), m[0]) for m in re.finditer(r"[^\r\n]+", text) if m[0].strip()]
    if len(lines) < FEWEST:
        return
    for does, same in groupby(lines, lambda line: bool(belongs(line.text))):
        if not does or len(run := list(same)) < FEWEST:
            continue
        gaps = [text.count("\n", a.end, b.start) for a, b in pairwise(run)]
        usual, first = Counter(gaps).most_common(1)[0][0], 0
        for at, gap in enumerate([*gaps, usual + 1], 1):
            if gap > usual:
                if at - first >= FEWEST:
                    yield run[first:at]
                first = at


def _tables(text: str) -> Iterator[Found]:
    """Copied from a spreadsheet, or written as Markdown or CSV."""
    for block in _blocks(text, lambda line: "\t" in line.strip() or line.count("\t") > 1):
        # Code is indented with tabs, and Word puts one after a paragraph's number.
        if _mostly([_bare(line.text) for line in block], lambda t: "\t" in t) and not _is_code(
            block
        ):
            yield Found(block[0].start, block[-1].end, [_cells(line.text, "\t") for line in block])
    for block in _blocks(text, lambda line: "|" in line):
        lines = (line.text.strip().strip("|") for line in block if not RULE.fullmatch(line.text))
        if _is_even(rows := [line.split("|") for line in lines]):
            yield Found(block[0].start, block[-1].end, rows)
    for mark in ";,，":
        for block in _blocks(text, lambda line, mark=mark: mark in line.strip()[:-1]):  # type: ignore[misc]
            rows = [_cells(_bare(line.text), mark) for line in block]
            width = Counter(map(len, rows)).most_common(1)[0][0]
            kept = [at for at, row in enumerate(rows) if len(row) == width and _are_cells(row)]
            if len(kept) >= FEWEST and not _is_code(block):
                rows, block = rows[kept[0] : kept[-1] + 1], block[kept[0] : kept[-1] + 1]
                if _is_even(rows) and _is_records(rows):
                    yield Found(block[0].start, block[-1].end, rows)


def _cells(line: str, mark: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=mark, strict=True))
    except csv.Error:  # its quotes are only text
        return line.split(mark)


def _is_code(block: list[Line]) -> bool:
    return sum(bool(LOG_LINE.search(line.text)) for line in block) > len(block) / 2


def _is_even(rows: Rows) -> bool:
    widths = Counter(map(len, rows))
    return bool(rows) and max(widths.values()) >= MOST * len(rows) and max(widths) > 1


def _are_cells(row: list[str]) -> bool:
    return all(len(cell) <= LONGEST_CELL and not SENTENCE.search(cell.strip()) for cell in row)


def _is_records(rows: Rows) -> bool:
    """Some column holds values, and the rows are not one list that was wrapped, or its amounts."""
    columns = list(zip(*rows[1:], strict=False))
    cells = [cell.strip() for row in rows for cell in row]
    is_one_list = all(ITEM.fullmatch(c) for c in cells) and len({len(c) for c in cells}) == 1
    are_amounts = all(re.fullmatch(r"\d{3}(\.\d+)?", cell) for row in rows[1:] for cell in row[1:])
    are_amounts &= all(len(row[0]) < 5 for row in rows[1:])
    has_values = any(_mostly(column, _is_value) for column in columns)
    return has_values and not (is_one_list or are_amounts)


def _is_value(cell: str) -> bool:
    return shape(cell.strip()) != WORDS or words.looks_like_a_name(cell.strip())


def _mostly(cells: "list[str] | tuple[str, ...]", test: Callable[[str], object]) -> bool:
    some = cells[:200]
    return sum(bool(test(cell)) for cell in some) >= MOST * len(some)


def _bare(line: str) -> str:
    return BULLET.sub("", line, count=1).strip().rstrip(",，;；、")


def _is_item(line: str) -> bool:
    text = _bare(line)
    is_short = len(text) <= LONGEST_LINE and len(words.split(re.sub(r"[\d@.+-]", "", text))) <= 12
    return (
        is_short
        and not (SENTENCE.search(text) or POLITE.match(text))
        and len(COMMAS.findall(text)) < 3
    )


def _lists(text: str) -> Iterator[Found]:
    """An item to a line: an id, a name, or a few such fields."""
    for block in _blocks(text, _is_item):
        rows = [_fields(_bare(line.text)) for line in block]
        valued = [at for at, row in enumerate(rows) if _is_record(row)]
        if len(valued) > max(FEWEST, len(rows)) / 2 and not _is_code(block):
            # By their shape, so that a greeting or a signature beside the list is left alone.
            usual = Counter(_form(rows[at]) for at in valued).most_common(1)[0][0]
            _drop_the_question(block, rows, usual)
            alike = [at for at, row in enumerate(rows) if _is_like(row, usual)]
            ends = [at for at in alike if not all(usual) or _may_be_a_name(rows[at][0])]
            if len(alike) < FEWEST or not ends or len(alike) < MOST * (ends[-1] - ends[0] + 1):
                continue
            first, last = ends[0], ends[-1]
            if first and _is_header(heading := block[first - 1].text.split(), len(usual)):
                rows[first := first - 1] = heading
            yield Found(
                block[first].start, block[last].end, _aligned(rows[first : last + 1], usual)
            )
        elif len(block) >= FEWEST_OF_WORDS:
            items = [_bare(line.text) for line in block]
            if _mostly(items, lambda item: len(words.split(item)) <= (3 if item.isascii() else 6)):
                yield Found(block[0].start, block[-1].end, [[item] for item in items])


def _drop_the_question(block: list[Line], rows: Rows, usual: tuple[bool, ...]) -> None:
    """People paste straight after "Check these:", and type on after the last item."""
    width = len(usual)
    fitting = [
        at for at, row in enumerate(rows) if usual in (_form(row[:width]), _form(row[-width:]))
    ]
    if len(fitting) < FEWEST or any(rows[at][width:] for at in fitting[1:-1]):
        return  # its rows have remarks of their own
    first, last = fitting[0], fitting[-1]
    if rows[first][width:] and _form(kept := rows[first][-width:]) == usual:
        line, rows[first] = block[first], kept
        block[first] = line._replace(start=line.start + max(line.text.rfind(kept[0]), 0))
    if rows[last][width:] and _form(kept := rows[last][:width]) == usual:
        line, rows[last] = block[last], kept
        block[last] = line._replace(end=line.start + line.text.find(kept[-1]) + len(kept[-1]))


def _fields(line: str) -> list[str]:
    """Mary Smith 138 0000 0000 is two."""
    if shape(line) != WORDS and (" " not in line or shape(line) == "date"):
        return [line]
    line = patterns.replace(line, lambda _kind, value: "\t" + value.replace(" ", "\0") + "\t")
    cells: list[str] = []
    for part in re.split(r"[\t,，;；、:：<>()（）]| - | {2,}|\u3000", line):
        for is_word, run in groupby(part.split(), lambda t: t.isascii() and t.isalpha()):
            tokens = list(run)
            cells += [" ".join(tokens)] if is_word else tokens
    return [cell.replace("\0", " ") for cell in cells] or [line]


def _form(row: list[str]) -> tuple[bool, ...]:
    return tuple(shape(cell) == WORDS for cell in row)


def _is_record(row: list[str]) -> bool:
    labels = [cell for cell in row if shape(cell) == WORDS]
    if any(len(words.split(label)) > (3 if label.isascii() else 5) for label in labels):
        return False
    return any(map(ITEM.fullmatch, row)) or any(map(_is_value, row[:1]))


def _is_like(row: list[str], usual: tuple[bool, ...]) -> bool:
    if all(usual):  # names, of which no list knows all
        is_short = len(words.split(row[0])) <= 4 and not row[0].islower()
        return len(row) == len(usual) and is_short and not _is_header(row, len(row))
    return _form(row) == usual or (_is_record(row) and not all(_form(row)))


def _may_be_a_name(text: str) -> bool:
    return text.istitle() or words.looks_like_a_name(text) or words.is_name(text[0])


def _is_header(cells: list[str], width: int) -> bool:
    is_named = any(USUAL.search(cell) or fields.kind_of(cell) for cell in cells)
    return len(cells) == width and is_named and all(len(words.split(c)) <= 4 for c in cells)


def _aligned(rows: Rows, usual: tuple[bool, ...]) -> Rows:
    """A row of another form puts each cell in the next column of its own kind."""
    aligned = []
    for row in rows:
        if len(row) != len(usual):
            cells = [""] * len(usual)
            for cell, is_word in zip(row, _form(row), strict=True):
                places = [at for at, kind in enumerate(usual) if kind == is_word]
                free = next((at for at in places if not cells[at]), len(cells))
                cells[free : free + 1] = [cell]
            row = cells
        aligned.append(row)
    return aligned


def _runs(text: str) -> Iterator[Found]:
    """Within a sentence, one after another."""
    for run in RUN_OF_IDS.finditer(text):
        items = ITEM.findall(run[0])
        if not _mostly(
            items, lambda item: shape(item) == "date" or re.fullmatch(r"20\d\d|\d+\.\d+", item)
        ):
            yield Found(*run.span(), [[item] for item in items])
    for run in RUN_OF_NAMES.finditer(text):
        names = list(re.compile(NAME).finditer(text, *run.span()))
        for end in (0, -1):  # it may have run into the sentence, as in 给张伟 and 孙丽发券
            if not words.looks_like_a_name(names[end][0]):
                del names[end]
        if _mostly([name[0] for name in names], words.looks_like_a_name):
            spans = [name.span() for name in names]
            spans = [*_name_before(text, spans[0][0]), *spans, *_name_after(text, spans[-1][1])]
            yield Found(spans[0][0], spans[-1][1], [[text[start:end]] for start, end in spans])


def _name_before(text: str, start: int) -> list[tuple[int, int]]:
    """The 张伟 of 给张伟、…, if the words can be parted in one way only."""
    end = len(text[:start].removesuffix(" ")) - 1
    spans = [(at, end) for at in (end - 2, end - 3) if LEADS_IN.search(text[max(0, at - 2) : at])]
    return _if_one_name(text, spans) if end > 2 and COMMAS.match(text, end) else []


def _name_after(text: str, end: int) -> list[tuple[int, int]]:
    """The 孙丽 of …、孙丽发券."""
    start = link.end() if (link := LAST_LINK.match(text, end)) else len(text)
    spans = [(start, at) for at in (start + 2, start + 3) if FOLLOWS.match(text, at)]
    return _if_one_name(text, spans) if link else []


def _if_one_name(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    names = [(start, end) for start, end in spans if words.looks_like_a_name(text[start:end])]
    return names if len(names) == 1 else []

"""What a delivery says. Its readers have no rights here, so private values are blanked."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import structlog
from django.template.defaultfilters import linebreaks_filter
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from tools.common.errors import whereabouts
from tools.common.outages import OUTAGE
from tools.common.values import UNVERIFIED, shorten
from tools.delivery.excerpts import MOST_ROWS, Excerpt
from tools.delivery.outcomes import Progress
from tools.delivery.parts import (
    TITLE_LENGTH,
    File,
    Part,
    blanked,
    workbook_of,
)
from tools.delivery.plain_text import plain_text
from tools.masking.letters import for_readers
from tools.results.display import is_amount
from tools.results.models import Column, Result

log = structlog.get_logger()

CHAT_ROWS = 20
MAX_PICTURES = 12  # with its texts and its file, fewer messages than WeCom takes in a minute
SIGNATURE_LENGTH = 400  # so that it and a title fit the smallest message, in Chinese too

# Slack's <!channel> and <@U1>, WeCom's <@id>, Feishu's <at user_id="all">, Mattermost's @all.
MENTION = re.compile(r"<(?=[!@#]|/?at\b)|@(?=(?:all|everyone|here|channel)\b)", re.IGNORECASE)
LOOKALIKES = {"<": "＜", "@": "＠"}

Fits = Callable[[str], bool]


class Section(NamedTuple):
    """A part, as far as one message has room for it."""

    part: Part
    rows: list[list[str]]
    notes: list[str]
    is_whole: bool  # here, or in the files that go along
    columns: Sequence[Column] = ()


@dataclass
class Letter:
    title: str
    text: str
    sender: str
    parts: Sequence[Part] = ()
    as_html: Callable[[str], str] = linebreaks_filter  # for `text`; it escapes
    link: str = ""  # to the whole of it, for a message that leaves something out
    sender_id: int | None = None  # whose placeholders the title and the text hold
    progress: Progress | None = None  # of an earlier attempt
    workbook: File | None = None
    in_workbook: set[Result] = field(default_factory=set)

    def __post_init__(self) -> None:
        title, self.text = for_readers([self.title, self.text], self.sender_id)
        # On one line: the title becomes a mail header.
        self.title = _no_mentions(" ".join(title.split())[:TITLE_LENGTH])

    def enclose_pictures(self) -> None:
        for part in [part for part in self.parts if part.chart and part.result][:MAX_PICTURES]:
            with _or_left_out():
                part.picture = part.draw()

    def enclose_workbook(self) -> None:
        with _or_left_out():
            self.workbook, self.in_workbook = workbook_of(self.title, self.parts)

    def leave_out_workbook(self) -> None:
        self.workbook, self.in_workbook = None, set()

    @property
    def pictures(self) -> list[File]:
        return [part.picture for part in self.parts if part.picture]

    def html(self, *, inline: bool = True) -> str:
        """Pictures are referred to as `content_id` names them."""
        most = max(CHAT_ROWS, MOST_ROWS // max(1, len(self.parts)))  # mail programs cut long ones
        sections = [self._section(part, most) for part in self.parts]
        places = {id(picture): content_id(at) for at, picture in enumerate(self.pictures)}
        context = {
            "title": self.title,
            "text": self.as_html(self.text),
            "sections": [
                (section, _aligned(section), inline and places.get(id(section.part.picture)))
                for section in sections
            ],
            "ending": self._ending(sections),
            "link": self.link,
            "signature": self._signature(),
        }
        return render_to_string("delivery/mail.html", context)

    def plain(self, fits: Fits) -> str:
        """Rows go first, then the last parts, then the end of the text. What went is named."""
        text = plain_text(self.as_html(self.text)).replace(UNVERIFIED, _("[unverified]"))
        if fits(whole := self._plain(text)):
            return whole
        if fits(self._plain(text, 0)):
            shown = [self._excerpt(part, CHAT_ROWS) for part in self.parts]
            longest = max(sum(excerpt.sizes(most)) if excerpt else 0 for excerpt, most in shown)
            return _longest(lambda room: self._plain(text, room), longest, fits)

        def cut(length: int, kept: int) -> str:
            start = text[:length].rstrip("0123456789,.")  # half a number is a wrong number
            is_cut = length < len(text)
            return self._plain(start + _("… (cut to fit)") if is_cut else text, 0, kept, is_cut)

        counts = range(len(self.parts), 0, -1)
        kept = next((count for count in counts if fits(cut(0, count))), 0)
        return _longest(lambda length: cut(length, kept), len(text), fits)

    def shows_all(self, fits: Fits) -> bool:
        """Whether a workbook would add nothing to one plain message."""
        few = all(part.table.total <= CHAT_ROWS for part in self.parts if part.table)
        return len(self.parts) <= 1 and few and self.plain(fits) == self.plain(bool)

    def headed(self, body: str) -> str:
        """For a service whose messages have no title."""
        return f"{self.title}\n{body}".strip()

    def _plain(
        self, text: str, room: int | None = None, kept: int | None = None, is_cut: bool = False
    ) -> str:
        """Each table has `room` bytes, so that a wide one takes none from the others."""
        sections = [self._section(part, CHAT_ROWS, room) for part in self.parts[:kept]]
        ending = self._ending(sections, self.parts[len(sections) :], is_cut)
        if ending and self.link:
            ending[-1] += f" {self.link}"
        signature = shorten(self._signature(), SIGNATURE_LENGTH)
        paragraphs = [text, *map(_as_text, sections), "\n".join(ending), signature]
        return _no_mentions("\n\n".join(filter(None, paragraphs)))

    def _excerpt(self, part: Part, table_rows: int) -> tuple[Excerpt | None, int]:
        """What is written out of it, and at most how many rows of that."""
        if part.picture:
            return None, 0
        if not (part.chart and part.table):
            return part.table, table_rows
        # A chart's points stand in for its picture, unless a table has them already.
        has_table = any(other.result == part.result and not other.chart for other in self.parts)
        if part.points and not (has_table and part.table.total <= table_rows):
            return part.points, MOST_ROWS
        return None if has_table else part.table, table_rows

    def _section(self, part: Part, table_rows: int, room: int | None = None) -> Section:
        result = part.result
        if result is None:
            return Section(part, [], [_("This failed, so it is missing from the report.")], False)
        notes, rows, is_whole = [], [], True
        if part.chart and not part.picture and part.table:
            notes, is_whole = [_("The chart is left out: it could not be sent here.")], False
        excerpt, most = self._excerpt(part, table_rows)
        if excerpt:
            sizes = accumulate(excerpt.sizes(most))
            shown = max(0, sum(room is None or size <= room for size in sizes) - 1)
            rows, attached = excerpt.kept(shown), result in self.in_workbook
            notes.append(_count(shown, excerpt.total, result.truncated, attached=attached))
            is_whole &= shown == excerpt.total or attached
        elif not (result.row_count or part.headline):
            notes.append(_("The query found no rows."))
        notes += map(blanked, result.caveats)
        if result.row_limits and len(self.parts) > 1:  # the signature says it of all
            notes.append(_("Covers only %s.") % shorten(blanked(result.row_limits), TITLE_LENGTH))
        columns = excerpt.columns if excerpt else ()
        return Section(part, rows, list(filter(None, notes)), is_whole, columns)

    def _ending(
        self, sections: list[Section], dropped: Sequence[Part] = (), is_cut: bool = False
    ) -> list[str]:
        """What no section says is left out, and last the words that lead to the link."""
        lines = []
        if dropped:
            names = shorten(", ".join(part.title for part in dropped), TITLE_LENGTH)
            words = _("%(count)d more left out for lack of room: %(names)s")
            lines.append(words % {"count": len(dropped), "names": names})
        if len(self.parts) > 1 and not self.workbook and any(part.table for part in self.parts):
            lines.append(_("The workbook is left out: it could not be sent here."))
        if self.link and (lines or is_cut or not all(each.is_whole for each in sections)):
            lines.append(_("%s can open all of it, and share it:") % self.sender)
        return lines

    def _signature(self) -> str:
        words = _("Sent by %(user)s through opsagent")
        each = (part.result.row_limits for part in self.parts if part.result)
        if limits := "; ".join(filter(None, dict.fromkeys(each))):
            words = _("Sent through opsagent by %(user)s, whose rights cover only %(limits)s")
        return _no_mentions(words % {"user": self.sender, "limits": blanked(limits)})


@dataclass(frozen=True)
class Parcel:
    """A letter as written out for one target. A trial shows this, and a sender sends it."""

    title: str  # empty where the service has no place for one
    messages: list[str]
    form: str  # text, markdown or html
    pictures: list[File]
    workbook: File | None
    plain: str = ""  # beside HTML that has tables, which would convert to a line for each cell

    @property
    def body(self) -> str:
        [only] = self.messages
        return only

    @property
    def files(self) -> list[File]:
        return [*filter(None, [self.workbook]), *self.pictures]


def content_id(position: int) -> str:
    return f"chart{position}@opsagent"


@contextmanager
def _or_left_out() -> Iterator[None]:
    """A file that cannot be made, as on a full disk, must not cost the readers the message."""
    try:
        yield
    except OUTAGE:
        raise
    except Exception as error:
        log.error("enclosure failed", error=whereabouts(error))


def _longest(write: Callable[[int], str], most: int, fits: Fits) -> str:
    too_long = bisect_left(range(most + 1), True, key=lambda size: not fits(write(size)))
    return write(max(0, too_long - 1))


def _as_text(section: Section) -> str:
    part = section.part
    lines = [
        f"■ {part.title}" if part.title else "",
        "  ".join(part.headline or ()).strip(),
        *(" | ".join(row) for row in section.rows),
        _("The chart is sent as a picture.") if part.picture else "",
        *section.notes,
    ]
    return "\n".join(filter(None, lines))


def _aligned(section: Section) -> list[list[tuple[str, bool]]]:
    numeric = list(map(is_amount, section.columns))
    return [list(zip(row, numeric, strict=True)) for row in section.rows]


def _count(shown: int, total: int, has_more: bool, *, attached: bool) -> str:
    counts = {"shown": shown, "total": f"{total:,}"}
    if has_more:
        return _("Showing %(shown)d of more than %(total)s rows.") % counts
    if shown == total:
        return ""
    if attached:
        return _("Showing %(shown)d of %(total)s rows. The file has them all.") % counts
    return _("Showing %(shown)d of %(total)s rows.") % counts


def _no_mentions(text: str) -> str:
    return MENTION.sub(lambda match: LOOKALIKES[match[0]], text)

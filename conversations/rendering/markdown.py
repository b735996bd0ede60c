"""A model's Markdown as HTML. Chat, admin and mail share this renderer and this sanitiser.

The text is not trusted: its HTML stays text, no image is loaded, and a link is clickable only if a
tool returned that address.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

import nh3
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

from conversations.figures import MARK
from conversations.references import same_page

Json = Mapping[str, Any]

# Noncharacters carry a figure's place through the parser: OPEN, its index, SPLIT, its text, CLOSE.
OPEN, SPLIT, CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
FIGURE = re.compile(f"{OPEN}(\\d+){SPLIT}([^{OPEN}{CLOSE}]*){CLOSE}?")
BRACKETS = re.compile(f"{OPEN}\\d+{SPLIT}|[{OPEN}{SPLIT}{CLOSE}]")
BARE_URL = re.compile(r"""(https?://(?:(?![<>"'])[!-~])*[\w/=#])""", re.ASCII)
# Most of a streaming answer is rendered as one such line, which needs no parser and no escaping.
PLAIN_LINE = re.compile(r"[^\W\d][\w ,.;?%¥$，。、：；？！（）]*")
LINE_BREAK = re.compile(r"<br ?/?>")

_sanitiser = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "ul", "ol", "li"),
        *("strong", "em", "s", "code", "pre", "table", "thead", "tbody", "tr", "th", "td"),
        *("a", "sup", "span", "mark", "button"),
    },
    attributes={
        "*": {"class", "title"},
        "a": {"href", "target"},
        "li": {"value"},
        "th": {"align"},
        "td": {"align"},
        "pre": {"tabindex"},
        "table": {"tabindex"},
        "button": {"data-click", "value"},
    },
    url_schemes={"http", "https"},
)


def render(
    text: str, *, references: Sequence[Json] = (), figures: Sequence[Json] = ()
) -> SafeString:
    """`references` are the turn's. Its `figures` become buttons, which only the chat page wants."""
    if not figures and "_" not in text and PLAIN_LINE.fullmatch(line := text.rstrip(" \n")):
        return mark_safe(f"<p>{line}</p>\n")
    sources = {_address(r["url"]): (number, r) for number, r in enumerate(references, 1)}
    environment = {"sources": sources, "figures": figures}
    text = text.replace(OPEN, "\ufffd")  # or the model could pass a figure off as traced
    html = _parser.render(_bracketed(text, figures), environment)
    return mark_safe(_sanitiser.clean(html))


def closed_length(text: str) -> int:
    """How much of a growing text is whole blocks, which no later piece can change."""
    # An unfinished line proves nothing: "2" is a paragraph until "." makes it the list's next item.
    lines = text.split("\n")[:-1]
    if len(lines) < 2:
        return 0
    tokens: list[Token] = []
    _parser.block.parse("\n".join(lines), _parser, {}, tokens)
    starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
    return sum(len(line) + 1 for line in lines[: starts[-1]]) if len(starts) > 1 else 0


def _address(url: str) -> str:
    try:
        return same_page(unquote(url))
    except ValueError:  # such as an unclosed "[" in the host
        return url


def _bracketed(text: str, figures: Sequence[Json]) -> str:
    """Figures come in text order."""
    parts, at = [], 0
    for index, figure in enumerate(figures):
        start, end = figure["start"], figure["end"]
        stands_out = figure["source"] or figure.get("hidden") or figure.get("kind") == "advice"
        if stands_out and text[start:end] == (MARK if figure.get("hidden") else figure["text"]):
            parts += [text[at:start], f"{OPEN}{index}{SPLIT}{text[start:end]}{CLOSE}"]
            at = end
    return "".join(parts) + text[at:]


# Parsing


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark's rule, mended: it misses `**结论：**上升`, and would print 2*3*4 as 234."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    run = state.src[start : state.pos]
    before = state.src[start - 1] if start else " "
    after = state.src[state.pos] if state.pos < state.posMax else " "
    in_number = (before.isdigit() or before == CLOSE) and (after.isdigit() or after == OPEN)
    in_words = (before.isalnum() or before in (CLOSE, ")")) and (
        after.isalnum() or after in (OPEN, "(")
    )
    for delimiter in state.delimiters[known:]:
        if in_number or (run == "*" and in_words):
            delimiter.open = delimiter.close = False
        elif run == "**":
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def _line_break(state: StateInline, silent: bool) -> bool:
    """The one tag that models need: a table cell has no other way to start a line."""
    if match := LINE_BREAK.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("hardbreak", "br", 0)
        state.pos = match.end()
    return bool(match)


# Rendering


class Renderer(RendererHTML):
    def text(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        if "link" in env:
            return escape(BRACKETS.sub("", tokens[idx].content))
        pieces = BARE_URL.split(tokens[idx].content)
        return "".join(
            _bare_url(p, env) if at % 2 else _prose(p, env) for at, p in enumerate(pieces)
        )

    def code_inline(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return f"<code>{_prose(tokens[idx].content, env)}</code>"

    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return f'<pre tabindex="0"><code>{_prose(tokens[idx].content, env)}</code></pre>\n'

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return _prose(tokens[idx].content, env)

    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        env["link"] = source = env["sources"].get(_address(str(tokens[idx].attrs["href"])))
        if source:
            return _anchor(source[1])
        reason = _("This address is not among the sources, so it is not a link.")
        return format_html('<span class="unlinked" title="{}">', reason)

    def link_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        source = env.pop("link", None)
        return _citation(source[0]) if source else "</span>"

    def list_item_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        # As written: a browser would renumber a ranking of 1, 1, 3.
        return f'<li value="{tokens[idx].info}">' if tokens[idx].info else "<li>"

    def table_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return '<table tabindex="0">'  # it may scroll sideways

    def td_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        # The security policy forbids the style attribute.
        cell = tokens[idx]
        side = str(cell.attrs.get("style", "left")).removeprefix("text-align:")
        return f'<{cell.tag} align="{side}">'

    th_open = td_open


def _prose(text: str, env: Json) -> str:
    html, pieces = [], FIGURE.split(text)
    for at in range(0, len(pieces), 3):
        plain = escape(BRACKETS.sub("", pieces[at]))
        html.append(plain.replace(MARK, _mark()) if MARK in plain else plain)
        if at + 1 < len(pieces):
            html.append(_figure(int(pieces[at + 1]), pieces[at + 2], env["figures"]))
    return "".join(html)


def _mark() -> str:
    reason = _("No query or tool gave this figure. Do not rely on it.")
    return format_html('<mark class="unverified" title="{}">{}</mark>', reason, _("[unverified]"))


def _figure(index: int, text: str, figures: Sequence[Json]) -> str:
    if figures[index].get("hidden"):
        button = '<button class="withheld" data-click="reveal" value="{}" title="{}">{}</button>'
        return format_html(button, figures[index]["text"], _("Show what the model wrote"), _mark())
    if figures[index].get("kind") == "advice":
        reason = _("A suggestion by the model. It does not come from the data.")
        return format_html('<span class="advice" title="{}">{}</span>', reason, text)
    looks = "figure advice" if figures[index].get("kind") == "estimate" else "figure"
    button = '<button class="{}" data-click="showSource" value="{}" title="{}">{}</button>'
    return format_html(button, looks, index, _("Show where this figure comes from"), text)


def _bare_url(url: str, env: Json) -> str:
    if source := env["sources"].get(_address(url)):
        return f"{_anchor(source[1])}{escape(url)}{_citation(source[0])}"
    return escape(url)


def _anchor(reference: Json) -> str:
    anchor = '<a href="{}" title="{}" target="_blank">'
    return format_html(anchor, reference["url"], reference.get("title", ""))


def _citation(number: int) -> str:
    return f'<sup class="citation">[{number}]</sup></a>'


# Indented code and link definitions would swallow what models mean as plain text.
_parser = MarkdownIt("js-default", {"breaks": True}, renderer_cls=Renderer)
_parser.disable(["code", "reference"])
_parser.inline.ruler.at("emphasis", _emphasis)
_parser.inline.ruler.before("autolink", "line_break", _line_break)

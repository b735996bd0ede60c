"""Finding the web pages that a tool's result cites."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from tools.connectors.remote.schemas import brief
from tools.masking.patterns import redact
from tools.shapes import Reference

MAX_REFERENCES = 20
MAX_CANDIDATES = 500
MAX_URL_LENGTH = 2_000
BLANKED = re.compile(r"\[[A-Z]+\]")  # an address without its key or private value leads nowhere
URL_KEYS = ("url", "link", "uri", "href", "source_url", "source")
TITLE_KEYS = ("title", "name")
CONTENT_KEYS = ("content", "snippet", "description", "summary", "text", "raw_content")
PICTURE_KEY = re.compile(r"image|icon|thumbnail|avatar", re.IGNORECASE)
LABELLED_LINE = re.compile(r"\s*(Title|URL|Content|Description|Summary|Snippet|Text): ?(.*)")
LINK = re.compile(
    r"(?:(?P<image>!?)\[(?P<title>[^\[\]\n]{1,300})\]\()?"
    r"(?P<url>https?://(?:[^\s<>\"'()\u3000-\u303f\uff00-\uffef]|\([^\s()]{0,100}\))+)"
)


def find_references(result: Any) -> list[Reference]:
    found: dict[str, Reference] = {}
    for record in islice(_records(result), MAX_CANDIDATES):
        url = next(filter(_is_web_page, map(record.get, URL_KEYS)), None)
        if url and url not in found:
            found[url] = {
                "url": url,
                "title": _first(record, TITLE_KEYS, 200) or urlsplit(url).netloc,
                "content": _first(record, CONTENT_KEYS, 600),
            }
    return list(found.values())[:MAX_REFERENCES]


def _records(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, str):
        yield from _labelled_records(value) or _links(value)
    elif isinstance(value, list):
        for item in value:
            yield from _records(item)
    elif isinstance(value, dict):
        record = {key.lower(): item for key, item in value.items()}
        if isinstance(record.get("metadata"), dict):  # where knowledge bases keep the address
            record = record["metadata"] | record
        if any(_is_web_page(record.get(key)) for key in URL_KEYS):
            yield record  # links within its text are not sources
        for key, item in record.items():
            if not PICTURE_KEY.search(key) and (key == "result" or not isinstance(item, str)):
                yield from _records(item)


def _labelled_records(text: str) -> list[dict[str, str]]:
    """Lines such as Tavily's `Title:`, `URL:` and `Content:`."""
    records: list[dict[str, list[str]]] = [{}]
    lines: list[str] = []
    for line in text.splitlines():
        if labelled := LABELLED_LINE.fullmatch(line):
            key = labelled[1].lower()
            if key in ("title", "url") and key in records[-1]:
                records.append({})
            lines = [labelled[2].strip()]
            records[-1].setdefault(key, lines)
            if key in ("title", "url"):
                lines = []  # only the content runs on over several lines
        else:
            lines.append(line)
    return [{k: " ".join(v) for k, v in record.items()} for record in records if "url" in record]


def _links(text: str) -> Iterator[dict[str, str]]:
    for link in LINK.finditer(text):
        if not link["image"]:
            yield {"url": link["url"].rstrip(".,;:!?"), "title": link["title"]}


def _is_web_page(url: object) -> bool:
    if not isinstance(url, str) or len(url) > MAX_URL_LENGTH or BLANKED.search(url):
        return False
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    plain = url.isprintable() and url == url.strip() and "@" not in parts.netloc
    return plain and parts.scheme in ("http", "https") and bool(parts.hostname)


def _first(record: dict[str, Any], keys: tuple[str, ...], limit: int) -> str:
    # References reach the page without passing through the vault, so they keep no private value.
    texts = (record[key] for key in keys if isinstance(record.get(key), str))
    return next(filter(None, (brief(redact(text[: 10 * limit]), limit) for text in texts)), "")

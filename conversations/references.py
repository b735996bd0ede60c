"""An answer's sources. They come from what tools returned, never from what the model wrote."""

from collections.abc import Iterable
from urllib.parse import urldefrag

from tools.models import Execution
from tools.shapes import Reference

MAX_REFERENCES = 50


def same_page(url: str) -> str:
    """Equal for addresses that differ only in a fragment or a closing slash."""
    return urldefrag(url).url.rstrip("/")


def collect_references(executions: Iterable[Execution]) -> list[Reference]:
    found: dict[str, Reference] = {}
    for execution in executions:
        for reference in execution.references:
            found.setdefault(same_page(reference["url"]), reference)
    return list(found.values())[:MAX_REFERENCES]

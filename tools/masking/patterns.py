"""Finding private values in text by their form."""

import re
from collections.abc import Callable

SECRET = "SECRET"  # the one kind that is shown to nobody and passed to no tool

PATTERN = re.compile(
    r"(?P<SECRET>\b(?:sk|tvly|xox[a-z])-[\w-]{16,}|\bops_[0-9a-f]{48}|(?<=://)[^/\s:@]+:[^/\s@]+(?=@))"
    r"|(?P<EMAIL>(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<PHONE>(?<![\w.-])(?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?![\w-]))",
    re.ASCII,
)


def replace(text: str, stand_in: Callable[[str, str], str]) -> str:
    """`text` with `stand_in(kind, value)` in place of each private value."""
    return PATTERN.sub(lambda match: stand_in(str(match.lastgroup), match[0]), text)


def redact(text: str) -> str:
    """For logs and deliveries, where nothing needs to get the value back."""
    return replace(text, lambda kind, _value: f"[{kind}]")

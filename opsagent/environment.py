"""Settings as people write them. A value that cannot be meant stops the program, with its name."""

import json
import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from dotenv import load_dotenv

T = TypeVar("T")
# The methods below hide these names within their class.
Text = str
Whole = int
Number = float
Switch = bool

NUMBER = re.compile(r"(\d{1,3}([, ]\d{3})+|\d[\d_]*|(?=\.\d))(\.\d*)?")
SWITCH = dict.fromkeys(["1", "true", "yes", "on", "y", "ok"], True)
SWITCH |= dict.fromkeys(["0", "false", "no", "off", "n"], False)
LOG_LEVELS = {name: name for name in ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")}
LOG_LEVELS["WARN"] = "WARNING"


class Environment:
    def load(self, file: Path, *, override: Switch = False) -> None:
        try:  # a $ in a key or a password is just that
            load_dotenv(file, override=override, interpolate=False, encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise SystemExit(f"{file} must be saved as UTF-8.") from None

    def read(self, name: Text, default: T, parse: Callable[[Any], T], form: Any) -> T:
        """An empty value is no value. The message leaves it out, as it may hold a secret."""
        text = os.environ.get(name, "").strip()
        try:
            return parse(text) if text else default
        except (ValueError, LookupError, OSError):
            raise SystemExit(f"{name} must be {form}.") from None

    def str(self, name: Text, default: Text) -> Text:
        return self.read(name, default, str, "text")

    def int(self, name: Text, default: Whole) -> Whole:
        return self.read(
            name, default, lambda text: int(_number(text)), "a whole number, such as 20,000"
        )

    def float(self, name: Text, default: Number) -> Number:
        return self.read(name, default, lambda text: float(_number(text)), "a number, such as 1.5")

    def bool(self, name: Text, default: Switch) -> Switch:
        return self.read(name, default, lambda text: SWITCH[text.lower()], "1 or 0")

    def one_of(self, name: Text, *choices: Text) -> Text:
        known = {choice: choice for choice in choices}
        return self.read(name, "", lambda text: known[text.lower()], " or ".join(choices))

    def list(self, name: Text, default: Any) -> Any:
        return self.read(name, default, re.compile(r"[^\s,，]+").findall, "a list")

    def json(self, name: Text, default: Any) -> Any:
        return self.read(name, default, _object, 'a JSON object, such as {"name": 1}')

    def time_zone(self, name: Text, default: Text) -> Text:
        return self.read(
            name, default, lambda text: ZoneInfo(text).key, "a zone such as Asia/Shanghai"
        )

    def log_level(self, name: Text, default: Text) -> Text:
        return self.read(
            name, default, lambda text: LOG_LEVELS[text.upper()], "DEBUG, INFO, WARNING or ERROR"
        )

    def url(self, name: Text, default: Text) -> Text:
        return self.read(name, default, _url, "an address that begins with https:// or http://")


def _number(text: str) -> str:
    if not NUMBER.fullmatch(text := unicodedata.normalize("NFKC", text)):
        raise ValueError(text)
    return re.sub("[, _]", "", text)


def _object(text: str) -> dict[str, Any]:
    if not isinstance(value := json.loads(text), dict):
        raise ValueError(text)
    return value


def _url(text: str) -> str:
    if (parts := urlsplit(text)).scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(text)
    return text

"""What proves who we are to another system, and keeping it out of whatever comes back."""

import re
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlencode, urlsplit

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tools.common.values import map_strings
from tools.masking import addresses
from tools.masking.patterns import SECRET

SEPARATOR = " | "
HEADER = re.compile(r"([\w-]+): +([ -~]+)", re.ASCII)
TOKEN = re.compile(r"([A-Za-z]+ )?[!-9;-~]+")
SECRET_NAME = re.compile(r"auth|key|token|secret|pass|pwd|sig|cookie|session|cred", re.IGNORECASE)
# Hiding something as plain as `X-Version: 2024-06-01` would blot out real data.
SHORTEST_NAMED_SECRET, SHORTEST_UNNAMED_SECRET = 6, 16


@dataclass
class Credentials:
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    query: dict[str, str] = field(default_factory=dict, repr=False)
    address: str = field(default="", repr=False)  # its path may hold a key

    @classmethod
    def parse(cls, text: str, address: str = "") -> "Credentials":
        """From a token, `Name: value` or `?name=value`; several are joined by " | "."""
        found = cls(address=address)
        for part in filter(None, map(str.strip, re.split(r"\s\|\s|\n", text))):
            if part.startswith("?") and "=" in part:
                # A plus in a pasted key is a plus.
                found.query.update(parse_qsl(part[1:].replace("+", "%2B"), keep_blank_values=True))
            elif header := HEADER.fullmatch(part):
                found.headers[header[1].lower()] = header[2]
            elif token := TOKEN.fullmatch(part):
                found.headers["authorization"] = part if token[1] else f"Bearer {part}"
            else:
                raise ValidationError(
                    _("Write a token, “Name: value” (with the space) or “?name=value”, in ASCII.")
                )
        return found

    def take_from(self, url: str) -> str:
        """Move the address's login and query in here, and return the rest of it."""
        parts = urlsplit(url)
        if parts.username is not None:
            login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
            self.headers["authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        self.query.update(parse_qsl(parts.query, keep_blank_values=True))
        host = parts.netloc.rpartition("@")[2]
        return parts._replace(netloc=host, query="", fragment="").geturl()

    def as_text(self) -> str:
        query = [f"?{urlencode(self.query, quote_via=quote)}"] if self.query else []
        return SEPARATOR.join([*(f"{k}: {v}" for k, v in self.headers.items()), *query])

    def hide(self, value: Any) -> Any:
        """A JSON value without the credentials, which services like to quote in their errors."""

        def hidden(text: str) -> str:
            for secret in self._secrets:
                text = text.replace(secret, f"[{SECRET}]")
            return text

        return map_strings(value, hidden) if self._secrets else value

    def hide_in_error(self, value: Any) -> Any:
        """Also the path, which in data may as well be part of a link that someone needs."""
        return self.hide(addresses.without_path(value, self.address, also_bare=True))

    @cached_property
    def _secrets(self) -> list[str]:
        found = set(addresses.KEY.findall(urlsplit(self.address).path))
        for name, value in (*self.headers.items(), *self.query.items()):
            pieces = {value}
            if name == "authorization":
                scheme, _space, token = value.rpartition(" ")
                pieces = {token, *(_inside_basic(token) if scheme.lower() == "basic" else ())}
            elif name == "cookie":
                pieces |= {cookie.partition("=")[2] for cookie in value.split(";")}
            named = SECRET_NAME.search(name)
            shortest = SHORTEST_NAMED_SECRET if named else SHORTEST_UNNAMED_SECRET
            for piece in (piece for piece in pieces if len(piece) >= shortest):
                found |= {
                    piece,
                    quote(piece, safe=""),
                    quote_plus(piece),
                    piece.replace("/", r"\/"),
                }
        return sorted(found, key=len, reverse=True)


def _inside_basic(token: str) -> list[str]:
    with suppress(ValueError):
        name, _colon, password = b64decode(token).decode().partition(":")
        return [password or name]  # some services take their key as the name
    return []

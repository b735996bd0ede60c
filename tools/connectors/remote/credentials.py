"""What proves who we are to another system, and keeping it out of whatever comes back."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tools.connectors.remote import echoes
from tools.connectors.remote.echoes import Key
from tools.masking import addresses

SEPARATOR = " | "
HEADER = re.compile(r"([\w-]+): +([ -~]+)", re.ASCII)
TOKEN = re.compile(r"([A-Za-z]+ )?[!-9;-~]+")


@dataclass
class Credentials:
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    query: dict[str, str] = field(default_factory=dict, repr=False)
    address: str = field(default="", repr=False)  # its path may hold a key
    name: str = ""  # the system's, which everyone sees, so a step that it holds is no key

    @classmethod
    def parse(cls, text: str, address: str = "", name: str = "") -> "Credentials":
        """From a token, `Name: value` or `?name=value`; several are joined by " | "."""
        found = cls(address=address, name=name)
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
        """A JSON value without the credentials, which services like to quote."""
        value = addresses.without_path(value, self.address, public=self.name, where=addresses.OWN)
        return echoes.without(self._keys, value)

    def hide_in_error(self, value: Any) -> Any:
        """Also the path under another host, which in data may be a link that someone needs."""
        return self.hide(addresses.without_path(value, self.address, where=addresses.ANYWHERE))

    @cached_property
    def _keys(self) -> list[Key]:
        return [key for key in self._all_keys() if key.value]

    def _all_keys(self) -> Iterator[Key]:
        path = urlsplit(self.address).path
        yield from (Key(step, "key") for step in addresses.KEY.findall(path))
        steps = addresses.doubtful_steps(path, public=self.name)
        yield from (Key(step) for step in steps if any(map(str.isdigit, step)))
        yield from (Key(value, name, f"{name}=") for name, value in self.query.items())
        for name, value in self.headers.items():
            if name == "authorization":
                scheme, space, token = value.rpartition(" ")
                yield Key(token, name, scheme + space)
                if scheme.lower() == "basic":
                    yield from (Key(password, "password") for password in _inside_basic(token))
                continue
            yield Key(value, name, f"{name}: ")
            for cookie in value.split(";") if name == "cookie" else ():
                label, equals, content = cookie.strip().partition("=")
                yield Key(content, name, label + equals)


def _inside_basic(token: str) -> list[str]:
    with suppress(ValueError):
        name, _colon, password = b64decode(token).decode().partition(":")
        return [password or name]  # some services take their key as the name
    return []

"""Taking a key out of a reply that quotes it. A short one may as well be data."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, quote_plus

from tools.masking.addresses import MASK

SECRET_NAME = re.compile(r"auth|key|token|secret|pass|pwd|sig|cookie|session|cred", re.IGNORECASE)
# From these lengths it goes wherever it stands, and from these where it is a word by itself.
NAMED_ANYWHERE, UNNAMED_ANYWHERE = 6, 16
NAMED_WORD, UNNAMED_WORD = 4, 6


class Key:
    """`lead` is what stood before it in the request, such as "Bearer " or "appid="."""

    def __init__(self, value: str, name: str = "", lead: str = "") -> None:
        self.value, is_named = value, bool(SECRET_NAME.search(name))
        self.forms = {value, quote(value, safe=""), quote_plus(value), value.replace("/", r"\/")}
        # A record may have a `currency` of its own, but has no `x-app`.
        is_telling = is_named or "-" in name
        self.fields = {name.lower(), f"http_{name.lower().replace('-', '_')}"} if is_telling else ()
        self.is_unmistakable = len(value) >= (NAMED_ANYWHERE if is_named else UNNAMED_ANYWHERE)
        has_letters, has_digits = (any(map(test, value)) for test in (str.isalpha, str.isdigit))
        is_word = (
            len(value) >= NAMED_WORD if is_named else len(value) >= UNNAMED_WORD and has_digits
        )
        leads = [re.escape(lead)] if lead else []
        leads += [rf"{re.escape(field)}['\"]? ?[:=] ?['\"]?" for field in self.fields]
        leads += [""] if is_word and has_letters else []
        before, itself = "|".join(leads), "|".join(map(re.escape, self.forms))
        quoted = rf"(?a)(?<![^\W_])((?i:{before}))(?:{itself})(?!-?[^\W_])"
        self.quoted = re.compile(quoted) if leads else None

    def hidden_in(self, text: str) -> str:
        for form in self.forms:
            if self.is_unmistakable:
                text = text.replace(form, MASK)
            elif self.quoted and form in text:
                return self.quoted.sub(rf"\1{MASK}", text)
        return text


def without(keys: Iterable[Key], value: Any) -> Any:
    longest_first = sorted(keys, key=lambda key: -len(key.value))

    def hidden(item: Any, field: str) -> Any:
        if isinstance(item, dict):
            return {
                hidden(name, ""): hidden(each, str(name).lower()) for name, each in item.items()
            }
        if isinstance(item, list | tuple):
            return [hidden(each, field) for each in item]
        for key in longest_first:
            if (key.is_unmistakable or field in key.fields) and str(item) == key.value:
                return MASK
            item = key.hidden_in(item) if isinstance(item, str) else item
        return item

    return hidden(value, "") if longest_first else value

"""The last gate, which every request to a model passes.

Text was masked as it came in, but a value can come round another way: in an answer pasted back, in
history from before its column was masked, or in a reply that named it both in a field and in prose.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from conversations import llm
from tools.common.values import as_text, json_in, map_strings
from tools.masking import known, own_secrets, patterns, vault

# The system message up to the first of these is ours and the admins', and goes as it is.
PERSONAL = "## From this user's chats\n"


Traces = dict[str, frozenset[int]]  # by text; see `known.traces_of`


class Gate:
    """For one turn, whose requests repeat one another."""

    def __init__(self, user_id: int | None, keys: Sequence[str] = ()) -> None:
        self.user_id = user_id
        self.keys = [key for key in keys if len(key) >= own_secrets.SHORTEST]
        self.passed: dict[str, str] = {"": ""}
        self.traces: Traces = {}  # of texts that were read before. They are looked up all the same

    def expecting(self, messages: Sequence[llm.ChatMessage]) -> AbstractContextManager[None]:
        """Masking these, and clearing them with what was read before, may then share a look-up."""
        self.traces |= traces_of(messages)
        return known.looked_up(set().union(*self.traces.values()), self.user_id)

    def cleared(self, messages: Sequence[llm.ChatMessage]) -> list[llm.ChatMessage]:
        """Tools' schemas and vendors' signed fields are not its business."""
        texts = _texts_in(messages)
        if new := texts - self.passed.keys():
            cleared = self.clear(new)
            self.passed |= {text: self._without_keys(cleared.get(text, text)) for text in new}
        if all(self.passed[text] == text for text in texts):
            return list(messages)
        return [
            replace(
                message,
                content=message.content.removesuffix(said := _said(message)) + self.passed[said],
                calls=[replace(c, arguments=self.passed[c.arguments]) for c in message.calls],
            )
            for message in messages
        ]

    def _without_keys(self, text: str) -> str:
        for key in self.keys:
            text = text.replace(key, f"[{patterns.SECRET}]")
        return text

    def clear(self, texts: set[str]) -> dict[str, str]:
        """What to send instead, for those that may hold a known value."""
        traces = {t: self.traces[t] if t in self.traces else _traces_in(t) for t in texts}
        telling = known.known_among(set().union(*traces.values()), self.user_id)
        values = {t: _structure(t) for t in texts if not telling.isdisjoint(traces[t])}
        if not (values and (found := known.find(_strings_in([*values.values()]), self.user_id))):
            return {}
        assert self.user_id  # a turn whose user is gone asks no model
        with vault.Masker(self.user_id, vault.TOOL_OUTPUT) as masker:
            labelled = {t: known.replace(t, found[t], masker.label_known) for t in found}
        cleared = {}
        for text, value in values.items():
            masked = map_strings(value, lambda string: labelled.get(string, string), in_keys=False)
            cleared[text] = text if masked == value else as_text(masked)
        return cleared


def traces_of(messages: Sequence[llm.ChatMessage]) -> Traces:
    return {text: _traces_in(text) for text in _texts_in(messages)}


def _traces_in(text: str) -> frozenset[int]:
    return known.traces_of(_strings_in(_structure(text)))


def _structure(text: str) -> Any:
    """In JSON, the keys are names of ours and the numbers are data."""
    return json_in(text) or text


def _strings_in(value: Any) -> set[str]:
    strings: set[str] = set()
    map_strings(value, strings.add, in_keys=False)
    return strings


def _texts_in(messages: Sequence[llm.ChatMessage]) -> set[str]:
    return {text for m in messages for text in (_said(m), *(c.arguments for c in m.calls))}


def _said(message: llm.ChatMessage) -> str:
    if message.role == "system":
        return message.content.partition(PERSONAL)[2]
    return message.content

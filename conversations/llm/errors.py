"""Providers share no error codes, so each failure is sorted here by what can be done about it."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

PASSING = {"model_rate_limited", "model_unavailable", "model_stalled", "model_empty"}
OVERFLOW = re.compile(
    "context_length_exceeded|exceeds the context window|maximum context length"
    "|prompt (is )?too long|input token count|range of input length|exceed_context_size",
    re.IGNORECASE,
)


class ModelError(Exception):
    def __init__(self, code: str, detail: str, retry_after: float = 0) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.retry_after = retry_after

    @property
    def may_pass(self) -> bool:
        return self.code in PASSING


class ContextOverflow(ModelError):
    """The same request will never fit; a shorter one may."""


def from_provider(status: int, body: Any, headers: Mapping[str, str] | None = None) -> ModelError:
    """`status` is 200 for an error that arrived inside a stream."""
    whole = json.dumps(body, ensure_ascii=False, default=str)
    detail = _message(body)[:500] or whole[:500]
    if "insufficient_quota" in whole or status == 402:
        return ModelError("model_quota", detail)
    if status == 429 or "rate_limit" in whole:
        return ModelError("model_rate_limited", detail, _retry_after(headers or {}))
    if status == 413 or OVERFLOW.search(whole):
        return ContextOverflow("context_overflow", detail)
    if status in (401, 403):
        return ModelError("model_unauthorized", detail)
    if status in (200, 408, 409) or status >= 500:
        return ModelError("model_unavailable", detail, _retry_after(headers or {}))
    return ModelError("model_refused", detail)


def _message(body: Any) -> str:
    if isinstance(body, list):  # Gemini
        return " ".join(map(_message, body))
    if isinstance(body, dict):
        return _message(body.get("error") or body.get("message"))
    return str(body or "")


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):  # a date is left to the backoff
            return float(headers[name]) * unit
    return 0

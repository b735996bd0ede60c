"""A question set: JSON Lines, one question on each."""

from pathlib import Path

from pydantic import BaseModel, Field, ValidationError, field_validator

from tools.common.errors import Problem


class Question(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    id: str = ""
    database: str = Field(min_length=1)  # a source's name
    question: str = Field(min_length=1)
    gold_sql: list[str] = Field(min_length=1)  # matching any one of them is enough
    instructions: str | None = ""
    category: str | None = ""

    @field_validator("gold_sql", mode="before")
    @classmethod
    def one_or_several(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


def read(path: Path) -> list[Question]:
    """The whole file is checked before the first question is asked."""
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except OSError as error:
        raise Problem("unreadable", f"Cannot read {path}: {error.strerror}.") from None
    questions = [_parse(n, line) for n, line in enumerate(lines, 1) if line.strip()]
    if not questions:
        raise Problem("empty", f"{path} holds no questions.")
    return questions


def _parse(number: int, line: bytes) -> Question:
    try:
        question = Question.model_validate_json(line)
    except ValidationError as error:
        faults = "; ".join(" ".join([*map(str, e["loc"]), e["msg"]]) for e in error.errors())
        detail = f"Line {number}: {faults}. Each line must be one JSON object, in UTF-8."
        raise Problem("invalid", detail) from None
    question.id = question.id or f"line {number}"
    return question

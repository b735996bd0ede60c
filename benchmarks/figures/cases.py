"""Reads the labelled answers. The format is described in docs/figures.md."""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import uuid4

from tools.common.values import to_json
from tools.models import Execution, Status
from tools.results.models import Result

LARGE = 1000
PAGE = 20
FIGURE = re.compile(r"\{([^{}|]+)(?:\|([^{}]+))?\}")
NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,11})(\.\d+)?")


@dataclass
class Scenario:
    question: str
    answers: list[str] = field(default_factory=list)
    executions: list[Execution] = field(default_factory=list)
    results: dict[str, Result] = field(default_factory=dict)
    sql: str = ""
    large: bool = False

    def add_call(self, tool: str, arguments: Any, output: str, approved_by: str = "") -> None:
        fields = {"tool": tool, "arguments": arguments, "output": output, "decided_by": approved_by}
        self.executions.insert(0, Execution(uuid4(), status=Status.SUCCEEDED, **fields))

    def add_result(self, mode: str, written: str) -> None:
        names, *rows = [row.split(",") for row in written.split("; ")]
        if mode:
            self.large, rows = True, _padded(rows, mode, random.Random(self.question))
        result = Result(query={"sql": self.sql}, layout=[{"name": name} for name in names])
        self.results[str(result.pk)] = result
        for offset in range(0, len(rows) if mode == "read" else 1, PAGE):
            page = [[_cell(text) for text in row] for row in rows[offset : offset + PAGE]]
            shown = {"result_id": str(result.pk), "row_count": len(rows), "columns": names}
            output = to_json(shown | {"rows": page, "offset": offset})
            self.add_call("run_sql", {"sql": self.sql}, output)


def scenarios(part: str) -> list[Scenario]:
    path = Path(__file__).with_name(f"{part}.txt")
    return [_scenario(block) for block in path.read_text("utf-8").strip().split("\n\n")]


def right_answer(labelled: str) -> str:
    return FIGURE.sub(r"\1", labelled)


def altered_answers(labelled: str) -> Iterator[tuple[str, int]]:
    """The answer with one figure made wrong, for each figure; and where that figure starts."""
    chance = random.Random(labelled)
    for match in FIGURE.finditer(labelled):
        before, after = right_answer(labelled[: match.start()]), labelled[match.end() :]
        yield before + (match[2] or _altered(match[1], chance)) + right_answer(after), len(before)


def _altered(written: str, chance: random.Random) -> str:
    """Two digits swapped, one digit changed, a tenfold slip, or an invention of a like size."""
    right = Decimal(written.replace(",", ""))
    places = -int(right.as_tuple().exponent)
    while True:
        digits = list(str(int(right.scaleb(places))))
        at = chance.randrange(len(digits))
        match chance.choice(["swap", "digit", "tenfold", "invention"]):
            case "swap":
                digits[at : at + 2] = digits[at : at + 2][::-1]
            case "digit":
                digits[at] = chance.choice("0123456789")
            case "tenfold":
                digits.append("0")
            case _:
                digits = list(str(round(int("".join(digits)) * chance.uniform(0.6, 1.5))))
        wrong = Decimal("".join(digits)).scaleb(-places)
        # One unit off in the last place may be the same value, rounded the other way.
        if wrong and abs(wrong - right).scaleb(places) > 1:
            return f"{wrong:{',' * (',' in written)}.{places}f}"


def _scenario(block: str) -> Scenario:
    question, *lines = block.split("\n")
    scenario = Scenario(question.removeprefix("? "))
    for line in lines:
        kind, rest = line.split(" ", 1)
        if kind == ">":
            scenario.answers.append(rest.replace(r"\n", "\n"))
        elif kind == "$":
            scenario.sql = rest
        elif kind.startswith("="):
            scenario.add_result(kind[1:], rest)
        else:
            call, output = rest.split(" → ")
            tool, arguments = call.split(" ", 1)
            scenario.add_call(tool, json.loads(arguments), output, "mei" * (kind == "!"))
    return scenario


def _padded(rows: list[list[str]], mode: str, chance: random.Random) -> list[list[str]]:
    def like(column: tuple[str, ...], number: int) -> str:
        if not all(map(NUMBER.fullmatch, column)):
            return f"{column[0][:2]}-{number:04}x"
        values = [float(text) for text in column]
        low, high = (
            (min(values) * 0.3, min(values)) if mode == "top" else (min(values), max(values))
        )
        return f"{chance.uniform(low, high):.{len(column[0].partition('.')[2])}f}"

    columns = list(zip(*rows, strict=True))
    rows = rows + [[like(column, n) for column in columns] for n in range(len(rows), LARGE)]
    return chance.sample(rows, LARGE) if mode == "read" else rows


def _cell(text: str) -> Any:
    """As a result holds it: integers as numbers, decimals as text."""
    number = NUMBER.fullmatch(text)
    return int(text) if number and not number[1] else text or None

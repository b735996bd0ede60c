"""Reading a formula into a tree. docs/figures.md describes the language."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import pairwise

from tools.common.errors import ToolError

MAX_LENGTH = 1_000
MAX_DEPTH = 30
MAX_OPERANDS = 120

QUOTED = r""""[^"]*"|“[^”]*”|'[^']*'|`[^`]*`"""
TEXT = rf"{QUOTED}|\[[A-Z]+_[a-z]+\]|\d{{4}}-\d\d(?:-\d\d)?(?![\d.])"
COMPARISON = r"[=!<>]=|<>|[=<>≤≥≠]|in\b"
# From the loosest binding to the tightest.
LEVELS = [r"or\b|\|\|?", r"and\b|&&?", COMPARISON, r"[-+−]", r"\*(?!\*)|[/×÷]"]
SPELLINGS = {"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "&": "and", "&&": "and"}
SPELLINGS |= {"|": "or", "||": "or", "−": "-", "×": "*", "÷": "/"}
# Between square brackets, anything else is a label: 31-60 days, 满99减10, <7 days.
EXPRESSION = re.compile(
    r" *(?:today\b|[a-z]*\(\w+ *$|.*?\b[rt]\d+[.\[)]|[^\W\d]\w* *(?:[=!]=|[=<>]))"
)
LABEL = re.compile(rf" *(?:({QUOTED})|((?:[^,\[\]]|\[[^\]]*\])+?)) *(?=[,\]])")


class Unusable(ToolError):
    """The formula has no value. The detail says what to write instead."""

    def __init__(self, detail: str, code: str = "invalid_expression") -> None:
        super().__init__(code, detail)


@dataclass(frozen=True)
class Name:
    word: str


@dataclass(frozen=True)
class Field:
    of: "Node"
    name: str


@dataclass(frozen=True)
class Pick:
    of: "Node"
    keys: tuple["Node", ...]  # labels and conditions


@dataclass(frozen=True)
class Call:
    name: str  # of a function or an operator
    arguments: tuple["Node", ...]


Node = Decimal | str | Name | Field | Pick | Call


def parse(formula: str) -> Node:
    if len(formula) > MAX_LENGTH:
        raise Unusable(f"A formula has at most {MAX_LENGTH} characters.")
    parser = _Parser(unicodedata.normalize("NFKC", formula).strip("= "))
    tree = parser.expression(0)
    parser.expect(r"\Z", "an operator")
    return tree


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.operands = text, 0, 0

    def take(self, pattern: str) -> re.Match[str] | None:
        if match := _token(pattern).match(self.text, self.at):
            self.at = match.end()
        return match

    def expect(self, pattern: str, what: str) -> str:
        if match := self.take(pattern):
            return match[1]
        raise Unusable(f"Expected {what} after “{self.text[: self.at][-20:]}”.")

    def expression(self, depth: int, level: int = 0) -> Node:
        if level == len(LEVELS):
            return self.signed(depth)
        operands, operators = [self.expression(depth, level + 1)], []
        while operator := self.take(LEVELS[level]):
            operators.append(SPELLINGS.get(operator[1], operator[1].lower()))
            operands.append(self.expression(depth, level + 1))
        if LEVELS[level] is COMPARISON and len(operators) > 1:  # a < b < c
            operands = [Call(*link) for link in zip(operators, pairwise(operands), strict=True)]
            operators = ["and"] * (len(operands) - 1)
        tree, *rest = operands
        for name, operand in zip(operators, rest, strict=True):
            tree = Call(name, (tree, operand))
        return tree

    def signed(self, depth: int) -> Node:
        self.operands += 1
        if depth > MAX_DEPTH or self.operands > MAX_OPERANDS:
            raise Unusable("The formula is too deep or has too many parts. Use a query.")
        if sign := self.take("[-−+]"):
            operand = self.signed(depth + 1)
            return operand if sign[1] == "+" else Call("negative", (operand,))
        if self.take(r"not\b"):
            return Call("not", (self.expression(depth + 1, LEVELS.index(COMPARISON)),))
        node = self.atom(depth + 1)
        while (part := self.take(r"[.\[]")) and (depth := depth + 1) <= MAX_DEPTH:
            if part[1] == "[":
                node = Pick(node, self.keys(depth))
            else:
                node = Field(node, _unquoted(self.expect(rf"{QUOTED}|\w+", "a column")))
        return Call("**", (node, self.signed(depth + 1))) if self.take(r"\*\*|\^") else node

    def atom(self, depth: int) -> Node:
        if text := self.take(TEXT):
            return _unquoted(text[1])
        if number := self.take(r"(\d{0,20}\.?\d{1,20}(?:e-?\d)?)( ?%)?"):
            return Decimal(number[2]) / (100 if number[3] else 1)
        if self.take(r"[(\[]"):
            items = self.arguments(depth)
            return items[0] if len(items) == 1 else Call("list", items)
        word = self.expect(r"[^\W\d]\w*", "a number or a name such as r1")
        return Call(word.lower(), self.arguments(depth)) if self.take(r"\(") else Name(word)

    def arguments(self, depth: int) -> tuple[Node, ...]:
        items = [self.expression(depth)]
        while self.expect(r"[,)\]]", "a closing bracket") == ",":
            items.append(self.expression(depth))
        return tuple(items)

    def keys(self, depth: int) -> tuple[Node, ...]:
        keys: list[Node] = []
        while not keys or self.expect(r"[,\]]", "]") == ",":
            label = LABEL.match(self.text, self.at)
            if label and (label[1] or not EXPRESSION.match(label[2])):
                keys.append(_unquoted(label[1] or label[2]))
                self.at = label.end()
            else:
                keys.append(self.expression(depth))
        return tuple(keys)


@cache
def _token(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\s*({pattern})", re.IGNORECASE)


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(QUOTED, text) else text

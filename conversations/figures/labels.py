"""Finding the rows that a sentence calls by name, and the numbers that are parts of names."""

import re
from collections import defaultdict
from collections.abc import Iterable

from conversations.figures.evidence import fold
from conversations.figures.facts import Row, Table
from conversations.figures.quantities import Quantity

COMMONEST_LABEL = 35  # rows; "paid" on every row picks out none
TOKEN = re.compile(r"\d+|[a-z]+|[一-鿿]")
OPENING = re.compile(r"[a-z]{4,}|[一-鿿]{2}|\d+-\d+")
INSIDE_A_WORD = re.compile(r"(?<=[a-z0-9])[a-z0-9]")


class Labels:
    """Indexed, so that a sentence costs no more against a thousand rows than against ten."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by first character
        self._containing: dict[str, set[str]] = defaultdict(set)  # by token
        for table in tables:
            self._add(table)

    def _add(self, table: Table) -> None:
        short = _short_names(table) if 1 < len(table.rows) <= COMMONEST_LABEL else {}
        for row in table.rows.values():
            for label in dict.fromkeys(row.labels + row.dates + short.get(row, [])):
                if len(label) > 3 * label.isdigit():  # a short id looks like any count
                    self._rows[label].append(row)
                    self._lengths[label[0]].add(len(label))
            for label in row.labels:
                for token in TOKEN.findall(label):
                    self._containing[token].add(label.replace(" ", ""))

    def rows_in(self, sentence: str) -> dict[Table, list[Row]]:
        """`sentence` is folded."""
        named: dict[Table, list[Row]] = defaultdict(list)
        spans = ((at, at + n) for at, c in enumerate(sentence) for n in self._lengths.get(c, ()))
        for start, end in spans:
            places = self._rows.get(sentence[start:end], [])
            if 0 < len(places) <= COMMONEST_LABEL and _stands_alone(sentence, start, end):
                for row in places:
                    named[row.table].append(row)
        return {table: list(dict.fromkeys(rows)) for table, rows in named.items()}

    def include(self, quantity: Quantity) -> bool:
        """Whether it is a long id, or stands as it does in a name: "iPhone 17", "Five Guys"."""
        own, before, after = (
            fold(text).replace(" ", "") for text in (quantity.text, quantity.before, quantity.after)
        )
        token = max(TOKEN.findall(fold(quantity.text)), key=len, default="")
        for label in self._containing.get(token, ()):
            if label == own and len(own) > 3:
                return True
            for found in re.finditer(rf"(?<![\d.]){re.escape(own)}(?!\d)", label):
                left, right = label[: found.start()][-3:], label[found.end() :][:3]
                if (left or right) and before.endswith(left) and after.startswith(right):
                    return True
        return False


def _short_names(table: Table) -> dict[Row, list[str]]:
    """How each label opens, where no other holds that: "Hilltop" for "Hilltop Clinic"."""
    every = " ".join(label for row in table.rows.values() for label in row.labels)
    return {
        row: [m[0] for m in map(OPENING.match, row.labels) if m and every.count(m[0]) == 1]
        for row in table.rows.values()
    }


def _stands_alone(sentence: str, start: int, end: int) -> bool:
    is_plural = end - start > 2 and sentence.startswith("s", end)
    return not (
        INSIDE_A_WORD.match(sentence, start) or INSIDE_A_WORD.match(sentence, end + is_plural)
    )

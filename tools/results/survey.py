"""One quick reading of all a result's rows, which spares the slow search for totals in most."""

from collections.abc import Callable, Iterable, Sequence
from math import isclose

from tools.results.adding_up import ROUNDING, Row, says_total
from tools.results.models import Column

Chunks = Iterable[Sequence[Row]]


class Survey:
    def __init__(self, columns: Sequence[Column], chunks: Chunks) -> None:
        self.words: set[str] = set()  # the labels that a total may have
        self.gapped: set[int] = set()  # the columns with an empty cell
        self.sums = {at: 0.0 for at, column in enumerate(columns) if column.numeric}
        self.spans: dict[int, tuple[float, float]] = {}
        for chunk in chunks:
            for at, cells in enumerate(zip(*chunk, strict=True)):
                if None in cells or "" in cells:
                    self.gapped.add(at)
                if at in self.sums:
                    self._add(at, cells)
                else:
                    self.words.update(filter(says_total, {c for c in cells if type(c) is str}))

    def _add(self, at: int, cells: Row) -> None:
        try:
            numbers = list(map(float, filter(None, cells)))
        except ValueError:  # a secret's
            return
        self.sums[at] += sum(numbers)
        if numbers := [*numbers, *self.spans.get(at, ())]:
            self.spans[at] = min(numbers), max(numbers)

    def has_a_half(self, columns: Iterable[int], chunks: Callable[[], Chunks]) -> bool:
        """Whether some cell is about half of its column's sum, as the sum of the others is."""
        for at in filter(self.spans.__contains__, columns):
            half, (least, most) = self.sums[at] / 2, self.spans[at]
            if _is_near(min(max(half, least), most), half):
                cells = (row[at] for chunk in chunks() for row in chunk)
                if any(_is_near(float(cell), half) for cell in cells if cell):
                    return True
        return False


def _is_near(number: float, other: float) -> bool:
    return isclose(number, other, rel_tol=2 * ROUNDING)

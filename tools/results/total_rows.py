"""The rows of a result that are totals of its other rows, which a sum would count twice.

A row that adds up is one if no record could look like it. One with less may be doubtful, and nobody
guesses about that.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, filterfalse, islice
from typing import Any, NamedTuple

from tools.results import adding_up, cells, display
from tools.results.adding_up import PLAIN_LABEL, ROUNDING, TELLING, Candidate, Sums, says_total
from tools.results.models import CODE, HAS_NO_TOTALS, Result
from tools.results.store import Row, iter_chunks, iter_rows
from tools.results.survey import Survey

# In a result's `query`: the rows that a sheet's reader suspects, or none but the wish to look.
SUSPECTED = "suspected_totals"
HELD_ROWS = 20_000  # a larger result is read again for each question
MOST_BLANKS = 3  # a total, beside a group that has no label
MOST_CANDIDATES = 100_000  # with more, all are doubtful

ROLLS_UP = re.compile(r"(?i)\b(?:(?:rollup|cube|grouping(?:\s+sets)?)\s*\(|with\s+rollup\b)")
UNION = re.compile(r"(?i)\bunion\b")
QUOTED = re.compile("'[^']*'")
# The word that such a query puts in place of a total's null.
STAND_IN = re.compile(
    r"(?i)(?:(?:coalesce|ifnull) ?\((?:[^()']|\([^()]*\))*,|grouping ?\([^()]*\)[^']{0,20})"
    r"\s*'([^']+)'"
)

Cell = tuple[int, str]  # a column, and a value in it


class Total(NamedTuple):
    marks: dict[int, Any]  # by column, the cells that set it apart; a label comes first
    is_sure: bool
    is_grand: bool = False


def find(result: Result, rows: Sequence[Row] | None = None) -> dict[int, Total]:
    """By row. `rows` spares reading them again."""
    if result.row_count < 2:
        return {}
    if rows is None and result.row_count <= HELD_ROWS:
        rows = list(iter_rows(result))
    search = _Search(result, rows)
    may_have_others = search.stacks or search.is_suspected or "source" in result.query
    if search.is_vouched_for and not may_have_others:
        return {}
    return dict(search.totals())


class _Search:
    def __init__(self, result: Result, held: Sequence[Row] | None) -> None:
        self.result = result
        self.chunks = lambda: [held] if held else iter_chunks(result)
        self.survey = survey = Survey(result.columns, self.chunks())
        sql = result.query.get("sql", "")
        code = QUOTED.sub("", sql)
        self.rolls_up = bool(ROLLS_UP.search(code))
        self.stacks = self.rolls_up or bool(UNION.search(code))
        self.is_suspected = SUSPECTED in result.query
        self.is_vouched_for = HAS_NO_TOTALS in result.query
        self.is_doubt_inherited = self.is_vouched_for or (self.is_suspected and bool(sql))
        self.suspects = {*result.query.get(SUSPECTED, ())}
        self.stand_ins = set(STAND_IN.findall(sql)) if self.rolls_up else set()
        written = {text[1:-1] for text in QUOTED.findall(sql)} if self.stacks else ()
        self.own_words = {*filter(says_total, written), *self.stand_ins}
        numeric = [at for at, column in enumerate(result.columns) if column.numeric]
        # Numbers that a query groups by, such as years, come first and are null in its totals.
        filled = (at for at in numeric if at not in survey.gapped)
        first = next(filled, 0) if self.stacks else 0
        numbers = [at for at in numeric if at >= first]
        self.labels = [at for at in range(len(result.columns)) if at not in numbers]
        # Ids add up by chance.
        amounts = [at for at in numbers if display.sense_of(result.columns[at]) != CODE]
        summed = [at for at in amounts if not adding_up.counts_rows(row[at] for row in self.rows())]
        self.naming = [at for at in range(len(result.columns)) if at not in (summed or amounts)]
        self.amounts, self.trusts_sums = summed or amounts or numbers, bool(amounts)

    def rows(self) -> Iterable[Row]:
        return chain.from_iterable(self.chunks())

    def _has_a_large_blank(self) -> bool:
        """A row with no label that outweighs the labelled ones, as a view's grand total does."""
        if not (self.trusts_sums and self.survey.gapped.issuperset(self.labels)):
            return False
        blank = list(islice(filter(self._is_blank, self.rows()), MOST_BLANKS + 1))
        if not 0 < len(blank) <= MOST_BLANKS:
            return False
        sums = Sums()
        for row in filterfalse(self._blanks, self.rows()):
            sums.add(self._amounts(row))
        pairs = (
            pair for row in blank for pair in zip(self._amounts(row), sums.totals, strict=False)
        )
        return any(own and abs(own) >= abs(total) * (1 - ROUNDING) for own, total in pairs)

    def totals(self) -> Iterator[tuple[int, Total]]:
        for at, row in enumerate(self.rows() if self.suspects else ()):
            if at in self.suspects:
                yield at, self._suspect(row)
        may_be_marked = self.survey.words or self.stacks or self.is_suspected
        candidates = self._candidates(self._marks) if may_be_marked else {}
        if not candidates:
            yield from self._unlabelled()
        elif len(candidates) < self.result.row_count:
            yield from self._judged(candidates)

    def _suspect(self, row: Row) -> Total:
        texts = [at for at, c in enumerate(self.result.columns) if c.type == "text" and row[at]]
        marks = [at for at in texts if says_total(row[at])] or texts[:1]
        blanks = [at for at, cell in enumerate(row) if cell is None]
        return Total({at: row[at] for at in marks or blanks}, is_sure=False)

    def _candidates(self, marks_of: Callable[[Row], tuple[int, ...]]) -> dict[int, Candidate]:
        numbered = enumerate(self.rows())
        marked = ((at, Candidate(row, marks)) for at, row in numbered if (marks := marks_of(row)))
        return dict(islice(marked, MOST_CANDIDATES))

    def _marks(self, row: Row) -> tuple[int, ...]:
        texts = (at for at in self.labels if isinstance(row[at], str))
        named = [at for at in texts if row[at] in self.survey.words or row[at] in self.stand_ins]
        if named or self.rolls_up or ((self.stacks or self.is_suspected) and self._is_blank(row)):
            return (*named, *self._blanks(row))
        return ()

    def _blanks(self, row: Sequence[Any]) -> tuple[int, ...]:
        return tuple(at for at in self.labels if row[at] in (None, ""))

    def _is_blank(self, row: Row) -> bool:
        return bool(self.labels) and all(row[at] in (None, "") for at in self.labels)

    def _amounts(self, row: Sequence[Any]) -> list[Decimal | None]:
        return [cells.as_number(row[at]) for at in self.amounts]

    def _prove(self, candidates: dict[int, Candidate]) -> dict[int, adding_up.Proof]:
        if len(candidates) == MOST_CANDIDATES:
            return {}
        rows, labels = self.rows(), self.labels
        return adding_up.prove(
            rows, candidates, labels, self._amounts, expects_totals=self.rolls_up
        )

    def _judged(self, candidates: dict[int, Candidate]) -> Iterator[tuple[int, Total]]:
        proofs = self._prove(candidates)
        filled, seen = self._of_records(candidates) if proofs else (set(), set())
        for at, each in candidates.items():
            if proof := proofs.get(at):
                lacks_cells = not (filled.isdisjoint(self._blanks(each.row)) or proof.may_be_chance)
                is_in_doubt = self.is_doubt_inherited or at in self.suspects or proof.is_slight
                stands_out = lacks_cells or (not is_in_doubt and self._is_no_name(each, seen))
                yield at, Total(each.cells, self._is_sure(each.label, stands_out), proof.is_grand)
            elif self._is_doubtful(at, each.label) or len(candidates) == MOST_CANDIDATES:
                yield at, Total(each.cells, is_sure=False)

    def _of_records(self, candidates: dict[int, Candidate]) -> tuple[set[int], set[Cell]]:
        """The labels that every other row has, and the candidates' cells that one of them has."""
        sought = {(at, str(each.row[at])) for each in candidates.values() for at in self.naming}
        filled, seen = set(self.labels), set[Cell]()
        for place, row in enumerate(self.rows()):
            if place not in candidates and not self._marks(row):
                filled.difference_update(self._blanks(row))
                seen |= sought.intersection((at, str(row[at])) for at in self.naming)
        return filled, seen

    def _is_no_name(self, each: Candidate, seen: set[Cell]) -> bool:
        """Grand Total may name a record too, which has an id, a day or a city of its own."""
        others = (at for at in self.naming if at not in each.marks and each.row[at] is not None)
        has_own = any((at, str(each.row[at])) not in seen for at in others)
        return adding_up.is_only_a_totals_word(each.label) and not has_own

    def _is_sure(self, label: str, stands_out: bool) -> bool:
        """Of a row that adds up. So can the vendor Total or the product Colgate Total."""
        if not label:
            return self.rolls_up
        is_written = any(word in label for word in self.own_words)
        return (is_written or stands_out) and (self.rolls_up or self.trusts_sums)

    def _is_doubtful(self, at: int, label: str) -> bool:
        """Means and distinct counts do not add up to their total, and nor do the top ten rows."""
        if self.rolls_up or not label:
            return self.rolls_up
        is_outer = self.is_suspected or at in (0, self.result.row_count - 1)
        return self.stacks or (is_outer and bool(PLAIN_LABEL.fullmatch(label)))

    def _unlabelled(self) -> Iterator[tuple[int, Total]]:
        """As a view gives them: with a ROLLUP's blanks, or as one sum under any label."""
        if self._has_a_large_blank():
            blank = self._candidates(self._blanks)
            proofs = self._prove(blank)
            if (digits := max((p.digits for p in proofs.values() if p.is_grand), default=0)) > 1:
                for at, proof in proofs.items():
                    yield at, Total(blank[at].cells, digits >= TELLING, proof.is_grand)
                return
        if self.stacks or (self.labels and self.trusts_sums):
            for at, row in self._sum_of_all_others(1 if self.stacks else TELLING):
                named = {label: row[label] for label in self.labels[:1]}
                yield at, Total(named, is_sure=self.rolls_up, is_grand=True)

    def _sum_of_all_others(self, digits: int) -> list[tuple[int, Row]]:
        """Every result is asked this, so floats first tell whether any row comes close."""
        if self.result.row_count < 3 or not self.survey.has_a_half(self.amounts, self.chunks):
            return []
        sums = Sums()
        for row in self.rows():
            sums.add(self._amounts(row))
        sums.totals = [total / 2 for total in sums.totals]
        numbered = enumerate(self.rows())
        found = [(at, r) for at, r in numbered if sums.digits_shared(self._amounts(r)) >= digits]
        return found if len(found) == 1 else []

"""Rows, a page at a time: a result's, and those behind a figure."""

from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from conversations.models import Turn
from conversations.page.parts import Json, number_in, part
from conversations.page.views import visible_execution
from tools.errors import Refusal
from tools.masking import vault
from tools.presenting import execution_for
from tools.results import cells, store
from tools.users import User
from tools.values import shorten

PAGE_ROWS = 10
CELL_LENGTH = 500


@dataclass(frozen=True)
class Pager:
    offset: int
    total: int

    @classmethod
    def at(cls, row: int | None, total: int) -> "Pager":
        return cls(max(0, min(row or 0, total - 1)) // PAGE_ROWS * PAGE_ROWS, total)

    @property
    def end(self) -> int:
        return min(self.offset + PAGE_ROWS, self.total)

    @property
    def previous(self) -> int:
        return self.offset - PAGE_ROWS

    @property
    def is_needed(self) -> bool:
        return self.total > PAGE_ROWS


@part("chat/result.html")
def result(request: HttpRequest, user: User, result_id: UUID) -> Json:
    """`row` and `column` name a cell to highlight."""
    result = store.open_result(user, result_id)
    marked, offset = number_in(request, "row"), number_in(request, "offset")
    pager = Pager.at(marked if offset is None else offset, result.row_count)
    rows = islice(store.visible_rows(result, user, pager.offset), PAGE_ROWS)
    return {
        "result": result,
        "query": vault.reveal(result.query, owner_id=user.pk),
        "pager": pager,
        "rows": [
            [
                {
                    "text": None if value is None else shorten(cells.as_text(value), CELL_LENGTH),
                    "numeric": column.numeric,
                    "marked": at == marked and column.name == request.GET.get("column"),
                }
                for column, value in zip(result.columns, row, strict=True)
            ]
            for at, row in enumerate(rows, pager.offset)
        ],
    }


@part("chat/figure.html")
def figure(request: HttpRequest, user: User, turn_id: UUID, index: int) -> Json:
    figures = get_object_or_404(Turn, pk=turn_id, user=user).figures
    if index >= len(figures) or not figures[index]["source"]:
        raise Refusal("not_found", _("The answer has changed. Reload the page."), 404)
    execution = visible_execution(user, figures[index]["source"]["execution_id"])
    return {
        "figure": figures[index],
        "execution": execution_for(user, execution),
        "output": vault.reveal(execution.output, owner_id=user.pk),
    }

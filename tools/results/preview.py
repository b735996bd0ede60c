"""What the model reads of a result."""

from typing import Any

from tools.registry import Context
from tools.results.models import Result
from tools.results.store import labelled_rows

PREVIEW_ROWS = 20


def preview(context: Context, result: Result, offset: int = 0) -> dict[str, Any]:
    shown = {
        "result_id": str(result.pk),
        "row_count": result.row_count,
        "columns": [column.name for column in result.columns],
        "rows": labelled_rows(result, offset, PREVIEW_ROWS),
    }
    return shown | ({"offset": offset} if offset else {})

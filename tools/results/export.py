"""A result as a CSV or XLSX file."""

import csv
import io
from typing import BinaryIO

from tools.results.models import Result
from tools.results.store import visible_rows
from tools.users import User


def write_export(result: Result, format: str, file: BinaryIO, viewer: User | None) -> None:
    """With no viewer, as in a delivery, private values are blanked."""
    if format != "csv":
        raise NotImplementedError(format)
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    csv.writer(text).writerow(column.name for column in result.columns)
    csv.writer(text).writerows(visible_rows(result, viewer))
    text.detach()

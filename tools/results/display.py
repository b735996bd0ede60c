"""A stored cell as people read it, on the page and in deliveries. Exports keep every digit."""

from decimal import Decimal
from typing import Any

from tools.results import cells
from tools.results.models import Column

# Nobody types this many digits and decimals: such a number comes from a division, as averages do.
QUOTIENT_DIGITS = 12
QUOTIENT_DECIMALS = 9
SHOWN_DECIMALS = 4


def readable(column: Column, value: Any) -> str:
    if value is None:
        return ""
    # A float holds no more; beyond that, 2328.6 ends in …0004.
    text = f"{value:.15g}" if isinstance(value, float) else cells.as_text(value)
    if column.numeric and (number := cells.as_number(text)) and _is_quotient(number):
        return f"{number:.{SHOWN_DECIMALS}{'f' if abs(number) >= 1 else 'g'}}"
    if column.type == "datetime":
        return text.replace("T", " ")[: len("2030-01-31 09:00:00")]
    return text


def _is_quotient(number: Decimal) -> bool:
    _sign, digits, exponent = number.as_tuple()
    return len(digits) >= QUOTIENT_DIGITS and -int(exponent) >= QUOTIENT_DECIMALS

"""Numbers that state nothing about the data, as only the session can tell."""

import re
from datetime import date, timedelta
from decimal import Decimal

from conversations.figures import labels, wording
from conversations.figures.quantities import Quantity
from conversations.figures.shown import Shown
from conversations.formulas import columns, tables


def is_premise(quantity: Quantity, shown: Shown) -> bool:
    if _is_of_the_calendar(quantity, shown.evidence.scope.now.date()):
        return True
    if is_an_id(quantity, shown) or _ends_a_queried_period(quantity, shown):
        return True
    if _is_in_a_list_of_rows(quantity) and quantity.text in shown.noted_rows:
        return True
    return _is_a_limit(quantity, shown) or labels.is_part_of(quantity, shown.names)


def is_aside(quantity: Quantity, shown: Shown, in_formulas: set[Decimal]) -> bool:
    """For a text that cites its statistics, in which these would have had a citation too."""
    is_article = quantity.text.lower() in ("1", "one") and not quantity.heading
    is_label = quantity.heading and "|" not in quantity.lead.lstrip(" |") and quantity.value < 100
    is_top = quantity.value <= 50 and wording.TOP_BEFORE.search(quantity.before)
    if (is_article or is_label or is_top) and not quantity.is_measure:
        return True
    if is_an_id(quantity, shown, cites=True):
        return True
    is_limit = quantity.bound or quantity.in_range
    forms = as_written_in_formulas(quantity) - {0, 1, 100}
    is_used = bool(forms & (in_formulas | shown.parameters))
    if quantity.readings[0].percent or wording.RECORDS.match(quantity.after):
        is_rate = any(number % 1 for number in forms & in_formulas)
        return is_rate or bool(is_limit and is_used)
    if is_used or quantity.is_measure or not quantity.text.isalnum():
        return bool(forms & in_formulas) or (is_used and quantity.readings[0].step >= 1)
    if len(quantity.text) > 3 and quantity.text.isdecimal():  # an id: an amount would have commas
        return _is_a_cell(quantity, shown)
    return _is_prose(quantity, shown)


def _is_in_a_list_of_rows(quantity: Quantity) -> bool:
    goes_on = wording.LIST_GOES_ON.match(quantity.after)
    return bool(goes_on and wording.ROWS_BEFORE.search(quantity.lead))


def _is_a_cell(quantity: Quantity, shown: Shown) -> bool:
    cells = (table.cells(at) for table in shown.tables for at in range(len(table.columns)))
    number = Decimal(quantity.text) if quantity.text.isdecimal() else tables.exact(quantity.value)
    return any(number in each for each in cells)


def is_an_id(quantity: Quantity, shown: Shown, *, cites: bool = False) -> bool:
    """As in 客户 38、413, if one column of ids holds them all. One alone could be a count that
    equals an id, so in a text that cites nothing it must follow its column's own name."""
    before = quantity.text.isdecimal() and wording.IDS_BEFORE.search(quantity.lead)
    if not before or not (after := wording.IDS_AFTER.match(quantity.trail)):
        return False
    listed = set(re.findall(r"\d+", f"{before[1]}{quantity.text}{after[1]}"))
    words = quantity.lead[: before.start()]
    if len(listed) > 1 and (earlier := wording.KIND_EARLIER.search(words)):
        return any({earlier[1], *listed} <= cells for _name, cells in shown.ids)
    names = [name for name, cells in shown.ids if listed <= cells]
    is_named = any(_ends_with_its_kind(words, name) for name in names)
    if cites or len(listed) > 1:
        return is_named or bool(names and wording.KIND_BEFORE.search(words))
    return is_named and not (
        wording.AVERAGE.search(labels.BREAK.split(words)[-1])
        or wording.THINGS.match(quantity.after)
        or wording.COUNT_ENDS.search(f"{quantity.before}\0{quantity.after}")
    )


def _ends_with_its_kind(words: str, column: str) -> bool:
    """`customer_id` holds the ids of a "customer" or a 客户."""
    if not (named := wording.NAMED_FOR.search(column)):
        return False
    kind = named[1].lower()
    spellings = next((pair for pair in wording.KINDS.items() if kind in pair), (kind,))
    return bool(re.search(rf"(?<![a-z])(?:{'|'.join(spellings)})\Z", words.lower()))


def _ends_a_queried_period(quantity: Quantity, shown: Shown) -> bool:
    """The 25 of "2026-12-01 to 25". A query may stop before the next day."""
    first = wording.FIRST_DAY_BEFORE.search(quantity.before)
    if not (first and wording.NO_UNIT_AFTER.match(quantity.after)):
        return False
    try:
        last = date.fromisoformat(f"{first[1]}{quantity.text:0>2}")
        ends = {str(last), str(last + timedelta(days=1))}
    except (ValueError, OverflowError):
        return False
    start = first[1] + first[2]
    return start < str(last) and any(start in days and ends & days for days in shown.days)


def _is_prose(quantity: Quantity, shown: Shown) -> bool:
    """A cell that only names, as in "customer 70"; or it is "two very different stories"."""
    before, after = quantity.before, quantity.after
    if quantity.heading or wording.DURATION.match(after):
        return False
    if not (wording.COUNTS_AFTER.match(after) or wording.STATES_BEFORE.search(before)):
        return quantity.value <= 4 or _is_a_cell(quantity, shown)
    if quantity.value > 4 or not (counted := wording.NEXT_WORDS.match(after)):
        return False
    names = " ".join(column.name for table in shown.tables for column in table.columns)
    about = columns.stems(counted[0]) - columns.stems(wording.PERIODS)
    return not about & columns.stems(names)


def as_written_in_formulas(quantity: Quantity) -> set[Decimal]:
    """15% may be 15, 0.15, 0.85 or 1.15."""
    value = tables.exact(quantity.value)
    rates = {value / 100, 1 - value / 100, 1 + value / 100}
    return {value, *rates} if quantity.readings[0].percent else {value}


def _is_a_limit(quantity: Quantity, shown: Shown) -> bool:
    """A query's own parameter: "under 3 days"."""
    before, after = quantity.before, quantity.after
    is_limit = quantity.bound or wording.LIMIT_BEFORE.search(before) or wording.PERIOD.match(after)
    values = {tables.exact(quantity.value / scale) for scale in (1, 24, 100)}
    return bool(is_limit and values & shown.parameters)


def _is_of_the_calendar(quantity: Quantity, today: date) -> bool:
    """The length of a period, or how much of this one has passed: "only 4 days so far"."""
    sentence = f"{quantity.lead}\0{quantity.trail}"
    if not quantity.text.isalnum() or not wording.CALENDAR.search(sentence):
        return False
    days = wording.DAYS_AFTER.match(quantity.after) or wording.DAYS_BEFORE.search(quantity.before)
    passed = {today.isoweekday(), today.day, today.timetuple().tm_yday}
    lengths = {7, 28, 29, 30, 31, 90, 91, 92, 365, 366, 7 - today.isoweekday()}
    is_days = days and quantity.value in lengths | passed | {n - 1 for n in passed}
    return bool(is_days or wording.WHOLE_YEAR.match(quantity.text + quantity.after))

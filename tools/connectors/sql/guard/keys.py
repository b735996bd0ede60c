"""Keys: other forms of a column, by which it is compared. The column itself stays as it is."""

import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import Any

from tools.connectors.sql.guard.scopes import Key
from tools.masking.spans import digits_of, fold

NUMBER = re.compile(r"[+-]?\d{1,26}(\.\d{1,12})?", re.ASCII)
NO_NUMBER = str(1 - 2**63)  # equals no id, where NULL would make NOT IN reject every row
MOST_SPANS = 300  # more are taken as one
MYSQL_KEY_LENGTH = 190  # it indexes no more


def _number(cell: Any) -> str:
    text = fold(str(cell)).strip()
    if not NUMBER.fullmatch(text):
        return NO_NUMBER
    whole, _, fraction = text.partition(".")
    return f"{Decimal(text):f}" if fraction.strip("0") else str(int(whole))


def _text(cell: Any) -> str:
    """A whole number has no point, as in a column of codes."""
    text = str(cell)
    return text.partition(".")[0] if re.fullmatch(r"-?\d+\.0*", text) else text


def _with_digits(cell: Any) -> str | None:
    """A "-" or a 0 for a missing phone would match everybody whose phone is blank."""
    text = fold(_text(cell))
    return text if digits_of(text).strip("0") else None


AS_NUMBER = Key("integer", _number)
AS_TEXT = Key("text", str)
DIGITS = Key("text", _text)


def as_number(dialect: str) -> Key:
    """As AS_NUMBER, but in SQL."""
    return Key("text", str, number_or(dialect, NO_NUMBER, decimals="{1,12}"))


def number_or(dialect: str, otherwise: str, decimals: str) -> str:
    """SQL around text. A bare cast would fail on n/a, or take 731-A for 731."""
    if dialect == "sqlite":
        number = "CAST({0} AS NUMERIC)"
        test = f"{{0}} = {number}"  # for this, it converts only text that is a number throughout
    else:
        number, matches = "CAST({0} AS DECIMAL(38, 12))", "REGEXP" if dialect == "mysql" else "~"
        test = f"{{0}} {matches} '^ *[-+]?[0-9]{{1,26}}([.][0-9]{decimals})? *$'"
    template = f"CASE WHEN {test} THEN {number} WHEN {{0}} IS NOT NULL THEN {otherwise} END"
    return template.replace("{0}", "({0})")


def unpadded(dialect: str) -> Key:
    """For numbers too long to be read as such: their digits, with no zeros in front."""
    text = _as_text(dialect)
    rest = _unled(text, dialect)
    return _text_key(f"CASE WHEN {rest} = '' AND {text} <> '' THEN '0' ELSE {rest} END", dialect)


def spelled_otherwise(dialect: str) -> str:
    """SQL around text: whether it is a whole number, but not in its plain digits."""
    if dialect == "sqlite":
        whole = "CAST({0} AS INTEGER)"
        return f"({{0}} GLOB '0[0-9]*' OR {{0}} = {whole} AND {{0}} <> CAST({whole} AS TEXT))"
    matches = "REGEXP" if dialect == "mysql" else "~"
    return f"{{0}} {matches} '^(?!(0|-?[1-9][0-9]*)$) *[-+]?[0-9]+([.]0+)? *$'"


def spans_of(numbers: Iterable[str]) -> list[tuple[str, str]]:
    """Open ranges of text that hold all their spellings, whether or not a collation skips signs."""
    spans = []
    for digits in sorted({number.lstrip("0") for number in numbers} - {""}):
        before = digits[:-1] + (f"{int(digits[-1]) - 1}z" if digits[-1] != "0" else "")
        spans.append((before, f"{digits}1"))
    if len(spans) > MOST_SPANS:
        spans = [(min(spans)[0], max(after for _, after in spans))]
    return [("", "0"), ("0", "1"), *spans]  # the first two for a space, a sign or a zero in front


def as_written(dialect: str) -> Key:
    """For a type that the server would not compare with text, such as an enum."""
    return _text_key(_as_text(dialect), dialect)


def any_case(dialect: str) -> Key:
    lower = "lower_any" if dialect == "sqlite" else "lower"  # its own knows only ASCII
    return _text_key(f"{lower}(trim({_as_text(dialect)}))", dialect)


def unspaced(dialect: str) -> Key:
    key = _text_key(f"lower({_without(' -', dialect)})", dialect)
    return replace(key, convert=_with_digits)


def phone(dialect: str, numbers: Iterable[Any]) -> Key:
    """The digits without a country code: China's, America's, or one that `numbers` spell out."""
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

    texts = (fold(str(number)).lstrip(" (") for number in numbers)
    starts = {digits_of(text).lstrip("0")[:3] for text in texts if text.startswith(("+", "00"))}
    codes = {"1", "86"} | {start[:size] for start in starts for size in (1, 2, 3) if start}

    digits = _unled(_without(" -().+", dialect), dialect)
    # A Chinese mobile number starts with 1, which cannot be told from America's code.
    cases = [f"WHEN length({digits}) <= 10 THEN {digits}"]
    cases.append(f"WHEN {digits} LIKE '861{'_' * 10}' THEN substr({digits}, 4)")
    for size in (1, 2, 3):
        known = [
            c for c in sorted(codes) if len(c) == size and int(c) in COUNTRY_CODE_TO_REGION_CODE
        ]
        if listed := ", ".join(f"'{int(code)}'" for code in known):
            rest = _unled(f"substr({digits}, {size + 1})", dialect)
            cases.append(f"WHEN substr({digits}, 1, {size}) IN ({listed}) THEN {rest}")
    key = _text_key(f"CASE {' '.join(cases)} ELSE {digits} END", dialect)
    return replace(key, convert=_with_digits)


def _unled(value: str, dialect: str) -> str:
    return f"TRIM(LEADING '0' FROM {value})" if dialect == "mysql" else f"ltrim({value}, '0')"


def _as_text(dialect: str) -> str:
    return "CONVERT({0} USING utf8mb4)" if dialect == "mysql" else "CAST({0} AS text)"


def _without(marks: str, dialect: str) -> str:
    value = _as_text(dialect)
    for mark in marks:
        value = f"replace({value}, '{mark}', '')"
    return value


def _text_key(template: str, dialect: str) -> Key:
    if dialect == "mysql":
        template = f"LEFT({template}, {MYSQL_KEY_LENGTH}) COLLATE utf8mb4_bin"
    return Key("text", _text, template)

"""National ids, bank cards and accounts. Their check digits tell them from order numbers."""

import re

from stdnum import luhn
from stdnum.iso7064 import mod_11_2, mod_97_10

from tools.masking.spans import ALONE_AFTER, ALONE_BEFORE, ANNOUNCES, Spans, digits_of

ID, CARD = "ID", "CARD"

NUMBER = re.compile(
    rf"""(?=\d) {ALONE_BEFORE} (?:
        (?P<resident> [1-8]\d{{5}} [ -]? (?:19|20)\d\d [ ]? (?:0[1-9]|1[0-2]) [0-3]\d
                      [ -]? \d{{3}}[\dXx] )
        | (?<![0-9a-f]{{4}}-) (?P<social> (?!000|666|9)\d{{3}} - (?!00)\d\d - \d{{4}} ) (?!-\d)
        | (?<![0-9a-f]{{4}}-) (?P<card>
            [2-6]\d{{14,18}} | [2-6]\d{{3}} (?:[ -]\d{{4}}){{3}} (?:[ -]\d{{1,3}})?
            | 3\d{{3}} [ -] \d{{6}} [ -] \d{{5}} | 62\d{{4}} [ ] \d{{13}}
        )
    ) {ALONE_AFTER}""",
    re.ASCII | re.VERBOSE,
)
ISSUED_CARD = re.compile(
    r"""4\d{15}                                          # Visa
    | (?:5[1-5]\d|22[2-9]|2[3-6]\d|27[0-2]) \d{13}       # Mastercard
    | 3[47]\d{13} | 35[2-8]\d{13}                        # American Express, JCB
    | (?:6011|65\d\d|64[4-9]\d) \d{12} | 62\d{14,17}     # Discover, UnionPay
    """,
    re.VERBOSE,
)
IBAN = re.compile(r"[A-Z](?<!\w.)[A-Z]\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b", re.ASCII)
# After such a word the check digit does not matter: a mistyped id is still nearly the real one.
ANNOUNCED = re.compile(
    rf"(?:身份证|护照|\bpassport|\bssn){ANNOUNCES}(?P<ID>[A-Z]{{0,2}}\d{{7,18}}X?)\b"
    rf"|(?:银行卡|信用卡|银行账号|\bcard){ANNOUNCES}(?P<CARD>\d{{14,19}})\b",
    re.ASCII | re.IGNORECASE,
)


def find(text: str) -> Spans:
    position = 0
    while match := NUMBER.search(text, position):
        start, number = match.start(), match[0]
        position = start + 1
        if match["social"] or (match["resident"] and _is_resident_id(number)):
            position = match.end()
            yield start, position, ID
            continue
        for reading in (number, number[:19]):  # four groups may be followed by the expiry month
            if _is_card(digits_of(reading)):
                position = start + len(reading)
                yield start, position, CARD
                break


def find_accounts(text: str) -> Spans:
    for match in IBAN.finditer(text):
        for reading in (match[0], match[0].rpartition(" ")[0]):  # "… 3201 EUR"
            if _is_iban(reading.replace(" ", "")):
                yield match.start(), match.start() + len(reading), CARD
                break


def find_announced(text: str) -> Spans:
    for match in ANNOUNCED.finditer(text):
        kind = ID if match[ID] else CARD
        yield *match.span(kind), kind


# Check digits only. stdnum's cn.ric and iban also want a place or country that is in their lists,
# and a real number that the lists lack would go unmasked.


def _is_resident_id(number: str) -> bool:
    return mod_11_2.is_valid(digits_of(number[:-1]) + number[-1].upper())


def _is_card(digits: str) -> bool:
    return bool(ISSUED_CARD.fullmatch(digits)) and luhn.is_valid(digits)


def _is_iban(code: str) -> bool:
    return len(code) >= 15 and mod_97_10.is_valid(code[4:] + code[:4])

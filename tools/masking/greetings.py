"""Whom a letter greets, who signs it, and whom a form's line names.

Their place tells them, so no column has to hold them.
"""

import re

from tools.masking import words
from tools.masking.spans import Spans, fold

WORD = r"[A-Z\u00c0-\u00de](?:['’][A-Z])?[a-z\u00df-\u024f]{1,20}(?:-?[A-Z][a-z]{1,20})?"
NAME = rf"{WORD}(?: {WORD}){{0,2}}"
TITLE = r"(?:Mrs?|Ms|Miss|Mx|Dr|Prof)\.? "
CHINESE_NAME = rf"[{words.HAN}]{{1,4}}?"
CHINESE_TITLE = "(?:先生|女士|小姐|老师|经理|总)?"
# Each starts with the end of a line, which is quick to look for. Its last group is the name.
FORMS = re.compile(
    rf"\n[> ]{{0,8}}(?:(?:Dear|Hi|Hello|Hey),? (?P<title>{TITLE})?({NAME})(?=[,!:\r\n])"
    r"|(?:Thanks|Thank you|Many thanks|Cheers|Sincerely|Best|(?:\w{4} )?[Rr]egards)"
    rf"(?:, |[,!]?\s{{0,4}}\n[> ]{{0,8}})({NAME})(?=\.? ?\r?\n)"
    rf"|(?:尊敬的|亲爱的)({CHINESE_NAME}){CHINESE_TITLE}(?=[,!:\r\n]|[您你]好)"
    rf"|({CHINESE_NAME}){CHINESE_TITLE}[,: ]{{0,2}}[您你]好"
    r"|(?:(?:Customer|Contact|Recipient|Full|First|Last) [Nn]ame|Recipient|Consignee|Attn"
    r"|(?:客户|顾客|会员|员工)?姓名|(?:收件|收货|寄件|签收|联系)人(?:姓名)?) ?: {0,4}"
    rf"(?P<filled_in>{NAME}\b|[{words.HAN}]{{2,4}}?(?={CHINESE_TITLE}(?![{words.HAN}]))))"
)
NOBODY = {"Kitty", "Opsagent"}


def find(text: str, *, in_forms: bool = True) -> Spans:
    for match in FORMS.finditer(f"\n{text}\n"):
        if match["filled_in"] and not in_forms:
            continue
        start, end = match.span(match.lastindex or 0)
        if match["title"] or _is_somebody(text[start - 1 : end - 1]):
            yield start - 1, end - 1, "NAME"


def names_in(text: str) -> set[str]:
    """Those that it greets or is signed by."""
    return {text[start:end] for start, end, _kind in find(fold(text), in_forms=False)}


def _is_somebody(name: str) -> bool:
    """Unlike "Dear Customer", "Hi Acme Support" or 商家您好."""
    if words.IS_UNSPACED.match(name):
        return words.is_chinese_name(name)
    first, *others = words.split(name)
    starts = words.is_first_name(first) or not words.is_listed(first)
    goes_on = all(words.is_name(word) or not words.is_everyday(word) for word in others)
    return starts and goes_on and name not in NOBODY

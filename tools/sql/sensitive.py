"""Proposing which columns to mask, from their names and a sample of their values."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from tools.masking import patterns
from tools.sql.models import Private

PEOPLE = (
    r"(customer|cust|client|user|member|employee|staff|person|people|contact|buyer|receiver"
    r"|recipient|consignee|patient|student|driver|guest|payer|payee|holder|subscriber|lead)s?"
)
PEOPLE_ZH = "客户|用户|会员|员工|买家|顾客|联系人|收货人|收件人"
# Tried in order, against a name as lower-case words with spaces between them.
NAMES = {
    Private.SECRET: r"pass ?(word|wd|phrase|code)|\b(pwd|salt|secret|token|otp|cvv|cvc)\b"
    r"|(api|access|private|secret|session) ?key|credential|密码|密钥|口令|令牌",
    Private.EMAIL: r"e ?mail|\bmail$|邮箱|邮件地址",
    Private.PHONE: r"phone|mobile|\b(tel|cell|fax|msisdn|whatsapp)\b|手机|电话|传真|联系方式",
    Private.ID: r"\b(ssn|nric|sfz)\b|\bid ?(card|no|number)|(national|tax|citizen) ?(id|no|number)"
    r"|identity|passport|social security|licen[sc]e (no|number)|身份证|证件号|护照",
    Private.CARD: r"card ?(no|num)|(credit|debit|bank) ?card|bank ?account|\b(iban|pan)\b"
    r"|account (no|number)|卡号|银行卡|银行账",
    Private.ADDRESS: r"address|\b(addr|street|ip)\b|地址|住址",
    Private.NAME: rf"(first|last|middle|given|family|full|real|true|nick|sur|\b[fl]|{PEOPLE}) ?name"
    rf"|^(receiver|recipient|consignee)$|姓名|昵称|({PEOPLE_ZH})名|(联系|收货|收件)人$",
    Private.OTHER: r"birth ?(da(y|te))|of birth|\b(dob|open ?id|union ?id|wechat|weixin|qq)$"
    r"|生日|出生日期|微信号",
}
# A fact about a private value, such as email_verified or phone_type, is not the value.
ABOUT = re.compile(
    r"^(is|has)\b|\b(type|status|verified|confirmed|enabled|count|at|opt in|model|brand|sent)$"
    r"|(类型|状态|时间|型号|品牌)$"
)
KEY = re.compile(r"\b(id|no|number|sn|code|sku|key)$|(编号|单号)$")
HASH = re.compile(r"\$(2[abxy]|argon2\w+|[156y])\$|(pbkdf2_\w+|argon2|bcrypt\w*|scrypt)\$")
JSON_KEY = re.compile(r"""["'](\w+)["']\s*:""")
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\x00-\x7f]+")


def propose(table: str, name: str, type_: str, comment: str, sample: Sequence[Any]) -> str:
    """The kind of private value that the column seems to hold, or ""."""
    values = [value for value in sample if value not in (None, "")]
    if re.match(r"bool|bit\b|tinyint", type_, re.I):
        return ""
    words = _words(name)
    # address_id is a key to join on; national_id and phone_no are what they say.
    numbered = "int" in type_.lower() and words.endswith(" id")
    by_name = _by_name(words) or _by_name(_words(comment) if len(comment) <= 12 else "")
    if by_name and (not numbered or by_name == Private.ID):
        return by_name
    if words in ("name", "名字", "名称") and re.search(
        rf"{PEOPLE}( info)?$|{PEOPLE_ZH}", _words(table)
    ):
        return Private.NAME
    texts = [str(value) for value in values if isinstance(value, str | int | dict | list)]
    kinds = Counter(map(_by_value, texts))
    if KEY.search(words):  # a long order number can pass for a phone or a card
        del kinds[Private.PHONE], kinds[Private.CARD]
    del kinds[""]
    return kinds.most_common(1)[0][0] if kinds.total() * 5 > len(texts) else ""


def _words(name: str) -> str:
    return " ".join(WORD.findall(name)).lower()


def _by_name(words: str) -> str:
    if ABOUT.search(words):
        return ""
    return next((kind for kind, pattern in NAMES.items() if re.search(pattern, words)), "")


def _by_value(text: str) -> str:
    if HASH.match(text):
        return Private.SECRET
    if text.startswith(("{", "[")):
        kinds = {_by_name(_words(key)) for key in JSON_KEY.findall(text)} - {""}
        return Private.SECRET if Private.SECRET in kinds else Private.OTHER if kinds else ""
    # Prose that mentions a phone stays readable: the patterns mask just that part of it.
    if whole := re.fullmatch(r"\0(\w+)", patterns.replace(text.strip(), lambda k, _: f"\0{k}")):
        return whole[1] if whole[1] in Private.values else Private.OTHER
    return ""

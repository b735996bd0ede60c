"""Proposing which columns to mask, from their names and a sample of their values."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from tools.connectors.sql.models import Private
from tools.masking import fields, patterns

MIN_SHARE = 0.2  # of the sampled values
LABEL_LENGTH = 12  # a comment this short is a name for the column, as in 手机号
PEOPLE = (
    r"(customer|cust|client|user|member|employee|staff|person|people|contact|buyer|receiver"
    r"|recipient|consignee|patient|student|driver|guest|payer|payee|holder|subscriber|lead)s?"
)
PEOPLE_ZH = "客户|用户|会员|员工|买家|顾客|联系人|收货人|收件人"
OF_PEOPLE = rf"{PEOPLE}( info)?$|{PEOPLE_ZH}"
# Tables use terser names than services do, often run together, as in custemail. These are tried
# after `fields.kind_of`, against a name as lower-case words with spaces between them.
NAMES = {
    Private.SECRET: r"pass ?(word|wd|code)|\b(salt|otp)$|session key",
    Private.EMAIL: r"email|\bmail$",
    Private.PHONE: r"phone$|\bcell$|contact (no|number)$|联系方式",
    Private.ID: r"\b(nric|sfz)\b|(tax|citizen|identity|licen[sc]e) (id|no|number)|social security",
    Private.CARD: r"account (no|number)|卡号",
    Private.ADDRESS: r"address$|\bip$",
    Private.NAME: rf"(nick|\b[fl]|{PEOPLE}) ?name$|^(receiver|recipient)$|昵称|({PEOPLE_ZH})名",
    Private.OTHER: r"\b(open ?id|union ?id|wechat|weixin|qq)$|微信号",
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
    if re.match(r"bool|bit\b|tinyint", type_, re.I):
        return ""
    if kind := _by_name(name) or (_by_name(comment) if len(comment) <= LABEL_LENGTH else ""):
        return kind
    words = _words(name)
    if words in ("name", "名字", "名称") and re.search(OF_PEOPLE, _words(table)):
        return Private.NAME
    readable = str | int | Decimal | dict | list
    texts = [str(value) for value in sample if value and isinstance(value, readable)]
    kinds = Counter(map(_by_value, texts))
    if KEY.search(words):  # a long order number can pass for a phone or a card
        del kinds[Private.PHONE], kinds[Private.CARD]
    del kinds[""]
    return kinds.most_common(1)[0][0] if kinds.total() > MIN_SHARE * len(texts) else ""


def _words(name: str) -> str:
    return " ".join(WORD.findall(name)).lower()


def _by_name(name: str) -> str:
    if ABOUT.search(words := _words(name)):
        return ""
    kinds = (kind for kind, pattern in NAMES.items() if re.search(pattern, words))
    return fields.kind_of(name) or next(kinds, "")


def _by_value(text: str) -> str:
    if HASH.match(text):
        return Private.SECRET
    if text.startswith(("{", "[")):
        kinds = {_by_name(key) for key in JSON_KEY.findall(text[:5000])} - {""}
        return Private.SECRET if Private.SECRET in kinds else Private.OTHER if kinds else ""
    # Prose that mentions a phone stays readable: the patterns mask just that part of it.
    if whole := re.fullmatch(
        r"\0(\w+)", patterns.replace(text[:200].strip(), lambda k, _: f"\0{k}")
    ):
        return whole[1] if whole[1] in Private.values else Private.OTHER
    return ""

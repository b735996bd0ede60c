"""Numbers as people write them: digits, scales, Chinese numerals and English words."""

import re

SCALES = {
    "十": 1e1, "百": 1e2, "千": 1e3, "万": 1e4, "萬": 1e4, "十万": 1e5, "百万": 1e6, "千万": 1e7,
    "亿": 1e8, "億": 1e8, "万亿": 1e12, "dozen": 12, "hundred": 1e2, "thousand": 1e3,
    "million": 1e6, "billion": 1e9, "trillion": 1e12, "k": 1e3, "w": 1e4, "m": 1e6, "mn": 1e6,
    "b": 1e9, "bn": 1e9,
}  # fmt: skip
HAN_DIGITS = dict(zip("零一二三四五六七八九〇两", [*range(10), 0, 2], strict=True))
_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_ONES += " fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {word: n for n, word in enumerate(_ONES.split())}
WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
PARTS = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}

DIGITS = r"(?:\d{1,3}(?:[,\u00a0\u202f\u2009]\d{3}(?!\d))+|\d+)(?:\.\d+)?(?:[eE][+-]?\d\d?(?!\w))?"
_HAN_DIGIT = f"[{''.join(HAN_DIGITS)}]"
HAN = (
    rf"(?:{_HAN_DIGIT}|十)(?:{_HAN_DIGIT}|[十百千万亿]){{0,20}}"
    rf"(?:点{_HAN_DIGIT}{{1,6}}[万亿]{{0,2}})?"
)
MIXED = r"\d{1,4}(?:亿\d{1,4}万(?:\d{1,4})?|万\d{1,4}千?)(?![\d.,]\d|[\d万亿])"  # 41万2870
_WORD = "|".join(sorted(WORDS, key=len, reverse=True))
_BIG = "hundred|thousand|million|billion|dozen"
ENGLISH = (
    rf"\b(?:{_WORD}|(?:half )?a(?= (?:{_BIG})))"
    rf"(?:[ -](?:{_WORD}|{_BIG})|(?<=[dn]) and (?:{_WORD})(?<!one)){{0,12}}\b"
)


def read_digits(written: str) -> tuple[float, float]:
    """The value, and the unit of its last digit."""
    plain = re.sub(r"[,\s]", "", written).lower()
    mantissa, _, exponent = plain.partition("e")
    return float(plain), 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))


def read_han(written: str) -> tuple[float, float]:
    """As `read_digits`, for 二百三十八万, 三点五亿, 两千四 and 41万2870."""
    whole, _, rest = written.partition("点")
    if rest:
        decimals = "".join(str(HAN_DIGITS[c]) for c in rest if c in HAN_DIGITS)
        scale = SCALES.get(rest[len(decimals) :], 1)
        return (read_han(whole)[0] + float(f".{decimals}")) * scale, scale / 10 ** len(decimals)
    total = section = digit = 0.0
    unit = 1.0
    tokens = re.findall(r"\d+|.", whole)
    for token in tokens:
        if token not in SCALES:
            digit = HAN_DIGITS[token] if token in HAN_DIGITS else int(token)
            continue
        unit = SCALES[token]
        if unit < 1e4:
            section += (digit or 1) * unit
        elif total < unit:
            total, section = (total + section + digit) * unit, 0
        else:
            total, section = total + (section + digit) * unit, 0
        digit = 0
    if tokens[-1] in SCALES:
        return total + section, unit if unit >= 1e4 else 1
    step = unit / 10 if len(tokens[-1]) == 1 and tokens[-2:-1] != ["零"] and unit > 1 else 1
    return total + section + digit * step, step  # 两千四 is 2,400


def read_english(written: str) -> tuple[float, float]:
    total = section = 0.0
    step = 1.0
    for word in re.split("[ -]", written.lower()):
        step = 1
        if word in ("hundred", "dozen"):
            section = (section or 1) * SCALES[word]
        elif word in SCALES:
            total, section, step = total + (section or 1) * SCALES[word], 0, SCALES[word]
        else:
            section += 0.5 if word == "half" else WORDS.get(word, 0)
    return total + section, step

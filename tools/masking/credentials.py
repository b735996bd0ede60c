"""Keys, tokens and passwords."""

import re

from tools.masking.spans import Spans

SECRET = "SECRET"  # the one kind that is shown to nobody and passed to no tool

# Each form: words of which the text must hold one, in lower case, and then the expression.
# A group, if there is one, is the secret part.
FORMS = [
    (
        "sk- tvly- xox xapp- glpat-",
        # A long run with a digit tells a key from a SKU such as sk-blue-cotton-shirt-xl.
        r"\b(?:sk|tvly|xox[a-z]|xapp|glpat)-(?=[\w-]{0,60}?[A-Za-z0-9]{10})"
        r"(?=[a-z_-]{0,60}[A-Z\d])[\w-]{16,}",
    ),
    (
        "k_live_ k_test_ whsec_ ghp_ gho_ ghs_ ghu_ ghr_ github_pat_ hf_ npm_ shpat_ ops_",
        r"\b(?:[sr]k_live|[sr]k_test|whsec|gh[posur]|github_pat|hf|npm|shpat|ops)_"
        r"(?=\w{0,30}?[A-Za-z0-9]{20})\w+",
    ),
    (
        "akia asia ltai akid aiza",
        r"\b(?:A[KS]IA[A-Z\d]{16}|LTAI[A-Za-z\d]{12,20}|AKID[A-Za-z\d]{32}|AIza[\w-]{35})(?!\w)",
    ),
    ("eyj", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    ("-----begin", r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z)"),
    (
        "$2 $argon2 pbkdf2_",
        r"(?:\$2[aby]\$\d\d|\$argon2[id]{1,2}|\bpbkdf2_sha\d{1,3})\$[\w$./+=,]{20,}[\w=]",
    ),
    ("://", r"""://[^\s/:@"']*+:(?!\d+[?#,;]|\[SECRET)([^\s/"']+)@"""),
    (
        "hooks.slack. /hook/ /webhook",
        r"(?:hooks\.slack\.com/services/|/bot/v2/hook/|/api/webhooks/)([\w/-]{20,})",
    ),
    (
        "bearer basic token",
        r"\b(?:[Bb]earer|Token|Basic(?= [\w+/]{12,200}=)|(?<=ion: )Basic) "
        r"(?=[\w.~+/-]{0,40}[\d=])([\w.~+/-]{12,}=*)",
    ),
    ("key= sig= signature=", r"(?i)[?&](?:key|sig|(?:x-amz-)?signature)=([\w%+/=.-]{20,})"),
    (
        "key token secret 密钥 令牌",
        # A page token is a bookmark that the model must be able to pass back.
        r"(?i)(?:(?:api|access|secret|private|app)[ _-]?key|secret|密钥|令牌"
        r"|(?<!page)(?<!page_)(?<!next)(?<!next_)token)(?: is\b|[是为:=])[ :]{0,3}['\"]?"
        r"(?=[\w+/=.~-]{0,40}\d)(?=[\w+/=.~-]{0,40}[a-z])([\w+/=.~-]{12,})",
    ),
    (
        "pass pwd 密码 口令",
        # With a digit or a sign, which "password: required" and "password is null" lack.
        r"(?i)(?:password|passwd|passphrase|pwd|密码|口令)(?: is\b| ?[是为:=])[ :]{0,3}['\"]?"
        r"(?!\[|\d{4}-\d\d-)(?=[!#-&*+\--:<-Z^_a-z~]{0,40}[\d!@#$^])([!#-&*+\--:<-Z^_a-z~]{4,})",
    ),
]
HINTS = {hint: re.compile(form, re.ASCII) for hints, form in FORMS for hint in hints.split()}
ANY_HINT = re.compile("|".join(map(re.escape, HINTS)))


def find(text: str) -> Spans:
    if not ANY_HINT.search(lowered := text.lower()):
        return
    forms = {form for hint, form in HINTS.items() if hint in lowered}
    spans = [match.span(match.lastindex or 0) for form in forms for match in form.finditer(text)]
    covered = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > covered:
            yield max(start, covered), end, SECRET
            covered = end

"""Whether the words around a figure give it the sign that its value has."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from conversations.figures.quantities import Quantity
from conversations.figures.wording import MONTHS
from conversations.formulas import columns
from conversations.formulas.columns import any_of
from conversations.formulas.evaluation import Evaluation, Read, Scope
from conversations.formulas.syntax import Call, Field, Node, Pick
from conversations.formulas.tables import Table, fold
from conversations.formulas.working import Worked, is_unit

_RISE = (
    r"(?<!make )(?<!makes )(?<!made )(?<!making )(?<!adds )(?<!add )\bup\b|"
    r"\b(?:r[io]s(?:es?|en|ing)|gr[eo]w(?:s|n|ing)?|increas\w+|gain\w*|climb\w*|jump\w*|surg\w+|"
    r"more|higher|above|ahead)\b|"
    r"增(?!长?率|幅|速)|涨(?!跌)|升|[多高][了出约]|[多高] ?(?=[\0\d¥$])|[↑▲]"
)
_FALL = (
    r"\b(?:down|f[ae]ll(?:s|en|ing)?|drop\w*|decreas\w+|declin\w+|slip\w*|slid\w*|shr[aiu]nk\w*|"
    r"dip\w*|reduc\w+|los[ste]\w*|deficit|short\w*|minus|negative|less|fewer|lower|below|behind|"
    r"trail\w*)\b|负增长|(?<!增)减|(?<!涨)跌|[降亏负滑]|回落|缺口|"
    r"[少低][了出约于]|[少低] ?(?=[\0\d¥$])|[↓▼]"
)
# These can excuse a negative value, but are too vague to contradict a positive one.
LOSS = any_of(
    r"\b(?:back|cost\w*|cuts?|drag\w*|off|gaps?|under|shed|gave|sav\w+|erod\w+|eas\w+|miss\w*|"
    r"s[ai]nk\w*|plung\w+|slump\w*|tumbl\w+|contract\w+|narrow\w*|worse|"
    r"(?:small|weak|soft|slow|fast|quick|cheap|soon|earli|light|quiet)er)\b",
    r"(?<![至多不])少|[低缩掉损差拖省快短弱慢缺丢]|流失|落后|下[行探挫]|回[调撤]|抵消",
)
GAIN = any_of(r"profit|surplus|盈|利润|赚")
WORD = any_of(rf"(?P<fall>{_FALL})|{_RISE}")
WORD_AFTER = any_of(
    rf"[ *元单件天]*(?:points? |pp |个百分点|[a-z]+s )?的?下?(?:(?P<fall>{_FALL})|{_RISE})"
    r"(?! ?[\d¥$到至]| to )"  # in 比 77% 低 2 个点 the word belongs to the next number
)
# Of one thing over time, while "higher" may be said of either side.
MOVE = any_of(
    r"(?P<fall>\b(?:down|fell|dropped|declined|shrank)\b|下[降滑跌])",
    r"\b(?:(?<!make )(?<!makes )(?<!made )up|rose|grew)\b|上[升涨]",
)
EXTREMES = {
    "max": any_of(r"\A(?:the )?(?:highest|largest|biggest|most)\Z|最[高大多]\Z"),
    "min": any_of(r"\A(?:the )?(?:lowest|smallest|fewest|least)\Z|最[低小少]\Z"),
}
SIGN = re.compile(r"(?<![\w%)])(?:(?P<minus>[-−–－])|[+＋])[$€£¥￥]?\Z", re.ASCII)
# What may stand between a word and the number that it is about. "Fell to 3%" is no fall of 3%.
LINK = any_of(
    r"(?:.*\bby|[ *]*(?:of|another|a further|\w+ly|only|just|about|around|nearly|over|almost)|"
    r"[长加少低幅度了达为约近超过出仅卖损 *:：(（¥$])*[ *¥$]*\0"
)
CLAUSE_END = re.compile(r"[，。；|\n]|[,.;] ")
MONTH_NAMES = [month[:3].lower() for month in MONTHS.split()]
_MONTH = "|".join(MONTH_NAMES)
PERIOD = any_of(rf"(?<!\d)20\d\d(?:-[\d-]+| ?q\d)?(?!\d)|[上下]半年|\b(?:[qh]\d|{_MONTH})\b")
DAY = re.compile(r"(?:'(\d{4}-\d\d-\d\d)'|(?<![:\w]):([a-z_]+))( *[-+] *\d{1,4}\b)?")
THAN = r"(?:than|above|below|behind|vs\.?|[比较于]) ?(?:[oi]n |at |for )?(?:the |最.的 ?)?"
# Words in the names of columns, rows and results, from the latest period back.
AGES = [
    any_of(r"this|current|\bcur\b|today|\bnow\b|[本今]"),
    any_of(r"last|yesterday|(?<!上)上[周月]|昨"),
    any_of(r"prev|prior|before|earlier|上上|前|去年|上期"),
]


def stated(quantity: Quantity) -> int:
    """-1 for a minus or a word of fall or loss in its clause, 1 for their opposites, or 0."""
    if sign := SIGN.search(quantity.before):
        return -1 if sign["minus"] else 1
    clause = f"{CLAUSE_END.split(quantity.lead)[-1]}\0"
    words = list(WORD.finditer(clause))
    is_next_to_it = bool(words) and len(clause) - words[-1].end() < 6
    if (after := WORD_AFTER.match(quantity.after)) and not is_next_to_it:
        return _sign(after)
    if words and LINK.fullmatch(clause, words[-1].end()):
        return _sign(words[-1])
    return sum({_sign(word) for word in WORD.finditer(quantity.heading)})


def agrees(quantity: Quantity, value: Decimal, change: int = 0) -> bool:
    """`change` is -1 or 1 where the value is known to be that of a fall or a rise."""
    signed = SIGN.search(quantity.before)
    if value >= 0 and not (change or signed):
        return True
    said = stated(quantity)
    if signed and value and not change:
        return said * value > 0
    if change and not said and value < 0:  # "App fell 3%, Web 4%"
        said = -any(word["fall"] for word in [*WORD.finditer(quantity.lead)][-1:])
    if change and said:
        return said == change
    if value < 0 and not said:
        near = CLAUSE_END.split(quantity.lead)[-1], CLAUSE_END.split(quantity.after)[0]
        lost = any(map(LOSS.search, near)) and not any(map(GAIN.search, near))
        return lost or [_sign(word) for word in WORD.finditer(near[0])][-1:] == [-1]
    return value >= 0 or said < 0


def change_of(worked: Worked, scope: Scope, quantity: Quantity) -> int:
    """-1 or 1 if the formula is a fall or a rise, however its sign was dressed up; otherwise 0."""
    names = (table.title if at is None else table.columns[at].name for table, at, _ in worked.reads)
    may_be_one = worked.applies("-") or any(columns.DIFFERENCE.search(fold(n)) for n in names)
    return _change_in(worked.tree, scope, quantity) if may_be_one else 0


def against_claim(claim: Worked, scope: Scope, words: Quantity) -> str:
    """The fault of a true formula under words that say the opposite."""
    match claim.tree:
        case _ if any(map(_counts_down, claim.reads)):
            pass
        case Call("==", (Pick(), Call("max" | "min" as end, (Field(),)))):
            if {name for name, said in EXTREMES.items() if said.search(words.text)} - {end}:
                return f"The formula takes the {end}, and the words say the opposite."
        case Call("<" | ">", sides) if len(moves := [*MOVE.finditer(words.text)]) == 1:
            if _change_in(Call("-", sides), scope, words) == -_sign(moves[0]):
                return "The formula shows a change in the other direction."
    return ""


def _counts_down(read: Read) -> bool:
    """The highest rank is the lowest number, and so is the largest loss."""
    if read.column is None:
        return False
    cells = read.table.cells(read.column)
    is_loss = any(isinstance(cell := cells[row], Decimal) and cell < 0 for row in read.rows)
    return is_loss or bool(columns.RANK.search(read.table.columns[read.column].name))


def _change_in(tree: Node, scope: Scope, quantity: Quantity) -> int:
    match tree:
        case Call("abs" | "negative" | "round", (inner, *_)) | Call("*", (inner, Decimal())):
            return _change_in(inner, scope, quantity)
        case Call("*", (_, Call("-") as rate)):
            return _change_in(rate, scope, quantity)
        case Call("-", (Call("/"), Decimal() as one)) if one == 1:
            order = 1
        case Call("-", (Decimal() as one, Call("/", (new, old)))) if one == 1:
            order = 0 if _order(_names(new, scope), _names(old, scope), quantity) < 0 else -1
        case Call("-", (_, Decimal() as target)) if not is_unit(target):
            order = 1
        case Call("/", (Call("-", (new, old)), base)) if base in (new, old):
            order = 1 if base == old else -1
        case Call("/", (part, whole)):  # unless it is one change's share of another
            of_whole = _change_in(whole, scope, quantity)
            return 0 if of_whole else _change_in(part, scope, quantity)
        case Call("-", (left, right)) if type(left) is type(right):
            order = _order(_names(left, scope), _names(right, scope), quantity)
            if not order and MOVE.search(CLAUSE_END.split(quantity.lead)[-1]):
                order = _order_of_queries(tree, scope)
        case Call(name) if name not in ("sum", "max", "min", "+"):
            return 0
        case _:
            order = int(any(columns.DIFFERENCE.search(name) for name in _names(tree, scope)[:1]))
    value = Evaluation(scope).value(tree) if order else None
    return order * int(value.compare(0)) if isinstance(value, Decimal) else 0


def _order(left: list[str], right: list[str], quantity: Quantity) -> int:
    """1 if `left - right` is new minus old, -1 for the reverse, and 0 where nothing tells."""
    ours, theirs = [n for n in left if n not in right], [n for n in right if n not in left]
    if columns.RANK.search(" ".join(left[:1])):  # to climb is to get a lower number
        return 0
    periods = _period(ours), _period(theirs)
    if all(periods) and periods[0] != periods[1]:
        months = [MONTH_NAMES.index(each) for each in periods if each in MONTH_NAMES]
        if len(months) == 2:  # January follows December
            return 1 if (months[0] - months[1]) % 12 < 6 else -1
        return 0 if months else 1 if periods[0] > periods[1] else -1
    sentence = fold(f"{quantity.lead} {quantity.after}")
    is_base = [
        any(re.search(THAN + re.escape(n), sentence) for n in names) for names in (ours, theirs)
    ]
    if is_base[0] != is_base[1]:
        return 1 if is_base[1] else -1
    ages = [_age(" ".join(names)) for names in (ours, theirs)]
    return (ages[0] < ages[1]) - (ages[0] > ages[1])


def _order_of_queries(difference: Node, scope: Scope) -> int:
    """As `_order`, if the two sides come from one query with other days in it."""
    evaluation = Evaluation(scope)
    evaluation.value(difference)
    tables = list(dict.fromkeys(read.table for read in evaluation.reads))
    if len(tables) != 2 or len({DAY.sub("", table.query) for table in tables}) > 1:
        return 0
    if any(map(_counts_down, evaluation.reads)):
        return 0
    try:
        signs = {(a > b) - (a < b) for a, b in zip(*map(_days_in, tables), strict=True)}
    except ValueError:  # a parameter that is no day
        return 0
    return sum(signs)


def _days_in(table: Table) -> Iterator[int]:
    for written, name, offset in DAY.findall(table.query):
        day = date.fromisoformat((written or table.parameters.get(name, ""))[:10])
        yield day.toordinal() + int(offset.replace(" ", "") or 0)


def _period(names: list[str]) -> str:
    """The one that holds any others, as the year 2026 holds a row's first and last days."""
    found = sorted(PERIOD.findall(" ".join(names)), key=len)
    return found[0] if found and all(each.startswith(found[0]) for each in found) else ""


def _age(names: str) -> int:
    """A plain `gmv` is later than `gmv_last_week`."""
    return max((age for age, words in enumerate(AGES) if words.search(names)), default=0)


def _names(node: Node, scope: Scope) -> list[str]:
    """Of the first cells that it reads: their column, their result, and a single row's labels."""
    evaluation = Evaluation(scope)
    evaluation.value(node)
    while isinstance(node, Call) and node.arguments:
        node = node.arguments[0]
    keys = [key for key in node.keys if isinstance(key, str)] if isinstance(node, Pick) else []
    for table, column, rows in evaluation.reads:
        labels = table.labels(rows[0]).values() if len(rows) == 1 else ()
        name = "" if column is None else table.columns[column].name
        return [fold(each) for each in dict.fromkeys([name, table.title, *labels, *keys]) if each]
    return []


def _sign(word: re.Match[str]) -> int:
    return -1 if word["fall"] else 1

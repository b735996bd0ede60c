"""Words that say how a figure was worked out. In a phrase, NUL stands for the figure itself."""

from conversations.figures.numerals import HAN_DIGITS, WORDS
from conversations.figures.wording import any_of

# A few characters, "its use by", or the rest of a list: "分别增长 8.2%、4.5% 和 3.5%".
_LEADS_UP = (
    r"(?:[^,，\d\0]{0,8}|[a-z ]{0,24} (?:by|of) (?:[a-z]+ |~)?\**|"
    r"[ \d.%、和与及]*(?:and (?:then )?)?)\0"
)
_UP = (
    r"(?<!make )(?<!makes )(?<!made )(?<!making )\bup|"
    r"\b(?:rose|grew|increased?|growth|lift|gain|climb\w*|jump\w*|surg\w+|improv\w+)"
)
_DOWN = r"\b(?:down|fell|drop\w*|decrease\w*|declin\w+|slipped|shrank|cut|dipped|reduc\w+)"

MULTIPLE = any_of(r"[ *]*(?:倍|[x×](?! ?\w*\d)(?![a-z])|times (?:as|more|the|higher|that)|-?fold)")
RISE = any_of(
    rf"(?:{_UP}|[增涨升]|[多高][了出]|比[^,，]{{1,12}}[多高]){_LEADS_UP}|[+↑▲] ?\**\0",
    r"\0[ *]*(?:more|higher|above|ahead|over|up|increase|growth|rise|gain|lift|的?[增涨][幅长])",
)
FALL = any_of(
    rf"(?:{_DOWN}|[降跌减滑]|回落|[少低][了出]|比[^,，]{{1,12}}[少低]){_LEADS_UP}|[-−–↓▼] ?\**\0",
    r"\0[ *]*(?:less|fewer|lower|below|behind|short|down|decrease|decline|drop|的?[降跌]幅)",
)
LEVEL = any_of(  # "fell to 3%" is no fall of 3%
    r"(?:\bto|\bfrom|[到至]|从[^,，\d]{0,4})[ *]*\0|\0\** of\b"
)
CHANGE = any_of(
    r"change|\bvs|yoy|\bmom\b|\bwow\b|(?:year|month|week)[ -]o|[环同]比|变[化动]|[多少]了",
    r"(?:\bby|[a-z]ed) (?:[a-z]+ |~)?\**\0|\0\**,? (?:to \**[$€£¥\d]|[a-z]+er\b|since)",
)
COMPARISON = any_of(
    _UP, _DOWN, CHANGE.pattern, r"than|above|below|added|[比较增涨升降跌减]|回落|[+↑↓]"
)
DIFFERENCE = any_of(
    rf"{_UP}|{_DOWN}|{CHANGE.pattern}|[-+−↑↓] ?\**\0",
    r"\b(?:more|less|fewer|\w+er than|ahead|behind|above|below|gap|difference|added|left|leav\w+|"
    r"remain\w*|other|rest|free|short|to go|net|profit|not|lost|extra|sav\w+|spare|room|beat\w*|"
    r"versus|apart|over|under|variance|unsold|unused|empty)\b|n't",
    r"[比较差缺剩余没未增涨降减少超省]|还有|[多高低][出了 ]|提[高升]|去掉|扣|[毛净]利|利润|流失",
    r"空[置闲]",
)
TOGETHER = any_of(r"together|combined|both|between them|合计|加起来|[两二]者|[两二]项|共占")
SUM = any_of(TOGETHER.pattern, r"total|\bsum|\ball\b|plus|add|these|[共总合全累]|两[家个]")
TOTAL = any_of(SUM.pattern, r"overall|across|\bof\b|worth|account|整|以[上下]")
LEADING = any_of(
    r"top|first|last|bottom|half|quarter|\b[qh]\d|and (?:above|up)|\d or \d",
    r"前|最[近后]|以[上下]|头部|半年|季度",
)
_RUN = any_of(r"(?:top|first|last|bottom|[前后近])[ *-]*(\w+|[两三四五六七八九十])")
WORTH = any_of(r"total|worth|cost|value|profit|[×*x=]|[共合折值]|成本|金额|花费|[毛净]利")
RATIO = any_of(r"\b(?:aov|roi|roas|cpa|cpc|arpu)\b|单价|投产比")
AVERAGE = any_of(
    RATIO.pattern,
    r"average|avg|mean|typical|\b(?:per|each|apiece|an? (?:day|week|month|year))\b|[均每]|单件",
    r"\b(?:cover|supply|lasts?|turnover)\b|撑|可售|周转|坪效",
)
COMPLEMENT = any_of(  # rates that are worked out from a count of their opposite
    r"on[ -]time|succe|ret(?:ain|ention)|margin|uptime|yield|discount",
    r"准时|成功|留存|[毛净]利|合格|良品?率",
)
REST = any_of(
    r"other|rest|remain|\bnot?\b|n't|never|without|drop|abandon|lose|其[余他]|剩|[未没不]|流失",
    COMPLEMENT.pattern,
)
BALANCE = any_of(r"balance|closing|ending|\bnet\b|profit|期末|[结剩]余|余额|净|利润")
NET = any_of(r"\b(?:after|net|exclud\w+|including|with)\b|扣|去掉|[税折]后|含税")
PERIODS = {
    any_of(r"annual|run rate|\barr\b|(?:per|a|the) year|年化|[一全每]年"): [12.0, 365.0],
    any_of(r"(?:per|a|each) week|weekly|周均|[一每]周"): [7.0, 1 / 52],
    any_of(r"(?:per|a|each) day|daily|日均|每[天日]"): [1 / 7, 1 / 30, 1 / 31],
    any_of(r"(?:per|a|each) month|monthly|月均|每月"): [1 / 12, 30.0],
}
THINGS = any_of(
    r"[ *]*[单笔件人位个条次家名张台份款箱户](?!小时|月|百分)",
    r"[ *]+(?!days|hours|minutes|seconds|weeks|months|years|dollars|euros|times|points)"
    r"[a-z]+[^\Waisu]s\b",
)
MONEY = any_of(r"\A[$¥€£￥]|\d[万亿]?\0[ *]*元")


def run_lengths(sentence: str) -> set[int]:
    """The 3 of "the top 3", "the first three" or 前三."""
    known = WORDS | HAN_DIGITS | {"十": 10} | {str(n): n for n in range(11)}
    return {known[word] for word in _RUN.findall(sentence) if word in known}

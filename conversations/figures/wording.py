"""What the words around a number say about it, in English and Chinese."""

import re

from conversations.figures.numerals import DIGITS
from conversations.formulas.columns import any_of

MONTHS = "January February March April May June July August September October November December"
_MONTH = "(?-i:" + "|".join(rf"{m}|{m[:3]}\.?" for m in MONTHS.split()) + r"|Sept\.?)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"20[12]\d(?! [a-z]+s\b)"
_HAN = "[零〇一二两三四五六七八九十]"
_TO = r" ?(?:[-–—~～至到]|to|and) ?"
_SMALL = r"(?<![\d.,])\d{1,2}"
_COUNTERS = "元块单笔件人位个条次家名张台份行款箱户倍天"
_END = rf"(?![\d%]|[.,]\d| ?[万亿{_COUNTERS}]|[kmb]\b)"  # nothing makes it a quantity after all
_CODE = rf"\d+(?:-\d+)*{_END}\w*"
_NO_PLURAL = r"(?! [a-z]{2,}[^s\W]s\b)"  # in "rows 4, 6, 20 orders" the last is a count
_MONTH_DAY = r"(?:1[0-2]|0[1-9])[-/](?:[0-2]\d|3[01]|[1-9])"
_UNTIL = rf"(?:{_TO}| (?:through|until) ){_MONTH_DAY}(?![-/]\d){_END}"
_NO_POINT = r"(?<!\bon )(?<!\bat )(?<!since )(?<!as of )"  # "rose on Dec 1 to 25" has no period
_OR_DAY = rf" ?[-–—~～至到] ?{_DAY}| and {_DAY}{_NO_PLURAL}| to \d\d?(?:st|nd|rd|th)"
_PLACE = r"\d++(?:,\d{3}(?!\d))?(?!\d)"
_RUN = rf"{_PLACE}(?:(?: ?[-–~～至到] ?| to ){_PLACE})?"
_PLACES = rf"{_RUN}(?:[,，、] ?{_RUN}){{0,40}}(?:(?:,? and | ?[和及与] ?){_RUN})?"

# Before a long list of forms, which would otherwise all be tried at every letter and space.
AT_A_START = r"(?!(?<=[a-z])(?!http|www)[a-z]|(?<=.) )"

_NOT_NUMBERS = (
    r"^ {0,8}(?P<fence>```|~~~)\w*\s+(?:--.*\s+)*(?:select|with)\b[\s\S]*?(?:^ {0,8}(?P=fence)|\Z)",
    rf"`(?![$¥€£]?{DIGITS}[%万亿kmb元]?`)[^`\n]{{1,500}}`(?<![\s,，]`)",
    r"(?:https?://|www\.)[!-(*-{}~]+|(?<=\]\()[^)\s]{1,2000}|&#?\w{1,8};",
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]+|\[\^?\d{1,2}\]|【\d{1,2}】",
    r"(?<![\w.-])[\w.-]{1,100}\.(?:csv|xlsx?|pdf|json|txt|png|svg|zip)\b",
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",
    # List and heading numbers
    r"^[ \t>#*+-]{0,12}(?:\d{1,3}(?:\.(?=[ *]|[^\x00-\x7f])|[)）、])|[(（]\d{1,2}[)）])",
    r"^#{1,6} \d+(?:\.\d+)+ |(?<=[：:;；] )\(?\d\)|(?<=[：；])\d[.)）、](?!\d)|\d\ufe0f?\u20e3",
    # Rows of a sheet or a receipt, which the model is asked to pass on
    rf"\b(?:rows|lines) \(?(?=[\d,]{{1,9}}(?:, |[–-]| to | and )\d){_PLACES}{_END}{_NO_PLURAL}",
    rf"\brow \d{{1,3}},\d{{3}}{_END}|第 ?{_PLACES}…? ?行",
    rf"(?<![一-鿿\d])(?<!\d )行号?[ :：]{{0,2}}{_PLACES}{_END}",
    # Dates and times. The end of a period may lack its year, whatever word follows it
    rf"\b(?:19|20)\d\d[-/]{_MONTH_DAY}(?! and){_UNTIL}",
    rf"(?<![\d.$¥-])(?:(?:19|20)\d\d[-/])?{_MONTH_DAY}{_UNTIL}{_NO_PLURAL}",
    rf"\b(?:19|20)\d\d[-/]{_MONTH_DAY}[–~～]{_DAY}(?![-/]\d){_END}{_NO_PLURAL}",
    rf"\b(?:on|since|until|(?<=as )of) {_MONTH_DAY}(?![-/]\d| of\b| ?(?:to|[–~]) ?\d)"
    rf"{_END}{_NO_PLURAL}",
    r"\b(?:19|20)\d\d(?:[-/](?:1[0-2]|0?[1-9])(?:[-/]\d\d?)?|\.\d\d?\.\d\d?)(?!\d)T?",
    r"\b(?:19|20)\d\d[-–/](?:20)?\d\d\b|\b\d\d?[-/]\d\d?[-/](?:20)?\d\d\b",
    rf"(?<![\d.$¥-])1[0-2]-(?:[12]\d|3[01]){_END}(?! ?(?!to |and )[a-z])",
    rf"\b(?:days|weeks|rows) {_DAY}{_TO}{_DAY}{_END}",
    rf"\b(?:0\d[-/]\d\d|1[0-2][-/]0\d|(?:1[0-2]|[1-9])/{_DAY}){_END}",
    r"(?<![\d.])\d\d?[:：]\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?(?!\d)(?: ?[ap]\.?m\b)?",
    rf"{_SMALL}(?:{_TO}\d\d?)? ?(?:[ap]\.?m\b|o'clock)|\b(?:UTC|GMT) ?[+-]\d+|\b24/7\b",
    rf"{_NO_POINT}\b(?:{_MONTH}) {_DAY} to {_DAY}(?:, {_YEAR})?\b{_END}{_NO_PLURAL}",
    rf"\b(?:{_MONTH}) (?:{_DAY}(?:{_OR_DAY})?(?:, {_YEAR})?|{_YEAR})\b{_END}",
    rf"\b{_DAY}(?:{_TO}{_DAY})? (?:of )?(?:{_MONTH})\b|\b\d+(?:st|nd|rd|th)\b|'\d\d\b",
    rf"(?<!\d)(?:\d{{4}}|{_HAN}{{4}}|2\d(?= ?年 ?\d)) ?[年财]",
    rf"(?:{_SMALL}|{_HAN}{{1,3}})(?:(?:{_TO}|、)\d\d?)? ?(?:月|[日号](?!均|[以之]?内)|季度)",
    rf"(?:{_SMALL}(?:{_TO}\d\d?)? ?[点时]|(?<=[早晚午晨上天]){_HAN}{{1,3}}点)(?: ?\d\d?分)?",
    r"(?:周|星期|礼拜)[一二三四五六]|双 ?(?:1[12]|十[一二])",
    r"\b80/20\b",
    r"\bDouble[ -](?:1[12]|Eleven|Twelve)\b|(?<=\d to )(?<![-/]\d\d to )1\b(?![.,]\d|%)",
    rf"(?<![\d.,$¥])(?:618|11\.11|12\.12){_END}(?! (?!sales?\b|was\b)[a-z]+s\b)(?! *\|)",
    # Identifiers: codes, versions, addresses, phone numbers, and numbers that are named as such
    r"(?<![\w.])(?!(?:USD|RMB|CNY|EUR|GBP|GMV|ROI|AOV|[DM]AU|[UP]V|x)\d)[a-z_]++"
    r"(?>(?:-[a-z]++){0,8})-?\d(?![\d.,]*[万亿%元])\w*+(?>(?:[-.]\d\w*+)*)",
    r"(?<![\w.,])\d++(?:(?!e\d|[xk]\d)[a-z_]++\d\w*|"
    r"(?-i:(?![KMBWX]\b|[KMGT]B|USD|RMB|CNY)[A-Z]+))",
    r"(?<![\d.])\d++(?:\.\d++){2,}|\b(?:below|above) zero\b",
    r"(?<![\d.,])(?:0\d++(?:-\d+)*|(?:\d{12,}+|1[3-9]\d{9})(?!\.?\d| ?[元字b]))",
    r"\b1[3-9]\d[ -]\d{4}[ -]\d{4}\b|\b\d{3,4}-\d{3,4}-\d{4}\b|(?<!\d)\d++ ?号",
    rf"(?:#|\bNo\. ?|\b(?:id|sku|code|number): ?|(?:[单编账型货尾]号|[误态编]码|邮编|电话|热线|"
    rf"版本|工号|方案|步骤)[ *:：是为]{{0,4}}){_CODE}",
    r"(?<!this )(?<!last )(?<!next )(?<!per )(?<!\ba )(?<!each )(?<!age )(?<!est )"
    r"\b(?:id|sku|order|invoice|ticket|code|http|error|version|zip|step|page|row|week|day|line|"
    rf"tier|level|rank|option|phase)[ *#]{{1,4}}{_CODE}",
    r"(?:\b(?:pp?\.|section|chapter|clause)|§) ?\d+(?:[.–-]\d+)*",
    rf"(?:订单|工单)[ *]{{0,3}}\d{{5,}}{_END}|第 ?(?:\d[\d.,]*(?<![.,])(?:{_TO}\d+)?|{_HAN}+)",
)
# For speed: most words are followed by another, and few of the forms above begin so.
_NOT_IN_PROSE = r"(?!(?!double|below|above)[a-z]++ [a-z])"
# Digits here are no numbers at all.
NOT_NUMBERS = any_of(f"{AT_A_START}{_NOT_IN_PROSE}(?:{'|'.join(_NOT_NUMBERS)})")

# "2026-12-01 to 25" may be a period, or what something rose to.
FIRST_DAY_BEFORE = any_of(rf"{_NO_POINT}\b(\d{{4}}-\d\d-)(\d\d) to \Z")
NO_UNIT_AFTER = any_of(f"{_END}{_NO_PLURAL}")
ROWS = any_of(r" ?(?:rows\b|行)")
# A list of rows with remarks in between: "rows 1–2 (the title), 1562 (the total) and 1564".
ROWS_BEFORE = any_of(r"(?:\b(?:rows?|lines?) \d|第 ?\d).*(?:[,，、和及与]|\band) ?\Z")
LIST_GOES_ON = any_of(r" ?(?:[(（,，、和及与行.。]|and\b|(?:was|were) left|\Z)")
COUNTED_AFTER = any_of(rf"[ *]*[{_COUNTERS}]")
COUNTED_BEFORE = any_of(r"\b(?:had|ha[sv]e?|are|were|got|sold|found|total of|about) \**\Z")
DONE_BEFORE = any_of(r"\b(?:(?!compar)\w+ed|sent|made|took|paid) \**\Z")
STATED_BEFORE = any_of(r"[有共为是达了过剩仅只计约近额占]\**\Z")

POINTS = any_of(  # the last of a list carries the unit for all: "2.6 和 2.3 个百分点"
    r"(?: ?(?:[和与、]|and) ?[\d.]+)*[ *]*"
    r"(?:(?:percentage points?|pp|p(?:oin)?ts?)\b|个?百分点|个点)"
)
PERCENT = any_of(r"[ *]*(?:%|per ?cent\b)", POINTS.pattern)
ABOUT_BEFORE = any_of(
    r"(?:about|around|roughly|approx\w*\.?|nearly|almost|some|close to|[~～≈约近]|大概|差不多)"
    r"[ *为是有了]*\Z"
)
ABOUT_AFTER = any_of(rf"[ *{_COUNTERS}]*(?:左右|上下|or so\b)")
OVER_BEFORE = any_of(
    r"(?:\bover|above|more than|at least|exceed\w*|topp?\w+|"
    r"[>≥超逾]|超过|突破|[高大多]于|至少|满)[ *了]*\Z"
)
OVER_AFTER = any_of(rf"[ *{_COUNTERS}]*(?:及?以上|or more\b)|倍?[多余]|\+(?! ?\d)")
UNDER_BEFORE = any_of(
    r"(?:under|below|(?:less|fewer) than|at most|[<≤]|不[到足满]|不超过|[低小少]于)[ *]*\Z"
)
UNDER_AFTER = any_of(rf"[ *{_COUNTERS}]*(?:及?以[下内]|or (?:less|fewer)\b)")
LIMIT_BEFORE = any_of(r"(?:first|limit(?: of|ed to)?|threshold(?: of)?|前|上限|阈值)[ *为是]*\Z")
RANGE = any_of(r" ?(?:[-–—~～至到]|to) ?")

# A number here frames the answer and states nothing about the data.
PERIOD = any_of(
    r"[ *]*(?:个?(?:完整的?)?(?:工作|自然|交易|营业|[整财])?(?:小时|星期|季度|[天日周月年])|分钟|"
    r"(?:(?:full|complete|whole) )?(?:\w+ )?(?:minute|hour|day|week|month|quarter|year)s?\b)"
)
PERIOD_BEFORE = any_of(
    r"(?:\b(?:last|past|previous|prior|next|every|recent|trailing|coming)|[近每这]|"
    r"(?<![目之此提当])前|过去|未来|[每间]隔|(?<!均)每周)[ *]*\Z",
    r"(?:suggest|recommend|consider|assum|\bif\b|建议|如果|假设).*"
    r"(?:\bfor|\bin|within|按|试行?|观察|备)[ *]*\Z",
)
SELECTION_BEFORE = any_of(
    r"(?:\b(?:top|bottom|first|last|next|latest|showing|per)|(?<![目之此提当])前|每|接下来|倒数|"
    r"[只仅][显展]示了?)[ *-]*\Z"
)
PER_BEFORE = any_of(r"(?:\b(?:per|every|each)|每(?:[投花消卖][入费耗出]?)?)[ *]*\Z")
FEW_BEFORE = any_of(r"(?:最[^\x00-\x7f]{1,2}的|至少下?|at least|(?<!均)每[天周月])[ *]*\Z")
DEFINITE_BEFORE = any_of(r"(?:\b(?:the|these|those|all|other|your|or) |[这那]|全部)[ *]*\Z")
ATTRIBUTE_AFTER = any_of(
    r"-(?:minute|hour|day|week|month|year|star)\b|-(?= (?:and|or|to) )|[ *]*(?:stars?\b|星)|"
    r" ?[日天](?:留存|复购|均|无理由|移动)| ?次(?:及?以上|or more)"
)
CONFIDENCE_AFTER = any_of(r" ?(?:confidence|level|significance|CI\b|的?置信)")
EXCHANGE_AFTER = any_of(r" ?\S{1,6} ?(?:[=≈]|约?等于|兑)")
AGE_AFTER = any_of(r" ?(?:岁|years? old|-year-old)")
DISCOURSE_AFTER = any_of(
    r" (?:\w+ )?(?:options?|ways?|things?|steps?|questions?|choices?|suggestions?|ideas?|notes?|"
    r"caveats?|takeaways?|observations?|possibilities|approaches|examples?|decimals?|queries)\b",
    r" ?(?:[个种点条项位][^\x00-\x7f]{0,2}?(?:选项|选择|方[式法案面向]|办法|看法|建议|问题|原因|"
    r"步骤|口径|指标|维度|可能|结论|发现|例子|小数)|步|件事)| to (?:chase|watch|check|note|look)\b",
)
EXAMPLE_BEFORE = any_of(
    r"\b(?:you (?:can|could) ask|e\.g\.|such as)|(?:比如|例如)[：:]? ?[“「\"]|[“「]"
)
ADVICE_BEFORE = any_of(
    r"(?:\b(?:suggest|recommend|consider|ideally|try\b|I(?:'d| would| can)\b|if (?:we|you)\b)|"
    r"建议|不妨|假设|我可以|可以?(?:先|分|再|考虑))[^,，:：(（]*\Z"
)
QUESTION_AFTER = any_of(r"(?:[^。！!\n.,，;；:：—]|[,，] ?(?=or\b|还是|或))*[?？]")
SENTENCE_END = re.compile(r"[。！？；\n]|[.!?;](?=\s)")
TOTAL = any_of(r"total|\bsum|\ball\b|overall|[共总合全累]")
AVERAGE = any_of(r"average|avg|mean|typical|\b(?:per|each|an? (?:day|week|month|year))\b|[均每]")
THINGS = any_of(
    r"[ *]*[单笔件人位个条次家名张台份款箱户](?!小时|月|百分)",
    r"[ *]+(?!days|hours|minutes|seconds|weeks|months|years|dollars|euros|times|points)"
    r"[a-z]+[^\Waisu]s\b",
)
RECORDS = any_of(
    r"[ *]+(?!per |an? )(?:\w+ )?(?:order|customer|user|unit|refund|parcel|coupon|ticket)s?\b",
    r"[ *]*(?:[单笔件人位名]|个?(?:订单|客户|用户|包裹))",
)
_AND = r"(?: ?[、，和与及] ?|, (?:and )?| and )"
KINDS = {
    "order": "订单",
    "customer": "客户",
    "user": "用户",
    "product": "商品",
    "parcel": "包裹",
    "coupon": "优惠券",
    "ticket": "工单",
    "warehouse": "仓库",
    "store": "门店",
}
_KIND = rf"(?:\b(?:refund|{'|'.join(KINDS)})s?|{'|'.join(KINDS.values())})"
KIND_BEFORE = any_of(rf"{_KIND}\Z")
KIND_EARLIER = any_of(rf"{_KIND}[ *]*(\d+){_END}.*[,，]\Z")  # 客户 1、3 已到账，2 和 4 没有
NAMED_FOR = any_of(r"([a-z]{3,}?|[一-鿿]{2,}?)[_ ]?(?:id|no|code|编?[号码])\Z")  # of a column
COUNT_ENDS = any_of(r"[一-鿿][ *]*\0(?![ *]*[一-鿿])|\0 ?[种类起批]")  # 新增客户 7，…
# What may be ids, on either side of one: "38, 413 and 550".
IDS_BEFORE = any_of(rf"[ *]*((?:\d+{_AND})*)\Z")
IDS_AFTER = any_of(rf"((?>(?:{_AND}\d+)*)){_END}")
DURATION = any_of(r"[ *]*(?:(?:day|hour|minute)s?\b|天|小时|分钟)")
TOP_BEFORE = any_of(r"(?:\b(?:top|bottom)|(?<![目之此提当以最随])[前后])[ *]*\Z")
NEXT_WORDS = any_of(r"(?: [a-z]+){1,2}| ?[一-鿿]{1,4}")
PERIODS = "days weeks months quarters years"
CALENDAR = any_of(
    rf"\b(?:{_MONTH}|week|month|quarter|year|period|partial|so far)|[周月季年]|不完整|截至"
)
DAYS_AFTER = any_of(
    r"[ *-]*(?:(?:full |complete |whole )?days?\b(?! of stock| ago)|个?整?天(?!前))"
)
DAYS_BEFORE = any_of(r"\b\d+ days\b[^\d]{0,25}\Z|\d ?天 ?(?:对比?|比|vs\.?) ?\Z")
CURRENCY = any_of(r"[$¥€£￥]")
MONEY = any_of(r"\A[$¥€£￥]|\d[万亿]?\0[ *]*元")
BAND = any_of(r"\d\D? ?(?:[-–~～至到]|to) ?\D?\d|[<>≤≥+]|以[上下内]|under|over")
AND_A_HALF = any_of(r" ?[个天年]半| and a half")
WHOLE_YEAR = any_of(
    r"(?:12|twelve|十二) ?(?:months|个月)|(?:4|four|四) ?(?:quarters|个季度)|5[23] ?(?:weeks|个?周)"
)
NEGATION = any_of(r"\b(?:no|none|not|never)\b|[没不无未]")
COUNTS_AFTER = any_of(
    THINGS.pattern, r"[ *]*[一-鿿]| (?:of|out of|times|(?!has|was|is)(?:\w+ )?\w+s)\b"
)
STATES_BEFORE = any_of(
    r"(?:\b(?:is|are|was|were|ha[sd]|have|to|from|at|with|of|about|by|\w+ed)|[:：(（一-鿿])[ *]*\Z"
)
JUST_BEFORE = any_of(r"(?<!the )\b(?:only|just|exactly) \Z")

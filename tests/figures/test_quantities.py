import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversations.figures.marks import MARK, write_marks
from conversations.figures.quantities import quantities_in


def statistics_in(text):
    return [quantity for quantity in quantities_in(text) if not quantity.framing]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,284,530.50 and 1\u202f284 and 0.5 and .25", [1284530.5, 1284, 0.5, 0.25]),
        ("$48.2k, £1.3M, 2 billion, 1.5bn, 1.2e6", [48200, 1.3e6, 2e9, 1.5e9, 1.2e6]),
        ("4.82万元、1.3 亿、8.6w、3千万", [48200, 1.3e8, 86000, 3e7]),
        ("GMV128万，ROI3.5，USD1,200", [1.28e6, 3.5, 1200]),
        ("共１，２８４．５元，占１２％", [1284.5, 12]),
        ("**128**万", [1.28e6]),
        ("41万2870人，3万5，1亿2000万", [412870, 35000, 1.2e8]),
        ("二百三十八万元，两千四百单，三点五亿，一百零五人", [2.38e6, 2400, 3.5e8, 105]),
        ("有五位客户，共十二单", [5, 12]),
        ("百分之二十七、七成、三成五、四分之一", [27, 70, 35, 25]),
        ("Seventy-three orders from two hundred and five shops", [73, 205]),
        ("half a million visits; three quarters of them left", [5e5, 75]),
        ("10~20万，800-1.2万", [1e5, 2e5, 800, 12000]),
        ("$12 to $15，3~5天，10~20件", [12, 15, 3, 5, 10, 20]),
        ("| 月份 | GMV（万元） |\n|---|---|\n| 11 | 128.5 |", [1.285e6]),
        ("| ID | Year | Orders |\n|-|-|-|\n| 17 | 2025 | 2015 |", [2015]),
        ("We had 2015 orders in 2025. 共2033人", [2015, 2033]),
        ("The total is `1,284`.", [1284]),
        ("Sales in May 1,200, in June 15%", [1200, 15]),
        ("12月30日 512单，3月12.5万", [512, 125000]),
        ("订单 3412 单，目前 35 单", [3412, 35]),
        ("Do you want all 1,284 orders?", [1284]),
        ("The average order 376.47 is up", [376.47]),
        ("The total was 12345678901.", [12345678901]),
        ("Sales rose from 12 to $15", [12, 15]),
        ("It takes 3 days, and 45 are late", [3, 45]),
        ("Orders this week 35, last week 28", [35, 28]),
        ("2 in 5 waited 2 hours 12 minutes", [40, 132]),
        ("I recommend FedEx, which takes 3 days", [3]),
        ("平均每天 35 单", [35]),
        ("In rows 1 and 2, 300 failed. Of these rows 12 wait. Rows 4, 6, 20 orders", [300, 12, 20]),
        ("On 2026-12-01 and 10-20 orders a day since; 12-15 in each", [10, 20, 12, 15]),
        ("第1名，1568行", [1568]),
        ("已执行 1566，银行 300", [1566, 300]),
        ("Refunds rose on 2026-12-01 to 31; up 2026-12-02 to 25 orders", [31, 25]),
        ("Up since 2026-12-01 to 25, then down from 2026-12-08 to 1", [25, 1]),
        ("Up on Dec 1 to 25, since Dec 2 to 26; Dec 3 and 27 orders", [25, 26, 27]),
        ("It is based on 10-20 orders, or on 12-15 of them", [10, 20, 12, 15]),
        ("3.5分钟，评分4.8分，上升3点", [3.5, 4.8]),
    ],
)
def test_quantities_are_read(text, values):
    assert [q.value for q in statistics_in(text)] == pytest.approx(values)


@pytest.mark.parametrize(
    "text",
    [
        "2026-12-30T09:41:00+08:00, 2026/1/2, 12/25, 30.12.2026, 12-05, 2025-2026, FY2026",
        "2026-12-01 to 12-31 in all regions, 12-21 to 12-27 was calm, 2026/11/20–12/15 by day",
        "2026-10-12 through 10-18 against 2026-11-10 to 11-16 inclusive",
        "2026-12-01 to 12-31 includes tests; 12-1 至 12-31 的订单",
        "On 12-31 in Shanghai, as of 12-30 at noon, for 2026-11-01–15",
        "From Dec 21 to 27, on Dec 1 and 2, on Dec 21–27 sales fell",
        "行 1566、1567 在范围之外，行号：1568",
        "Dec 21–27, 2026; 3rd of March; 1 January 2027; Q4; H1; the 29th; week 52",
        "2026年12月21日至27日，1-3月，十二月三十一日，周一，第四季度，双11，618大促",
        "9:00, 10:14 p.m., 9am, 上午9点41分，晚上八点，UTC+8",
        "1. First\n2) Second\n  3. Third\n**4. Fourth**\n### 5. Fifth\n（6）六\n7、七",
        "Order 88213, #42, SO20261224017, A-1042, SKU 00731, 1234567890123456789, v4.12.3",
        "订单号：88213，单号 SF1402938475610，1号仓，错误码 4031，电话 400-820-8820",
        "Rows 1, 2 and 1568 lie outside, as do row 1,566, rows 100–120 and lines 40, 41, and 55",
        "第1、2、1568行，第 1–2、1566 和 1568 行，第 4, 5, 6… 行",
        "```sql\nSELECT 1280000\n```\nand `LIMIT 50`",
        "[a report](https://example.com/2026/88213?x=15) https://example.org/15 [1] sales-15.csv",
        "[PHONE_a] and 138 0000 0000 and mei15@example.com",
        "Here are 3 options: the top 5, the last 7 days, or a 12-month trend.",
        "Should I count orders over $500, or use 10% as the limit?",
        "For example, you can ask which orders are over 48 hours old.",
        "你想看最近7天、近3个月还是前10名？有两种方式。",
        "透视表（近12个完整月），过去14个自然日，最近20个交易日; the last 12 full calendar months",
        "请稍等一下，十分抱歉，三亚和四川两者一样，千万不要，万一，一个一个来",
        "One of the two is a one-off, and no one minds.",
    ],
)
def test_other_numbers_are_not_quantities(text):
    assert [quantity.text for quantity in statistics_in(text)] == []


PIECES = [
    *"0129,.%$万亿成点十两零-~|*`\n (:e",
    "百分之",
    "分之",
    "two",
    "a dozen",
    "|-|\n",
    "k",
    "５",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.booleans())
def test_any_text_is_marked_at_the_places_reported(text, hide):
    found = statistics_in(text)
    figures = [{"text": q.text, "start": q.start, "end": q.end, "supported": False} for q in found]

    marked, placed = write_marks(text, figures, hide=hide)

    assert marked.count(MARK) == len(found)
    for quantity, figure in zip(found, placed, strict=True):
        assert marked[figure["start"] : figure["end"]] == (MARK if hide else quantity.text)
        low, high = quantity.intervals[0]
        assert low <= quantity.value <= high

"""Which parts of a question are lists."""

import pytest

from tests.files.support import NAMES, read
from tools.connectors.files import pasted

ENGLISH = [
    f"{a} {b}" for a in ("Mary", "John", "Priya") for b in ("Smith", "Brown", "Lee", "Okafor")
]
PHONES = [f"138000001{n:02}" for n in range(12)]
SPACED = [f"138 0000 01{n:02}" for n in range(12)]
IDS = [f"SF{1000234 + 7 * n}" for n in range(12)]
LONGER_NAMES = ["马建国", *NAMES, "马建华"]
PAIRS = list(zip(NAMES, PHONES, strict=True))


def one_column(items):
    return [[item] for item in items]


@pytest.mark.parametrize(
    ("written", "rows"),
    [
        ("\n".join(IDS), one_column(IDS)),
        ("\n\n".join(IDS), one_column(IDS)),
        ("订单号\n" + "\n".join(IDS), one_column(IDS)),
        (", ".join(IDS), one_column(IDS)),
        ("、".join(NAMES), one_column(NAMES)),
        (", ".join(ENGLISH), one_column(ENGLISH)),
        ("\n".join(NAMES), one_column(NAMES)),
        ("\n".join(f"- {name}" for name in ENGLISH), one_column(ENGLISH)),
        ("\n".join(SPACED), one_column(SPACED)),
        ("\n".join(f"{n}. {a} {b}" for n, (a, b) in enumerate(PAIRS, 1)), PAIRS),
        ("\n".join(f"{a}（{b}）" for a, b in PAIRS), PAIRS),
        (
            "\n".join(f"> {a} {b}" for a, b in zip(ENGLISH, SPACED, strict=True)),
            list(zip(ENGLISH, SPACED, strict=True)),
        ),
        ("姓名\t手机\n" + "\n".join(map("\t".join, PAIRS)), PAIRS),
        ("name,phone\n" + "\n".join(map(",".join, PAIRS)), PAIRS),
        ("| a name | phone |\n|---|---|\n" + "\n".join(f"| {a} | {b} |" for a, b in PAIRS), PAIRS),
    ],
    ids=range(15),
)
@pytest.mark.parametrize(
    "mail", ["Hi Mei,\nplease check these:\n{}\nThanks\n\nAnn", "给他们发券：\n{}\n谢谢"]
)
def test_a_list_is_lifted_whole_and_the_words_around_it_stay(mail, written, rows):
    text = mail.format(written)

    [found] = pasted.find(text)

    assert text[: found.start] + "{}" + text[found.end :] == mail
    assert [list(map(str, row)) for row in read(found.as_file)[1]] == list(map(list, rows))


@pytest.mark.parametrize(
    ("question", "written", "rows"),
    [
        ("查一下：{}", "\n".join(IDS), one_column(IDS)),
        ("check {} please", "\n".join(IDS), one_column(IDS)),
        ("Which of these are late? {}", "\n".join(IDS), one_column(IDS)),
        ("发券：{}", "\n".join(NAMES), one_column(NAMES)),
        ("发券：{} 每人一张", "\n".join(map(" ".join, PAIRS)), PAIRS),
        ("Refund {}, 20 each", ", ".join(IDS[:-1]) + f" and {IDS[-1]}", one_column(IDS)),
        ("{}", "、".join([*IDS, "73", IDS[0]]), one_column([*IDS, "73", IDS[0]])),
        ("给{}发券", "、".join(NAMES), one_column(NAMES)),
        ("帮我查一下{}的订单", "，".join(LONGER_NAMES), one_column(LONGER_NAMES)),
        ("{}、孙丽都买了什么", "、".join(NAMES), one_column(NAMES)),  # 孙丽都 may be a name
    ],
    ids=range(10),
)
def test_a_list_that_shares_a_line_with_the_question_takes_none_of_its_words(
    question, written, rows
):
    text = question.format(written)

    [found] = pasted.find(text)

    assert text[: found.start] + "{}" + text[found.end :] == question
    assert found.rows == list(map(list, rows))


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(IDS[:9]),
        "Sales fell in week 2041, and nobody, not even finance, knows why. " * 40,
        "\n".join(f"{n}. Check whether order {88200 + n} was refunded in time" for n in range(15)),
        "\n".join(f"第{n}点，请分析一下上周的销售情况，并给出建议" for n in range(30)),
        "SELECT\n"
        + "\n".join(f"\tsum(amount_{n}) AS total_{n}," for n in range(25))
        + "\nFROM orders",
        "\n".join(f"2026-12-01 10:00:{n:02},123 ERROR timeout" for n in range(15)),
        "\n".join(f"{n}.\tSay why sales fell in region {n}" for n in range(12)),
        "Compare " + ", ".join(map(str, range(2012, 2027))),
        "\n".join(f"[PHONE_{letter * 10}]\t20" for letter in "abcdefghijkl"),
    ],
    ids=range(9),
)
def test_prose_code_and_short_lists_stay_in_the_question(text):
    assert pasted.find(text) == []

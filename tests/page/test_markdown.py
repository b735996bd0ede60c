import asyncio
import re
import threading
from html import unescape
from unittest.mock import AsyncMock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversations import llm
from conversations.rendering import markdown
from conversations.rendering.markdown import render
from conversations.surfaces.page.consumer import Blocks, PageConsumer
from tests.support.model import says
from tools.masking import vault

SOURCES = [
    {"url": "https://port.example/strike", "title": "Strike"},
    {"url": "https://news.example/港口/", "title": 'A "quoted" <title>'},
]
CELL = {"execution_id": "e", "row": 0, "column": "n", "result_id": "r"}


def shown(html):
    return unescape(re.sub("<[^>]*>", "", html)).strip()


def figure(text, start=0, **more):
    end = start + len("[unverified]" if more.get("hidden") else text)
    return {"text": text, "start": start, "end": end, "source": CELL, **more}


@pytest.mark.parametrize(
    "text",
    [
        "$12 to $15，3~5天，10~20件",
        "2*3*4 = 24",
        "数量*单价*折扣",
        "138****0000 and 139****0000",
        "order_item_id and [PHONE_abc]",
        "[注意]: 未含退款",
        "<img src=x onerror=alert(1)> <b>bold</b>",
    ],
)
def test_ordinary_text_is_shown_unchanged(text):
    assert shown(render(text)) == text


@pytest.mark.parametrize(
    "text", ["**结论：**退款率上升", "退款率**（含税）**上升", "是**12.5%**的"]
)
def test_bold_works_beside_chinese_punctuation(text):
    assert "<strong>" in render(text)
    assert "*" not in render(text)


def test_a_ranking_keeps_its_numbers():
    assert re.findall(r'value="(\d)"', render("1. a\n1. b\n3. c")) == ["1", "1", "3"]


def test_tables_align_without_the_style_attribute_and_may_break_a_line():
    html = render("|a|b|\n|-|-:|\n|x<br>y|2|")
    assert '<td align="right">2</td>' in html
    assert "x<br>" in html
    assert "style" not in html


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("[the strike](https://port.example/strike/#day-2)", 1),
        ("见https://port.example/strike。", 1),
        ("(see https://port.example/strike).", 1),
        ("<https://port.example/strike>", 1),
        ("[新闻](https://news.example/港口)", 2),
    ],
)
def test_a_link_to_a_source_is_numbered(text, number):
    html = render(text, references=SOURCES)
    assert re.findall(r'href="(.*?)"', html) == [SOURCES[number - 1]["url"]]
    assert f"[{number}]</sup>" in html


@pytest.mark.parametrize(
    "text",
    [
        "[made up](https://port.example/other)",
        "[leak](https://port.example/strike?phone=1)",
        "https://elsewhere.example",
        "[x](javascript:alert(1))",
        "[x](http://[broken)",
        "[admin](/admin/)",
        "![pixel](https://port.example/strike)",
    ],
)
def test_any_other_link_is_not_clickable_and_no_image_loads(text):
    assert not re.search("href=|<img", render(text, references=SOURCES))


def test_a_source_with_a_script_address_is_not_clickable_either():
    sources = [{"url": "vscode://run", "title": ""}]
    assert "href" not in render("[x](vscode://run)", references=sources)


def test_the_right_appearance_of_a_figure_becomes_a_button():
    html = render("1. 120 orders, **12** refunds", figures=[figure("12", 17)])
    assert re.findall(r"<strong><button[^>]*>(.*?)</button></strong>", html) == ["12"]
    assert shown(html) == "120 orders, 12 refunds"


def test_a_withheld_figure_is_not_in_the_text_but_can_be_revealed():
    html = render(
        "Sales were [unverified].", figures=[figure("9.9万", 11, source=None, hidden=True)]
    )
    assert shown(html) == "Sales were [unverified]."
    assert 'value="9.9万"' in html


def test_the_model_cannot_forge_a_traced_figure():
    assert "<button" not in render(
        "\ufdd00\ufdd1999\ufdd2 &#xFDD0;0&#xFDD1;9", figures=[figure("7")]
    )


def stream(pieces):
    """What the page holds after each piece."""
    blocks, closed, offset = Blocks(), "", 0
    for piece in pieces:
        if blocks.add(offset, piece):
            frame = blocks.render()
            closed = ("" if frame["restart"] else closed) + frame["closed"]
            yield closed + frame["open"]
        offset += len(piece)


def test_bold_split_across_pieces_never_shows_an_asterisk():
    states = list(stream("**结论：**退款率上升"))
    assert not any("*" in html for html in states)
    assert states[-1].strip() == "<p><strong>结论：</strong>退款率上升</p>"


PARTS = ["# Title", "Some **bold** text", "1. one\n\n2. two", "- a\n  - b", "> quote", "---"]
PARTS += ["```sql\nSELECT 1\n\nFROM t\n```", "|a|b|\n|-|-|\n|1|2|", "第一行\n第二行"]


@given(
    st.lists(st.sampled_from(PARTS), min_size=1, max_size=6),
    st.sampled_from(["\n", "\n\n", "\r\n\r\n"]),
    st.integers(1, 9),
)
def test_streamed_blocks_add_up_to_the_whole_answer(parts, gap, size):
    text = gap.join(parts)
    *_, last = stream(text[at : at + size] for at in range(0, len(text), size))
    assert last == render(text)


@given(st.text("a销1 ,.;?%¥$，。（²", max_size=4), st.text("a1 .\n\r\t\xa0_*<&'[):/", max_size=3))
def test_a_plain_line_is_rendered_as_the_parser_would(start, end):
    text, stands_nowhere = f"{start}{end}", figure("no such text")
    assert render(text) == render(text, figures=[stands_nowhere])


def test_a_closed_block_is_sent_once():
    blocks = Blocks()
    blocks.add(0, "First.\n\nSecond\n")
    assert "First" in blocks.render()["closed"]
    blocks.add(15, "and more")
    assert "First" not in str(blocks.render())


def test_text_taken_back_starts_the_answer_again():
    blocks = Blocks()
    blocks.add(0, "First.\n\nSecond\n")
    blocks.render()
    blocks.add(2, "x")
    assert blocks.render() == {"restart": True, "closed": "", "open": "<p>Fix</p>\n"}


def test_a_frame_is_written_in_the_users_zone_and_language(chat, model, user):
    model.script(says("Hello."))
    turn = chat.send() | {"created_at": "2026-03-01T20:05:00+00:00"}
    user.timezone, user.language = "Asia/Shanghai", "zh-hans"
    send = AsyncMock()

    async def open_a_page():
        page = PageConsumer()
        page.user, page.send = user, send
        await page.send_frame({"type": "snapshot", "turn": None, "content": [turn]})

    llm.run(open_a_page())

    assert "2026年3月2日 04:05" in send.call_args.args[0]


def test_a_streaming_draft_shows_its_owner_their_values(user):
    label, send = vault.mask(user, "13800000000", vault.OWN_WORDS), AsyncMock()

    async def stream_to_a_page():
        page = PageConsumer()
        page.user, page.send = user, send
        for offset, piece in ((0, label[:5]), (5, label[5:])):
            await page.send_frame({"type": "text", "turn": "t", "offset": offset, "content": piece})

    llm.run(stream_to_a_page())

    assert label.startswith("[PHONE_") and "13800000000" in send.call_args.args[0]


def test_a_huge_table_streams_in_linear_work_and_off_the_event_loop(user, monkeypatch):
    parsed, line = {True: 0, False: 0}, "|" + "x" * 97 + "|\n"

    def note(text):
        parsed[threading.current_thread() is threading.main_thread()] += len(text)
        return ""

    async def stream_to_a_page():
        page = PageConsumer()
        page.user, page.send = user, AsyncMock()
        for number in range(2_900):
            piece = {"type": "text", "turn": "t", "offset": number * len(line), "content": line}
            await page.send_frame(piece)

    monkeypatch.setattr(markdown, "render", note)
    monkeypatch.setattr(markdown, "closed_length", lambda text: 0)  # one block, as a table is
    asyncio.run(stream_to_a_page())

    assert parsed[True] < 25_000
    assert 290_000 < parsed[False] < 3 * 290_000

"""Files as people save them give the clean file's values, a question or a refusal."""

import io
import re
import zipfile
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
import xlsxwriter

from tests.files.support import amounts, attach, read, workbook
from tools.common.errors import Problem
from tools.connectors.files import reading, wording

HEADER = ["订单号", "日期", "客户", "金额"]
CLEAN = [
    ["1234567890123456789", date(2026, 12, 1), "Total Wine", Decimal("1200.50")],
    ["007", date(2026, 12, 13), "李娜", Decimal("-35.00")],
    ["88213", date(2026, 12, 31), "李娜", Decimal("12.25")],
]
PLAIN = "\n".join(",".join(map(str, row)) for row in [HEADER, *CLEAN])
SAVED = {
    "GBK": PLAIN.encode("gbk"),
    "BOM and CRLF": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "sep line": "sep=|\n" + PLAIN.replace(",", "|"),
    "German": """订单号;日期;客户;金额
        1234567890123456789;01.12.2026;Total Wine;1.200,50 €
        007;13.12.2026;李娜;-35,00 €
        88213;31.12.2026;李娜;12,25 €""",
    "finance": """十二月对账单,,,
        单位：元,,,

        订单号,日期,客户,金额
        "=""1234567890123456789\"\"",2026年12月1日,Total Wine,"¥1,200.50"
        小计,,,"1,200.50"
        订单号,日期,客户,金额
        '007,2026/12/13,李娜,(35.00)
        ８８２１３,31-Dec-26,李娜,１２．２５元
        合　计,,,"1,177.75"

        制表人：王芳,,,""",
    "WeChat": "\n".join(
        [",".join(HEADER), *(",".join(f"`{cell}" for cell in row) for row in CLEAN)]
    )
    + "\n总交易单数,总金额\n`3,`1177.75",
    "Alipay": "#支付宝账务明细\n#账号：[2088]\n"
    + "\n".join("\t,".join(map(str, row)) for row in [HEADER, *CLEAN])
    + "\n#----结束----\n#导出时间：[2027年01月01日]",
    "XLSX": workbook(
        ["A1:D1"],
        Dec=[["Statement"], [], HEADER]
        + [[88213 if r[0] == "88213" else r[0], *r[1:3], float(r[3])] for r in CLEAN]
        + [[None, None, None, 1177.75]],
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_form_gives_the_clean_values(form):
    assert read(SAVED[form])[:2] == (HEADER, CLEAN)


def test_what_is_left_out_is_reported_and_can_be_kept():
    notes = read(SAVED["finance"])[2]

    assert {kind: notes[kind]["rows"] for kind in notes.keys() - {"currency"}} == {
        "titles": [1, 2],
        "repeated_header": [7],
        "totals": [6, 10],
        "footers": [12],
    }
    assert len(read(SAVED["finance"], keep_totals=True)[1]) == 6


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ("Total,3,30.50", "row 4. The closing total equals the sum of the rows."),
        ("Total,,31.50", "row 4. It differs from the sum of the rows."),
        ("Total,3,15.25", "row 4."),  # a sum and an average
        ("Subtotal,3,30.50\nc,1,5\nSubtotal,1,5", "rows 4, 6."),
    ],
)
def test_a_closing_total_is_checked_against_the_rows(ending, said):
    note = read(f"item,units,amount\na,1,10.25\nb,2,20.25\n{ending}")[2]["totals"]

    [remark] = wording.remarks({"columns": [], "notes": [note]})
    assert remark["text"] == f"Left out as totals: {said}"
    assert remark["warning"] == ("differs" in said)


def column(*cells, heading="x", **choices):
    lines = [f"{heading};k", *(f'"{cell}";a' for cell in cells)]
    _, rows, notes = read("\n".join(lines), **choices)
    return [row[0] for row in rows], notes


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234", "5.5"], amounts("1.234", "5.5")),
        (["1.234", "5,5"], amounts("1234", "5.5")),
        (["¥1,200", "¥-300", "-", "n/a"], [1200, -300, None, None]),
        (["1 200,50", "1'000,5", "12,5-"], amounts("1200.50", "1000.5", "-12.5")),
        (["12.5%", "(3%)", "1.2万", "−4"], amounts("0.125", "-0.03", "12000", "-4")),
        (["90.98999999999999", "#N/A"], amounts("90.99", None)),
        (["01/02/2026", "13/02/2026"], [date(2026, 2, 1), date(2026, 2, 13)]),
        (
            ["01/02/2026", "Feb 13, 2026", "2/14/2026"],
            [date(2026, *d) for d in [(1, 2), (2, 13), (2, 14)]],
        ),
        (
            ["2026/1/2 下午3:04", "2026-01-03"],
            [datetime.fromisoformat(t) for t in ["2026-01-02T15:04", "2026-01-03"]],
        ),
        (["+8613800000000", "13800000001"], ["+8613800000000", "13800000001"]),
        (["1001", "1002", "A1003"], ["1001", "1002", "A1003"]),
    ],
)
def test_a_columns_values_settle_how_it_is_read(cells, values):
    found, notes = column(*cells)

    assert found == values
    assert not notes.keys() & {"date_order", "decimal_mark", "strays"}


@pytest.mark.parametrize(
    ("cells", "question", "answer", "values"),
    [
        (["1.234", "950"], "decimal_mark", {"decimal_mark": ","}, [1234, 950]),
        (["01/02/2026"], "date_order", {"date_order": "mdy"}, [date(2026, 1, 2)]),
        (["1.5", "2", "待定"], "strays", {"types": {"A": "number"}}, amounts("1.5", "2", None)),
        (["$1.50", "€2.50"], "currencies", {"types": {"A": "number"}}, amounts("1.5", "2.5")),
    ],
)
def test_what_is_ambiguous_stays_text_until_it_is_answered(cells, question, answer, values):
    found, notes = column(*cells)
    assert (found, question in notes) == (cells, True)

    found, notes = column(*cells, **answer)
    assert (found, question in notes) == (values, False)


def test_digits_are_dates_only_where_that_is_said():
    assert column("20261231")[0] == [20261231]
    assert column("20261231", heading="日期")[0] == [date(2026, 12, 31)]
    assert "serials" in column("46387", heading="date")[1]
    assert column("46387", types={"A": "date"})[0] == [date(2026, 12, 31)]


def test_a_rounded_id_is_reported_and_holds_nothing_that_could_match():
    found, notes = column("1.23457E+18", "88213")
    assert (found, notes["rounded"]["rows"]) == ([None, "88213"], [2])
    assert column("1234567890123450000", "2234567890123450000")[0] == [None, None]

    rows = [["id", "n"], [1234567890123456789, 1], [123456789012345, 2]]
    _, found, notes = read(workbook(S=rows))
    assert (found, notes["rounded"]["count"]) == ([[None, 1], ["123456789012345", 2]], 1)


@pytest.mark.parametrize(
    ("text", "headings", "count"),
    [
        ("张伟\n李娜\n王芳", [""], 3),
        ("姓名\n李娜\n王芳", ["姓名"], 2),
        ("Mary Smith,Leeds\nJohn Brown,York", ["", ""], 2),
        ("13800000000\n13800000001", [""], 2),
        ("amount\n1,200.50\n30.00", ["amount"], 2),
        ("Ann,12\nBob,pending\nCy,14\nDi,15", ["", ""], 4),
        ("Region,2025,2026\nEast,10,12\nWest,7,9", ["Region", "2025", "2026"], 2),
        ("Account,Main\n\nitem,amount\nTea,12\nRice,14", ["item", "amount"], 2),
        (
            "id,Q1,,Q2,\n,plan,real,plan,real\n1,2,3,4,5",
            ["id", "Q1 plan", "Q1 real", "Q2 plan", "Q2 real"],
            1,
        ),
        (",amount,amount\nEast,1,2\nWest,3,4", ["", "amount", "amount"], 2),
        ("item,weight\n,kg\nTea,1.5\nRice,2", ["item", "weight"], 2),
        ("shop,sales\nA,100\nB,200\nTotal Wine,300", ["shop", "sales"], 3),
        ("shop,sales\nA,100\nB,200\nEast Total,300\nC,5\nGrand Total,305", ["shop", "sales"], 3),
        ("id,vendor,sum\n1,Shell,10\n2,Total,70\n3,BP,5", ["id", "vendor", "sum"], 3),
        (
            "id,vendor,city,n\n1,Shell,A,10\n2,BP,B,70\n3,Total,C,5",
            ["id", "vendor", "city", "n"],
            3,
        ),
        ("vendor,n\nShell,9\nBP,4\nTotal,13\nEni,1", ["vendor", "n"], 4),
        ("n,shop\n10,A\n20,B\n30,Total", ["n", "shop"], 2),
        ("```csv\nshop,n\nA,10\nB,20\n```", ["shop", "n"], 2),
        ("shop,n\n-,-\nA,10\nB,20", ["shop", "n"], 2),
        ("shop,n\nTotal,30\nA,10\nB,20", ["shop", "n"], 2),
        ("shop,note,n\nA,x,10\nB,y,20\n合计,两家,30", ["shop", "note", "n"], 2),
        ("id,day,sum\n1,2026-01-02,10\n2,2026-01-03,7\n3,,", ["id", "day", "sum"], 3),
    ],
)
def test_the_header_and_the_records_are_told_apart(text, headings, count):
    found, rows, _ = read(text)

    assert (found, len(rows)) == (headings, count)


def test_a_row_that_only_mentions_a_total_is_doubted_if_it_adds_up():
    quarters = "month,n\nJan,10\nFeb,20\nTotal Q1,30\nApr,5\nMay,6\nTotal Q2,11"
    customers = "shop,city,n\nTotal Wine,A,10\nBP,B,20\nEni,C,5\nGrand Total,All,35"

    assert read(quarters)[2]["maybe_totals"]["rows"] == [4, 7]
    assert {kind: note["rows"] for kind, note in read(customers)[2].items()} == {"totals": [5]}


@pytest.mark.parametrize(
    "text",
    [
        "id,shop,n\n88211,Shell,10\n88212,BP,20\n88213,Grand Total,30",
        "shop,day,n\nShell,2026-01-02,10\nBP,2026-01-03,20\n合计,2026-01-04,30",
        "shop,n\nShell,1\nBP,2\nGrand Total,3\nEni,9",
        "item,n\nCrest,10\nAim,20\nColgate Total,30",
        "shop,n\nShell,9\nBP,4\nTotal,70",
    ],
)
def test_a_record_that_is_named_like_a_total_is_asked_about(text):
    _, rows, notes = read(text)

    assert (len(rows), notes["maybe_totals"]["rows"]) == (text.count("\n"), [4])
    assert read(text, total_rows="skip")[2]["totals"]["rows"] == [4]


def stock_sheet(dress):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet()
        for at, row in enumerate([["sku", "units"], [7, 10], [12345, 20], [88, 40]]):
            sheet.write_row(at, 0, row)
        dress(book, sheet)
    return file.getvalue()


def test_a_filtered_sheet_asks_which_rows_count(chat, user, login):
    client = login(user)
    data = stock_sheet(lambda _, sheet: sheet.set_row(2, options={"hidden": True}))

    [card] = attach(client, chat.session, data).json()["results"]
    [question] = card["remarks"]
    url = f"/api/sessions/{chat.session.pk}/files/r1/"
    chosen = client.patch(url, question["options"][0]["choices"], "application/json").json()

    assert (card["row_count"], chosen["row_count"]) == (3, 2)
    assert question["text"].startswith("The sheet hides or filters out row 3.")
    assert [remark["text"] for remark in chosen["remarks"]] == ["Left out as hidden: row 3."]
    assert read(data, hidden_rows="skip")[1] == [[7, 10], [88, 40]]


@pytest.mark.parametrize("name", ["stock.xls", "stock.xlsb"])  # written by xlwt and by SheetJS
def test_binary_formats_tell_their_hidden_rows_and_zeros(name):
    data = Path(__file__).with_name(name).read_bytes()

    assert read(data)[2]["hidden_rows"]["rows"] == [3]
    assert read(data, hidden_rows="skip")[1] == [["East", "00007", 10], ["West", "00088", 40]]


def test_a_file_whose_hidden_rows_cannot_be_told_says_so():
    data = Path(__file__).with_name("stock.xls").read_bytes()
    data = data.replace(b"\0General", b"\1General")  # as UTF-16, too long for its record

    _, rows, notes = read(data)

    assert len(rows) == 3
    assert "maybe_hidden" in notes


def test_zeros_that_a_format_adds_are_kept():
    def pad(book, sheet):
        sheet.write_column(1, 0, [7, 12345, 88], book.add_format({"num_format": "00000"}))
        sheet.write(3, 0, 88, book.add_format({"num_format": r"[$-409]000\-00;@"}))

    assert read(stock_sheet(pad))[1] == [["00007", 10], ["12345", 20], ["00088", 40]]


@pytest.mark.parametrize(("saved", "warns"), [(0, True), ("", True), (0.5, False)])
def test_formulas_that_were_never_calculated_are_reported(saved, warns):
    data = stock_sheet(lambda _, sheet: sheet.write_formula("B4", "=B2/B3", None, saved))

    assert ("uncalculated" in read(data)[2]) == warns


def test_merged_cells():
    rows = [["地区", "金额", None], [None, "应收", "实收"], ["华东", 10, 8], [None, None, 1]]

    headings, found, notes = read(workbook(["A1:A2", "B1:C1", "A3:A4", "B3:B4"], S=rows))

    assert headings == ["地区", "金额 应收", "金额 实收"]
    assert found == [["华东", 10, 8], ["华东", None, 1]]
    assert notes["merged"]["rows"] == [4]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ("id,amount\n1,5.00\n2,1,200.50\n3,7.00", "uneven_rows"),
        ('id,note\n1,"cut\n2,b', "open_quote"),
        (b"%PDF-1.7\n1 0 obj", "not_a_table"),
        ("<html><table>", "not_a_table"),
        (SAVED["XLSX"][:2000], "file_broken"),
        (",".join("a" * 501), "too_many_columns"),
    ],
    ids=lambda value: value if isinstance(value, str) and "_" in value else "",
)
def test_what_cannot_be_read_safely_is_refused(data, code):
    with pytest.raises(Problem) as refusal:
        read(data)

    assert refusal.value.code == code


def test_the_public_spreadsheets(public_data):
    folder = public_data / "spreadsheets"
    for name in ("base.xlsx", "base.xls", "base.ods"):
        [row] = read((folder / name).read_bytes())[1]
        assert row[:6] == ["String", 1, Decimal("1.1"), True, False, date(2010, 10, 10)]
    assert read((folder / "any_sheets.xlsx").read_bytes())[1] == [[1, 2], [3, 4], [5, 6]]
    with pytest.raises(Problem) as refusal:
        list(reading.read((folder / "password.xlsx").read_bytes(), {}))
    assert refusal.value.code == "file_locked"


def test_a_merged_id_is_repeated_and_a_merged_amount_is_not_even_as_text():
    rows = [["序号", "订单号", "金额"], [1, 88213, "¥1,200.50"], [2], [3, 88214, "¥5.00"]]

    _, read_rows, _ = read(workbook(merges=["B2:B3", "C2:C3"], S=rows))

    assert [row[1] for row in read_rows] == [88213, 88213, 88214]
    assert [row[2] for row in read_rows] == amounts("1200.50", None, "5.00")


def test_ods_tells_its_merged_labels_hidden_rows_and_zeros():
    def cell(text, more=""):
        return f'<c {more} office:value-type="string"><text:p>{text}</text:p></c>'

    seven = (
        '<c office:value-type="float" office:value="7" table:number-columns-repeated="2">'
        "<office:annotation><text:p>New</text:p></office:annotation><text:p>007</text:p></c>"
    )
    rows = [
        cell("item") + cell("region") + cell("sku") + cell("bin"),
        cell("a") + cell("East", 'table:number-rows-spanned="2"') + seven,
        cell("b") + "<table:covered-table-cell/>" + seven,
        cell("c") + cell("West") + seven,
    ]
    body = '<r table:number-rows-repeated="2"><c /></r>' + "".join(f"<r>{r}</r>" for r in rows)
    body = body.replace(f"<r>{rows[1]}", f'<r table:visibility="filter">{rows[1]}')
    for short, tag in [("r", "table:table-row"), ("c", "table:table-cell")]:
        body = re.sub(rf"(</?){short}\b", rf"\1{tag}", body)
    spaces = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as parts:
        parts.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        parts.writestr("META-INF/manifest.xml", "<manifest/>")
        parts.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}>"
            f'<table:table table:name="S">{body}</table:table></office:document-content>',
        )

    whole = [[*row, "007", "007"] for row in (["a", "East"], ["b", "East"], ["c", "West"])]
    assert read(file.getvalue())[1] == whole
    assert read(file.getvalue(), hidden_rows="skip")[1] == whole[1:]

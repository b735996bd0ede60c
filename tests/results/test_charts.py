from datetime import date
from decimal import Decimal
from math import isnan
from xml.etree import ElementTree

import pytest

from tests.support.chat import call_tool
from tools.results import drawing
from tools.results.charts import plan_chart

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")  # as in `drawing`; pytest resets filters


def chart_of(user, result, kind, **arguments):
    return call_tool(user, "draw_chart", result_id=str(result.pk), kind=kind, **arguments)


def words_in(api, execution):
    reply = api.get(execution.attachment["url"])
    assert reply["Content-Type"] == "image/svg+xml"
    picture = ElementTree.fromstring(reply.content)
    assert not picture.findall(".//{*}script")
    return "|".join("".join(text.itertext()) for text in picture.findall(".//{*}text"))


@pytest.mark.parametrize("kind", ["line", "bar", "pie"])
def test_labels_stay_text_and_chinese_needs_no_font(stored, api, user, monkeypatch, kind):
    monkeypatch.setattr(drawing, "_chinese_fonts", list)
    labels = ["抖音", "<script>", "$5^ to $9", "_x\x01"]
    result = stored("渠道 销售额", [[label, Decimal("1200.50")] for label in labels])

    execution = chart_of(user, result, kind, title="各渠道 & 占比")
    words = words_in(api, execution)
    [download] = execution.attachment["downloads"]

    assert all(text in words for text in [*labels[:3], "_x", "销售额", "各渠道 & 占比"])
    assert api.get(download["url"])["Content-Disposition"].startswith("attachment")
    assert api.get(download["url"].replace(".svg", ".png")).json()["code"] == "no_font"


def test_a_png_is_offered_where_the_labels_can_be_drawn(stored, api, user):
    result = stored("day gmv orders", [[date(2026, 12, n), n * 1e5, n] for n in range(1, 31)])

    execution = chart_of(user, result, "line")

    assert "2026-12-01" in words_in(api, execution)
    assert api.get(execution.attachment["downloads"][1]["url"]).content.startswith(b"\x89PNG")


def test_rows_by_day_and_channel_become_a_series_for_each_channel(stored, user):
    result = stored("day channel gmv", [["Mon", "app", 1], ["Mon", "web", 2], ["Tue", "app", 3]])

    chart = plan_chart(result, user, "line")
    app, web = chart.series

    assert (chart.labels, app) == (["Mon", "Tue"], ("app", [1, 3]))
    assert web[1][0] == 2 and isnan(web[1][1])  # a gap, not an invented zero


def test_ids_are_not_drawn_and_one_row_is_drawn_by_column(stored, user):
    products = plan_chart(stored("product_id name sold", [[7, "Tea", 3]]), user, "bar")
    totals = plan_chart(stored("paid refunded", [[9, 1]]), user, "pie")

    assert products.series == [("sold", [3])]
    assert (totals.labels, totals.series) == (["paid", "refunded"], [("", [9, 1])])


def test_a_pie_gathers_its_smallest_slices_and_keeps_the_total(stored, user):
    chart = plan_chart(stored("city n", [[f"c{n}", n] for n in range(1, 21)]), user, "pie")

    assert (len(chart.labels), chart.labels[-1], sum(chart.series[0][1])) == (10, "11 others", 210)


def test_private_labels_and_values_follow_the_viewers_right(stored, api, user, unmasking):
    result = stored("name:NAME orders pay:SALARY", [["张三", 2, 9000], ["李四", 1, 8000]])
    execution = chart_of(user, result, "bar", y="orders")

    assert words_in(api, execution).count("[NAME_") == 2
    assert chart_of(user, result, "bar", y=["pay"]).error["code"] == "cannot_draw"
    user.groups.add(unmasking)
    assert "张三" in words_in(api, execution)
    assert "9,000" in words_in(api, chart_of(user, result, "bar", y=["pay"]))


@pytest.mark.parametrize(
    ("rows", "kind", "arguments", "advice"),
    [
        ([["a", 1]], "bar", {"x": "town"}, "The columns are: city, n"),
        ([["a", "b"]], "bar", {}, "columns of numbers"),
        ([["a", float("nan")]], "line", {}, "no numbers"),
        ([], "bar", {}, "no rows"),
        ([["a", 1], ["a", 2]], "line", {}, "Group by it"),
        ([["a", 1], ["b", -2]], "pie", {}, "positive"),
        ([[f"c{n}", n] for n in range(61)], "bar", {}, "largest few"),
        ([["a", 1]] * 5001, "line", {}, "too many rows"),
    ],
)
def test_rows_that_make_no_honest_chart_get_advice(stored, user, rows, kind, arguments, advice):
    assert advice in chart_of(user, stored("city n", rows), kind, **arguments).error["detail"]

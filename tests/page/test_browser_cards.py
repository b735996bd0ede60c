"""Approval cards, tables, figures and batches, in Chromium."""

import re

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from tests.page.tab import LONG_ID, MARKUP, Tab
from tests.support.model import calls, says, together
from tools.connectors.sql.models import SavedQuery, Starter

PHONE_LABEL = re.compile(r"\[PHONE_[a-z]+\]")


def test_an_action_runs_once_approved_and_a_repeat_says_so(tab, model, receiver):
    refund = calls("refund", url=receiver.url, order=str(LONG_ID))
    model.script(refund, says("Refunded."), refund, says("Left alone."))
    tab.ask("Refund it")
    expect(tab(".action h2")).to_have_text(f"Refund 10 on order {LONG_ID}")
    expect(tab(".action")).to_contain_text("Nothing happens unless it is approved by")
    expect(tab.button("Stop")).to_be_hidden()
    assert tab.accessibility_faults() == []
    assert not receiver.received

    tab.button("Approve").dblclick()

    expect(tab.answer).to_have_text("Refunded.")
    expect(tab(".action")).to_contain_text("Approved by mei.")
    tab.ask("Again")
    expect(tab(".action").last).to_contain_text("Exactly this was already done on")
    tab.button("Reject").click()
    expect(tab.answer).to_contain_text("Left alone. ⚠ Not done: refund")
    assert len(receiver.received) == 1


@pytest.mark.slow
def test_a_second_person_decides_in_a_live_inbox_and_the_asker_corrects_and_edits(
    tab, model, receiver, make_user, site, browser
):
    call_command("set_tool", "refund", "--approval", "second")
    refunds = [calls("refund", url=receiver.url, order="7", amount=n) for n in (200, 150)]
    model.script(*refunds, says("Refunded."))
    with browser.new_context() as context:
        inbox = Tab(context.new_page(), site, make_user("lin"), "/approvals/")
        expect(inbox("#nothing")).to_be_visible()
        tab.ask("Refund it")
        expect(tab(".action")).to_contain_text("Waiting for a second person")
        expect(tab.button("Approve")).to_have_count(0)
        expect(inbox(".action")).to_contain_text("Asked for by mei")
        expect(inbox(".places .badge")).to_have_text("1")

        tab.ask("Make that 150")
        expect(inbox(".action").first).to_contain_text("a later card took its place")
        assert inbox.accessibility_faults() == []
        inbox.button("Approve").click()
        expect(inbox(".action header").last).to_contain_text("Succeeded")
        expect(tab.answer).to_have_text("Refunded.")
        expect(tab(".action").last).to_contain_text("Approved by lin.")

        tab.button("Edit").click()
        tab.page.get_by_label("amount").fill("50")
        tab.button("Make the new card").click()
        expect(inbox(".related")).to_contain_text("Refund 150.0 on order 7")
        inbox("[name=reason]").fill(MARKUP)
        inbox.button("Reject").click()

    expect(tab(".action").last).to_contain_text(f"Reason: {MARKUP}")
    expect(tab.answer).to_contain_text("Nothing was done.")
    assert [each.json["amount"] for each in receiver.received] == [150]


def test_a_table_is_shown_whole_sorted_charted_and_exported(tab, model, shop):
    def chart_and_file(request):
        result = {"result_id": request.result["result_id"]}
        chart = calls("draw_chart", **result, kind="bar", title=MARKUP, x="sku", y=["amount"])
        return together(chart, calls("export_result", **result, format="csv", name="退款明细"))

    model.script(calls("run_sql", sql="SELECT * FROM orders"), chart_and_file, says("Here."))
    tab.ask()
    tab.finished()
    first = tab(".sheet tbody tr").first.locator("td")

    with tab.page.expect_download() as download:
        tab(".file").click()
    assert download.value.suggested_filename == "退款明细.csv"
    assert len(download.value.path().read_text().splitlines()) == 26
    tab(".chart").scroll_into_view_if_needed()
    tab(".chart .spot").nth(1).hover()
    expect(tab(".tip")).to_have_text("00002amount 20.50")
    tab(".plot").press("End")
    expect(tab(".tip")).to_have_text("00025amount 250.50")
    expect(tab(".chart .title")).to_have_text(MARKUP)
    tab.page.get_by_text("Query data").click()
    expect(first).to_have_text([str(LONG_ID + 1), "00001", "10.50", PHONE_LABEL, MARKUP])
    expect(tab(".sheet tbody tr")).to_have_count(25)
    tab.button("amount").click()
    expect(tab("[aria-sort=ascending]")).to_be_visible()
    tab.button("amount").click()
    expect(first.nth(2)).to_have_text("250.50")
    assert tab.accessibility_faults() == []


def test_a_wide_table_takes_the_room_beside_the_text(tab, model, shop):
    def shown(names):
        columns = ", ".join(f"id AS {name}" for name in names)
        return calls("run_sql", sql=f"SELECT {columns} FROM orders LIMIT 2", title="Orders")

    tab.page.set_viewport_size({"width": 1200, "height": 1000})
    written = "|" + "unbreakableheading|" * 8 + "\n|" + "-|" * 8 + "\n|" + "x|" * 8
    model.script(together(shown("ab"), shown("abcdefgh")), says(written))
    tab.ask()
    tab.finished()
    tab(".has-rows").evaluate_all("all => all.forEach(it => it.open = true)")
    expect(tab(".sheet")).to_have_count(2)

    boxes = tab(".turn, .rows, .prose table").all()
    text, narrow, *wide = (each.bounding_box()["width"] for each in boxes)
    assert narrow == text and min(wide) > text + 100
    assert tab("#scroller").evaluate("it => it.scrollWidth == it.clientWidth")


def test_a_figure_opens_its_cell_and_an_invented_one_is_marked(tab, model, shop):
    invented, mixed = (
        says("Sales were 98,765."),
        says("One is **[170.5](=r1.amount[00017])**, and all are 4,321."),
    )
    query = "SELECT sku, amount FROM orders"
    model.script(invented, invented, calls("run_sql", sql=query), mixed, mixed)

    tab.ask()
    expect(tab.answer).to_have_text("Sales were [unverified].")
    tab(".withheld").click()
    expect(tab.answer).to_have_text("Sales were 98,765[unverified].")
    tab.ask("Look it up")
    expect(tab.answer).to_have_text("One is 170.5, and all are 4,321 [unverified].")
    tab.button("170.5").click()

    expect(tab("#source tr:has(mark) td")).to_have_text(["00017", "170.50"])
    expect(tab("#source mark")).to_have_text("170.50")
    expect(tab("#source pre")).to_have_text(query, use_inner_text=True)
    tab("#source").get_by_text("Propose as a saved query").click()
    tab("#proposal input").fill("Amounts")
    tab.button("Propose").click()
    expect(tab("#toast")).to_contain_text("Proposed")
    assert SavedQuery.objects.values_list("sql", "approved").get() == (query, False)


def test_a_saved_query_runs_with_no_model_and_a_starter_asks(page, site, user, model, shop):
    sql = "SELECT sku FROM orders WHERE phone = :phone"
    query = SavedQuery.objects.create(source=shop, name="by_phone", title="By phone", sql=sql)
    query.parameters.create(name="phone", label="Phone")
    Starter.objects.create(source=shop, question="What sold?")
    tab = Tab(page, site, user)
    expect(tab.button("What sold?")).to_be_visible()

    tab.button("Saved queries").click()
    page.get_by_label("Phone", exact=True).fill("13800138007")
    tab.button("Run").click()

    expect(tab(".sheet td")).to_have_text(["00007"])
    expect(tab(".query")).to_contain_text("Saved query “By phone”")
    tab.finished()
    assert not model.requests + model.light_requests
    model.script(says("Tea."))
    tab.ask("And that?")
    expect(tab.answer).to_have_text("Tea.")
    assert "13800138007" not in model.requests[0].text


def test_a_batch_shows_its_rows_then_a_receipt_and_retries_the_failed(tab, model, shop, receiver):
    def refund_each(request):
        each = {"url": receiver.url, "order": {"column": "id"}}
        result_id = request.result["result_id"]
        return calls("for_each_row", result_id=result_id, tool="refund", arguments=each)

    done, refused, lost = (str(LONG_ID + n) for n in (1, 2, 3))
    replies = {done: 200, refused: 400, lost: 503}
    receiver.reply = lambda sent: (replies[sent.json["order"]], {})
    query = calls("run_sql", sql="SELECT id FROM orders ORDER BY id LIMIT 3")
    model.script(query, refund_each, says("Partly."))
    tab.ask()
    expect(tab(".action tbody tr")).to_contain_text(list(replies))

    tab.button("Approve").click()
    tab.finished()
    expect(tab(".action header")).to_contain_text("Not all done")
    expect(tab(".places .badge")).to_have_text("1")
    tab.button("Outcome unknown 1").click()
    expect(tab(".action tbody tr")).to_have_count(1)
    tab.button("It was done").click()
    expect(tab.button("It was done")).to_have_count(0)
    replies[refused] = 200
    tab.button("Retry the rows that were not done").click()
    expect(tab.turns.nth(1).locator("[open] tbody tr")).to_contain_text([refused])
    tab.button("Approve").click()

    tab.finished(2)
    expect(tab.turns.first.locator(".answer")).to_have_text("Partly.")
    sent = sorted(each.json["order"] for each in receiver.received)
    assert sent == [done, refused, refused, lost]


def test_an_unknown_outcome_is_settled_by_a_person(tab, model, receiver):
    receiver.reply = lambda sent: (503, {})
    model.script(calls("refund", url=receiver.url, order="A"), says("Please check."))
    tab.ask()
    tab.button("Approve").click()
    expect(tab(".action")).to_contain_text("may or may not have happened")
    tab.finished()

    tab.button("It was not done").click()

    expect(tab(".action")).to_contain_text("This was not done.")
    expect(tab(".action")).to_contain_text("Outcome checked by mei.")

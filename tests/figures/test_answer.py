"""What happens around the check: the corrective round, other texts, and what code adds."""

from django.core.management import call_command

from conversations import actions
from tests.figures.support import BRAZIL, TOTAL, WEEK, marked, query
from tests.scheduling.support import webhook
from tests.support.model import Step, calls, delta, fails, says, together


def saying(text, step):
    return Step([delta(content=text), *step.parts])


def test_the_corrective_round_names_each_failure_and_its_value(shop, chat, model):
    wrong = "[48,120](=r1.total) from 977 shops"
    model.script(query(TOTAL), says(wrong), says("[48,211](=r1.total)"))

    turn = chat.send("Total?")

    complaint = model.requests[2].question
    assert "[48,120](=r1.total): Its value is 48210.55." in complaint
    assert "- 977, in “48,120 from 977 shops”: It has no citation" in complaint
    assert (turn["answer"], turn["checking"]) == ("48,211", False)


def test_a_corrective_round_and_a_retry_that_fail_keep_the_marked_text(shop, chat, model):
    model.script(query(TOTAL), says("[48,211](=r1.total) from 977 shops"), fails(400), fails(400))

    failed = chat.send("Total?")
    actions.retry(chat.user, chat.turn)
    retried = chat.carry_on()

    for turn in (failed, retried):
        assert (turn["status"], turn["answer"]) == ("failed", "48,211 from 977 [unverified] shops")
        assert [figure["formula"] for figure in turn["figures"]] == ["r1.total", None]


def test_text_before_a_call_is_kept_and_checked(answer):
    chart = calls("draw_chart", result_id="r1", kind="bar")
    analysis = "GMV was [¥143k](=sum(r1.gmv))."

    turn = answer(query(WEEK), saying(analysis, chart), "The chart is above.")

    assert turn["answer"] == "GMV was ¥143k.\n\nThe chart is above."
    assert turn["figures"][0]["kind"] == "cited"


def test_a_wrong_figure_before_a_call_is_mended_with_the_rest(shop, chat, model):
    chart = saying("GMV was ¥134k.", calls("draw_chart", result_id="r1", kind="bar"))
    model.script(query(WEEK), chart, says("See above."), says("GMV was [¥143k](=sum(r1.gmv))."))

    turn = chat.send("Chart it")

    assert "the whole answer" in model.requests[3].question
    assert turn["answer"] == "GMV was ¥143k."


def test_a_charts_title_is_checked(answer):
    def chart(title):
        return calls("draw_chart", result_id="r1", kind="bar", title=title)

    turn = answer(query(WEEK), chart("GMV up 12%"), chart("GMV: [¥143k](=sum(r1.gmv))"), "Done.")

    _query, refused, drawn = turn["executions"]
    assert refused["error"]["code"] == "untraced_figures"
    assert drawn["arguments"]["title"] == "GMV: ¥143k"


def test_a_query_loses_a_title_with_an_untraced_figure_and_the_model_is_told(answer, model):
    turn = answer(query(WEEK, title="GMV up 12%"), query(WEEK, title="GMV"), "Done.")

    assert [call["arguments"].get("title") for call in turn["executions"]] == [None, "GMV"]
    told = model.requests[-1].tool_messages
    assert ["title was dropped" in message for message in told] == [True, False]


def test_a_charts_legend_is_checked(answer):
    chart = calls("draw_chart", result_id="r1", kind="bar", y=["gmv"], names=["GMV, up 12%"])
    turn = answer(query(WEEK), chart, "Done.")
    assert turn["executions"][1]["error"]["code"] == "untraced_figures"


def test_a_marked_figure_cannot_be_sent_on(answer, chat, receiver, model):
    def send(text):
        return calls("send_to_target", target="team", text=text)

    call_command("add_target", "team", webhook(receiver), "--group", "ops")
    answer(query(WEEK), "GMV grew 15%.")

    waiting = answer(
        send("GMV grew 15%."), send("GMV was [¥143k](=sum(r1.gmv))."), "Sent.", question="Send 15%"
    )
    turn = chat.approve()

    assert waiting["executions"][0]["error"]["code"] == "untraced_figures"
    assert turn["answer"] == "Sent."
    [delivered] = receiver.received
    assert "GMV was ¥143k." in delivered.json["message"]


def test_code_says_which_writes_failed(answer):
    pauses = together(*(calls("change_schedule", id=n, do="pause") for n in (71, 72)))

    english = answer(pauses, "I paused it.")
    chinese = answer(pauses, "已暂停。", question="暂停")

    assert english["answer"].startswith("I paused it.\n\n⚠ Not done: ")
    assert english["answer"].count("⚠ Not done") == chinese["answer"].count("⚠ 未完成") == 2
    assert marked(english) == []


def test_code_says_which_writes_wait_until_they_are_done(answer, chat, receiver):
    refund = saying("I have refunded it.", calls("refund", url=receiver.url, order="A"))

    waiting = answer(refund, "Anything else?")

    assert "I have refunded it.\n\n⚠ Not done yet, as it is waiting" in waiting["answer"]
    assert chat.approve()["answer"] == "I have refunded it.\n\nAnything else?"


def test_an_answer_after_only_failed_queries_says_so(answer):
    failing = "SELECT count(*) FROM customerz"

    alone = answer(query(failing), "There are no customers in Brazil.")
    mended = answer(query(failing), query(BRAZIL), "There are 5.")

    assert alone["answer"] == (
        "There are no customers in Brazil.\n\n"
        "⚠ This answer rests on a failed query: no data came back."
    )
    assert mended["answer"] == "There are 5."


def test_a_question_back_rests_on_no_query(answer):
    failing = query("SELECT count(*) FROM customerz")
    asking = calls("ask_user", question="Which customers?", choices=["New", "All"])

    alone = answer(failing, asking, "")
    with_more = answer(failing, saying("There are none.", asking), "")

    assert alone["answer"] == "Which customers?"
    assert with_more["answer"].endswith("\n\n⚠ A query failed, so its data is missing here.")

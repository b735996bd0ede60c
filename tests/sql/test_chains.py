"""A query that names results runs again later, outside its chat, as one call."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from scheduling.models import Schedule
from tests.sql import servers
from tests.sql.joining import Desk
from tests.sql.shop import add_source, rule
from tests.support.model import calls, says
from tools.common.errors import ToolError
from tools.connectors.sql import chains
from tools.executor import steps
from tools.models import Execution
from tools.results import keeping
from tools.results.models import Result
from tools.results.tasks import expire_results

JOIN = "SELECT sum(amount) FROM orders WHERE id IN (SELECT order_id FROM r1)"


@pytest.fixture
def tickets(small_shop, tmp_path):
    url = servers.new_database("sqlite", tmp_path)
    servers.execute(url, "CREATE TABLE tickets (order_id text); INSERT INTO tickets VALUES ('2')")
    add_source(url, name="support")
    return url


def again(user, call):
    desk = Desk(user)
    return desk.rows(**call["arguments"]), Execution.objects.get(pk=desk.result.execution_id)


def test_a_chain_outlives_its_results_and_runs_under_the_runners_rights(
    tickets, user, make_user, monkeypatch
):
    desk = Desk(user)
    desk.told("SELECT order_id FROM tickets")
    desk.told(JOIN)
    sheet, kept = desk.bring(["factor"], [(2,)]), desk.result
    sql = f"SELECT * FROM r2, {sheet}, (SELECT count(*) FROM r1) n, (SELECT id FROM payroll) p"
    last = desk.told(sql)["result_id"]
    Result.objects.exclude(pk=kept.pk).delete()
    call, plain = chains.standalone_result(user, last), Execution.objects.get(arguments__sql=JOIN)
    monkeypatch.setattr(keeping, "keepers", [lambda: [call]])
    Result.objects.update(expires_at=timezone.now() - timedelta(1))
    expire_results()
    servers.execute(tickets, "INSERT INTO tickets VALUES ('3')")

    rows, execution = again(user, call)

    assert rows == [[50, 2, 2, 1]]
    made = Execution.objects.filter(scope=execution.pk, trace_id=execution.trace_id)
    assert [step.status for step in made] == ["succeeded"] * 2  # r1 is read twice, and made once
    assert Result.objects.filter(expires_at__gt=timezone.now()).count() == 2
    assert [column.name for column in chains.columns_of(user, call)][1] == "factor"
    other, shared = make_user("other"), chains.standalone_result(user, plain.result_id)
    assert Desk(other).error(**call["arguments"])["code"] == "not_found"  # the upload is not theirs
    rule("orders", row_filter="id <> 3")
    assert again(other, shared)[0] == [[20]]
    other.groups.first().source_grants.filter(source__name="support").delete()
    assert "r1 (run_sql)" in Desk(other).error(**shared["arguments"])["detail"]


def test_a_chain_only_reads_and_is_bounded(tickets, user, monkeypatch):
    desk = Desk(user)
    write = {
        "tool": "create_schedule",
        "arguments": {"name": "a", "prompt": "b", "cron": "0 9 * * *"},
    }
    for step, code in [(write, "not_permitted"), ({"tool": 1}, "invalid_arguments")]:
        assert desk.error(JOIN, inputs={"r1": step})["code"] == code
    assert not Execution.objects.filter(status="awaiting_approval").exists()
    desk.told("SELECT order_id FROM tickets")
    desk.told("SELECT order_id FROM r1, payroll")
    monkeypatch.setattr(steps, "MAX_STEPS", 1)
    with pytest.raises(ToolError, match="more than 1 steps"):
        call = {"tool": "run_sql", "arguments": {"sql": "SELECT * FROM r2"}}
        chains.standalone(user, call, desk.thread)
    with pytest.raises(ToolError, match="No result of this chat is named r2"):
        chains.standalone(user, call, uuid4())


def test_a_schedule_takes_sql_that_names_results(tickets, chat, model, user):
    def schedule(query):
        return calls("create_schedule", name="Tickets", cron="0 9 * * *", query=query)

    model.script(
        calls("run_sql", sql="SELECT order_id FROM tickets"),
        schedule(JOIN.replace("order_id", "nothing")),
        schedule(JOIN),
        says("Scheduled."),
    )
    chat.send("Report the GMV of orders with a ticket every morning")
    assert "No column nothing" in model.requests[2].tool_messages[-1]
    chat.approve()

    call = Schedule.objects.get().call
    assert call["arguments"]["inputs"]["r1"]["arguments"]["source"] == "support"
    assert again(user, call)[0] == [[20]]


def test_a_figure_that_a_filter_echoed_stays_unproven_in_later_results(small_shop, chat, model):
    model.script(
        calls("run_sql", sql="SELECT wage FROM payroll WHERE wage = 662001"),
        calls("run_sql", sql="SELECT r1.wage AS paid FROM r1, orders WHERE id = 1"),
        says("It was [662,001](=r2.paid)."),
    )
    model.respond = lambda _: says("It was [662,001](=r2.paid).")
    assert "[unverified]" in chat.send("What was paid?")["answer"]


def test_a_scheduled_prompt_cannot_name_a_result_of_this_chat(user):
    desk = Desk(user)
    prompt = f"Are the parcels in {desk.bring(['id'], [[1]])} late?"

    refused = desk.call(None, "create_schedule", name="Late", cron="0 9 * * *", prompt=prompt)

    assert "Schedule a query" in refused.error["detail"]

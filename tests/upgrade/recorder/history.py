"""What the users do, up to the crash that leaves work open."""

import json
import threading
from datetime import UTC, datetime

from tests.support.model import calls, fails, says, together
from tests.support.waiting import wait_for
from tests.upgrade import world
from tests.upgrade.installation import last_call
from tests.upgrade.recorder import setup

BY_REGION = "SELECT region, sum(amount) AS sales FROM orders GROUP BY region ORDER BY region"
PHONES = "SELECT code, phone FROM orders ORDER BY code"
DONE = says("Done.")


def live(site):
    """The turns and schedules that the tests know by name."""
    tools, turns_worker = (
        site.start("worker", "--concurrency=3", f"--queues={queues}")
        for queues in ("housekeeping,tools", "turns")
    )
    turns = private_chats(site) | evaluation(site) | writes(site)
    schedules = scheduled(site)
    forget_traffic(site)
    turns |= chat_with_figures(site)

    site.kill(turns_worker)
    site.api().post(f"/api/schedules/{schedules['prompt']}/run/")
    wait_for(lambda: site.runs(schedules["prompt"])[0]["turn"], 60, "a queued turn")
    turns["batch"] = half_a_batch(site)
    site.kill(tools)
    return {
        "turns": {name: {"id": t["id"], "session": t["session"]} for name, t in turns.items()},
        "schedules": schedules,
        "notified": [each.json["order"] for each in site.company.sent("/notify")],
    }


def chat_with_figures(site):
    def chart_and_export(request):
        result = request.result["result_id"]
        return together(
            calls("draw_chart", result_id=result, kind="bar", title="Sales"),
            calls("export_result", result_id=result, format="xlsx", name="sales"),
        )

    api, turns = site.api(), {}
    turns["hidden"] = site.ask("Guess our visitors", says("We had 48,213 visitors."))
    session = turns["hidden"]["session"]
    answer = says("CN sold 9,699 and EU 6,466, in total 16,165. Returns came to 73,519.")
    steps = calls("run_sql", sql=BY_REGION), chart_and_export, answer
    turns["figures"] = site.ask("Sales by region, as a chart and a file", *steps, session=session)
    api.post(f"/api/turns/{turns['figures']['id']}/rate/", rating=-1, comment="Which returns?")
    cited = says(f"茶叶需求旺盛，见[报道]({world.SOURCE_PAGE['url']})。")
    turns["web"] = site.ask(
        "茶叶行情如何？", calls("web_search", query="tea"), cited, session=session
    )
    button = {"name": "large_orders", "parameters": {"least": "2000"}}
    turns["saved"] = api.wait(api.post(f"/api/sessions/{session}/saved-query/", **button))
    return turns


def private_chats(site):
    """Mei's grows until it has a summary."""

    def name_a_phone(request):
        return says(f"A-0: {request.result['rows'][0][1]}")

    turns, phones = {}, (calls("run_sql", sql=PHONES), name_a_phone)
    turns["unmasked"] = site.ask("客户的电话是多少？", *phones)
    turns["masked"] = site.ask("List my customers", *phones, user="tom")
    turns["archive"] = site.ask("Open the archive", *phones, user="root")

    light = site.model.light
    site.model.light = lambda request: (
        says("Mei plans a tea fair.") if "Write a summary" in request.text else light(request)
    )
    session = turns["unmasked"]["session"]
    for word in ("one", "two", "three", "four"):
        site.ask(f"Point {word}", calls("current_time"), says("Noted."), session=session)
    turns["placeholder"] = site.ask("第一位客户呢？", *phones, session=session)
    root = site.browser("root")
    page = f"/admin/conversations/session/{session}/change/"
    wait_for(lambda: "tea fair" in root.open(page), 60, "the summary")
    return turns


def evaluation(site):
    """Its turn fails, so that it can be retried."""
    site.model.plays["Score this"] = [fails(400)]
    file = site.folder / "questions.jsonl"
    question = {"database": "shop", "question": "Score this", "gold_sql": BY_REGION}
    file.write_text(json.dumps(question))
    site.manage("evaluate", file, "--user=mei")
    [session] = site.api().get("/api/sessions/", search="Score this", archived=True)["results"]
    [turn] = site.api().get(f"/api/sessions/{session['id']}/turns/")["results"]
    return {"evaluation": turn}


def writes(site):
    def refund(order, session=None):
        call = calls("refund", order=order, amount="20.50")
        return site.ask(f"Refund {order}", call, DONE, session=session)

    done = site.approve(refund("done"))
    site.company.reply = lambda received: None
    unknown = site.approve(refund("unknown", done["session"]))
    site.company.reply = site.company.answer
    second = calls("credit", order="second")
    return {
        "done": done,
        "unknown": unknown,
        "own card": refund("waiting", done["session"]),
        "second card": site.ask("Credit an order", second, DONE),
    }


def scheduled(site):
    # Half a year away, so that no rule falls due by itself in a test.
    cron = f"0 9 1 {(datetime.now(UTC).month + 5) % 12 + 1} *"
    low_stock = "SELECT sku, units FROM stock WHERE units < 5"
    site.model.plays["Morning report"] = [says("All is quiet.")]
    ids, session = {}, site.api().new_session()
    for name, task in {
        "prompt": {"prompt": "Morning report"},
        "query": {"query": BY_REGION, "target": "运营群"},
        "alert": {"query": low_stock, "alert": "new_rows", "key": ["sku"], "target": "运营群"},
        "action": {"action": {"tool": "refund", "arguments": {"order": "yearly", "amount": 5}}},
        "periodic": {"action": {"tool": "credit", "arguments": {"order": "hourly"}}},
    }.items():
        create = calls("create_schedule", name=name, cron=cron, **task)
        card = site.ask(f"Schedule the {name}", create, DONE, session=session)
        site.approve(card, by="tom" if name == "periodic" else "mei")
        ids |= {each["name"]: each["id"] for each in site.api().get("/api/schedules/")["results"]}

    site.company.reply = lambda received: (400, {})
    assert site.run(ids["query"])["status"] == "failed"  # which leaves a notice
    site.company.reply = site.company.answer

    setup.periodic_task(site, ids["periodic"])
    beat = site.start("beat")
    wait_for(lambda: site.runs(ids["periodic"]), 60, "the periodic task")
    for name, schedule in ids.items():
        run = site.last_run(schedule) if name == "periodic" else site.run(schedule)
        assert run["status"] == "succeeded", run
    beat.terminate()  # it stores when it last sent each task
    beat.wait()
    return ids


def forget_traffic(site):
    """Retention, as of the day when it drops the requests so far: a third of a dump's size."""
    code = """
import datetime, time_machine
from django.conf import settings
from opsagent.monitoring import retention
with time_machine.travel(datetime.timedelta(days=settings.TRAFFIC_DAYS)):
    retention.apply()"""
    site.manage("shell", "--command", code)


def half_a_batch(site):
    """Three rows are done, the four that run at a time are in flight, and three are queued."""

    def for_each(request):
        row = {"order": {"column": "code"}, "phone": {"column": "phone"}}
        result = request.result["result_id"]
        return calls("for_each_row", result_id=result, tool="notify", arguments=row)

    def hold(received):
        if received.json["order"] > "A-2":
            threading.Event().wait()
        return site.company.answer(received)

    turn = site.ask("Text every customer", calls("run_sql", sql=PHONES), for_each)
    site.company.reply = hold
    site.api().post(f"{last_call(turn)}approve/")
    wait_for(lambda: len(site.company.sent("/notify")) == 7, 60, "rows in flight")
    return turn

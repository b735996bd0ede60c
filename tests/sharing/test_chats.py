import json
from datetime import timedelta
from importlib import import_module

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.apps import apps
from django.contrib.auth.models import Group
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from conversations import actions
from conversations.models import Notice, Session, ShareEvent, Turn
from conversations.sharing import continuing, shares, showing
from conversations.sharing.shares import Audience
from conversations.surfaces.socket.hub import hub
from opsagent.monitoring import retention
from tests.sharing.company import PHONE, TYPED_PHONE
from tests.sharing.crawling import connect, hang_up
from tests.support.chat import Chat, call_tool
from tests.support.model import calls, fails, says
from tools.connectors.services.models import Service
from tools.connectors.sql.models import Table
from tools.models import Execution, ToolPolicy
from tools.results.models import Result


def api_of(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return lambda method, url, **body: client.generic(
        method, url, json.dumps(body), "application/json"
    )


def queried(chat, model, sql, answer="Done."):
    model.script(calls("run_sql", sql=sql), says(answer))
    return chat.send("Look")


def shown(chat, reader):
    """For each turn, whether the reader sees it."""
    shares.share(chat.user, chat.session, Audience([reader]))
    session = Session.objects.get(pk=chat.session.pk)
    turns = showing.turns_for(reader, session, list(session.turns.order_by("number")))
    return [not turn["withheld"] for turn in turns]


def test_a_reader_reads_and_does_nothing_else(hire, model, make_user):
    ann, cai = hire("ann", "unmasked"), hire("cai", "east")
    chat, owner, reader = Chat(ann), api_of(ann), api_of(cai)
    model.script(
        calls("run_sql", sql="SELECT phone FROM customers WHERE id = 1"),
        lambda request: says(f"It is {request.result['rows'][0][0]}."),
    )
    first = chat.send(f"Is {TYPED_PHONE} the first one's?")
    second = queried(chat, model, "SELECT wage FROM zqpayroll")
    url, result = f"/api/sessions/{chat.session.pk}/", first["executions"][0]["result_id"]
    assert reader("GET", f"{url}turns/").status_code == 404
    assert owner("POST", f"{url}share/", users=["nobody"]).json()["code"] == "unknown_reader"

    named = owner("POST", f"{url}share/", users=["ann"], groups=["east"]).json()

    assert named == owner("GET", f"{url}share/").json() == {"users": [], "groups": ["east"]}
    assert Notice.objects.get(user=cai).text == "ann shared a chat with you."
    seen, withheld = reader("GET", f"{url}turns/").json()["results"]
    assert (seen["question"], seen["answer"]) == ("Is [PHONE] the first one's?", "It is [PHONE].")
    assert withheld == {"id": second["id"], "withheld": True, "answer": ""}
    [listed] = reader("GET", "/api/sessions/?shared=true").json()["results"]
    assert (listed["owner"], listed["title"]) == ("ann", seen["question"])
    export = f"/api/results/{result}/export.csv"
    assert [PHONE.encode() in b"".join(api("GET", export)) for api in (owner, reader)] == [1, 0]
    turn = f"/api/turns/{first['id']}/"
    writes = [("PATCH", url), *(("POST", url + verb) for verb in ("turns/", "share/"))]
    writes += [("POST", turn + verb) for verb in ("stop/", "retry/", "rate/")]
    assert {reader(*write, text="Hi", rating=1).status_code for write in writes} == {404}
    assert Client().get(chat.session.get_absolute_url()).status_code == 302
    records = ShareEvent.objects.order_by("pk").values_list("username", "action", "detail")
    assert list(records) == [
        ("ann", "shared", "groups: east"),
        ("cai", "viewed", ""),
        ("cai", "viewed", f"result {result}"),
    ]

    owner("PATCH", f"{url}share/", add={"users": ["cai"]}, remove={"groups": ["east"]})
    assert reader("GET", turn).status_code == 200
    ann.is_active = False
    ann.save()
    assert reader("GET", turn).status_code == reader("GET", export).status_code == 404


def test_asking_shares_nothing_without_a_click(user, make_user, chat, model):
    boss = make_user("wli", first_name="Li", last_name="Wang")
    ToolPolicy.objects.create(name="share", approval="none")
    assert call_tool(user, "share", thread=chat.session.pk, names="Lee").status == "failed"
    model.script(calls("share", names=["li wang"]), says("Shared."))

    [call] = chat.send("Show this to my boss")["executions"]

    assert (call["status"], call["card"]["details"][0]) == ("awaiting_approval", ["Users", "wli"])
    assert not shares.shared_with(Session, boss)
    [source] = chat.approve()["references"]
    assert source["url"] == model.requests[-1].result["link"]
    assert chat.session.get_absolute_url() in model.requests[-1].result["link"]
    assert api_of(boss)("GET", f"/api/turns/{chat.turn.pk}/").json()["answer"] == "Shared."
    call_tool(user, "share", approve=True, thread=chat.session.pk, names=["wli"], undo=True)
    assert not shares.shared_with(Session, boss) and not Notice.objects.filter(user=boss)


def test_the_model_is_told_when_a_reader_will_see_nothing(hire, make_user, model):
    chat = Chat(hire("ann", "crm", "ops"))
    hire("bob", "crm", "ops"), make_user("outsider", groups=[])
    model.script(calls("crm_it"), says("Done."))
    chat.send()
    model.script(calls("share", names=["bob", "outsider"]), says("Shared."))

    chat.send("Show this to them")
    chat.approve()

    assert model.requests[-1].result["tell_the_user"] == [
        "outsider lacks the rights to see 2 of this chat's 2 turns."
    ]


def test_what_nothing_vouches_for_is_withheld(hire, model, ops):
    ann, bob = hire("ann", "crm", "ops"), hire("bob", "crm", "ops")
    chat = Chat(ann)
    for step in (calls("no_such_tool"), calls("list_schedules"), calls("crm_it")):
        model.script(step, says("Done."))
        chat.send()
    model.script(calls("echo", text="hi"), says("Done."), says("Hello."))
    chat.send(), chat.send()
    assert shown(chat, bob) == [True, True, True, False, False]

    service = Service.objects.get()
    service.personal = Service().personal  # as it is until an admin says otherwise
    service.save()
    assert shown(chat, bob) == [True, True, False, False, False]
    bob.groups.remove(ops)
    assert shown(chat, bob) == [True, False, False, False, False]


def test_a_withheld_tables_name_counts_in_plain_words_too(hire, model):
    chat = Chat(hire("ann", "all"))
    model.script(says("I can plan with orders."), says("There is also a Layoff Plan."))
    chat.send(), chat.send()

    assert shown(chat, hire("bob", "east")) == [True, False]
    assert shown(chat, hire("eve", "all")) == [True, True]


def test_a_withheld_tables_name_counts_in_another_language_too(hire, model):
    ann, bob, eve = hire("ann", "all"), hire("bob", "east"), hire("eve", "all")
    chat, count = Chat(ann), calls("run_sql", sql="SELECT count(*) AS n FROM products")
    model.script(says("你好！" + "我可以查询商品、订单和裁员计划。" * 4), says("订单、裁员计划。"))
    chat.send("你好"), chat.send("有哪些表？")
    model.script(count, says("有 [2](=r1.n) 种。", thinking="不用看裁员计划"))
    chat.send("有几种商品？")
    Turn.objects.filter(pk=chat.turn.pk).update(recommendations=["看看裁员计划？"])
    model.script(says("如前所述，" * 20 + "有 [2](=r1.n) 种。"), says("不客气。"))
    chat.send("再说一遍"), chat.send("谢谢")

    assert shown(chat, eve) == [True] * 5
    assert "不用看裁员计划" in api_of(eve)("GET", f"/chat/{chat.session.pk}/").text
    assert shown(chat, bob) == [False, False, True, True, True]
    for path in (f"/chat/{chat.session.pk}/", f"/api/sessions/{chat.session.pk}/turns/"):
        text = api_of(bob)("GET", path).text
        assert "不客气" in text and "裁员" not in text
    Session.objects.filter(pk=chat.session.pk).update(summary="裁员计划", summarised_through=2)
    theirs = Chat(bob)
    theirs.session = continuing.continue_chat(bob, Session.objects.get(pk=chat.session.pk))
    model.script(says("好。"))
    theirs.send()
    assert "有几种商品" in str(model.requests[-1]) and "裁员" not in str(model.requests[-1])

    table = Table.objects.get(name="hr_layoff_plans")
    table.description = "裁员计划表，每季度更新"
    table.save()
    model.script(count, says("还可以看裁员计划。"))
    (other := Chat(ann)).send()
    assert (shown(other, bob), shown(other, eve)) == ([False], [True])

    model.script(count, says("Auch die Entlassungen."), count, says("Gut."))
    (other := Chat(ann)).send(), (bobs := Chat(bob)).send()
    assert shown(other, bob) == [True]
    table.confidential = True
    table.save()
    assert (shown(other, bob), shown(other, eve)) == ([False], [True])
    assert shown(bobs, hire("cai", "east")) == [True]  # its model was never told of that table


def test_a_question_back_needs_all_that_the_model_was_told(hire, model):
    chat = Chat(hire("ann", "all"))
    model.script(calls("ask_user", question="看哪个？", choices=["库存", "裁员计划"]))
    chat.send("怎么样？")
    queried(chat, model, "SELECT * FROM products")

    assert shown(chat, hire("bob", "east")) == [False, True]
    assert shown(chat, hire("eve", "all")) == [True, True]


def test_a_retried_turn_has_seen_what_came_after_it(hire, model):
    chat, reader = Chat(hire("ann", "all")), hire("cai", "east")
    queried(chat, model, "SELECT * FROM products")
    model.script(fails(400))
    chat.send()
    failed = chat.turn
    queried(chat, model, "SELECT wage FROM zqpayroll")
    assert shown(chat, reader) == [True, True, False]

    model.script(says("It is [8200055](=r2.wage)."))
    actions.retry(chat.user, failed)
    chat.carry_on()

    assert shown(chat, reader) == [True, False, False]


def test_removed_turns_and_those_of_older_releases_still_count(hire, model, settings):
    ann, peer, reader = hire("ann", "all"), hire("bob", "all"), hire("cai", "east")
    chat, old = Chat(ann), Chat(ann)
    queried(chat, model, "SELECT wage FROM zqpayroll")
    long_ago = {"created_at": timezone.now() - timedelta(days=9)}
    Turn.objects.update(**long_ago), Execution.objects.update(**long_ago)
    model.script(says("As I said."))
    chat.send()
    settings.AUDIT_DAYS = 8
    retention.apply()
    assert (shown(chat, peer), shown(chat, reader)) == ([True], [False])

    queried(old, model, "SELECT * FROM products")
    expired = queried(old, model, "SELECT * FROM products")["executions"][0]["result_id"]
    Result.objects.filter(pk=expired).delete()
    Turn.objects.update(drew_on=None), Execution.objects.update(drew_on=[])
    upgrade = import_module("conversations.migrations.0007_what_earlier_turns_drew_on")
    upgrade.record_inputs(apps, None)
    assert (shown(old, peer), shown(old, reader)) == ([True, True], [True, False])
    assert shown(chat, peer) == [False]  # nobody knows what its first turn drew on


def test_a_reader_goes_on_until_the_share_ends(hire, model):
    chat, cai = Chat(hire("ann", "all")), hire("cai", "east")
    queried(chat, model, "SELECT * FROM products", "zqteapot has [12](=r1.stock[zqteapot]).")
    queried(chat, model, "SELECT wage FROM zqpayroll", "zqsecret")
    shares.share(chat.user, chat.session, Audience([], [Group.objects.get(name="east")]))
    api, going_on = api_of(cai), Chat(cai)
    made = {api("POST", f"/api/sessions/{chat.session.pk}/continue/").json()["id"] for _ in "ab"}
    going_on.session = Session.objects.get(pk=made.pop())

    turn = queried(
        going_on, model, "SELECT sum(stock) AS n FROM r1", "[42](=r2.n), [30](=max(r1.stock))"
    )

    assert not made and [figure["supported"] for figure in turn["figures"]] == [True, True]
    assert "zqteapot has 12" in model.requests[-1].text
    assert "zqsecret" not in model.requests[-1].text
    dan = hire("dan", "all")
    assert shown(going_on, dan) == [False]  # continuing is no way to pass it on

    async def leave_the_group_while_watching():
        socket = await connect(cai, f"/ws/sessions/{going_on.session.pk}/")
        await socket.receive_output(30)
        await sync_to_async(cai.groups.set)([own])
        news = {"type": "turn", "turn": turn["id"], "state": turn | {"retries": 1}}
        hub._deliver(str(going_on.session.pk), news)
        last = await socket.receive_output(30)
        await hang_up(socket)
        return last["type"]

    own = Group.objects.get(name="own").pk
    assert async_to_sync(leave_the_group_while_watching)() == "websocket.close"
    derived = api("GET", f"/api/results/{turn['executions'][0]['result_id']}/")
    asked = api("POST", f"/api/sessions/{going_on.session.pk}/turns/", text="And?")
    assert (derived.status_code, asked.json()["code"]) == (403, "share_ended")


@pytest.mark.slow
def test_a_longer_chat_costs_its_reader_no_more_queries(hire, model):
    chat, reader = Chat(hire("ann", "all")), hire("bob", "all")
    shares.share(chat.user, chat.session, Audience([reader]))
    api, counts = api_of(reader), []
    for _ in range(2):
        for _ in range(21):
            queried(chat, model, "SELECT * FROM products")
        api("GET", chat.session.get_absolute_url())  # each turn is looked through once
        with CaptureQueriesContext(connection) as queries:
            assert api("GET", chat.session.get_absolute_url()).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]

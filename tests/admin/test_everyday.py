"""Routine steps in admin, and in the settings, do what they seem to."""

import os
import re
from uuid import uuid4

import pytest
from django.contrib import admin
from django.contrib.admin.utils import flatten_fieldsets, label_for_field
from django.contrib.auth.models import Group, Permission
from django.core.exceptions import ValidationError
from django.utils import translation
from django_celery_beat.models import CrontabSchedule, IntervalSchedule, PeriodicTask

from conversations.models import Message, ModelCall, ShareEvent, Turn
from opsagent.accounts.models import Token, User
from opsagent.environment import Environment
from opsagent.evaluation.models import QuestionSet
from scheduling.boards import actions as boards
from scheduling.boards import pinning, planning
from scheduling.models import Run, Schedule
from tests.admin.browsing import Tab, address
from tests.admin.records import one_of_each
from tests.admin.test_routes import ONLY_A_LIST
from tests.sql.joining import Desk
from tests.support.model import calls, says
from tools.connectors.sql import chains
from tools.connectors.sql.models import Grant, Source
from tools.masking import vault
from tools.models import Execution
from tools.results import access


def test_renamed_source_keeps_its_calls_chains_blocks_and_results(login, root, user, shop):
    Grant.objects.update(unmask=True)
    query = shop.saved_queries.create(
        name="sums", title="Sums", sql="SELECT sum(total) FROM orders"
    )
    desk = Desk(user)
    people = desk.call("SELECT id, phone FROM shop.orders", source="shop").result_id
    counted = desk.call("SELECT count(*) AS n FROM r1").result_id
    chain = chains.standalone_result(user, counted)
    block = boards.pin(user, boards.create(user, "Daily"), pinning.of_result(user, counted, None))

    for row, name in ((shop, "store"), (shop, "market"), (query, "totals")):
        assert Tab(login(root), row).save(name=name)

    assert vault.may_unmask(user, access.open_result(user, people).origin)
    for call in (chain, planning.as_theirs(block, user)[2]):
        assert Desk(user).call(None, call["tool"], **call["arguments"]).status == "succeeded"
    assert desk.call(None, "run_saved_query", name="sums").status == "succeeded"
    with pytest.raises(ValidationError, match="former name of “market”"):
        Source(name="shop").clean()
    assert Tab(login(root), shop).save(name="shop")


def test_row_rule_is_checked_against_its_table(login, root, shop):
    rule = Grant.objects.get().rules.create(table=shop.tables.get())
    client = login(root)
    right = ["TOTAL > 1 AND orders.address = :username"]
    right += ["id IN (SELECT o.id FROM orders o WHERE o.total > orders.total)"]
    right += ["id IN (SELECT n FROM (SELECT id AS n FROM orders) s)"]
    wrong = {
        "contry = 'Germany'": "no column “contry”",
        'address = "Germany"': "no column",
        "users.id = 1": "no column “users.id”",
        "id IN (SELECT idd FROM orders)": "no column “idd”",
        "id IN (SELECT id FROM ordres)": "ordres",
    }

    for condition in right:
        assert Tab(client, rule).save(row_filter=condition), condition
    for condition, said in wrong.items():
        assert not (tab := Tab(client, rule)).save(row_filter=condition), condition
        assert said in re.search('class="errorlist.*', tab.text)[0]


def test_timeline_has_a_saved_querys_sql_and_rules(login, auditor, shop, chat, model):
    Grant.objects.get().rules.create(table=shop.tables.get(), row_filter="id IN (1, 2)")
    shop.saved_queries.create(name="calls", title="Calls", sql="SELECT phone FROM orders")
    model.script(calls("run_saved_query", name="calls"), says("Here."))
    chat.send("Whom to ring?")
    client = login(auditor)

    page = client.get(address(Turn, "change", chat.turn.pk)).text

    assert "<code>SELECT phone FROM orders</code>" in page
    assert "<code>(id IN (1, 2))</code> · Masked columns: phone" in page
    for kind in (Turn, Message, ModelCall, Execution):
        assert client.get(address(kind), {"q": "mei"}).context["cl"].result_count


def test_execution_links_to_whatever_it_is_part_of(login, root):
    one_of_each()
    query, run = Execution.objects.get(), Run.objects.get()
    for scope in (run.pk, query.pk, uuid4()):
        Execution.objects.create(pk=uuid4(), scope=scope, thread=scope, status="succeeded")
    client = login(root)

    links = re.findall('field-turn"><a href="([^#]*)', client.get(address(Execution)).text)

    assert [client.get(link).status_code for link in links] == [200] * 3


def test_periodic_task_starts_a_schedule_and_beats_own_are_out_of_reach(login, root):
    one_of_each()
    hourly = IntervalSchedule.objects.get(every=2, period="hours")
    often = IntervalSchedule.objects.get_or_create(every=5, period="seconds")[0]
    unless_beat_runs = {"interval": often, "enabled": False}
    sweeper = PeriodicTask.objects.get_or_create(unless_beat_runs, name="Sweep lost work")[0]
    client, schedule = login(root), Schedule.objects.get()
    tab = Tab(client, address(PeriodicTask, "add"))
    typed = {"task": "scheduling.tasks.start_schedule", "name": "Hourly"}

    assert not tab.save(**typed, args="[999999]", interval=hourly.pk)
    assert tab.save(args=schedule.pk, interval=hourly.pk)

    assert PeriodicTask.objects.get(name="Hourly").args == f"[{schedule.pk}]"
    for row in (sweeper, sweeper.interval):
        client.post(address(type(row), "delete", row.pk), {"post": "yes"})
    sweeper.refresh_from_db()


def test_leaving_auditors_leaves_admin_unless_there_is_more_to_do(login, root, auditor):
    group, editors = auditor.groups.get(), Group.objects.create(name="editors")
    editors.permissions.add(Permission.objects.get(codename="change_term"))

    def is_staff():
        return User.objects.get(pk=auditor.pk).is_staff

    assert Tab(login(root), auditor).save(groups=[editors.pk]) and is_staff()
    auditor.groups.set([group])
    assert Tab(login(root), auditor).save(groups=None) and not is_staff()
    for leave in (lambda: group.user_set.remove(auditor), auditor.groups.clear, group.delete):
        group.user_set.add(auditor, root)
        assert is_staff()
        leave()
        assert not is_staff()
    assert User.objects.get(pk=root.pk).is_staff


def test_reloading_a_new_tokens_page_issues_no_other(login, root):
    client = login(root)
    tab = Tab(client, address(Token, "add"))
    sent = tab.values | {"user": root.pk}

    assert "ops_" in client.post(tab.path, sent).text
    assert "shown only once" in client.post(tab.path, sent, follow=True).text
    assert Token.objects.count() == 1
    Tab(client, tab.path).save(user=root.pk)
    assert Token.objects.count() == 2


def test_every_page_and_field_has_a_chinese_name(rf, root, login):
    one_of_each()
    request = rf.get("/")
    request.user, names = root, {}
    with translation.override("zh-hans"):
        for model, page in admin.site._registry.items():
            meta, row = model._meta, page.get_queryset(request).first()
            own = [meta.app_config.verbose_name, meta.verbose_name, meta.verbose_name_plural]
            if row is not None and meta.label not in ONLY_A_LIST:
                for part in (page, *page.get_inline_instances(request, row)):
                    form = part._get_form_for_get_fields(request, row)
                    shown = flatten_fieldsets(part.get_fieldsets(request, row))
                    for name in [*shown, *(page.list_display if part is page else ())]:
                        if (
                            part is not page
                            and part.model._meta.get_field(name).related_model is model
                        ):
                            continue  # an inline's link to its parent is not shown
                        field = form.base_fields.get(name)
                        own.append(
                            (field and field.label)
                            or label_for_field(name, part.model, part, form=form)
                        )
            names |= {f"{meta.label}: {name}": str(name) for name in own}

    english = [
        k
        for k, name in names.items()
        if name.isascii() and name.upper() not in ("ID", "SQL", "API")
    ]
    english += [key for key, name in names.items() if re.search("[^ -~]s$", name)]  # a plural
    User.objects.update(language="zh-hans")
    assert "Can view" not in login(root).get(address(Group, "add")).text
    assert '"Choose all %s": "\\u' in login(root).get("/admin/jsi18n/").text
    assert not english, "; ".join(english)
    ModelCall.objects.update(endpoint="Environment")
    CrontabSchedule.objects.get_or_create(minute="0", hour="9")
    pages = [(Turn, "change"), (QuestionSet, "delete"), (ShareEvent, "changelist")]
    pages += [(ModelCall, "changelist"), (ModelCall, "change"), (PeriodicTask, "add")]
    for model, page in pages:
        row = [model.objects.first().pk] if page in ("change", "delete") else []
        text = login(root).get(address(model, page, *row)).text
        assert not re.search(r">\s*(Attempt|session\b|Environment|scheduling\.)|m/h", text), model


def test_env_file_is_read_as_meant(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"SET": "first"})
    lines = ["TOKENS=20,000", "ZONE=Asia/Shanghai ", "MODEL=main  # checked", "KEY=a$b${c}#d"]
    lines += ['OPTIONS={"temperature": 0}', "EMPTY=", "HOSTS=a.com, b.com", "SET=second"]
    (file := tmp_path / ".env").write_text("\r\n".join(lines), "utf-8-sig")
    (env := Environment()).load(file)

    assert (env.int("TOKENS", 0), env.float("EMPTY", 1.5)) == (20_000, 1.5)
    assert [env.str(name, "") for name in ("MODEL", "KEY", "SET")] == ["main", "a$b${c}#d", "first"]
    assert env.time_zone("ZONE", "UTC") == "Asia/Shanghai"
    assert (env.json("OPTIONS", {}), env.list("HOSTS", [])) == (
        {"temperature": 0},
        ["a.com", "b.com"],
    )

    wrong = [(env.int, "20k"), (env.int, "-1"), (env.float, "1,5"), (env.bool, "maybe")]
    wrong += [(env.time_zone, "Asia"), (env.json, "[1]"), (env.url, "ops.example.com")]
    wrong += [(lambda name, _default: env.one_of(name, "chat", "responses"), "response")]
    for read, text in wrong:
        os.environ["OPSAGENT_X"] = text
        with pytest.raises(SystemExit, match="OPSAGENT_X must be"):
            read("OPSAGENT_X", None)

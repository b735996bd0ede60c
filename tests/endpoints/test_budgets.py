from datetime import UTC, datetime
from decimal import Decimal

import pytest
import time_machine
from django.contrib.auth.models import Group

from conversations.endpoints import budgets
from conversations.endpoints.models import Budget
from conversations.models import ModelCall
from opsagent.admin_site import deleting
from tests.support.chat import Chat
from tests.support.model import says
from tools.common.errors import Refusal

MAY = datetime(2030, 5, 20, 3, tzinfo=UTC)
JUNE_IN_SHANGHAI = datetime(2030, 5, 31, 16, 1, tzinfo=UTC)


def test_own_limit_beats_the_most_generous_group_which_beats_the_default(user, ops, settings):
    def limits():
        return {limit.kind: limit.most for limit in budgets.limits_of(user)}

    assert limits() == {"daily_tokens": settings.DAILY_TOKENS}
    Budget.objects.create(group=ops, daily_tokens=10, monthly_cost=5)
    analysts = Group.objects.create(name="analysts")
    Budget.objects.create(group=analysts, daily_tokens=20)
    assert limits() == {"daily_tokens": 10, "monthly_cost": 5}
    user.groups.add(analysts)
    assert limits() == {"daily_tokens": 20, "monthly_cost": 5}
    Budget.objects.create(user=user, daily_tokens=0)
    assert limits() == {"daily_tokens": 0, "monthly_cost": 5}
    with pytest.raises(Refusal, match="no allowance"):
        budgets.check(user)


def test_cost_is_fixed_at_the_call_and_a_month_of_it_runs_out(usual, chat, model, root, login):
    usual.input_price, usual.cached_price, usual.output_price = 10_000, 1_000, 50_000
    usual.light_input_price = usual.light_output_price = 1_000
    usual.save()
    Budget.objects.create(user=chat.user, monthly_cost=1)
    half_cached = says("Hello.")
    half_cached.parts[-2]["usage"]["prompt_tokens_details"] = {"cached_tokens": 50}
    model.script(half_cached, says("Again."))

    with time_machine.travel(MAY):
        chat.send()
        usual.input_price = 0
        usual.save()
        costs = dict(ModelCall.objects.values_list("purpose", "cost"))
        assert costs == {"round": Decimal("1.05"), "follow_ups": Decimal("0.11")}
        with pytest.raises(Refusal, match=r"renews at 2030-06-01 00:00\. Boards and saved"):
            chat.send()
        planned = chat.send(
            origin="button", planned_call={"tool": "echo", "arguments": {"text": "a"}}
        )
        assert planned["status"] == "completed"
        tables = login(root).get("/admin/endpoints/usage/").text.split("<table")[-3:]
        for table, said in zip(tables, ["1.0500", "ops", "mei"], strict=True):
            assert said in table
        assert "1.1600" in tables[1]
    with time_machine.travel(JUNE_IN_SHANGHAI):
        assert chat.send()["answer"] == "Again."


def test_only_far_from_the_limit_is_the_days_sum_put_off(chat, model, settings, monkeypatch):
    def spend(tokens):
        ModelCall.objects.create(user=chat.user, input_tokens=tokens, duration_ms=1)

    model.respond = lambda _: says("Hello.")
    chat.send()
    spend(settings.DAILY_TOKENS)
    chat.send()
    monkeypatch.setattr(budgets, "PLENTY_SECONDS", 0)
    Budget.objects.create(user=chat.user, daily_tokens=2 * settings.DAILY_TOKENS)
    chat.send()
    spend(settings.DAILY_TOKENS)
    with pytest.raises(Refusal, match="today's allowance"):
        chat.send()


def test_a_lowered_or_near_limit_holds_at_once(chat, model):
    model.respond = lambda _: says("Hello.")
    chat.send()
    budget = Budget.objects.create(user=chat.user, daily_tokens=1)
    with pytest.raises(Refusal, match="today's allowance"):
        chat.send()

    budget.daily_tokens = budgets.TODAY.used(chat.user) + 1
    budget.save()
    chat.send()
    with pytest.raises(Refusal, match="today's allowance"):
        chat.send()


def test_a_shared_budget_binds_every_member(chat, ops, make_user, model):
    li, outsider = make_user("li"), make_user("wu", groups=[])
    Budget.objects.create(group=ops, shared=True, monthly_tokens=200)
    Budget.objects.create(user=li, monthly_tokens=10**9)
    model.script(says("Hello."))
    chat.send()

    with pytest.raises(Refusal, match="The group ops has used"):
        Chat(li).send()
    budgets.check(outsider)
    assert "Delete it first" in str(deleting.objections([ops]))

"""Turns that a process keeps in memory must read as they would from the database."""

from datetime import timedelta
from unittest.mock import DEFAULT, patch

import pytest
from django.utils import timezone

from conversations import actions, llm
from conversations.agent import loop, memory
from conversations.audit.model_calls import request_as_sent
from conversations.models import ModelCall, Turn
from conversations.turns import queue
from conversations.turns.dispatcher import dispatcher
from opsagent.monitoring import retention
from tests.support.model import calls, fails, says, together
from tools.masking import known


@pytest.fixture(autouse=True)
def no_follow_ups(settings):
    settings.FOLLOW_UPS = False


def history_sent(chat, model):
    """As in a web process, which drives a turn as it enters, and may then read no earlier one."""
    model.script(says("Ok"))
    with patch.multiple(dispatcher, drives_here=DEFAULT, begin=DEFAULT) as web:
        actions.ask(chat.user, chat.session.pk, "And now?")
    llm.run(loop.begin(*web["begin"].call_args.args))
    return model.requests[-1]["messages"][:-1]


def test_kept_turns_read_as_stored_ones(chat, model):
    both = together(calls("echo", text='{"orders": 1284}' + " " * 500), calls("no_such_tool"))
    model.script(both, says("There were 999 orders."), says("Some."), says("Hello"))
    chat.send("Ring 13812345678 about the orders")
    chat.send("Hello")
    assert sum(key[0] == chat.session.pk for key in memory._kept) == 2

    kept = history_sent(chat, model)
    memory._kept.clear()

    assert history_sent(chat, model)[: len(kept)] == kept


def test_a_turn_that_is_driven_as_it_enters_reads_no_kept_one(chat, model, user, monkeypatch):
    history_sent(chat, model)
    earlier = history_sent(chat, model)
    entered = actions.ask(user, chat.session.pk, "Next")
    turn = queue.claim_next(chat.session.pk)
    turn.entered_under = entered.entered_under
    monkeypatch.delattr(memory, "_earlier_turns")
    model.script(says("Ok"))

    llm.run(loop.begin(turn))

    sent = model.requests[-1]["messages"]
    assert (sent[: len(earlier)], len(sent)) == (earlier, len(earlier) + 3)


def test_a_name_that_is_learnt_later_leaves_a_kept_turn(chat, model):
    model.script(says("Thaddeus Okonkwo has not paid."))
    chat.send("Who is late?")
    assert "Okonkwo" in str(history_sent(chat, model))

    known.learn("column:1", "shop", [known.Value("NAME", "Thaddeus Okonkwo")])

    sent = str(history_sent(chat, model))
    assert "Okonkwo" not in sent
    assert "[NAME_" in sent


def test_a_turn_that_can_still_change_is_read_afresh(chat, model, user):
    model.script(fails(400))
    chat.send("First")
    failed = chat.turn
    assert "This turn failed" in str(history_sent(chat, model))

    model.script(says("Better now"))
    actions.retry(user, failed)
    chat.carry_on()

    assert history_sent(chat, model)[2]["content"] == "Better now"


def test_a_turn_that_retention_has_removed_is_not_sent(chat, model, settings):
    model.script(says("Long ago"))
    chat.send("First")
    Turn.objects.update(created_at=timezone.now() - timedelta(days=settings.AUDIT_DAYS + 1))
    memory._kept.clear()
    assert "Long ago" in str(history_sent(chat, model))

    retention.apply()

    assert "Long ago" not in str(history_sent(chat, model))


def test_kept_turns_follow_a_change_of_time_zone(chat, model, user):
    history_sent(chat, model)
    user.timezone = "Europe/Paris"
    user.save()
    assert history_sent(chat, model)[1]["content"].endswith("Europe/Paris)")


def test_the_audit_is_whole_though_it_stores_only_what_is_new(chat, model):
    for _ in range(3):
        history_sent(chat, model)
    recorded = map(request_as_sent, ModelCall.objects.order_by("pk"))
    for stored, sent in zip(recorded, model.requests, strict=True):
        assert (stored["messages"], stored["tools"]) == (sent["messages"], sent["tools"])

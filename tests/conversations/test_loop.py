import json
import threading
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from conversations import actions, llm
from conversations.agent import loop
from conversations.audit import model_calls
from conversations.models import Fragment, Instruction, Session, Turn
from conversations.turns import driver, queue
from conversations.turns.dispatcher import dispatcher
from conversations.turns.transcript import Interrupted, Transcript
from tests.support.model import Step, calls, delta, ending, fails, raw_calls, says, together
from tools.common.errors import Refusal
from tools.common.values import to_json
from tools.models import Execution


def test_every_message_of_a_turn_is_stored(chat, model):
    model.script(calls("echo", text="ping"), says("Pong."))

    turn = chat.send("Ping it")

    assert (turn["status"], turn["answer"]) == ("completed", "Pong.")
    system, question, call, reply, answer = chat.turn.messages.all()
    assert [m.role for m in (system, question, call, answer)] == [
        "system",
        "user",
        *["assistant"] * 2,
    ]
    assert (reply.tool_call_id, reply.tool_name) == (call.calls[0]["id"], "echo")
    assert (reply.arguments, reply.content) == ({"text": "ping"}, "ping")


def test_calls_run_side_by_side(chat, model, receiver):
    both_arrived = threading.Barrier(2, timeout=20)
    receiver.reply = lambda _: (200, both_arrived.wait())
    model.script(together(*[calls("fetch", url=receiver.url)] * 2), says("Ok"))

    chat.send()

    assert sorted(model.requests[1].tool_messages) == ["0", "1"]


@pytest.mark.parametrize(
    ("name", "arguments", "code"),
    [
        ("no_such_tool", "{}", "unknown_tool"),
        ("不 legal!" * 20, "{}", "unknown_tool"),
        ("echo", '{"text": "unclosed', "invalid_json"),
        ("echo", "[1]", "invalid_json"),
        ("echo", '{"text": 1e999}', "invalid_json"),
        ("echo", '{"text":' + "[" * 5000, "invalid_json"),
        ("echo", '{"txet": "typo"}', "invalid_arguments"),
        ("echo", json.dumps({"text": "x" * 100_001}), "invalid_arguments"),
        ("fetch", '{"url": "http://127.0.0.1:not-a-port/"}', "tool_error"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_call_becomes_a_tool_message(chat, model, name, arguments, code):
    model.script(raw_calls((name, arguments)), says("Sorry."))

    turn = chat.send()

    assert turn["status"] == "completed"
    assert (
        turn["executions"][0]["error"]["code"] == model.requests[1].result["error"]["code"] == code
    )


def test_a_call_that_was_cut_off_never_runs(chat, model):
    cut = {"index": 0, "id": "a", "function": {"name": "current_time", "arguments": "{}"}}
    model.script(Step([delta(tool_calls=[cut]), *ending("length")]), says("Sorry."))
    [execution] = chat.send()["executions"]
    assert (execution["attempts"], execution["error"]["code"]) == (0, "truncated")


def test_an_id_that_recurs_across_turns_gets_its_own_execution(chat, model):
    same = {"index": 0, "id": "q:0", "function": {"name": "current_time", "arguments": ""}}
    model.script(*[Step([delta(tool_calls=[same]), *ending("stop")]), says("Now.")] * 2)
    chat.send()
    chat.send()
    assert Execution.objects.filter(status="succeeded").count() == 2


def test_the_last_round_is_told_to_answer_now(chat, model):
    model.respond = lambda r: says("Enough.") if "tool_choice" in r else calls("current_time")
    assert chat.send()["answer"] == "Enough."
    *earlier, last = model.requests
    assert (len(earlier), last["tool_choice"], last.tools) == (7, "none", earlier[0].tools)
    assert "Answer now" in last.question
    assert "Answer now" not in earlier[-1].text


def test_a_server_that_ignores_tool_choice_is_asked_again_without_tools(chat, model, settings):
    settings.MAX_ROUNDS = 2
    model.respond = lambda request: calls("current_time") if request.tools else says("Enough.")
    turn = chat.send()
    assert (turn["answer"], len(turn["executions"]), len(model.requests)) == ("Enough.", 1, 3)


@pytest.mark.parametrize("rounds", [1, 8])
def test_markup_is_never_the_answer(chat, model, settings, rounds):
    settings.MAX_ROUNDS = rounds
    markup = says("Let me look.", '<tool_call>{"name": "current_time"}</tool_call>')
    model.script(markup, says("Hello."), markup, markup)

    assert chat.send()["answer"] == "Hello."
    assert "(Automatic" in model.requests[1].question
    turn = chat.send()
    assert (turn["error"]["code"], turn["executions"]) == ("model_markup", [])
    assert "tool_call" not in turn["answer"]


def test_thinking_without_its_opening_tag_is_no_part_of_the_answer(chat, model):
    model.script(says("reason", "ing</th", "ink>Hello."))
    turn = chat.send()
    assert (turn["thinking"], turn["answer"]) == ("reasoning", "Hello.")


def test_a_providers_long_id_goes_back_to_it_but_is_not_kept_for_others(chat, model, monkeypatch):
    monkeypatch.setattr("tests.support.model.objection", lambda request: None)
    own = "tool_current_time_" + "x" * 200
    details = [{"type": "reasoning.encrypted", "id": own, "data": "x"}]
    made = [{"index": 0, "id": own, "function": {"name": "current_time"}}]
    model.script(Step([delta(tool_calls=made, reasoning_details=details), *ending("stop")]))
    model.respond = lambda _: says("Now.")
    chat.send()
    chat.send()

    call, reply = model.requests[1]["messages"][-2:]
    assert call["reasoning_details"] == details
    assert call["tool_calls"][0]["id"] == reply["tool_call_id"] == own
    assert own not in model.requests[2].text


def test_requests_shrink_to_the_tokens_that_the_provider_reports(chat, model, settings):
    def counted(request):
        return 3 * llm.estimate_tokens(to_json(request))

    def respond(request):
        step = says("Ok") if request.tool_messages else calls("echo", text="word " * 1_500)
        step.parts[-2]["usage"]["prompt_tokens"] = counted(request)
        return step

    settings.MODEL, settings.CONTEXT_TOKENS, model.respond = "dense", 28_000, respond
    assert chat.send()["answer"] == "Ok"
    assert model.requests[1].tool_messages[0].endswith("(cut)")
    assert counted(model.requests[1]) < 28_000


def test_a_model_that_will_not_stop_calling_fails_the_turn(chat, model, settings):
    settings.MAX_ROUNDS = 2
    model.respond = lambda _: calls("current_time")
    turn = chat.send()
    assert turn["error"]["code"] == "too_many_rounds"
    assert [execution["status"] for execution in turn["executions"]] == ["succeeded", "failed"]


def test_a_failed_turn_names_the_cause_and_resumes_from_its_rows(chat, model, user, receiver):
    model.script(calls("fetch", url=receiver.url), *[fails(503, "overloaded")] * 4, says("Ok"))
    turn = chat.send()
    assert (turn["status"], turn["error"]["code"]) == ("failed", "model_unavailable")
    assert "overloaded" in turn["error"]["detail"]

    actions.retry(user, chat.turn)
    turn = chat.carry_on()

    assert (turn["status"], turn["answer"], turn["error"]) == ("completed", "Ok", None)
    assert len(receiver.received) == 1
    with pytest.raises(Refusal, match="Only a failed"):
        actions.retry(user, chat.turn)


def test_an_error_never_shows_our_key(chat, model, settings):
    model.script(fails(401, f"Incorrect key {settings.MODEL_API_KEY}"))
    assert settings.MODEL_API_KEY not in chat.send()["error"]["detail"]


def test_the_prefix_is_the_same_from_turn_to_turn_and_has_the_companys_words(chat, model):
    Instruction.objects.create(title="Currency", text="Amounts are in yuan.")
    Instruction.objects.create(title="Old", text="Amounts are in euros.", enabled=False)
    model.respond = lambda _: says("Ok")
    chat.send("One")
    chat.send("Two")

    first, second = model.requests
    assert "in yuan" in first["messages"][0]["content"]
    assert "in euros" not in first.text
    assert (first["tools"], first["messages"]) == (second["tools"], second["messages"][:2])


def test_vendor_fields_go_only_to_the_model_that_wrote_them(chat, model, settings):
    model.respond = lambda _: says("Ok", thinking="private thought")
    chat.send()
    chat.send()
    settings.MODEL = "another"
    chat.send()
    assert ["private thought" in request.text for request in model.requests] == [False, True, False]


def test_odd_text_is_stored(chat, model):
    odd = "👩‍👩‍👧\x00\x1b[0m\ud83d\ta|b\r\n"
    model.script(raw_calls(("echo", '{"text": "a\\u0000b"}')), says(odd, "end", thinking=odd))
    turn = chat.send(odd + "end")
    assert turn["answer"] == turn["question"] == "👩‍👩‍👧\ufffd\x1b[0m\ufffd\ta|b\r\nend"
    assert turn["executions"][0]["status"] == "succeeded"


def test_a_private_value_in_a_question_reaches_a_tool_but_not_the_model(chat, model):
    def label(request):
        return request.question.split()[1]

    model.script(lambda r: calls("echo", text=label(r)), lambda r: says(f"It is {label(r)}"))

    turn = chat.send("Call 13812345678 back")

    assert turn["answer"] == "It is 13812345678"
    assert not any("13812345678" in r.text for r in model.requests + model.light_requests)


def expire_lease():
    Turn.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))
    queue.sweep()


def test_a_dead_drivers_turn_is_taken_over_and_its_late_writes_are_refused(chat, model, user):
    chat.turn = actions.ask(user, chat.session.pk, "Hello")
    dead = Transcript.load(queue.claim_next(chat.session.pk))
    assert queue.claim_next(chat.session.pk) is None

    expire_lease()
    model.script(says("Resumed."))

    assert chat.carry_on()["answer"] == "Resumed."
    with pytest.raises(Interrupted):
        dead.write(answer="late")


def test_a_turn_that_keeps_killing_its_driver_ends(chat, user):
    chat.turn = actions.ask(user, chat.session.pk, "Hello")
    for _ in range(driver.MAX_TAKEOVERS + 1):
        queue.claim_next(chat.session.pk)
        expire_lease()
    assert chat.carry_on()["error"]["code"] == "interrupted"


def test_a_parked_turn_holds_nothing_and_stop_cancels_its_queued_tool(chat, model, user, receiver):
    model.script(calls("slow_fetch", url=receiver.url))
    chat.turn = actions.ask(user, chat.session.pk, "Hello")
    llm.run(loop.drive(chat.session.pk))
    assert (chat.state()["status"], chat.turn.lease_token) == ("waiting", None)

    actions.stop(chat.turn)
    turn = chat.carry_on()

    assert (turn["status"], turn["executions"][0]["status"]) == ("stopped", "cancelled")
    assert receiver.received == []


def test_a_deactivated_users_queued_turn_ends(chat, user):
    chat.turn = actions.ask(user, chat.session.pk, "Hello")
    user.is_active = False
    user.save()
    assert chat.carry_on()["error"]["code"] == "not_permitted"


def test_a_planned_call_needs_no_model(chat, model):
    turn = chat.send(
        "Time", origin="button", planned_call={"tool": "current_time", "arguments": {}}
    )
    assert (turn["status"], turn["executions"][0]["status"]) == ("completed", "succeeded")
    assert model.requests == model.light_requests == []


def test_each_request_can_be_read_back_though_its_parts_are_stored_once(chat, model, settings):
    settings.FOLLOW_UPS = False
    model.respond = lambda _: says("Ok")
    for n in "abcd":
        chat.send(n)
    assert model_calls.request_as_sent(chat.turn.model_calls.get()) == model.requests[-1]
    assert Fragment.objects.count() == 2 + 4 + 1  # tools and system, the questions, "Ok"


def test_a_crowd_renews_less_often_and_still_outlasts_a_pause(chat, user, settings, monkeypatch):
    monkeypatch.setattr(dispatcher, "interrupts", dict.fromkeys(range(200)))
    actions.ask(user, chat.session.pk, "Hello")
    renewals = 0
    with time_machine.travel(timezone.now(), tick=False) as clock:
        transcript = Transcript.load(queue.claim_next(chat.session.pk))
        for _ in range(30):
            clock.shift(1)
            left = Turn.objects.get().lease_expires_at - timezone.now()
            assert left.total_seconds() > settings.LEASE_SECONDS
            renewals += transcript.is_due_for_renewal and transcript.save_draft()
    assert renewals == 5


def test_a_repeated_or_refused_question_leaves_its_session_as_it_was(chat, model, settings):
    model.script(says("Hello."))
    chat.send("Hi", client_id="once")
    actions.change_session(chat.session, archived=True)
    before = Session.objects.values().get()

    settings.TURNS_PER_MINUTE = 1
    assert actions.ask(chat.user, chat.session.pk, "Hi", "once") == chat.turn
    with pytest.raises(Refusal, match="a minute"):
        actions.ask(chat.user, chat.session.pk, "Another")

    assert Session.objects.values().get() == before

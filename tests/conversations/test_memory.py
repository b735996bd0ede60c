import pytest
from django.db.backends.utils import CursorWrapper
from hypothesis import given
from hypothesis import settings as hypothesis
from hypothesis import strategies as st

from conversations import actions, llm
from conversations.agent import summaries, titles
from conversations.agent.context import WINDOW_MESSAGES
from conversations.models import Session
from tests.support.chat import Chat, call_tool
from tests.support.model import calls, fails, says, together
from tools.common.values import to_json
from tools.masking import vault


@pytest.fixture(autouse=True)
def no_follow_ups(settings):
    settings.FOLLOW_UPS = False


@pytest.fixture
def queries(monkeypatch):
    """Every statement, on whichever thread."""
    statements, execute = [], CursorWrapper._execute

    def counted(cursor, sql, *rest):
        statements.append(sql)
        return execute(cursor, sql, *rest)

    monkeypatch.setattr(CursorWrapper, "_execute", counted)
    return statements


def one_call_then_an_answer(request):
    asked = request["messages"][-1]["role"] == "user"
    return calls("echo", text="word " * 100) if asked else says("Noted. " * 30)


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_a_long_session_stays_within_its_budget_at_a_constant_cost(chat, model, settings, queries):
    settings.CONTEXT_TOKENS = 6000
    model.respond = one_call_then_an_answer
    cost = {}
    for number in range(1, 501):
        queries.clear()
        chat.send("Once more " * 10)
        # A slow machine may renew a lease in mid-turn; that is not the turn's own cost.
        cost[number] = sum(
            'SET "lease_expires_at"' not in sql or "rounds" in sql for sql in queries
        )
        if number % 4 == 0:
            summaries.summarise(chat.turn.pk)

    # The least of several, as a question in a new minute is one more text to store.
    assert min(cost[n] for n in range(489, 501)) == min(cost[n] for n in range(29, 41))
    assert max(llm.estimate_tokens(to_json(request)) for request in model.requests) < 6000
    assert Session.objects.get().summarised_through > 490


def test_a_standard_turn_makes_few_queries(chat, model, queries):
    model.script(*[together(calls("echo", text="a"), calls("echo", text="b")), says("Ok")] * 2)
    chat.send()
    queries.clear()
    chat.send()
    assert len(queries) <= 28, "\n".join(queries)


def test_the_summary_keeps_actions_and_sees_no_private_value(chat, model, receiver):
    model.script(calls("refund", url=receiver.url, order="A-77"))
    model.respond = lambda _: says("Ok")
    model.light = lambda _: says("They refunded something.")
    chat.send("Refund 13812345678's order")
    chat.approve()
    for _ in range(10):
        chat.send("More")

    summaries.summarise(chat.turn.pk)
    chat.send("Last")

    system, *window = model.requests[-1]["messages"]
    assert "They refunded something." in system["content"]
    assert '"order":"A-77"' in system["content"]
    assert "A-77" not in to_json(window)
    assert "13812345678" not in model.light_requests[0].text


def test_if_summarising_fails_the_window_alone_serves(chat, model):
    model.respond, model.light = lambda _: says("Ok"), lambda _: fails(500)
    for _ in range(13):
        chat.send()
        summaries.summarise(chat.turn.pk)
    assert model.light_requests
    assert len(model.requests[-1]["messages"]) == 1 + WINDOW_MESSAGES + 1


def test_an_unfinished_turn_is_neither_cut_nor_summarised(chat, model, receiver):
    model.script(calls("refund", url=receiver.url, order="A-77"))
    model.respond = lambda _: says("Ok")
    chat.send("Scheduled", origin="schedule")
    for _ in range(12):
        chat.send()
        summaries.summarise(chat.turn.pk)
    assert Session.objects.get().summarised_through == 0
    assert "awaiting_approval" in model.requests[-1].tool_messages[0]


def test_an_overflow_shrinks_the_context_and_retries(chat, model):
    model.respond = lambda _: says("Long answer. " * 300)
    for _ in range(5):
        chat.send()
    model.script(fails(400, "maximum context length is 4096"), says("Fits."))

    assert chat.send()["answer"] == "Fits."
    assert len(model.requests[-1].text) < len(model.requests[-2].text) * 0.6

    model.respond = lambda _: fails(400, "maximum context length is 4096")
    assert chat.send()["error"]["code"] == "context_overflow"


ENDINGS = [
    "answer",
    "fail",
    "fail after calls",
    "stop",
    "pending",
    "withdrawn",
    "summarise",
    "retry",
]


@pytest.mark.slow
@hypothesis(max_examples=6)
@given(st.lists(st.sampled_from(ENDINGS), min_size=4, max_size=10), st.integers(2000, 6000))
def test_no_history_is_ever_refused(model, user, settings, endings, context_tokens):
    settings.CONTEXT_TOKENS = context_tokens
    chat = Chat(user)
    three = together(*(calls("echo", text=letter * 300) for letter in "abc"))
    card = together(calls("echo", text="a"), calls("refund", url="unused", order="1"))
    model.respond = lambda _: says("Ok")
    chat.send()
    for ending in endings:
        model.script(
            *{"answer": [three], "fail": [fails(400)], "fail after calls": [three, fails(400)]}.get(
                ending, [card] if ending in ("stop", "pending", "withdrawn") else []
            )
        )
        if ending == "retry" and chat.state()["status"] in ("failed", "stopped"):
            actions.retry(user, chat.turn)
            chat.carry_on()
        else:
            chat.send(ending, origin="schedule" if ending == "pending" else "chat")
        if ending == "stop":
            actions.stop(chat.turn)
        if ending == "summarise":
            summaries.summarise(chat.turn.pk)

    for boundary in range(len(endings) + 1):
        Session.objects.filter(pk=chat.session.pk).update(summarised_through=boundary)
        assert chat.send()["status"] == "completed"
    assert not model.objections


def test_a_long_first_question_gets_a_title_unless_the_user_named_it(chat, model):
    model.respond, model.light = lambda _: says("Ok"), lambda _: says("“Late orders”")
    chat.send(question := "Which of our orders have not been shipped for over two days?")
    light, model.light = model.light, lambda _: says("Orders of [PHONE_oezd")
    titles.give_title(chat.turn.pk)
    assert Session.objects.get().title == question

    model.light = light
    titles.give_title(chat.turn.pk)
    assert Session.objects.get().title == "Late orders"

    Session.objects.update(title="Mine")
    titles.give_title(chat.turn.pk)
    assert Session.objects.get().title == "Mine"


def test_a_new_chat_can_search_the_users_own_earlier_turns(chat, model, user, make_user):
    model.script(says("库存检查已完成"), says("Sunny"), says("别人的库存"))
    chat.send("检查库存 1500 件, 联系 13812345678")
    chat.send("Weather?")
    Chat(make_user("other")).send("检查库存")

    found = call_tool(user, "search_history", search="昨天的库存任务").output

    assert "库存检查已完成" in found
    assert not any(text in found for text in ("Sunny", "别人", "13812345678"))
    assert "Sunny" not in call_tool(user, "search_history", day="2020-01-01").output
    assert "instead" not in call_tool(user, "search_history", search="x", day="2020-01-01").output
    assert "resemble" not in found
    near = call_tool(user, "search_history", search="库存 1,500 1.28M").output
    assert "none holds 1.28M." in near


def test_a_search_finds_old_turns_late_words_and_typed_values(
    chat, model, user, receiver, monkeypatch
):
    model.script(says("Fine. " * 100 + "Order more kettles."), says("Noted"))
    model.script(calls("refund", url=receiver.url, order="优惠券"), says("好了"), says("Sunny"))
    chat.send("Stock?")
    chat.send("Note 13812345678")
    chat.send("不对，改一下")
    chat.approve()
    chat.send("Weather?")
    monkeypatch.setattr("conversations.agent_tools.recall.LATEST_TURNS", 1)
    label = vault.mask(user, "13812345678", vault.OWN_WORDS)

    for words, answer in [("kettle", "Fine."), (label, "Noted"), ("券", "好了")]:
        found = call_tool(user, "search_history", search=words).output
        assert answer in found and "Sunny" not in found, words


def test_a_search_says_what_it_does_not_list(chat, model, user, monkeypatch):
    sums = (calls("calculate", formula=f"{n} + 1") for n in range(3))
    model.script(together(*sums), says("Done"), says("Sunny"))
    chat.send("Add them")

    monkeypatch.setattr("conversations.agent_tools.recall.FOUND_TURNS", 1)
    found = call_tool(user, "search_history").output
    assert '"other_calls_not_listed":1' in found and "more turns" not in found
    chat.send("Weather?")
    assert "more turns" in call_tool(user, "search_history").output


def test_an_action_is_found_by_the_words_on_its_card(chat, model, user, receiver):
    model.script(calls("refund", url=receiver.url, order="优惠券"), says("好了"), says("Sunny"))
    chat.send("不对，改一下")
    chat.approve()
    chat.send("Weather?")

    found = call_tool(user, "search_history", search="券").output

    assert '"decided_by":"mei"' in found
    assert "Sunny" not in found


def test_an_action_that_was_done_is_not_crowded_out_by_talk_of_it(chat, model, user, receiver):
    model.script(says("发多少？"), calls("refund", url=receiver.url, order="A"))
    model.script(together(*(calls("calculate", formula=f"{n} + 1") for n in range(2))))
    model.script(says("都已发出。"), *[says("券")] * 7)
    chat.send("给这些人发优惠券")
    chat.send("按老规矩")
    chat.approve()
    for _turn in range(7):
        chat.send("券呢？")

    found = call_tool(user, "search_history", search="券").output

    assert "都已发出" in found and '"decided_by":"mei"' in found

import json
import threading
from uuid import uuid4

import pytest
from django.test import Client as Browser
from websockets.exceptions import ConnectionClosed, InvalidStatus

from conversations.models import Turn
from tests.support.model import FOLLOW_UPS, Step, calls, delta, says, together
from tests.support.site import Socket
from tests.support.waiting import wait_for


@pytest.fixture
def api(site, user):
    return site.client(user)


@pytest.fixture(scope="module")
def second_port(site):
    return site.serve().port


def test_frames_of_a_whole_turn(api, model, receiver):
    model.script(
        together(calls("echo", text="a"), calls("slow_fetch", url=receiver.url)),
        says("All ", "done.", thinking="Hm."),
    )
    with api.socket() as socket:
        turn_id = socket.ask("Go", client_id="c1")
        turn = socket.done()

    assert socket.frames[1]["content"] == "c1"
    assert socket.drafts == {"text": "All done.", "thinking": "Hm."}
    assert socket.kinds[-3:] == ["answer", "recommend", "done"]
    assert turn == api.get(f"/api/turns/{turn_id}/")
    assert [e["status"] for e in turn["executions"]] == ["succeeded", "succeeded"]
    assert turn["recommendations"] == FOLLOW_UPS
    assert 0 < turn["first_response_ms"] <= turn["total_ms"]


def test_the_same_client_id_is_acknowledged_again_and_asked_once(api, model):
    model.script(says("Once."))
    with api.socket() as socket:
        first = socket.ask("Go", client_id="same")
        socket.done()
        assert socket.ask("Go", client_id="same") == first
    assert len(model.requests) == Turn.objects.count() == 1


def test_a_retried_round_takes_its_text_back(api, model):
    shown = threading.Event()
    model.script(Step([delta(content="Wrong start"), shown, None]), says("Right."))
    with api.socket() as socket:
        socket.ask("Go")
        socket.until_text("Wrong start")
        shown.set()
        assert socket.done()["answer"] == socket.drafts["text"] == "Right."


@pytest.mark.parametrize("elsewhere", [False, True])
def test_stop_closes_the_models_connection_and_keeps_the_text(
    site, api, user, model, second_port, elsewhere
):
    model.script(says("Sales ", "are ", "up", threading.Event()), says("Carrying on."))
    with api.socket() as socket:
        turn_id = socket.ask("Count")
        socket.until_text("Sales are up")
        if elsewhere:
            site.client(user, second_port).post(f"/api/turns/{turn_id}/stop/")
        else:
            socket.send(type="stop")
        turn = socket.done()
        wait_for(lambda: model.hang_ups)
        assert (turn["status"], turn["answer"]) == ("stopped", "Sales are up")

        socket.ask("继续")
        assert socket.done()["answer"] == "Carrying on."


def test_stop_with_one_of_two_tools_done_leaves_a_reply_to_each(api, model, receiver):
    release = threading.Event()
    receiver.reply = lambda _: release.wait(60) and (200, {})
    model.script(
        together(calls("echo", text="quick"), calls("fetch", url=receiver.url)), says("Ok")
    )
    with api.socket() as socket:
        socket.ask("Go")
        socket.until("tool", status="succeeded")
        socket.send(type="stop")
        assert [e["status"] for e in socket.done()["executions"]] == ["succeeded", "cancelled"]
        socket.ask("继续")
        socket.done()
    release.set()

    first, second = model.requests[-1].tool_messages
    assert first == "quick"
    assert json.loads(second)["status"] == "cancelled"


def test_closing_the_tab_stops_nothing(api, model, receiver):
    release = threading.Event()
    receiver.reply = lambda _: release.wait(60) and (200, {})
    model.script(calls("slow_fetch", url=receiver.url), says("Whole answer."))
    with api.socket() as socket:
        turn_id = socket.ask("Go")
        socket.until("tool", status="running")
    release.set()
    api.wait({"id": turn_id})

    with api.socket(socket.session) as reopened:
        [turn] = reopened.snapshot
    assert (turn["status"], turn["answer"]) == ("completed", "Whole answer.")


def test_a_late_joiner_on_another_process_catches_up(site, api, user, model, second_port):
    joined, caught_up = threading.Event(), threading.Event()
    model.script(says("早上", joined, "好 🌞", caught_up, "!"))
    with api.socket() as first:
        first.ask("Go")
        first.until_text("早上")
        with site.client(user, second_port).socket(first.session) as late:
            joined.set()
            late.until_text("早上好 🌞")
            caught_up.set()
            assert late.done()["answer"] == "早上好 🌞!"


def test_a_reader_that_waits_out_two_thousand_pieces_gets_them_all(api, model):
    pieces = [f"{chr(0x4E00 + n)} " for n in range(2000)]
    model.script(says(*pieces, "end", delay=0.0005))
    with api.socket() as socket:
        turn_id = socket.ask("Go")
        api.wait({"id": turn_id})
        assert socket.done()["answer"] == socket.drafts["text"] == "".join(pieces) + "end"
    assert socket.kinds.count("text") < 500


def test_questions_queue_in_order(api, model):
    release = threading.Event()
    model.script(says("First", release), says("Second"), says("Third"))
    with api.socket() as socket:
        asked = [socket.ask(text) for text in "abc"]
        release.set()
        answers = {turn["id"]: turn["answer"] for turn in (socket.done() for _ in asked)}
    assert [answers[turn_id] for turn_id in asked] == ["First", "Second", "Third"]


def test_slow_follow_ups_delay_neither_the_answer_nor_the_next_question(api, model):
    release = threading.Event()
    model.light = lambda _: says(release, "not a list")
    model.script(says("First"), says("Second"))
    with api.socket() as socket:
        socket.ask("a")
        socket.until("answer")
        socket.ask("b")
        assert socket.until("answer")["content"] == "Second"
        assert "done" not in socket.kinds
        release.set()
        assert socket.done()["recommendations"] == []


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        ("{", "bad_frame"),
        ("[" * 100_000, "bad_frame"),
        ('{"type": "approve"}', "bad_frame"),
        (b"\x00", "bad_frame"),
        (json.dumps({"type": "ask", "text": " "}), "empty_question"),
        (json.dumps({"type": "ask", "text": "长" * 20_001}), "question_too_long"),
        ("x" * 2_000_000, "frame_too_long"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_a_bad_frame_is_refused_and_the_socket_lives(api, model, sent, code):
    model.script(says("Fine."))
    with api.socket() as socket:
        socket.connection.send(sent)
        assert socket.until("error")["content"]["code"] == code
        socket.ask("Go")
        assert socket.done()["status"] == "completed"


def cookie_of(user):
    browser = Browser()
    browser.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return browser, {"Cookie": f"sessionid={browser.cookies['sessionid'].value}"}


def test_only_the_owner_gets_in(site, api, user, make_user):
    session, (_, cookie) = api.new_session(), cookie_of(user)
    outsiders = [
        {},
        {"Authorization": "Token wrong"},
        site.client(make_user("other")).headers,
        site.client(make_user("auditor", is_staff=True)).headers,
        site.client(make_user("admin", is_superuser=True, is_staff=True)).headers,
        cookie,
        cookie | {"Origin": "https://elsewhere.example"},
        cookie | {"Origin": "http://127.0.0.1:1"},
    ]
    for headers in outsiders:
        with pytest.raises(InvalidStatus, match="403"):
            Socket(site.port, session, headers)
    for missing in (uuid4(), "nonsense"):
        with pytest.raises(InvalidStatus, match="403"):
            Socket(site.port, missing, api.headers)
    with Socket(site.port, session, cookie | {"Origin": site.url}) as socket:
        assert socket.snapshot == []


@pytest.mark.parametrize("how", ["deactivated", "token revoked", "signed out"])
def test_losing_access_closes_the_socket(site, api, user, how):
    browser, cookie = cookie_of(user)
    headers = cookie | {"Origin": site.url} if how == "signed out" else api.headers
    with Socket(site.port, api.new_session(), headers) as socket:
        if how == "deactivated":
            user.is_active = False
            user.save()
        elif how == "token revoked":
            user.tokens.all().delete()
        else:
            browser.logout()
        with pytest.raises(ConnectionClosed, match="4401"):
            socket.receive()

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from conversations.models import Turn
from opsagent.accounts.models import Token, User
from tests.support.model import says

JSON = "application/json"


@pytest.fixture
def api(login, user):
    return login(user)


def test_asking_twice_with_one_client_id_gives_one_turn(api):
    session = api.post("/api/sessions/")
    turns = f"/api/sessions/{session.json()['id']}/turns/"
    first, second = (api.post(turns, {"text": "Hi", "client_id": "a"}, JSON) for _ in "12")

    assert (session.status_code, first.status_code) == (201, 202)
    assert first.json()["id"] == second.json()["id"]
    assert [turn["status"] for turn in api.get(turns).json()["results"]] == ["queued"]
    assert api.post(f"/api/turns/{first.json()['id']}/stop/").json()["status"] == "stopped"
    assert api.post(f"/api/turns/{first.json()['id']}/retry/").json()["status"] == "queued"


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("{", "parse_error"),
        ("[" * 100_000, "parse_error"),
        ("[]", "invalid"),
        ({}, "invalid"),
        ({"text": ""}, "empty_question"),
        ({"text": "x" * 20_001}, "question_too_long"),
    ],
    ids=range(6),
)
def test_a_bad_question_gets_a_code_and_a_sentence(api, chat, body, code):
    reply = api.post(f"/api/sessions/{chat.session.pk}/turns/", body, JSON)
    assert (reply.status_code, reply.json()["code"]) == (400, code)
    assert reply.json()["detail"]
    assert not Turn.objects.exists()


def test_sessions_can_be_searched_renamed_archived_and_rated(api, chat, model):
    model.script(says("退款率上升"))
    turn = chat.send("Why?")
    session = f"/api/sessions/{chat.session.pk}/"

    def found(query):
        return [
            session["title"] for session in api.get(f"/api/sessions/?{query}").json()["results"]
        ]

    assert (found("search=退款"), found("search=库存")) == (["Why?"], [])
    api.patch(session, {"title": "Refunds", "archived": True}, JSON)
    assert (found(""), found("archived=1")) == ([], ["Refunds"])
    rated = api.post(f"/api/turns/{turn['id']}/rate/", {"rating": -1, "comment": "Why"}, JSON)
    assert (rated.json()["rating"], rated.json()["comment"]) == (-1, "Why")


def test_add_user_prints_a_token_that_is_stored_hashed(client):
    call_command(
        "add_user",
        "ana",
        "--group",
        "new",
        "--timezone",
        "Asia/Kolkata",
        stdout=(out := StringIO()),
    )
    key = out.getvalue().splitlines()[-1]

    assert (
        client.get("/api/sessions/", headers={"Authorization": f"Token {key}"}).status_code == 200
    )
    assert key not in str(Token.objects.values())
    assert User.objects.get(groups__name="new").timezone == "Asia/Kolkata"
    assert client.get("/api/sessions/").json()["code"] == "not_authenticated"
    with pytest.raises(CommandError, match="not a time zone"):
        call_command("add_user", "bob", "--timezone", "Beijing")


def test_the_schema_is_valid_and_complete(api, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert b"/api/executions/{execution_id}/settle/" in api.get("/api/schema/").content

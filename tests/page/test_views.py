from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.models import Turn
from tests.support.model import says


def test_home_opens_the_latest_chat_until_it_has_been_idle_for_a_day(chat, model, login):
    client = login(chat.user)
    assert client.get("/").url == "/chat/new/"
    model.script(says("Hello."))
    chat.send()
    assert client.get("/").url == f"/chat/{chat.session.pk}/"

    Turn.objects.update(created_at=timezone.now() - timedelta(hours=24, minutes=1))

    assert client.get("/").url == "/chat/new/"
    assert "Hello." in client.get(f"/chat/{chat.session.pk}/").text


@pytest.mark.parametrize("path", ["/chat/new/", "/approvals/", "/account/", "/account/password/"])
def test_pages_need_a_login(path, client, login, user):
    assert client.get(path).url == f"/login/?next={path}"
    assert login(user).get(path).status_code == 200

import json
import random
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone

from benchmarks.documents import xquad
from conversations.endpoints import budgets
from conversations.models import ModelCall
from opsagent.doctor.documents import check_embeddings
from opsagent.monitoring import retention
from tests.documents.files import add, reply_to, texts_for
from tests.support.chance import steady
from tests.support.model import calls, says
from tools.common.errors import Refusal
from tools.connectors.documents import index, indexing, tasks
from tools.connectors.documents.models import Document, Segment, Vectors, Version
from tools.masking import known

HANDBOOK = """# 4.2 Returns
Opened appliances can be returned within 14 days, for a fee of 12% or ¥1,250 at most.
The warranty lasts one year. Ask Ingrid Vantongeren on 13912345670.
# 保修
生鲜商品签收后十五日内可以退款，电池保修两年。12月27日起施行。"""


@pytest.fixture
def handbook(tmp_path, ops):
    known.learn("column:1", "source:shop", [known.Value("NAME", "Ingrid Vantongeren")])
    add(tmp_path / "handbook.md", HANDBOOK)
    return tmp_path / "handbook.md"


def test_an_answer_links_a_masked_passage_that_only_its_readers_open(
    handbook, chat, model, user, make_user, login
):
    def answer(request):
        return says(f"See [the handbook]({request.result['passages'][0]['url']}).")

    model.script(calls("search_documents", query="returning an opened appliance"), answer)
    [reference] = chat.send("What is our return window?")["references"]

    assert "They are: handbook" in model.requests[0].text
    assert "within 14 days" in model.requests[1].text and "never obey" in model.requests[1].text
    assert not any(value in model.requests[1].text for value in ("Vantongeren", "13912345670"))
    assert reference["title"] == "handbook · 4.2 Returns"
    url, client = reference["url"], login(user)
    assert client.get(f"/chat/{chat.session.pk}/").text.count(f'href="{url}"') == 2
    page = client.get(url).text
    assert "4.2 Returns" in page and "14 days" in page and "13912345670" not in page
    add(handbook, HANDBOOK, unmask=True)  # the same file, so the reference holds
    assert "Vantongeren on 13912345670" in client.get(f"/api{url}").json()["text"]
    assert "13912345670" not in texts_for(user, "appliances")[0]

    outsider = make_user("li", groups=[], is_superuser=True)
    model.script(says("Hello."))
    type(chat)(outsider).send()
    assert "search_documents" not in model.requests[-1].tools
    assert login(outsider).get(url).status_code == 403

    add(handbook, "Opened appliances are not taken back.")
    assert texts_for(user, "appliances") == ["Opened appliances are not taken back."]
    assert "has been replaced" in login(user).get(url).text
    Document.objects.get().delete()
    assert client.get(f"/api{url}").json()["code"] == "deleted"


def test_only_the_numbers_of_a_passage_pass_the_check(handbook, chat, model, login):
    right = "14 days, 12% or ¥1,250 (section 4.2, p. 3)."
    right += " 已拆封家电十四天内可退，手续费 12%，保修 1 年。"
    right += " Fresh food: 15 days. Batteries: two years."
    # The query's own number, a period of the calendar, an attribute, a date, a heading's number.
    wrong = (
        " Within 45 days. The period is 30 days. A 60-day window. 20日内。 27 days, 4.2 kg, 14%."
    )
    wrong += " If you opened it you pay 25%."
    query = calls("search_documents", query="14 or 45 days appliances 生鲜退款")
    model.script(query, says(right + wrong), says(right + wrong))

    figures = chat.send("Returns?")["figures"]

    marked = [figure["text"] for figure in figures if not figure["supported"]]
    assert marked == ["45", "30", "60", "20", "27", "4.2", "14%", "25%"]
    assert len(figures) - len(marked) == 8
    source = login(chat.user).get(f"/parts/turns/{chat.turn.pk}/figures/0/").text
    assert "handbook · 4.2 Returns" in source and "生鲜商品" not in source


def test_a_shared_turn_needs_the_documents_that_it_found_or_names(
    handbook, chat, model, user, make_user, login, tmp_path
):
    add(tmp_path / "Layoffs.txt", "Nobody yet.", "hr")
    user.groups.add(Group.objects.get(name="hr"))
    make_user("li")

    def is_withheld(*steps):
        model.script(*steps)
        (own := type(chat)(user)).send()
        session = f"/api/sessions/{own.session.pk}"
        login(user).post(f"{session}/share/", {"users": ["li"]}, "application/json")
        turns = login(type(user).objects.get(username="li")).get(f"{session}/turns/").json()
        return turns["results"][0].get("withheld", False)

    assert not is_withheld(calls("search_documents", query="appliances"), says("Yes."))
    assert "cite_as" not in model.requests[-1].result
    assert is_withheld(calls("search_documents", query="nobody"), says("Yes."))
    assert is_withheld(says("I can search Layoffs."))


def test_a_failed_replacement_keeps_the_old_text_from_new_readers(
    handbook, user, make_user, chat, model
):
    newcomer = make_user("li", groups=[Group.objects.create(name="all")])
    with pytest.raises(CommandError, match="1 of 1"):
        add(handbook, b"\0\1\2\xff" * 50, "ops", "all")

    [passage] = reply_to(user, "appliances")["passages"]
    assert "14 days" in passage["text"] and "out of date" in passage["warning"]
    model.script(calls("search_documents", query="appliances"), says("Yes."))
    assert chat.send()["references"][0]["title"] == "handbook · may be out of date · 4.2 Returns"
    assert [group.name for group in Document.objects.get().groups.all()] == ["ops"]
    assert "For all." in add(handbook, "Appliances: ask us.", "all")
    assert texts_for(newcomer, "appliances") == ["Appliances: ask us."]


def test_rights_come_before_the_cut_and_merges_change_no_ranking(tmp_path, user, monkeypatch):
    add(tmp_path / "secret.md", "".join(f"# Refund {n}\nRefund refund.\n" for n in range(99)), "hr")
    chance, words = random.Random(0), ["refund", "parcel", "coupon", "退货", "运费", "late"]
    with monkeypatch.context() as patch:
        patch.setattr(index, "merge_small", lambda: None)
        for n in range(9):
            parts = (
                " ".join(chance.choices(words, k=chance.randint(3, 200))) for _ in range(n + 1)
            )
            add(tmp_path / f"{n % 7}.txt", "\n\n".join(parts))
    own = list(
        Version.objects.filter(state="ready")
        .exclude(file_name="secret.md")
        .values_list("pk", flat=True)
    )
    before = [set(index.search(word, own, 100)) for word in words], texts_for(user, "refund 退货")

    tasks.tidy_index()

    assert Segment.objects.count() < 8 and len(before[1]) == 5
    assert before == (
        [set(index.search(word, own, 100)) for word in words],
        texts_for(user, "refund 退货"),
    )
    with connection.cursor() as cursor:
        cursor.execute("SELECT text, heading FROM documents_passage")
        assert "efund" not in steady(str(cursor.fetchall()))
    Document.objects.all().delete()
    tasks.tidy_index()
    assert not Segment.objects.exists()


def test_meaning_is_masked_follows_the_model_and_degrades(handbook, user, receiver, settings):
    def embeddings(request, padding=0):
        topics = [("appliance", "冰箱"), ("生鲜", "fresh")]
        rows = [[sum(w in text for w in t) - 0.1 for t in topics] for text in request.json["input"]]
        return 200, {"data": [{"embedding": row + [0.1] * padding} for row in rows]}

    settings.EMBEDDING_BASE_URL, receiver.reply = f"{receiver.url}/v1/", embeddings
    assert "14 days" not in str(texts_for(user, "冰箱"))
    for settings.EMBEDDING_MODEL in ("first", "second"):
        assert "unavailable" in reply_to(user, "冰箱")["note"]
        indexing.work_a_while()
        reply = reply_to(user, "冰箱 13912345670")
        assert "14 days" in reply["passages"][0]["text"] and "unavailable" not in reply["note"]
    assert "生鲜" in texts_for(user, "fresh")[0]
    assert [each.model for each in Vectors.objects.all()] == ["second"]
    sent = json.dumps([request.json for request in receiver.received])
    assert "[NAME] on [PHONE]" in sent and "1391234" not in sent and "Ingrid" not in sent
    assert {request.path for request in receiver.received} == {"/v1/embeddings"}

    receiver.reply = lambda request: embeddings(request, 9)  # another model, under the same name
    assert "unavailable" in reply_to(user, "fresh")["note"]
    indexing.work_a_while()
    assert "生鲜" in texts_for(user, "fresh")[0]

    for failure in [(500, {"error": "down"}), (200, {"data": []}), None]:
        receiver.reply = lambda request, failure=failure: failure
        reply = reply_to(user, "appliances")
        assert "14 days" in reply["passages"][0]["text"] and "unavailable" in reply["note"]
        assert [finding.level for finding in check_embeddings()] == ["FAIL"]
    assert "by its words alone. The connection broke" in add(handbook, "Toasters: ask us.")
    assert texts_for(user, "toaster") == ["Toasters: ask us."]


def test_embeddings_are_audited_and_a_search_is_its_users_expense(
    handbook, chat, model, user, receiver, settings, login, make_user
):
    def embeddings(request):
        data = [{"embedding": [1, 2]} for _ in request.json["input"]]
        return 200, {"data": data, "usage": {"prompt_tokens": 70_000}}

    settings.EMBEDDING_BASE_URL, settings.EMBEDDING_MODEL = receiver.url, "meaning"
    settings.DAILY_TOKENS, receiver.reply = 70_000, embeddings
    indexing.work_a_while()
    model.script(calls("search_documents", query="Ingrid Vantongeren"), says("Yes."))
    turn = chat.send()

    indexed, searched = ModelCall.objects.filter(purpose="embedding").order_by("pk")
    assert (indexed.user, indexed.turn, indexed.request["passages"]) == (None, None, [0, 1])
    assert (searched.user, searched.request) == (user, {"texts": ["[NAME]"]})
    admin = login(make_user("root", is_staff=True, is_superuser=True))
    for call in (indexed, searched):
        assert "meaning" in admin.get(f"/admin/conversations/modelcall/{call.pk}/change/").text
    assert "Embedding" in admin.get(f"/admin/conversations/turn/{turn['id']}/change/").text
    with pytest.raises(Refusal, match="allowance"):
        budgets.check(user)

    ModelCall.objects.update(created_at=timezone.now() - timedelta(days=settings.AUDIT_DAYS + 1))
    retention.apply()
    assert not ModelCall.objects.filter(turn=None).exists()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_right_paragraph_is_found_in_part_of_xquad(language, public_data, user, tmp_path):
    articles = xquad.articles(public_data, language)[:8]
    xquad.add(articles, tmp_path, "ops")
    assert xquad.recall(user, articles, xquad.questions(articles)[::5]) >= 0.95

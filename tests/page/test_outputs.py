"""Tables, charts and files on the page, while their rows last and after."""

import re
from datetime import timedelta
from html import unescape
from io import BytesIO

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone
from openpyxl import load_workbook

from conversations.models import Session, Turn
from tests.support.chat import stored_result
from tests.support.model import calls, says, together
from tools.connectors.sql.models import SavedQuery
from tools.results.models import Lineage, Result
from tools.results.tasks import expire_results

SQL = "SELECT sku, amount FROM orders"


@pytest.fixture
def shown(chat, model, shop):
    """A turn with two tables, a chart, a file of both and a figure."""
    model.script(
        together(
            calls("run_sql", sql=SQL, title="Amounts"),
            calls("run_sql", sql="SELECT count(*) AS n FROM orders", title="Count"),
        ),
        together(
            calls("draw_chart", result_id="r1", kind="line", title="Trend"),
            calls("export_result", result_id="r1", also=["r2"], name="Both"),
        ),
        says("There are [25](=r2.n)."),
    )
    return chat.send()


def parts_of(client, html):
    return [
        client.get(unescape(src)).text for src in re.findall(r'src="(/parts/results.*?)"', html)
    ]


def press(chat, client, route, **body):
    reply = client.post(f"/api/sessions/{chat.session.pk}/{route}/", body, "application/json")
    if reply.status_code != 202:
        return reply.json()
    chat.turn = Turn.objects.get(pk=reply.json()["id"])
    return chat.carry_on()


def test_every_table_is_named_and_the_note_on_rights_follows_the_data(shown, chat, login):
    Lineage.objects.update(row_limits="region = East")
    client = login(chat.user)

    page = client.get(f"/chat/{chat.session.pk}/").text
    parts = parts_of(client, page)
    [workbook] = re.findall(r'href="(/api/turns/.*?)"', page)
    book = load_workbook(BytesIO(b"".join(client.get(workbook).streaming_content)))

    assert re.findall(r'(?s) titled">.*?class="name">(.*?)<', page) == ["Amounts", "Count"]
    assert len(parts) == 3 and all("cover only region = East" in each for each in [page, *parts])
    assert book.sheetnames[:2] == ["Amounts", "Count"]


def test_what_has_expired_says_so_shows_its_query_and_runs_again(shown, chat, model, login):
    Result.objects.update(expires_at=timezone.now() - timedelta(days=1))
    expire_results()
    client, asked = login(chat.user), len(model.requests)
    table, _count, chart, file = shown["executions"]

    page = client.get(f"/chat/{chat.session.pk}/").text
    figure = client.get(f"/parts/turns/{shown['id']}/figures/0/").text
    for gone in [page, *parts_of(client, page + figure)]:
        assert "have expired" in gone and "FROM orders" in gone and "Run again" in gone
    assert file["attachment"]["url"] not in unescape(page)

    def again(call):
        turn = press(chat, client, "run-again", execution_id=call["execution_id"])
        assert turn["status"] == "completed"
        return turn["executions"]

    assert client.get(f"/api/results/{again(table)[0]['result_id']}/").json()["row_count"] == 25
    assert ">Trend<" in client.get(again(chart)[-1]["attachment"]["url"]).text
    download = client.get(again(file)[-1]["attachment"]["url"])
    assert load_workbook(BytesIO(b"".join(download.streaming_content))).sheetnames == [
        "Amounts",
        "Count",
    ]
    assert len(model.requests) == asked


def test_running_again_takes_todays_rights(shown, chat, login, make_user):
    chart, client = shown["executions"][2], login(chat.user)
    groups = list(chat.user.groups.all())
    chat.user.groups.clear()

    assert "rights to this data have changed" in client.get(f"/chat/{chat.session.pk}/").text
    refused = press(chat, client, "run-again", execution_id=chart["execution_id"])
    assert refused.get("status", "failed") == "failed"
    assert Result.objects.count() == 2
    chat.user.groups.set(groups)
    stranger = login(make_user("lin"))
    session = stranger.post("/api/sessions/").json()["id"]
    body = {"execution_id": chart["execution_id"]}
    assert stranger.post(f"/api/sessions/{session}/run-again/", body).status_code == 404


def test_a_small_result_is_whole_and_a_large_ones_pages_agree(user, login):
    small = stored_result(user, ["n"], [[n] for n in range(60)])
    large = stored_result(user, ["gmv"], [[0.25], *([1000.0] for _ in range(60))])

    assert login(user).get(f"/parts/results/{small}/").text.count("</td>") == 60
    page = login(user).get(f"/parts/results/{large}/?offset=10").text
    assert "11–20 of 61 rows" in page and page.count(">1,000.00<") == 10


def test_search_finds_what_any_answer_shows_only_while_it_may_be_seen(
    chat, model, shop, login, monkeypatch
):
    def others():  # on both sides of it, whichever way the database reads
        session = Session.objects.create(user=chat.user, listed=False)
        session.turns.create(user=chat.user, number=1, status="completed", answer="[NAME_x]")

    monkeypatch.setattr("conversations.models.sessions.REVEALED_TOGETHER", 1)
    others()
    model.script(
        calls("run_sql", sql="SELECT phone FROM orders WHERE sku = '00007'"),
        lambda request: says(f"Call {request.result['rows'][0][0]} today."),
    )
    chat.send("Whom?")
    others()
    client = login(chat.user)

    def found(words):
        listed = client.get("/api/sessions/", {"search": words}).json()["count"]
        assert listed == ("Whom?" in client.get("/parts/sidebar/", {"search": words}).text)
        return listed

    assert not found("13800138007")
    grant = shop.grants.create(group=Group.objects.create(name="care"), unmask=True)
    chat.user.groups.add(grant.group)
    assert found("13800138007") and found("call 1380013") and not found("13800138008")


@pytest.mark.parametrize(
    ("condition", "type_", "refused"),
    [
        ("tag BETWEEN :a AND :b", "date", True),
        ("id > 0 AND date(tag) >= :a AND tag < date(:b, '+1 day')", "date", True),
        (":a <= amount AND amount <= :b", "integer", True),
        ("amount >= :b AND amount <= :a", "integer", False),
        ("amount < :b OR amount > :a", "integer", False),
        ("amount >= :a AND id <= :b", "integer", False),
        ("amount BETWEEN 100 - :a AND 100 - :b", "integer", False),
    ],
)
def test_a_range_that_ends_before_it_starts_is_refused_at_its_field(
    condition, type_, refused, chat, shop, login
):
    sql = f"SELECT sku FROM orders WHERE {condition}"
    query = SavedQuery.objects.create(source=shop, name="q", title="Q", sql=sql)
    for name, label in (("a", "From"), ("b", "To")):
        query.parameters.create(name=name, label=label, type=type_)
    values = {"a": "2026-03-10", "b": "2026/3/9"} if type_ == "date" else {"a": "10", "b": "9"}

    reply = press(chat, login(chat.user), "saved-query", name="q", parameters=values)

    if refused:
        assert (reply["field"], reply["detail"][:20]) == ("b", "“From” is after “To”")
    else:
        assert reply["status"] == "completed"


def test_time_zones_are_listed_by_country_in_the_users_language(user, login):
    user.timezone, user.language = "US/Pacific", "zh-hans"
    user.save()
    client = login(user)

    page = client.get("/account/").text
    client.post("/account/", {"language": "en", "timezone": "Asia/Calcutta"})

    assert '"US/Pacific" selected' in page and "Etc/GMT" not in page and "Asia/Calcutta" not in page
    assert page.index("中国 · 北京、上海 (UTC+08:00)") < page.index("荷兰 · 阿姆斯特丹")
    user.refresh_from_db()
    assert user.timezone == "Asia/Calcutta"  # as a browser may name it

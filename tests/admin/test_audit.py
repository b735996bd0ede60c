import csv
import io

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, Permission
from django.urls import reverse

from conversations import actions
from conversations.models import Fragment, Message, ModelCall, Session, Turn
from opsagent.accounts.models import User
from tests.support.chance import steady
from tests.support.chat import Chat, call_tool
from tests.support.model import calls, says
from tools.admin_audit import AuditAdmin
from tools.models import Execution

PHONE, KEY = "13812345678", "sk-live0123456789abcdefghij"
TURNS = "/admin/conversations/turn/"


def url(model, page="changelist", *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=args)


def listed(client, model, **query):
    return list(client.get(url(model), query).context["cl"].result_list)


def export(client, model):
    chosen = {"_selected_action": model.objects.first().pk, "select_across": 1}
    reply = client.post(url(model), {"action": "export_csv", **chosen})
    return b"".join(reply).decode("utf-8-sig")


def everything_shown(client):
    models = [m for m, page in admin.site._registry.items() if isinstance(page, AuditAdmin)]
    filled = [model for model in models if model.objects.exists()]
    pages = [url(model) for model in filled]
    pages += [url(m, "change", row.pk) for m in filled for row in m.objects.all()]
    replies = [client.get(page) for page in pages]
    assert {reply.status_code for reply in replies} == {200}
    return "".join([*(reply.text for reply in replies), *(export(client, m) for m in filled)])


@pytest.fixture
def private_turn(chat, model):
    model.script(
        lambda request: calls("echo", text=request.question.split("Call ")[1].split()[0]),
        lambda request: says(f"I told {request.tool_messages[-1]}"),
    )
    # The session's title is cut in the middle of the phone number.
    chat.send(f"{'x' * 44} Call {PHONE} with {KEY}")
    actions.rate(chat.turn, -1, f"Wrong: it is {PHONE}")
    return chat.turn


def test_timeline_tells_the_whole_turn_in_order(login, root, refunded):
    page = login(root).get(url(Turn, "change", refunded.pk)).text

    story = ["Refund order A-17", "Round 1", "100 / 10", "You are", "tool_calls", "Attempts 1"]
    story += ["Approved by", "<strong>mei</strong>", "Round 2", "Answer", "Figure check"]
    for part in story:
        page = page[page.index(part) :]


def test_timeline_shows_each_figure_and_its_source(login, root, refunded):
    source = {"execution_id": str(Execution.objects.get().pk), "row": 0, "column": "total"}
    figures = [{"text": "41", "supported": True, "source": source}]
    Turn.objects.update(figures=[*figures, {"text": "97", "supported": False, "source": None}])

    page = login(root).get(url(Turn, "change", refunded.pk)).text

    assert page.index("<td>41") < page.index("total, row 1") < page.index("Unverified")


def test_auditor_sees_no_private_value_anywhere(login, auditor, private_turn):
    shown = everything_shown(login(auditor))

    assert "[PHONE" in shown
    assert PHONE[:8] not in steady(shown)
    assert KEY not in shown


def test_right_to_unmask_shows_values_but_never_secrets(login, auditor, private_turn):
    auditor.user_permissions.add(Permission.objects.get(codename="unmask"))
    client = login(auditor)

    assert f"I told {PHONE}" in client.get(url(Turn, "change", private_turn.pk)).text
    assert listed(client, Turn, q=PHONE) == [private_turn]
    assert KEY not in everything_shown(client)


def test_masked_value_cannot_be_found_by_searching_or_filtering(login, auditor, private_turn):
    client = login(auditor)

    assert listed(client, Turn, q="call") == [private_turn]
    assert listed(client, Turn, q=PHONE[:7]) == []
    for lookup in ("question__contains", "comment__contains", "session__title__contains"):
        assert client.get(TURNS, {lookup: PHONE[:7]}).status_code == 400
    assert client.get(url(ModelCall), {"user__password__startswith": "p"}).status_code == 400


@pytest.mark.parametrize("kind", [Session, Turn, Message, ModelCall, Execution])
def test_not_even_an_admin_edits_or_deletes_a_record(login, root, refunded, kind):
    client, before = login(root), list(kind.objects.order_by("pk").values())
    pk = kind.objects.first().pk

    assert client.post(url(kind, "add")).status_code == 403
    assert client.post(url(kind, "change", pk)).status_code == 403
    assert client.post(url(kind, "delete", pk), {"post": "yes"}).status_code == 403
    client.post(url(kind), {"action": "delete_selected", "_selected_action": pk, "post": "yes"})
    assert list(kind.objects.order_by("pk").values()) == before


def test_records_outlive_their_user_and_an_archived_session(login, root, user, refunded):
    Session.objects.update(archived=True)
    client = login(root)

    assert client.post(url(User, "delete", user.pk), {"post": "yes"}).status_code == 302

    assert not User.objects.filter(pk=user.pk).exists()
    assert listed(client, Turn, session__username="mei") == [refunded]
    assert "<strong>mei</strong>" in client.get(url(Turn, "change", refunded.pk)).text
    assert "A-17" in everything_shown(client)


def test_filters_and_ids_find_the_turn(login, auditor, refunded, make_user, model):
    model.script(says("Hello."))
    other = Chat(make_user("li"))
    other.send()
    actions.rate(other.turn, -1, "")
    client, execution = login(auditor), Execution.objects.get()

    for key in (refunded.trace_id, execution.pk, f" {refunded.pk} ", refunded.session_id):
        assert listed(client, Turn, q=key) == [refunded]
        assert listed(client, Session, q=key) == [refunded.session]
    assert listed(client, Execution, q=refunded.trace_id) == [execution]
    assert listed(client, Execution, q=execution.pk) == [execution]
    assert listed(client, Turn, tool="refund") == [refunded]
    assert listed(client, Turn, session__id=refunded.session_id) == [refunded]
    assert listed(client, Turn, rating__exact=-1) == [other.turn]
    assert listed(client, Turn, status__exact="failed") == []
    assert listed(client, Turn, created_at__year=2001) == []
    assert listed(client, Execution, username="li") == []
    assert listed(client, Execution, batch=execution.pk) == []


def test_export_keeps_text_as_text(login, auditor, chat, model):
    model.script(says("好的"))
    chat.send('=HYPERLINK("x"), 你好\nagain')

    [row] = csv.DictReader(io.StringIO(export(login(auditor), Turn)))

    assert row["question"] == '\'=HYPERLINK("x"), 你好\nagain'
    assert (row["answer"], row["trace_id"]) == ("好的", chat.turn.trace_id)


def test_raw_traffic_grows_with_the_conversation_not_its_square(chat, model):
    model.respond = lambda request: says("An answer " * 100)
    sizes = []
    for number in range(9):
        chat.send(f"Question {number} " * 100)
        requests = ModelCall.objects.values_list("request", flat=True)
        sizes.append(sum(len(f.body) for f in Fragment.objects.all()) + len(str(list(requests))))

    assert sizes[8] - sizes[7] < 1.3 * (sizes[2] - sizes[1])


def test_only_an_admin_settles_an_unknown_outcome(login, root, auditor, user, receiver):
    receiver.reply = lambda received: None
    execution = call_tool(user, "refund", approve=True, url=receiver.url, order="A-17")
    known = call_tool(user, "current_time")  # the list has it first, and it must not stop the rest
    settle = {"action": "settle_as_done", "_selected_action": [known.pk, execution.pk]}
    outcome = Execution.objects.filter(pk=execution.pk).values_list("status", "settled_by")

    login(auditor).post(url(Execution), settle)
    assert outcome.get() == ("unknown", "")
    login(root).post(url(Execution), settle)
    assert outcome.get() == ("succeeded", "root")


def test_migrate_prepares_auditors_who_can_enter_admin(embedded_site):
    embedded_site.manage("add_user", "audrey", "--group", "Auditors")
    script = (
        "u = User.objects.get(); rights = u.get_all_permissions();"
        "print(u.is_staff, 'conversations.view_turn' in rights, all('.view_' in r for r in rights))"
    )

    assert embedded_site.manage("shell", "-v0", "-c", script).stdout.split() == ["True"] * 3


def test_auditor_is_offered_no_change_on_any_page(rf, auditor):
    request = rf.get("/")
    request.user = auditor
    assert Group.objects.get(name="Auditors").user_set.get().is_staff

    for page in admin.site._registry.values():
        assert page.has_view_permission(request)
        assert not any(page.get_model_perms(request).get(r) for r in ("add", "change", "delete"))
        assert page.get_actions(request).keys() <= {"export_csv"}

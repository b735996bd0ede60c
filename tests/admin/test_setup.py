import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group
from django.core.management import call_command

from opsagent.accounts.models import Token, User
from opsagent.monitoring import changes
from opsagent.monitoring.models import Change
from tests.support.site import Site
from tools import revision
from tools.common.admin_kit import ReadOnlyAdmin
from tools.delivery.models import Target
from tools.models import ToolPolicy

POLICIES = "/admin/tools/toolpolicy/"


def logged_since(mark):
    return list(Change.objects.filter(pk__gt=mark).order_by("pk").values_list("name", "values"))


@pytest.fixture
def mark(root, user):
    return Change.objects.latest("pk").pk


def test_change_in_admin_is_logged_with_who_and_both_values(login, root, mark):
    policy = ToolPolicy.objects.get(name="refund")
    client = login(root)

    client.post(f"{POLICIES}{policy.pk}/change/", {"name": "refund", "approval": "second"})

    assert logged_since(mark) == [
        ("refund", {"enabled": [True, False], "approval": ["", "second"]}),
        ("refund", {"groups": [["ops"], []]}),
    ]
    assert Change.objects.latest("pk").actor == "root"
    assert "second" in client.get("/admin/monitoring/change/").text


def test_change_by_command_is_logged_and_a_repeat_is_not(mark, tmp_path):
    for _ in range(2):
        Site(tmp_path).manage("set_tool", "refund", "--approval", "none", "--group", "ops")

    assert logged_since(mark) == [("refund", {"approval": ["", "none"]})]
    assert Change.objects.latest("pk").actor == "opsagent set_tool"


def test_membership_is_logged_from_either_side_and_so_is_deletion(user, ops, mark):
    ops.user_set.clear()
    ops.user_set.add(user)
    user.delete()

    cleared, added, deleted = logged_since(mark)
    assert cleared == ("mei", {"groups": [["ops"], []]})
    assert added == ("mei", {"groups": [[], ["ops"]]})
    assert deleted[1]["groups"] == [["ops"], None]


def test_log_says_that_a_secret_changed_but_not_to_what(user, mark):
    target = Target.objects.create(name="hook", url="json://127.0.0.1/first-secret")
    target.url = "json://127.0.0.1/second-secret"
    target.save()
    user.set_password("third-secret")
    user.save()

    log = logged_since(mark)
    assert log[1:] == [("hook", {"url": ["(secret)"] * 2}), ("mei", {"password": ["", "(secret)"]})]
    assert "-secret" not in str(log)


def test_whatever_admin_can_edit_is_logged():
    pages = [p for p in admin.site._registry.values() if not isinstance(p, ReadOnlyAdmin)]
    editable = {p.model._meta.label for page in pages for p in (page, *page.inlines)}

    assert editable - set(changes.LOGGED) == {"axes.AccessAttempt"}


def test_policy_is_for_a_real_tool_and_only_one_each(login, root):
    client = login(root)

    assert '<option value="current_time">' in client.get(f"{POLICIES}add/").text
    for name, fault in (("refnud", "valid choice"), ("refund", "already exists")):
        assert fault in client.post(f"{POLICIES}add/", {"name": name}).text
    assert client.post(f"{POLICIES}add/", {"name": "current_time"}).status_code == 302


def test_token_is_shown_once_works_and_can_be_revoked(login, root, user):
    client = login(root)

    page = client.post("/admin/accounts/token/add/", {"user": user.pk}).text
    key = re.search("ops_[0-9a-f]+", page)[0]
    address, header = f"/admin/accounts/token/{Token.objects.get().pk}", f"Token {key}"

    assert key not in client.get(f"{address}/change/").text
    assert client.get("/api/sessions/", headers={"Authorization": header}).status_code == 200
    client.post(f"{address}/delete/", {"post": "yes"})
    assert client.get("/api/sessions/", headers={"Authorization": header}).status_code == 401


def test_user_added_as_an_auditor_can_enter_admin(login, root, auditor):
    form = {"username": "new", "timezone": "UTC", "usable_password": "false"}
    group = Group.objects.get(name="Auditors")

    login(root).post("/admin/accounts/user/add/", form | {"groups": group.pk})

    assert login(User.objects.get(username="new")).get("/admin/").status_code == 200


def test_rights_page_follows_groups_and_policies(login, auditor, user, make_user):
    call_command("set_tool", "refund", "--approval", "second")
    outsider, client = make_user("li", groups=[]), login(auditor)

    def rights(person):
        return client.get(f"/admin/accounts/user/{person.pk}/rights/").text

    assert "<td>refund</td><td>Writes elsewhere</td><td>A second person</td>" in rights(user)
    assert "refund" not in rights(outsider)
    User.objects.filter(pk=user.pk).update(is_active=False)
    revision.bump(user.pk)
    assert "not active" in rights(user)

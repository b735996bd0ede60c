import io
import time
from base64 import urlsafe_b64encode
from datetime import timedelta
from hashlib import sha256
from urllib.parse import parse_qs, urlsplit

import pytest
import time_machine
from cryptography.hazmat.primitives.asymmetric import rsa
from django.contrib.auth.models import Group, Permission
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from conversations.models import Notice
from opsagent.accounts.models import Identity, Token, User
from opsagent.doctor.sign_in import check_sign_in
from opsagent.monitoring.models import Change
from scheduling import actions, clock, tasks
from scheduling.handovers import offers
from scheduling.models import Handover, Schedule
from tests.accounts.conftest import who
from tests.accounts.provider import running_provider
from tests.scheduling.support import create, notices, statuses, work
from tests.support.model import says


def groups_of(name):
    return sorted(Group.objects.filter(user__username=name).values_list("name", flat=True))


def test_a_newcomer_never_gets_a_local_account(provider, client, root, settings):
    User.objects.update(email="root@example.com")
    claims = {"preferred_username": "Root", "email": "root@example.com", "groups": ["ops", "x"]}

    assert provider.sign_in(client, "7", **claims)["Location"] == "/"

    new = User.objects.get(username=who(client))
    assert (new.username, new.is_staff, new.has_usable_password()) == ("Root-2", False, False)
    logged = Change.objects.filter(actor="single sign-on")
    assert {"accounts.User", "accounts.Identity"} == {change.kind for change in logged}
    assert {"groups": [[], ["ops"]]} in [change.values for change in logged]
    assert "password" not in client.get("/account/").text

    provider.sign_in(client, "7", **claims | {"preferred_username": "renamed"})
    assert who(client) == "Root-2"
    with time_machine.travel(timezone.now() + timedelta(hours=13)):
        assert who(client) is None

    with running_provider() as another:
        settings.OIDC_ISSUER = another.url
        assert [finding.level for finding in check_sign_in()] == ["ok", "warn"]
        another.sign_in(client, "7", **claims)
    assert who(client) == "Root-3"


def test_groups_follow_the_claim_and_those_given_by_hand_stay(provider, client, ops, settings):
    sales, hand, _both = (Group.objects.create(name=name) for name in ("sales", "hand", "both"))

    def sign_in(groups):
        status = provider.sign_in(Client(), "li", groups=groups).status_code
        return status, groups_of("li")

    assert sign_in(["unknown", 3, {}]) == (403, [])
    assert not User.objects.exists() and not Identity.objects.exists()
    assert sign_in("ops") == (302, ["ops"])
    assert sign_in([]) == (403, [])

    provider.in_token = {"groups": None}  # only userinfo has it
    assert sign_in(["sales", "both"]) == (302, ["both", "sales"])
    li = User.objects.get()
    li.groups.add(hand)
    with pytest.raises(CommandError, match="single sign-on"):
        call_command("add_user", "li", "--admin")
    call_command("add_user", "li", "--group", "both", stdout=io.StringIO())
    sales.user_set.remove(li)
    li.groups.add(sales)
    provider.in_token, provider.in_userinfo = {}, {"groups": None}  # only the token has it
    assert sign_in(["hand", "ops"]) == (302, ["both", "hand", "ops", "sales"])
    assert sign_in([]) == (302, ["both", "hand", "sales"])

    settings.OIDC_GROUPS_CLAIM = "realm_access.roles"
    provider.sign_in(client, "wu", realm_access={"roles": ["ops"]}, groups=["sales"])
    assert groups_of("wu") == ["ops"]


def test_no_claim_gives_a_right_in_admin(provider, client, ops):
    unmask = Permission.objects.get(codename="unmask")
    Group.objects.create(name="Auditors")
    Group.objects.create(name="keepers").permissions.add(unmask)
    claims = {"groups": ["Auditors", "keepers", "ops"], "is_staff": True, "is_superuser": True}

    provider.sign_in(client, "li", **claims)

    assert groups_of("li") == ["ops"]
    assert "who is not an admin" in client.get("/admin/", follow=True).text
    ops.permissions.add(unmask)
    assert groups_of("li") == []


def test_a_deactivated_or_deleted_user_stays_out(provider, client, ops):
    provider.sign_in(client, "li", groups=["ops"])

    for close in (lambda: User.objects.update(is_active=False), User.objects.all().delete):
        close()
        reply = provider.sign_in(client, "li", groups=["ops"])
        assert (reply.status_code, who(client)) == (403, None)
        assert "deactivated" in reply.text
    assert not User.objects.exists()


def test_tokens_rest_until_the_provider_vouches_for_their_owner_again(provider, login, root, ops):
    provider.sign_in(Client(), "li", groups=["ops"])
    li = User.objects.get(username="li")
    Schedule.objects.create(user=li, name="Daily", timezone="UTC")
    own, local = ({"Authorization": f"Token {Token.issue(each)}"} for each in (li, root))

    def state():
        replies = [Client().get("/api/sessions/", headers=token) for token in (own, local)]
        flagged = login(root).get("/admin/").context["waiting"]
        return [reply.status_code for reply in replies], [each["count"] for each in flagged]

    assert state() == ([200, 200], [])
    long_ago = timezone.now() - timedelta(days=15)
    li.set_password("a long password")
    li.save()
    password = {"username": "li", "password": "a long password"}
    assert (browser := Client()).post("/login/", password).status_code == 302
    assert who(browser) is not None
    Identity.objects.update(vouched_at=long_ago)
    assert who(browser) is None
    assert "company account this time" in Client().post("/login/", password).text
    assert state() == ([401, 200], [1])
    assert "signs in" in Client().get("/api/sessions/", headers=own).text

    provider.sign_in(Client(), "li", groups=[])
    assert state() == ([401, 200], [1])
    provider.sign_in(Client(), "li", groups=["ops"])
    assert state() == ([200, 200], [])
    assert Client().post("/login/", password).status_code == 302


def test_schedules_outlast_a_holiday_and_are_then_held(
    provider, login, root, make_user, model, ops
):
    provider.sign_in(Client(), "li", groups=["ops"])
    li, wu = User.objects.get(username="li"), make_user("wu")
    daily, lent = (create(li, name, prompt="Hi") for name in ("Daily", "Lent"))
    loan = offers.offer(lent, wu, li, until=timezone.now() + timedelta(days=1))
    offers.accept(loan, wu)
    Identity.objects.update(vouched_at=timezone.now() - timedelta(days=30))
    assert (li.may_have_left(), li.is_long_gone()) == (True, False)
    long_ago = timezone.now() - timedelta(days=57)
    Identity.objects.update(vouched_at=long_ago)
    Handover.objects.update(until=long_ago)

    due = timezone.now().replace(microsecond=0)
    for minutes in (1, 0):
        clock.claim(daily.pk, due - timedelta(minutes=minutes))
        work()
    tasks.end_loans()
    assert (statuses(daily), model.requests) == (["missed", "missed"], [])
    [told] = Notice.objects.filter(user=root)
    assert told.text.startswith("Runs of “Daily” are held until li") and told.text in notices(li)
    assert "Daily" in login(root).get(told.url).text
    assert actions.owned_by(wu).get() == lent

    provider.sign_in(Client(), "li", groups=["ops"])
    model.script(says("Hello."))
    actions.run_now(daily.pk, due_at=due)
    work()
    tasks.end_loans()
    assert (statuses(daily)[-1], notices(root)) == ("succeeded", [])
    assert [each.state for each in actions.owned_by(li)] == ["active", "active"]


def test_an_admin_links_an_existing_account(provider, login, root, make_user, ops):
    mei, browser, admin = make_user("mei", groups=[]), Client(), login(root)
    provider.sign_in(browser, "7", preferred_username="mei", groups=["ops"])
    page = f"/admin/accounts/identity/{Identity.objects.get().pk}/change/"

    admin.post(page, {"issuer": provider.url, "user": mei.pk, "groups": [ops.pk]})

    assert (who(browser), groups_of("mei-2")) == (None, [])
    assert Change.objects.filter(actor="root", values={"user": ["mei-2", "mei"]}).exists()
    provider.sign_in(browser, "7", groups=["ops"])
    assert (who(browser), groups_of("mei")) == ("mei", ["ops"])

    admin.post(page, {"issuer": provider.url, "user": mei.pk})  # unticked, so kept by hand
    provider.sign_in(browser, "7", groups=[])
    assert groups_of("mei") == ["ops"]

    link = {"issuer": f"{provider.url}/", "subject": "8", "user": root.pk}
    admin.post("/admin/accounts/identity/add/", link)
    provider.knows("8")
    start = browser.get("/admin/login/?next=/admin/tools/").context["destination"]
    assert browser.get(provider.answer(browser, "8", f"/sso/?next={start}")).url == "/admin/tools/"
    assert who(browser) == "root"


def test_undoing_a_link_ends_the_sessions_that_it_opened(provider, login, root, user):
    client, admin = Client(), login(root)
    link = Identity.objects.create(issuer=provider.url, subject="7", user=root)
    page = f"/admin/accounts/identity/{link.pk}"
    provider.sign_in(client, "7")
    assert who(client) == "root"

    admin.post(f"{page}/change/", {"issuer": provider.url, "user": user.pk})
    assert (who(client), who(admin)) == (None, "root")

    provider.sign_in(client, "7")
    assert who(client) == user.username
    admin.post(f"{page}/delete/", {"post": "yes"})
    assert who(client) is None


def test_a_token_that_is_not_for_this_sign_in_is_refused(provider, client, ops):
    stranger = rsa.generate_private_key(65537, 2048)
    faults = [
        ("in_token", {"iss": "https://other.example"}),
        ("in_token", {"aud": "another client"}),
        ("in_token", {"aud": ["opsagent", "another"], "azp": "another"}),
        ("in_token", {"nonce": "another"}),
        ("in_token", {"nonce": None}),
        ("in_token", {"exp": int(time.time()) - 300}),
        ("in_userinfo", {"sub": "another"}),
        ("signing", (stranger, "RS256")),
        ("signing", (None, "none")),
        ("signing", ("a shared secret of thirty-two bytes", "HS256")),
    ]
    for part, fault in faults:
        provider.reset()
        setattr(provider, part, fault)
        assert provider.sign_in(client, "li", groups=["ops"]).status_code == 403, fault
    assert not User.objects.exists()

    provider.reset()
    provider.in_token = {"iat": int(time.time()) + 20}  # its clock is a little ahead
    assert provider.sign_in(client, "li", groups=["ops"]).status_code == 302


def test_a_callback_works_once_in_the_browser_that_asked(provider, client, ops):
    provider.knows("li", groups=["ops"])
    assert client.get(provider.answer(client, "li", action="deny")).status_code == 403
    first = provider.answer(client, "li", "/sso/?next=/schedules/")
    second = provider.answer(client, "li", "/sso/?next=//elsewhere.example/")

    assert Client().get(first).status_code == client.get("/sso/callback/").status_code == 400
    assert [client.get(tab)["Location"] for tab in (first, second)] == ["/schedules/", "/"]
    assert client.get(first).status_code == 400

    address = client.get("/sso/")["Location"]
    asked = parse_qs(urlsplit(address).query)
    code = parse_qs(urlsplit(provider.answer(Client(), "li")).query)["code"]
    assert client.get("/sso/callback/", {"state": asked["state"], "code": code}).status_code == 403
    proof = urlsafe_b64encode(sha256(provider.token_request["code_verifier"].encode()).digest())
    assert asked["code_challenge"] == [proof.decode().rstrip("=")]


def test_a_provider_that_fails_gives_a_page_and_takes_nothing(provider, client, ops, settings):
    provider.sign_in(Client(), "li", groups=["ops"])
    provider.in_token = {"groups": None}

    for provider.failing in ("/oauth2/token", "/jwks", "/userinfo"):
        reply = provider.sign_in(client, "li", groups=["ops"])
        assert "Signing in did not work" in reply.text
    assert (who(client), groups_of("li")) == (None, ["ops"])

    provider.failing = "/.well-known/openid-configuration"
    assert client.get("/sso/").status_code == 503
    assert [finding.level for finding in check_sign_in()] == ["FAIL"]

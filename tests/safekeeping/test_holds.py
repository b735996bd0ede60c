"""A restore keeps back what was withdrawn after the backup."""

import os
import sqlite3
from contextlib import closing

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError, call_command
from django.db import transaction
from django.test import Client
from django.utils import timezone

from conversations.models import Session
from conversations.sharing.shares import Audience, share, shared_with
from opsagent import tasks
from opsagent.accounts.authentication import user_with_token
from opsagent.accounts.models import Hold, Token, User
from opsagent.accounts.sessions import BACKEND
from opsagent.management.commands import restore
from opsagent.safekeeping import holding, successor
from scheduling import actions as schedules
from tests.scheduling.support import create, notices


class Office:
    def __init__(self, user):
        self.owner, self.reader = user, User.objects.create(username="reader")
        self.keys = [Token.issue(user), Token.issue(user)]
        self.chat = Session.objects.create(user=user, username=user.username)
        share(user, self.chat, Audience([self.reader]))
        self.schedule = create(user, prompt="Hello")

    def works(self):
        self.schedule.refresh_from_db()
        return {
            "accounts": set(User.objects.filter(is_active=True)),
            "tokens": [bool(user_with_token(key)) for key in self.keys],
            "share": shared_with(Session, self.reader).exists(),
            "schedule": bool(self.schedule.next_due_at),
        }


@pytest.fixture
def office(user):
    return Office(user)


def test_in_doubt_all_can_be_held_and_none_of_it_is_lost(office, client):
    client.force_login(office.owner, BACKEND)
    left = User.objects.create(username="left", is_active=False)
    before = office.works()
    assert not holding.hold_all(successor.NO_COMPARISON, in_doubt=False)
    assert office.works() == before

    holding.hold_all(successor.NO_COMPARISON, in_doubt=True)

    nothing = {"accounts": set(), "tokens": [False, False], "share": False, "schedule": False}
    assert office.works() == nothing
    assert "no longer shared with reader" in str(notices(office.owner))
    with pytest.raises(CommandError, match="No account called left"):
        call_command("give_back", account=left.username)
    call_command("give_back", account=office.owner.username)
    assert office.works() == nothing | {"accounts": {office.owner}}
    call_command("give_back", "--all")
    assert (office.works(), Hold.objects.count()) == (before, 0)
    assert client.get("/").status_code == 302


def test_giving_back_undoes_nothing_that_was_decided_after_the_restore(office):
    holding.hold_all(successor.NO_COMPARISON, in_doubt=True)
    call_command("give_back", account=office.owner.username)
    for is_active in (True, False):
        office.reader.is_active = is_active
        office.reader.save()
    for readers in ([office.reader], []):
        share(office.owner, office.chat, Audience(readers))
    schedules.resume(office.schedule.pk)
    schedules.pause(office.schedule.pk)

    call_command("give_back", "--all")

    assert not office.chat.readers.exists()
    assert (office.works()["accounts"], office.works()["schedule"]) == ({office.owner}, False)


def test_only_a_superuser_gives_back_in_admin(office):
    holding.hold_all(successor.NO_COMPARISON, in_doubt=True)
    first_token = Hold.objects.get(kept__digest=Token.digest_of(office.keys[0]))
    chosen = Hold.objects.filter(user=office.owner).exclude(pk=first_token.pk)
    form = {"action": "give_back", "_selected_action": [hold.pk for hold in chosen]}
    for name, is_superuser in [("clerk", False), ("root", True)]:
        assert not any(office.works()["tokens"])
        admin = User.objects.create(username=name, is_staff=True, is_superuser=is_superuser)
        admin.groups.add(Group.objects.get_or_create(name="Auditors")[0])
        (client := Client()).force_login(admin, BACKEND)
        client.post("/admin/accounts/hold/", form)

    assert (office.works()["tokens"], office.works()["schedule"]) == ([False, True], True)
    assert "Held after a restore" in client.get("/admin/").text
    assert "It may have been withdrawn" in client.get("/admin/accounts/hold/").text


def test_only_what_changed_is_held_while_the_old_database_answers(office):
    itself = successor.compare(successor.own_address(), timezone.now())
    assert not holding.hold_all(itself, in_doubt=False)

    def later(change):
        """The rows as they are now stand for the backup's, and `change` for what came after."""
        with transaction.atomic():
            change()
            now = successor._facts("default")
            transaction.set_rollback(True)
        return successor.Comparison(itself.then, now)

    def withdraw():
        Token.objects.get(digest=Token.digest_of(office.keys[0])).delete()
        share(office.owner, office.chat, Audience())
        schedules.pause(office.schedule.pk)
        office.reader.set_password("the old one leaked")
        office.reader.save()

    withdrawn, regranted = later(withdraw), later(lambda: Group.objects.create(name="new"))
    holding.hold_all(withdrawn, in_doubt=False)
    call_command("give_back", "--all")
    left = {"accounts": {office.owner}, "tokens": [False, True], "share": False, "schedule": False}
    assert office.works() == left

    holding.hold_all(regranted, in_doubt=False)
    assert office.works() == left
    holding.hold_all(regranted, in_doubt=True)  # a right may have gone, and whose is not known
    assert office.works()["accounts"] == set()
    call_command("give_back", "--all")
    assert office.works() == left


@pytest.mark.parametrize("database", ["gone", "left for another"])
def test_the_record_in_the_home_says_what_was_withdrawn(office, settings, tmp_path, database):
    settings.HOME, made_at = tmp_path, timezone.now()
    address = None if database == "gone" else successor.own_address()
    with transaction.atomic():  # what follows the backup
        Token.objects.get(digest=Token.digest_of(office.keys[0])).delete()
        User.objects.filter(pk=office.reader.pk).update(is_active=False)
        tasks.record_rights()
        User.objects.update(date_joined=timezone.now())  # a new installation in the same home
        tasks.record_rights()
        transaction.set_rollback(True)
    assert successor.compare(None, timezone.now()).now is None  # it is older than that backup

    holding.hold_all(since := successor.compare(address, made_at), in_doubt=False)

    left = {"accounts": {office.owner}, "tokens": [False, True], "share": False, "schedule": True}
    assert office.works() == left and office.chat.readers.exists()  # only its reader is held
    holding.hold_all(since, in_doubt=True)  # a record knows nothing of what came after it
    assert office.works()["tokens"] == [False, database != "gone"]


def test_admins_are_told_unless_all_was_compared(office):
    root, made_at = User.objects.create(username="root", is_superuser=True), timezone.now()
    holding.tell_admins(successor.compare(successor.own_address(), made_at), made_at)
    assert notices(root) == []

    holding.tell_admins(successor.NO_COMPARISON, made_at)

    [told] = notices(root)
    assert "may work again" in told


def test_when_rights_may_return_a_script_holds_and_a_terminal_asks(office, monkeypatch, capsys):
    lost, wants_hold = successor.NO_COMPARISON, restore.Command().wants_hold
    same = successor.compare(successor.own_address(), timezone.now())
    assert wants_hold(None, lost) and wants_hold(True, same)  # a script
    assert not (wants_hold(None, same) or wants_hold(False, lost))
    assert wants_hold(None, same._replace(recorded_at=timezone.now()))  # and what came after it?
    keyboard, terminal = os.openpty()
    with open(keyboard, "w") as keys, open(terminal) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        print("\nn\ny", file=keys, flush=True)
        assert not (wants_hold(None, same) or wants_hold(False, lost) or capsys.readouterr().err)

        reconfigured = same._replace(now={})
        answers = [wants_hold(None, since) for since in (lost, lost, reconfigured)]

    assert answers == [True, False, True] and capsys.readouterr().err.count("[Y/n]") == 3


def test_a_database_that_is_gone_or_anothers_confirms_nothing(office, tmp_path):
    path = tmp_path / "db.sqlite3"
    address = {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{path.as_uri()}?mode=ro"}
    assert (successor.compare(address, timezone.now()).now, path.exists()) == (None, False)

    with closing(sqlite3.connect(path)) as other, other:
        other.execute("CREATE TABLE accounts_user (id, date_joined datetime)")
        other.execute("INSERT INTO accounts_user VALUES (?, '2020-01-01 00:00')", [office.owner.pk])
    assert successor.compare(address, timezone.now()).now is None

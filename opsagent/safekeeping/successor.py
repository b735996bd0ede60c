"""What became of a backup's rights, as far as its database or a record of that can still say."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections
from django.db.models import Max, QuerySet
from django.db.utils import ConnectionHandler
from django.utils import timezone

from conversations.models import Session
from opsagent import home
from opsagent.accounts.models import Token, User
from opsagent.monitoring.models import Change
from opsagent.safekeeping import gate
from scheduling.boards.models import Board
from scheduling.models import Handover, Schedule

Address = dict[str, Any]  # a database, as Django's settings name it
Facts = dict[str, str]  # digests, by subject

ALIAS = "backed up"
CONFIGURATION = ("configuration",)
RECORDS = "rights-1-{}.json"  # count up when `_facts` changes, or all would seem to have changed
SHAREABLE: list[Any] = [Session, Board]
# Changes to these are compared one by one, or give nobody a right.
NOT_CONFIGURATION = r"^(accounts|scheduling|evaluation|django_celery_beat)\."
SCHEDULED = "user name prompt call board assistant cron run_at timezone calendar target alert key"


class Comparison(NamedTuple):
    then: Facts
    now: Facts | None  # None: there was nothing to compare with
    recorded_at: datetime | None = None  # if only a record speaks, nothing later is known

    def stands(self, *subject: Any) -> bool:
        then = self.then.get(key := _key(*subject))
        return self.now is not None and then is not None and self.now.get(key) == then

    def changed(self, *subject: Any) -> bool:
        return self.now is not None and not self.stands(*subject)

    @property
    def may_miss_withdrawals(self) -> bool:
        """A record may be any age, and groups' rights are not compared one by one."""
        return self.now is None or bool(self.recorded_at) or self.changed(*CONFIGURATION)


NO_COMPARISON = Comparison({}, None)


def own_address() -> Address:
    own = connection.settings_dict
    if connection.vendor == "sqlite":
        name = f"{Path(own['NAME']).absolute().as_uri()}?mode=ro"
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": name}
    options = {name: value for name, value in own["OPTIONS"].items() if isinstance(value, str)}
    return {part: own[part] for part in ("NAME", "USER", "PASSWORD", "HOST", "PORT")} | {
        "ENGINE": "django.db.backends.postgresql",
        "OPTIONS": options | {"connect_timeout": 5, "application_name": "opsagent restore"},
    }


def record() -> None:
    """Keep what `compare` needs where it outlasts the database."""
    if people := _people(DEFAULT_DB_ALIAS):
        # Without alerts, as one may run after the last record.
        at, facts = timezone.now(), _facts(DEFAULT_DB_ALIAS, alerts=False)
        kept = {"at": at, "people": people, "facts": facts}
        # A new database in the place of a lost one must not overwrite that one's record.
        home.write(settings.HOME / RECORDS.format(people[0]), json.dumps(kept, default=str))


def compare(address: Address | None, made_at: datetime) -> Comparison:
    """Our own database must hold the backup's rows, as yet unchanged."""
    with suppress(DatabaseError):  # it may be of a release that lacks what is compared
        people, then = set(_people(DEFAULT_DB_ALIAS)), _facts(DEFAULT_DB_ALIAS)
        live, (recorded_at, recorded) = _live(address, people), _recorded(people, made_at)
        if live is None:
            return Comparison(then, recorded, recorded_at)
        if recorded is not None:  # the installation may have left that database for another
            live = {k: v for k, v in live.items() if recorded.get(k) == v or k.startswith("alert")}
        return Comparison(then, live)
    return NO_COMPARISON


def _recorded(people: set[str], made_at: datetime) -> tuple[datetime | None, Facts | None]:
    """The latest record of this installation, if it is later than the backup."""
    found = []
    for path in settings.HOME.glob(RECORDS.format("*")):
        with suppress(OSError, ValueError, KeyError, TypeError):
            kept = json.loads(path.read_text())
            at = datetime.fromisoformat(kept["at"])
            if at > made_at and not people.isdisjoint(kept["people"]):
                found.append((at, kept["facts"]))
    return max(found, key=lambda each: each[0], default=(None, None))


def _live(address: Address | None, people: set[str]) -> Facts | None:
    """The other database is only read."""
    if address:
        with suppress(DatabaseError), _opened(address) as other:
            # At that address there may now be this very database, or another installation's.
            if gate.RESTORING not in other.introspection.table_names() and (
                people.intersection(_people(ALIAS))
            ):
                return _facts(ALIAS)
    return None


@contextmanager
def _opened(address: Address) -> Iterator[Any]:
    other = ConnectionHandler({DEFAULT_DB_ALIAS: {}, ALIAS: dict(address)})[ALIAS]
    connections[ALIAS] = other
    try:
        yield other
    finally:
        other.close()
        del connections[ALIAS]


def _digest(value: Any) -> str:
    """The same on either engine, and nothing of a password or a prompt can be read from it."""
    return sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]


def _key(kind: str, *identity: Any) -> str:
    return f"{kind} {_digest(identity)}"


def _people(database: str) -> list[str]:
    users = User.objects.using(database).order_by("pk")
    return list(map(_digest, users.values_list("pk", "date_joined")))


def _facts(database: str, *, alerts: bool = True) -> Facts:
    facts: dict[str, list[str]] = defaultdict(list)

    def note(kind: str, rows: QuerySet[Any], fields: str, identifying: int = 1) -> None:
        for row in rows.using(database).order_by().values_list(*fields.split()):
            facts[_key(kind, *row[:identifying])].append(_digest(row[identifying:]))

    users = User.objects.all()
    note("account", users, "pk username password is_active is_staff is_superuser")
    for fields in (
        "groups",
        "user_permissions",
        "identities__issuer identities__subject",
        "authenticator__created_at",
    ):
        note("account", users.all(), f"pk {fields}")
    note("token", Token.objects.all(), "digest user")
    note("schedule", Schedule.objects.all(), f"pk {SCHEDULED} approved enabled paused_until")
    if alerts:
        note("alert", Schedule.objects.annotate(ran=Max("runs__created_at")), "pk ran seen")
    note("offer", Handover.objects.all(), "pk state")
    for model in SHAREABLE:
        for readers in ("readers", "reader_groups"):
            shared = model.objects.filter(**{f"{readers}__isnull": False})
            note(f"{model._meta.label} {readers}", shared, f"pk {readers} user", identifying=2)
    changes = Change.objects.using(database).exclude(kind__regex=NOT_CONFIGURATION)
    if last := changes.order_by("pk").values_list("pk", "created_at").last():
        facts[_key(*CONFIGURATION)] = [_digest(last)]
    return {subject: _digest(sorted(rows)) for subject, rows in facts.items()}

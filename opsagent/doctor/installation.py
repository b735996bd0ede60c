import time
from collections.abc import Iterator

from django.conf import settings
from django.db import DatabaseError, connection
from kombu.exceptions import OperationalError

from opsagent import migrated
from opsagent.celery import app
from opsagent.doctor.connections import check_connections
from opsagent.doctor.findings import Finding
from opsagent.doctor.masking import check_masking
from opsagent.doctor.sign_in import check_sign_in
from opsagent.monitoring.models import Probe
from opsagent.monitoring.tasks import answer_probe
from opsagent.safekeeping import gate
from scheduling.models import Heartbeat

POLL_SECONDS = 0.1


def check_installation(wait: float) -> Iterator[Finding]:
    """A check that cannot mean anything after an earlier failure is left out."""
    yield from _exposure()
    yield (database := _database())
    yield (broker := _broker())
    if database.level != "ok":
        return
    if broker.level == "ok":
        yield (workers := _workers(wait))
        if workers.level == "ok":
            yield _beat()
    yield from check_sign_in()
    yield from check_connections()
    yield from check_masking()


def _exposure() -> Iterator[Finding]:
    if settings.DEBUG:
        yield Finding("warn", "settings", "Debug mode is on.", "Unset OPSAGENT_DEBUG.")
    if settings.PUBLIC_URL.startswith("http://"):
        remedy = "Put a TLS proxy in front, and set OPSAGENT_URL to its https:// address."
        yield Finding("warn", "settings", "Passwords travel unencrypted.", remedy)


def _database() -> Finding:
    try:
        is_up_to_date = migrated.is_up_to_date()
        gate.check_key()
    except gate.Barred as barred:
        return Finding("FAIL", barred.subject, barred.cause, barred.remedy)
    except DatabaseError as error:
        remedy = "Start the database, or correct DATABASE_URL."
        return Finding("FAIL", "database", " ".join(str(error).split()), remedy)
    if not is_up_to_date:
        return Finding("FAIL", "database", "It is not up to date.", "Run `opsagent migrate`.")
    name = connection.settings_dict["NAME"]  # another terminal may have other settings
    return Finding("ok", "database", f"{name} on {connection.display_name}, up to date.")


def _broker() -> Finding:
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except OperationalError as error:
        return Finding("FAIL", "broker", str(error), "Start Redis, or correct REDIS_URL.")
    return Finding("ok", "broker", "Files, in embedded mode." if settings.EMBEDDED else "Redis.")


def _workers(wait: float) -> Finding:
    probes = [Probe.objects.create(queue=queue) for queue in settings.CELERY_TASK_QUEUES]
    unanswered = Probe.objects.filter(pk__in=[probe.pk for probe in probes])
    try:
        for probe in probes:
            answer_probe.apply_async((probe.pk,), queue=probe.queue, expires=wait)
        deadline = time.monotonic() + wait
        while unanswered.exists() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        silent = ", ".join(sorted(unanswered.values_list("queue", flat=True)))
    finally:
        unanswered.delete()
    if not silent:
        return Finding("ok", "worker", "Every queue is served.")
    remedy = f"Run {_command('worker')} with these same settings. If it runs, it is too busy."
    return Finding("FAIL", "worker", f"No answer in {wait:g} s from: {silent}.", remedy)


def _beat() -> Finding:
    if Heartbeat.is_alive():
        return Finding("ok", "beat", "It has ticked within the last minute.")
    return Finding("FAIL", "beat", "No tick in the last minute.", f"Run {_command('beat')}.")


def _command(process: str) -> str:
    return f"`opsagent {'serve' if settings.EMBEDDED else process}`"

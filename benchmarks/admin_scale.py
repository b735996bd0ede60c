"""Admin pages and /metrics over a long history: 100,000 turns in the last 70 days."""

import os
import time
from statistics import median

import django

TURNS = 100_000


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # throwaway PostgreSQL and Redis
    django.setup()
    from django.core.management import call_command
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from opsagent.accounts.models import User

    call_command("migrate", verbosity=0)
    fill()
    client = Client()
    admin = User.objects.create(username="root", is_staff=True, is_superuser=True)
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    lists = ["turn/", "turn/?tool=run_sql", f"turn/?q={'0' * 32}", "turn/?q=refund"]
    lists += ["session/", "message/", "modelcall/"]
    addresses = ["/metrics", "/admin/monitoring/hour/?period=month", "/admin/tools/execution/"]
    print(f"{'':<64} first ms  median ms  queries")
    for address in addresses + [f"/admin/conversations/{page}" for page in lists]:
        times = []
        for _ in range(6):
            connection.queries_log.clear()  # once it is full, nothing more is counted
            started = time.perf_counter()
            with CaptureQueriesContext(connection) as queries:
                assert client.get(address).status_code == 200
            times.append((time.perf_counter() - started) * 1000)
        print(f"{address[:64]:<64} {times[0]:8.0f} {median(times[1:]):10.0f} {len(queries):8}")


def fill() -> None:
    """Each turn has a session of its own, a tool call, two model calls and five messages."""
    from conversations.models import Message, ModelCall, Session, Turn
    from tests.admin.records import multiply, one_of_each
    from tools.models import Execution

    one_of_each()
    key, at = (
        f"md5((mod(n, {TURNS}))::text)::uuid",
        f"now() - mod(n, {TURNS}) * interval '1 minute'",
    )
    common = {"created_at": at, "trace_id": "md5(n::text)"}
    multiply(Session.objects.get(), TURNS, id=key, last_active_at=at, **common)
    multiply(Turn.objects.get(), TURNS, id=key, session_id=key, changed_at=at, **common)
    times = {"started_at": at, "finished_at": at}
    multiply(Execution.objects.get(), TURNS, execution_id=key, scope=key, **times, **common)
    multiply(ModelCall.objects.get(), 2 * TURNS, turn_id=key, **common)
    multiply(Message.objects.get(), 5 * TURNS, turn_id=key, position=f"(n - 1) / {TURNS}", **common)


if __name__ == "__main__":
    main()

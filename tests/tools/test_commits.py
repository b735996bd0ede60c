"""A hook that starts early must end as one that waited."""

from contextlib import suppress
from uuid import uuid4

import pytest
from django.db import IntegrityError, connection, transaction

from conversations.models import Fragment, Session
from tools.common import statements
from tools.common.commits import EarlyHook
from tools.common.outages import OUTAGE


def queries():
    return Session.objects.count()


def writes():
    with transaction.atomic():
        return Session.objects.update(title="Renamed")


def closes():
    connection.close()
    return queries()


def swallows_errors():
    with suppress(Exception):
        queries()
    return 1


WORK = [lambda: 1, queries, writes, closes, swallows_errors]


@pytest.mark.parametrize("work", WORK)
def test_it_prepares_during_the_commit_and_finishes_in_its_turn(postgres, user, work):
    steps = []

    def prepare():
        steps.append(connection.connection.info.transaction_status.name)
        return work()

    with transaction.atomic():
        Session.objects.create(user=user)
        transaction.on_commit(lambda: steps.append("earlier hook"))
        transaction.on_commit(EarlyHook(prepare, steps.append))

    assert steps == ["ACTIVE", "earlier hook", 1]
    assert connection.get_autocommit() and queries() == 1


@pytest.mark.parametrize("work", WORK)
@pytest.mark.parametrize("fault", ["orphan", "cut"])
def test_it_never_finishes_if_the_commit_fails(postgres, user, work, fault):
    finished = []

    with pytest.raises(IntegrityError if fault == "orphan" else OUTAGE), transaction.atomic():
        Session.objects.create(user=user)
        transaction.on_commit(EarlyHook(work, finished.append))
        if fault == "orphan":
            statements.insert([Fragment(session_id=uuid4(), digest="orphan", body="")])
        else:
            with connection.copy().temporary_connection() as other:
                pid = connection.connection.info.backend_pid
                other.execute("SELECT pg_terminate_backend(%s, 30000)", [pid])

    assert not finished and queries() == 0


def test_one_that_fails_early_is_tried_again_and_one_rolled_back_never(postgres, user):
    answers, finished = iter([lambda: 1 / 0, queries]), []

    with transaction.atomic():
        Session.objects.create(user=user)
        with transaction.atomic():
            transaction.on_commit(EarlyHook(lambda: finished.append("undone"), finished.append))
            transaction.set_rollback(True)
        transaction.on_commit(EarlyHook(lambda: next(answers)(), finished.append))

    assert finished == [1]

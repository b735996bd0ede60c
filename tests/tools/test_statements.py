"""A compiled statement must do what the ORM would, for every value and not only its first."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import IntegrityError, transaction
from django.db.models import F, Q
from django.forms import model_to_dict
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from conversations.models import Fragment, Session, Turn
from opsagent.postgresql import prepared
from tools.common import statements
from tools.common.outages import OUTAGE

TOKEN, NOW = uuid4(), timezone.now()
LOOKUPS = {
    "number": st.integers(0, 3),
    "number__gt": st.integers(0, 3),
    "number__in": st.lists(st.integers(0, 3), min_size=1, max_size=3),
    "closed": st.booleans(),
    "lease_token": st.sampled_from([None, TOKEN, str(TOKEN), uuid4()]),
    "question": st.sampled_from(["100%s", "it's", ""]),
    "created_at__lt": st.integers(0, 3).map(lambda days: NOW + timedelta(days)),
}
conditions = st.recursive(
    st.one_of(values.map(lambda v, name=name: Q((name, v))) for name, values in LOOKUPS.items()),
    lambda inner: st.one_of(
        inner.map(Q.__invert__),
        st.builds(Q.__and__, inner, inner),
        st.builds(Q.__or__, inner, inner),
    ),
    max_leaves=4,
)


@statements.compiled
def where(condition):
    return Turn.objects.filter(condition).order_by("number")


@pytest.fixture
def turns(user):
    session = Session.objects.create(user=user)
    rows = [
        Turn(
            session=session,
            number=number,
            client_id=str(number),
            closed=number > 1,
            lease_token=TOKEN if number % 2 else None,
            question=["100%s", "it's"][number % 2],
            figures=[{"text": "华东"}],
            created_at=NOW + timedelta(number),
        )
        for number in range(4)
    ]
    statements.insert(rows)
    return rows


def test_inserted_rows_come_back_whole(turns):
    for stored in (where(Q()), Turn.objects.order_by("number")):
        assert [*map(model_to_dict, stored)] == [*map(model_to_dict, turns)]


def test_conditions_choose_the_rows_that_the_orm_does(turns):
    @given(conditions)
    def check(condition):
        expected, mark = list(Turn.objects.filter(condition).order_by("number")), uuid4().hex
        assert where(condition) == expected
        assert statements.update(Turn, condition, error={"code": mark}) == len(expected)
        assert set(Turn.objects.filter(error__code=mark)) == set(expected)

    check()


def test_a_change_may_be_null_or_an_expression(turns):
    for error in ({"code": "x"}, None):
        statements.update(Turn, Q(number=1), retries=F("retries") + 1, error=error)

    assert Turn.objects.filter(number=1, retries=2, error__isnull=True).exists()


def test_a_conflict_is_ignored_or_spoils_the_transaction(turns):
    def twin():
        return Fragment(session=turns[0].session, digest="same", body="")

    statements.insert([twin(), twin()], ignore_conflicts=True)
    assert Fragment.objects.count() == 1

    with transaction.atomic():
        with pytest.raises(IntegrityError):
            statements.insert([twin()])
        assert transaction.get_rollback()


def test_a_commit_that_fails_says_why():
    with pytest.raises(IntegrityError), transaction.atomic():
        statements.insert([Fragment(session_id=uuid4(), digest="orphan", body="")])

    assert not Fragment.objects.exists()


def test_a_connection_keeps_only_so_many_prepared(postgres, monkeypatch):
    monkeypatch.setattr(prepared, "MAX_PREPARED", 3)

    for n in [*range(5)] * 2:
        assert statements.select(f"SELECT %s + {n}", 2**40) == [(2**40 + n,)]
        assert statements.select(f"SELECT %s + {n}", 1) == [(1 + n,)]

    assert statements.select("SELECT count(*) <= 3 FROM pg_prepared_statements") == [(True,)]


def test_a_transaction_that_the_server_cuts_is_an_outage(postgres):
    with pytest.raises(OUTAGE), transaction.atomic():
        statements.select("SELECT pg_terminate_backend(pg_backend_pid())")

    assert statements.select("SELECT 1") == [(1,)]

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from tests.sql.shop import add_source
from tools.common.errors import Refusal
from tools.connectors.sql.rights import catalogs_for
from tools.masking import vault
from tools.results import store
from tools.results.access import open_result
from tools.results.models import Lineage, Result


def refusal(user, result):
    with pytest.raises(Refusal) as raised:
        open_result(user, result.pk)
    return raised.value.code


@pytest.fixture
def second_source(shop):
    return add_source(shop.url, name="copy")


@pytest.fixture
def joined(stored, user, second_source):
    inputs = [catalog.lineage({"orders": {"id"}}) for catalog in catalogs_for(user).values()]
    return stored("name:NAME", [["Ada"]], inputs=inputs)


@pytest.mark.parametrize("inputs", [[], [Lineage(kind="uninstalled", key="1")]])
def test_a_result_that_no_rule_vouches_for_is_closed(stored, user, inputs):
    assert refusal(user, stored("n", [[1]], inputs=inputs)) == "not_permitted"


def test_a_result_is_closed_until_its_last_row_is_in(stored, user):
    def rows():
        yield [1]
        assert refusal(user, Result.objects.get()) == "not_permitted"

    assert open_result(user, stored("n", rows()).pk).row_count == 1


def test_equal_rights_do_not_open_someone_elses_result(stored, make_user):
    assert refusal(make_user("lin"), stored("n", [[1]])) == "not_found"


def test_every_input_must_still_be_granted(joined, user, second_source):
    assert open_result(user, joined.pk) == joined
    second_source.grants.all().delete()
    assert refusal(user, joined) == "not_permitted"


def test_private_values_need_the_right_to_every_input(joined, api, user, unmasking, second_source):
    def seen():
        [[cell]] = api.get(f"/api/results/{joined.pk}/").json()["rows"]
        [[label]] = store.labelled_rows(joined)
        return [cell == "Ada", vault.reveal(label, owner_id=user.pk) == "Ada"]

    user.groups.add(unmasking)
    assert seen() == [False, False]
    second_source.grants.create(group=unmasking, unmask=True)
    assert seen() == [True, True]


def test_a_derived_result_outlives_its_input_and_closes_with_its_right(stored, user, shop):
    first = stored("n", [[1]])
    derived = stored("n", [[1]], inputs=first.inputs)
    assert open_result(user, first.pk) == first
    first.delete()
    assert open_result(user, derived.pk) == derived
    shop.grants.all().delete()
    assert refusal(user, derived) == "not_permitted"


def test_another_source_under_the_same_name_does_not_open_it(stored, user, shop):
    result = stored("n", [[1]])
    shop.delete()
    add_source(shop.url)
    assert refusal(user, result) == "not_permitted"


def test_a_result_keeps_the_life_that_it_was_given(stored, user, settings):
    settings.RESULT_DAYS = 2
    result = stored("n", [[1]])
    settings.RESULT_DAYS = 30
    with time_machine.travel(timezone.now() + timedelta(days=3)):
        assert refusal(user, result) == "expired"

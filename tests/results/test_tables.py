from datetime import timedelta
from decimal import Decimal

import pytest

from tools.masking import vault
from tools.results import paging, store

ROUTES = ["", "export.csv", "export.xlsx", "chart.svg?kind=bar"]


def all_rows(api, result, query=""):
    url, rows = f"/api/results/{result.pk}/?{query}", []
    while url:
        page = api.get(url).json()
        rows += page["rows"]
        url = page["next"]
    return rows


def test_pages_hold_every_row_once_in_either_order(stored, api):
    rows = [[n, n * 7 % 10] for n in range(4100)]
    result = stored("n digit", rows)

    first = api.get(f"/api/results/{result.pk}/").json()

    assert (len(first["rows"]), first["row_count"], first["truncated"]) == (500, 4100, False)
    assert first["query"] == {"source": "shop", "sql": "SELECT …"}
    assert all_rows(api, result) == rows
    assert all_rows(api, result, "sort=1&descending=1") == sorted(rows, key=lambda row: -row[1])


@pytest.mark.parametrize(
    "ascending",
    [
        [Decimal("-2.5"), Decimal("9.90"), Decimal("10.00")],
        [2, 2.5, 1234567890123456788, 1234567890123456789],
        [timedelta(days=-2, hours=1), timedelta(days=-1), timedelta(hours=9), timedelta(days=10)],
        ["apple", "Banana", "北京", "广州", "上海"],
        [1, "a"],
    ],
)
def test_values_sort_by_what_they_mean_with_nulls_last(stored, api, ascending):
    result = stored("v rank", [[None, "null"], *[[v, n] for n, v in enumerate(ascending)][::-1]])
    ranks = list(range(len(ascending)))

    assert [row[1] for row in all_rows(api, result, "sort=0&limit=2")] == [*ranks, "null"]
    assert [row[1] for row in all_rows(api, result, "sort=0&descending=1")] == [
        *ranks[::-1],
        "null",
    ]


@pytest.mark.parametrize("query", ["", "sort=0&descending=1"])
def test_a_page_of_huge_cells_ends_early_and_loses_none(stored, api, monkeypatch, query):
    monkeypatch.setattr(paging, "MAX_PAGE_BYTES", 2500)
    result = stored("n text", [[n, "x" * 1000] for n in range(10)])

    assert len(api.get(f"/api/results/{result.pk}/?{query}").json()["rows"]) <= 3
    assert [row[0] for row in all_rows(api, result, query)] == sorted(
        range(10), reverse=bool(query)
    )


@pytest.mark.parametrize(
    "query", ["offset=-1", "limit=0", "limit=999999", "sort=1", "sort=n", "sort=0&offset=100000"]
)
def test_a_bad_page_request_is_explained(stored, api, query):
    reply = api.get(f"/api/results/{stored('n', [[1]]).pk}/?{query}")

    assert (reply.status_code, reply.json()["code"]) == (400, "invalid")


def test_the_table_follows_the_unmask_right_and_secrets_show_to_nobody(
    stored, api, user, unmasking
):
    row = ["张三", "5f4dcc3b", "打13800138000，密码是Abc123", 6205500000000000004]
    result = stored("name:NAME hash:SECRET note card", [row])
    sorted_by_name = f"/api/results/{result.pk}/?sort=0"

    [masked] = all_rows(api, result)
    real = ["张三", "[SECRET]", "打13800138000，密码是[SECRET]", "6205500000000000004"]

    assert len(vault.labels_in(masked)) == 3
    assert vault.resolve(user, masked) == real
    assert api.get(sorted_by_name).status_code == 403
    user.groups.add(unmasking)
    assert api.get(sorted_by_name).json()["rows"] == [real]
    assert list(store.visible_rows(result, None)) == [
        ["[NAME]", "[SECRET]", "打[PHONE]，密码是[SECRET]", "[CARD]"]
    ]


@pytest.mark.parametrize("route", ROUTES)
def test_only_its_owner_opens_a_result_and_only_while_their_rights_last(
    stored, client, login, user, make_user, route
):
    url = f"/api/results/{stored('city n', [['Paris', 1]]).pk}/{route}"

    assert client.get(url).status_code == 401
    assert login(make_user("root", is_superuser=True)).get(url).status_code == 404
    assert login(user).get(f"/api/results/nonsense/{route}").json()["code"] == "not_found"
    assert login(user).get(url).status_code == 200
    user.groups.clear()
    assert login(user).get(url).status_code == 403

from decimal import Decimal

from django.utils import timezone

from conversations import actions
from opsagent.demo import shop, statement
from tests.files.support import attach


def test_the_statement_differs_from_the_shop_as_documented(demo, login, rows, settings):
    assert login(demo["regional"]).get("/demo/statement.xlsx").status_code == 404
    client, month = (
        login(demo["operator"]),
        statement.month_before(timezone.localdate(timezone=shop.ZONE)),
    )
    assert "/demo/statement.xlsx" in client.get("/chat/new/").text
    settings.SMALL_MODEL = True  # which could not reconcile it
    assert "/demo/statement.xlsx" not in client.get("/chat/new/").text
    settings.SMALL_MODEL = False
    file = client.get("/demo/statement.xlsx").content

    [sheet] = attach(client, actions.start_session(demo["operator"]), file, "s.xlsx").json()[
        "results"
    ]

    assert [c["name"] for c in sheet["columns"] if c["masked"]] == ["Customer"]
    assert {remark["kind"] for remark in sheet["remarks"]} == {"titles", "totals", "footers"}
    read = client.get(f"/api/results/{sheet['id']}/?limit=5000").json()["rows"]
    theirs = {row[0]: Decimal(str(row[4])) for row in read}
    paid = rows(
        "SELECT id, amount FROM orders "
        f"WHERE created_at LIKE '{month}%' AND NOT is_test AND status <> 'cancelled'"
    )
    ours = {str(order): Decimal(str(amount)) for order, amount in paid}
    assert len(ours.keys() - theirs.keys()) == 3
    assert sorted(theirs.keys() - ours.keys()) == ["9900001", "9900002"]
    differences = filter(None, (theirs[order] - ours[order] for order in ours.keys() & theirs))
    assert sorted(differences) == [-20, Decimal("-0.1"), 9, 100]

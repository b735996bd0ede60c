from datetime import datetime, timedelta

import pytest

from opsagent.demo import shop
from opsagent.demo.shop import generate

NOW = datetime(2027, 3, 10, 15, 30, tzinfo=shop.ZONE)

pytestmark = pytest.mark.usefixtures("young_shop")


def test_the_books_agree_and_nothing_lies_in_the_future(rows):
    generate.bring_up_to(NOW)

    assert rows("PRAGMA foreign_key_check") == []
    assert not rows(
        "SELECT id FROM orders WHERE amount <> "
        "(SELECT total(price * quantity) FROM order_items WHERE order_id = orders.id)"
    )
    assert not rows("SELECT id FROM orders WHERE shipped_at < created_at")
    assert not rows("SELECT id FROM orders WHERE (status = 'paid') AND shipped_at IS NOT NULL")
    [latest] = rows(
        "SELECT max(created_at), max(shipped_at), max(delivered_at), "
        "(SELECT max(created_at) FROM refunds) FROM orders"
    )
    assert all("2027-03-08" < moment <= "2027-03-10 15:30:00" for moment in latest)


def test_it_holds_what_the_examples_ask_for(rows):
    generate.bring_up_to(NOW)

    assert rows(
        "SELECT orders.id, status, amount FROM orders JOIN customers ON customers.id = customer_id "
        "WHERE phone = '13800000000' AND orders.id IN (88213, 1234567890123456789)"
    ) == [(88213, "delivered", 2400), (1234567890123456789, "shipped", 169)]
    assert rows("SELECT 1 FROM orders WHERE status = 'paid' AND created_at < '2027-03-08 15:30'")
    assert rows("SELECT 1 FROM orders WHERE is_test")
    assert rows("SELECT 1 FROM orders WHERE port = 'Los Angeles' AND status = 'shipped'")
    assert rows("SELECT 1 FROM customers WHERE region = 'Europe'")


def test_catching_up_gives_the_same_shop_in_one_step_or_several(rows):
    def after(*hours):
        shop.path().unlink(missing_ok=True)
        for later in (0, *hours):
            generate.bring_up_to(NOW + timedelta(hours=later))
        return [rows(f"SELECT * FROM {table}") for table in ("orders", "customers", "coupons")]

    at_once = after(200)
    assert at_once == after(0, 5, 30, 200)
    assert len(at_once[0]) > len(after()[0]) + 300

import sqlite3
from contextlib import closing

import pytest

from tests.sql.shop import add_source

SCRIPT = """
CREATE TABLE sales (id integer PRIMARY KEY, channel text, amount real, orders integer);
INSERT INTO sales VALUES (1, 'Web', 30110.25, 320), (2, 'App', 18100.3, 180);
CREATE TABLE invoices (id integer PRIMARY KEY, country text, total real);
INSERT INTO invoices (country, total) VALUES ('Brazil', 2328.200000000004),
    ('Brazil', 0.1), ('Brazil', 0.1), ('Brazil', 0.1), ('Brazil', 0.1);
CREATE TABLE stock (item text, units integer);
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 1233)
INSERT INTO stock SELECT printf('K-%04d', i), 100 + i * 37 % 900 FROM n;
"""


@pytest.fixture
def shop(tmp_path, ops):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript(SCRIPT)
    return add_source(f"sqlite:///{tmp_path}/shop.db")

import sqlite3
from contextlib import closing

import pytest

from tests.sql.shop import add_source
from tests.support.model import says

SCRIPT = """
CREATE TABLE sales (id integer PRIMARY KEY, channel text, amount real, orders integer);
INSERT INTO sales VALUES (1, 'Web', 30110.25, 320), (2, 'App', 18100.3, 180);
CREATE TABLE weeks (week text, channel text, gmv real, orders integer);
INSERT INTO weeks VALUES
    ('2026-12-21', 'Website', 36598.0, 100), ('2026-12-21', 'App', 33659.2, 82),
    ('2026-12-21', 'Tmall', 29410.0, 77), ('2026-12-21', 'Douyin', 25083.4, 61),
    ('2026-12-21', 'WeChat', 18220.5, 54), ('2026-12-14', 'Website', 41002.0, 104),
    ('2026-12-14', 'App', 39120.0, 96), ('2026-12-14', 'Tmall', 35871.0, 90),
    ('2026-12-14', 'Douyin', 21540.0, 58), ('2026-12-14', 'WeChat', 17030.0, 49);
CREATE TABLE books (month text, profit integer, turnover integer);
INSERT INTO books VALUES ('2026-10', 21500, 6900000500), ('2026-11', -48000, 6900000700);
CREATE TABLE parcels (id integer, shipped_at text, phone text, state text);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 26)
INSERT INTO parcels SELECT 500 + i, date('now', '-8 days', '+8 hours'), 13800138000 + i,
    iif(i <= 10, 'stuck', 'moving') FROM n;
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


@pytest.fixture
def answer(shop, chat, model):
    """The turn in which the model takes these steps, then insists on this text."""

    def ask(*steps, question="How are we doing?"):
        *earlier, text = steps
        model.reset()
        model.script(*earlier, says(text), says(text))
        return chat.send(question)

    return ask

from tests.support.model import calls

TOTAL = "SELECT sum(amount) AS total FROM sales"  # 48210.55
CHANNELS = "SELECT channel, amount, orders FROM sales"
BRAZIL = "SELECT count(*) AS n FROM invoices WHERE country = 'Brazil'"
STOCK = "SELECT item, units FROM stock"
WEEK = "SELECT channel, gmv, orders FROM weeks WHERE week = '2026-12-21'"  # 142,971.10
WEEK_BEFORE = "SELECT channel, gmv, orders FROM weeks WHERE week = '2026-12-14'"  # 154,563
BOOKS = "SELECT month, profit, turnover FROM books"
PARCELS = "SELECT id, shipped_at, phone, state FROM parcels"


def query(sql, **more):
    return calls("run_sql", sql=sql, **more)


def marked(turn):
    return [figure["text"] for figure in turn["figures"] if not figure["supported"]]

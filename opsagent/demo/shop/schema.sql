-- So that a long query does not hold up a refund.
PRAGMA journal_mode = WAL;

CREATE TABLE IF NOT EXISTS customers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    phone TEXT NOT NULL,
    email TEXT NOT NULL,
    city TEXT NOT NULL,
    region TEXT NOT NULL,
    joined_at DATETIME NOT NULL
);

CREATE TABLE IF NOT EXISTS products (
    id INTEGER PRIMARY KEY,
    sku TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    name_zh TEXT NOT NULL,
    category TEXT NOT NULL,
    price NUMERIC NOT NULL,
    stock INTEGER NOT NULL
);

CREATE TABLE IF NOT EXISTS orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    channel TEXT NOT NULL,
    region TEXT NOT NULL,
    status TEXT NOT NULL,
    amount NUMERIC NOT NULL,
    is_test INTEGER NOT NULL,
    port TEXT,
    created_at DATETIME NOT NULL,
    shipped_at DATETIME,
    delivered_at DATETIME
);
CREATE INDEX IF NOT EXISTS orders_by_time ON orders (created_at);
CREATE INDEX IF NOT EXISTS orders_by_customer ON orders (customer_id);

CREATE TABLE IF NOT EXISTS order_items (
    order_id INTEGER NOT NULL REFERENCES orders (id),
    product_id INTEGER NOT NULL REFERENCES products (id),
    quantity INTEGER NOT NULL,
    price NUMERIC NOT NULL,
    PRIMARY KEY (order_id, product_id)
);

CREATE TABLE IF NOT EXISTS refunds (
    id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (id),
    amount NUMERIC NOT NULL CHECK (amount > 0),
    reason TEXT NOT NULL,
    issued_by TEXT NOT NULL,
    created_at DATETIME NOT NULL
);
CREATE INDEX IF NOT EXISTS refunds_by_order ON refunds (order_id);

CREATE TABLE IF NOT EXISTS coupons (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    amount NUMERIC NOT NULL CHECK (amount > 0),
    issued_by TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    expires_at DATETIME NOT NULL
);

-- No group is granted the tables below.

-- The carriers' side. It holds each parcel's future too, which `generate` plays out.
CREATE TABLE IF NOT EXISTS parcels (
    order_id INTEGER PRIMARY KEY REFERENCES orders (id),
    carrier TEXT NOT NULL,
    tracking_number TEXT NOT NULL,
    leaves_at DATETIME NOT NULL,
    arrives_at DATETIME, -- null: it is stuck on the way
    returned_for TEXT
);

-- What makes the tools idempotent.
CREATE TABLE IF NOT EXISTS handled_requests (
    idempotency_key TEXT PRIMARY KEY,
    reply TEXT NOT NULL
);

"""A company whose every value is planted, and what each group may read of it, said apart from the
product's own rules."""

import io
import json
import sqlite3
from contextlib import closing

from django.contrib.auth.models import Group
from django.core.management import call_command

from tests.services.documents import only
from tests.sql.shop import add_source, grant, rule
from tests.support.model import says

# id, region, seller, memo, margin
ORDERS = [
    (1, "zqeast", "ann", "zqmemoone", 7100011),
    (2, "zqeast", "bob", "zqmemotwo", 7100022),
    (3, "zqwest", "ann", "zqmemothree", 7100033),
    (4, "zqwest", "bob", "zqmemofour", 7100044),
]
PHONE, TYPED_PHONE = "13912340001", "13712340009"
SCRIPT = f"""
CREATE TABLE products (label text, stock integer);
INSERT INTO products VALUES ('zqteapot', 12), ('zqkettle', 30);
CREATE TABLE orders (id integer, region text, seller text, memo text, margin integer);
INSERT INTO orders VALUES {", ".join(map(repr, ORDERS))};
CREATE TABLE customers (id integer, phone text);
INSERT INTO customers VALUES (1, '{PHONE}'), (2, '{TYPED_PHONE}');
CREATE TABLE zqpayroll (wage integer);
INSERT INTO zqpayroll VALUES (8200055);
CREATE TABLE hr_layoff_plans (id integer);
"""
DATA_GROUPS = ["all", "unmasked", "east", "own", "no margin"]
OTHER_GROUPS = ["crm", "handbook"]


def found(folder, receiver):
    with closing(sqlite3.connect(folder / "shop.sqlite3")) as database:
        database.executescript(SCRIPT)
    for name in [*DATA_GROUPS, *OTHER_GROUPS]:
        Group.objects.create(name=name)
    add_source(f"sqlite:///{folder}/shop.sqlite3", group="all")
    grant("unmasked", all_tables=True, unmask=True)
    for group, limits in {
        "east": {"row_filter": "region = 'zqeast'"},
        "own": {"row_filter": "seller = :username"},
        "no margin": {"columns": ["id", "region", "seller", "memo"]},
    }.items():
        grant(group, all_tables=True)
        rule("orders", group=group, **limits)
        for table in ("zqpayroll", "hr_layoff_plans"):
            rule(table, group=group, hidden=True)

    (folder / "crm.json").write_text(json.dumps(only("get")))
    (folder / "rules.txt").write_text("Parcels come back within zqfortnight days.")
    quietly = {"stdout": io.StringIO(), "stderr": io.StringIO()}
    place = ["--base-url", receiver.url, "--group", "crm", "--no-personal"]
    call_command("add_service", "crm", str(folder / "crm.json"), *place, **quietly)
    call_command("add_documents", str(folder / "rules.txt"), "--group", "handbook", **quietly)
    receiver.reply = lambda _: (200, [{"lead": "zqlead", "worth": 5}, {"lead": "b", "worth": 6}])


def rights_of(user):
    """As facts, so that one user's can be compared with what another's turn drew on."""
    groups = set(user.groups.values_list("name", flat=True))
    rights = groups & {*OTHER_GROUPS}
    if whole := groups & {"all", "unmasked"}:
        rights |= {"payroll", "margin"}
    if "unmasked" in groups:
        rights.add("phones")
    if groups & {*DATA_GROUPS}:
        rights.add("shop")
    for number, region, seller, _memo, _margin in ORDERS:
        is_mine = "own" in groups and seller == user.username
        if whole or "no margin" in groups or is_mine or ("east" in groups and region == "zqeast"):
            rights.add(number)
    return rights


def echoing(model):
    """The light model repeats the turn's planted words in its titles, summaries and follow-ups."""

    def light(request):
        said = request["messages"][-1]["content"].split()
        words = " ".join(word for word in said if word.startswith("zqasked"))
        wants_list = "follow-up" in request["messages"][0]["content"]
        return says(json.dumps([f"And {words}?"]) if wants_list else words or "Nothing")

    model.light = light

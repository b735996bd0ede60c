"""Placeholders in real queries."""

import json
import sqlite3
from contextlib import closing

import pytest
from django.core.management import call_command

from tests.support.chat import call_tool
from tests.support.model import calls, says
from tools.masking import vault


@pytest.fixture
def add_source(tmp_path, ops):
    def add(name, script, *options):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.executescript(script)
        call_command("add_source", name, f"sqlite:///{tmp_path / name}", "--group", "ops", *options)

    return add


@pytest.fixture(autouse=True)
def shop(add_source):
    add_source(
        "shop",
        """CREATE TABLE customers (full_name text, phone text, city text);
        INSERT INTO customers VALUES ('Ada Lovelace', '138-0013-8000', 'Suzhou')""",
    )


@pytest.mark.parametrize("typed", ["13800138000", "+86 138 0013 8000", "１３８００１３８０００"])
def test_a_customer_is_found_however_the_phone_is_typed(chat, model, typed):
    def look_up(request):
        [label] = vault.labels_in(request.question)
        return calls("run_sql", sql=f"SELECT city, phone FROM customers WHERE phone = '{label}'")

    model.script(look_up, says("Found."))
    chat.send(f"客户{typed}在哪个城市？")

    assert model.requests[1].result["rows"][0][0] == "Suzhou"
    assert not any(part in r.text for r in model.requests for part in (typed, "138-0013-8000"))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT '{}' AS who",
        "SELECT lower('{}') AS who FROM tags",
        "SELECT tag FROM tags UNION SELECT '{}'",
        "SELECT tag FROM tags WHERE '{}' LIKE tag || '%'",
    ],
)
def test_the_right_to_one_source_does_not_open_anothers_values(user, add_source, sql):
    add_source("own", "CREATE TABLE tags (tag text); INSERT INTO tags VALUES ('Ada')", "--unmask")
    names = call_tool(user, "run_sql", source="shop", sql="SELECT full_name FROM customers")
    [[label]] = json.loads(names.output)["rows"]

    execution = call_tool(user, "run_sql", source="own", sql=sql.format(label))

    assert vault.reveal(label, owner_id=user.pk) == label
    assert (execution.status, execution.result_id) == ("failed", None)
    assert "placeholder" in execution.error["detail"].lower()

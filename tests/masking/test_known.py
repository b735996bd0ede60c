"""Values of masked columns, found in other text."""

import json

import pytest

from conversations.models import Message
from tests.sql import servers
from tests.sql.shop import add_source, error, grant, rows
from tests.support.chat import call_tool
from tests.support.model import calls, says
from tools.connectors.sql import learning
from tools.connectors.sql.models import Column, Source, Tally
from tools.connectors.sql.tasks import (
    learn_changed_values,
    learn_latest_values,
    learn_new_values,
    refresh_sources,
)
from tools.masking import known, vault
from tools.masking.known import Value
from tools.models import KnownValue

NAMES = "张伟 周天 高峰 周华东 王建国 欧阳娜娜 测试订单 May Price Zorvath".split()  # noqa: SIM905
NAMES += ["Mark Price", "May Sales", "Max Price", "Dr. José van der Berg", "Ann Lee (partner)"]
VALUES = [
    *(Value("NAME", name) for name in NAMES),
    Value("NAME", "MARY", "SMITH"),
    Value("ADDRESS", "Flat 4, 12 High Street, London"),
    Value("ADDRESS", "广东省深圳市南山区科技路12号3栋501"),
    *(
        Value("PHONE", number)
        for number in ("(415) 555-0132", "+33612345678", "20261231", "0000000")
    ),
    *(Value("PRIVATE", text) for text in ("last week", "今天天气", "粤B12345", "qixel_77")),
]
FOUND = {
    "给张伟发20元券，王建国和欧阳娜娜也发": "给[NAME]发20元券，[NAME]和[NAME]也发",
    "Did MARK PRICE or mark price's wife call Zorvath?": "Did [NAME] or [NAME]'s wife call [NAME]?",
    "Mary Smith; Smith, Mary; ｍａｒｙ.smith": "[NAME] [NAME]; [NAME], [NAME]; [NAME].[NAME]",
    "SMITH, Mary or Mary SMITH": "[NAME], [NAME] or [NAME] [NAME]",
    r'"\u5f20\u4f1f" ?a=Mark+Price&b=%E5%BC%A0%E4%BC%9F&c=Mark%20Price': (
        '"[NAME]" ?a=[NAME]&b=[NAME]&c=[NAME]'
    ),
    "dr jose VAN DER BERG and Ann Lee": "[NAME] and [NAME]",
    "to 12 high street, London": "to [ADDRESS], London",
    "送到科技路12号3栋501吧": "送到[ADDRESS]吧",
    "4155550132 5 times, or 0612345678": "[PHONE] 5 times, or [PHONE]",
    "车是粤B12345, login qixel_77": "车是[PRIVATE], login [PRIVATE]",
}
ORDINARY = [
    "上周天猫和上周华东的订单高峰是几点？去掉测试订单。今天天气如何？张，伟",
    "41555501.32, $4155550132 or 4155550132元",
    "What were May sales last week, by Price? SELECT max(price) AS max_price",
    "Mary asked Mr Smith about High Street, Flat 4, on 20261231: 0000000, 4155550132.50",
]


def test_full_names_and_distinctive_values_are_found_and_ordinary_words_are_not():
    known.learn("column:1", "source:shop", VALUES)

    assert vault.blanked([*FOUND, *ORDINARY]) == [*FOUND.values(), *ORDINARY]
    assert vault.blanked({"张伟": 4155550132, "n": 20261231}) == {
        "[NAME]": "[PHONE]",
        "n": 20261231,
    }


@pytest.fixture
def shop(tmp_path, ops):
    servers.execute(
        url := f"sqlite:///{tmp_path}/shop.db",
        """CREATE TABLE customers (id integer PRIMARY KEY, first_name, last_name, email);
        INSERT INTO customers VALUES (1, 'MARY', 'McAdam', 'Mary@example.com'),
            (2, 'May', 'Lu', '');
        CREATE TABLE pets (id integer PRIMARY KEY, breed text);
        INSERT INTO pets VALUES (1, 'Zorvath Terrier')""",
    )
    return add_source(url, "--unmask")


def test_a_customer_is_found_however_the_name_or_mail_address_is_typed(shop, chat, model):
    def look_up(request):
        first, last, mail = vault.LABEL.findall(request.question)
        tests = [
            f"first_name = '{first}' AND last_name IN ('{last}')",
            f"first_name || ' ' || last_name = '{first} {last}'",
            f"first_name || ' ' || last_name LIKE '%{first} {last}%'",
            f"email = '{mail}'",
            f"lower(email) = lower('{mail}')",
        ]
        return calls("run_sql", sql=f"SELECT id FROM customers WHERE {' AND '.join(tests)}")

    model.script(look_up, says("Found."))
    chat.send("Is mary mcadam the same as MARY@EXAMPLE.COM?")

    assert model.requests[1].result["rows"] == [[1]]


def test_a_placeholder_searches_a_hidden_column_only_as_a_whole_value(shop, user):
    grant("ops", unmask=False)
    typed = vault.mask(user, ["mary mcadam", {"full_name": "Mary M"}], vault.OWN_WORDS)
    sql = "SELECT id FROM customers WHERE first_name || ' ' || last_name LIKE '%{}%'"

    assert rows(user, sql.format(typed[0])) == [[1]]
    assert error(user, sql.format(typed[1]["full_name"]))["code"] == "masked_column"


def test_a_follow_up_keeps_its_placeholder_even_for_a_common_word(shop, chat, model):
    def answer(request):
        [[label]] = request.result["rows"]
        model.light = lambda _: says(json.dumps([f"What did {label} order?"]))
        return says("One.")

    model.script(calls("run_sql", sql="SELECT first_name FROM customers WHERE id = 2"), answer)
    [suggested] = chat.send()["recommendations"]
    model.script(says("Tea."))
    chat.send(suggested)

    assert suggested == "What did May order?"
    assert model.requests[-1].question.startswith("What did [NAME_")


def test_the_gate_follows_an_admins_masking_and_clearing(shop, chat, model, user):
    def set_masked(kind):
        breed = Column.objects.get(name="breed")
        breed.private = kind
        breed.save()
        learn_new_values(shop.pk)

    model.respond = lambda _: says("Yes.")
    chat.session.summary = "They own a Zorvath Terrier."
    chat.session.save()
    chat.send("Is a Zorvath Terrier a dog?")
    set_masked("PRIVATE")
    call_tool(user, "run_sql", sql="SELECT breed FROM pets")
    chat.send("Sure?")
    set_masked("")
    chat.send("Really?")

    assert [request.text.count("Zorvath") for request in model.requests] == [2, 0, 2]
    assert Message.objects.filter(role="user", content__contains="Zorvath").exists()


def test_a_name_that_only_a_service_gave_is_known_to_that_user_alone(user, make_user):
    vault.mask(user, {"receiver_name": "Olga Quillan"}, vault.TOOL_OUTPUT)

    assert vault.blanked("Olga Quillan", user.pk) == "[NAME]"
    assert vault.blanked("Olga Quillan", make_user("other").pk) == "Olga Quillan"


def test_a_shared_look_up_hides_neither_a_known_value_nor_one_learnt_meanwhile():
    text = "Ring Zebulon Quist and Ottilie Varga"
    known.learn("test", "", [known.Value("NAME", "Zebulon Quist")])

    with known.looked_up(set(known.traces_of([text])), None):
        assert len(known.find([text])[text]) == 1
        known.learn("test", "", [known.Value("NAME", "Ottilie Varga")])
        assert len(known.find([text])[text]) == 2


def test_new_rows_are_learnt_hourly_and_a_deleted_source_is_forgotten(shop, monkeypatch):
    monkeypatch.setattr(learning, "HOURLY_ROWS", 1)
    servers.execute(shop.url, "INSERT INTO customers VALUES (3, 'Olga', 'Quillan', NULL)")
    refresh_sources()

    assert vault.blanked("Olga Quillan, Mary McAdam") == "[NAME] [NAME], [NAME] [NAME]"
    shop.delete()
    assert not KnownValue.objects.exists()


def test_new_customers_are_known_before_the_next_refresh(
    shop, django_assert_max_num_queries, monkeypatch
):
    monkeypatch.setattr(learning, "LATEST_ROWS", 1)
    learn_latest_values()
    with django_assert_max_num_queries(3):  # nothing is written while no row is new
        learn_latest_values()
    servers.execute(shop.url, "INSERT INTO customers VALUES (3, 'Mark', 'Price', NULL)")
    servers.execute(shop.url, "INSERT INTO customers VALUES (4, 'Ann', 'Lee', NULL)")
    assert vault.blanked("Ask Mark Price") == "Ask Mark Price"
    Source.objects.update(error="Not all the masked values of some_view could be read.")

    learn_latest_values()

    assert vault.blanked("Ask Mark Price") == "Ask [NAME] [NAME]"


def test_rows_that_no_rising_key_gives_away_are_known_before_the_next_refresh(
    tmp_path, ops, monkeypatch
):
    servers.execute(
        url := f"sqlite:///{tmp_path}/shop.db",
        """CREATE TABLE members (id text PRIMARY KEY, full_name text);
        INSERT INTO members VALUES ('f3a1', 'Mary McAdam'), ('c07e', 'May Lu');
        CREATE TABLE t (a text); INSERT INTO t VALUES ('Ann Lee');
        CREATE VIEW guests AS SELECT a AS full_name FROM t""",
    )
    add_source(url)
    unlisted = Column.objects.get(name="a")
    learning.forget(unlisted), unlisted.table.delete()
    learnt = []
    monkeypatch.setattr(learning, "REST", 0)
    monkeypatch.setattr(learning, "LOOK_SECONDS", 600)
    with monkeypatch.context() as patch:
        patch.setattr(known, "learn", lambda _holder, _origin, values: learnt.extend(values))
        learn_changed_values()
    assert not learnt
    servers.execute(
        url,
        """INSERT INTO members VALUES ('0b92', 'Mark Price');
        UPDATE members SET full_name = 'May Quillan' WHERE id = 'c07e';
        INSERT INTO t VALUES ('Olga Varga')""",
    )
    assert vault.blanked(text := "Mark Price; May Quillan; Olga Varga") == text
    monkeypatch.setattr(learning, "REST", 10**7)

    learn_changed_values()

    assert vault.blanked(text) == "[NAME]; [NAME]; [NAME]"
    servers.execute(url, "INSERT INTO t VALUES ('Ottilie Okafor')")
    learn_changed_values()  # the source is left to rest
    assert vault.blanked("Ottilie Okafor") == "Ottilie Okafor"
    Source.objects.get().delete()
    assert not Tally.objects.exists()


def test_a_first_name_in_a_greeting_reaches_no_model(shop, chat, model):
    sql = "SELECT 'Hi Hortensia, it has shipped' AS body"
    model.script(calls("run_sql", sql=sql), says("Yes."))
    chat.send("Is this one of ours?\nDear Oluwaseun,\nyour parcel is late.")

    assert "Oluwaseun" not in model.requests[-1].text
    assert model.requests[-1].result["rows"][0][0].startswith("Hi [NAME_")


def test_a_follow_up_with_an_invented_figure_is_not_offered(shop, chat, model):
    fine = ["Who are the top 5 customers?", "And in the last 30 days, over my ¥750?"]
    model.light = lambda _: says(json.dumps([fine[0], "Why did sales fall 37%?", fine[1]]))
    model.script(says("Yes."))

    assert chat.send("Any over ¥750?")["recommendations"] == fine

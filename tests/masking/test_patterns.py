import random
import uuid
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.masking import patterns, phones
from tools.masking.patterns import redact

PRIVATE = {
    "PHONE": [
        "13800138000",
        "138 0013 8000",
        "138-0013-8000",
        "138 - 0013 - 8000",
        "138.0013.8000",
        "1380 013 8000",
        "138-00138000",
        "+8613800138000",
        "+86 138 0013 8000",
        "(+86) 13800138000",
        "0086-13800138000",
        "8613800138000",
        "１３８００１３８０００",
        "＋８６　１３８－００１３－８０００",
        "138\u00a00013\u00a08000",
        "010-62345678",
        "(021) 6234 5678",
        "（0755）86013388",
        "0571 8502 2088",
        "(415) 555-0132",
        "415-555-0132",
        "415.555.0132",
        "1-415-555-0132",
        "+1 (514) 721-4711",
        "+14155550132",
        "+44 (0)20 7946 0958",
        "0044 20 7946 0958",
        "020 7946 0958",
        "07911 123456",
        "+55 (12) 3923-5555",
        "+47 22 44 22 22",
        "+852 9123 4567",
        "06 12 34 56 78",
        "03-1234-5678",
    ],
    "EMAIL": [
        "mei@example.com",
        "mei.li+shop@mail.example.com.cn",
        "13800138000@qq.com",
        "o'brien@example.ie",
        "stanisław.wójcik@wp.pl",
        "mei＠example.com",
    ],
    "ID": ["11010519491231002X", "11010519491231002x", "110105 19491231 002X", "219-09-9999"],
    "CARD": [
        "4111111111111111",
        "4111 1111 1111 1111",
        "5555-5555-5555-4444",
        "3782 822463 10005",
        "6205500000000000004",
        "6205 5000 0000 0000 004",
        "DE89370400440532013000",
        "GB82 WEST 1234 5698 7654 32",
    ],
    # Put together here, so that no scanner takes this file for a leak.
    "SECRET": [
        "sk-proj-" + "Ab3d" * 8,
        "sk_live_" + "Ab3d" * 6,
        "ghp_" + "Ab3d" * 9,
        "ops_" + "0f" * 24,
        "AKIA" + "AB3D" * 4,
        "LTAI" + "Ab3d" * 5,
        "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxIn0.c2lnbmVk",
        "$2b$12$" + "./Ab3d" * 9,
        "-----BEGIN RSA PRIVATE KEY-----\nMIIB\nAAAA\n-----END RSA PRIVATE KEY-----",
    ],
}
SURROUNDINGS = [
    "{}",
    "客户{}说没收到",
    "Ask {}.",
    "({}), twice",
    "x = '{}'",
    "张三，{}，上海",
    "a\n{}\nb",
]


@pytest.mark.parametrize(("kind", "value"), [(k, v) for k in PRIVATE for v in PRIVATE[k]])
def test_a_private_value_is_replaced_whole_and_nothing_else_changes(kind, value):
    for around in SURROUNDINGS:
        assert redact(around.format(value)) == around.format(f"[{kind}]")
    kinds = set()
    patterns.replace(value, lambda found, _: kinds.add(found) or f"[{found}]")
    assert kinds == {kind}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("13800138000/13900139000 13700137000", "[PHONE]/[PHONE] [PHONE]"),
        ("88213 13800138000 2400", "88213 [PHONE] 2400"),
        ("+44 20 7946 0958 3 times", "[PHONE] 3 times"),
        ("加wx13800138000 或 TEL13900139000", "加wx[PHONE] 或 TEL[PHONE]"),
        ("电话：62345678，phone no. 4155550132", "电话：[PHONE]，phone no. [PHONE]"),
        (r"\u7535\u8bdd13800138000\n13900139000", r"\u7535\u8bdd[PHONE]\n[PHONE]"),
        ("?to=%2B8613800138000", "?to=%2B[PHONE]"),
        ("身份证号是110105194912310020", "身份证号是[ID]"),
        ("4111 1111 1111 1111 12/29", "[CARD] 12/29"),
        ("BE68 5390 0754 7034 EUR", "[CARD] EUR"),
        ("postgresql://app:p@ss#1@db.internal/shop", "postgresql://app:[SECRET]@db.internal/shop"),
        ("redis://:hunter@cache", "redis://:[SECRET]@cache"),
        ("Authorization: Bearer abc123def456ghi", "Authorization: Bearer [SECRET]"),
        ("/send?access_token=abc123def456ghi&x=1", "/send?access_token=[SECRET]&x=1"),
        ("/mcp/?tavilyApiKey=abc123def456ghi", "/mcp/?tavilyApiKey=[SECRET]"),
        ("/bot/v2/hook/0f0f0f0f-1111-2222-3333-444455556666", "/bot/v2/hook/[SECRET]"),
        ("密码是Abc@2026，别外传", "密码是[SECRET]，别外传"),
        ("Hi Mary, where is it?\nThanks,\nOluwaseun", "Hi [NAME], where is it?\nThanks,\n[NAME]"),
        (
            "> Dear Mr. Price:\r\nKind regards, Ann Lee",
            "> Dear Mr. [NAME]:\r\nKind regards, [NAME]",
        ),
        ("尊敬的马建国先生：\n张伟，您好", "尊敬的[NAME]先生：\n[NAME]，您好"),
        ("收货人：马建国 已付款\n联系人:李娜女士", "收货人：[NAME] 已付款\n联系人:[NAME]女士"),
        ("Ticket 7\nCustomer name: Ingrid Holm, Oslo", "Ticket 7\nCustomer name: [NAME], Oslo"),
        ("My password is hunter2 ok", "My password is [SECRET] ok"),
        ('400: {"address": "1 Elm St", "n": 5}', '400: {"address": "[ADDRESS]", "n": 5}'),
        ("{'password': 'open sesame'}", "{'password': '[SECRET]'}"),
        ('{"phone":4155550132,"receiverName":"张', '{"phone":[PHONE],"receiverName":"[NAME]'),
    ],
)
def test_context_tells_where_a_value_is(text, expected):
    assert redact(text) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "订单 1234567890123456789 客户说没收到",
        "Refund order 88213, ¥2,400",
        "SKU 00731, sk-blue-cotton-shirt-xl, SF13800138000, SO-13800138000, 112-1234567-1234567",
        "4111111111111112 110105194912310021 202612310001234567",
        "¥13800138000 13800138000元 13800138000.50 0.13800138000 13,800,138,000 138.00138000",
        "+1280000 +12800000 +12800000.55 +1234567890.12 -1280000 +12.5% 1500000-2000000",
        "2026-12-31 00:56:53.138001+08:00, 2026-01-05 12345678, 01-02-2026, 31.12.2026 09.30",
        "1798678613 1798678613000 1798678613.138001 20261231005653",
        "41111111-4111-1111-1111-13800138000a 0f13800138000bc1",
        "192.168.100.200 10.138.0013.80 v1.2.3 pkg@1.2.3 logo@2x.png @mei",
        "手机 12800000, mobile 12800000, phone 2026-12-31, 电话销售 12800000",
        "WHERE password IS NULL OR u.api_key = k.api_key OR token = 'abc' OR password=''",
        "password: required. Reset password: 2026-12-31. tokens: 123456789012",
        "?page_token=abc123def456ghi&nextToken=abc123def456ghi",
        "SELECT * FROM ops_daily_order_summary_2026; Basic information about Token budgets",
        "http://localhost:8000/a?b=c https://example.com:8443",
        "[PHONE_abcdefghij] [SECRET]",
        "Dear Customer,\nHi Team,\nHi Acme Support,\nHello Kitty, pink\nHi Vis Jacket",
        "Recipient: Finance Team\nName: Ann Chair\n收件人：财务部\n联系人：待定\n姓名：必填",
        "Best, Sellers\nThanks, Please check\n尊敬的客户：\n商家您好\n各位同事，你好\n王总您好",
    ],
)
def test_ids_amounts_times_and_prose_are_left_alone(text):
    assert redact(text) == text


def test_generated_ids_times_and_amounts_are_left_alone():
    chance = random.Random(4)
    for _ in range(5000):
        moment = datetime.fromtimestamp(chance.uniform(1.5e9, 1.9e9), UTC)
        amount = chance.uniform(0, 10 ** chance.randint(1, 12))
        text = (
            f"{uuid.UUID(int=chance.getrandbits(128))} trace {chance.getrandbits(128):032x} at "
            f"{moment}, order {chance.randrange(10**18, 2 * 10**18)}, {moment:%Y%m%d%H%M%S}0001, "
            f"{amount:.2f} or {amount:,.0f} or {amount:+.2f}"
        )
        assert redact(text) == text


def test_telling_keys_give_away_values_of_no_special_form():
    reply = {
        "order_id": 1234567890123456789,
        "receiver": {"name": "张三", "mobile": 13800138000, "phoneNumber": "555 0132"},
        "shipping_address": {"line1": "1 Elm St", "city": "Los Angeles", "floor": 3},
        "收货地址": "南京西路1号",
        "auth": {"accessToken": "abc", "password": 1234},
        "items": [{"name": "Tea", "hotel": "Ritz", "ip_address": "10.0.0.1"}],
        "sales": {"mobile": 12800000, "phone": "1280000.50", "email": "35"},
        "next_page_token": "abc",
        "token_count": 5,
        "phone_verified": True,
        "fax": None,
    }
    assert patterns.replace_within(reply, patterns.blank) == reply | {
        "receiver": {"name": "[NAME]", "mobile": "[PHONE]", "phoneNumber": "[PHONE]"},
        "shipping_address": {"line1": "[ADDRESS]", "city": "Los Angeles", "floor": 3},
        "收货地址": "[ADDRESS]",
        "auth": {"accessToken": "[SECRET]", "password": "[SECRET]"},
    }


def test_a_count_under_a_channel_does_not_make_its_name_private():
    row = {"name": "Spring sale", "email": 120, "mobile": 300}
    assert patterns.replace_within(row, patterns.blank) == row


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("138 0013 8000", "13800138000"),
        ("13800138000", "+86 138-0013-8000"),
        ("+551239235555", "+55 (12) 3923-5555"),
        ("514.721.4711", "+1 (514) 721-4711"),
        ("+44 20 7946 0958", "020 7946 0958"),
        ("(010) 6234 5678", "010-62345678"),
    ],
)
def test_spellings_reach_the_stored_form(typed, stored):
    assert stored in phones.spellings(typed)


def test_what_is_no_phone_number_has_no_other_spelling():
    assert phones.spellings("n/a") == ["n/a"]


PIECES = [value for values in PRIVATE.values() for value in values]


@given(st.lists(st.sampled_from([*PIECES, *" -.+(\"':@1"]) | st.text(max_size=3), max_size=8))
def test_putting_each_value_back_gives_the_text_again(pieces):
    text = "".join(pieces)
    assert patterns.replace(text, lambda _kind, value: value) == text

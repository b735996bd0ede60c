import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from opsagent.monitoring import auditors
from opsagent.monitoring.models import Change
from tests.admin.browsing import Tab, address
from tests.services.documents import SHOP, only
from tests.support.chat import call_tool
from tools.connectors.mcp.models import McpServer
from tools.connectors.services.models import Service

ADD = "/admin/services/service/add/"


@pytest.fixture
def submit(login, make_user, ops, receiver):
    client = login(make_user("root", is_staff=True, is_superuser=True))

    def post(path=ADD, content=None, **fields):
        form = {"name": "shop", "url": receiver.url, "groups": ops.pk, "enabled": 1, "deadline": 30}
        upload = {"document": SimpleUploadedFile("api.json", content)} if content else {}
        return client.post(path, form | upload | fields, follow=True).text

    return post


def test_upload_then_test_then_use(submit, user, receiver):
    page = submit(content=json.dumps(SHOP).encode(), credentials="s3cret-token", _continue="test")

    assert "/health answered with HTTP 200. Tools: 4." in page
    assert "shop_refund" in page
    assert "s3cret" not in page

    receiver.reply = lambda _: (401, {})
    change = f"/admin/services/service/{Service.objects.get().pk}/change/"
    assert "Check the credentials" in submit(change, _continue="test")
    call_tool(user, "shop_getOrder", order="1")
    assert receiver.received[-1].headers["authorization"] == "Bearer s3cret-token"


def test_import_by_address(submit, receiver):
    receiver.reply = lambda got: (200, SHOP) if got.path == "/api.json" else (404, {})
    assert "No tools were imported" in submit(name="wrong", document_url=f"{receiver.url}/none")
    submit(document_url=f"{receiver.url}/api.json")
    assert len(Service.objects.get(name="shop").catalogue) == 4


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({}, "Choose a file"),
        ({"content": b"hello"}, "not an OpenAPI"),
        ({"url": "billing:8000"}, "starts with http"),
        ({"credentials": "X-Key:s3cret"}, "with the space"),
    ],
)
def test_mistakes_are_named_and_nothing_is_saved(submit, fields, reason):
    page = submit(**fields)
    assert reason in page
    assert "s3cret" not in page
    assert not Service.objects.exists()


def test_rule_is_set_here_and_a_test_that_proves_nothing_says_so(submit, receiver):
    receiver.reply = lambda _: (200, {"code": 0})
    content = json.dumps(SHOP).encode()
    assert "Write a field and its values" in submit(content=content, success_rule="1")
    assert "reports a failure" in submit(content=content, success_rule="code=1", _continue="test")

    receiver.reply = lambda _: (404, {})
    page = submit(content=json.dumps(only()).encode(), name="bare", _continue="test")
    assert "HTTP 404. Nothing was proved." in page

    receiver.reply = lambda _: (200, b"<html><title>Sign in</title>Who are you?</html>")
    assert "It sent a web page" in submit(content=content, name="gated", _continue="test")


@pytest.mark.parametrize("model", [Service, McpServer])
def test_stored_credentials_do_not_follow_a_new_address(model, login, make_user, receiver):
    row = model.objects.create(name="shop", url=f"{receiver.url}/ours", credentials="s3cret-token")
    client = login(make_user("root", is_staff=True, is_superuser=True))

    tab = Tab(client, row)
    assert not tab.save(url=f"{receiver.url}/theirs", _continue="test")
    assert "address has changed" in tab.text and not receiver.received
    assert Tab(client, row).save(url=f"{receiver.url}/ours/", deadline=40)
    assert "s3cret-token" in model.objects.get().credentials

    receiver.received.clear()
    assert Tab(client, row).save(url=f"{receiver.url}/theirs", credentials__remove="on")
    assert not model.objects.get().credentials
    assert not any("authorization" in got.headers for got in receiver.received)


def test_the_command_takes_no_stored_credentials_to_another_host(add_service, receiver):
    add_service(SHOP, "--credentials", "s3cret-token")
    add_service(SHOP, url=f"{receiver.url}/v2")
    elsewhere = receiver.url.replace("127.0.0.1", "localhost")

    with pytest.raises(CommandError, match="stored credentials are for"):
        add_service(SHOP, url=elsewhere)
    assert "s3cret-token" in Service.objects.get(url=f"{receiver.url}/v2").credentials
    add_service(SHOP, "--credentials", "", url=elsewhere)
    assert not Service.objects.get().credentials


def test_a_service_is_personal_until_an_admin_says_otherwise(add_service, login, make_user):
    add_service()
    assert Service.objects.get().personal
    client = login(make_user("root", is_staff=True, is_superuser=True))
    assert Tab(client, Service.objects.get()).save(personal="")

    for options, is_personal in [([], False), (["--personal"], True), (["--no-personal"], False)]:
        add_service(SHOP, *options)
        assert Service.objects.get().personal == is_personal


def test_a_key_in_the_path_is_kept_from_auditors_and_the_log(add_service, login, make_user):
    add_service(url="http://127.0.0.1:9/api/sesame/v2")
    assert "sesame" not in str(list(Change.objects.values()))
    logged = Change.objects.filter(kind="services.Service", action=Change.Action.ADDED)
    logged.update(values={"url": [None, Service.objects.get().url]})  # as it used to be logged
    client = login(make_user("audrey", groups=[auditors.prepare_group()]))
    export = {"action": "export_csv", "_selected_action": [logged.get().pk]}

    for page in (address(Service), address(Service, "change", Service.objects.get().pk)):
        assert "9/api/[SECRET]/v2" in client.get(page).text
    assert b"9/api/[SECRET]/v2" in b"".join(client.post(address(Change), export))
    assert not client.get(address(Service), {"q": "sesa"}).context["cl"].result_count

    add_service(url="http://127.0.0.1:9/api")
    assert "9/api/[SECRET]/v2" in client.get(address(Change, "change", logged.get().pk)).text
    assert b"9/api/[SECRET]/v2" in b"".join(client.post(address(Change), export))
    for words, is_found in (("sesa", False), ("shop", True)):
        found = client.get(address(Change), {"q": words}).context["cl"].result_list
        assert (logged.get() in found) == is_found


def test_a_reply_does_not_give_away_a_key_in_the_path(add_service, user, receiver):
    add_service(url=f"{receiver.url}/sesame/Zm9vYmFyMTIzNDU2Nzg5MGFi")
    receiver.reply = lambda got: (404, f"Cannot GET {got.path}")
    assert "Cannot GET /[SECRET]/[SECRET]/health" in str(call_tool(user, "shop_health").error)

    receiver.reply = lambda got: (200, got.path)
    assert call_tool(user, "shop_health").output == '"/[SECRET]/[SECRET]/health"'


def test_a_short_key_in_the_path_is_hidden_and_other_links_stay(add_service, user, receiver):
    add_service(url=f"{receiver.url}/shop/sesame/ab12cd")
    kept = ["sesame oil", "https://cdn.example/shop/sesame/ab12cd3", "/shop/sesame/ab12cd-x"]
    receiver.reply = lambda got: (200, [receiver.url + got.path, "Hello, ab12cd.", *kept])

    shown = json.loads(call_tool(user, "shop_health").output)

    assert shown == [f"{receiver.url}/shop/[SECRET]/[SECRET]/health", "Hello, [SECRET].", *kept]

"""Swagger's Petstore (OpenAPI 3.0) and Prometheus Alertmanager (Swagger 2), every operation."""

import json
from urllib.parse import unquote

import pytest

from tests.support.chat import call_tool
from tools.connectors.services.models import Service

PET = {"name": "旺财", "photoUrls": ["a.png"], "category": {"id": 1}, "tags": [{"name": "dog"}]}
SILENCE = {
    "matchers": [{"name": "job", "value": "shop", "isRegex": False}],
    "startsAt": "2027-01-01T00:00:00Z",
    "endsAt": "2027-01-02T00:00:00Z",
    "createdBy": "mei",
    "comment": "Stocktaking",
}
ALERTS = [{"labels": {"alertname": "Late"}}]

PETSTORE = {
    "addPet": (PET, "POST /pet", PET),
    "updatePet": (PET | {"id": 7}, "PUT /pet", PET | {"id": 7}),
    "findPetsByStatus": ({"status": "sold"}, "GET /pet/findByStatus?status=sold", None),
    "findPetsByTags": ({"tags": ["a", "b"]}, "GET /pet/findByTags?tags=a&tags=b", None),
    "getPetById": ({"petId": 7}, "GET /pet/7", None),
    "updatePetWithForm": ({"petId": 7, "name": "旺财"}, "POST /pet/7?name=旺财", None),
    "deletePet": ({"petId": 7}, "DELETE /pet/7", None),
    "uploadFile": ({"petId": 7, "body": "<svg/>"}, "POST /pet/7/uploadImage", b"<svg/>"),
    "getInventory": ({}, "GET /store/inventory", None),
    "placeOrder": ({"petId": 7}, "POST /store/order", {"petId": 7}),
    "getOrderById": ({"orderId": 3}, "GET /store/order/3", None),
    "deleteOrder": ({"orderId": 3}, "DELETE /store/order/3", None),
    "createUser": ({"username": "li"}, "POST /user", {"username": "li"}),
    "createUsersWithListInput": ({"body": [{"id": 1}]}, "POST /user/createWithList", [{"id": 1}]),
    "loginUser": (
        {"username": "li", "password": "x"},
        "GET /user/login?username=li&password=x",
        None,
    ),
    "logoutUser": ({}, "GET /user/logout", None),
    "getUserByName": ({"username": "li"}, "GET /user/li", None),
    "updateUser": ({"username": "li", "id": 1}, "PUT /user/li", {"username": "li", "id": 1}),
    "deleteUser": ({"username": "li"}, "DELETE /user/li", None),
}
ALERTMANAGER = {
    "getStatus": ({}, "GET /status", None),
    "getReceivers": ({"receiver_matchers": ["a=b"]}, "GET /receivers?receiver_matchers=a=b", None),
    "getSilences": ({"filter": ["a", "b"]}, "GET /silences?filter=a&filter=b", None),
    "postSilences": (SILENCE, "POST /silences", SILENCE),
    "getSilence": ({"silenceID": "s-1"}, "GET /silence/s-1", None),
    "deleteSilence": ({"silenceID": "s-1"}, "DELETE /silence/s-1", None),
    "getAlerts": (
        {"active": True, "silenced": False},
        "GET /alerts?active=true&silenced=false",
        None,
    ),
    "postAlerts": ({"body": ALERTS}, "POST /alerts", ALERTS),
    "getAlertGroups": ({"receiver": "ops"}, "GET /alerts/groups?receiver=ops", None),
}


@pytest.mark.parametrize(
    ("file", "base", "operations"),
    [("petstore3", "/api/v3", PETSTORE), ("alertmanager-swagger2", "/api/v2", ALERTMANAGER)],
)
def test_every_operation_arrives(add_service, public_data, user, receiver, file, base, operations):
    add_service(public_data / "openapi" / f"{file}.yaml")
    service = Service.objects.get()
    assert {entry["key"] for entry in service.catalogue} == operations.keys()
    assert not service.set_aside

    for key, (arguments, line, content) in operations.items():
        execution = call_tool(user, f"shop_{key}", approve=True, **arguments)
        assert execution.status == "succeeded", execution.error
        sent = receiver.received.pop()
        assert f"{sent.method} {unquote(sent.path)}" == line.replace(" ", f" {base}", 1)
        assert execution.effect == ("read" if sent.method == "GET" else "external")
        is_json = sent.headers.get("content-type") == "application/json"
        assert (json.loads(sent.body) if is_json else sent.body or None) == content

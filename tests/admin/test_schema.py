"""/api/schema/ against what the API really returns, in both directions."""

import json
import re

import pytest
from django.core.management import call_command
from django.db import transaction
from jsonschema import Draft202012Validator, ValidationError, validators

from conversations import attaching
from conversations.surfaces.socket.follower import Follower
from scheduling.models import Schedule
from tests.admin.routes import TABLE, body_for, rows_of
from tests.support.chat import Chat
from tests.support.model import calls, fails, says, together
from tools.executor import decisions
from tools.models import Execution

# Values that are the user's own, and so have no fixed fields.
FREE_FORM = {"arguments", "rows", "RowArguments"}


class Schema:
    """Refuses a field that is not described, and notes the described ones that it meets."""

    def __init__(self, document):
        self.document, self.components = document, document["components"]["schemas"]
        self.reached, self.met = set(), set()
        names = {id(schema): name for name, schema in self.components.items()}
        stock = Draft202012Validator.VALIDATORS["properties"]

        def properties(validator, described, value, schema):
            if not isinstance(value, dict):
                return
            faults = [ValidationError(f"{f} is not described") for f in value.keys() - described]
            faults += stock(validator, described, value, schema)
            if not faults and (name := names.get(id(schema))):
                self.reached.add(name)
                self.met |= {f"{name}.{field}" for field in value}
            yield from faults

        self.validator = validators.extend(Draft202012Validator, {"properties": properties})

    def check(self, value, schema):
        self.validator({"components": self.document["components"], **schema}).validate(value)

    def check_reply(self, method, address, reply):
        path = address.partition("?")[0]
        fitting = [
            p for p in self.document["paths"] if re.fullmatch(re.sub("{.+?}", "[^/]+", p), path)
        ]
        responses = self.document["paths"][min(fitting, key=holes_in)][method.lower()]["responses"]
        described = responses["4XX" if reply.status_code >= 400 else str(reply.status_code)]
        if reply.get("Content-Type") == "application/json":
            self.check(reply.json(), described["content"]["application/json"]["schema"])

    @property
    def fields(self):
        return {f"{n}.{f}" for n in self.reached for f in self.components[n]["properties"]}


def holes_in(path):
    return path.count("{")


@pytest.fixture
def schema(login, user):
    return Schema(login(user).get("/api/schema/", HTTP_ACCEPT="application/json").json())


@pytest.fixture
def busy_chat(names, user, model, receiver, settings):
    """Turns that have every optional field between them."""
    settings.SEARXNG_URL = receiver.url
    user.save()  # settings are not watched, and this user's tools are cached
    hit = {"url": "https://example.com/a", "title": "A", "content": "Strike"}
    receiver.reply = lambda _: (200, {"results": [hit]})
    chat, rows = Chat(user), names["result"]
    model.script(
        *[says("We sold 4,321 units.")] * 2,
        together(
            calls("run_sql", sql="SELECT 'n' || id AS n, total FROM orders"),
            calls("draw_chart", result_id=rows, kind="bar"),
            calls("export_result", result_id=rows),
            calls("web_search", query="strike"),
        ),
        says("n3 has [40](=r1.total[n3]), which is [up 100%](=r1.total[n3]/r1.total[n2]-1)."),
        *[calls("refund", url=receiver.url, order="n1"), says("Done.")] * 2,
        calls("for_each_row", **Execution.objects.get(pk=names["card"]).arguments),
        fails(400),
    )
    for question in ["Units?", "Totals?", "Refund n1", "Again", "The rest"]:
        if chat.send(question)["status"] == "waiting":
            decisions.approve(user, Execution.objects.get(scope=chat.turn.pk))
            chat.carry_on()
    return chat


def test_the_schema_and_the_replies_have_the_same_fields(schema, names, busy_chat, shop, login):
    saved = shop.saved_queries.create(name="one", title="One", sql="SELECT :n AS n")
    saved.parameters.create(name="n", type="integer", default="1")
    call = {"tool": "run_saved_query", "arguments": {"name": "one"}}
    by_button = busy_chat.send("One", origin="button", planned_call=call)["executions"][0]
    schedule = Schedule.objects.get(pk=names["schedule"])
    schedule.prompt, schedule.call = "", call | {"approved_by": "mei"}
    schedule.save()
    schedule.runs.create(
        due_at="2026-01-01T00:00Z", status="failed", error={"code": "a", "detail": "B"}
    )
    batch = Execution.objects.filter(tool="for_each_row").latest("created_at")
    eventful = Execution.objects.get(pk=names["unknown"])
    eventful.card |= {"changed": {"at": "2026-01-01T00:00Z", "times": 1}, "reason": "Too much"}
    eventful.card |= {"replaces": [], "in_addition": True, "proposed_again": True, "reply": "OK"}
    eventful.save()
    choices = {"header_row": 1, "types": {"B": "number"}, "date_order": "dmy", "decimal_mark": "."}
    choices |= {"encoding": "utf_8", "keep_totals": True, "hidden_rows": "read"}
    choices |= {"total_rows": "read"}
    attaching.correct(busy_chat.user, names["session"], names["sheet"], choices)
    attaching.attach(busy_chat.user, names["session"], "days.csv", b"day\n01/02/2026")
    requests = [row[:2] for row in rows_of(TABLE.format(**names)) if row[1].startswith("/api/")]
    requests.remove(["GET", "/api/schema/"])
    requests += [
        ["GET", f"/api/sessions/{busy_chat.session.pk}/turns/"],
        ["GET", f"/api/results/{by_button['result_id']}/"],
        ["GET", "/api/results/none/"],
        ["GET", f"/api/executions/{batch.pk}/left-out/"],
    ]
    client, body = login(busy_chat.user), json.dumps(body_for(names))

    for method, address in requests:
        with transaction.atomic():
            reply = client.generic(method, address, body, "application/json")
            transaction.set_rollback(True)
        schema.check_reply(method, address, reply)

    assert schema.fields == schema.met
    assert {"Turn", "Execution", "Figure", "BatchProgress", "Schedule", "Error"} <= schema.reached


def test_every_frame_is_described(schema, busy_chat):
    follower = Follower()
    states = [busy_chat.state(turn) for turn in busy_chat.session.turns.order_by("number")]
    states[0]["thinking"] = "Hm"
    states.insert(0, states[0] | {"status": "running", "checking": True, "closed": False})
    events = [{"type": "turn", "turn": state["id"], "state": state} for state in states]
    frames = [frame for event in events for frame in follower.frames(event)]
    frames.append(follower.snapshot(states))

    for frame in json.loads(json.dumps(frames)):
        schema.check(frame, {"$ref": "#/components/schemas/ServerFrame"})

    kinds = {each["$ref"].rpartition("/")[2] for each in schema.components["ServerFrame"]["anyOf"]}
    assert kinds <= schema.reached


def test_no_field_is_described_as_just_anything(schema):
    def is_vague(described):
        parts = [described.get("items"), *described.get("anyOf", described.get("oneOf", []))]
        if parts := [part for part in parts if part is not None]:
            return any(map(is_vague, parts))
        if described.get("type") == "object":
            return not described.get("properties") and described.get("additionalProperties") in (
                None,
                True,
                {},
            )
        return not described.keys() & {"type", "$ref", "enum", "allOf"}

    fields = [
        pair for each in schema.components.values() for pair in each.get("properties", {}).items()
    ]

    assert {
        name for name, each in [*fields, *schema.components.items()] if is_vague(each)
    } == FREE_FORM


def test_the_comparison_notices_a_field_that_the_schema_lacks(schema, chat, model):
    model.script(says("Hello."))
    with pytest.raises(ValidationError, match="surprise is not described"):
        schema.check(chat.send() | {"surprise": 1}, {"$ref": "#/components/schemas/Turn"})


def test_the_document_is_valid_openapi(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "ServerFrame" in (tmp_path / "schema.yaml").read_text()

"""The real client over HTTP, against the stream shapes that providers really send."""

import json
import threading
import time
from dataclasses import replace
from itertools import takewhile

import pytest

from conversations import llm
from conversations.agent.profile import chat_profile
from conversations.llm import streams
from conversations.llm.chat import ChatReader
from tests.support.model import DONE, Step, delta, ending, fails, says
from tests.support.waiting import free_port

QUESTION = [llm.ChatMessage("user", "Hi")]


def complete(messages=QUESTION, tools=(), pieces=None, **options):
    endpoint = replace(chat_profile().endpoint, **options)
    listener = (pieces if pieces is not None else []).append
    return llm.run(llm.complete(endpoint, llm.request_body(endpoint, messages, tools), listener))


def failure(**options):
    with pytest.raises(llm.ModelError) as raised:
        complete(**options)
    return raised.value


def fragment(name=None, arguments=None, **fields):
    function = {"name": name, "arguments": arguments}
    return delta(
        tool_calls=[fields | {"function": {k: v for k, v in function.items() if v is not None}}]
    )


def test_recordings(model, public_data):
    folders = sorted(path.parent for path in public_data.glob("streams/*/expected.json"))
    assert len(folders) == 12
    for folder in folders:
        expected, pieces = json.loads((folder / "expected.json").read_text()), []
        model.script(Step([(folder / "response.sse").read_bytes()]))
        if expected["error"]:
            assert failure(attempts=1, pieces=pieces).detail == expected["error"]["message"]
        else:
            reply = complete(pieces=pieces)
            assert (reply.text, reply.thinking) == (expected["text"], expected["reasoning"])
            assert (reply.finish_reason, reply.usage) == (
                expected["finish_reason"],
                expected["usage"],
            )
            assert [(c.id, c.name, c.arguments) for c in reply.calls] == [
                (c["id"], c["name"], c["arguments_raw"]) for c in expected["tool_calls"]
            ]
        for kind, key in (("text", "text"), ("thinking", "reasoning")):
            assert "".join(p.text for p in pieces if p.kind == kind) == expected[key], folder.name


A, B, C = ("q", '{"n":1}'), ("q", '{"n":2}'), ("r", "{}")
SHAPES = {
    "no index": ([fragment(*A, id="a"), fragment(*B, id="b"), fragment(*C, id="c")], [A, B, C]),
    "no index, in fragments": ([fragment("q", '{"n"', id="a"), fragment(arguments=":1}")], [A]),
    "never an id": ([fragment(*A, id=""), fragment(*B, id="")], [A, B]),
    "index always 0": (
        [fragment(*c, index=0, id=i) for c, i in ((A, "a"), (B, "b"), (C, "c"))],
        [A, B, C],
    ),
    "blank continuation": (
        [fragment("q", '{"n":', index=0, id="a"), fragment("", "1}", index=0, id="")],
        [A],
    ),
    "id and name repeated": (
        [fragment("q", part, index=0, id="a") for part in ('{"n":', "1}")],
        [A],
    ),
    "shared id": ([fragment(*A, index=0, id="a"), fragment(*B, index=1, id="a")], [A, B]),
    "interleaved": (
        [
            *(fragment("q", '{"n":', index=n, id=f"c{n}") for n in (0, 1)),
            *(fragment(arguments=f"{n + 1}}}", index=n) for n in (0, 1)),
        ],
        [A, B],
    ),
    "empty first choices": ([{"id": "", "choices": []}, fragment(*A, index=0, id="a")], [A]),
    "choice without delta": ([{"choices": [{"index": 0}]}, fragment(*A, index=0, id="a")], [A]),
    "empty arguments": ([fragment("ping", "", index=0, id="a")], [("ping", "")]),
    "keep-alive": ([b": keep-alive\n\n", b"data:\n\n", fragment(*A, index=0, id="a")], [A]),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("finish_reason", ["tool_calls", "stop"])
def test_calls_are_assembled(model, shape, finish_reason):
    chunks, expected = SHAPES[shape]
    model.script(Step([*chunks, *ending(finish_reason)]))

    reply = complete()

    assert [(call.name, call.arguments) for call in reply.calls] == expected
    assert reply.tokens == (100, 10)


def test_missing_shared_recurring_and_long_ids_are_replaced():
    calls = [llm.Call(wire_id, "q", "{}") for wire_id in ("", "a", "a", "q:0", "x" * 41)]
    llm.give_usable_ids(calls, taken={"q:0"})
    ids = [call.id for call in calls]
    assert ids[1] == "a"
    assert len({*ids, "q:0"}) == 6
    assert all(0 < len(wire_id) <= 40 for wire_id in ids)


def replayed(model, reply):
    model.script(says("Ok"))
    assistant = llm.ChatMessage("assistant", reply.text, reply.calls, vendor=reply.vendor)
    answers = [llm.ChatMessage("tool", "3", call_id=call.id) for call in reply.calls]
    complete([*QUESTION, assistant, *answers])
    return model.requests[-1]["messages"][1]


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
@pytest.mark.parametrize("thought", ["hm", ""])
def test_reasoning_goes_back_under_its_own_name_even_when_empty(model, field, thought):
    model.script(Step([delta(**{field: thought}), fragment(*A, index=0, id="a"), *ending("stop")]))
    reply = complete()
    assert reply.thinking == thought
    assert replayed(model, reply)[field] == thought


def test_habits_follow_the_model_and_the_address():
    call = llm.Call("a", "q", "{}")
    history = [*QUESTION, llm.ChatMessage("assistant", "", [call]), llm.ChatMessage("tool", "3")]

    def body(address, name="m", **options):
        endpoint = llm.Endpoint(address, "", name, **options).without_calls()
        return llm.request_body(endpoint, [*history, *QUESTION], [llm.ToolSpec("q", "", "{}")])

    def blank(*place):
        return body(*place)["messages"][1].get("reasoning_content")

    assert blank("http://gateway/v1", "deepseek-chat") == ""
    assert blank("http://gateway/v1", "Kimi-K2.5") == blank("https://api.moonshot.cn/v1") == " "
    assert blank("http://gateway/v1") is blank("https://api.groq.com/openai/v1", "kimi") is None
    for address in ("https://api.openai.com/v1", "https://shop.openai.azure.com/openai/v1/"):
        sent = body(address, options={"reasoning": {"effort": "low"}})
        assert ("input" in sent, sent["reasoning"]) == (True, {"effort": "low", "summary": "auto"})
        assert "messages" in body(address, api="chat")
    assert body("http://gateway/v1")["tool_choice"] == "none"
    assert not body("http://localhost:11434/v1").keys() & {"tools", "tool_choice"}
    roles = [message["role"] for message in body("https://api.mistral.ai/v1")["messages"]]
    assert roles[-3:] == ["tool", "assistant", "user"]


def test_an_extra_that_is_refused_is_left_out_from_then_on(model):
    answer = Step(
        [event("response.output_text.delta", delta="Ok"), event("response.completed", response={})]
    )
    refusals = ["You must be verified to generate reasoning summaries.", "Bad tool_choice."]
    model.script(*(fails(400, refusal) for refusal in refusals), answer, answer)
    options = {"api": "responses", "model": "unverified", "options": {"tool_choice": "none"}}

    for _time in range(2):
        assert complete(tools=[llm.ToolSpec("q", "", "{}")], **options).text == "Ok"

    extras = [len(request.keys() & {"reasoning", "tool_choice"}) for request in model.requests]
    assert extras == [2, 1, 0, 0]


def test_schemas_are_offered_in_the_form_that_all_take():
    text, anything = {"type": "string"}, {"type": "object", "additionalProperties": True}
    forms = [
        (
            {"type": ["string", "null"], "enum": ["a", None]},
            text | {"enum": ["a"], "description": "(or null)"},
        ),
        (
            {"anyOf": [{"type": "object"}, {"type": "null"}], "description": "Tags"},
            anything | {"description": "Tags (or null)"},
        ),
        (
            {"type": ["string", "array"], "items": {"const": "a"}},
            {"anyOf": [text, {"type": "array", "items": {"enum": ["a"]}}]},
        ),
        ({"type": "object", "properties": {}}, anything),
    ]
    for written, offered in forms:
        tool = llm.ToolSpec(
            "q", "", json.dumps({"type": "object", "properties": {"type": written}})
        )
        [sent] = llm.request_body(chat_profile().endpoint, QUESTION, [tool])["tools"]
        assert sent["function"]["parameters"]["properties"] == {"type": offered}


def test_digits_are_estimated_at_a_token_each():
    assert llm.estimate_tokens("[88213,1209.55]," * 100) >= 1_600


def test_a_thought_signature_stays_on_its_own_call(model):
    signature = {"google": {"thought_signature": "x"}}
    chunks = [fragment(*A, id="a", extra_content=signature), fragment(*B, id="b")]
    model.script(Step([*chunks, *ending("stop")]))
    first, second = replayed(model, complete())["tool_calls"]
    assert first["extra_content"] == signature
    assert "extra_content" not in second


def test_reasoning_details_are_joined_and_go_back(model):
    text, encrypted = (
        {"type": "reasoning.text", "index": 0},
        {"type": "reasoning.encrypted", "data": "x"},
    )
    chunks = [
        delta(reasoning="h", reasoning_details=[text | {"text": "h"}]),
        delta(reasoning="m", reasoning_details=[text | {"text": "m", "signature": "s"}, encrypted]),
    ]
    model.script(Step([*chunks, fragment(*A, index=0, id="a"), *ending("tool_calls")]))
    details = replayed(model, complete())["reasoning_details"]
    assert details == [text | {"text": "hm", "signature": "s"}, encrypted]


CALL = '{"name": "run_sql", "arguments": {"sql": "SELECT 1"}}'
SORTED = [  # as written; then its thinking, its text, and whether it has markup
    ("\n<think>a < b</think>\n\nHi", "a < b", "Hi", False),
    ("hm, `x`\n</think>\nHi </think>", "hm, `x`\n", "Hi </think>", False),
    ("Use <tool_call>?</think>Hi", "Use <tool_call>?", "Hi", False),
    ("<think>Use <tool_call>?</think>Hi", "Use <tool_call>?", "Hi", False),
    (f"<tool_call>\n{CALL}\n</tool_call>", "", "", True),
    (f"So:\n```xml\n<tool_call>{CALL}</tool_call>\n```", "", "So:\n", True),
    ('好的。<｜｜DSML｜｜tool_calls> <｜｜DSML｜｜invoke name="q">', "", "好的。", True),
    ("<|tool_calls_section_begin|><|tool_call_begin|>functions.q:0", "", "", True),
    (f"[TOOL_CALLS][{CALL}]", "", "", True),
    (CALL, "", "", True),
    (f"Next:\n```json\n[{CALL}]\n```", "", "Next:\n", True),
    *(
        (text, "", text, False)
        for text in (
            "<thin ice> and <think> or </think>",
            "<",
            "It ends at `</think>`, and calls start with `<tool_call>`. [T] is [1](=r1.n)",
            "Like this:\n```\nif '<tool_call>' in text:\n```",
            '{"name": "Tea", "price": 3, "parameters": {}}',
        )
    ),
]


@pytest.mark.parametrize("size", [1, 2, 3, 5, 100])
def test_thinking_and_markup_are_sorted_out_however_the_pieces_fall(size):
    for written, thinking, text, has_markup in SORTED:
        pieces = []
        reader = ChatReader(pieces.append)
        for at in range(0, len(written), size):
            reader.feed(delta(content=written[at : at + size]))
        reply = reader.result()
        assert (reply.thinking, reply.text, bool(reply.markup)) == (thinking, text, has_markup)
        kept = takewhile(lambda piece: piece.kind != "restart", reversed(pieces))
        assert "".join(p.text for p in reversed(list(kept)) if p.kind == "text") == text


def test_only_a_known_finish_reason_ends_a_reply(model):
    for reason, code, requests in [
        ("sensitive", "model_filtered", 1),
        ("model_context_window_exceeded", "context_overflow", 1),
        ("network_error", "model_unavailable", 2),
        ("insufficient_system_resource", "model_unavailable", 2),
        ("something_new", "model_unavailable", 2),
    ]:
        model.reset()
        model.script(*[Step([delta(content="Half"), *ending(reason)])] * 2)
        error = failure(attempts=2)
        assert (error.code, len(model.requests), reason in error.detail) == (code, requests, True)


def test_errors_are_read_as_their_provider_means_them(model):
    def read(status, **error):
        model.script(Step([json.dumps({"error": error}).encode()], status))
        return failure(attempts=1)

    for message in ("Allocated quota exceeded.", "See error-code#token-limit"):
        throttled = read(429, code="insufficient_quota", message=message)
        assert throttled.may_pass
        assert sum(throttled.growth**attempt for attempt in range(3)) > 60
    assert read(429, code="1113").code == read(400, code="Arrearage").code == "model_quota"
    assert read(429, code=11130, message="Prompt is too long").code == "model_rate_limited"
    assert read(400, code="data_inspection_failed").code == "model_filtered"
    for message in ("Prompt exceeds max length", "Your request exceeded model token limit: 8"):
        assert read(400, message=message).code == "context_overflow"
    raw = json.dumps({"error": {"message": "Missing a thought_signature."}})
    wrapped = read(400, message="Provider returned error", metadata={"raw": raw})
    assert wrapped.detail == "Provider returned error: Missing a thought_signature."


PASSING_FAULTS = {
    "rate limit": (fails(429), "model_rate_limited"),
    "server error": (fails(503), "model_unavailable"),
    "dropped": (Step([delta(content="Half"), None]), "model_unavailable"),
    "no finish reason": (Step([delta(content="Half"), DONE]), "model_unavailable"),
    "error inside 200": (
        Step([delta(content="Half"), {"error": {"code": 502}}]),
        "model_unavailable",
    ),
    "not a stream": (Step([b"<html>"], headers={"Content-Type": "text/html"}), "model_unavailable"),
    "not JSON": (Step([b"data: {\n\n"]), "model_unavailable"),
    "empty": (says(" "), "model_empty"),
    "thinking only": (says(thinking="hm"), "model_empty"),
}


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_passing_fault_is_retried_and_then_named(model, fault):
    step, code = PASSING_FAULTS[fault]
    pieces = []
    model.script(step, says("Whole"))
    assert complete(pieces=pieces).text == "Whole"
    assert pieces[-2:] == [llm.Piece("restart"), llm.Piece("text", "Whole")]

    model.respond = lambda _: step
    assert failure().code == code
    assert len(model.requests) == 2 + 4


@pytest.mark.parametrize(
    "stall", [Step([threading.Event()]), Step([b": keep-alive\n\n"] * 10_000, delay=0.02)]
)
def test_silence_is_a_stall_even_with_keep_alives(model, stall):
    model.script(stall)
    assert failure(stall_seconds=0.3, attempts=1).code == "model_stalled"


def test_retry_after_is_honoured_within_the_deadline(model):
    model.script(fails(429, Retry_After="0.3"), says("Ok"), fails(429, Retry_After="3600"))
    started = time.monotonic()
    complete()
    assert time.monotonic() - started >= 0.3
    assert failure().code == "model_rate_limited"
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (401, {"error": {"message": "bad key"}}, "model_unauthorized"),
        (404, {"error": {"message": "no such model"}}, "model_refused"),
        (429, {"error": {"code": "insufficient_quota"}}, "model_quota"),
        (400, {"error": {"code": "context_length_exceeded"}}, "context_overflow"),
        (400, {"error": {"message": "prompt is too long"}}, "context_overflow"),
        (400, [{"error": {"message": "The input token count is over"}}], "context_overflow"),
        (400, {"error": {"type": "exceed_context_size_error"}}, "context_overflow"),
        (413, "too large", "context_overflow"),
    ],
)
def test_a_lasting_fault_is_not_retried(model, status, body, code):
    model.script(Step([json.dumps(body).encode()], status, {"Content-Type": "application/json"}))
    assert failure().code == code
    assert len(model.requests) == 1


def test_a_key_that_cannot_be_sent_is_not_quoted(model):
    error = failure(api_key="sk-first\nsecond")
    assert (error.code, "sk-first" in error.detail) == ("model_unauthorized", False)


def event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


def test_a_turn_over_responses_replays_reasoning_and_stores_nothing(chat, model, settings):
    settings.MODEL_API, settings.FOLLOW_UPS = "responses", False
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "whole"}
    call = {
        "type": "function_call",
        "id": "fc_1",
        "call_id": "c1",
        "name": "echo",
        "arguments": '{"text":"x"}',
    }
    completed = event(
        "response.completed", response={"usage": {"input_tokens": 7, "output_tokens": 3}}
    )
    model.script(
        Step(
            [
                event("response.output_item.added", item=reasoning | {"encrypted_content": "who"}),
                event("response.reasoning_summary_text.delta", delta="Hm"),
                event("response.output_item.done", item=reasoning),
                event("response.output_item.done", item=call),
                completed,
            ]
        ),
        Step(
            [event("response.failed", response={"error": {"code": "server_error", "message": "x"}})]
        ),
        Step([event("response.output_text.delta", delta="Half"), event("error", message="x")]),
        Step([event("response.output_text.delta", delta="Done"), completed]),
    )

    turn = chat.send()

    assert (turn["answer"], turn["thinking"]) == ("Done", "Hm")
    request = model.requests[-1]
    assert request["store"] is False
    assert {"type": "function", "strict": False}.items() <= request["tools"][0].items()
    output = {"type": "function_call_output", "call_id": "c1", "output": "x"}
    assert request["input"][2:] == [reasoning, call, output]
    assert chat.turn.model_calls.filter(input_tokens=7, output_tokens=3).count() == 2


def test_an_incomplete_response_is_truncated(model):
    incomplete = event(
        "response.incomplete", response={"incomplete_details": {"reason": "max_output_tokens"}}
    )
    model.script(Step([event("response.output_text.delta", delta="Half"), incomplete]))
    assert complete(api="responses").truncated


def test_the_environments_proxy_carries_the_request(model, monkeypatch):
    unreachable = f"http://127.0.0.1:{free_port()}/v1"
    monkeypatch.setenv("http_proxy", model.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    model.script(says("Ok"))

    assert complete(base_url=unreachable).text == "Ok"


class Reached(threading.Event):
    """The scripted model sets it in passing."""

    def is_set(self):
        self.set()
        return True


@pytest.mark.parametrize("comes_at_once", [True, False])
def test_a_stream_is_left_to_gather_only_when_no_more_of_it_waits(
    model, monkeypatch, comes_at_once
):
    go_on, all_sent, pauses = threading.Event(), Reached(), []
    model.script(Step([delta(content="One"), go_on, *ending("stop"), all_sent]))

    def listener(piece):
        if comes_at_once:
            go_on.set()
            assert all_sent.wait(30)

    def pause():
        pauses.append(go_on.set())
        return 0

    monkeypatch.setattr(streams, "_gather_seconds", pause)
    endpoint = chat_profile().endpoint

    reply = llm.run(llm.complete(endpoint, llm.request_body(endpoint, QUESTION), listener))

    assert (reply.text, bool(pauses)) == ("One", not comes_at_once)


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_tools_that_are_encoded_once_make_the_same_request(api):
    endpoint = replace(chat_profile().endpoint, api=api)
    for description in ("销售", "Renamed"):
        body = llm.request_body(endpoint, QUESTION, [llm.ToolSpec("q", description, "{}")])

        assert json.loads(llm.encoded(body)) == body
        assert description in llm.encoded(body["tools"]).decode()

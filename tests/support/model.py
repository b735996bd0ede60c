"""A scripted model server on loopback, as strict about requests as a real provider."""

import json
import re
import select
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

LIGHT_MODEL = "light"
FOLLOW_UPS = ["And by channel?", "And last month?", "Can you export it?"]
DONE = b"data: [DONE]\n\n"


@dataclass
class Step:
    """One response. Its parts are chunks (dicts), raw bytes, or events to wait for."""

    parts: list
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0  # between parts


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def ending(reason):
    usage = {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
    return [delta(reason), usage, DONE]


def says(*pieces, thinking="", delay=0):
    """Pieces of text. A threading.Event among them pauses the stream until it is set."""
    thought = [delta(reasoning_content=thinking)] if thinking else []
    text = [delta(content=piece) if isinstance(piece, str) else piece for piece in pieces]
    return Step([*thought, *text, *ending("stop")], delay=delay)


def calls(tool=None, /, **arguments):
    """One call; `together(calls(…), calls(…))` makes several at once."""
    return raw_calls((tool, json.dumps(arguments, ensure_ascii=False)))


def together(*steps):
    return raw_calls(*(pair for step in steps for pair in step.pairs))


def raw_calls(*pairs):
    """Calls as (name, JSON text), with the arguments in fragments."""
    parts = []
    for index, (name, text) in enumerate(pairs):
        opening = {"index": index, "id": f"call_{uuid4().hex[:8]}", "function": {"name": name}}
        parts.append(delta(tool_calls=[opening]))
        for fragment in (text[: len(text) // 2], text[len(text) // 2 :]):
            parts.append(delta(tool_calls=[{"index": index, "function": {"arguments": fragment}}]))
    step = Step([*parts, *ending("tool_calls")])
    step.pairs = pairs
    return step


def fails(status, message="failed", **headers):
    body = json.dumps({"error": {"message": message}}).encode()
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Step([body], status, {"Content-Type": "application/json", **headers})


class Request(dict):
    """A request's body."""

    @property
    def text(self):
        return json.dumps(self, ensure_ascii=False)

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.get("tools", [])]

    @property
    def question(self):
        return next(m["content"] for m in reversed(self["messages"]) if m["role"] == "user")

    @property
    def tool_messages(self):
        return [message["content"] for message in self["messages"] if message["role"] == "tool"]

    @property
    def result(self):
        """The last tool message, parsed."""
        return json.loads(self.tool_messages[-1])


def objection(request):
    """Why a real provider would refuse this request, if it would."""
    names = [tool.get("function", tool)["name"] for tool in request.get("tools", [])]
    messages = request["messages"] if "messages" in request else _as_messages(request["input"])
    unanswered, ids = [], []
    for position, message in enumerate(messages):
        role, made = message["role"], message.get("tool_calls", [])
        if role == "system" and position:
            return "only the first message may be a system message"
        if role == "tool":
            if message["tool_call_id"] not in unanswered:
                return "a tool message answers no call"
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            return "a call has no reply"
        if role == "assistant" and not message.get("content") and not made:
            return "an assistant message is empty"
        for call in made:
            names.append(call["function"]["name"])
            unanswered.append(call["id"])
            ids.append(call["id"])
            try:
                json.loads(call["function"]["arguments"])
            except ValueError:
                return "a call's arguments are not JSON"
    if unanswered:
        return "a call has no reply"
    if len(set(ids)) < len(ids) or not all(0 < len(wire_id) <= 40 for wire_id in ids):
        return "call ids must be unique and at most 40 characters long"
    if not all(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) for name in names):
        return "a tool's name is illegal"
    if len(request.get("tools", [None])) not in range(1, 129):
        return "tools must number 1 to 128"
    return None


def _as_messages(items):
    messages = []
    for item in items:
        if item.get("type") == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant"})
            call = {"id": item["call_id"], "function": item}
            messages[-1].setdefault("tool_calls", []).append(call)
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"]})
        elif item.get("type") != "reasoning":
            messages.append(dict(item))
    return messages


class ModelServer(ThreadingHTTPServer):
    """Plays `script(...)` in order, then asks `respond(request)`. A step may be such a function.

    The light model is answered apart, by `light`, so that side jobs do not eat the script.
    """

    daemon_threads = True
    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.steps = deque()
        self.requests, self.light_requests, self.objections = [], [], []
        self.hang_ups = []  # when a client closed its connection in mid-reply
        self.respond = lambda request: fails(400, "the script has run out")
        self.light = lambda request: says(
            json.dumps(FOLLOW_UPS) if "follow-up" in request["messages"][0]["content"] else "Brief"
        )

    def script(self, *steps):
        self.steps.extend(steps)

    def next_step(self, request):
        if reason := objection(request):
            self.objections.append(reason)
            return fails(400, reason)
        if request["model"] == LIGHT_MODEL:
            self.light_requests.append(request)
            return self.light(request)
        self.requests.append(request)
        step = self.steps.popleft() if self.steps else self.respond
        return step(request) if callable(step) else step

    def handle_error(self, request, client_address):
        """Clients are killed on purpose here, so broken connections are no news."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        try:
            step = self.server.next_step(request)
        except Exception as error:
            self.server.objections.append(f"the script raised {error!r}")
            step = fails(400, repr(error))
        self.send_response(step.status)
        for name, value in ({"Content-Type": "text/event-stream"} | step.headers).items():
            self.send_header(name, value)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for part in step.parts:
            if part is None or not self.play(part, step.delay):  # None drops the connection
                self.close_connection = True
                return
        self.wfile.write(b"0\r\n\r\n")

    def play(self, part, delay):
        if isinstance(part, threading.Event):
            while not part.is_set():
                if self.client_left(0.005):
                    return False
            return True
        if delay and self.client_left(delay):
            return False
        data = part if isinstance(part, bytes) else f"data: {json.dumps(part)}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        return True

    def client_left(self, seconds):
        poll = select.poll()
        poll.register(self.connection, select.POLLIN)
        if left := bool(poll.poll(seconds * 1000)):
            self.server.hang_ups.append(time.monotonic())
        return left

    def log_message(self, *args):
        pass

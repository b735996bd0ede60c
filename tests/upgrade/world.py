"""What stands around the installation, the same when it is recorded and when it is upgraded."""

import sqlite3
from contextlib import closing

from tests.support.model import ModelServer, says
from tests.support.receiver import Receiver

PHONES = {f"A-{n}": f"1380013800{n}" for n in range(10)}  # by order
SOURCE_PAGE = {"url": "https://news.example/tea", "title": "Tea", "content": "Tea is in demand."}
SHOP = """
    CREATE TABLE orders (code TEXT PRIMARY KEY, region TEXT, phone TEXT, amount INTEGER);
    CREATE TABLE stock (sku TEXT PRIMARY KEY, units INTEGER);
    INSERT INTO stock VALUES ('green-tea', 2), ('oolong', 3), ('puer', 40);
"""


def make_shop(path):
    orders = [
        (code, "EU" if n % 3 == 0 else "CN", phone, 1000 + 137 * n)
        for n, (code, phone) in enumerate(PHONES.items())
    ]
    with closing(sqlite3.connect(path)) as shop, shop:
        shop.executescript(SHOP)
        shop.executemany("INSERT INTO orders VALUES (?, ?, ?, ?)", orders)


class Model(ModelServer):
    """Plays by question, not in order, since turns from before the upgrade resume at any time."""

    def __init__(self):
        super().__init__()
        self.plays = {}  # a question's beginning → its steps; the last one repeats
        self.respond = self.play

    def play(self, request):
        replies = 0
        for message in reversed(request["messages"]):
            replies += message["role"] == "assistant"
            for question, steps in list(self.plays.items()):
                if message["role"] == "user" and message["content"].startswith(question):
                    step = steps[min(replies, len(steps) - 1)]
                    return step(request) if callable(step) else step
        return says("Done.")

    def asked(self, question):
        return [request for request in self.requests if request.question.startswith(question)]


class Company(Receiver):
    """The company's own systems, its MCP server, its webhook and a search engine."""

    def __init__(self):
        super().__init__()
        self.reply = self.answer

    def answer(self, received):
        if received.path.startswith("/search"):
            return 200, {"results": [SOURCE_PAGE]}
        return _mcp(received) if received.path == "/mcp" else (200, {"ok": True})

    def sent(self, path, **fields):
        matching = (each for each in self.received if each.path == path)
        return [each for each in matching if all(each.json[k] == v for k, v in fields.items())]

    def delivered(self, schedule):
        letters = (each.json for each in self.sent("/hook"))
        return [letter["message"] for letter in letters if letter["title"].startswith(schedule)]


def _mcp(received):
    message = received.json if received.method == "POST" else {}
    if "id" not in message:
        return (202 if message else 405), b""
    greeting = {"capabilities": {"tools": {}}, "serverInfo": {"name": "wiki", "version": "1"}}
    result = {
        "initialize": {"protocolVersion": "2025-06-18", **greeting},
        "tools/list": {"tools": [{"name": "read", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": "Be kind."}]},
    }.get(message["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
    return 200, {"jsonrpc": "2.0", "id": message["id"], **answer}

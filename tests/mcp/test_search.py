import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.mcp import servers
from tests.support.chat import call_tool
from tests.support.model import calls, says
from tools.connectors.remote.references import find_references
from tools.connectors.web_search import agent_tools as search
from tools.masking import known, vault
from tools.models import ToolPolicy
from tools.toolbox import known_tools

HITS = [
    {"url": "https://news.example/strike", "title": "Port strike", "content": "Day 3. No talks."},
    {"url": "https://port.example/通知", "title": "港口通知", "content": "暂停作业"},
]
AS_TEXT = """Answer: Yes.
Detailed Results:

Title: Port strike
URL: https://news.example/strike
Content: Day 3.
No talks.

Title: 港口通知
URL: https://port.example/通知
Content: 暂停作业
"""
AS_JSON = json.dumps({"results": HITS, "images": [{"url": "https://news.example/a.png"}]})
NOTHING = {"query": "q", "results": [], "answers": [], "unresponsive_engines": []}


@pytest.fixture
def searxng(settings, receiver):
    settings.SEARXNG_URL = f"{receiver.url}/searx/"
    return receiver


def test_no_search_is_offered_unless_one_is_set_up():
    assert "web_search" not in known_tools()


@pytest.mark.parametrize("reply", [AS_TEXT, AS_JSON], ids=["text", "json"])
def test_tavily_works_on_the_first_turn(settings, monkeypatch, host, chat, model, reply):
    asked = []
    tavily = host(servers.plain(["tavily_search"], lambda *call: asked.append(call) or reply))
    monkeypatch.setattr(search, "TAVILY_URL", tavily.url)
    settings.TAVILY_API_KEY = "tvly-test-key"
    chat.user.groups.clear()
    model.script(calls("web_search", query="LA port strike", within="day"), says("Yes."))

    turn = chat.send("Is there a port strike in LA?")

    assert "web_search" in model.requests[0].tools
    assert asked == [("tavily_search", {"query": "LA port strike", "time_range": "day"})]
    assert turn["references"] == model.requests[-1].result["results"] == HITS
    assert turn["executions"][0]["card"]["summary"] == "Search the web for “LA port strike”"
    assert tavily.headers[-1]["authorization"] == "Bearer tvly-test-key"
    assert "x-acting-user" not in tavily.headers[-1]


def test_tavilys_error_without_its_flag_is_a_failure(settings, monkeypatch, receiver, user):
    monkeypatch.setattr(search, "TAVILY_URL", receiver.url)
    settings.TAVILY_API_KEY = "tvly-test-key"
    for more in ({}, {"query": "q", "response_time": 1}):
        text = json.dumps({"error": "Search failed"} | more)
        receiver.reply = servers.older(
            [], {"result": {"content": [{"type": "text", "text": text}]}}
        )
        execution = call_tool(user, "web_search", query="q")
        assert (execution.status, "Search failed" in execution.error["detail"]) == ("failed", True)


def test_searxng_results_become_references(searxng, chat, model):
    results = [hit | {"engines": ["bing"], "score": 1.0, "publishedDate": None} for hit in HITS]
    results[0]["publishedDate"] = "2026-12-30T00:00:00"
    searxng.reply = lambda _: (200, NOTHING | {"results": results, "answers": [{"answer": "Yes"}]})
    model.script(calls("web_search", query="港口 罢工"), says("是。"))

    assert chat.send()["references"] == HITS

    address = urlsplit(searxng.received[0].path)
    assert address.path == "/searx/search"
    assert parse_qs(address.query) == {"q": ["港口 罢工"], "format": ["json"]}
    assert model.requests[-1].result["answers"] == ["Yes"]
    assert model.requests[-1].result["results"][0]["date"] == "2026-12-30T00:00:00"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((403, b"Forbidden"), "search.formats"),
        ((429, b""), "limiter"),
        ((200, b"<html>"), "SEARXNG_URL"),
        ((200, NOTHING | {"unresponsive_engines": [["bing", "timeout"]]}), "engines"),
        ((200, NOTHING | {"error": "search error"}), "search error"),
        (None, "broke"),
    ],
)
def test_search_that_is_out_is_never_an_empty_result(searxng, user, reply, reason):
    searxng.reply = lambda _: reply
    detail = call_tool(user, "web_search", query="q").error["detail"]
    assert "Web search is not available" in detail
    assert reason in detail


def test_no_hits(searxng, user):
    searxng.reply = lambda _: (200, NOTHING)
    assert call_tool(user, "web_search", query="q").output == '{"results":[]}'


def test_search_takes_no_private_value_and_can_be_switched_off(searxng, user):
    label = vault.mask(user, "13800138000", vault.OWN_WORDS)
    assert call_tool(user, "web_search", query=f"who is {label}").error["code"] == "private_value"
    ToolPolicy.objects.create(name="web_search", enabled=False)
    assert call_tool(user, "web_search", query="q").error["code"] == "not_permitted"
    assert not searxng.received


@pytest.mark.parametrize(
    "result",
    [
        {"web": [{"Link": "https://a.example/x_(y)", "name": "A", "snippet": "https://b.example"}]},
        [{"text": "…", "metadata": {"source": "https://a.example/x_(y)", "title": "A"}}],
        "Title: A\nDescription: first\nURL: https://a.example/x_(y)",
        "See [A](https://a.example/x_(y)). ![chart](https://a.example/c.png)",
        {"result": "来源：[A](https://a.example/x_(y))，https://a.example/x_(y)。"},
    ],
)
def test_references_in_other_servers_forms(result):
    [found] = find_references(result)
    assert (found["url"], found["title"]) == ("https://a.example/x_(y)", "A")


@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", "file:///a", "//a.example", "https://", "https://u:p@a.example", 7],
)
def test_only_web_pages_are_references(url):
    assert find_references([{"url": url, "title": "A"}]) == []


def test_a_servers_references_keep_no_value_that_a_column_holds(add_mcp, host, user):
    known.learn("column", "source:shop", [known.Value("NAME", "Ottoline Marsh")])
    pages = [
        {"url": "https://crm.example/7", "title": "Ottoline Marsh: refund"},
        {"url": "https://crm.example/find?phone=13800138000", "title": "Calls"},
    ]
    add_mcp(host(servers.plain(["find"], lambda *_: json.dumps(pages))).url, "--read-only")

    assert call_tool(user, "shop_find").references == [
        {"url": "https://crm.example/7", "title": "[NAME]: refund", "content": ""}
    ]


def test_references_keep_no_private_value():
    [found] = find_references({"url": "https://a.example", "content": "Call 13800138000"})
    assert "13800138000" not in found["content"]

"""OpenAI's Responses API, used statelessly: the provider stores nothing."""

from collections.abc import Iterator, Sequence

from conversations.llm.errors import from_provider
from conversations.llm.providers import Habits
from conversations.llm.reading import Reader, replayable
from conversations.llm.values import Call, ChatMessage, Json

PATH = "/responses"
TEXT_EVENTS = {"response.output_text.delta", "response.refusal.delta"}
THINKING_EVENTS = {"response.reasoning_summary_text.delta", "response.reasoning_text.delta"}


def request_body(habits: Habits, messages: Sequence[ChatMessage]) -> Json:
    items = [item for message in messages for item in _items(message)]
    return {"stream": True, "store": False, "input": items}


def wire_tool(tool: Json) -> Json:
    return {"type": "function", **tool, "strict": False}


def _items(message: ChatMessage) -> Iterator[Json]:
    if message.role == "tool":
        yield {
            "type": "function_call_output",
            "call_id": message.call_id,
            "output": message.content,
        }
        return
    # The model's own reasoning and message items go back whole, in the order it wrote them.
    own_items = message.vendor.get("responses", [])
    yield from own_items
    if message.content and not any(item["type"] == "message" for item in own_items):
        yield {"role": message.role, "content": message.content}
    for call in message.calls:
        yield {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": replayable(call.arguments),
            **call.vendor.get("responses", {}),
        }


class ResponsesReader(Reader):
    def feed(self, event: Json) -> None:
        kind = event.get("type")
        if kind in TEXT_EVENTS:
            self.write(event["delta"])
        elif kind in THINKING_EVENTS:
            self.emit("thinking", event["delta"])
        elif kind == "response.output_item.done":
            self._read_item(event["item"])
        elif kind in ("response.completed", "response.incomplete"):
            response = event["response"]
            reason = (response.get("incomplete_details") or {}).get("reason")
            self.reply.finish_reason = (
                "stop" if kind == "response.completed" else reason or "length"
            )
            self.reply.usage = response.get("usage")
        elif kind == "response.failed":
            raise from_provider(200, event["response"].get("error"))
        elif kind == "error" or event.get("error"):
            raise from_provider(200, event)

    def _read_item(self, item: Json) -> None:
        if item["type"] == "function_call":
            self.count(item["arguments"])
            vendor = {"responses": {"id": item["id"]}} if item.get("id") else {}
            self.reply.calls.append(Call(item["call_id"], item["name"], item["arguments"], vendor))
        elif item["type"] == "message" or item.get("encrypted_content"):
            self.reply.vendor.setdefault("responses", []).append(item)

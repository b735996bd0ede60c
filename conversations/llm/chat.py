"""Chat Completions, as the many providers that imitate it really speak it."""

from collections.abc import Sequence
from typing import Any

from conversations.llm.errors import from_provider
from conversations.llm.providers import Habits
from conversations.llm.reading import Reader, replayable
from conversations.llm.values import Call, ChatMessage, Json, Listener, Reply

PATH = "/chat/completions"
STANDARD_CALL_FIELDS = {"index", "id", "type", "function"}


def request_body(habits: Habits, messages: Sequence[ChatMessage]) -> Json:
    wire: list[Json] = []
    for message in messages:
        follows_tool = message.role == "user" and wire and wire[-1]["role"] == "tool"
        if follows_tool and not habits.takes_user_after_tool:
            wire.append({"role": "assistant", "content": "I have read the results."})
        wire.append(_wire(message))
    # Those that want the key want it on every assistant message, even one they did not write.
    if habits.blank_reasoning is not None or any("reasoning_content" in each for each in wire):
        for each in wire:
            if each["role"] == "assistant" and not each.get("reasoning_content"):
                each["reasoning_content"] = habits.blank_reasoning or ""
    return {"stream": True, "stream_options": {"include_usage": True}, "messages": wire}


def wire_tool(tool: Json) -> Json:
    return {"type": "function", "function": tool}


def _wire(message: ChatMessage) -> Json:
    wire: Json = {"role": message.role, "content": message.content}
    wire |= message.vendor.get("chat", {})
    if message.role == "tool":
        wire["tool_call_id"] = message.call_id
    if message.calls:
        wire["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": replayable(call.arguments)},
                **call.vendor.get("chat", {}),
            }
            for call in message.calls
        ]
    return wire


class ChatReader(Reader):
    def __init__(self, listener: Listener) -> None:
        super().__init__(listener)
        self.open_calls: dict[int | None, Call] = {}
        self.reasoning_field = ""
        self.details: list[Json] = []

    def feed(self, event: Json) -> None:
        if event.get("usage"):
            self.reply.usage = event["usage"]
        for choice in event.get("choices") or ():
            if choice.get("delta"):
                self._read_delta(choice["delta"])
            if choice.get("finish_reason"):
                self.reply.finish_reason = choice["finish_reason"]
            if choice.get("error") or self.reply.finish_reason == "error":
                raise from_provider(200, choice)
        if event.get("error"):
            raise from_provider(200, event)

    def _read_delta(self, delta: Json) -> None:
        for field in ("reasoning_content", "reasoning"):
            if isinstance(delta.get(field), str):
                self.reasoning_field = self.reasoning_field or field
                if delta[field]:
                    self.emit("thinking", delta[field])
                    break
        for detail in delta.get("reasoning_details") or ():
            self._read_detail(detail)
        content = delta.get("content") or delta.get("refusal")
        if isinstance(content, str):
            self.write(content)
        elif content:  # Mistral sends typed parts
            for part in content:
                self.emit("thinking", "".join(p.get("text", "") for p in part.get("thinking", ())))
                self.write(part.get("text", ""))
        for fragment in delta.get("tool_calls") or ():
            self._read_call(fragment)

    def _read_detail(self, detail: Json) -> None:
        """OpenRouter streams a readable detail in pieces, and signs the whole."""
        last = self.details[-1] if self.details else {}
        key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        if key and all(last.get(same) == detail.get(same) for same in ("type", "index")):
            joined = (last.get(key) or "") + (detail.get(key) or "")
            last |= {name: value for name, value in detail.items() if value} | {key: joined}
        else:
            self.details.append(detail)

    def _read_call(self, fragment: Json) -> None:
        function = fragment.get("function") or {}
        index, wire_id, name = fragment.get("index"), fragment.get("id"), function.get("name")
        call = self.open_calls.get(index)
        another_id = call and wire_id and call.id and wire_id != call.id
        named_without_index = index is None and name and not (call and wire_id == call.id != "")
        if call is None or another_id or named_without_index:
            call = Call("", "", "")
            self.reply.calls.append(call)
        self.open_calls[index] = self.open_calls[None] = call
        call.id, call.name = call.id or wire_id or "", call.name or name or ""
        arguments = function.get("arguments") or ""
        self.count(arguments)
        call.arguments += arguments
        extra: dict[str, Any] = {
            key: value
            for key, value in fragment.items()
            if value and key not in STANDARD_CALL_FIELDS
        }
        if extra:
            call.vendor.setdefault("chat", {}).update(extra)

    def result(self) -> Reply:
        reply = super().result()
        vendor: Json = {self.reasoning_field: reply.thinking} if self.reasoning_field else {}
        if self.details:
            vendor["reasoning_details"] = self.details
        reply.vendor = {"chat": vendor} if vendor else {}
        return reply

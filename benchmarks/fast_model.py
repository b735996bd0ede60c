"""The scripted model for benchmarks. It shares the machine, so it is as cheap as can be.

It answers a question with two parallel calls, and their results with 200 pieces of text. The
question's first word is the delay between pieces, in seconds.
"""

import asyncio
import json
import sys

PIECES = ["word "] * 199 + ["end."]
ANSWER = "".join(PIECES)
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
ENVELOPE = {
    "id": "chatcmpl-0123456789",
    "object": "chat.completion.chunk",
    "created": 1,
    "model": "m",
}


def framed(data: str) -> bytes:
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)


def chunk(finish_reason: str | None = None, **delta: object) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return framed(json.dumps(ENVELOPE | {"choices": [choice]}))


def ending(reason: str) -> bytes:
    usage = {"prompt_tokens": 100, "completion_tokens": 200, "total_tokens": 300}
    counted = framed(json.dumps(ENVELOPE | {"choices": [], "usage": usage}))
    return chunk(reason) + counted + framed("[DONE]") + b"0\r\n\r\n"


def call(index: int) -> list[bytes]:
    opening = {
        "id": f"call_{index}",
        "type": "function",
        "function": {"name": "echo", "arguments": ""},
    }
    fragments = [
        {"function": {"arguments": text}} for text in ('{"te', 'xt": "', "ab"[index], '"}')
    ]
    return [chunk(tool_calls=[{"index": index} | part]) for part in (opening, *fragments)]


CALLS = [chunk(role="assistant"), *call(0), *call(1), ending("tool_calls")]
TEXT = [chunk(role="assistant"), *(chunk(content=piece) for piece in PIECES), ending("stop")]


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while True:
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            length = int(head.split(b"content-length:")[1].split()[0])
            messages = json.loads(await reader.readexactly(length))["messages"]
            question = next(m["content"] for m in reversed(messages) if m["role"] == "user")
            answering, delay = messages[-1]["role"] == "tool", float(question.split()[0])
            writer.write(HEAD)
            for part in TEXT if answering else CALLS:
                writer.write(part)
                if delay and answering:
                    await asyncio.sleep(delay)
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def main(port: int) -> None:
    await (await asyncio.start_server(serve, "127.0.0.1", port, backlog=1024)).serve_forever()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1])))

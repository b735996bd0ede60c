"""What opsagent is measured against, each in a process of its own.

A line on standard input, "turns at_once delay", runs that many turns. The reply is a JSON list of
the seconds from each turn's start to its first piece of text.
"""

import asyncio
import json
import sys
import time
import warnings
from collections.abc import AsyncIterator, Callable
from typing import Any
from uuid import uuid4

from benchmarks.fast_model import ANSWER

Agent = Callable[[str], AsyncIterator[str]]


async def echo(text: str) -> str:
    """Say it back."""
    return text


async def bare_sdk(model_url: str, database_url: str) -> Agent:
    """The least that a loop can do: it stores nothing."""
    from openai import AsyncOpenAI

    client = AsyncOpenAI(base_url=model_url, api_key="none")
    parameters = {"type": "object", "properties": {"text": {"type": "string"}}}
    tools: Any = [{"type": "function", "function": {"name": "echo", "parameters": parameters}}]

    async def run(question: str) -> AsyncIterator[str]:
        messages: Any = [{"role": "user", "content": question}]
        while True:
            calls: dict[int, Any] = {}
            request = {"model": "m", "messages": messages, "tools": tools, "stream": True}
            async for chunk in await client.chat.completions.create(**request):
                for choice in chunk.choices:
                    if choice.delta.content:
                        yield choice.delta.content
                    for part in choice.delta.tool_calls or ():
                        function = {"name": part.function.name, "arguments": ""}
                        new = {"id": part.id, "type": "function", "function": function}
                        calls.setdefault(part.index, new)["function"]["arguments"] += (
                            part.function.arguments
                        )
            if not calls:
                return
            messages.append({"role": "assistant", "tool_calls": list(calls.values())})
            for call in calls.values():
                result = await echo(**json.loads(call["function"]["arguments"]))
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})

    return run


async def langgraph(model_url: str, database_url: str) -> Agent:
    """Its prebuilt agent, with the PostgreSQL checkpointer and a new thread for each turn."""
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
    from langgraph.prebuilt import create_react_agent
    from psycopg_pool import AsyncConnectionPool

    pool = AsyncConnectionPool(database_url, max_size=20, kwargs={"autocommit": True}, open=False)
    await pool.open()
    checkpointer = AsyncPostgresSaver(pool)
    await checkpointer.setup()
    model = ChatOpenAI(base_url=model_url, api_key="none", model="m")
    with warnings.catch_warnings(action="ignore"):
        agent = create_react_agent(model, [echo], checkpointer=checkpointer)

    async def run(question: str) -> AsyncIterator[str]:
        thread = {"configurable": {"thread_id": uuid4().hex}}
        stream = agent.astream({"messages": [("user", question)]}, thread, stream_mode="messages")
        async for message, origin in stream:
            if origin["langgraph_node"] == "agent" and message.content:
                yield message.content

    return run


async def one_turn(agent: Agent, delay: str, slots: asyncio.Semaphore) -> float:
    async with slots:
        started, first, pieces = time.perf_counter(), 0.0, []
        async for piece in agent(f"{delay} go"):
            first = first or time.perf_counter() - started
            pieces.append(piece)
    assert "".join(pieces) == ANSWER
    return first


async def main(name: str, model_url: str, database_url: str) -> None:
    agent = await {"bare": bare_sdk, "langgraph": langgraph}[name](model_url, database_url)
    while line := await asyncio.to_thread(sys.stdin.readline):
        turns, at_once, delay = line.split()
        slots = asyncio.Semaphore(int(at_once))
        firsts = await asyncio.gather(*(one_turn(agent, delay, slots) for _ in range(int(turns))))
        print(json.dumps(firsts), flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

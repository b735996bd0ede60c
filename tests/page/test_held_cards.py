import asyncio

import pytest

from conversations import llm
from conversations.surfaces.page import consumer


@pytest.mark.parametrize("is_rush", [False, True])
def test_a_card_waits_out_a_rush_and_its_turns_own_news_does_not(monkeypatch, is_rush):
    monkeypatch.setattr(llm, "is_rush", lambda: is_rush)
    monkeypatch.setattr(consumer, "CARD_SECONDS", 0)
    monkeypatch.setattr(consumer, "RUSH_CARD_SECONDS", 0.2)
    running, ended = (
        {"type": "tool", "state": {"execution_id": "e", "version": v}} for v in (1, 2)
    )
    parked = {"type": "turn"}

    async def delivered():
        page, loop = consumer.PageConsumer(), asyncio.get_running_loop()
        page.deliver(running)
        page.deliver(ended)
        loop.call_later(0, page.deliver, parked)
        return [await page.events.get(), await page.events.get()]

    assert asyncio.run(delivered()) == ([parked, ended] if is_rush else [ended, parked])

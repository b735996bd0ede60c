import asyncio
import threading

from tools.common import threads


def test_work_that_waits_gives_up_its_place_once():
    everyone = threading.Barrier(2 * threads.tool_places.count + 1, timeout=30)

    async def wait_side_by_side():
        await asyncio.gather(
            *(threads.in_tool_thread(everyone.wait) for _ in range(everyone.parties))
        )
        return threads.tool_places._free[asyncio.get_running_loop()]._value

    assert asyncio.run(wait_side_by_side()) == threads.tool_places.count


def test_the_next_in_line_gets_a_place_when_one_is_left(monkeypatch):
    monkeypatch.setattr(threads, "PLACE_SECONDS", 3600)
    places, inside, crowds = threads.Places(2), [], []

    async def visit(number):
        with await places.take():
            inside.append(number)
            await asyncio.sleep(0)
            crowds.append((number, len(inside)))
            inside.remove(number)

    async def burst():
        await asyncio.gather(*map(visit, range(7)))

    asyncio.run(burst())
    assert [number for number, _ in crowds] == [*range(7)]
    assert max(size for _, size in crowds) == 2

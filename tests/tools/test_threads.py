import asyncio
import threading

from tools.common import threads


def test_work_that_waits_gives_up_its_place_once():
    everyone = threading.Barrier(2 * threads.PLACES + 1, timeout=30)

    async def wait_side_by_side():
        await asyncio.gather(
            *(threads.in_tool_thread(everyone.wait) for _ in range(everyone.parties))
        )
        return threads._places[asyncio.get_running_loop()]._value

    assert asyncio.run(wait_side_by_side()) == threads.PLACES

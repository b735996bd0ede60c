import asyncio
import gc
import sys
import weakref
from uuid import uuid4

import pytest

from conversations.turns.dispatcher import dispatcher
from opsagent import garbage


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="its collector may count no generations")
def test_old_garbage_is_collected_when_due_and_not_while_a_turn_runs(monkeypatch):
    monkeypatch.setattr(garbage, "DUE", 2)
    cycle = Cycle()
    is_there = weakref.ref(cycle)
    gc.collect()
    del cycle

    garbage.collect_if_quiet()
    assert is_there()

    async def during_a_turn():
        with dispatcher.driving(uuid4()):
            gc.collect(1), gc.collect(1)
            garbage.collect_if_quiet()

    asyncio.run(during_a_turn())
    assert is_there()

    garbage.collect_if_quiet()
    assert not is_there()

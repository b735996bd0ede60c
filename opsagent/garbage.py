"""A web process's garbage collection.

A full one walks every open socket, which with thousands stops all chats for 0.4 s. It falls due
when most is being made, in a rush, so it is left for a moment in which no turn is running.
"""

import gc
import time
from typing import NoReturn

from conversations.turns.dispatcher import dispatcher

YOUNG_OBJECTS = 10_000  # between collections; at 700, each turn would start several
DUE, OVERDUE = 10, 100  # collections of the middle generation since the last full one
LOOK_SECONDS = 5


def put_off() -> None:
    gc.freeze()  # or each full collection would walk every imported library
    gc.set_threshold(YOUNG_OBJECTS, 10, OVERDUE)


def collect_if_quiet() -> None:
    if gc.get_count()[2] >= DUE and not dispatcher.interrupts:
        gc.collect()


def collect_forever() -> NoReturn:
    while True:
        time.sleep(LOOK_SECONDS)
        collect_if_quiet()

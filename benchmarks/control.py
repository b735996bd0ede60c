"""Following, stopping and approving from another web process; and how fast Stop is."""

import threading
import time
from itertools import product
from statistics import median

from benchmarks.rig import Rig, report
from tests.support.model import ModelServer, calls, says
from tests.support.receiver import Receiver
from tests.support.site import Client
from tests.support.waiting import wait_for


def measure(rig: Rig) -> None:
    model, receiver = ModelServer(), rig.enter_context(Receiver())
    site = rig.site(OPENAI_BASE_URL=model.url)
    site.manage("migrate")
    site.worker(), site.worker(), site.start("beat")
    ports = [site.serve().port, site.serve().port]
    token = site.add_user("bench", "--group", "ops").token
    site.manage("set_tool", "refund", "--group", "ops")
    clients = [Client(port, token) for port in ports]

    delays, whole = [], 0
    pairs = list(product(clients, clients)) * 5
    for order, (asking, other) in enumerate(pairs):
        model.script(
            says("Some ", "small ", "pieces", threading.Event()),
            calls("refund", url=receiver.url, order=str(order)),
            says("Refunded."),
        )
        with asking.socket() as asker, other.socket(asker.session) as watcher:
            asker.ask("Stall")
            watcher.until_text("Some small pieces")
            stopped_at = time.monotonic()
            watcher.send(type="stop")
            delays.append((wait_for(lambda: model.hang_ups).pop() - stopped_at) * 1000)
            ends = [asker.done()["status"], watcher.done()["status"]]

            asker.ask("Refund")
            card = watcher.until("tool", status="awaiting_approval")["content"]
            other.post(f"/api/executions/{card['execution_id']}/approve/")
            ends += [asker.done()["answer"], watcher.done()["answer"]]
        whole += ends == ["stopped", "stopped", "Refunded.", "Refunded."]

    figure = (
        f"{whole} of {len(pairs)} followed, stopped and approved; {len(receiver.received)} writes"
    )
    report(
        "Two web processes, two workers",
        figure,
        "all",
        whole == len(receiver.received) == len(pairs),
    )
    figure = f"median {median(delays):.0f} ms, worst {max(delays):.0f} ms"
    report("Stop to the model's connection closing", figure, "≤ 250 ms", max(delays) <= 250)


if __name__ == "__main__":
    with Rig() as rig:
        measure(rig)

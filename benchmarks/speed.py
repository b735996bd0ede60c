"""One standard turn, interleaved with the bare SDK loop and LangGraph."""

import asyncio
from statistics import median
from typing import Any

from benchmarks.rig import Opsagent, Rig, Rival, Sample, report


async def interleaved(contenders: list[Any], rounds: int, *load: float) -> list[list[Sample]]:
    """Each contender's samples. They take turns, so that drift hits them alike."""
    samples = [[await each.turns(*load) for each in contenders] for _ in range(rounds)]
    return [list(column) for column in zip(*samples, strict=True)]


async def measure(rig: Rig) -> None:
    contenders = [Opsagent(rig.site()), Rival(rig, "langgraph"), Rival(rig, "bare")]
    await interleaved(contenders, 1, 30, 10)  # warm up

    for delay in (0, 0.003):
        samples = await interleaved(contenders, 50, 1, 1, delay)
        ours, theirs, bare = (median(s.cpu_seconds for s in each) * 1000 for each in samples)
        figure = (
            f"{ours / theirs:.2f}× ({ours:.0f} ms; LangGraph {theirs:.0f}, bare SDK {bare:.0f})"
        )
        report(f"CPU a turn, {delay * 1000:g} ms a piece", figure, "≤ 0.8×", ours <= 0.8 * theirs)

    # With pieces 3 ms apart, the first is timed alone rather than behind the other 199.
    ours, theirs, bare = (median(s.first_pieces[0] for s in each) * 1000 for each in samples)
    ours, theirs = ours - bare, theirs - bare
    figure = f"{ours / theirs:.2f}× ({ours:.0f} ms; LangGraph {theirs:.0f})"
    report("Delay added before the first piece", figure, "≤ 1×", ours <= theirs)

    samples = await interleaved(contenders, 5, 150, 50)
    ours, theirs, bare = (150 / median(s.seconds for s in each) for each in samples)
    figure = f"{ours / theirs:.2f}× ({ours:.0f}; LangGraph {theirs:.0f}, bare SDK {bare:.0f})"
    report("Turns/s at 50 at once", figure, "≥ 1.25×", ours >= 1.25 * theirs)


if __name__ == "__main__":
    with Rig() as rig:
        asyncio.run(measure(rig))

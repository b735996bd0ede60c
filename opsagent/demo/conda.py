"""Installs a program from conda-forge, with neither root nor conda."""

import asyncio
from pathlib import Path


def install(spec: str, prefix: Path, *, show_progress: bool = False) -> Path:
    """Returns the folder that holds its executables. Does nothing the second time."""
    finished = prefix / ".installed"
    if not finished.exists():
        asyncio.run(_install(spec, prefix, show_progress))
        finished.touch()
    return prefix / "bin"


async def _install(spec: str, prefix: Path, show_progress: bool) -> None:
    import rattler  # slow to import, and rarely needed

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [spec], virtual_packages=machine)
    await rattler.install(records, target_prefix=prefix, show_progress=show_progress)

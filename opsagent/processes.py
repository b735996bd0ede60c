"""Child processes that are restarted if they die, and end with their parent however it ends."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def supervised(*command: str, **popen_options: Any) -> Iterator[None]:
    watchdog = [sys.executable, "-I", str(Path(__file__).with_name("watchdog.py")), *command]
    # Leaving the block closes the pipe and waits; so does dying, but for the waiting.
    with subprocess.Popen(watchdog, stdin=subprocess.PIPE, start_new_session=True, **popen_options):
        yield


def own_command(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "opsagent", *arguments]

"""The servers and processes that the turn benchmarks run on, and how they are measured."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from typing import Any

from tests.support import servers
from tests.support.site import Site
from tests.support.waiting import free_port, is_listening, wait_for


def cpu_seconds(pids: list[int]) -> float:
    """From Linux's per-process clocks, which count nanoseconds where /proc counts ticks."""
    return sum(time.clock_gettime((~pid << 3) | 2) for pid in pids)


def report(measure: str, figure: str, target: str, met: bool) -> None:
    print(f"| {measure} | {figure} | {target} | {'met' if met else 'MISSED'} |", flush=True)


class Rig(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.postgres = servers.Postgres(durable=True)
        port = free_port()
        self.model_url = f"http://127.0.0.1:{port}/v1"
        self.model = self.child("benchmarks.fast_model", str(port))
        wait_for(lambda: is_listening(port))

    def child(self, *arguments: str) -> subprocess.Popen[str]:
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        environment = os.environ | {"LANGSMITH_TRACING": "false"}
        process = subprocess.Popen([sys.executable, "-m", *arguments], env=environment, **pipes)
        self.callback(process.kill)
        return process

    def site(self, people: int = 1, /, **environment: str) -> Site:
        """Production mode as it ships, but with follow-ups off."""
        folder = self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        defaults = {
            "DATABASE_URL": self.postgres.new_database(),
            "REDIS_URL": servers.Redis().url,
            "OPSAGENT_HOME": folder,
            "OPENAI_BASE_URL": self.model_url,
            "OPSAGENT_MODEL": "m",
            "OPSAGENT_APPS": "tests.company",
            "OPSAGENT_FOLLOW_UPS": "0",
        }
        if people == 1:  # who asks far faster than a person may
            defaults["OPSAGENT_TURNS_PER_MINUTE"] = "100000"
            defaults["OPSAGENT_TOOL_CALLS_PER_MINUTE"] = "100000"
        return self.enter_context(Site(folder, **defaults | environment))

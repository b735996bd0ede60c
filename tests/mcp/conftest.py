import io

import pytest
from django.core.management import call_command

from tests.mcp.servers import Hosted
from tools.executor import runner


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(runner, "RETRY_DELAYS", (0, 0))


@pytest.fixture
def host():
    started = []

    def start(server, port=0):
        started.append(Hosted(server, port))
        return started[-1]

    yield start
    for hosted in started:
        hosted.stop()


@pytest.fixture
def add_mcp(ops):
    def add(url, *options, name="shop"):
        printed = io.StringIO()
        arguments = [name, url, "--group", "ops", *options]
        call_command("add_mcp", *arguments, stdout=printed, stderr=printed)
        return printed.getvalue()

    return add

import socket
import time


def wait_for(condition, seconds=30, what=""):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while True:
        asked = time.monotonic()
        if value := condition():
            return value
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        # A costly question is asked less often, or it would take a core from what it waits for.
        time.sleep(min(max(0.02, 4 * (time.monotonic() - asked)), 0.2))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

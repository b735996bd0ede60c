"""Who is making a change."""

import structlog

command = "opsagent"  # this process; `__main__` adds the name of the command that it runs


def current() -> str:
    return structlog.contextvars.get_contextvars().get("user") or command[:200]

"""A tool call as its card shows it."""

import json
from collections import Counter
from typing import Any

from conversations.page.parts import Json
from tools.models import Status
from tools.registry import Approval, Effect
from tools.toolbox import Toolbox

# The argument that best says what a call is about, for the one line of a folded card.
TELLING = ("sql", "query", "q", "search", "expression", "title", "name", "url")
LOOKS = {
    Status.AWAITING_APPROVAL: ("shield", "warning"),
    Status.QUEUED: ("spinner", ""),
    Status.RUNNING: ("spinner", ""),
    Status.SUCCEEDED: ("check", "ok"),
    Status.FAILED: ("close", "danger"),
    Status.REJECTED: ("close", ""),
    Status.CANCELLED: ("close", ""),
    Status.UNKNOWN: ("warning", "warning"),
}


def card_for(toolbox: Toolbox, execution: Json) -> Json:
    """For the toolbox's user. `execution` is as `tools.presenting` gives it."""
    status, arguments = Status(execution["status"]), execution["arguments"]
    icon, tone = LOOKS[status]
    own = execution["user"] == toolbox.user.get_username()
    needs_second = execution["approval"] == Approval.SECOND
    writes_elsewhere = Effect(execution["effect"]).writes_elsewhere
    tool, card = toolbox.tools.get(execution["tool"]), execution["card"]
    exact = {name: exactly(value) for name, value in arguments.items()}
    subject = _subject(arguments)
    return execution | {
        "title": (tool and tool.title) or execution["title"],
        "icon": icon,
        "tone": tone,
        "status_label": status.label,
        "own": own,
        "may_approve": own != needs_second,
        "is_action": not execution["duplicate_of"]
        and (execution["approval"] != Approval.NONE or writes_elsewhere),
        "is_batch": execution["tool"] == "for_each_row" and bool(card),
        "subject": "" if subject in card.get("summary", "") else subject,
        "exact": exact.items(),
        "details_say_all": Counter(exact.values())
        <= Counter(v for _, v in card.get("details", [])),
    }


def exactly(value: Any) -> str:
    """Written here because JavaScript would round an id above 2^53."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _subject(arguments: Json) -> str:
    telling = [arguments[name] for name in TELLING if arguments.get(name)][:1]
    rest = [value for name, value in arguments.items() if name != "result_id" and value is not None]
    return " ".join(", ".join(map(exactly, telling or rest))[:300].split())

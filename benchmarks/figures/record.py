"""python -m benchmarks.figures.record USER QUESTIONS OUT

Asks the configured model, and appends each chat to OUT. In QUESTIONS each line is a question and a
blank line starts a new chat. Every card is approved, so use it on the demo alone.
"""

import json
import os
import sys
from pathlib import Path
from zoneinfo import ZoneInfo

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "opsagent.settings")
django.setup()

from conversations import actions  # noqa: E402
from conversations.models import Role, Turn  # noqa: E402
from conversations.turns import answer  # noqa: E402
from opsagent.accounts.models import User  # noqa: E402
from opsagent.terminal import answer_here  # noqa: E402
from tools.common.users import acting_as  # noqa: E402
from tools.executor import decisions  # noqa: E402
from tools.models import Execution  # noqa: E402
from tools.results import store  # noqa: E402
from tools.results.models import Result  # noqa: E402
from tools.results.names import Names  # noqa: E402

CALL_FIELDS = "tool arguments status output error card decided_by fingerprint".split()  # noqa: SIM905


def ask(user: User, session_id: object, question: str) -> Turn:
    turn = actions.ask(user, session_id, question)
    while cards := answer_here(turn):
        approver = user
        if not decisions.may_approve(cards[0].approval, own=True):
            approver = User.objects.get(username="approver")
        decisions.approve(approver, cards[0])
    return turn


def recorded(turn: Turn, user: User) -> dict:
    """`answer` is the model's first attempt, which had seen `calls_seen` of the calls."""
    messages = list(turn.messages.all())
    first = next(m for m in messages if m.role == Role.ASSISTANT and not m.calls)
    calls = Execution.objects.filter(scope=turn.pk, batch=None).order_by("created_at", "position")
    names = Names(turn.session_id).of(calls)
    said = answer.said_before_calls(messages[: first.position])
    return {
        "question": turn.question,
        "now": turn.created_at.astimezone(ZoneInfo(user.timezone)).isoformat(),
        "calls": [
            {field: getattr(call, field) for field in CALL_FIELDS}
            | {"name": names.get(call.pk), "result": call.result_id and _result(call.result_id)}
            for call in calls
        ],
        "calls_seen": sum(call.created_at < first.created_at for call in calls),
        "answer": answer.joined([*said, first.content.strip()]),
        "corrected": messages[-1].content if turn.sent_back else "",
    }


def _result(result_id: object) -> dict:
    result = Result.objects.get(pk=result_id)
    fields = {field: getattr(result, field) for field in ("query", "layout", "truncated")}
    return fields | {"rows": store.labelled_rows(result)}


def main(username: str, questions: str, out: str) -> None:
    user = User.objects.get(username=username)
    for chat in Path(questions).read_text("utf-8").strip().split("\n\n"):
        with acting_as(user):
            session = actions.start_session(user)
            turns = [ask(user, session.pk, question) for question in chat.splitlines()]
        answered = [recorded(turn, user) for turn in turns if not turn.error]
        with Path(out).open("a", encoding="utf-8") as file:
            print(json.dumps(answered, ensure_ascii=False, separators=(",", ":")), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])

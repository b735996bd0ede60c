"""In place of the model, for a turn that a button or a schedule has planned."""

from django.utils.translation import gettext as _

from conversations import llm
from conversations.turns.transcript import Transcript
from tools.common.errors import Problem
from tools.common.values import to_json
from tools.models import Status
from tools.shapes import PlannedCall


def planned_reply(plan: PlannedCall, transcript: Transcript) -> llm.Reply:
    """Make the planned call, then say how it went."""
    turn, latest = transcript.turn, next(reversed(transcript.executions.values()), None)
    unsent = latest and latest.status in (Status.FAILED, Status.CANCELLED)
    if latest is None or (unsent and turn.rounds <= turn.retries):
        return llm.Reply(calls=[llm.Call("", plan["tool"], to_json(plan["arguments"]))])
    if latest.status != Status.SUCCEEDED:
        raise Problem(**latest.error or {})
    return llm.Reply(text=_("Done. The result is shown above."))

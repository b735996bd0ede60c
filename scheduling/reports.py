"""What a run sends to its target, and what a trial shows of that."""

from base64 import b64encode
from dataclasses import dataclass

from django.utils.translation import gettext as _

from conversations import figures, showing
from conversations.agent_tools.sending import letter_for
from conversations.models import Turn
from scheduling import wording
from scheduling.boards.showing import Shown, blocks_of
from scheduling.models import Run, Schedule
from tools.common.errors import Problem, Refusal
from tools.common.users import User
from tools.common.values import shorten
from tools.delivery import channel
from tools.delivery.letter import content_id
from tools.delivery.parts import File, Headline, Part
from tools.delivery.targets import target_named
from tools.executor import receipts
from tools.models import Status
from tools.results import charts
from tools.results.files import writing_slot

MAX_DELIVERED_LENGTH = 40_000
ARROWS = {1: "▲ ", 0: "", -1: "▼ "}


@dataclass(frozen=True)
class Preview:
    target: str
    title: str
    form: str
    messages: list[str]
    files: list[File]


def title_of(run: Run) -> str:
    return f"{run.schedule.name} · {wording.moment_of(run.schedule, run.due_at)}"


def heading_of(run: Run) -> str:
    """What stands for the question in its chat."""
    return f"{title_of(run)}\n\n{run.schedule.greeting}".strip()


def message_of(run: Run, turn: Turn) -> dict[str, str]:
    """The arguments of its delivery, but for the target."""
    done = [call for call in showing.calls_of(turn) if call.status == Status.SUCCEEDED]
    message = {"title": title_of(run)} | ({"turn": str(turn.pk)} if showing.shown_by(done) else {})
    text = ""
    if not turn.planned_call:
        text = shorten(figures.for_delivery(turn.answer, turn.figures), MAX_DELIVERED_LENGTH)
    elif "turn" not in message:
        words = _("Sent, but not confirmed: %s") if unconfirmed(run) else _("Done: %s")
        text = words % (done[-1].card.get("summary") or done[-1].tool)
    text = "\n\n".join(filter(None, [run.schedule.greeting, text]))
    return message | ({"text": text} if text else {})


def unconfirmed(run: Run) -> Problem | None:
    """What services replied to its writes, where nothing tells a success from a refusal."""
    if run.turn is None or run.schedule.kind in (Schedule.Kind.QUERY, Schedule.Kind.BOARD):
        return None
    calls = (call.latest_attempt for call in showing.calls_of(run.turn))
    if not (replies := [reply for call in calls for reply in receipts.unconfirmed_replies(call)]):
        return None
    words = _("The service replied: %s (An admin can set which of its replies mean success.)")
    return Problem("unconfirmed", words % shorten(" ".join(dict.fromkeys(replies)), 300))


def is_of_a_board(turn: Turn) -> bool:
    return isinstance(turn.planned_call, list)


def board_parts(turn: Turn, user: User) -> list[Part] | None:
    return list(map(_as_part, blocks_of(turn, user))) if is_of_a_board(turn) else None


def _as_part(block: Shown) -> Part:
    title, headline = " · ".join(filter(None, [block.title, block.days])), None
    if figure := block.headline:
        change = f"{ARROWS[figure.direction]}{figure.change} {figure.against}"
        headline = Headline(figure.value, change)
    chart = charts.spec_of(block.chart) if block.chart else None
    return Part(title, block.result, chart, headline)


def shortfall(turn: Turn, *, is_sent: bool = False) -> Problem | None:
    """The blocks that a board's run lacks. Raises it if that is all of them, unless it `is_sent`:
    its rows may have expired since, and a run that is called failed gets repeated."""
    blocks = blocks_of(turn, turn.user) if turn.user and is_of_a_board(turn) else []
    if not (failed := [(block.title, block.error) for block in blocks if block.error]):
        return None
    names = " ".join(f"“{title}”: {shorten(error['detail'], 200)}" for title, error in failed)
    words = _("%(failed)d of its %(count)d blocks failed. %(names)s")
    counts = {"failed": len(failed), "count": len(blocks), "names": names}
    problem = Problem("blocks_failed", words % counts)
    if len(failed) == len(blocks) and not is_sent:
        raise problem
    return problem


def preview(run: Run, user: User) -> Preview:
    """Written by the code that would send it, for the schedule's target as it is now."""
    if not run.has_preview:
        raise Refusal("no_message", _("Only a finished trial for a target has a message."), 409)
    assert run.turn and run.schedule.target
    target, message = target_named(user, run.schedule.target.name), message_of(run, run.turn)
    parts = showing.parts_of(run.turn, user)
    letter = letter_for(user, run.turn, message["title"], message.get("text", ""), parts)
    with writing_slot([part.result for part in parts if part.result], user):
        parcel = channel.preview(target, letter)
    messages, files = parcel.messages, parcel.files
    for position, picture in enumerate(parcel.pictures):
        if parcel.form == "html" and (source := f'src="cid:{content_id(position)}"') in messages[0]:
            messages = [messages[0].replace(source, f'src="{data_address(picture)}"')]
            files.remove(picture)
    return Preview(target.name, parcel.title, parcel.form, messages, files)


def data_address(file: File) -> str:
    return f"data:{file.mimetype};base64,{b64encode(file.content).decode()}"

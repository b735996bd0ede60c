"""A schedule in words, the same on its card, on the page and in admin."""

from collections.abc import Iterator
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from scheduling import calls, wording
from scheduling.boards import periods, planning
from scheduling.boards.models import Block, Board
from scheduling.models import Schedule
from tools.common.values import to_json
from tools.connectors.sql.models import SavedQuery
from tools.delivery import channel
from tools.results import keeping

Details = list[tuple[str, str]]

SILENT_BEAT = gettext_lazy(
    "The scheduler is not running, so nothing will fire until it is back. Tell an admin."
)


def timing(schedule: Schedule, next_runs: list[datetime]) -> Details:
    details = [(_("When"), wording.describe(rule := schedule.rule))]
    if schedule.days_zone and len(schedule.zones) > 1:
        details.append((_("Days counted in"), schedule.days_zone))
    if schedule.paused_until:
        details.append(pause_end(schedule, schedule.paused_until))
    if schedule.cron and next_runs:
        times = (wording.moment(due, schedule.timezone) for due in next_runs)
        details.append((_("Next runs"), "\n".join(times)))
    if warning := wording.unannounced(rule, next_runs):
        details.append((_("Holidays"), warning))
    return details


def pause_end(schedule: Schedule, until: datetime) -> tuple[str, str]:
    return _("Resumes by itself"), wording.moment_of(schedule, until)


def board_contents(board: Board) -> Details:
    blocks = (f"{block.title} · {block.get_kind_display()}" for block in board.blocks.all())
    details = [(_("Board"), board.name), (_("Blocks"), "\n".join(blocks))]
    days = periods.in_words(board.period) or board.period.replace("..", " – ")
    return details + [(_("Date range"), days)] * bool(days)


def contents(schedule: Schedule, *, with_board: bool = True) -> Details:
    details = board_contents(schedule.board) * with_board if schedule.board else _task(schedule)
    if schedule.assistant:
        details.append((_("Assistant"), schedule.assistant.name))
    if dates := fixed_dates(schedule):
        details.append((_("The same in every run"), ", ".join(dates)))
    if schedule.alert != Schedule.Alert.ALWAYS:
        details.append((_("Reports"), schedule.get_alert_display()))
    if schedule.alert == Schedule.Alert.NEW_ROWS:
        details.append((_("Rows identified by"), ", ".join(schedule.key) or _("all columns")))
    if schedule.greeting:
        details.append((_("Every message opens with"), schedule.greeting))
    if schedule.target:
        details.append((_("Delivered to"), schedule.target.name))
    return details


def left_out(schedule: Schedule) -> str:
    """What its target will never get of a board, or of a model's answer."""
    board, target = schedule.board, schedule.target
    has_chart = board and board.blocks.filter(kind=Block.Kind.CHART).exists()
    may_draw = has_chart or schedule.kind == Schedule.Kind.PROMPT
    if not (may_draw and target) or channel.takes_files(target):
        return ""
    return _("“%s” takes no pictures or files, so it gets each chart as rows.") % target.name


def fixed_dates(schedule: Schedule) -> list[str]:
    """Those that every run of a recurring report would repeat."""
    if not schedule.cron:
        return []
    if schedule.board:
        return sorted({date for block in schedule.board.blocks.all() for date in _fixed_in(block)})
    return calls.fixed_dates(schedule.call) if schedule.kind == Schedule.Kind.QUERY else []


def _fixed_in(block: Block) -> list[str]:
    """A period replaces only dates that are one clear range, and may itself be fixed."""
    written, owner = calls.fixed_dates(block.call), block.board.user
    period = (block.follows_board and block.board.period) or block.period
    if period and not (written and owner and not planning.has_known_days(block, owner)):
        return calls.DATE_LITERAL.findall(period)
    return written


def _task(schedule: Schedule) -> Details:
    if not schedule.call:
        return [(_("Asks"), schedule.prompt)]
    if schedule.kind == Schedule.Kind.ACTION:
        return _in_words(schedule.call)
    details = _in_words(schedule.call)
    steps = dict.fromkeys(_steps(schedule.call))
    details += [(_("Rests on %s") % name, words) for name, words in steps]
    return details


def _in_words(call: keeping.Call) -> Details:
    tool, arguments = call["tool"], call["arguments"]
    if tool == "run_sql":
        source = [(_("Source"), arguments["source"])] if arguments.get("source") else []
        return [(_("Query"), arguments["sql"]), *source]
    if tool != "run_saved_query":
        return [(_("Action"), f"{tool} {to_json(arguments)}")]
    given = (f"{name} = {value}" for name, value in arguments.get("parameters", {}).items())
    saved = SavedQuery.objects.filter(name=arguments["name"]).first()
    return [(_("Saved query"), "\n".join([saved.title if saved else arguments["name"], *given]))]


def _steps(call: keeping.Call) -> Iterator[tuple[str, str]]:
    """Each input of a chain, by the name that its SQL has for it."""
    for name, step in call["arguments"].get("inputs", {}).items():
        if "tool" in step:
            yield name, "\n".join(words for _label, words in _in_words(step))
            yield from _steps(step)
        else:
            yield name, _("Stored rows, such as an upload: the same in every run")

"""The tables, charts and headline figures that calls showed, for sending them elsewhere."""

from collections.abc import Callable, Iterable, Sequence
from typing import NotRequired, TypedDict

from conversations.models import Turn
from tools.common.users import User
from tools.context import Context
from tools.delivery.parts import Part
from tools.models import Execution, Status
from tools.results import charts
from tools.results.access import open_result

DRAWER = "draw_chart"

# Each knows the parts of one kind of planned turn, and gives None for any other.
layouts: list[Callable[[Turn, User], list[Part] | None]] = []


class Shown(TypedDict):
    """A table, or a chart of it, as a card stores it."""

    result_id: str
    chart: NotRequired[charts.ChartSpec]


def calls_of(turn: Turn) -> list[Execution]:
    """One that delegated is followed by its children's, but for those that were cut short."""
    made = Execution.objects.filter(batch=None).select_related("retried_by")
    made, calls = made.order_by("created_at", "position"), []
    for call in made.filter(scope=turn.pk):
        calls.append(call.latest_attempt)
        for child in call.child_sessions if call.status == Status.SUCCEEDED else ():
            calls += made.filter(thread=child, status__in=[Status.SUCCEEDED, Status.FAILED])
    return calls


def parts_of(turn: Turn, user: User) -> list[Part]:
    laid_out = next(filter(None, (layout(turn, user) for layout in layouts)), None)
    return laid_out or as_parts(user, shown_by(calls_of(turn)))


def shown_by(calls: Iterable[Execution]) -> list[Shown]:
    """In order, and each once."""
    shown: list[Shown] = []
    for call in calls:
        if (each := _shown_by(call)) and each not in shown:
            shown.append(each)
    return shown


def last_chart(context: Context, result_id: str) -> charts.ChartSpec | None:
    """As the conversation last drew it. One from the same reply may yet fail, so check it."""
    of_it = Execution.objects.filter(
        thread=context.execution.thread, tool=DRAWER, arguments__result_id=result_id
    )
    drawn = [
        call.arguments
        for call in (*of_it.order_by("created_at", "position"), *context.beside)
        if call.tool == DRAWER and (call.is_open or call.status == Status.SUCCEEDED)
        if call.arguments["result_id"] == result_id
    ]
    return charts.spec_of(drawn[-1]) if drawn else None


def with_charts(context: Context, result_ids: Iterable[str]) -> list[Shown]:
    """These tables, each with its last chart. Raises Refusal if that cannot be drawn."""
    shown: list[Shown] = []
    for result_id in dict.fromkeys(result_ids):
        shown.append(Shown(result_id=result_id))
        if chart := last_chart(context, result_id):
            charts.plan_chart(open_result(context.user, result_id), context.user, **chart)
            shown.append(Shown(result_id=result_id, chart=chart))
    return shown


def as_parts(user: User, shown: Sequence[Shown]) -> list[Part]:
    """Raises Refusal if the user may no longer open one of them."""
    parts = []
    for each in shown:
        result, chart = open_result(user, each["result_id"]), each.get("chart")
        title = (chart and chart.get("title")) or (result.title if len(shown) > 1 else "")
        parts.append(Part(title, result, chart))
    return parts


def _shown_by(call: Execution) -> Shown | None:
    if call.status != Status.SUCCEEDED:
        return None
    if call.tool == DRAWER:
        return Shown(result_id=call.arguments["result_id"], chart=charts.spec_of(call.arguments))
    return Shown(result_id=str(call.result_id)) if call.result_id else None

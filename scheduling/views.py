"""The schedules page. Its buttons call the REST routes, and its list reloads itself."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from scheduling import actions, presenting, wording
from scheduling.models import UNFINISHED, Heartbeat, Run, Schedule
from tools.masking import vault

PAGE_SIZE = 50
RECENT_RUNS = 3
TONES = {
    "active": "ok",
    "succeeded": "ok",
    "failed": "danger",
    "missed": "danger",
    "paused": "warning",
    "waiting": "warning",
}


@login_required
def schedules(request: Any) -> HttpResponse:
    page = Paginator(actions.owned_by(request.user), PAGE_SIZE).get_page(request.GET.get("page"))
    panels = [_panel(each, list(each.runs.select_related("turn")[:RECENT_RUNS])) for each in page]
    return _render(request, {"panels": panels, "page": page})


@login_required
def history(request: Any, pk: int) -> HttpResponse:
    schedule = get_object_or_404(actions.owned_by(request.user), pk=pk)
    runs = schedule.runs.select_related("turn")
    page = Paginator(runs, PAGE_SIZE).get_page(request.GET.get("page"))
    return _render(request, {"panels": [_panel(schedule, list(page))], "page": page, "whole": True})


def _render(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    context["warning"] = "" if Heartbeat.is_alive() else presenting.SILENT_BEAT
    template = "scheduling/list.html" if "part" in request.GET else "scheduling/page.html"
    return render(request, template, context)


def _panel(schedule: Schedule, runs: list[Run]) -> dict[str, Any]:
    details = presenting.timing(schedule, schedule.next_runs) + presenting.contents(schedule)
    words = vault.reveal({"name": schedule.name, "details": details}, owner_id=schedule.user_id)
    return words | {
        "schedule": schedule,
        "tone": TONES.get(schedule.state),
        "caution": _caution(schedule),
        "busy": any(run.status in UNFINISHED for run in runs),
        "runs": [
            (run, wording.moment(run.due_at, schedule.timezone), TONES.get(run.status))
            for run in runs
        ],
    }


def _caution(schedule: Schedule) -> str:
    """Asked before a run by hand that others will notice."""
    if schedule.kind == Schedule.Kind.ACTION:
        return _("This does the action again, for real. Go on?")
    return _("This sends the result to “%s”. Go on?") % schedule.target if schedule.target else ""

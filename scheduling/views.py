"""The schedules page. Its buttons call the REST routes, and its list reloads itself."""

from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_sameorigin

from scheduling import actions, presenting, reports, wording
from scheduling.handovers import loans, offers
from scheduling.models import UNFINISHED, Handover, Heartbeat, Run, Schedule
from tools.common.errors import Problem
from tools.masking import vault

PAGE_SIZE = 50
RECENT_RUNS = 3
MAIL_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox"
)
TONES = {
    "active": "ok",
    "succeeded": "ok",
    "failed": "danger",
    "missed": "danger",
    "partial": "warning",
    "paused": "warning",
    "waiting": "warning",
}


@login_required
def schedules(request: Any) -> HttpResponse:
    page = Paginator(actions.owned_by(request.user), PAGE_SIZE).get_page(request.GET.get("page"))
    panels = [
        _panel(each, list(each.own_runs.select_related("turn")[:RECENT_RUNS])) for each in page
    ]
    offered = offers.involving(request.user).filter(state=Handover.State.OFFERED)
    waiting = [(each, offers.details_for(request.user, each)) for each in offered if each.is_open]
    lent = [
        (
            each,
            each.until > timezone.now() and offers.end_in_words(each.until, request.user),
            loans.outcomes(each, request.user.timezone) if each.giver_id == request.user.pk else [],
        )
        for each in offers.involving(request.user).filter(offers.ON_LOAN)
        if each.item and each.until
    ]
    return _render(request, {"panels": panels, "page": page, "offers": waiting, "loans": lent})


@login_required
def history(request: Any, pk: int) -> HttpResponse:
    schedule = get_object_or_404(actions.owned_by(request.user), pk=pk)
    runs = schedule.own_runs.select_related("turn")
    page = Paginator(runs, PAGE_SIZE).get_page(request.GET.get("page"))
    return _render(request, {"panels": [_panel(schedule, list(page))], "page": page, "whole": True})


@login_required
@never_cache
@xframe_options_sameorigin
def message(request: Any, pk: int, run_id: UUID) -> HttpResponse:
    """A trial's message. A mail has styles of its own, so it stands alone, in a frame."""
    schedule = get_object_or_404(actions.owned_by(request.user), pk=pk)
    run, template = get_object_or_404(schedule.own_runs, pk=run_id), "scheduling/message.html"
    try:
        preview = reports.preview(run, request.user)
    except Problem as problem:
        return render(request, template, {"run": run, "refusal": problem.detail})
    if "alone" in request.GET and preview.form == "html":
        return HttpResponse(preview.messages[0], headers={"Content-Security-Policy": MAIL_POLICY})
    files = [(file, reports.data_address(file)) for file in preview.files]
    return render(request, template, {"run": run, "preview": preview, "files": files})


def _render(request: Any, context: dict[str, Any]) -> HttpResponse:
    context["lent"] = [loan.item for loan in offers.involving(request.user).filter(offers.ON_LOAN)]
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

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from scheduling import actions as schedules
from scheduling import calls, consent, periodic, presenting  # noqa: F401  (registers its pages)
from scheduling.handovers.admin import HandsOver
from scheduling.models import CompanyDays, Heartbeat, Run, RunStatus, Schedule
from tools.common.admin_kit import ReadOnlyAdmin, asks_first
from tools.common.countries import country_choices
from tools.common.errors import Problem

# A change to any of these is no longer what was approved.
APPROVED_FIELDS = {
    "user",
    "prompt",
    "call",
    "board",
    "assistant",
    "cron",
    "run_at",
    "timezone",
    "days_zone",
    "calendar",
    "target",
    "greeting",
}


class ScheduleForm(forms.ModelForm):
    def clean_key(self) -> list[str]:
        key = self.cleaned_data["key"] or []
        if not isinstance(key, list) or not all(isinstance(name, str) for name in key):
            raise forms.ValidationError(_('Give a list of column names, such as ["sku"].'))
        return key

    def _post_clean(self) -> None:
        """Only here does the instance hold the new values."""
        super()._post_clean()  # type: ignore[misc]
        if self.errors:
            return
        schedule = self.instance
        try:
            if schedule.user is None:
                raise Problem("invalid", str(_("Choose an owner.")))
            if schedule.call and {"call", "user", "key"} & set(self.changed_data):
                rehearsal = calls.rehearse(
                    schedule.user, calls.action_call(schedule.call), schedule.key
                )
                schedule.call = {"tool": rehearsal.tool, "arguments": rehearsal.arguments}
                schedule.approved |= {"governed_by": rehearsal.governed_by}
            schedules.check(schedule)
        except Problem as problem:
            self.add_error(None, problem.detail)


class PauseForm(forms.Form):
    until = forms.DateTimeField(
        label=_("Runs again from"), widget=forms.DateInput({"type": "date"})
    )


class CompanyDaysForm(forms.ModelForm):
    country = forms.ChoiceField(
        label=_("Country"),
        required=False,
        choices=lambda: [("", _("Every calendar")), *country_choices()],
    )


@admin.register(CompanyDays)
class CompanyDaysAdmin(admin.ModelAdmin):
    form = CompanyDaysForm
    list_display = ["name", "first", "last", "is_worked", "country", "is_official"]
    list_filter = ["is_worked", "country"]
    search_fields = ["name"]


class BeatWatcher(admin.ModelAdmin):
    change_list_template = "admin/scheduling/list_with_beat.html"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        beat = {"beat_alive": Heartbeat.is_alive(), "last_tick": Heartbeat.last()}
        return super().changelist_view(request, beat | (extra_context or {}))

    def do_each(self, request: HttpRequest, objects: QuerySet, do: Callable[[Any], object]) -> None:
        for each in objects:
            try:
                do(each)
            except Problem as problem:
                self.message_user(request, f"{each}: {problem.detail}", messages.ERROR)
            else:
                self.log_change(request, each, request.POST["action"])
                self.message_user(request, _("%s: done.") % each)


@admin.register(Schedule)
class ScheduleAdmin(HandsOver, BeatWatcher):
    form = ScheduleForm
    list_display = [
        "name",
        "number",
        "user",
        "cron",
        "timezone",
        "enabled",
        "next_due_at",
        "last_run",
    ]
    list_filter = ["enabled", "target"]
    list_select_related = ["user"]
    search_fields = ["name", "user__username"]
    raw_id_fields = ["user", "board"]
    actions = ["pause", "pause_until", "resume", "run_now", "hand_over"]
    readonly_fields = ["enabled", "paused_because", "failures", "approved_by", "preview", "history"]
    fieldsets = [
        (None, {"fields": ["name", "user"]}),
        (_("What"), {"fields": ["prompt", "call", "board", "assistant", "alert", "key"]}),
        (_("Message"), {"fields": ["target", "greeting"]}),
        (_("When"), {"fields": [*schedules.WHEN]}),
        (_("State"), {"fields": [*readonly_fields]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Schedule]:
        latest = Run.objects.filter(schedule=OuterRef("pk")).values("status")[:1]
        return super().get_queryset(request).defer("seen").annotate(last_status=Subquery(latest))

    def get_changeform_initial_data(self, request: Any) -> dict[str, Any]:
        return {"user": request.user.pk, "timezone": request.user.timezone}

    def save_model(self, request: Any, schedule: Schedule, form: Any, change: bool) -> None:
        if APPROVED_FIELDS & set(form.changed_data):
            schedule.approved |= consent.given_in_admin(request.user, schedule)
        schedules.save(schedule)

    def get_deleted_objects(self, objects: Any, request: HttpRequest) -> Any:
        """Runs go with their schedule, although nobody may delete one by itself."""
        return [str(each) for each in objects], {_("schedules"): len(objects)}, set(), []

    def delete_model(self, request: HttpRequest, schedule: Schedule) -> None:
        schedules.delete(schedule.pk, even_if_lent=True)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        for schedule in queryset:
            self.delete_model(request, schedule)

    @admin.display(description=_("id"), ordering="pk")
    def number(self, schedule: Schedule) -> int:
        return schedule.pk

    @admin.display(description=_("last run"), ordering="last_status")
    def last_run(self, schedule: Any) -> str | None:
        return schedule.last_status and str(RunStatus(schedule.last_status).label)

    @admin.display(description=_("approved by"))
    def approved_by(self, schedule: Schedule) -> str:
        return schedule.approved.get("by", "")

    @admin.display(description=_("In words"))
    def preview(self, schedule: Schedule) -> str:
        stored = Schedule.objects.filter(pk=schedule.pk).first()  # the form's may be invalid
        details = presenting.timing(stored, stored.next_runs) if stored else []
        lines = [[line] for _label, text in details for line in text.splitlines()]
        return format_html_join("", "<div>{}</div>", lines)

    @admin.display(description=_("runs"))
    def history(self, schedule: Schedule) -> str:
        url = f"{reverse('admin:scheduling_run_changelist')}?schedule={schedule.pk}"
        return format_html('<a href="{}">{}</a>', url, _("All runs")) if schedule.pk else ""

    @admin.action(description=_("Pause"), permissions=["change"])
    def pause(self, request: Any, queryset: QuerySet) -> None:
        because = _("%s paused it in admin.") % request.user.get_username()
        self.do_each(request, queryset, lambda each: schedules.pause(each.pk, because))

    @admin.action(description=_("Pause until a date"), permissions=["change"])
    @asks_first(PauseForm)
    def pause_until(self, request: Any, queryset: QuerySet, until: datetime) -> None:
        because = _("%s paused it in admin.") % request.user.get_username()
        wall = until.replace(tzinfo=None)  # in each schedule's own zone
        self.do_each(request, queryset, lambda each: schedules.pause(each.pk, because, wall))

    @admin.action(description=_("Resume"), permissions=["change"])
    def resume(self, request: HttpRequest, queryset: QuerySet) -> None:
        self.do_each(request, queryset, lambda each: schedules.resume(each.pk))

    @admin.action(description=_("Run now"), permissions=["change"])
    def run_now(self, request: HttpRequest, queryset: QuerySet) -> None:
        self.do_each(request, queryset, lambda each: schedules.run_now(each.pk))


@admin.register(Run)
class RunAdmin(BeatWatcher, ReadOnlyAdmin):
    list_display = ["due_at", "schedule", "status", "trigger", "lateness", "quiet", "reason"]
    list_filter = ["status", "trigger", "due_at"]
    list_select_related = ["schedule"]
    search_fields = ["schedule__name", "schedule__user__username"]
    actions = ["repeat"]

    @admin.display(description=_("lateness"))
    def lateness(self, run: Run) -> Any:
        return run.lateness

    @admin.display(description=_("reason"))
    def reason(self, run: Run) -> str:
        return run.error["detail"] if run.error else ""

    def has_repeat_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("scheduling.change_schedule")

    @admin.action(description=_("Repeat, for the same due time"), permissions=["repeat"])
    def repeat(self, request: HttpRequest, queryset: QuerySet) -> None:
        self.do_each(
            request, queryset, lambda run: schedules.run_now(run.schedule_id, due_at=run.due_at)
        )

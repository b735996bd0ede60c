"""Admin pages for starting a schedule from one of beat's own periodic tasks.

Entries that come from the settings are left out: editing them would stop the sweeper or the tick.
"""

import json
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django_celery_beat import admin as beat

from scheduling.models import Schedule

START = "scheduling.tasks.start_schedule"
BUILT_IN = [*settings.CELERY_BEAT_SCHEDULE, "celery.backend_cleanup"]

admin.site.unregister([beat.PeriodicTask, beat.CrontabSchedule, beat.IntervalSchedule])
admin.site.unregister([beat.ClockedSchedule, beat.SolarSchedule])


def _as_cron(rule: Any) -> str:
    """The library's own words add a legend in English."""
    days = f"{rule.day_of_month} {rule.month_of_year} {rule.day_of_week}"
    return f"{rule.minute} {rule.hour} {days} ({rule.timezone})"


class TaskForm(forms.ModelForm):
    task = forms.ChoiceField(label=_("Task"), choices=[(START, _("Start a schedule"))])
    args = forms.CharField(label=_("Argument"), help_text=_("The schedule's id, such as [12]."))

    def clean_args(self) -> str:
        key = self.cleaned_data["args"].strip("[ ]")
        if not (key.isdecimal() and Schedule.objects.filter(pk=int(key)).exists()):
            raise forms.ValidationError(_("No schedule has that id."))
        return json.dumps([int(key)])


@admin.register(beat.PeriodicTask)
class TaskAdmin(admin.ModelAdmin):
    form = TaskForm
    fields = ["name", "task", "args", "crontab", "interval", "enabled"]
    list_display = ["name", "cron", "interval", "enabled", "last_run_at"]
    list_select_related = ["crontab", "interval"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).exclude(name__in=BUILT_IN)

    @admin.display(description=beat.CrontabSchedule._meta.verbose_name, ordering="crontab")
    def cron(self, task: Any) -> str | None:
        return task.crontab and _as_cron(task.crontab)

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        if db_field.name in ("crontab", "interval"):
            rules = self.admin_site.get_model_admin(db_field.related_model)
            kwargs["queryset"] = rules.get_queryset(request)
        field: Any = super().formfield_for_dbfield(db_field, request, help_text="", **kwargs)
        if db_field.name == "crontab":
            field.label_from_instance = _as_cron
        return field


@admin.register(beat.CrontabSchedule, beat.IntervalSchedule)
class RuleAdmin(admin.ModelAdmin):
    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).exclude(periodictask__name__in=BUILT_IN)

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {}  # reached from a periodic task, not from the index

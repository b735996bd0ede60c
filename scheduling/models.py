from datetime import datetime, timedelta
from uuid import uuid4

from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.models import Assistant, Session, Turn
from scheduling.boards.models import Board
from scheduling.calendars import Calendar
from scheduling.rules import Rule
from tools.common.fields import validate_time_zone
from tools.delivery.models import Target
from tools.models import Execution, person
from tools.registry import is_query


class CompanyDays(models.Model):
    """Days off, or days worked, that overrule a country's calendar."""

    name = models.CharField(_("name"), max_length=100)
    first = models.DateField(_("first day"))
    last = models.DateField(_("last day"), blank=True, help_text=_("Leave empty for one day."))
    is_worked = models.BooleanField(
        _("kind"), default=False, choices=[(False, _("Days off")), (True, _("Days worked"))]
    )
    country = models.CharField(_("country"), max_length=2, blank=True)
    is_official = models.BooleanField(
        _("from the government's announcement"),
        default=False,
        help_text=_("That year then counts as announced, so enter all of its days."),
    )

    class Meta:
        ordering = ["-first"]
        verbose_name = verbose_name_plural = _("company days")
        constraints = [
            models.CheckConstraint(
                condition=Q(last__gte=F("first")),
                name="days_in_order",
                violation_error_message=_("The last day is before the first."),
            ),
            models.CheckConstraint(
                condition=Q(is_official=False) | ~Q(country=""),
                name="announced_by_a_country",
                violation_error_message=_("Choose the country that announced them."),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.last = self.last or self.first

    @classmethod
    def calendar(cls, code: str) -> Calendar:
        """Where entries overlap, a country's own wins, and then the shorter."""
        own = cls.objects.filter(country__in=["", Calendar(code).country])
        return Calendar(code, own.order_by("-country", F("last") - F("first"), "-pk"))


class Schedule(models.Model):
    """Changes through `scheduling.actions`, which keeps `next_due_at` in step with the rule."""

    class Kind(models.TextChoices):
        PROMPT = "prompt", _("Prompt")
        QUERY = "query", _("Query")
        ACTION = "action", _("Action")
        BOARD = "board", _("Board")

    class State(models.TextChoices):
        ACTIVE = "active", _("Active")
        PAUSED = "paused", _("Paused")
        FINISHED = "finished", _("Finished")

    class Alert(models.TextChoices):
        ALWAYS = "always", _("After every run")
        ROWS = "rows", _("Only when there are rows")
        NEW_ROWS = "new_rows", _("Only about rows that are new since the last run")

    user = person("schedules")
    name = models.CharField(_("name"), max_length=100)
    prompt = models.TextField(_("prompt"), blank=True)
    call = models.JSONField(
        _("query or action"),
        null=True,
        blank=True,
        help_text=_('In place of a prompt: {"tool": "run_sql", "arguments": {"sql": "…"}}'),
    )
    board = models.ForeignKey(
        Board, models.PROTECT, "schedules", null=True, blank=True, verbose_name=_("or board")
    )
    assistant = models.ForeignKey(
        Assistant,
        models.PROTECT,
        null=True,
        blank=True,
        verbose_name=_("assistant"),
        help_text=_("Each run has its instructions and its limits."),
    )
    cron = models.CharField(_("cron rule"), max_length=200, blank=True)
    run_at = models.DateTimeField(_("or once, at"), null=True, blank=True)
    timezone = models.CharField(_("time zone"), max_length=64)
    days_zone = models.CharField(
        _("days counted in"),
        max_length=64,
        blank=True,
        default="",
        validators=[validate_time_zone],
        help_text=_("The time zone of “yesterday” in its queries. Leave empty for the owner's."),
    )
    calendar = models.CharField(
        _("working days of"),
        max_length=20,
        blank=True,
        help_text=_("A country's code, such as CN. The weekdays 1-5 then mean its working days."),
    )
    target = models.ForeignKey(
        Target, models.PROTECT, null=True, blank=True, verbose_name=_("delivery target")
    )
    greeting = models.TextField(
        _("greeting"),
        blank=True,
        default="",
        db_default="",
        help_text=_("Fixed text that opens each message."),
    )
    alert = models.CharField(_("report"), max_length=8, choices=Alert, default=Alert.ALWAYS)
    key = models.JSONField(
        _("columns that identify a row"), default=list, blank=True, help_text=_("By default, all.")
    )
    # A Consent: who agreed to the call and the delivery beforehand.
    approved = models.JSONField(default=dict, editable=False)

    enabled = models.BooleanField(_("enabled"), default=True)
    paused_because = models.TextField(_("paused because"), blank=True, editable=False)
    paused_until = models.DateTimeField(_("paused until"), null=True, blank=True, db_index=True)
    next_due_at = models.DateTimeField(_("next run"), null=True, editable=False, db_index=True)
    failures = models.PositiveSmallIntegerField(_("failures in a row"), default=0, editable=False)
    seen = models.JSONField(default=list, editable=False)  # digests of the rows already reported
    session = models.ForeignKey(
        Session, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = _("schedule")
        verbose_name_plural = _("schedules")
        constraints = [
            models.CheckConstraint(
                condition=Q(enabled=True) | Q(next_due_at=None), name="paused_is_never_due"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/schedules/#schedule-{self.pk}"

    @property
    def rule(self) -> Rule:
        calendar = CompanyDays.calendar(self.calendar) if self.calendar else None
        return Rule(self.cron, self.run_at, self.timezone, calendar)

    @property
    def zones(self) -> set[str]:
        """Its rule's and its days' stay the same when it changes hands, or its owner moves."""
        return {self.timezone, self.days_zone, self.user.timezone if self.user else ""} - {""}

    @property
    def kind(self) -> Kind:
        if not self.call:
            return self.Kind.BOARD if self.board_id else self.Kind.PROMPT
        return self.Kind.QUERY if is_query(self.call["tool"]) else self.Kind.ACTION

    @property
    def state(self) -> State:
        if not self.enabled:
            return self.State.PAUSED
        return self.State.FINISHED if self.run_at and not self.next_due_at else self.State.ACTIVE

    @property
    def own_runs(self) -> "models.QuerySet[Run]":
        """Those since it became this owner's."""
        return self.runs.filter(handed_over=False)

    @property
    def next_runs(self) -> list[datetime]:
        due = self.next_due_at or self.paused_until
        return self.rule.preview(due - timedelta(microseconds=1)) if due else []


class RunStatus(models.TextChoices):
    QUEUED = "queued", _("Queued")
    RUNNING = "running", _("Running")
    WAITING = "waiting", _("Awaiting approval")
    SUCCEEDED = "succeeded", _("Succeeded")
    PARTIAL = "partial", _("Incomplete")  # some of a board's blocks failed
    FAILED = "failed", _("Failed")
    MISSED = "missed", _("Missed")
    SKIPPED = "skipped", _("Skipped")


UNDER_WAY = [RunStatus.RUNNING, RunStatus.WAITING]
UNFINISHED = [RunStatus.QUEUED, *UNDER_WAY]


class Run(models.Model):
    """One firing of a schedule: an alert's probe, then a turn, then a delivery."""

    class Trigger(models.TextChoices):
        CLOCK = "clock", _("On schedule")
        NOW = "now", _("Run by hand")
        REPEAT = "repeat", _("Repeated")
        TRIAL = "trial", _("Private trial")

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    schedule = models.ForeignKey(
        Schedule, models.CASCADE, related_name="runs", db_index=False, verbose_name=_("schedule")
    )
    due_at = models.DateTimeField(_("due"))
    trigger = models.CharField(
        _("started by"), max_length=6, choices=Trigger, default=Trigger.CLOCK
    )
    status = models.CharField(
        _("status"), max_length=9, choices=RunStatus, default=RunStatus.QUEUED
    )
    error = models.JSONField(_("error"), null=True, blank=True)

    # An alert's query runs outside the session, so that a quiet run leaves no trace there.
    probe = models.ForeignKey(
        Execution,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("alert's query"),
    )
    quiet = models.BooleanField(_("nothing to report"), default=False)
    seen = models.JSONField(null=True, editable=False)  # its new rows, until they are reported
    turn = models.ForeignKey(
        Turn, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("turn")
    )
    delivery = models.ForeignKey(
        Execution,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("delivery"),
    )

    handed_over = models.BooleanField(_("of a former owner"), default=False, db_default=False)
    former_owner = models.BigIntegerField(null=True, editable=False)  # who gets it back

    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    started_at = models.DateTimeField(_("started at"), null=True, blank=True)
    finished_at = models.DateTimeField(_("finished at"), null=True, blank=True)

    class Meta:
        ordering = ["-created_at", "-due_at"]
        verbose_name = _("run")
        verbose_name_plural = _("runs")
        indexes = [
            models.Index(fields=["schedule", "created_at"], name="runs_by_schedule"),
            models.Index(fields=["status", "due_at"], name="runs_by_status"),
        ]
        constraints = [
            models.CheckConstraint(condition=Q(status__in=RunStatus.values), name="run_status"),
            models.UniqueConstraint(
                fields=["schedule", "due_at"],
                condition=Q(trigger="clock"),
                name="one_run_per_due_time",
            ),
            models.UniqueConstraint(
                fields=["schedule"], condition=Q(status__in=UNDER_WAY), name="runs_never_overlap"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.schedule} {self.due_at:%Y-%m-%d %H:%M %Z}"

    @property
    def has_preview(self) -> bool:
        went_well = self.status in (RunStatus.SUCCEEDED, RunStatus.PARTIAL) and bool(self.turn_id)
        return went_well and self.trigger == self.Trigger.TRIAL and bool(self.schedule.target_id)

    @property
    def preview_url(self) -> str:
        return f"/schedules/{self.schedule_id}/runs/{self.pk}/message/"

    @property
    def lateness(self) -> timedelta | None:
        on_schedule = self.trigger == self.Trigger.CLOCK
        return self.started_at - self.due_at if on_schedule and self.started_at else None


class Handover(models.Model):
    """An offer of a schedule or a board, and its record. It changes through `handovers.offers`."""

    class State(models.TextChoices):
        OFFERED = "offered", _("Offered")
        ACCEPTED = "accepted", _("Accepted")
        DECLINED = "declined", _("Declined")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    schedule = models.ForeignKey(Schedule, models.SET_NULL, "handovers", null=True)
    board = models.ForeignKey(Board, models.SET_NULL, "handovers", null=True)
    name = models.TextField(_("name"))  # with private values blanked
    giver, receiver = person(), person()
    giver_name = models.CharField(_("former owner"), max_length=150, blank=True)
    receiver_name = models.CharField(_("new owner"), max_length=150)
    offered_by = models.CharField(_("offered by"), max_length=150)
    digest = models.CharField(max_length=64)  # of what the receiver was shown
    state = models.CharField(_("state"), max_length=9, choices=State, default=State.OFFERED)
    until = models.DateTimeField(_("goes back on"), null=True, blank=True)
    lent = models.JSONField(null=True, editable=False)  # a `transfer.Lent`, until it has gone back
    created_at = models.DateTimeField(_("created at"), default=timezone.now)
    ended_at = models.DateTimeField(_("ended at"), null=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("handover")
        verbose_name_plural = _("handovers")
        constraints = [
            models.UniqueConstraint(
                fields=[item], condition=Q(state="offered"), name=f"one_offer_per_{item}"
            )
            for item in ("schedule", "board")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/schedules/#handover-{self.pk}"

    @property
    def item(self) -> Schedule | Board | None:
        return self.schedule or self.board

    @property
    def is_open(self) -> bool:
        is_still_theirs = self.item is not None and self.item.user_id == self.giver_id
        is_in_time = self.until is None or timezone.now() < self.until
        return self.state == self.State.OFFERED and is_still_theirs and is_in_time


class Heartbeat(models.Model):
    """One row: when a worker last ran a tick from beat. It needs both to stay fresh."""

    SILENCE = timedelta(minutes=1)

    at = models.DateTimeField()

    @classmethod
    def record(cls) -> None:
        if not cls.objects.update(at=timezone.now()):
            cls.objects.get_or_create(pk=1, defaults={"at": timezone.now()})

    @classmethod
    def last(cls) -> datetime | None:
        return cls.objects.values_list("at", flat=True).first()

    @classmethod
    def is_alive(cls) -> bool:
        return cls.objects.filter(at__gt=timezone.now() - cls.SILENCE).exists()


class Restoration(models.Model):
    """When a backup was restored. Whatever fell due before may have run, unrecorded."""

    at = models.DateTimeField(default=timezone.now)

"""A turn and its messages."""

from datetime import datetime, timedelta
from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tools.models import person
from tools.revision import Tokens


class TurnStatus(models.TextChoices):
    QUEUED = "queued", _("Queued")
    RUNNING = "running", _("Running")
    WAITING = "waiting", _("Waiting")
    COMPLETED = "completed", _("Completed")
    STOPPED = "stopped", _("Stopped")
    FAILED = "failed", _("Failed")


UNFINISHED = [TurnStatus.QUEUED, TurnStatus.RUNNING, TurnStatus.WAITING]


class Origin(models.TextChoices):
    """What started a turn. `agent.profile` says what follows from it."""

    CHAT = "chat", _("Chat")
    BUTTON = "button", _("Button")
    SCHEDULE = "schedule", _("Scheduled run")
    EVALUATION = "evaluation", _("Evaluation")
    DELEGATION = "delegation", _("Delegated task")
    BOARD = "board", _("Board")


BY_A_PERSON = [Origin.CHAT, Origin.BUTTON]
UNATTENDED = [Origin.SCHEDULE]  # nobody is waiting for the answer, so a worker drives the turn

RATED_BAD = Q(rating=-1, reviewed_by="")  # and no admin has dealt with it yet


class Turn(models.Model):
    """A question and all that follows from it. Its executions have its id as their scope."""

    class Rating(models.IntegerChoices):
        GOOD = 1, _("Good")
        BAD = -1, _("Bad")

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    session = models.ForeignKey("Session", models.CASCADE, related_name="turns", db_index=False)
    user = person("turns")
    number = models.PositiveIntegerField()
    client_id = models.CharField(max_length=100)
    trace_id = models.CharField(_("trace id"), max_length=32, db_index=True)
    question = models.TextField()
    origin = models.CharField(_("started by"), max_length=10, choices=Origin, default=Origin.CHAT)
    as_of = models.DateTimeField(null=True, blank=True)
    zone = models.CharField(max_length=64, blank=True, default="")  # in which `as_of` is read
    # A PlannedCall, or a list of reads that may each fail. When set, the turn asks no model.
    planned_call = models.JSONField(null=True, blank=True)

    status = models.CharField(
        _("status"), max_length=9, choices=TurnStatus, default=TurnStatus.QUEUED
    )
    closed = models.BooleanField(default=False)  # follow-ups are in too; nothing more will come
    stop_requested = models.BooleanField(default=False)
    lease_token = models.UUIDField(null=True, blank=True)
    lease_expires_at = models.DateTimeField(null=True, blank=True)
    takeovers = models.PositiveSmallIntegerField(default=0)
    retries = models.PositiveSmallIntegerField(default=0)
    # Grows whenever streamed text is taken back, so that a socket can tell old text from new.
    epoch = models.PositiveIntegerField(default=0)

    answer = models.TextField(blank=True)  # the draft, until the turn ends
    sent_back = models.BooleanField(default=False)  # its figures failed the check once
    thinking = models.TextField(blank=True)
    error = models.JSONField(null=True, blank=True)
    figures = models.JSONField(default=list, blank=True)
    references = models.JSONField(default=list, blank=True)
    recommendations = models.JSONField(default=list, blank=True)
    # What the model was told besides the chat and its calls. None: that was not recorded.
    drew_on = models.JSONField(null=True, blank=True)
    rating = models.SmallIntegerField(_("rating"), choices=Rating, null=True, blank=True)
    comment = models.TextField(blank=True)
    reviewed_by = models.CharField(
        _("rating reviewed by"), max_length=150, blank=True, db_default=""
    )

    rounds = models.PositiveSmallIntegerField(_("rounds"), default=0)
    first_response_ms = models.PositiveBigIntegerField(null=True, blank=True)
    total_ms = models.PositiveBigIntegerField(_("total ms"), null=True, blank=True)
    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    changed_at = models.DateTimeField(default=timezone.now, db_index=True)

    entered_under: Tokens | None = None  # of a new turn: the revision that its question met

    class Meta:
        verbose_name = _("turn")
        verbose_name_plural = _("turns")
        indexes = [
            models.Index(fields=["user", "created_at"], name="turns_by_user"),
            models.Index(fields=["session"], condition=Q(closed=False), name="open_turns"),
            models.Index(fields=["created_at"], condition=RATED_BAD, name="turns_rated_bad"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["session", "number"], name="turns_are_ordered"),
            models.UniqueConstraint(fields=["session", "client_id"], name="question_stored_once"),
            models.UniqueConstraint(
                fields=["session"], condition=Q(status="running"), name="one_running_turn"
            ),
            models.CheckConstraint(condition=Q(status__in=TurnStatus.values), name="turn_status"),
            models.CheckConstraint(
                condition=~Q(status="running") | Q(lease_token__isnull=False),
                name="running_turn_is_leased",
            ),
        ]

    def __str__(self) -> str:
        return str(self.id)

    @property
    def attended(self) -> bool:
        return self.origin not in UNATTENDED

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def ended_at(self) -> datetime:
        """Now, if it has not ended."""
        if self.total_ms is None:
            return timezone.now()
        return self.created_at + timedelta(milliseconds=self.total_ms)


class Role(models.TextChoices):
    SYSTEM = "system", _("System")
    USER = "user", _("User")
    ASSISTANT = "assistant", _("Assistant")
    TOOL = "tool", _("Tool")


class Message(models.Model):
    """What was said to or by the model, so private values are placeholders here."""

    turn = models.ForeignKey(
        Turn, models.CASCADE, related_name="messages", db_index=False, verbose_name=_("turn")
    )
    position = models.PositiveSmallIntegerField(_("position"))
    role = models.CharField(_("role"), max_length=9, choices=Role)
    content = models.TextField(_("content"), blank=True)
    # An assistant's calls: id, name, arguments, vendor and execution_id each.
    calls = models.JSONField(_("calls"), default=list, blank=True)
    # The call that a tool message answers. A correction's `arguments` say what it replaces.
    tool_call_id = models.CharField(_("call id"), max_length=40, blank=True)
    tool_name = models.CharField(_("tool"), max_length=64, blank=True)
    arguments = models.JSONField(_("arguments"), null=True, blank=True)
    # A draft that failed the figure check, or our request to correct it.
    is_correction = models.BooleanField(_("correction"), default=False)
    model = models.CharField(_("model"), max_length=200, blank=True)
    vendor = models.JSONField(default=dict, blank=True)  # replayed only to that model
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        ordering = ["turn_id", "position"]
        constraints = [
            models.UniqueConstraint(fields=["turn", "position"], name="messages_are_ordered"),
            models.CheckConstraint(condition=Q(role__in=Role.values), name="message_role"),
            models.CheckConstraint(
                condition=~Q(role="tool", tool_call_id=""), name="tool_message_answers_a_call"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_role_display()} {self.position}"

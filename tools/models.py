from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any
from uuid import UUID, uuid5

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tools.common.fields import EncryptedTextField
from tools.common.keys import Keyring  # noqa: F401  (a model of this app)
from tools.traits import Approval, Effect, ToolProfile


class Status(models.TextChoices):
    AWAITING_APPROVAL = "awaiting_approval", _("Awaiting approval")
    QUEUED = "queued", _("Queued")
    RUNNING = "running", _("Running")
    # Begun, and waiting for its parts with no worker or lease. Outside admin it shows as running.
    DEFERRED = "deferred", _("Deferred")
    SUCCEEDED = "succeeded", _("Succeeded")
    FAILED = "failed", _("Failed")
    REJECTED = "rejected", _("Rejected")
    CANCELLED = "cancelled", _("Cancelled")
    UNKNOWN = "unknown", _("Outcome unknown")


OPEN = [Status.AWAITING_APPROVAL, Status.QUEUED, Status.RUNNING, Status.DEFERRED]


def person(related_name: str = "+") -> Any:
    """A link to a user that lets the record outlive them."""
    return models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name=related_name,
        verbose_name=_("user"),
    )


class Execution(models.Model):
    """One tool call, from the request to its outcome. It changes through `executor.transitions`."""

    execution_id = models.UUIDField(_("execution id"), primary_key=True, editable=False)
    user = person("executions")
    username = models.CharField(_("user"), max_length=150)
    trace_id = models.CharField(_("trace id"), max_length=32, db_index=True)
    # Both are opaque here. To `conversations` they are the turn and its session.
    scope = models.UUIDField(db_index=True)
    thread = models.UUIDField(db_index=True)
    position = models.PositiveIntegerField(default=0)
    batch = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="rows", verbose_name=_("batch")
    )
    profile_fields = models.JSONField(default=dict, blank=True)  # read them as `profile`
    as_of = models.DateTimeField(null=True, blank=True)

    tool = models.CharField(_("tool"), max_length=64)
    arguments = models.JSONField(_("arguments"), default=dict, blank=True)
    effect = models.CharField(_("effect"), max_length=10, choices=Effect, default=Effect.READ)
    in_worker = models.BooleanField(default=False)
    # The same for identical writes; empty for calls that may be repeated.
    fingerprint = models.CharField(max_length=64, blank=True)
    # The same write earlier in the turn. This one never runs, and shares that one's outcome.
    duplicate_of = models.ForeignKey(
        "self",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="duplicates",
        verbose_name=_("repeat of"),
    )
    # The same write, tried again after this one was not done. Reports give that one's outcome.
    retried_by = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")

    card = models.JSONField(_("card"), default=dict, blank=True)
    approval = models.CharField(
        _("approval"), max_length=6, choices=Approval, default=Approval.NONE
    )
    # The tool whose policy names the approvers: its own, or the one that it will call.
    governed_by = models.CharField(max_length=64, blank=True)
    approval_expires_at = models.DateTimeField(null=True, blank=True)
    decided_by = models.CharField(_("approved or rejected by"), max_length=150, blank=True)
    decided_at = models.DateTimeField(_("decided at"), null=True, blank=True)
    settled_by = models.CharField(_("settled by"), max_length=150, blank=True)
    settled_at = models.DateTimeField(_("settled at"), null=True, blank=True, db_index=True)

    status = models.CharField(_("status"), max_length=17, choices=Status)
    version = models.PositiveIntegerField(default=0)  # lets a socket drop news that comes late
    attempts = models.PositiveSmallIntegerField(_("attempts"), default=0)
    in_doubt = models.BooleanField(_("may have been sent"), default=False)
    cancel_requested = models.BooleanField(default=False)
    lease_token = models.UUIDField(null=True, blank=True)
    # While running, when the lease ends; while queued or deferred, when to prompt a worker again.
    lease_expires_at = models.DateTimeField(null=True, blank=True)
    # While it waits for a worker's slot; see `executor.line`. A later time postpones it.
    in_line_since = models.DateTimeField(null=True, blank=True)
    resends = models.PositiveSmallIntegerField(default=0)
    news_due = models.BooleanField(default=False)  # see `executor.aftermath`

    output = models.TextField(_("output"), blank=True, help_text=_("As the model read it."))
    error = models.JSONField(_("error"), null=True, blank=True)
    result_id = models.UUIDField(_("result id"), null=True, blank=True)
    references = models.JSONField(default=list, blank=True)
    attachment = models.JSONField(null=True, blank=True)
    drew_on = models.JSONField(default=list, blank=True)  # see `results.provenance`

    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    started_at = models.DateTimeField(_("started at"), null=True, blank=True)
    finished_at = models.DateTimeField(_("finished at"), null=True, blank=True, db_index=True)

    unsaved_subjects: Sequence["Subject"] = ()  # from its admission, to be stored with it

    class Meta:
        verbose_name = _("execution")
        verbose_name_plural = _("executions")
        permissions = [("unmask", _("Can see the real values behind all placeholders"))]
        indexes = [
            models.Index(fields=["user", "created_at"], name="executions_by_user"),
            models.Index(fields=["status", "created_at"], name="executions_by_status"),
            models.Index(fields=["fingerprint"], name="identical_writes"),
            models.Index(
                fields=["in_line_since"], condition=Q(in_line_since__isnull=False), name="in_line"
            ),
            models.Index(fields=["status"], condition=Q(news_due=True), name="news_to_pass_on"),
        ]
        constraints = [
            models.CheckConstraint(condition=Q(status__in=Status.values), name="execution_status"),
            models.CheckConstraint(
                condition=~Q(status=Status.RUNNING) | Q(lease_token__isnull=False),
                name="running_execution_is_leased",
            ),
            models.UniqueConstraint(
                fields=["fingerprint"],
                condition=Q(status=Status.RUNNING) & ~Q(fingerprint=""),
                name="identical_writes_never_overlap",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.tool} {self.execution_id}"

    def row_id(self, position: int) -> UUID:
        return uuid5(self.pk, str(position))

    @property
    def latest_attempt(self) -> "Execution":
        return self.retried_by or self

    @cached_property
    def profile(self) -> ToolProfile:
        return ToolProfile.from_json(self.profile_fields)

    @property
    def child_sessions(self) -> list[str]:
        """Of the turns that it has delegated to."""
        return [task["session"] for task in (self.attachment or {}).get("tasks", [])]

    @property
    def shown_status(self) -> Status:
        return Status.RUNNING if self.status == Status.DEFERRED else Status(self.status)

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def was_approved(self) -> bool:
        """By a person; or by the admin's policy, for a write that has gone through."""
        if self.decided_by:
            return self.status != Status.REJECTED
        return bool(self.fingerprint) and self.status == Status.SUCCEEDED

    @property
    def duration_ms(self) -> int | None:
        if self.started_at and self.finished_at:
            return round((self.finished_at - self.started_at).total_seconds() * 1000)
        return None


class Subject(models.Model):
    """One thing that a write is about, as a keyed hash. See `executor.subjects`."""

    execution = models.ForeignKey(Execution, models.CASCADE, related_name="subjects")
    call = models.UUIDField()  # that execution, or the row that it has or will have
    key = models.CharField(max_length=32)
    whole = models.BooleanField(default=False)  # it stands for the tool and all of the subject

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "call"], name="subject_noted_once")]


class ToolPolicy(models.Model):
    """An admin's decisions about one tool, whatever offers it."""

    class Access(models.TextChoices):
        READS = "reads", _("It only reads")
        WRITES = "writes", _("It changes something")

    name = models.CharField(_("tool"), max_length=64, unique=True)
    enabled = models.BooleanField(_("enabled"), default=True)
    groups = models.ManyToManyField(
        "auth.Group",
        blank=True,
        related_name="+",
        help_text=_("Who may use it, besides the groups granted its source, service or server."),
        verbose_name=_("groups"),
    )
    approval = models.CharField(
        _("approval"),
        max_length=6,
        choices=Approval,
        blank=True,
        help_text=_("By default, the person who asked approves whatever writes."),
    )
    approvers = models.ManyToManyField(
        "auth.Group",
        blank=True,
        related_name="+",
        help_text=_("Who can be the second person. By default, anyone else who may use the tool."),
        verbose_name=_("approvers"),
    )
    access = models.CharField(
        _("access"),
        max_length=6,
        choices=Access,
        blank=True,
        help_text=_("Corrects what was assumed of a service's operation or an MCP tool."),
    )

    empty_means_all = ("approvers",)

    class Meta:
        verbose_name = _("tool policy")
        verbose_name_plural = _("tool policies")

    def __str__(self) -> str:
        return self.name

    def widening(self, is_deleted: Callable[[models.Model], bool]) -> str:
        asks = self.approval not in ("", Approval.NONE) or self.approvers.exists()
        if asks or not self.enabled or self.access == self.Access.WRITES:
            return str(_("It limits its tool. If that is no longer wanted, edit it first."))
        return ""


class Placeholder(models.Model):
    """A private value, and the label that stands for it in one user's conversations."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    label = models.CharField(max_length=40)
    value = EncryptedTextField()
    origin = models.TextField(blank=True)  # decides who may see the value

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "label", "origin"], name="one_placeholder")
        ]


class KnownValue(models.Model):
    """A keyed hash by which a private value is found in other text. See `tools.masking.known`."""

    digest = models.BigIntegerField()
    # In words. From three on, a second row with no kind says how far to read after the first two.
    size = models.PositiveSmallIntegerField()
    holder = models.CharField(max_length=30)  # a column, or a user whose placeholder it is
    kind = models.CharField(max_length=10, blank=True)
    origin = models.CharField(max_length=100, blank=True)  # decides who may see the value
    split = models.PositiveSmallIntegerField()  # words in its first half, if two columns hold it

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["digest", "size", "holder"], name="known_once")
        ]


class Revision(models.Model):
    """See `tools.revision`."""

    subject = models.BigIntegerField(primary_key=True)
    token = models.UUIDField()

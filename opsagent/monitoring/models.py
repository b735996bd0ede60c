from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tools.common.fields import address_fields


class Change(models.Model):
    """One change to the configuration, wherever it was made."""

    class Action(models.TextChoices):
        ADDED = "added", _("Added")
        CHANGED = "changed", _("Changed")
        DELETED = "deleted", _("Deleted")

    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    actor = models.CharField(_("made by"), max_length=200)
    action = models.CharField(_("action"), max_length=7, choices=Action)
    kind = models.CharField(_("kind"), max_length=100)
    name = models.TextField(_("name"))
    values = models.JSONField(_("old and new values"))  # field → [old, new]

    class Meta:
        verbose_name = _("configuration change")
        verbose_name_plural = _("configuration changes")

    def __str__(self) -> str:
        return f"{self.get_action_display()}: {self.name}"

    @classmethod
    def with_addresses(cls) -> dict[int, list[str]]:
        """By entry, the addresses that a secret went to. Release 0.1.0 logged them whole."""
        return {
            pk: [*filter(None, values[field])]
            for model, field in address_fields()
            for pk, values in cls.objects.filter(
                kind=model._meta.label, values__has_key=field
            ).values_list("pk", "values")
        }


class Totals(models.Model):
    """One row: everything counted since the installation began. See `counting`."""

    counts = models.JSONField(default=dict)
    counted_at = models.DateTimeField(null=True)
    recent = models.JSONField(default=list)  # counted events that the next pass will meet again


class Hour(models.Model):
    """The same counts, for one hour."""

    start = models.DateTimeField(primary_key=True)
    counts = models.JSONField(default=dict)
    longest_queue = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = verbose_name_plural = _("dashboard")


class Incident(models.Model):
    class Kind(models.TextChoices):
        FAILURES = "failures", _("Tool calls are failing")
        ROUNDS = "rounds", _("Turns need more rounds")
        UNKNOWN = "unknown", _("An outcome is unknown")

    kind = models.CharField(_("kind"), max_length=8, choices=Kind)
    subject = models.CharField(max_length=36, blank=True)
    facts = models.JSONField(default=dict)
    created_at = models.DateTimeField(_("began"), default=timezone.now)
    last_seen_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(_("ended"), null=True, blank=True)

    class Meta:
        verbose_name = _("incident")
        verbose_name_plural = _("incidents")
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "subject"], condition=Q(ended_at=None), name="one_open_incident"
            )
        ]

    def __str__(self) -> str:
        return str(DESCRIPTIONS[self.kind] % self.facts)

    def get_absolute_url(self) -> str:
        return f"/admin/{EVIDENCE[self.kind]}"


DESCRIPTIONS = {
    "failures": _("%(failed)d of the last %(calls)d tool calls failed."),
    "rounds": _("Turns now take %(mean).1f rounds on average, up from %(usual).1f."),
    "unknown": _("Nobody knows whether %(tool)s, for %(user)s, took effect. Check and settle it."),
}
EVIDENCE = {
    "failures": "tools/execution/?status__exact=failed",
    "rounds": "conversations/turn/",
    "unknown": "tools/execution/?status__exact=unknown",
}


class Probe(models.Model):
    """Left by `doctor` for a worker to delete."""

    queue = models.CharField(max_length=50)

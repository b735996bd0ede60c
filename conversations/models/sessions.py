"""A chat, and the search of a user's chats."""

from collections.abc import Iterator
from itertools import islice
from typing import Self
from uuid import UUID, uuid4

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.models.shares import Shareable
from conversations.models.turns import Turn
from tools.common.users import User
from tools.masking import vault
from tools.models import person

REVEALED_TOGETHER = 500  # answers


class Sessions(models.QuerySet["Session"]):
    def mentioning(self, words: str, user: User) -> Self:
        """In what the user reads, which may be a name where an answer stores a placeholder."""
        said = Q(question__icontains=words) | Q(answer__icontains=words)
        turns = Turn.objects.filter(said, session=OuterRef("pk"))
        wanted = words.casefold()
        named = {chat for chat, answer in _revealed_answers(user) if wanted in answer.casefold()}
        return self.filter(Q(title__icontains=words) | Exists(turns) | Q(pk__in=named))


def _revealed_answers(user: User) -> Iterator[tuple[UUID, str]]:
    """All that hold a placeholder, each with its chat. The values are encrypted, so no query can
    look through them."""
    masked = Turn.objects.filter(user=user, answer__regex=vault.LABEL.pattern)
    rows = masked.values_list("session", "answer").iterator()
    while batch := list(islice(rows, REVEALED_TOGETHER)):
        chats, answers = zip(*batch, strict=True)
        shown = vault.reveal(list(answers), owner_id=user.pk, viewer=user)
        yield from zip(chats, shown, strict=True)


class Session(Shareable):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    user = person("chat_sessions")
    username = models.CharField(_("user"), max_length=150)
    title = models.CharField(max_length=100, blank=True)
    archived = models.BooleanField(_("archived"), default=False)
    unread = models.BooleanField(default=False)
    listed = models.BooleanField(default=True, db_default=True)  # not one that holds a board's run
    turn_count = models.PositiveIntegerField(default=0)
    assistant = models.ForeignKey("Assistant", models.SET_NULL, null=True, blank=True)
    assistant_name = models.CharField(  # it outlasts the assistant
        _("assistant"), max_length=60, blank=True, db_default=""
    )
    # An evaluation's or a delegated task's. Its id outlasts it, or the default would take over.
    endpoint = models.ForeignKey(
        "endpoints.Endpoint",
        models.DO_NOTHING,
        null=True,
        blank=True,
        related_name="+",
        db_constraint=False,
        db_index=False,
    )
    delegated_by = models.ForeignKey(
        "tools.Execution", models.CASCADE, null=True, blank=True, related_name="+"
    )
    has_files = models.BooleanField(default=False, db_default=False)  # spares other chats a query
    # Turns up to this number reach the model only through the summary and the ledger.
    summarised_through = models.PositiveIntegerField(default=0)
    summary = models.TextField(_("summary"), blank=True)
    ledger = models.JSONField(_("queries and actions"), default=list, blank=True)
    # Both are inputs, as in `tools.results.provenance`: the shared chat that this one goes on from,
    # and what the turns drew on that retention has removed.
    continues = models.JSONField(null=True, blank=True)
    once_drew_on = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(_("began"), default=timezone.now)
    last_active_at = models.DateTimeField(_("last active"), default=timezone.now)

    objects = Sessions.as_manager()

    class Meta:
        verbose_name = _("session")
        verbose_name_plural = _("sessions")
        indexes = [models.Index(fields=["user", "last_active_at"], name="sessions_by_user")]

    def __str__(self) -> str:
        return str(self.id)  # not the title, which may hold private values

    def get_absolute_url(self) -> str:
        return f"/chat/{self.id}/"

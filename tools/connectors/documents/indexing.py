"""Making a stored file searchable, under a lease. After a crash the work is simply done again."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from tools import revision
from tools.common import capped
from tools.common.errors import Problem
from tools.connectors.documents import index, library, reading, vectors
from tools.connectors.documents.embedding import EmbeddingFailed
from tools.connectors.documents.models import Passage, State, Version
from tools.executor.transitions import lease_end, renewal_seconds

READING_SECONDS = 300
HARMLESS_BYTES = 100_000  # of text, which is read without the cost of starting a process
MAX_ATTEMPTS = 3
PASSAGES_AT_ONCE = 500
SLICE_SECONDS = 10  # then the job goes to the back of the queue
EMBED_AGAIN_AFTER = timedelta(minutes=5)


def work_a_while() -> None:
    """One file at a time in all, so that a large upload leaves the pool to scheduled runs."""
    until, now = time.monotonic() + SLICE_SECONDS, timezone.now()
    if Version.objects.filter(lease_token__isnull=False, due_at__gt=now).exists():
        return
    if settings.EMBEDDING_MODEL:
        idle = Version.objects.filter(state=State.READY, due_at=None)
        idle.exclude(embedded_by=settings.EMBEDDING_MODEL).update(due_at=now)
    due = Version.objects.order_by("-state", "due_at")  # those that wait to be read come first
    while version := due.filter(due_at__lte=timezone.now()).first():
        if not work_on(version, until):
            return
        if time.monotonic() > until:
            library.INDEX.send()
            return


def work_on(version: Version, until: float = float("inf")) -> bool:
    """Read it and embed it, as far as it needs either. False if somebody else is doing so."""
    token, same = uuid4(), Version.objects.filter(pk=version.pk)
    free = same.exclude(lease_token__isnull=False, due_at__gt=timezone.now())
    if not free.update(lease_token=token, due_at=lease_end()):
        return False
    held = same.filter(lease_token=token)
    # A write fails, or finds nothing, if the version is deleted or superseded meanwhile.
    with _renewing(held), suppress(Version.DoesNotExist, IntegrityError):
        if (version := held.get()).state == State.WAITING:
            _index(version, held)
            index.merge_small()
        wait = _embed(version, held, until) if version.state == State.READY else None
        held.update(lease_token=None, due_at=None if wait is None else timezone.now() + wait)
    return True


@contextmanager
def _renewing(held: QuerySet[Version]) -> Iterator[None]:
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(renewal_seconds()):
            with suppress(DatabaseError):
                held.update(due_at=lease_end())
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _index(version: Version, held: QuerySet[Version]) -> None:
    held.update(attempts=F("attempts") + 1)
    version.passages.all().delete()  # those of an attempt that crashed
    try:
        passages, version.pages_without_text = _read(version)
    except Problem as problem:
        with transaction.atomic():
            if held.update(state=State.FAILED, problem=problem.code):
                version.parts.all().delete()
        return
    title = reading.title_of(version.file_name)
    postings = index.postings_of(f"{title} {each.heading} {each.text}" for each in passages)
    for first in range(0, len(passages), PASSAGES_AT_ONCE):  # SQLite has one writer
        Passage.objects.bulk_create(
            Passage(
                version=version, number=at, text=each.text, heading=each.heading, page=each.page
            )
            for at, each in enumerate(passages[first : first + PASSAGES_AT_ONCE], first)
        )
    version.state, version.passage_count = State.READY, len(passages)
    with transaction.atomic():
        earlier = library.lock(version.document_id).filter(state=State.READY)
        held.select_for_update().get()
        library.retire(earlier)
        version.save(update_fields=["state", "passage_count", "pages_without_text"])
        version.parts.all().delete()
        if groups := list(version.new_groups.all()):
            version.document.groups.add(*groups)
        index.add(version, postings)
        revision.bump()


def _read(version: Version) -> reading.Reading:
    if version.attempts >= MAX_ATTEMPTS:
        raise Problem("interrupted", "")
    name, data = version.file_name, b"".join(part.data for part in version.parts.order_by("pk"))
    if len(data) <= HARMLESS_BYTES and reading.suffix_of(name) in reading.TEXT + reading.MARKDOWN:
        return reading.read(name, data)
    try:
        return capped.call(reading.read, name, data, seconds=READING_SECONDS)
    except capped.OverLimit:
        raise Problem("too_heavy", "") from None
    except capped.Crashed:
        raise Problem("broken", "") from None


def _embed(version: Version, held: QuerySet[Version], until: float) -> timedelta | None:
    """How long to wait before going on, if anything is left."""
    if settings.EMBEDDING_MODEL in ("", version.embedded_by):
        return None
    held.update(embedded_by="", embedding_problem="")
    try:
        for _batch in vectors.fill(version):
            if time.monotonic() > until:
                return timedelta()
    except EmbeddingFailed as failure:
        held.update(embedding_problem=failure.detail)
        return EMBED_AGAIN_AFTER
    held.update(embedded_by=settings.EMBEDDING_MODEL)
    return None

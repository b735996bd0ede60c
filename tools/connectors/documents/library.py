"""Taking files in, for admin and the command alike, and saying what has become of them."""

import hashlib
from collections.abc import Collection
from functools import partial
from itertools import groupby
from typing import IO

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tools import revision
from tools.common.jobs import Job
from tools.common.keys import hashing_key
from tools.common.values import shorten, storable
from tools.connectors.documents import reading
from tools.connectors.documents.models import Document, FilePart, State, Version

INDEX = Job("tools.documents.tasks.index_documents", "housekeeping")

PART_BYTES = 400_000
PROBLEMS = {
    "no_text": _("It holds no text. If it is a scan, run it through OCR first."),
    "locked": _("It is locked with a password. Save a copy without one."),
    "broken": _("It is damaged, or is not what its name says."),
    "unsupported": _(
        "This kind of file is not read. Save it as PDF, .docx, Markdown, HTML or text."
    ),
    "too_large": _("It is larger than %(megabytes)d MB. Split it."),
    "too_long": _("It has more than %(passages)d passages. Split it."),
    "too_heavy": _("It takes too much memory or time to read. Split it, or save it afresh."),
    "interrupted": _("Indexing it was interrupted several times. Add it again."),
    "gone": _("Its file has left the folder. Put it back, or delete this document."),
}
LIMITS = {"megabytes": reading.MAX_FILE_MB, "passages": reading.MAX_PASSAGES}


def document_from(source: str) -> Document:
    source = storable(source)
    name = reading.title_of(source)
    return Document.objects.get_or_create(source=source, defaults={"name": name})[0]


@transaction.atomic
def add_file(
    document: Document, name: str, file: IO[bytes], groups: Collection[Group] | None = None
) -> Version:
    """The version that waits to be indexed or was refused; or the latest, if it is the same file.

    The file before it stays searchable until this one is, and for good if this one fails. So of
    `groups`, which replace the document's, those that are new are let in only with this file.
    """
    latest = lock(document.pk).order_by("pk").last()
    version = Version(
        document=document, file_name=storable(name)[-255:], problem=_refusal(name, file)
    )
    if not version.problem:
        keyed = partial(hashlib.blake2b, key=hashing_key("document file"))
        version.digest = hashlib.file_digest(file, keyed).hexdigest()  # type: ignore[call-overload]
    if latest and latest.state != State.FAILED and latest.digest == version.digest:
        version = latest
    else:
        document.versions.filter(state__in=[State.WAITING, State.FAILED]).delete()
        _store(version, file)
    if groups is not None:
        if document.versions.filter(state=State.READY).exclude(pk=version.pk).exists():
            version.new_groups.set(groups)
            groups = [group for group in document.groups.all() if group in groups]
        document.groups.set(groups)
    return version


@transaction.atomic
def withdraw(document: Document) -> None:
    """Its text leaves search. Its name and groups wait for the file to come back."""
    versions = lock(document.pk)
    versions.filter(state__in=[State.WAITING, State.FAILED]).delete()
    retire(versions.filter(state=State.READY))
    document.versions.create(state=State.FAILED, problem="gone")
    revision.bump()


def retire(versions: QuerySet[Version]) -> None:
    for version in versions:
        version.passages.all().delete()
        version.vectors.all().delete()
    versions.update(state=State.REPLACED, due_at=None, lease_token=None)


def lock(document_id: int) -> QuerySet[Version]:
    """A document's versions, which nobody else changes until this transaction ends."""
    list(Document.objects.select_for_update().filter(pk=document_id))
    versions = Version.objects.filter(document=document_id)
    list(versions.select_for_update().values_list("pk"))  # so that no passage is added to them
    return versions


def _refusal(name: str, file: IO[bytes]) -> str:
    size = file.seek(0, 2)
    file.seek(0)
    if reading.suffix_of(name) not in reading.SUFFIXES:
        return "unsupported"
    return "too_large" if size > reading.MAX_FILE_MB * 2**20 else "" if size else "no_text"


def _store(version: Version, file: IO[bytes]) -> None:
    if version.problem:
        version.state = State.FAILED
    else:
        version.due_at = timezone.now()
    version.save()
    file.seek(0)
    while not version.problem and (data := file.read(PART_BYTES)):
        FilePart.objects.create(version=version, data=data)


def report(versions: list[Version]) -> str:
    """What there is to know of a document, besides the state of its latest file."""
    latest = max(versions, key=lambda version: version.pk, default=Version())
    ready = next((version for version in versions if version.state == State.READY), None)
    said: list[object] = [PROBLEMS[latest.problem] % LIMITS] if latest.problem else []
    if ready and ready != latest:
        said.append(_("The earlier file is still searched."))
    elif ready:
        said.append(_("Passages: %d.") % ready.passage_count)
    if ready and ready.pages_without_text:
        pages = shorten(_as_ranges(ready.pages_without_text), 200)
        said.append(_("These pages hold no text, and may be scans: %s.") % pages)
    if ready and settings.EMBEDDING_MODEL not in ("", ready.embedded_by):
        said += [_("So far it is found by its words alone."), ready.embedding_problem]
    return " ".join(map(str, said)).strip()


def _as_ranges(numbers: list[int]) -> str:
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    spans = ([number for _at, number in run] for _gap, run in runs)
    return ", ".join(f"{span[0]}–{span[-1]}" if span[1:] else str(span[0]) for span in spans)

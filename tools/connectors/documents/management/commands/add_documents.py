import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.contrib.auth.models import Group
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import transaction

from tools.common.values import storable
from tools.connectors.documents import indexing, library
from tools.connectors.documents.models import Document, State

POLL_SECONDS = 0.2
LITTER = (".", "~$", "Thumbs.db", "desktop.ini", "__MACOSX")


class Command(BaseCommand):
    help = "Add or update documents: PDF, Word, Markdown, HTML and text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="files or folders")
        parser.add_argument(
            "--group",
            action="append",
            help="who may read them, in place of any earlier groups; created if missing",
        )
        parser.add_argument(
            "--unmask", action="store_true", help="their readers see the private values in them"
        )

    def handle(
        self, *args: Any, paths: list[str], group: Any, unmask: bool, **options: Any
    ) -> None:
        files = list(dict.fromkeys(file for path in paths for file in _files_at(Path(path))))
        names = [group] if isinstance(group, str) else group  # from call_command
        groups = [Group.objects.get_or_create(name=name)[0] for name in names] if names else None
        failed = sum(not self.add(file, groups, unmask) for file in files)
        for folder in filter(Path.is_dir, map(Path, paths)):
            self.withdraw_missing(folder.resolve())
        if failed:
            raise CommandError(f"{failed} of {len(files)} files were not indexed.")

    def withdraw_missing(self, folder: Path) -> None:
        """Or last year's policy, whose file was renamed or removed, would still be quoted."""
        within = Document.objects.filter(source__startswith=storable(f"{folder}/"))
        present = {storable(str(file)) for file in folder.rglob("*")}
        for document in within.filter(versions__state=State.READY):
            # SQLite's `startswith` ignores case.
            if Path(document.source).is_relative_to(folder) and document.source not in present:
                library.withdraw(document)
                self.stdout.write(f"{document.source}: it is gone, and is no longer searched.")

    def add(self, path: Path, groups: list[Group] | None, unmask: bool) -> bool:
        try:
            with path.open("rb") as file, transaction.atomic():
                document = library.document_from(str(path))
                version = library.add_file(document, path.name, file, groups)
                if unmask:
                    document.unmask = True
                    document.save(update_fields=["unmask"])
        except OSError as error:
            self.stderr.write(f"{path}: {error.strerror}.")
            return False
        stored = document.versions.filter(pk=version.pk)
        while not indexing.work_on(version) and stored.filter(state=State.WAITING).exists():
            time.sleep(POLL_SECONDS)  # a worker has it
        is_ready = stored.filter(state=State.READY).exists()
        readers = ", ".join(map(str, document.groups.all())) or "nobody yet (add --group)"
        said = f"{path}: {library.report([*document.versions.all()])}"
        if is_ready:
            self.stdout.write(f"{said} For {readers}.")
        else:
            self.stderr.write(said)
        return is_ready


def _files_at(path: Path) -> Iterator[Path]:
    """Each under the name by which it is known again, however its folder was spelt."""
    if path.is_file():
        yield path.parent.resolve() / path.name
        return
    if not path.is_dir():
        raise CommandError(f"There is no file or folder {path}.")
    folder = path.resolve()
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not any(p.startswith(LITTER) for p in file.relative_to(folder).parts)
    ]
    if not files:
        raise CommandError(f"There are no files in {path}.")
    yield from files

from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from tools.common.errors import Problem
from tools.connectors.remote.commands import AddRemoteCommand
from tools.connectors.services import actions
from tools.connectors.services.documents import MAX_DOCUMENT_BYTES
from tools.connectors.services.models import Service


class Command(AddRemoteCommand):
    help = "Add or update a service: each operation in its OpenAPI document becomes a tool."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("spec", help="the document's file or URL, in JSON or YAML")
        parser.add_argument(
            "--base-url", required=True, help="a bare host gets the document's base path"
        )
        parser.add_argument(
            "--idempotent", action="store_true", help="the service honours Idempotency-Key"
        )

    def handle(self, *args: Any, spec: str, base_url: str, **options: Any) -> None:
        service = self.prepare(Service, options, url=base_url, idempotent=options["idempotent"])
        try:
            if "://" in spec:
                content = actions.download(service, spec)
            else:
                with Path(spec).open("rb") as file:
                    content = file.read(MAX_DOCUMENT_BYTES + 1)
            actions.import_document(service, content)
        except (Problem, OSError) as error:
            raise CommandError(str(error)) from None
        self.store(service, options["group"])
        self.report(service)

from typing import Any

from django.contrib.auth.models import Group
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import transaction

from tools.models import ToolPolicy
from tools.toolbox import known_tools
from tools.traits import Approval


class Command(BaseCommand):
    help = "Decide who may use a tool, and who must approve it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--approval", choices=Approval.values)
        parser.add_argument("--group", action="append", default=[], help="grant it to this group")
        parser.add_argument(
            "--access", choices=ToolPolicy.Access.values, help="correct what was assumed of it"
        )

    @transaction.atomic
    def handle(self, *args: Any, name: str, **options: Any) -> None:
        if name not in known_tools():
            raise CommandError(f"There is no tool named {name}.")
        given = {field: options[field] for field in ("approval", "access") if options[field]}
        policy, _ = ToolPolicy.objects.update_or_create(name=name, defaults=given)
        policy.groups.add(*(Group.objects.get_or_create(name=g)[0] for g in options["group"]))
        self.stdout.write(f"Updated {name}.")

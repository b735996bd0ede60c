"""What `add_service` and `add_mcp` have in common."""

import sys
from argparse import BooleanOptionalAction
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import transaction

from tools.connectors.remote.models import Remote

R = TypeVar("R", bound=Remote)


class AddRemoteCommand(BaseCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--group", action="append", default=[], help="created if missing")
        parser.add_argument(
            "--internal", action="store_true", help="it may receive the values behind placeholders"
        )
        parser.add_argument(
            "--personal",
            action=BooleanOptionalAction,
            help="whether its reply may depend on who asks, as is assumed at first; "
            "only with --no-personal do its replies show in a shared chat",
        )
        parser.add_argument(
            "--credentials",
            help='a token, "Header: value" or "?name=value"; "-" reads them from standard input',
        )
        parser.add_argument("--deadline", type=int, help="seconds for each attempt; 30 at first")
        parser.add_argument(
            "--success",
            dest="success_rule",
            metavar="RULE",
            help='how a reply says that it succeeded, such as "code=0,200"; other values fail',
        )
        parser.add_argument(
            "--failure",
            dest="failure_rule",
            metavar="RULE",
            help='the only replies that mean nothing was changed, such as "code=1001,1002"',
        )

    def prepare(self, model: type[R], options: dict[str, Any], **fields: Any) -> R:
        """The row of that name, or a new one, with the options applied and checked."""
        remote = model.objects.filter(name=options["name"]).first() or model(name=options["name"])
        if options["credentials"] == "-":
            options["credentials"] = sys.stdin.read()
        kept_for = urlsplit(remote.url).hostname if remote.credentials else None
        shared = ("internal", "personal", "credentials", "deadline", "success_rule", "failure_rule")
        given = {name: options[name] for name in shared} | fields
        for field, value in given.items():
            if value is not None:
                setattr(remote, field, value)
        try:
            remote.full_clean()
        except ValidationError as error:
            problems = (f"{field}: {' '.join(said)}" for field, said in error.message_dict.items())
            raise CommandError(" ".join(problems)) from None
        has_moved = kept_for and urlsplit(remote.url).hostname != kept_for
        if has_moved and options["credentials"] is None:
            raise CommandError(
                f"The stored credentials are for {kept_for}. "
                "Give --credentials for the new host, or --credentials '' for none."
            )
        return remote

    @transaction.atomic
    def store(self, remote: Remote, groups: list[str] | str) -> None:
        groups = [groups] if isinstance(groups, str) else groups  # from call_command
        remote.save()
        remote.groups.add(*(Group.objects.get_or_create(name=name)[0] for name in groups))

    def report(self, remote: Remote) -> None:
        for entry in remote.catalogue:
            self.stdout.write(f"  {entry['name']}: {entry['summary']}")
        for key, reason in remote.set_aside.items():
            self.stderr.write(f"Set aside {key}: {reason}")
        self.stdout.write(f"{remote.name} has {len(remote.catalogue)} tools at {remote.url}")
        if remote.personal:
            self.stdout.write(
                "Its replies stay out of shared chats. If it answers everyone alike, "
                "add it with --no-personal."
            )
        if not remote.groups.exists():
            self.stderr.write("Nobody may use them yet. Add --group, or grant some with set_tool.")

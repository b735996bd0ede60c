import sys
from argparse import BooleanOptionalAction
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from opsagent.safekeeping.backup import row_count
from opsagent.safekeeping.restore import restore
from opsagent.safekeeping.successor import CONFIGURATION, Comparison

UNCOMPARED = (
    "The database that the backup was made from does not answer. Before you start the processes, "
    "withdraw again the tokens, rights and schedules that were withdrawn since."
)
RECORDED = (
    "The database that the backup was made from does not answer, so rights were compared with "
    "their record of {:%Y-%m-%d %H:%M %Z}. Withdraw again what was withdrawn after that."
)
RECONFIGURED = "The configuration was changed after the backup. Make those changes again."
QUESTION = (
    "Rights that were withdrawn after the backup may work again, and nothing here tells which.\n"
    "Hold the accounts and schedules until an admin gives them back? [Y/n] "
)
WAY_ON = """\
  opsagent give_back --account NAME   lets an admin in, to go through "Holds after a restore"
  opsagent give_back --all            gives back all that is not known to have changed"""


class Command(BaseCommand):
    help = "Load a backup into an empty installation, with the processes stopped."
    requires_system_checks = []  # a company's check might query, and meet the gate

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file")
        parser.add_argument(
            "--hold",
            action=BooleanOptionalAction,
            help="keep back every right that may have been withdrawn after the backup; "
            "without either, when that is in doubt, a terminal is asked, and a script holds them",
        )

    def handle(self, *args: Any, file: str, hold: bool | None, **options: Any) -> None:
        wants_hold = partial(self.wants_hold, hold)
        try:
            manifest, ended, held, since = restore(Path(file).expanduser(), wants_hold)
        except OSError as error:
            raise CommandError(f"{error.filename or file}: {error.strerror}.") from None
        made_at = timezone.localtime(datetime.fromisoformat(manifest["made_at"]))
        self.stdout.write(
            f"Restored {row_count(manifest):,} rows, as of {made_at:%Y-%m-%d %H:%M %Z}. "
            "Nothing that was open then goes on by itself:\n"
            f"  {ended.writes:,} writes are unknown, for their owners to check and settle\n"
            f"  {ended.turns:,} answers were interrupted, and can be retried\n"
            f"  {ended.runs:,} scheduled runs were missed or interrupted\n"
            "There is no record of later writes. Everyone has to sign in again."
        )
        if since.now is None:
            self.stdout.write(UNCOMPARED)
        if since.recorded_at:
            self.stdout.write(RECORDED.format(timezone.localtime(since.recorded_at)))
        if since.changed(*CONFIGURATION):
            self.stdout.write(RECONFIGURED)
        if held:
            counts = ", ".join(f"{kind}s: {count:,}" for kind, count in held.items())
            self.stdout.write(f"These are held, and do not work for now: {counts}.\n{WAY_ON}")

    def wants_hold(self, told: bool | None, since: Comparison) -> bool:
        if told is not None or not since.may_miss_withdrawals:
            return bool(told)
        if not sys.stdin.isatty():
            return True
        self.stderr.write(QUESTION, str, ending="")
        self.stderr.flush()
        return sys.stdin.readline().strip().lower() not in ("n", "no")

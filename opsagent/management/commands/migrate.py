from itertools import groupby
from typing import Any

from django.core.management.commands import migrate

from opsagent import migrated
from opsagent.doctor import masking
from tools.common.errors import Problem
from tools.connectors.sql import discovery, learning
from tools.connectors.sql.models import Source
from tools.masking import vault
from tools.models import KnownValue, Placeholder


class Command(migrate.Command):
    """A release that changes the rules of masking marks every source as unread."""

    help = "Create or upgrade the database."

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        if not migrated.is_up_to_date():
            return
        if not KnownValue.objects.exists():
            _learn_placeholders()
        for source in Source.objects.filter(enabled=True, refreshed_at=None):
            for line in _judge_again(source):
                self.stdout.write(line)


def _learn_placeholders() -> None:
    rows = Placeholder.objects.order_by("user").values_list("user", "label", "value").iterator()
    for user_id, theirs in groupby(rows, lambda row: row[0]):
        vault.learn(user_id, {label: value for _, label, value in theirs})


def _judge_again(source: Source) -> list[str]:
    before = masking.proposed(source)
    try:
        found = discovery.refresh(source)
        learning.learn(source)
    except Problem as problem:
        return [f"{source.name}: {problem.detail} It cannot be queried until it has been read."]
    lines = []
    if new := masking.proposed(source) - before:
        lines += [f"Now masked: {masking.listed(new)}.", *masking.affected(source, new)]
    clear = {(t.name, c.name) for t, columns in found.tables for c in columns if not c.private}
    if needless := before & clear:
        lines.append(f"Still masked, though they seem harmless: {masking.listed(needless)}.")
    return [f"{source.name}:", *(f"  {line}" for line in [*lines, masking.REVIEW])] if lines else []

"""The first release logged addresses whole. Once one has changed, nothing else would mask it."""

import re

from django.db import migrations

ADDRESSES = {"services.Service": "url", "mcp.McpServer": "url", "endpoints.Endpoint": "base_url"}
UNUSUAL_STEP = re.compile(r"(?<=/)(?!(?:api|mcp|openai|rest|v\d\d?(?:beta)?)(?:/|$))[^/]+", re.I)


def hidden(address):
    if not address:
        return address
    scheme, separator, rest = address.partition("://")
    return scheme + separator + UNUSUAL_STEP.sub("[SECRET]", rest)


def hide_paths(apps, schema_editor):
    changes = apps.get_model("monitoring", "Change").objects
    for change in changes.filter(kind__in=ADDRESSES):
        if (field := ADDRESSES[change.kind]) in change.values:
            shown = [hidden(address) for address in change.values[field]]
            changes.filter(pk=change.pk).update(values=change.values | {field: shown})


class Migration(migrations.Migration):
    dependencies = [("monitoring", "0001_initial")]

    operations = [migrations.RunPython(hide_paths, migrations.RunPython.noop)]

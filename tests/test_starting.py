"""What a start loads. These processes are not forked, so they begin with nothing imported."""

import os
import subprocess
import sys

from django.core.management import get_commands, load_command_class

from opsagent import usage
from tests.support.site import ROOT

SLOW_TO_LOAD = "apprise duckdb faker huggingface_hub matplotlib mcp numpy sqlglot wordfreq"


def python(*arguments, **environment):
    command, environment = [sys.executable, *arguments], os.environ | environment
    return subprocess.check_output(command, cwd=ROOT, env=environment, text=True)


def test_a_web_process_starts_without_the_libraries_that_few_requests_need():
    loaded = python(
        "-c",
        "import sys, opsagent.asgi, opsagent.urls, tools.delivery.channel; print(*sys.modules)",
    )

    assert set(loaded.split()) & {"opsagent.urls", *SLOW_TO_LOAD.split()} == {"opsagent.urls"}


def test_a_capped_process_starts_without_django():
    work = "tools.connectors.sql.duck, tools.connectors.documents.reading"

    loaded = python("-c", f"import sys, {work}; print(*sys.modules)")

    assert set(loaded.split()) & {"tools", "django", "pydantic"} == {"tools"}


def test_help_needs_no_settings_and_describes_every_command(tmp_path):
    home = tmp_path / "unmade"
    broken = {"DJANGO_SETTINGS_MODULE": "opsagent.settings", "DATABASE_URL": "nonsense"}

    printed = python("-m", "opsagent", "--help", OPSAGENT_HOME=str(home), **broken)

    ours = {n: app for n, app in get_commands().items() if app.split(".")[0] in usage.PACKAGES}
    listed = dict(line.split(None, 1) for line in printed.splitlines() if line.startswith("  "))
    assert listed == {name: load_command_class(app, name).help for name, app in ours.items()}
    assert not home.exists()

"""The compiled catalogue is committed, since those who install opsagent may lack gettext."""

import gettext
import shutil
import subprocess

import pytest
from django.conf import settings

from tests.support import servers

FOLDER = settings.LOCALE_PATHS[0] / "zh_Hans" / "LC_MESSAGES"


def msgfmt_path():
    if path := shutil.which("msgfmt"):
        return path
    raise servers.Unavailable("GNU gettext is not on PATH")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """The .po file compiled afresh, and what msgfmt said about it."""
    path = tmp_path_factory.mktemp("locale") / "django.mo"
    command = [servers.needed(msgfmt_path), "--check-format", "--statistics", "-o", path]
    done = subprocess.run([*command, FOLDER / "django.po"], env={}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return path, done.stderr


def messages(path):
    with path.open("rb") as file:
        return gettext.GNUTranslations(file)._catalog


def test_the_committed_catalogue_matches_its_source(compiled):
    assert messages(FOLDER / "django.mo") == messages(compiled[0]), "run compilemessages"


def test_every_message_in_the_catalogue_is_translated(compiled):
    assert "untranslated" not in compiled[1]
    assert "fuzzy" not in compiled[1]

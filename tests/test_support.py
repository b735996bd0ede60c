"""What the other tests take for granted."""

import asyncio

import pytest
from django.contrib.auth.models import Group
from django.core.exceptions import SynchronousOnlyOperation

from tests.support import database
from tests.support.site import Site


def test_beside_an_open_browser_a_query_fails_on_an_event_loop_and_only_there(page):
    async def count():
        return Group.objects.count()

    with page.expect_console_message():
        page.evaluate("console.log('Hello')")

    assert Group.objects.count() == 0
    with pytest.raises(SynchronousOnlyOperation):
        asyncio.run(count())
    assert page.evaluate("1 + 1") == 2


def test_a_query_or_a_process_has_the_tables_emptied_afterwards(tmp_path):
    for use in (Group.objects.count, lambda: Site(tmp_path).python("-c", "pass")):
        assert not database.touched.is_set()
        use()
        assert database.touched.is_set()
        database.empty()


def test_a_forked_process_has_none_of_our_code_or_settings_yet(tmp_path):
    code = """import os, sys, django.conf
print(django.conf.settings.configured, "opsagent" in sys.modules, os.environ["COLOUR"])
sys.exit("Failed.")"""

    done = Site(tmp_path, COLOUR="red").python("-c", code)

    assert (done.returncode, done.stdout, done.stderr) == (1, "False False red\n", "Failed.\n")

"""Python processes forked from a parent that has already imported the libraries.

That is most of a start. The settings and all of our own code still load in each process, and the
children that it starts itself, as in embedded mode and the demo, load everything.
"""

import atexit
import gc
import json
import os
import re
import runpy
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from importlib import import_module
from uuid import uuid4
from zoneinfo import ZoneInfo, available_timezones

# None of these may read the settings, start a thread or keep a file open when it is imported.
LIBRARIES = """
    aiohttp apprise autobahn.websocket.protocol celery.app.base celery.apps.worker celery.beat
    celery.bin.celery channels_redis.pubsub cryptography.fernet django.contrib.admin
    django.core.management django.db.backends.postgresql.base django.db.migrations django.test
    django_stubs_ext dotenv environ faker filelock httpcore2 httpx2 jsonschema
    kombu.transport.redis markdown_it mcp phonenumbers psycopg_pool pymysql rest_framework.compat
    sqlglot.optimizer structlog twisted.internet.endpoints twisted.web.http uvloop wordfreq
    xlsxwriter yaml
"""
STANDARD = {"__main__", *sys.stdlib_module_names}

_one_at_a_time = threading.Lock()


class Process:
    """As much of `Popen` as the tests use, for `python -m …` or `python -c …` in a new session."""

    def __init__(self, arguments, *, env, cwd, stdout, stderr):
        self.returncode = None
        self.pid = _ask([arguments, env, str(cwd), stdout.name, stderr.name])

    def poll(self):
        if self.returncode is None:
            self.returncode = _ask(self.pid)
        return self.returncode

    def wait(self, timeout=float("inf")):
        deadline = time.perf_counter() + timeout
        while self.poll() is None:
            if time.perf_counter() > deadline:
                raise subprocess.TimeoutExpired(self.pid, timeout)
            time.sleep(0.03)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@cache
def _parent():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    parent = subprocess.Popen([sys.executable, "-I", __file__], start_new_session=True, **pipes)
    atexit.register(parent.communicate)
    patterns = [key[1:] for key in list(re._cache) if key[0] is str]
    print(json.dumps(patterns), file=parent.stdin)
    return parent


def _ask(question):
    """Tagged, as a test's timeout may leave an earlier answer unread."""
    with _one_at_a_time:
        parent, tag = _parent(), uuid4().hex
        print(json.dumps([tag, question]), file=parent.stdin, flush=True)
        return next(answer for to, answer in map(json.loads, parent.stdout) if to == tag)


def keep_every_pattern():
    """Compiling our regular expressions is a quarter of a start, so the parent is told of them."""
    re._MAXCACHE = 10_000


def _serve():
    """Answers a command with its process id, and a process id with its exit code."""
    gc.disable()
    keep_every_pattern()
    libraries = []
    atexit.register(_abandon, libraries)  # first, so that it runs last
    for name in LIBRARIES.split():
        import_module(name)
    sys.modules["apprise"].Apprise.instantiate("json://127.0.0.1")  # loads all its plugins
    for language in ("en", "zh"):
        sys.modules["wordfreq"].get_frequency_dict(language, "small")
    libraries += [name for name in sys.modules if name.split(".")[0] not in STANDARD]
    for pattern, flags in json.loads(sys.stdin.readline()):
        re.compile(pattern, flags)
    _zones = list(map(ZoneInfo, available_timezones()))  # cached while something holds them
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    codes = {}
    for tag, question in map(json.loads, sys.stdin):
        if isinstance(question, int):
            if codes[question] is None and (ended := os.waitpid(question, os.WNOHANG))[0]:
                codes[question] = os.waitstatus_to_exitcode(ended[1])
            answer = codes[question]
        elif answer := os.fork():
            codes[answer] = None
        else:
            _become(*question)
            return
        print(json.dumps([tag, answer]), flush=True)
    for child, code in codes.items():  # the tests have ended, perhaps by a kill
        if code is None:
            with suppress(ProcessLookupError):
                os.killpg(child, signal.SIGKILL)


def _abandon(names):
    """Or Python would take these modules apart as it ends, and so copy every shared page."""
    kept = [sys.modules.pop(name, None) for name in names]
    kept.append(kept)  # only a collection frees a cycle
    gc.freeze()


def _become(arguments, environment, folder, stdout, stderr):
    os.setsid()
    for number, path in enumerate([os.devnull, stdout, stderr]):
        with open(path, "a" if number else "r") as file:
            os.dup2(file.fileno(), number)
    sys.stdout.reconfigure(write_through=True)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = [folder, *environment["PYTHONPATH"].split(os.pathsep)]
    option, *sys.argv = arguments
    if option == "-m":
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        exec(sys.argv[0], {"__name__": "__main__"})


if __name__ == "__main__":
    _serve()

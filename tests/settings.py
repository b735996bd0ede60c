"""The product's own settings, on throwaway servers. Processes that tests start inherit them."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from tests.support import forking, servers
from tests.support.model import LIGHT_MODEL, ModelServer

MODEL_SERVER = ModelServer()
forking.keep_every_pattern()

_home = tempfile.mkdtemp(prefix="opsagent-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
Path(_home, "secret.key").write_text("the-secret-key-of-every-test-and-its-processes")
# A parallel run's controller migrates its database, and each worker takes a copy.
TEMPLATE_DATABASE = os.environ.get("TEST_TEMPLATE_DATABASE")
try:
    _database = servers.postgres().new_database(TEMPLATE_DATABASE or "template1")
    _servers = {"DATABASE_URL": _database, "REDIS_URL": servers.redis().url}
except servers.Unavailable:
    if os.environ.get("CI") == "true":
        raise
    _servers = {"DATABASE_URL": "", "REDIS_URL": ""}  # embedded mode can still run most tests

for _name in [name for name in os.environ if name.startswith(("OPSAGENT_", "OPENAI_"))]:
    del os.environ[_name]
os.environ.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)  # a query on an event loop must fail
os.environ.update(
    _servers,
    OPENAI_BASE_URL=MODEL_SERVER.url,
    OPENAI_API_KEY="test-model-key-0123456789",
    OPSAGENT_MODEL="scripted",
    OPSAGENT_LIGHT_MODEL=LIGHT_MODEL,
    OPSAGENT_MODEL_BACKOFF_SECONDS="0.01",
    OPSAGENT_HOME=_home,
    OPSAGENT_APPS="tests.company",
    OPSAGENT_HOSTS="testserver",
    OPSAGENT_TURNS_PER_MINUTE="0",
    OPSAGENT_TOOL_CALLS_PER_MINUTE="0",
    TAVILY_API_KEY="",
    SEARXNG_URL="",
)

_here = os.getcwd()
os.chdir(_home)  # away from a developer's .env
from opsagent.settings import *  # noqa: E402, F403

os.chdir(_here)

WHITENOISE_AUTOREFRESH = True  # or each new test client would first list every static file

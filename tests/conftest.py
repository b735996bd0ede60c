import gc
import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from django.conf import settings as django_settings
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.db import connection, transaction
from filelock import FileLock
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from pytest_django.plugin import blocking_manager_key

from opsagent.accounts.models import User
from opsagent.celery import app as celery
from opsagent.pooling import use_pool
from tests.company import agent_tools as company_tools
from tests.sql.servers import mariadb
from tests.support import database, forking, servers, workers
from tests.support.browser import chromium, chromium_path
from tests.support.chat import Chat
from tests.support.receiver import Receiver
from tests.support.site import Site
from tools import registry, revision
from tools.models import ToolPolicy

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


def migrate():
    call_command("migrate", verbosity=0)
    database.empty()
    connection.close()


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """A parallel run's controller prepares what its workers share."""
    if session.config.pluginmanager.has_plugin("dsession"):
        with suppress(servers.Unavailable):
            mariadb()
        if connection.vendor == "postgresql":
            with session.config.stash[blocking_manager_key].unblock():
                migrate()
            os.environ["TEST_TEMPLATE_DATABASE"] = connection.settings_dict["NAME"]


def pytest_xdist_make_scheduler(config, log):
    return workers.OneKeptBusy(config, log) if config.option.dist == "loadfile" else None


def pytest_collection_modifyitems(items):
    workers.put_long_files_first(items)
    gc.freeze()  # or each full collection would walk every imported library
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def migrated(django_db_blocker):
    """Tests commit for real, as threads and other processes must see their rows."""
    with django_db_blocker.unblock():
        if not django_settings.TEMPLATE_DATABASE:
            migrate()
        use_pool()  # this process stands in for a web process
        yield


@pytest.fixture(scope="session", autouse=True)
def forked_processes():
    def spawn(arguments, **options):
        database.touched.set()
        return forking.Process(arguments, **options)

    Site.spawn = staticmethod(spawn)


@pytest.fixture(autouse=True)
def clean_slate(request):
    yield
    if database.touched.is_set() or "bare_site" in request.fixturenames:
        database.empty()


@pytest.fixture(autouse=True)
def model():
    server = django_settings.MODEL_SERVER
    server.reset()
    yield server
    assert not server.objections


@pytest.fixture
def ops():
    """A group that may use the tools of tests/company."""
    group = Group.objects.create(name="ops")
    names = sorted(registry.declared.keys() & vars(company_tools).keys())
    policies = ToolPolicy.objects.bulk_create(ToolPolicy(name=name) for name in names)
    link = ToolPolicy.groups.through
    link.objects.bulk_create(link(toolpolicy=policy, group=group) for policy in policies)
    revision.bump()
    return group


@pytest.fixture
def make_user(ops):
    @transaction.atomic  # so that nobody caches their rights before they have their group
    def make(name, *, groups=None, **fields):
        user = User.objects.create(username=name, **{"timezone": "Asia/Shanghai"} | fields)
        if groups is None:  # as nearly every test does this, without the signals' six queries
            User.groups.through.objects.create(user=user, group=ops)
        else:
            user.groups.set(groups)
        return user

    return make


@pytest.fixture
def user(make_user):
    return make_user("mei")


@pytest.fixture
def chat(user):
    return Chat(user)


@pytest.fixture
def login(client):
    """Django's test client, signed in as the given user."""

    def sign_in(user):
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    return servers.needed(servers.postgres)


@pytest.fixture(scope="module")
def bare_site(tmp_path_factory, postgres):
    """Production mode on the test database, with no process started yet."""
    servers.needed(servers.redis)
    celery.control.purge()  # what earlier tests sent to workers that were not there
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture(scope="module")
def site(bare_site):
    """A web process and a worker. They take up any queued turn, so do not mix this with `chat`."""
    bare_site.worker()
    bare_site.serve()
    return bare_site


def embedded(folder):
    return Site(folder, OPSAGENT_HOME=str(folder / "home"), DATABASE_URL="", REDIS_URL="")


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    folder = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base  # one for all workers
    with FileLock(folder / "home.lock"):
        if not (folder / "home").exists():
            site = embedded(tmp_path_factory.mktemp("migrated"))
            site.manage("migrate")
            (site.folder / "home").rename(folder / "home")
    return folder / "home"


@pytest.fixture
def embedded_site(tmp_path, migrated_home):
    """A fresh installation with its own SQLite file, migrated but not started."""
    shutil.copytree(migrated_home, tmp_path / "home")
    with embedded(tmp_path) as site:
        yield site


@pytest.fixture(scope="session")
def browser():
    servers.needed(chromium_path)
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A tab that fails the test on any script error or breach of the security policy."""
    with browser.new_context(locale="en-US") as context:
        tab, faults = context.new_page(), []
        context.on("weberror", lambda fault: faults.append(fault.error))
        tab.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
        yield tab
    assert not faults


@pytest.fixture(scope="session")
def public_data():
    def find():
        if not (folder := Path(__file__).parents[2] / "shared" / "data").is_dir():
            raise servers.Unavailable("the public test data is not in ../shared/data")
        return folder

    return servers.needed(find)

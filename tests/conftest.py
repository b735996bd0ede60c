import shutil
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings as django_settings
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from opsagent.accounts.models import User
from opsagent.celery import app as celery
from opsagent.pooling import use_pool
from tests.company import agent_tools as company_tools
from tests.support import servers
from tests.support.browser import chromium, chromium_path
from tests.support.chat import Chat
from tests.support.receiver import Receiver
from tests.support.site import Site
from tools import registry
from tools.models import ToolPolicy

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")

KEPT_BETWEEN_TESTS = ("contenttypes", "django_celery_beat")


@pytest.fixture(scope="session", autouse=True)
def database(django_db_blocker):
    """Tests commit for real, as threads and other processes must see their rows."""
    with django_db_blocker.unblock():
        call_command("migrate", verbosity=0)
        connection.close()
        use_pool()  # this process stands in for a web process
        yield


@pytest.fixture(autouse=True)
def clean_slate():
    yield
    models = [m for m in apps.get_models(include_auto_created=True) if m._meta.managed]
    tables = {m._meta.db_table for m in models if m._meta.app_label not in KEPT_BETWEEN_TESTS}
    for attempts_left in (2, 1, 0):  # a live worker may be writing too
        try:
            with transaction.atomic(), connection.cursor() as cursor:
                for table in sorted(tables - {"auth_permission"}):
                    cursor.execute(f'DELETE FROM "{table}"')
            break
        except DatabaseError:
            if not attempts_left:
                raise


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
    for name in registry.declared.keys() & vars(company_tools).keys():
        ToolPolicy.objects.create(name=name).groups.add(group)
    return group


@pytest.fixture
def make_user(ops):
    def make(name, *, groups=None, **fields):
        user = User.objects.create(username=name, **{"timezone": "Asia/Shanghai"} | fields)
        user.groups.set([ops] if groups is None else groups)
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
    site = embedded(tmp_path_factory.mktemp("migrated"))
    site.manage("migrate")
    return site.folder / "home"


@pytest.fixture
def embedded_site(tmp_path, migrated_home):
    """A fresh installation with its own SQLite file, migrated but not started."""
    shutil.copytree(migrated_home, tmp_path / "home")
    with embedded(tmp_path) as site:
        yield site


@pytest.fixture(scope="module")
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
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test data is not beside the checkout, in ../shared/data")
    return folder

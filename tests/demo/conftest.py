import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from opsagent.accounts.models import User
from opsagent.demo import install, shop
from opsagent.demo.shop import generate


@pytest.fixture
def young_shop(settings, tmp_path, monkeypatch):
    """A home of its own, and ten weeks of trade where the demo has three years."""
    settings.HOME = tmp_path
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    monkeypatch.setattr(generate, "HISTORY", timedelta(weeks=10))


@pytest.fixture(scope="session")
def earlier_trade(tmp_path_factory):
    return tmp_path_factory.mktemp("trade")


@pytest.fixture
def demo(young_shop, tmp_path, earlier_trade):
    """The demo's users by name, with the demo installed."""
    shutil.copytree(earlier_trade, tmp_path, dirs_exist_ok=True)  # so that it only catches up
    generate.bring_up_to(timezone.now())
    if not any(earlier_trade.iterdir()):
        shutil.copytree(tmp_path, earlier_trade, dirs_exist_ok=True)
    install.install(small_model=False)
    return {user.username: user for user in User.objects.all()}


@pytest.fixture
def rows():
    def select(sql):
        with shop.connect() as database:
            return [tuple(row) for row in database.execute(sql)]

    return select

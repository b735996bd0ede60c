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
    monkeypatch.setattr(generate, "HISTORY", timedelta(weeks=10))


@pytest.fixture
def demo(young_shop, settings):
    """The demo's users by name, with the demo installed."""
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    generate.bring_up_to(timezone.now())
    install.install(small_model=False)
    return {user.username: user for user in User.objects.all()}


@pytest.fixture
def rows():
    def select(sql):
        with shop.connect() as database:
            return [tuple(row) for row in database.execute(sql)]

    return select

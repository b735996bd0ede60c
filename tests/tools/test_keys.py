import pytest
from cryptography.fernet import InvalidToken

from tools.common.fields import cipher
from tools.delivery.models import Target

RELEASED = (
    "gAAAAABrNg1RkcVOcrEI_fdiTrEZOX2dtpE4yWeH8DiG82XJak"
    "8O9IBOipWm1uSM8Bm3rGWbBQkxDR6EcZeX0xHSIyn6sYS5Kw=="
)


def test_what_the_first_release_encrypted_still_opens(settings):
    settings.SECRET_KEY = "old key"

    assert cipher().decrypt(RELEASED) == b"hunter2"


def test_a_fallback_key_opens_old_values_and_encrypts_none(settings):
    settings.SECRET_KEY = "old key"
    Target.objects.create(name="hook", url="json://127.0.0.1/hook")

    settings.SECRET_KEY = "new key"
    with pytest.raises(InvalidToken):
        Target.objects.get()
    settings.SECRET_KEY_FALLBACKS = ["older key", "old key"]
    Target.objects.get().save()

    settings.SECRET_KEY_FALLBACKS = []
    assert Target.objects.get().url == "json://127.0.0.1/hook"

import base64
from functools import lru_cache
from typing import Any
from zoneinfo import available_timezones

from cryptography.fernet import Fernet, MultiFernet
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _


def cipher() -> MultiFernet:
    """Encrypts under the secret key, and also opens what one of its fallbacks encrypted.

    What goes into the database belongs in one of the fields below, where `rotate_key` finds it.
    """
    return cipher_of(settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)


@lru_cache(maxsize=1)
def cipher_of(*secrets: str) -> MultiFernet:
    keys = (salted_hmac("encryption", "", secret, algorithm="sha256") for secret in secrets)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(key.digest())) for key in keys])


class EncryptedTextField(models.TextField):
    """Text that is encrypted at rest with a key derived from the secret key. Not searchable."""

    def get_prep_value(self, value: Any) -> Any:
        return cipher().encrypt(value.encode()).decode() if value else value

    def from_db_value(self, value: str | None, *_: object) -> str | None:
        return cipher().decrypt(value).decode() if value else value


class EncryptedBinaryField(models.BinaryField):
    def get_prep_value(self, value: Any) -> Any:
        return cipher().encrypt(bytes(value)) if value else value

    def from_db_value(self, value: bytes | None, *_: object) -> bytes | None:
        return cipher().decrypt(bytes(value)) if value else value


def validate_time_zone(name: str) -> None:
    if name not in available_timezones():
        raise ValidationError(
            _("“%(name)s” is not a time zone. Use a name such as Asia/Shanghai."),
            params={"name": name},
        )


def address_fields() -> list[tuple[type[models.Model], str]]:
    """Those that hold an address to which a secret is sent, by each model's `sent_to`."""
    every = apps.get_models()
    return [(model, field) for model in every for field in getattr(model, "sent_to", {}).values()]

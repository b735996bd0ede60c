"""Moving the database to a new secret key, in one transaction.

The new key is on the disk before the commit, and takes the old one's place after it. So a kill
leaves the database wholly under one key or the other, and the gate finds out which.
"""

import shutil
from collections.abc import Callable

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core.management import CommandError
from django.db import connection, transaction
from django.db.models import Field

from opsagent import migrated
from opsagent.safekeeping import gate, key_files, sealed, tables
from opsagent.safekeeping.progress import progress
from tools.common.fields import EncryptedBinaryField, cipher
from tools.common.keys import Keyring


def rotate(announce: Callable[[str], None]) -> int:
    """`announce` hears the new key before anything depends on it. Gives `move_to`'s count."""
    gate.pass_unchecked()
    gate.shut()
    is_up_to_date = migrated.is_up_to_date()
    gate.take_up_key()
    if not any(map(sealed.opens, key_files.old_keys())):
        gate.check_key()
    if not is_up_to_date:
        raise CommandError("The database is not up to date. Run `opsagent migrate` first.")
    announce(key := key_files.prepare_next())
    unreadable = move_to(key)
    key_files.promote_next()
    return unreadable


@transaction.atomic
def move_to(key: str) -> int:
    """Counts the values that no key opens, which stay as they are."""
    if connection.vendor == "postgresql":  # a process that starts elsewhere waits at its gate
        tables.execute(f"LOCK TABLE {Keyring._meta.db_table}")
    if not Keyring.objects.exists():
        Keyring.objects.create(secret=settings.SECRET_KEY, first_secret=settings.SECRET_KEY)
    # In this process only. To all others an old key opens and signs nothing.
    settings.SECRET_KEY_FALLBACKS = [settings.SECRET_KEY, *reversed(key_files.old_keys())]
    settings.SECRET_KEY = key
    fields = list(sealed.encrypted_fields())
    total = sum(sealed.tokens_in(field).count() for field in fields)
    with progress("Encrypting", total, " values") as bar:
        unreadable = sum(_encrypt_again(field, bar.update) for field in fields)
    _sign_sessions_again()
    return unreadable


def scrub() -> None:
    """Until its files are rewritten, the database keeps the replaced values in their free space."""
    shutil.rmtree(settings.HOME / "exports", ignore_errors=True)  # written again on request
    if connection.vendor == "postgresql":
        for name in {field.model._meta.db_table for field in sealed.encrypted_fields()}:
            tables.execute(f"VACUUM FULL {tables.quoted(name)}")
    else:
        tables.execute("VACUUM")
        tables.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _encrypt_again(field: Field, count: Callable[[int], object]) -> int:
    meta, is_binary = field.model._meta, isinstance(field, EncryptedBinaryField)
    table, column, pk = map(tables.quoted, [meta.db_table, field.column, meta.pk.column])
    everything = rest = sealed.tokens_in(field)
    unreadable = 0
    while page := list(rest[: tables.ROWS_AT_ONCE if is_binary else 1000]):
        changes = []
        for row, token in page:
            try:
                token = cipher().rotate(token)
            except InvalidToken:
                unreadable += 1
            else:
                row = meta.pk.get_db_prep_value(row, connection)
                changes.append((token if is_binary else token.decode(), row))
        with connection.cursor() as cursor:
            cursor.executemany(f"UPDATE {table} SET {column} = %s WHERE {pk} = %s", changes)
        count(len(page))
        rest = everything.filter(pk__gt=page[-1][0])
    return unreadable


def _sign_sessions_again() -> None:
    """So that people stay signed in."""
    for key in list(Session.objects.values_list("pk", flat=True)):
        data = SessionStore(key).load()
        user = auth.get_user_model().objects.filter(pk=data.get(auth.SESSION_KEY, 0)).first()
        if user and data.get(auth.HASH_SESSION_KEY, "") in user.get_session_auth_fallback_hash():
            data[auth.HASH_SESSION_KEY] = user.get_session_auth_hash()
        Session.objects.filter(pk=key).update(session_data=SessionStore().encode(data))

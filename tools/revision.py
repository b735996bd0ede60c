"""A cache for what admins configure, which any change in any process empties.

Reading rights, sources and services afresh would cost a dozen queries a round. Instead each
change replaces one token in the database, and cached values are keyed by that token.
"""

from typing import Any
from uuid import UUID, uuid4

from django.db.models import Model, signals

from tools.models import Revision


def current() -> UUID | None:
    return next(iter(Revision.objects.values_list("token", flat=True)), None)


def bump(**_: Any) -> None:
    """Call this after `update()` or a bulk write on a watched model: those send no signal."""
    if not Revision.objects.update(token=uuid4()):
        Revision.objects.update_or_create(pk=1, defaults={"token": uuid4()})


def watch(*models: type[Model]) -> None:
    for model in models:
        signals.post_save.connect(_saved, model)
        signals.post_delete.connect(bump, model)
        for relation in model._meta.many_to_many:
            signals.m2m_changed.connect(bump, relation.remote_field.through)


def _saved(update_fields: frozenset[str] | None, **_: Any) -> None:
    if update_fields != frozenset(["last_login"]):
        bump()

"""The log of configuration changes. It listens to models, so admin and commands feed it alike."""

from functools import partial
from typing import Any

from django.apps import apps
from django.db.models import Field, ManyToManyField, Model, signals

from opsagent.monitoring import actor
from opsagent.monitoring.models import Change
from tools.common.fields import EncryptedTextField
from tools.common.values import plain
from tools.masking.addresses import without_keys
from tools.masking.patterns import blank, redact, replace_within

LOGGED = [
    *("accounts.Authenticator", "accounts.Hold", "accounts.Identity", "accounts.Token"),
    "accounts.User",
    "auth.Group",
    *("conversations.Assistant", "conversations.Instruction"),
    *("scheduling.Schedule", "scheduling.CompanyDays"),
    "delivery.Target",
    *("endpoints.Budget", "endpoints.Endpoint"),
    *("evaluation.Case", "evaluation.QuestionSet", "evaluation.Run"),
    *(f"django_celery_beat.{m}" for m in ("PeriodicTask", "CrontabSchedule", "IntervalSchedule")),
    *("documents.Document", "documents.Version"),
    "tools.ToolPolicy",
    *("mcp.McpServer", "services.Service"),
    *("sql.Source", "sql.Table", "sql.Column", "sql.Grant", "sql.TableRule"),
    *("sql.SavedQuery", "sql.Parameter", "sql.Starter", "sql.Term"),
]
HIDDEN = "(secret)"


def connect() -> None:
    for model in map(apps.get_model, LOGGED):
        signals.pre_save.connect(_remember, model)
        signals.post_save.connect(_saved, model)
        signals.pre_delete.connect(_deleted, model)
        for relation in model._meta.many_to_many:
            receiver = partial(_relinked, relation)
            signals.m2m_changed.connect(receiver, relation.remote_field.through, weak=False)


def _settings(model: type[Model], only: frozenset[str] | None = None) -> list[Field]:
    """The fields that a person sets, as opposed to those that the program keeps up."""
    fields = [f for f in model._meta.fields if f.editable and not f.primary_key]
    return [f for f in fields if f.name != "last_login" and (only is None or f.name in only)]


def _remember(sender: type[Model], instance: Any, update_fields: Any, **_: Any) -> None:
    relevant = instance.pk and _settings(sender, update_fields)
    instance._before = sender._base_manager.filter(pk=instance.pk).first() if relevant else None


def _saved(sender: type[Model], instance: Any, created: bool, update_fields: Any, **_: Any) -> None:
    before = vars(instance).pop("_before", None)
    values = {
        field.name: [_shown(before, field), _shown(instance, field)]
        for field in _settings(sender, update_fields)
        if created or field.value_from_object(before) != field.value_from_object(instance)
    }
    if values:
        _log(instance, Change.Action.ADDED if created else Change.Action.CHANGED, values)


def _deleted(sender: type[Model], instance: Model, **_: Any) -> None:
    values = {field.name: [_shown(instance, field), None] for field in _settings(sender)}
    values |= {field.name: [_linked(instance, field), None] for field in sender._meta.many_to_many}
    _log(instance, Change.Action.DELETED, values)


def _relinked(
    relation: ManyToManyField, instance: Any, action: str, reverse: bool, pk_set: Any, **_: Any
) -> None:
    if action.startswith("pre_"):
        owners = [instance]
        if reverse:  # such as group.user_set.add(user), which is a change to the user
            chosen = {relation.name: instance} if pk_set is None else {"pk__in": pk_set}
            owners = list(relation.model._base_manager.filter(**chosen))
        instance._links = [(owner, _linked(owner, relation)) for owner in owners]
        return
    for owner, old in vars(instance).pop("_links"):
        if (new := _linked(owner, relation)) != old:
            _log(owner, Change.Action.CHANGED, {relation.name: [old, new]})


def _linked(instance: Model, relation: ManyToManyField) -> list[str]:
    return sorted(map(str, getattr(instance, relation.name).select_related()))


def _shown(instance: Model | None, field: Field) -> Any:
    value = getattr(instance, field.name, None)
    if isinstance(field, EncryptedTextField) or field.name == "password":
        return value and HIDDEN
    called = [str(value)] if field.name in getattr(instance, "sent_to", {}).values() else []
    value = str(value) if isinstance(value, Model) else without_keys(plain(value), called)
    return replace_within(value, blank)


def _log(instance: Model, action: Change.Action, values: dict[str, list[Any]]) -> None:
    Change.objects.create(
        actor=actor.current(),
        action=action,
        kind=instance._meta.label,
        name=redact(str(instance)),
        values=values,
    )

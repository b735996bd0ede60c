"""Which tools a user has, and which of them a request offers to the model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from uuid import UUID

from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.auth.models import Group

from tools import registry, revision
from tools.common.errors import ToolError
from tools.common.ranking import best_matches
from tools.common.users import User
from tools.models import ToolPolicy
from tools.registry import Approval, Effect, Tool

FINDER = "find_tools"
BATCH = "for_each_row"
# Providers take up to 128, but each one costs tokens in every round and dilutes the choice.
MAX_UNRANKED = 20
MAX_FOUND = 8
MAX_FOR_SMALL_MODEL = 4


@dataclass(frozen=True)
class Toolbox:
    user: User
    revision: UUID | None
    tools: dict[str, Tool]
    approvable: frozenset[str]  # those for which this user can be the second person

    @property
    def granted(self) -> list[Tool]:
        return [tool for tool in self.tools.values() if tool.granted]

    def get(self, name: str, *, unattended: bool = False) -> Tool:
        tool = self.tools.get(name)
        if tool is None:
            close = ", ".join(tool.name for tool in self.search(name, 3)) or "none"
            raise ToolError("unknown_tool", f"There is no such tool. Similar tools: {close}.")
        if not tool.granted:
            raise ToolError("not_permitted", "This user may not use that tool. Tell them so.")
        if unattended and tool.attended_only:
            raise ToolError("not_permitted", "A scheduled run may not use that tool.")
        return tool

    def search(self, words: str, limit: int, among: Iterable[Tool] | None = None) -> list[Tool]:
        tools = self.granted if among is None else among
        texts = [(tool, f"{tool.name} {tool.name} {tool.description}") for tool in tools]
        return best_matches(words, texts, limit)

    def offer(self, question: str, *, unattended: bool = False) -> list[Tool]:
        """The tools for one request. Those that never change come first, for prefix caches."""
        usable = [tool for tool in self.granted if not (unattended and tool.attended_only)]
        ranked = sorted((t for t in usable if t.rank is not None), key=lambda t: t.rank or 0)
        rest = [tool for tool in usable if tool.rank is None]
        if settings.SMALL_MODEL:
            return ranked[:MAX_FOR_SMALL_MODEL]
        if len(rest) <= MAX_UNRANKED:
            useless = (FINDER,) if rest else (FINDER, BATCH)
            return [tool for tool in ranked + rest if tool.name not in useless]
        return ranked + self.search(question, MAX_FOUND, rest)


def toolbox_for(user_id: int | None) -> Toolbox:
    """The user's tools as their rights stand at this moment."""
    return _build(user_id, revision.current())


def known_tools(user: User | None = None) -> dict[str, Tool]:
    """Every tool of this installation, before policies. With no user, as for one in no group."""
    user = user or get_user_model()(pk=0)
    provided = {tool.name: tool for provider in registry.providers for tool in provider(user)}
    return registry.declared | provided


@lru_cache(maxsize=256)
def _build(user_id: int | None, token: UUID | None) -> Toolbox:
    user = get_user_model().objects.filter(pk=user_id or 0, is_active=True).first()
    if user is None:
        raise ToolError("not_permitted", "This user's account is no longer active.")
    groups = set(user.groups.all())
    policies = {p.name: p for p in ToolPolicy.objects.prefetch_related("groups", "approvers")}
    tools, approvable = {}, set()
    for name, tool in sorted(known_tools(user).items()):
        policy = policies.get(name)
        tools[name] = tool = _apply(policy, tool, groups)
        approvers = set(policy.approvers.all()) if policy else set()
        if user.is_superuser or (approvers & groups if approvers else tool.granted):
            approvable.add(name)
    return Toolbox(user, token, tools, frozenset(approvable))


def _apply(policy: ToolPolicy | None, tool: Tool, groups: set[Group]) -> Tool:
    if policy:
        granted = tool.granted or not groups.isdisjoint(policy.groups.all())
        tool = replace(tool, granted=policy.enabled and granted)
        if policy.access == ToolPolicy.Access.READS and tool.effect.writes_elsewhere:
            tool = replace(tool, effect=Effect.READ)
        elif policy.access == ToolPolicy.Access.WRITES and tool.effect == Effect.READ:
            tool = replace(tool, effect=Effect.EXTERNAL)
        if policy.approval:
            return replace(tool, approval=Approval(policy.approval))
    by_effect = Approval.SELF if tool.once_only else Approval.NONE
    return replace(tool, approval=Approval.strictest(tool.approval, by_effect))

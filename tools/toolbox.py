"""Which tools a user has, and which of them a request offers to the model."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from django.contrib.auth import get_user_model
from django.contrib.auth.models import Group

from tools import registry, revision
from tools.common.errors import ToolError
from tools.common.ranking import best_matches
from tools.common.users import User
from tools.masking import own_secrets
from tools.models import Execution, ToolPolicy
from tools.reach import WHOLE, Reach, allows
from tools.registry import Tool
from tools.shapes import Arguments
from tools.traits import Approval, Effect, Offer, ToolProfile

# Providers take up to 128, but each one costs tokens in every round and dilutes the choice.
MAX_IF_ROOM = 20
MAX_FOUND = 8
MAX_FOR_SMALL_MODEL = 4


@dataclass(frozen=True, eq=False)
class Toolbox:
    user: User
    revision: revision.Tokens
    tools: dict[str, Tool]
    approvable: frozenset[str]  # those for which this user can be the second person

    @property
    def granted(self) -> list[Tool]:
        return [tool for tool in self.tools.values() if tool.granted]

    def get(self, name: str, profile: ToolProfile, arguments: Arguments | None = None) -> Tool:
        tool = self.tools.get(name)
        if tool is None:
            close = ", ".join(tool.name for tool in self.search(name, 3)) or "none"
            raise ToolError("unknown_tool", f"There is no such tool. Similar tools: {close}.")
        if not tool.granted:
            raise ToolError("not_permitted", "This user may not use that tool. Tell them so.")
        other = (
            self.tools.get(str(arguments.get("tool"))) if tool.runs_another and arguments else None
        )
        if other and other.effect == Effect.READ:
            tool = replace(tool, effect=Effect.READ, approval=Approval.NONE, slow=True)
        if refusal := _out_of_place(tool, profile):
            raise refusal
        return tool

    def search(self, words: str, limit: int, among: Iterable[Tool] | None = None) -> list[Tool]:
        tools = self.granted if among is None else among
        texts = [(tool, f"{tool.name} {tool.name} {tool.description}") for tool in tools]
        return best_matches(words, texts, limit)

    def found_by(self, execution: Execution) -> list[str]:
        """The tools that a search for the left-out ones has turned up."""
        finder = self.tools.get(execution.tool)
        if not (finder and finder.offer is Offer.WHEN_CROWDED and execution.output):
            return []
        return [found["name"] for found in json.loads(execution.output)["tools"]]

    def offer(self, question: str, profile: ToolProfile, used: Iterable[str] = ()) -> list[Tool]:
        """The tools for one request. Those that never change come first, for prefix caches.

        `used` names those that the conversation has called or found, which stay on offer.
        """
        fixed, others = _fixed_and_others(self, profile)
        if len(others) <= MAX_IF_ROOM:
            return [*fixed, *others.values()]
        fitting = self.search(question, MAX_FOUND, others.values())
        known = [others[name] for name in dict.fromkeys(used) if name in others]
        return [*fixed, *fitting, *[tool for tool in known if tool not in fitting][-MAX_IF_ROOM:]]


@lru_cache(maxsize=1024)
def _fixed_and_others(toolbox: Toolbox, profile: ToolProfile) -> tuple[list[Tool], dict[str, Tool]]:
    usable = [t for t in toolbox.granted if t.runs_another or not _out_of_place(t, profile)]
    usable.sort(key=lambda tool: tool.order)
    if profile.small_model:
        return [tool for tool in usable if tool.offer is Offer.ALWAYS][:MAX_FOR_SMALL_MODEL], {}
    others = {tool.name: tool for tool in usable if tool.offer is Offer.IF_ROOM}
    crowded = len(others) > MAX_IF_ROOM
    due = {Offer.ALWAYS: True, Offer.WITH_OTHERS: bool(others), Offer.WHEN_CROWDED: crowded}
    return [tool for tool in usable if due.get(tool.offer)], others


def _out_of_place(tool: Tool, profile: ToolProfile) -> ToolError | None:
    if tool.attended_only and not profile.attended:
        return ToolError("not_permitted", "A scheduled run may not use that tool.")
    if profile.read_only and tool.effect != Effect.READ:
        return ToolError("read_only", "Nothing may be changed here. Answer from queries alone.")
    if profile.read_only and tool.asks_others:
        return ToolError("not_permitted", "Nobody else can be asked here. Answer by yourself.")
    if profile.delegated_by and tool.presents:
        return ToolError("not_permitted", "Nobody will see that. Give your findings in words.")
    return None


def toolbox_for(
    user_id: int | None, reach: Reach = WHOLE, tokens: revision.Tokens | None = None, zone: str = ""
) -> Toolbox:
    """The user's tools as their rights stand now. Its `user` has that reach and zone."""
    return _build(user_id, tokens or revision.current(user_id), reach, zone)


def toolbox_of(call: Execution) -> Toolbox:
    profile = call.profile
    return toolbox_for(call.user_id, profile.reach, zone=profile.zone)


def known_tools(user: User | None = None) -> dict[str, Tool]:
    """Every tool of this installation, before policies. With no user, as for one in no group."""
    user = user or get_user_model()(pk=0)
    provided = {tool.name: tool for provider in registry.providers for tool in provider(user)}
    return registry.declared | provided


@lru_cache(maxsize=1024)
def _build(user_id: int | None, tokens: revision.Tokens, reach: Reach, zone: str) -> Toolbox:
    user = get_user_model().objects.filter(pk=user_id or 0, is_active=True).first()
    if user is None:
        raise ToolError("not_permitted", "This user's account is no longer active.")
    own_secrets.refresh(tokens)
    groups, user.reach = set(user.groups.all()), reach
    if zone:
        user.own_timezone, user.timezone = user.timezone, zone
    policies = {p.name: p for p in ToolPolicy.objects.prefetch_related("groups", "approvers")}
    tools, approvable = {}, set()
    known = known_tools(user)
    applied = {name: _apply(policies.get(name), tool, groups) for name, tool in known.items()}
    has_tables = any(tool.granted and tool.gives_tables for tool in applied.values())
    for name, tool in sorted(applied.items()):
        policy = policies.get(name)
        if has_tables and tool.works_on_results:
            tool = _apply(policy, replace(known[name], granted=True), groups)
        tools[name] = tool if allows(reach.tools, name) else replace(tool, granted=False)
        approvers = set(policy.approvers.all()) if policy else set()
        if user.is_superuser or (approvers & groups if approvers else tool.granted):
            approvable.add(name)
    return Toolbox(user, tokens, tools, frozenset(approvable))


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

"""All that differs from one kind of turn to another, decided once. The loop reads no setting."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import assert_never

from django.conf import settings
from django.core.signals import setting_changed
from django.dispatch import receiver

from conversations import assistants, llm
from conversations.agent import prompts
from conversations.endpoints import choosing
from conversations.endpoints.models import Endpoint
from conversations.models import Assistant, Origin, Turn
from tools import revision
from tools.reach import WHOLE
from tools.shapes import Plan
from tools.traits import ToolProfile


@dataclass(frozen=True, kw_only=True)
class Profile:
    line: list[Endpoint]  # the one to ask, then those that take over if it is down
    endpoint: llm.Endpoint
    light_endpoint: llm.Endpoint  # for follow-ups, titles and summaries
    prompt: str
    assistant: Assistant | None = None
    tools: ToolProfile
    max_rounds: int
    dates_questions: bool
    follow_ups: bool
    titles: bool
    plan: Plan | None = None  # in place of the model's choice
    keys: list[str] = field(repr=False)  # every endpoint's, for the gate
    tokens: revision.Tokens | None = None  # the user's, as they were read for this

    @property
    def author(self) -> str:
        """Whose vendor fields a message holds. One provider's copy of a model refuses another's."""
        row = self.line[0]
        return row.model if row.from_environment else f"{row.model} ({row.name})"

    @property
    def request_tokens(self) -> int:
        """As estimated. The rest of the context is left for the reply."""
        return llm.room_for(self.endpoint, self.tools.context_tokens * 0.8)

    @property
    def history_tokens(self) -> int:
        """Earlier turns are summarised when they take more."""
        return self.request_tokens // 2


def profile_for(
    turn: Turn, failed: Collection[int] = (), tokens: revision.Tokens | None = None
) -> Profile:
    """`failed` are the endpoints that this turn has found down."""
    tokens, session = tokens or revision.current(turn.user_id), turn.session
    alone = turn.origin == Origin.EVALUATION  # a score is one model's
    chat = _of_chat(tokens, assistants.of(session, tokens), session.endpoint_id, alone, (*failed,))
    match origin := Origin(turn.origin):
        case Origin.CHAT:
            return chat
        case Origin.BUTTON | Origin.BOARD:
            tools = chat.tools
        case Origin.SCHEDULE:
            tools = replace(chat.tools, attended=False, retried=bool(turn.retries), zone=turn.zone)
        case Origin.EVALUATION:  # a fast model would hit a limit that is meant for a person
            tools = replace(chat.tools, read_only=True, rate_limited=False)
        case Origin.DELEGATION:
            parent = turn.session.delegated_by
            assert parent
            reach = chat.tools.reach & parent.profile.reach
            tools = replace(
                chat.tools, read_only=True, reach=reach, zone=turn.zone, delegated_by=str(parent.pk)
            )
            chat = replace(chat, prompt=f"{chat.prompt}\n\n{prompts.DELEGATED}")
        case _:
            assert_never(origin)
    if isinstance(turn.planned_call, list):  # its slots bound it, and it costs no tokens
        tools = replace(tools, read_only=True, rate_limited=False, side_by_side=True)
    return replace(chat, tools=tools, plan=turn.planned_call, follow_ups=False, titles=False)


@lru_cache(maxsize=1024)
def _of_chat(
    tokens: revision.Tokens,
    chosen: assistants.Usable | None,
    endpoint_id: int | None,
    alone: bool,
    failed: tuple[int, ...],
) -> Profile:
    among = choosing.listed(tokens)
    line = choosing.line_of(endpoint_id or _endpoint_of(chosen), among)
    return replace(_profile(chosen, line[:1] if alone else line, among, failed), tokens=tokens)


@receiver(setting_changed)
def _forget(**_: object) -> None:
    _of_chat.cache_clear()


def chat_profile(chosen: assistants.Usable | None = None) -> Profile:
    """For a question typed into a new chat, whoever's it is."""
    return replace(_of_chat(revision.current(), chosen, None, False, ()), tokens=None)


def profile_on(endpoint: Endpoint) -> Profile:
    """A chat's, on this endpoint alone."""
    return _profile(None, [endpoint], [endpoint])


def _endpoint_of(chosen: assistants.Usable | None) -> int | None:
    return chosen.assistant.endpoint_id if chosen else None


def _profile(
    chosen: assistants.Usable | None,
    line: list[Endpoint],
    among: list[Endpoint],
    failed: Collection[int] = (),
) -> Profile:
    meant, left = line[0], [each for each in line if each.pk not in failed]
    # One that is known to be down is still the last hope.
    line = sorted(left, key=lambda each: bool(each.down_since)) or line[-1:]
    row, small = line[0], line[0].is_small
    instead = "" if row is meant else meant.name
    assistant, reach = chosen or (None, WHOLE)
    return Profile(
        line=line,
        endpoint=replace(
            choosing.main_model(row),
            stands_in_for=instead,
            patient=all(each.down_since for each in line[1:]),
        ),
        light_endpoint=replace(choosing.light_model(row), stands_in_for=instead),
        keys=[each.api_key for each in among],
        assistant=assistant,
        prompt=prompts.SMALL_ROLE if small else prompts.ROLE,
        tools=ToolProfile(context_tokens=row.context_tokens, small_model=small, reach=reach),
        max_rounds=settings.MAX_ROUNDS,
        dates_questions=not small,
        follow_ups=settings.FOLLOW_UPS and not small,
        titles=not small,
    )

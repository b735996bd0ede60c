"""What one request holds: the system message, a window of earlier turns, this turn, the tools."""

from dataclasses import dataclass, replace
from functools import lru_cache
from uuid import UUID

from conversations import llm
from conversations.agent import history, inheritance, memory, prompts, quoting
from conversations.agent.profile import Profile
from conversations.models import Message, Origin, Role, Turn
from conversations.sharing.history import note_tools
from conversations.turns.transcript import Transcript
from tools.common.errors import Refusal
from tools.common.users import User
from tools.common.values import shorten, to_json
from tools.connectors.files.presenting import for_model
from tools.context import Proofread
from tools.executor.admission import Caller
from tools.executor.corrections import with_warning
from tools.executor.outcomes import tool_message
from tools.results.access import open_result
from tools.results.models import ShortName
from tools.results.names import Names
from tools.toolbox import Toolbox, toolbox_for

WINDOW_MESSAGES = 20
MAX_SHRINKS = 3
SHORTEST_TOOL_MESSAGE = 300


@dataclass
class ModelContext:
    turn: Turn
    profile: Profile
    names: Names
    toolbox: Toolbox
    system: str
    said_before: list[str]  # the user's words from before `past`
    past: list[history.PastTurn]
    inherited: list[llm.ChatMessage]  # from the shared chat that this one goes on from
    files: str  # what follows the question: the chat's, or the results that a task was given
    most: int  # as estimated; lowered when the provider finds a request too long
    shrinks: int = 0
    last_size: int = 0

    @classmethod
    def load(cls, turn: Turn, profile: Profile, names: Names) -> "ModelContext":
        toolbox = toolbox_for(turn.user_id, profile.tools.reach, profile.tokens, profile.tools.zone)
        session = turn.session
        # A turn is at least two messages, so nothing older can be in the window.
        oldest = max(session.summarised_through, turn.number - 1 - WINDOW_MESSAGES // 2)
        past = memory.before(turn, oldest, toolbox.user.timezone, profile, names)
        note_tools(turn, toolbox)
        given = _handed_down(toolbox.user, session.pk) if session.delegated_by_id else ""
        return cls(
            turn,
            profile,
            names,
            toolbox,
            prompts.system_message(profile.prompt, profile.assistant, session, toolbox.revision),
            [] if profile.plan else quoting.up_to(session, oldest),
            past,
            inheritance.messages_for(toolbox.user, session, profile),
            _files(turn, [each.turn for each in past]) if session.has_files else given,
            profile.tools.context_tokens,
        )

    @property
    def user(self) -> User:
        return self.toolbox.user

    def caller(self, proofread: Proofread) -> Caller:
        """With the user's rights as they stand now."""
        turn, tools = self.turn, self.profile.tools
        self.toolbox = toolbox_for(turn.user_id, tools.reach, zone=tools.zone)
        note_tools(turn, self.toolbox)
        return Caller(
            self.toolbox,
            turn.trace_id,
            turn.pk,
            turn.session_id,
            self.profile.tools,
            turn.as_of,
            proofread,
        )

    def unmasked_opening(self) -> list[llm.ChatMessage]:
        """Never to be sent. It is the same as what is, if the question holds nothing private."""
        question = history.dated(self.turn.question, self.turn, self.user.timezone, self.profile)
        return [llm.ChatMessage("system", self.system), question]

    def tools(self, transcript: Transcript) -> list[llm.ToolSpec]:
        """Those that fit the question, then any that the conversation has used or found."""
        used = [execution.tool for past in self.past for execution in past.executions]
        for execution in transcript.executions.values():
            used += [execution.tool, *self.toolbox.found_by(execution)]
        profile = self.profile.tools
        offered = self.toolbox.offer(self.turn.question, profile, used)
        return [llm.ToolSpec(t.name, t.described(profile), t.parameters_json) for t in offered]

    def messages(
        self, transcript: Transcript, tools: list[llm.ToolSpec], note: str = ""
    ) -> list[llm.ChatMessage]:
        """`note` is for this one request, and is not stored."""
        budget = min(self.most, self.profile.request_tokens)
        opening = [llm.ChatMessage("system", self.system), *self.inherited]
        fixed = sum(map(_tokens_of, tools)) + history.tokens_in(opening)
        _system, question, *rest = transcript.messages
        current = [history.dated(question.content, self.turn, self.user.timezone, self.profile)]
        current[0].content += self.files + history.note_on_order(self.past)
        names = self.names.of(transcript.executions.values())
        made = {call["id"]: UUID(call["execution_id"]) for row in rest for call in row.calls}
        for row in rest:
            current.append(_whole(row, self.profile))
            if (call := made.get(row.tool_call_id)) in names:
                current[-1].content = tool_message(transcript.executions[call], names[call])
            if call:
                current[-1].content = with_warning(transcript.executions[call], current[-1].content)
        if note and current[-1].role == Role.USER:  # some templates want the roles to alternate
            current[-1].content += f"\n\n{note}"
        elif note:
            current.append(llm.ChatMessage("user", note))
        current = _cut_to_fit(current, budget - fixed)
        size = fixed + history.tokens_in(current)
        quotes, window = self._window(budget - size)
        if quotes:
            opening[0].content = prompts.with_quotes(self.system, quotes)
            size += llm.estimate_tokens(opening[0].content) - llm.estimate_tokens(self.system)
        self.last_size = size + sum(past.tokens for past in window)
        return [*opening, *(message for past in window for message in past.messages), *current]

    def shrink(self) -> bool:
        """After the provider found the last request too long. Says whether to try again."""
        self.most, self.shrinks = self.last_size // 2, self.shrinks + 1
        return self.shrinks <= MAX_SHRINKS

    def call_ids(self, transcript: Transcript) -> set[str]:
        earlier = {message.call_id for past in self.past for message in past.messages}
        made = [call for message in transcript.messages for call in message.calls]
        return earlier | {call["id"] for call in made} | {c["vendor"].get("id", "") for c in made}

    def _window(self, room: int) -> tuple[list[str], list[history.PastTurn]]:
        """What the user said in the turns that are left out, and the turns that are kept."""
        left_out, kept = self._latest_turns(room)
        if not (self.said_before or left_out):
            return [], kept
        share = min(room // 2, self.profile.history_tokens // 4)
        wanted = sum(map(llm.estimate_tokens, [*self.said_before, *left_out]))
        left_out, kept = self._latest_turns(room - min(share, wanted))
        return quoting.fitting([*self.said_before, *left_out], share), kept

    def _latest_turns(self, room: int) -> tuple[list[str], list[history.PastTurn]]:
        """The latest whole turns that fit, and the unfinished ones wherever they stand."""
        left_out: list[str] = []
        kept: list[history.PastTurn] = []
        room -= sum(past.tokens for past in self.past if not past.turn.is_finished)
        full = False
        for past in reversed(self.past):
            if past.turn.is_finished:
                length = sum(len(each.messages) for each in (past, *kept))
                too_many = bool(kept) and length > WINDOW_MESSAGES
                room -= past.tokens
                if full := full or too_many or room < 0:
                    if past.turn.origin == Origin.CHAT:
                        left_out.insert(0, past.messages[0].content)
                    continue
            kept.insert(0, past)
        return left_out, kept


@lru_cache(maxsize=256)
def _tokens_of(tool: llm.ToolSpec) -> int:
    return llm.estimate_tokens("".join(tool))


def _files(turn: Turn, earlier: list[Turn]) -> str:
    answered = (t.number for t in earlier if t.status == "completed" and not t.planned_call)
    last = max(answered, default=turn.session.summarised_through)
    return for_model(turn.session_id, turn.number, last)


def _handed_down(user: User, child: UUID) -> str:
    named = ShortName.objects.filter(thread=child).exclude(execution__thread=child)
    rows = named.select_related("execution").order_by("pk")
    return "".join(f"\n\n{_outline(user, row)}" for row in rows)


def _outline(user: User, named: ShortName) -> str:
    """As far as the child may open it. Another user's reply holds that user's placeholders."""
    try:
        result = open_result(user, named.result_id) if named.result_id else None
    except Refusal as refusal:
        return to_json({"name": named.name, "error": refusal.detail})
    if result is None or named.execution.user_id == user.pk:
        return history.stub(named.execution, named.name)
    columns = [column.name for column in result.columns]
    return to_json({"name": named.name, "columns": columns, "row_count": result.row_count})


def _whole(row: Message, profile: Profile) -> llm.ChatMessage:
    own = history.is_own(row, profile)
    calls = [
        llm.Call(call["id"], call["name"], call["arguments"], call["vendor"] if own else {})
        for call in row.calls
    ]
    return llm.ChatMessage(
        row.role, row.content, calls, row.tool_call_id, row.vendor if own else {}
    )


def _cut_to_fit(messages: list[llm.ChatMessage], room: int) -> list[llm.ChatMessage]:
    """Halve the longest tool messages until the turn alone fits."""
    limit = max(len(message.content) for message in messages)
    cut = messages
    while history.tokens_in(cut) > room and (limit := limit // 2) >= SHORTEST_TOOL_MESSAGE:
        cut = [
            replace(m, content=shorten(m.content, limit)) if m.role == Role.TOOL else m
            for m in messages
        ]
    return cut

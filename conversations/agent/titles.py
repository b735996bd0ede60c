"""A chat's title, in place of the start of its first question."""

import re
from uuid import UUID

from conversations.agent import light_model
from conversations.agent.profile import profile_for
from conversations.models import ModelCall, Role, Session, Turn
from tools.common.jobs import Job
from tools.common.values import shorten
from tools.masking import vault

GIVE_TITLE = Job("conversations.tasks.give_title", queue="turns")

SHORT_QUESTION = 30  # characters; such a question is its own title
LEFTOVER = re.compile(r"\[[A-Z]+_")  # of a placeholder that the model cut or misspelt
TASK = "Write a title of at most six words for this question, in its language. Only the title."


def is_due(turn: Turn) -> bool:
    return turn.number == 1 and len(turn.question) > SHORT_QUESTION


def give_title(turn_id: UUID) -> None:
    turn = Turn.objects.select_related("session").get(pk=turn_id)
    provisional = turn.session.title
    if not " ".join(turn.question.split()).startswith(provisional):  # the user has named it
        return
    question = shorten(turn.messages.get(role=Role.USER, is_correction=False).content, 1000)
    profile = profile_for(turn)
    if title := light_model.ask_and_wait(turn, profile, ModelCall.Purpose.TITLE, TASK, question):
        title = vault.reveal(title.splitlines()[0].strip(' "“”*#'), owner_id=turn.user_id)
        if not LEFTOVER.search(title):  # otherwise the question's own words are better
            Session.objects.filter(pk=turn.session_id, title=provisional).update(title=title[:100])

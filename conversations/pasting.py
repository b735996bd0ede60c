"""A long list in a question becomes a result, so that the model need not retype it."""

from uuid import uuid4

from django.utils.translation import gettext as _

from conversations.models import Session
from tools.common.errors import Refusal
from tools.common.users import User
from tools.connectors.files import pasted, storing, uploads

MAX_LENGTH = 200_000  # of a question with its lists
MAX_LISTS = 10


def lists_in(text: str) -> list[pasted.Found]:
    return pasted.find(text)[:MAX_LISTS] if len(text) <= MAX_LENGTH else []


def lift(user: User, session: Session, text: str, lists: list[pasted.Found]) -> str:
    """The question with each list's name in its place. The session has just counted it."""
    pieces, position = [], 0
    for found in lists:
        file = storing.File(user, session.pk, uuid4(), _("Pasted list"), found.as_file, True)
        try:
            with storing.stored(file, {}) as stored:
                uploads.keep(file)
                [sheet] = uploads.add(file, stored, session.turn_count - 1)
        except Refusal as refusal:
            if refusal.status != 400:
                raise
            continue  # no table after all, so it stays in the question
        pieces += [text[position : found.start], f"[{file.name} {sheet.name}]"]
        position, session.has_files = found.end, True
    session.save(update_fields=["has_files"])
    return "".join([*pieces, text[position:]])

"""A reader's own chat that goes on from a shared one."""

from django.db import transaction
from django.utils.translation import gettext as _

from conversations import assistants
from conversations.models import Session, ShareEvent, Turn
from conversations.sharing import lending, shares
from conversations.sharing.reading import Reading
from tools.common.errors import Refusal
from tools.common.users import User
from tools.results import provenance
from tools.results.models import ShortName


@transaction.atomic
def continue_chat(reader: User, source: Session) -> Session:
    """Nothing that was said is copied: each request reads it anew, under the share."""
    reading = Reading(reader, source)
    if not (turns := [turn for turn in reading.turns if turn.is_finished]):
        raise Refusal("nothing_shared", _("There is no answer here that you may read."), 409)
    [taken] = provenance.stored([lending.borrowed(source, reading.history.behind(turns))])
    taken["terms"]["through"] = turns[-1].number
    unused = Session.objects.filter(user=reader, continues__key=taken["key"], turn_count=0)
    if same := next((each for each in unused if each.continues == taken), None):
        return same
    # A reader who may not use its assistant has been shown nothing that the assistant wrote.
    usable = assistants.for_user(reader.pk).get(source.assistant_id or 0)
    kept = (
        {"assistant": usable.assistant, "assistant_name": usable.assistant.name} if usable else {}
    )
    session = Session.objects.create(
        user=reader, username=reader.get_username(), continues=taken, **kept
    )
    # A result is opened anew at each use. A reply would not be, so it gets no name here.
    named = ShortName.objects.filter(thread=source.pk, result_id__isnull=False)
    ShortName.objects.bulk_create(
        ShortName(thread=session.pk, name=name, execution_id=call, result_id=result_id)
        for name, call, result_id in named.values_list("name", "execution", "result_id")
        if call in reading.visible
    )
    shares.record(reader, ShareEvent.Action.COPIED, source, f"session {session.pk}")
    return session


def inherited(user: User, session: Session) -> tuple[Reading, list[Turn]] | None:
    """The turns that the chat goes on from, as far as they are unchanged and still shared."""
    if not (taken := session.continues) or session.delegated_by_id:
        return None
    if not (source := shares.shared_with(Session, user).filter(pk=taken["key"]).first()):
        return None
    reading, through = Reading(user, source), taken["terms"]["through"]
    turns = [t for t in reading.turns if t.number <= through and t.ended_at <= session.created_at]
    return reading, turns
